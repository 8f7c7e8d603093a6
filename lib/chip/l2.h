/* What the L2 cache holds between launches, by ranges of addresses rather than by lines. */
#pragma once

#include <stddef.h>

#include "chip/reuse.h"

enum {
    L2_MAX_RANGES = 32
};

struct l2_range {
    uint64_t bytes; /* that are held, of those between the two addresses */
    uint64_t low, high;
};

/* Pointer-free, so that it can go from worker to worker. A zeroed one is cold. */
struct l2_contents {
    uint64_t count;
    struct l2_range ranges[L2_MAX_RANGES]; /* the latest first */
};

static inline size_t l2_contents_size(const struct l2_contents *l2)
{
    return offsetof(struct l2_contents, ranges) + l2->count * sizeof *l2->ranges;
}

/* From the first l2_contents_size() bytes of another. Anything else gives a cold one. */
void l2_contents_read(struct l2_contents *l2, const void *bytes, size_t size);

/*
 * Takes a launch's footprints, and returns how many bytes missed. If they fill `capacity`, none
 * of them is there for the next launch, which would push each out just before it needs it.
 */
uint64_t l2_admit(struct l2_contents *l2, uint64_t capacity, const struct footprint *footprints,
                  size_t count, struct waves waves);
