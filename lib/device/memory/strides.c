/*
 * Which strides have to be whole blocks, after the compiler's MarkStrideAlign and
 * EnableStrideAlign. An instruction marks the last axis at which its operands stop being
 * contiguous, and the marks then spread from each operand of a vector instruction to the others.
 */
#include "device/memory/memory.h"

/* The last axis after which the node's operands do not all run on together, or NO_AXIS. */
static int last_break(const struct node *node)
{
    int last = (int)node->shape.rank - 1;

    if (node->layout == LAYOUT_FREE || node->layout == LAYOUT_INTERLEAVE ||
        node->layout == LAYOUT_DEINTERLEAVE)
        return NO_AXIS;
    if (has_unknown_strides(node))
        return last;
    if (node->layout == LAYOUT_TRANSFER)
        return node->axis;
    if (node->layout == LAYOUT_TRANSPOSE)
        return node->axis == last ? last - 1 : NO_AXIS;
    for (int axis = last - 1; axis >= 0; axis--) {
        if (node->axis == axis || node->axis == axis + 1)
            return axis;
        FOR_EACH_OPERAND(operand, node)
        {
            const struct shape *own = &operand->tile->buffer.shape;
            int next = (int)operand->tile_axis[axis + 1];

            if ((operand->axes >> axis & 1) != (operand->axes >> (axis + 1) & 1) ||
                (next > 0 && own->extent[next] != operand->tile->buffer.padded_shape.extent[next]))
                return axis;
        }
    }
    return NO_AXIS;
}

/* Short rows of floats are summed as they lie. */
static bool sums_in_place(const struct node *node)
{
    uint32_t length = node->shape.extent[node->axis];

    return node->combiner == OP_ADDF && (length & (length - 1)) == 0 &&
           length * dtype_size(node->step.work.dtype) <= REPEAT_BYTES;
}

/* Instructions that can do without aligned rows. */
static bool is_exempt(const struct node *node, const struct operand *operand, int axis)
{
    int last = (int)node->shape.rank - 1;

    if (axis != last - 1)
        return false;
    if (node->layout == LAYOUT_REDUCE && node->axis == last && sums_in_place(node))
        return true;
    if (node->layout == LAYOUT_BROADCAST && !(node->operands.items[0].axes & AXIS(last)))
        return dtype_bits(node->step.work.dtype) > 8;
    return !(operand->axes & AXIS(last));
}

static uint64_t count_after(const struct shape *shape, axis_set axes, unsigned axis)
{
    return shape_count_along(shape, axes & ~axes_below(axis + 1));
}

/* The tile's axis whose stride is that of the node's `axis`, or NO_AXIS. */
static int stride_axis(const struct node *node, const struct operand *operand, int axis)
{
    const struct shape *own = &operand->tile->buffer.shape;
    int position = __builtin_popcount(operand->axes & axes_below(axis + 1)) - 1;
    uint64_t stride = count_after(&node->shape, operand->axes, axis);

    if (position < 0 || (int)own->rank == __builtin_popcount(operand->axes))
        return position;
    FOR_EACH_AXIS(candidate, shape_axes(own)) {
        if (count_after(own, shape_axes(own), candidate) == stride)
            return (int)candidate;
    }
    return NO_AXIS;
}

bool has_aligned_stride(const struct tile *tile, unsigned axis)
{
    const struct shape *shape = &tile->buffer.padded_shape;

    return count_after(shape, shape_axes(shape), axis) % elements_in_block(tile->buffer.dtype) == 0;
}

/* PropagateAlign follows a for and an if, but not a while. */
static bool is_carried_by_while(const struct tile *tile)
{
    return tile->is_carried && tile->body->owner->step.op->opcode == OP_WHILE;
}

/* Returns whether that marked any operand anew. */
static bool mark_operands(const struct graph *graph, const struct node *node, int axis)
{
    bool has_changed = false;

    FOR_EACH_OPERAND(operand, node)
    {
        struct tile *tile = carried_or_own(operand->tile);
        int own = stride_axis(node, operand, axis);

        if (own == NO_AXIS || operand->role == ROLE_NOTIONAL || tile->aligned & AXIS(own) ||
            tile->buffer.space != MEMORY_UB || has_aligned_stride(tile, own) ||
            is_exempt(node, operand, axis) || is_carried_by_while(tile))
            continue;
        /* Registers are filled from any stride, so no element gets a block to itself. */
        if (is_register_based(graph) && own == (int)tile->buffer.shape.rank - 1)
            continue;
        tile->aligned |= AXIS(own);
        has_changed = true;
    }
    return has_changed;
}

static bool spread_marks(const struct graph *graph, const struct node *node)
{
    bool has_changed = false;

    FOR_EACH_OPERAND(operand, node)
    {
        const struct tile *tile = carried_or_own(operand->tile);

        if (!tile->aligned || operand->role == ROLE_NOTIONAL)
            continue;
        FOR_EACH_AXIS(axis, operand->axes) {
            int own = stride_axis(node, operand, (int)axis);

            if (own != NO_AXIS && tile->aligned & AXIS(own))
                has_changed |= mark_operands(graph, node, (int)axis);
        }
        /* Its axis of length 1 is padded, and so is the axis to which that is broadcast. */
        if (tile->is_picked_column && node->shape.rank == 2 && operand->axes == AXIS(0))
            has_changed |= mark_operands(graph, node, 1);
    }
    return has_changed;
}

static bool needs_strides(const struct node *node)
{
    const struct operand *result = node_operand(node, ROLE_WRITE);

    return node->step.kind == STEP_WORK && node->step.pipe != PIPE_S &&
           (!result || result->tile->takes_space);
}

void mark_strides(struct graph *graph)
{
    const struct nodes *nodes = &graph->nodes;
    bool has_changed = true;

    for (size_t i = 0; i < nodes->count; i++) {
        int axis = needs_strides(nodes->items[i]) ? last_break(nodes->items[i]) : NO_AXIS;

        if (axis != NO_AXIS)
            mark_operands(graph, nodes->items[i], axis);
    }
    while (has_changed) {
        has_changed = false;
        for (size_t i = 0; i < 2 * nodes->count; i++) {
            const struct node *node = nodes->items[i < nodes->count ? i : 2 * nodes->count - 1 - i];

            has_changed |= needs_strides(node) && !node->is_opaque && spread_marks(graph, node);
        }
    }
}
