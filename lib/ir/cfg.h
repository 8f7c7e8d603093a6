/* The control flow between the blocks of one region. */
#pragma once

#include "ir/ir.h"

/*
 * The blocks that control can reach, in reverse post-order: each comes after those that dominate
 * it. Sets each one's `index` to its position, and that of the others to UNREACHABLE.
 */
struct blocks region_order(struct context *context, struct region *region);

#define UNREACHABLE UINT32_MAX

/* For each block of `order`, the position of its immediate dominator. */
uint32_t *find_dominators(struct context *context, const struct blocks *order);

bool block_dominates(const uint32_t *dominators, const struct block *a, const struct block *b);
