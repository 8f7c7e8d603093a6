/* Results that take over the buffer of an operand that dies there. */
#include <stdlib.h>

#include "device/memory/memory.h"

enum {
    HASH_FACTOR = 31
};

static bool can_take_over(const struct node *node, const struct operand *input, struct tile *result)
{
    struct tile *tile = input->tile, *storage = storage_of(tile);
    unsigned bits = dtype_bits(tile->buffer.dtype), result_bits = dtype_bits(result->buffer.dtype);

    if (input->role != ROLE_READ || input->axes != shape_axes(&node->shape) ||
        storage->buffer.last != node->start || storage->buffer.is_explicit ||
        tile->own_size < result->own_size)
        return false;
    if (storage->is_pinned || storage_of(result)->is_pinned ||
        storage_of(result)->buffer.first != node->start || storage_of(result)->buffer.is_explicit ||
        result->crosses_stages || bits % result_bits)
        return false;
    return node->layout != LAYOUT_CAST || bits == result_bits ||
           (is_unpadded(tile) && is_unpadded(result));
}

/* The next trip's load would have to wait for this trip's store. */
static bool would_stall(const struct tile *storage, const struct tile *result)
{
    return storage->is_double && storage->is_loaded && result->is_double && result->is_stored;
}

/* Draw 0 always takes the first. */
static bool is_drawn(unsigned draw, const struct node *node, unsigned candidate)
{
    static const uint64_t golden_ratio = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t mixed = ((uint64_t)node->start << 16 | draw << 8 | candidate) * golden_ratio;

    mixed = (mixed ^ mixed >> 32) * golden_ratio;
    return candidate == 1 || (draw && (mixed >> 32) % candidate == 0);
}

/* Whether an operand is one core's half, one piece or one trip's copy of a larger buffer. */
static bool reads_at_an_offset(const struct node *node)
{
    FOR_EACH_OPERAND(operand, node)
    {
        const struct tile *tile = operand->tile;
        int axis = node->split_axis < 0 ? NO_AXIS : operand->tile_axis[node->split_axis];

        if (operand->role != ROLE_READ || !tile->takes_space)
            continue;
        if (tile->crosses_stages && tile->writers.items[0]->stage != node->stage)
            return true;
        if (axis != NO_AXIS &&
            tile->buffer.shape.rank == (unsigned)__builtin_popcount(operand->axes) &&
            tile->buffer.shape.extent[axis] > node->shape.extent[node->split_axis])
            return true;
    }
    return false;
}

static void compute_in_place(const struct graph *graph, struct sharing *sharing, struct node *node,
                             unsigned draw)
{
    const struct operand *result = node_operand(node, ROLE_WRITE);
    struct tile *chosen = NULL;
    unsigned candidates = 0, choice = 0;

    if (!result || !result->tile->takes_space || node->reuse != REUSE_LANEWISE ||
        (traits_of(graph)->checks_strides_in_place &&
         (has_unknown_strides(node) || reads_at_an_offset(node))))
        return;
    FOR_EACH_OPERAND(operand, node)
    {
        struct tile *storage = storage_of(operand->tile);

        if (storage == chosen || !can_take_over(node, operand, result->tile))
            continue;
        if (traits_of(graph)->keeps_transfers_apart && would_stall(storage, result->tile)) {
            storage->heir = result->tile;
        } else if (is_drawn(draw, node, ++candidates)) {
            chosen = storage;
            choice = candidates;
        }
    }
    if (candidates > 1)
        sharing->outcome = sharing->outcome * HASH_FACTOR + choice;
    if (chosen)
        merge_tiles(chosen, result->tile);
}

/* Whether no other loop of the node's function reads or writes the tile. */
static bool is_used_in_one_loop(const struct tile *tile, const struct node *node)
{
    for (size_t i = 0; i < tile->readers.count; i++) {
        const struct node *reader = tile->readers.items[i];

        if (reader->function == node->function && reader->vector_loop != node->vector_loop)
            return false;
    }
    return true;
}

/* What `writer` could take over of the tiles that its loop reads, or NULL. */
static struct tile *dying_input(const struct graph *graph, struct node *const *nodes, size_t count,
                                const struct node *writer)
{
    struct tile *result = node_operand(writer, ROLE_WRITE)->tile;

    if (writer->layout == LAYOUT_REDUCE || writer->layout == LAYOUT_TRANSPOSE ||
        writer->makes_fractals ||
        (result->readers.count && result->readers.items[0]->function == writer->function))
        return NULL;
    bool stalls = graph->choices->outlines_reductions && writer->body->loop && result->is_stored;
    for (size_t i = 0; i < count; i++) {
        FOR_EACH_OPERAND(input, nodes[i])
        {
            if (!(stalls && storage_of(input->tile)->is_loaded) &&
                nodes[i]->vector_loop == writer->vector_loop && !nodes[i]->makes_fractals &&
                shape_equal(&nodes[i]->shape, &writer->shape) &&
                storage_of(input->tile)->buffer.first < writer->start &&
                can_take_over(nodes[i], input, result) && is_used_in_one_loop(input->tile, writer))
                return input->tile;
        }
    }
    return NULL;
}

/*
 * A vector function computes only one result in place, the largest that it can. As in
 * VFInplaceReuseAnalysis, that takes over what the same loop reads, and no other. A function that
 * is given one buffer twice computes nothing in place.
 */
static void compute_function_in_place(const struct graph *graph, struct node *const *nodes,
                                      size_t count)
{
    struct tile *input = NULL, *largest = NULL;

    for (size_t i = 0; i < count; i++) {
        struct tile *result = node_operand(nodes[i], ROLE_WRITE)->tile;
        struct tile *dying = largest && result->own_size <= largest->own_size
                                 ? NULL
                                 : dying_input(graph, nodes, count, nodes[i]);

        if (dying) {
            input = dying;
            largest = result;
        }
    }
    if (largest && !nodes[0]->repeats_argument)
        merge_tiles(input, largest);
}

static int compare_first_use(const void *a, const void *b)
{
    const struct plan_buffer *one = *(struct plan_buffer *const *)a,
                             *other = *(struct plan_buffer *const *)b;

    if (one->first != other->first)
        return one->first < other->first ? -1 : 1;
    return one->id < other->id ? -1 : 1;
}

struct plan_buffers list_buffers(struct graph *graph)
{
    struct plan_buffers buffers = {0};

    for (size_t i = 0; i < graph->tiles.count; i++) {
        struct tile *tile = graph->tiles.items[i];

        tile->storage = storage_of(tile);
        if (tile->is_unique) {
            tile->buffer.first = 0;
            tile->buffer.last = graph->root->end;
        }
        tile->buffer.id = (uint32_t)i;
        if (tile->storage == tile && tile->buffer.size && tile->buffer.first <= tile->buffer.last)
            PUSH(graph->context, buffers, &tile->buffer);
    }
    if (buffers.count)
        qsort(buffers.items, buffers.count, sizeof *buffers.items, compare_first_use);
    for (size_t i = 0; i < buffers.count; i++)
        buffers.items[i]->id = (uint32_t)i;
    return buffers;
}

void share_buffers(struct graph *graph, struct sharing *sharing, unsigned draw)
{
    sharing->outcome = 0;
    for (size_t i = 0; i < graph->tiles.count; i++)
        *graph->tiles.items[i] = sharing->unshared[i];
    for (size_t i = 0, count; i < sharing->in_order.count; i += count) {
        struct node **nodes = &sharing->in_order.items[i];

        for (count = 1; i + count < sharing->in_order.count && nodes[count]->function == nodes[0];)
            count++;
        if (nodes[0]->function)
            compute_function_in_place(graph, nodes, count);
        else
            compute_in_place(graph, sharing, nodes[0], draw);
    }
}
