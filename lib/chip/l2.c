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

static uint64_t overlap(const struct l2_range *a, const struct l2_range *b)
{
    uint64_t low = MAX_OF(a->low, b->low), high = MIN_OF(a->high, b->high);

    return high > low ? high - low : 0;
}

/*
 * Keeps ranges whose `bytes` count each byte once. They have the order of their sites, not that of
 * their addresses, which differs from run to run. Returns false if there is no room for a new one.
 */
static bool merge(struct l2_contents *l2, const struct l2_range *next)
{
    size_t at = 0;

    while (at < l2->count && !overlap(&l2->ranges[at], next))
        at++;
    if (at == L2_MAX_RANGES)
        return false;
    if (at == l2->count)
        l2->ranges[l2->count++] = (struct l2_range){.low = next->low, .high = next->high};

    struct l2_range *merged = &l2->ranges[at];
    merged->low = MIN_OF(merged->low, next->low);
    merged->high = MAX_OF(merged->high, next->high);
    merged->bytes = MIN_OF(merged->bytes + next->bytes, merged->high - merged->low);
    return true;
}

/* A range that was touched only here and there is taken to be touched in the same places again. */
static uint64_t bytes_held(const struct l2_contents *l2, const struct l2_range *wanted)
{
    double held = 0;

    for (size_t i = 0; i < l2->count; i++) {
        const struct l2_range *range = &l2->ranges[i];
        if (overlap(range, wanted))
            held += (double)overlap(range, wanted) / (double)(range->high - range->low) *
                    (double)range->bytes;
    }
    return held < (double)wanted->bytes ? (uint64_t)held : wanted->bytes;
}

static bool is_covered(const struct l2_contents *l2, const struct l2_range *range)
{
    for (size_t i = 0; i < l2->count; i++) {
        if (overlap(&l2->ranges[i], range) == range->high - range->low)
            return true;
    }
    return false;
}

uint64_t l2_admit(struct l2_contents *l2, uint64_t capacity, const struct footprint *footprints,
                  size_t count, struct waves waves)
{
    struct l2_contents after;
    uint64_t moved = 0, touched = 0, held = 0;

    after.count = 0;
    for (const struct footprint *site = footprints; site < footprints + count; site++) {
        struct l2_range range = {distinct_bytes(site), site->low, site->high};

        moved += site->bytes;
        if (range.bytes && !merge(&after, &range))
            touched += range.bytes;
    }
    for (size_t i = 0; i < after.count; i++) {
        touched += after.ranges[i].bytes;
        held += bytes_held(l2, &after.ranges[i]);
    }
    if (touched >= capacity) {
        l2->count = 0;
        touched += reuse_missed_bytes(footprints, count, waves, capacity);
        return MIN_OF(touched, moved);
    }

    uint64_t room = capacity - touched;
    for (size_t i = 0; i < l2->count && after.count < L2_MAX_RANGES && room; i++) {
        struct l2_range older = l2->ranges[i];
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
