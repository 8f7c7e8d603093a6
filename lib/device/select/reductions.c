/* Reductions and scans. */
#include "device/select/select.h"
#include "ir/accessors.h"

static const struct view none = {0};

/* The one op that the combiner consists of, or OP_COUNT. */
static enum opcode combiner_of(const struct op *op)
{
    const struct block *body = op_body(op);
    const struct op *only = body->first;

    if (op->operands.count != 1 || body->next || only->next != body->last || !op_is(only, COMMUTES))
        return OP_COUNT;
    return only->opcode;
}

/* A combiner of values and indices that only compares and selects. */
static bool finds_index(const struct op *op)
{
    if (op->opcode != OP_REDUCE || op->operands.count != 2 || op_body(op)->next ||
        !type_is_integer(op_operand_type(op, 1)))
        return false;
    FOR_EACH_OP(inner, op_body(op)) {
        if (inner->opcode != OP_SELECT && !op_is(inner, TERMINATOR) &&
            !(inner->results.count == 1 && op_result(inner)->type->dtype == DTYPE_I1))
            return false;
    }
    return true;
}

static enum dtype working_type(const struct selector *selector, enum dtype dtype,
                               enum opcode combiner)
{
    bool is_bitwise = combiner == OP_ANDI || combiner == OP_ORI || combiner == OP_XORI;
    bool is_sum = combiner == OP_ADDF || combiner == OP_ADDI;

    if (is_register_based(selector->graph))
        return dtype == DTYPE_BF16 || (dtype == DTYPE_F16 && is_sum) ? DTYPE_F32 : dtype;
    if (dtype == DTYPE_I1 || (dtype == DTYPE_I8 && !is_bitwise))
        return is_sum ? DTYPE_F32 : DTYPE_F16;
    return dtype == DTYPE_BF16 || (dtype == DTYPE_F16 && is_sum) ? DTYPE_F32 : dtype;
}

/* A result of one element goes on to the scalar unit. */
static void deliver(struct selector *selector, struct value *result, struct view view)
{
    enum dtype dtype = result->type->dtype;

    if (shape_count(&result->type->shape) > 1) {
        bool is_same = view.tile->buffer.dtype == dtype;

        form_of(selector, result)->view = is_same ? view : convert_back(selector, view, dtype);
        return;
    }

    struct node *read =
        emit(selector, "get_value", PIPE_S, WORK_SCALAR_LOOP, dtype, &(struct shape){0});
    read->is_root = true;
    read->is_offered = fact_of(selector, result)->may_reach_cube;
    add_input(selector, read, view);
    if (is_register_based(selector->graph)) {
        read->is_inlined = fact_of(selector, result)->uses == fact_of(selector, result)->splat_uses;
        form_of(selector, result)->block = view.tile;
    }
}

static struct node *emit_along(struct selector *selector, const char *name, enum work_kind kind,
                               struct view source, const struct shape *shape, unsigned axis)
{
    struct node *node = emit(selector, name, PIPE_V, kind, source.tile->buffer.dtype, shape);

    node->axis = (int)axis;
    add_input(selector, node, source);
    return node;
}

static struct view emit_reduce(struct selector *selector, struct view source,
                               const struct shape *shape, unsigned axis, enum opcode combiner)
{
    enum dtype dtype = source.tile->buffer.dtype;
    struct shape left = shape_without(shape, axis);
    struct view mask =
        tests_nans_by_bits(selector, combiner) ? emit_operand_fill(selector, dtype, shape) : none;
    struct node *node =
        emit_along(selector, "vreduce", axis == shape->rank - 1 ? WORK_REDUCE_LAST : WORK_REDUCE,
                   source, shape, axis);

    node->layout = LAYOUT_REDUCE;
    node->combiner = combiner;
    add_input(selector, node, mask);
    if (dtype == DTYPE_I64 && !is_register_based(selector->graph))
        fall_to_scalar(node, CAUSE_WIDE_INTEGER);
    return add_output(selector, node, dtype, &left);
}

static bool is_partial_reduction(const struct selector *selector, const struct value *value,
                                 enum opcode combiner)
{
    return is_made_by(value, OP_REDUCE) && combiner_of(value->op) == combiner &&
           fact_of(selector, value)->uses == 1;
}

/* The tile behind a row that was flattened, or reduced in the same way, only to be reduced here. */
static struct value *unflattened(const struct selector *selector, struct value *row,
                                 enum opcode combiner)
{
    const struct op *op = row->op;

    if (!op || tile_shape(row).rank != 1)
        return row;
    if (op->opcode == OP_RESHAPE || is_partial_reduction(selector, row, combiner))
        return op_operand(op, 0);
    return row;
}

/*
 * Over several axes, it goes from the first to the last, through a tile as large as its source. On
 * 950 it takes them all as one.
 */
static void reduce(struct selector *selector, unsigned axis, enum opcode combiner)
{
    struct value *given = op_operand(selector->op, 0);
    struct value *input = unflattened(selector, given, combiner);
    enum dtype dtype = working_type(selector, input->type->dtype, combiner);
    struct view source = convert(selector, whole(selector, input), dtype);
    struct shape shape = tile_shape(input);

    if (is_partial_reduction(selector, input, combiner) && !is_register_based(selector->graph))
        source.tile->least_count = shape_count(&op_operand_type(input->op, 0)->shape);
    if (input != given && is_register_based(selector->graph)) {
        shape = (struct shape){1, {(uint32_t)shape_count(&shape)}};
        source.axes = shape_axes(&shape);
    }
    for (uint64_t count = shape_count(&shape); input != given && shape.rank > 1;) {
        source = emit_reduce(selector, source, &shape, 0, combiner);
        source.tile->least_count = count;
        shape = shape_without(&shape, 0);
    }
    deliver(selector, op_result(selector->op),
            emit_reduce(selector, source, &shape, axis, combiner));
}

static struct node *emit_index_search(struct selector *selector, struct view source,
                                      const struct shape *shape, unsigned axis,
                                      struct view found[2])
{
    struct node *node =
        emit_along(selector, "vreduce_index", WORK_REDUCE_INDEX, source, shape, axis);
    struct shape left = shape_without(shape, axis);

    node->layout = LAYOUT_REDUCE_INDEX;
    found[0] = add_output(selector, node, source.tile->buffer.dtype, &left);
    found[1] = add_output(selector, node, DTYPE_I32, &left);
    return node;
}

/* Floats are searched twice, the second time for their first NaN. */
static void reduce_with_index(struct selector *selector, struct shape shape, unsigned axis)
{
    const struct op *op = selector->op;
    enum dtype given = op_operand_type(op, 0)->dtype,
               dtype = working_type(selector, given, OP_COUNT);
    struct view source = convert(selector, whole(selector, op_operand(op, 0)), dtype);
    bool is_a2 = !is_register_based(selector->graph);
    struct view found[2], nans[2];

    if (is_a2 && dtype_is_float(given) && shape.rank == 2 && axis == 0) {
        shape = (struct shape){2, {shape.extent[1], shape.extent[0]}};
        source = emit_transpose(selector, source, &shape, (const uint8_t[]){1, 0});
        axis = 1;
    }

    struct node *node = emit_index_search(selector, source, &shape, axis, found);
    if (is_a2 && !dtype_is_float(dtype))
        fall_to_scalar(node, CAUSE_INTEGER_ARGMAX);
    if (is_a2 && dtype_is_float(given)) {
        struct view mask =
            emit_lanewise(selector, "vcmp", WORK_COMPARE, DTYPE_I1, &shape, source, source);
        struct shape left = shape_without(&shape, axis);

        emit_index_search(selector, emit_select(selector, dtype, &shape, mask, none, none), &shape,
                          axis, nans);
        mask = emit_lanewise(selector, "vcmp", WORK_COMPARE, DTYPE_I1, &left, nans[0], none);
        found[1] = emit_select(selector, DTYPE_I32, &left, mask, nans[1], found[1]);
    }
    for (size_t i = 0; i < 2; i++) {
        if (fact_of(selector, op->results.items[i])->uses)
            deliver(selector, op->results.items[i], found[i]);
    }
}

static void scan(struct selector *selector, const struct shape *shape, unsigned axis,
                 enum opcode combiner)
{
    struct value *input = op_operand(selector->op, 0);
    enum dtype dtype = working_type(selector, input->type->dtype, combiner);
    struct view source = convert(selector, whole(selector, input), dtype);
    struct node *node = emit_along(selector, "vscan", WORK_REDUCE, source, shape, axis);

    node->layout = LAYOUT_SCAN;
    node->combiner = combiner;
    if (dtype == DTYPE_I64 && !is_register_based(selector->graph)) {
        fall_to_scalar(node, CAUSE_WIDE_INTEGER);
    } else if (axis == shape->rank - 1 && !is_register_based(selector->graph)) {
        fall_to_scalar(node, CAUSE_LAST_AXIS_SCAN);
        node->step.work.instructions = (uint32_t)(shape_count(shape) / shape->extent[axis]);
    } else { /* the library adds each row to the last */
        node->step.work.instructions = axis < shape->rank - 1 ? shape->extent[axis] : 1;
    }
    deliver(selector, op_result(selector->op), add_output(selector, node, dtype, shape));
}

static void count_op(void *count, struct op *op)
{
    *(uint32_t *)count += !op_is(op, TERMINATOR);
}

/* Any other function runs an element at a time. */
static void combine_by_element(struct selector *selector, const struct shape *shape, int axis)
{
    struct op *op = selector->op;
    struct view *views =
        NEW_ARRAY(selector->graph->context, struct view, op->operands.count + op->results.count);

    for (size_t i = 0; i < op->operands.count; i++)
        views[i] = whole(selector, op_operand(op, i));

    struct node *node =
        emit(selector, "combine", PIPE_S, WORK_SCALAR_LOOP, op_operand_type(op, 0)->dtype, shape);
    fall_to_scalar(node, CAUSE_COMBINER);
    node->axis = axis;
    op_walk(op, count_op, &node->step.work.passes);
    for (size_t i = 0; i < op->operands.count; i++)
        add_input(selector, node, views[i]);
    for (size_t i = 0; i < op->results.count; i++) {
        struct shape left = tile_shape(op->results.items[i]);

        deliver(selector, op->results.items[i],
                add_output(selector, node, op->results.items[i]->type->dtype, &left));
    }
}

bool select_reduction(struct selector *selector)
{
    const struct op *op = selector->op;

    if (!op_is(op, COMBINES))
        return false;

    const struct shape *given = &op_operand_type(op, 0)->shape;
    struct shape shape = squeezed(given);
    if (op->opcode == OP_MAP) {
        combine_by_element(selector, &shape, NO_AXIS);
        return true;
    }

    axis_set along = axes_pack(AXIS(op_integer(op, "axis", 0)), shape_long_axes(given));
    enum opcode combiner = combiner_of(op);
    if (!along) {
        for (size_t i = 0; i < op->results.count; i++)
            form_of(selector, op->results.items[i])->view = in_ub(selector, op_operand(op, i));
    } else if (finds_index(op)) {
        reduce_with_index(selector, shape, __builtin_ctz(along));
    } else if (combiner == OP_COUNT) {
        combine_by_element(selector, &shape, __builtin_ctz(along));
    } else if (op->opcode == OP_SCAN) {
        scan(selector, &shape, __builtin_ctz(along), combiner);
    } else {
        reduce(selector, __builtin_ctz(along), combiner);
    }
    return true;
}
