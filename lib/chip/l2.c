#include "chip/l2.h"

#include <string.h>

void l2_contents_read(struct l2_contents *l2, const void *bytes, size_t size)
{
    l2->count = 0;
    if (size >= sizeof l2->count && size <= sizeof *l2)
        memcpy(l2, bytes, size);
    if (l2->count > L2_MAX_RANGES || l2_contents_size(l2) != size)
        l2->count = 0;
}

static uint64_t overlap(const struct footprint *a, const struct footprint *b)
{
    uint64_t low = MAX_OF(a->low, b->low), high = MIN_OF(a->high, b->high);

    return high > low ? high - low : 0;
}

/*
 * Leaves ranges whose `bytes` count each byte once. They keep the order of their sites, not that of
 * their addresses, which differs from run to run.
 */
static size_t merge(struct footprint *footprints, size_t count)
{
    size_t kept = 0;

    for (size_t i = 0; i < count; i++) {
        struct footprint next = footprints[i];
        size_t at = 0;

        if (next.bytes == 0 || next.high <= next.low)
            continue;
        while (at < kept && !overlap(&footprints[at], &next))
            at++;
        if (at == kept)
            footprints[kept++] = (struct footprint){.low = next.low, .high = next.high};

        struct footprint *merged = &footprints[at];
        merged->low = MIN_OF(merged->low, next.low);
        merged->high = MAX_OF(merged->high, next.high);
        merged->bytes = MIN_OF(merged->bytes + next.bytes, merged->high - merged->low);
    }
    return kept;
}

/* A range that was touched only here and there is taken to be touched in the same places again. */
static uint64_t bytes_held(const struct l2_contents *l2, const struct footprint *wanted)
{
    double held = 0;

    for (size_t i = 0; i < l2->count; i++) {
        const struct footprint *range = &l2->ranges[i];
        if (overlap(range, wanted))
            held += (double)overlap(range, wanted) / (double)(range->high - range->low) *
                    (double)range->bytes;
    }
    return held < (double)wanted->bytes ? (uint64_t)held : wanted->bytes;
}

static bool is_covered(const struct l2_contents *l2, const struct footprint *range)
{
    for (size_t i = 0; i < l2->count; i++) {
        if (overlap(&l2->ranges[i], range) == range->high - range->low)
            return true;
    }
    return false;
}

uint64_t l2_admit(struct l2_contents *l2, uint64_t capacity, struct footprint *footprints,
                  size_t count)
{
    struct l2_contents after;
    uint64_t touched = 0, held = 0;

    count = merge(footprints, count);
    after.count = 0;
    for (size_t i = 0; i < count; i++) {
        touched += footprints[i].bytes;
        held += bytes_held(l2, &footprints[i]);
        if (after.count < L2_MAX_RANGES)
            after.ranges[after.count++] = footprints[i];
    }
    if (touched >= capacity) {
        l2->count = 0;
        return touched;
    }

    uint64_t room = capacity - touched;
    for (size_t i = 0; i < l2->count && after.count < L2_MAX_RANGES && room; i++) {
        struct footprint older = l2->ranges[i];
        if (is_covered(&after, &older))
            continue;
        older.bytes = MIN_OF(older.bytes, room);
        room -= older.bytes;
        after.ranges[after.count++] = older;
    }
    l2->count = after.count;
    for (size_t i = 0; i < after.count; i++)
        l2->ranges[i] = after.ranges[i];
    return touched - held;
}
