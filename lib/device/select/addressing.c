#include "device/select/addressing.h"

#include "ir/accessors.h"

static struct value *optional_operand(const struct op *op, size_t index)
{
    return index < op->operands.count ? op_operand(op, index) : NULL;
}

/* The ops that take an index tile: rows lie where it says, and each is contiguous. */
static struct value *index_tile(const struct op *op)
{
    switch (op->opcode) {
    case OP_DESC_GATHER:
    case OP_DESC_SCATTER:
    case OP_INDEX_SELECT:
        return op_operand(op, 1);
    case OP_GATHER_OUT:
    case OP_SCATTER_OUT:
    case OP_INDEX_PUT:
        return indexed_access_of(op).index;
    default:
        return NULL;
    }
}

struct access access_operands(struct op *op)
{
    switch (op->opcode) {
    case OP_LOAD:
        return (struct access){op, op_result(op), optional_operand(op, 1),
                               .other = optional_operand(op, 2)};
    case OP_STORE:
    case OP_ATOMIC_RMW:
        return (struct access){op, op_operand(op, 1), .mask = optional_operand(op, 2)};
    case OP_ATOMIC_CAS:
        return (struct access){op, .data = op_operand(op, 2)};
    case OP_DESC_LOAD:
    case OP_DESC_GATHER:
    case OP_INDEX_SELECT:
    case OP_GATHER_OUT:
        return (struct access){op, .data = op_result(op)};
    case OP_DESC_STORE:
    case OP_DESC_REDUCE:
        return (struct access){op, .data = op_operand(op, 1)};
    case OP_DESC_SCATTER:
        return (struct access){op, .data = op_operand(op, 3)};
    case OP_SCATTER_OUT:
    case OP_INDEX_PUT:
        return (struct access){op, .data = indexed_access_of(op).data};
    default:
        return (struct access){0};
    }
}

static void read_address(const struct selector *selector, struct access *access)
{
    struct value *pointer = op_operand(access->op, 0);
    const struct pattern *pattern = &fact_of(selector, pointer)->pattern;
    axis_set long_axes = shape_long_axes(value_shape(pointer)), all = shape_axes(&access->shape);
    struct value *index = index_tile(access->op);
    unsigned position = 0;

    access->parameters = pattern->parameters;
    access->last_term = fact_of(selector, pointer)->first.last;
    access->address = index ? index : pointer;
    if (index) {
        bool is_by_element = shape_count(&index->type->shape) == shape_count(&access->shape);

        access->varying = all;
        access->irregular = is_by_element ? all : all >> 1;
        access->stride[MAX_OF(access->shape.rank, 1) - 1] = 1;
        return;
    }
    access->varying = axes_pack(pattern->varying, long_axes);
    access->irregular = axes_pack(pattern->irregular, long_axes);
    /* The adapter does not look for rows in offsets that have been round a loop. */
    if (access->irregular && fact_of(selector, pointer)->follows_carried_tile)
        access->varying = access->irregular = all;
    /* It writes to one address a lane at a time. */
    if (!access->varying && access->data->op != access->op)
        access->varying = access->irregular = all;
    FOR_EACH_AXIS(axis, long_axes)
        access->stride[position++] = pattern_stride(pattern, axis);
    access->trimmed = pointer->type->kind == ELEMENT_DESCRIPTOR
                          ? all
                          : axes_pack(op_axis_list(access->op, "boundaryCheck"), long_axes);
}

/* A block pointer says which axis is contiguous. Of others, only later adapters look at the
 * strides. */
static int find_last_in_memory(const struct selector *selector, const struct access *access)
{
    const struct op *window = fact_of(selector, access->address)->pattern.window;
    const struct choices *choices = selector->graph->choices;
    int last = (int)access->shape.rank - 1;

    if (window && attr_find(window->attrs, "order")) {
        axis_set axis = axes_pack(AXIS(attr_find(window->attrs, "order")->items->bits),
                                  shape_long_axes(value_shape(access->address)));

        return axis && axis != AXIS(last) ? __builtin_ctz(axis) : NO_AXIS;
    }
    if (!choices->toolchain->permutes_accesses || access->irregular || access->is_hinted ||
        choices->all_discrete)
        return NO_AXIS;
    for (int axis = 0; axis < last && access->stride[last] != 1; axis++) {
        if (access->stride[axis] == 1)
            return axis;
    }
    return NO_AXIS;
}

/* A while loop carries the strides too, so the adapter does not see that the last is 1. */
static bool advances_in_while(const struct selector *selector, const struct value *pointer)
{
    const struct op *loop = fact_of(selector, pointer)->stepping_loop;

    while (pointer->op && pointer->op->opcode == OP_ADDPTR)
        pointer = op_operand(pointer->op, 0);
    return loop && loop->opcode == OP_WHILE && !pointer->op;
}

struct access access_describe(const struct selector *selector, struct access access)
{
    access.shape = tile_shape(access.data);
    read_address(selector, &access);
    access.mask = cutting_mask(selector->facts, access.mask);
    if (access.mask) {
        const struct pattern *mask = &fact_of(selector, access.mask)->pattern;
        const struct toolchain *traits = traits_of(selector->graph);

        access.has_irregular_mask = mask->irregular;
        access.has_bounded_mask = (traits->splits_masks && !(mask->irregular & ~mask->bounded)) ||
                                  (traits->splits_ranges && access.irregular && !mask->is_opaque &&
                                   !fact_of(selector, access.address)->pattern.is_opaque);
        if (!mask->irregular)
            access.trimmed = axes_pack(mask->bounded, shape_long_axes(&access.mask->type->shape));
    }
    access.is_masked = access.mask || access.trimmed;
    access.is_hinted = fact_of(selector, access.data)->hints & HINT_DISCRETE;
    access.last_in_memory = find_last_in_memory(selector, &access);
    access.is_gathered =
        selector->has_dot && access.shape.rank > 1 &&
        !fact_of(selector, access.address)->pattern.window && access.last_in_memory == NO_AXIS &&
        (access.stride[access.shape.rank - 1] != 1 || advances_in_while(selector, access.address));
    return access;
}

/* The last axis after which the tile is not contiguous in memory, or NO_AXIS. */
static int last_gap(const struct access *access, const uint8_t *order, unsigned rank)
{
    int64_t expected = 1;

    for (int position = (int)rank - 1; position >= 0; position--) {
        unsigned axis = order[position];

        if (access->stride[axis] != expected)
            return position;
        if (access->trimmed & AXIS(axis))
            return position - 1;
        expected *= access->shape.extent[axis];
    }
    return NO_AXIS;
}

struct arrangement access_arrange(const struct access *access, axis_set axes)
{
    struct arrangement memory = {.shape = shape_select(&access->shape, axes)};
    unsigned rank = 0;

    FOR_EACH_AXIS(axis, axes)
        memory.order[rank++] = (uint8_t)axis;
    if (access->last_in_memory != NO_AXIS && axes == shape_axes(&access->shape)) {
        int moved = access->last_in_memory;

        memory.is_transposed = true;
        memory.order[moved] = (uint8_t)(rank - 1);
        memory.order[rank - 1] = (uint8_t)moved;
        memory.shape.extent[moved] = access->shape.extent[rank - 1];
        memory.shape.extent[rank - 1] = access->shape.extent[moved];
    }
    memory.gap = last_gap(access, memory.order, rank);
    return memory;
}
