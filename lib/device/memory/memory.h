/* The memory planner's steps, in the order in which they run on a pruned graph. */
#pragma once

#include "device/graph.h"

/*
 * Gives the stores among `work` their split axes. Returns whether any has one, and sets whether the
 * cuts must all reach the loads.
 */
bool choose_store_axes(const struct graph *graph, const struct nodes *work, bool *out_is_strict);

/* Gives tiles and nodes their split axes. Returns whether the vector cores can each take half. */
bool find_split_axes(struct graph *graph);

/* Halves tiles between the two vector cores, and cuts pipeline stages into pieces. */
void split_tiles(struct graph *graph);

void pad_pairs(struct graph *graph);
void mark_strides(struct graph *graph);
bool has_aligned_stride(const struct tile *tile, unsigned axis);
void pad_tiles(struct graph *graph);
void measure_tile(struct tile *tile);
void add_temporaries(struct graph *graph);

/* Gives every buffer its offset. Returns the first memory that is too small, or MEMORY_COUNT. */
enum memory_space plan_memory(struct graph *graph, struct plan *plan);

/* The tiles with their lifetimes and copies, before any result is computed in place. */
struct sharing {
    struct nodes in_order;
    struct tile *unshared; /* a copy of each of the graph's */
    uint64_t outcome;      /* a hash of the latest draw's choices, or 0 if it had none to make */
};

struct sharing find_lifetimes(struct graph *graph);

/* Each draw makes those choices differently. */
void share_buffers(struct graph *graph, struct sharing *sharing, unsigned draw);

/* The buffers that are left, in order of first use. */
struct plan_buffers list_buffers(struct graph *graph);

/* The two then have one buffer, which is placed when that of `one` would have been. */
void merge_tiles(struct tile *one, struct tile *other);
struct tile *storage_of(struct tile *tile);

/* When the most bytes of one memory are live. */
struct peak {
    uint64_t bytes;
    uint32_t time, count;
};

struct peak find_peak(struct context *context, const struct plan_buffers *buffers,
                      enum memory_space space);

uint64_t memory_capacity(const struct soc *soc, enum memory_space space);

static inline bool is_vector_work(const struct node *node)
{
    return node->step.kind == STEP_WORK && node->step.half == HALF_VECTOR;
}

static inline bool is_in_ub(const struct operand *operand)
{
    return operand->tile->buffer.space == MEMORY_UB && operand->role != ROLE_NOTIONAL;
}

/* It sends a tile out of UB with one transfer. */
static inline bool is_outlet(const struct node *node)
{
    return is_vector_work(node) && node->step.pipe == PIPE_MTE3 &&
           node->step.work.access != ACCESS_DISCRETE && node_operand(node, ROLE_READ);
}

/*
 * A tile from which a scalar is read is also stored to the workspace, in case the cube half needs
 * the element. The compiler's DuplicateTensorExtractForCube does that.
 */
static inline bool is_offered_to_cube(const struct graph *graph, const struct node *node,
                                      const struct operand *operand)
{
    return graph->core_type == CORE_MIX &&
           (node->is_offered || node->step.work.access == ACCESS_DISCRETE) &&
           node->step.pipe == PIPE_S && operand->role == ROLE_READ && !operand->axes &&
           !operand->tile->joined;
}

/* It broadcasts a loop's variable through a view whose strides the compiler does not know. */
static inline bool has_unknown_strides(const struct node *node)
{
    FOR_EACH_OPERAND(operand, node)
    {
        if (operand->role == ROLE_READ && operand->tile->joined &&
            operand->tile->joined->is_viewed_early && operand->axes &&
            operand->axes != shape_axes(&node->shape))
            return true;
    }
    return false;
}

static inline uint64_t buffer_bytes(const struct plan_buffer *buffer)
{
    return buffer->size * buffer->copies;
}

static inline uint64_t padded_count(const struct tile *tile)
{
    return shape_count(&tile->buffer.padded_shape);
}

static inline uint64_t allocated_count(const struct tile *tile)
{
    return MAX_OF(padded_count(tile), tile->least_count);
}

static inline bool is_unpadded(const struct tile *tile)
{
    return shape_equal(&tile->buffer.shape, &tile->buffer.padded_shape);
}

/* Each of its elements has a block to itself. */
static inline bool has_padded_elements(const struct tile *tile)
{
    return tile->buffer.padded_shape.rank > tile->buffer.shape.rank;
}

static inline bool narrows_to_bytes(const struct node *node)
{
    return node->layout == LAYOUT_CAST && !dtype_is_float(node->step.work.dtype) &&
           node_operand(node, ROLE_WRITE)->tile->buffer.dtype == DTYPE_I8;
}

static inline struct tile *tile_of(const struct plan_buffer *buffer)
{
    return (struct tile *)buffer;
}
