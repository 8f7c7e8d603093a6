/* The ops that make, view or rearrange whole tiles. */
#include "device/select/select.h"
#include "ir/accessors.h"

enum {
    SORTED_RUN = 32,
    MERGED_RUNS = 4,
};

static struct value *input(const struct selector *selector, size_t index)
{
    return op_operand(selector->op, index);
}

/* Where an axis of `value` stands among its long ones, or NO_AXIS. */
static int squeezed_axis(const struct value *value, unsigned axis)
{
    axis_set packed = axes_pack(AXIS(axis), shape_long_axes(&value->type->shape));

    return packed ? __builtin_ctz(packed) : NO_AXIS;
}

/* One node that reads the op's first `count` operands, and writes its results. */
static struct node *emit_whole(struct selector *selector, const char *name, enum work_kind kind,
                               const struct value *over, size_t count)
{
    const struct op *op = selector->op;
    struct shape shape = tile_shape(over);
    struct view views[2] = {0};

    for (size_t i = 0; i < count; i++)
        views[i] = whole(selector, input(selector, i));

    struct node *node = emit(selector, name, PIPE_V, kind, over->type->dtype, &shape);
    for (size_t i = 0; i < count; i++)
        add_input(selector, node, (struct view){views[i].tile, shape_axes(&shape)});
    for (size_t i = 0; i < op->results.count; i++) {
        const struct value *result = op->results.items[i];
        struct shape own = tile_shape(result);
        struct view view = add_output(selector, node, result->type->dtype, &own);

        if (own.rank)
            form_of(selector, result)->view = view;
        node->is_root |= !own.rank;
    }
    return node;
}

static void reshape(struct selector *selector)
{
    struct value *source = input(selector, 0), *result = op_result(selector->op);
    struct shape before = tile_shape(source), after = tile_shape(result);
    struct form *form = form_of(selector, result);

    if (shape_equal(&before, &after)) {
        form->product = form_of(selector, source)->product;
        form->view = form->product ? form->view : in_ub(selector, source);
    } else if (in_ub(selector, source).tile) {
        form->view = (struct view){whole(selector, source).tile, shape_axes(&after)};
    }
    form->load = form_of(selector, source)->load;
}

static void broadcast(struct selector *selector)
{
    struct view view = in_ub(selector, input(selector, 0));

    view.axes = axes_pack(axes_unpack(view.axes, shape_long_axes(&input(selector, 0)->type->shape)),
                          shape_long_axes(&op_result(selector->op)->type->shape));
    set_result(selector, view);
}

/* A row and a column are transposed like any tile, so the axis of length 1 is padded to a block. */
static struct view turn_row(struct selector *selector, struct value *source,
                            const struct shape *shape)
{
    const struct shape *given = &source->type->shape;
    struct view before = whole(selector, source);
    struct node *node =
        emit(selector, "vtranspose", PIPE_V, WORK_TRANSPOSE, source->type->dtype, shape);
    bool was_row = given->extent[given->rank - 1] > 1;

    add_input(selector, node, before);

    struct view after = add_output(selector, node, source->type->dtype, shape);
    struct tile *row = (was_row ? before : after).tile, *column = (was_row ? after : before).tile;
    node->is_opaque = true;
    row->least_count = shape_count(shape) * elements_in_block(source->type->dtype);
    column->aligned |= AXIS(column->buffer.shape.rank - 1);
    return after;
}

static void transpose(struct selector *selector)
{
    struct value *source = input(selector, 0), *result = op_result(selector->op);
    struct shape shape = tile_shape(result);
    uint8_t given[MAX_RANK], order[MAX_RANK];
    struct view view = in_ub(selector, source);
    unsigned rank = 0;
    bool moves = false;

    transpose_order(selector->op, given);
    FOR_EACH_AXIS(axis, shape_long_axes(&result->type->shape)) {
        order[rank] = (uint8_t)squeezed_axis(source, given[axis]);
        moves |= order[rank] != rank;
        rank++;
    }
    if (view.tile && !moves && rank && !(source->op && source->op->opcode == OP_EXPAND_DIMS) &&
        (source->type->shape.extent[source->type->shape.rank - 1] == 1) !=
            (result->type->shape.extent[result->type->shape.rank - 1] == 1) &&
        !is_register_based(selector->graph)) {
        set_result(selector, turn_row(selector, source, &shape));
        return;
    }
    if (view.tile && moves) {
        view = emit_transpose(selector, whole(selector, source), &shape, order);
        if (form_of(selector, source)->load && fact_of(selector, source)->uses == 1)
            fuse_into_load(selector, view, order);
    }
    set_result(selector, view);
}

static void gather(struct selector *selector)
{
    const struct value *result = op_result(selector->op);
    unsigned axis = (unsigned)op_integer(selector->op, "axis", 0);
    struct shape shape = tile_shape(result);
    enum dtype dtype = result->type->dtype, wide = dtype;

    if (!is_register_based(selector->graph))
        wide = dtype == DTYPE_BF16 ? DTYPE_F32 : dtype == DTYPE_I8 ? DTYPE_F16 : dtype;

    struct view table = convert(selector, whole(selector, input(selector, 0)), wide);
    struct view indices = whole(selector, input(selector, 1));
    struct node *node = emit(selector, "vgather", PIPE_V, WORK_GATHER, wide, &shape);
    add_input(selector, node, (struct view){table.tile, shape_axes(&shape)});
    add_input(selector, node, indices);

    struct view picked = add_output(selector, node, wide, &shape);
    if (shape.rank)
        set_result(selector, wide == dtype ? picked : convert_back(selector, picked, dtype));
    node->is_root = !shape.rank;
    node->axis = squeezed_axis(result, axis);
    if (axis == result->type->shape.rank - 1 && dtype_bits(result->type->dtype) < 64)
        node->layout = LAYOUT_GATHER;
    else if (!is_register_based(selector->graph))
        fall_to_scalar(node, CAUSE_OUTER_GATHER);
}

static struct node *rearrange(struct selector *selector, const char *name, enum work_kind kind,
                              enum layout layout)
{
    const struct value *source = input(selector, 0);
    struct node *node = emit_whole(selector, name, kind, source, 1);

    node->layout = layout;
    node->axis = squeezed_axis(source, op_dimension(selector->op, source->type->shape.rank));
    return node;
}

/* The library takes a row at a time. It sorts runs of 32, and merges four at a time. */
static void sort(struct selector *selector)
{
    struct node *node = rearrange(selector, "vsort", WORK_SORT, LAYOUT_SORT);
    uint32_t length = node->axis == NO_AXIS ? 1 : node->shape.extent[node->axis];

    node->step.work.instructions = (uint32_t)(shape_count(&node->shape) / length);
    for (uint64_t run = SORTED_RUN; run < length; run *= MERGED_RUNS)
        node->step.work.passes++;
}

/* An op whose operands only the scalar unit looks at. */
static void read_on_scalar_unit(struct selector *selector, const char *name, size_t count,
                                bool reads_all)
{
    for (size_t i = 0; i < count; i++) {
        struct view view = in_ub(selector, input(selector, i));
        struct shape shape = reads_all ? tile_shape(input(selector, i)) : (struct shape){0};

        if (!view.tile)
            continue;

        struct node *node =
            emit(selector, name, PIPE_S, WORK_SCALAR_LOOP, view.tile->buffer.dtype, &shape);
        node->is_root = true;
        add_input(selector, node, view);
    }
}

/* A slice has its own shape, so that a cast of it is no larger, but lies in its parent's buffer. */
static struct view slice_of(struct selector *selector, struct tile *parent,
                            const struct shape *shape)
{
    struct tile *slice =
        tile_new(selector->graph, selector->slot->body, MEMORY_UB, parent->buffer.dtype, shape);

    slice->parent = parent->parent ? parent->parent : parent;
    emit_tile_copy(selector, shape, (struct view){parent, shape_axes(shape)}, slice, REUSE_ALIAS);
    return view_of(slice);
}

static void extract_slice(struct selector *selector)
{
    struct shape shape = tile_shape(op_result(selector->op));

    if (!shape.rank)
        read_on_scalar_unit(selector, "get_value", 1, false);
    else if (in_ub(selector, input(selector, 0)).tile)
        set_result(selector, slice_of(selector, whole(selector, input(selector, 0)).tile, &shape));
}

static void insert_slice(struct selector *selector)
{
    struct value *part = input(selector, 0), *into = input(selector, 1);
    struct shape shape = tile_shape(into), part_shape = tile_shape(part);

    if (!shape.rank)
        return;

    struct view old = whole(selector, into), inserted = whole(selector, part);
    struct tile *tile =
        tile_new(selector->graph, selector->slot->body, MEMORY_UB, into->type->dtype, &shape);
    emit_tile_copy(selector, &shape, old, tile, REUSE_COPY);
    emit_tile_copy(selector, &part_shape, inserted, tile, REUSE_NEVER)->keeps_whole = true;
    set_result(selector, view_of(tile));
}

bool select_tile_op(struct selector *selector)
{
    const struct op *op = selector->op;
    uint64_t bits;

    switch (op->opcode) {
    case OP_CONSTANT:
    case OP_MAKE_RANGE:
        if (tile_shape(op_result(op)).rank && !value_is_uniform_constant(op_result(op), &bits))
            emit_whole(selector, "varange", WORK_UNARY, op_result(op), 0)->is_range = true;
        return true;
    case OP_EXPAND_DIMS:
    case OP_RESHAPE:
        reshape(selector);
        return true;
    case OP_BROADCAST:
        broadcast(selector);
        return true;
    case OP_TRANS:
        transpose(selector);
        return true;
    case OP_CAT:
        emit_whole(selector, "vconcat", WORK_FILL, op_result(op), 2)->keeps_whole = true;
        return true;
    case OP_JOIN:
        emit_whole(selector, "vinterleave", WORK_GATHER, input(selector, 0), 2)->layout =
            LAYOUT_INTERLEAVE;
        return true;
    case OP_SPLIT:
        emit_whole(selector, "vdeinterleave", WORK_GATHER, op_result(op), 1)->layout =
            LAYOUT_DEINTERLEAVE;
        return true;
    case OP_GATHER:
        gather(selector);
        return true;
    case OP_HISTOGRAM:
        fall_to_scalar(emit_whole(selector, "histogram", WORK_SCALAR_LOOP, input(selector, 0),
                                  op->operands.count),
                       CAUSE_HISTOGRAM);
        return true;
    case OP_FLIP:
        rearrange(selector, "vflip", WORK_GATHER, LAYOUT_SCAN);
        return true;
    case OP_SORT:
        sort(selector);
        return true;
    case OP_EXTRACT_SLICE:
        extract_slice(selector);
        return true;
    case OP_INSERT_SLICE:
        insert_slice(selector);
        return true;
    case OP_EXTRACT:
        read_on_scalar_unit(selector, "get_value", 1, false);
        return true;
    case OP_PRINT:
    case OP_ASSERT:
        read_on_scalar_unit(selector, "debug", op->operands.count, true);
        return true;
    default:
        return false;
    }
}
