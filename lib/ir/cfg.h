/* The control flow between the blocks of one region. */
#pragma once

#include "ir/ir.h"

/*
 * The blocks that control can reach, in reverse post-order: each comes after those that dominate
 * it. Sets each one's `index` to its position, and that of the others to UNREACHABLE.
 */
struct blocks region_order(struct context *context, struct region *region);

#define UNREACHABLE UINT32_MAX

/* A block dominates those whose `first` is in its own range. */
struct dominion {
    uint32_t first, count;
};

/* One for each block of `order`. */
struct dominion *find_dominions(struct context *context, const struct blocks *order);

static inline bool block_dominates(const struct dominion *dominions, const struct block *a,
                                   const struct block *b)
{
    return dominions[b->index].first - dominions[a->index].first < dominions[a->index].count;
}
