#include "exec/machine/repeats.h"

#include <string.h>

enum {
    WINDOW_SHARE = 16, /* of the time so far, for which states are compared */
    WORK_PER_BYTE = 8, /* of a snapshot, which then takes under 1% of the time */
};

/* A snapshot of `size` bytes waits until it is cheap beside the work that has been done. */
bool repeats_wants_state(struct repeats *repeats, uint64_t now, size_t size)
{
    repeats->compared = 0;
    repeats->differs = false;
    if (repeats->phase != REPEATS_IDLE)
        return true;
    repeats->due = MAX_OF(repeats->due, repeats->start + WORK_PER_BYTE * size);
    if (now < repeats->due)
        return false;
    buffer_clear(&repeats->snapshot);
    return true;
}

void repeats_add(struct repeats *repeats, const void *part, size_t size)
{
    const struct buffer *snapshot = &repeats->snapshot;

    if (repeats->phase == REPEATS_IDLE) {
        buffer_append(&repeats->snapshot, part, size);
    } else if (size && !repeats->differs) {
        repeats->differs = size > snapshot->size - repeats->compared ||
                           memcmp(snapshot->data + repeats->compared, part, size) != 0;
        repeats->compared += size;
    }
}

bool repeats_conclude(struct repeats *repeats, uint64_t now, uint64_t memory_hash)
{
    uint64_t age = now - repeats->start;
    bool is_same = !repeats->differs && repeats->compared == repeats->snapshot.size;

    if (repeats->phase == REPEATS_IDLE) {
        /* Without memory for a snapshot, the budget still ends the loop. */
        repeats->phase = repeats->snapshot.failed ? REPEATS_IDLE : REPEATS_COMPARING;
        repeats->until = now + age / WINDOW_SHARE;
        repeats->due = now + age;
    } else if (is_same && repeats->phase == REPEATS_COMPARING) {
        repeats->phase = REPEATS_CONFIRMING;
        repeats->until = now + age / WINDOW_SHARE;
        repeats->memory_hash = memory_hash;
    } else if (is_same && repeats->memory_hash == memory_hash) {
        return true;
    } else if (now > repeats->until) {
        repeats->phase = REPEATS_IDLE;
    }
    return false;
}
