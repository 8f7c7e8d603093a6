/* What the L2 cache holds between launches, by ranges of addresses rather than by lines. */
#pragma once

#include <stddef.h>

#include "exec/trace.h"

enum {
    L2_MAX_RANGES = 32
};

/* Pointer-free, so that it can go from worker to worker. A zeroed one is cold. */
struct l2_contents {
    uint64_t count;
    struct footprint ranges[L2_MAX_RANGES]; /* the latest first; `bytes` of each are held */
};

static inline size_t l2_contents_size(const struct l2_contents *l2)
{
    return offsetof(struct l2_contents, ranges) + l2->count * sizeof *l2->ranges;
}

/* From the first l2_contents_size() bytes of another. Anything else gives a cold one. */
void l2_contents_read(struct l2_contents *l2, const void *bytes, size_t size);

/*
 * Takes a launch's footprints, which it reorders and merges, and returns how many bytes missed.
 * Data that a launch goes back to is still there; but if it all fills `capacity`, none of it
 * is there for the next launch.
 */
uint64_t l2_admit(struct l2_contents *l2, uint64_t capacity, struct footprint *footprints,
                  size_t count);
