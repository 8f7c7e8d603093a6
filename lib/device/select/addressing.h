/* How a load, store or atomic lies in memory: its strides, its mask and the order of its axes. */
#pragma once

#include "device/select/select.h"

/* Its axes are those of the squeezed tile. */
struct access {
    struct op *op;
    struct value *data;         /* what is loaded or stored */
    struct value *mask, *other; /* or NULL */
    struct value *address;      /* the pointers, or the tile of indices that an extension takes */
    struct shape shape;
    int64_t stride[MAX_RANK];
    axis_set varying, irregular;
    axis_set trimmed;   /* by a rectangular mask, or by a block's bounds */
    uint64_t last_term; /* the constant that its offsets end in */
    bool is_masked, has_irregular_mask, is_hinted;
    bool has_bounded_mask;    /* as in struct work */
    int last_in_memory;       /* the axis that the adapter moves to the end, or NO_AXIS */
    bool is_gathered;         /* the DMA engine transposes it on the way, so it has no padding */
    enum construct construct; /* as in struct node */
    uint64_t parameters;
};

/* The axes of `axes` as they lie in memory: one that is contiguous goes last. */
struct arrangement {
    struct shape shape;
    uint8_t order[MAX_RANK];
    bool is_transposed;
    int gap;
};

/* Leaves `data` NULL if the op is not an access. */
struct access access_operands(struct op *op);

/* Adds what the selector's facts say of the address and the mask. */
struct access access_describe(const struct selector *selector, struct access access);
struct arrangement access_arrange(const struct access *access, axis_set axes);

/* ---- accesses.c ---- */

struct node *emit_transfer(struct selector *selector, const struct access *access,
                           const struct arrangement *memory, bool writes);

/* The adapter's use analysis gives addresses their own copy of a load. */
struct tile *load_for_addresses(struct selector *selector, struct value *loaded);

/* ---- interleaved.c ---- */

/* Returns false, and may say why in the access, if the store has to be selected by itself. */
bool select_interleaved_store(struct selector *selector, struct access *access);

/* ---- atomics.c ---- */

bool is_computed_in_ub(const struct selector *selector, const struct op *op);

/* What such an atomic stores in place of `old`. */
struct view compute_atomic(struct selector *selector, const struct access *access, struct view old,
                           struct view data);

/* ---- discrete.c ---- */

/*
 * The tiles from which a scalar loop computes the values that are `wanted`. The first is an
 * address, and the others may be NULL.
 */
struct views find_sources(struct selector *selector, struct value *const *wanted, size_t count);
void make_discrete(struct selector *selector, const struct access *access, struct node *node,
                   const struct views *sources);
void store_discretely(struct selector *selector, const struct access *access);

static inline bool is_strided(const struct arrangement *memory)
{
    return memory->shape.rank && memory->gap == (int)memory->shape.rank - 1;
}
