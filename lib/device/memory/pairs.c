/*
 * Tiles that end in pairs. The compiler's PropagateReshape moves the reshape before a tl.split back
 * to the loads. If an instruction on the way needs aligned rows, each pair then takes a block.
 */
#include "device/memory/memory.h"

enum {
    PAIR = 2
};

static bool has_last_axis(const struct node *node, const struct operand *operand)
{
    return node->shape.rank && operand->tile->buffer.space == MEMORY_UB &&
           operand->role != ROLE_NOTIONAL && operand->axes & AXIS(node->shape.rank - 1);
}

/* Of the operands that have the node's last axis. */
static bool has_pairs(const struct node *node)
{
    FOR_EACH_OPERAND(operand, node)
    {
        if (has_last_axis(node, operand) && operand->tile->ends_in_pairs)
            return true;
    }
    return false;
}

/* Returns whether that marked any operand anew. */
static bool spread_pairs(const struct node *node)
{
    bool is_lanewise = node->reuse == REUSE_LANEWISE || node->reuse == REUSE_JOIN ||
                       node->layout == LAYOUT_BROADCAST;
    bool has_changed = false;

    if (!is_lanewise || !has_pairs(node))
        return false;
    FOR_EACH_OPERAND(operand, node)
    {
        has_changed |= has_last_axis(node, operand) && !operand->tile->ends_in_pairs;
        operand->tile->ends_in_pairs |= has_last_axis(node, operand);
    }
    return has_changed;
}

/* A broadcast or a reduction along the rows that have become pairs. */
static bool needs_aligned_pairs(const struct node *node)
{
    if (!has_pairs(node))
        return false;
    if (node->layout == LAYOUT_REDUCE)
        return node->axis == (int)node->shape.rank - 1;
    if (node->reuse != REUSE_LANEWISE && node->layout != LAYOUT_BROADCAST)
        return false;
    FOR_EACH_OPERAND(operand, node)
    {
        if (operand->axes && !has_last_axis(node, operand))
            return true;
    }
    return false;
}

/* The tile that `node` splits, if a reshape has made its pairs; else NULL. */
static struct tile *split_source(const struct node *node)
{
    if (node->step.op->opcode != OP_SPLIT || !node_operand(node, ROLE_READ))
        return NULL;

    struct tile *tile = node_operand(node, ROLE_READ)->tile;
    const struct shape *shape = &tile->buffer.shape;
    return shape->rank && shape->extent[shape->rank - 1] > PAIR ? tile : NULL;
}

static void align_halves(struct node *split)
{
    split->is_opaque = true;
    FOR_EACH_OPERAND(operand, split)
    {
        if (operand->role == ROLE_WRITE && operand->tile->buffer.shape.rank)
            operand->tile->aligned |= AXIS(operand->tile->buffer.shape.rank - 1);
    }
}

void pad_pairs(struct graph *graph)
{
    const struct nodes *nodes = &graph->nodes;
    bool has_changed = false, is_needed = false;

    for (size_t i = 0; i < nodes->count; i++) {
        for (struct tile *tile = split_source(nodes->items[i]); tile; tile = tile->carried)
            has_changed = tile->ends_in_pairs = true;
    }
    while (has_changed) {
        has_changed = false;
        for (size_t i = 0; i < nodes->count; i++) {
            has_changed |= spread_pairs(nodes->items[nodes->count - 1 - i]);
            has_changed |= spread_pairs(nodes->items[i]);
        }
    }
    for (size_t i = 0; i < nodes->count; i++)
        is_needed |= needs_aligned_pairs(nodes->items[i]);
    for (size_t i = 0; is_needed && i < nodes->count; i++) {
        if (split_source(nodes->items[i]))
            align_halves(nodes->items[i]);
    }
    for (size_t i = 0; is_needed && i < graph->tiles.count; i++) {
        struct plan_buffer *buffer = &graph->tiles.items[i]->buffer;

        if (graph->tiles.items[i]->ends_in_pairs && buffer->shape.rank)
            buffer->padded_shape.extent[buffer->shape.rank - 1] *=
                elements_in_block(buffer->dtype) / PAIR;
    }
}
