/* Chooses the instruction for each op, by the forms of its values. */
#include "host/emit/emitter.h"
#include "ir/accessors.h"
#include "ir/eval.h"

enum {
    /* Broadcasting row by row pays only if the rows are at least this long. */
    MIN_ROW_LANES = 16
};

#define ALL_AXES (~(axis_set)0)

/* A step whose domain is `axes` of `shape`. */
static struct host_step *step_over(struct emitter *emitter, enum instruction_kind kind,
                                   const struct shape *shape, axis_set axes)
{
    struct host_step *step = new_step(emitter, kind);

    step->domain = shape_select(shape, axes);
    return step;
}

static struct host_step *step_for(struct emitter *emitter, enum instruction_kind kind,
                                  const struct op *op)
{
    const struct value *result = op_result(op);
    struct host_step *step =
        step_over(emitter, kind, &result->type->shape, axes_of(emitter, result));

    step->opcode = op->opcode;
    step->traits = emitter->forms[result->id].steers_access ? STEERS_ACCESS : 0;
    step->traits |= op_integer(op, "is_in_f32", false) ? DIVIDES_IN_F32 : 0;
    step->traits |= op_integer(op, "checks_divisor", false) ? CHECKS_DIVISOR : 0;
    return step;
}

/* As operand_as(), but spanning the whole domain. */
static struct step_operand spread_operand(struct emitter *emitter, const struct value *value,
                                          axis_set within)
{
    return (struct step_operand){use_dense(emitter, value, within), axes_pack(within, within)};
}

static void finish_along(struct emitter *emitter, struct host_step *step, const struct op *op,
                         axis_set axes)
{
    step->result = (struct step_operand){reg_for(emitter, op_result(op)), axes};
    append_step(emitter, step);
    define(emitter, op_result(op), step->result.reg);
}

static void finish(struct emitter *emitter, struct host_step *step, const struct op *op)
{
    finish_along(emitter, step, op, shape_axes(&step->domain));
}

static void emit_constant(struct emitter *emitter, const struct op *op)
{
    const struct attr *value = attr_find(op->attrs, "value");
    struct host_step *step = step_for(emitter, CODE_CONSTANT, op);
    enum dtype dtype = value->type->dtype;

    step->data = value->text;
    step->data_size = shape_count(&step->domain) * dtype_size(dtype);
    if (value->kind == ATTR_NUMBER) {
        char *elements = ir_alloc(emitter->context, step->data_size, 1);
        for (size_t at = 0; at < step->data_size; at += dtype_size(dtype))
            dtype_store(dtype, elements + at, value->bits);
        step->data = elements;
    }
    finish(emitter, step, op);
}

static void emit_range(struct emitter *emitter, const struct op *op)
{
    struct host_step *step = step_for(emitter, CODE_RANGE, op);

    step->variant = op_integer(op, "start", 0);
    finish(emitter, step, op);
}

static void emit_grid_query(struct emitter *emitter, const struct op *op)
{
    struct host_step *step =
        step_for(emitter, op->opcode == OP_PROGRAM_ID ? CODE_PROGRAM_ID : CODE_GRID_SIZE, op);

    step->variant = op_integer(op, "axis", 0);
    finish(emitter, step, op);
}

/* How many lanes in a row an operand is either all the same or all different in. */
static size_t row_length(const struct shape *domain, axis_set axes)
{
    size_t length = 1;

    for (unsigned axis = domain->rank; axis-- > 0;) {
        if ((axes >> axis & 1) != (axes >> (domain->rank - 1) & 1))
            break;
        length *= domain->extent[axis];
    }
    return length;
}

static void emit_map(struct emitter *emitter, const struct op *op)
{
    struct host_step *step =
        step_for(emitter, op->opcode == OP_HOST_OWNER ? CODE_OWNER : CODE_MAP, op);
    axis_set within = axes_of(emitter, op_result(op));

    step->variant = lane_op_of(op).variant;
    for (size_t i = 0; i < op->operands.count; i++) {
        const struct value *operand = op_operand(op, i);
        axis_set axes = axes_pack(axes_of(emitter, operand), within);
        bool has_short_rows = axes && row_length(&step->domain, axes) < MIN_ROW_LANES;
        step->operands[i] = has_short_rows ? spread_operand(emitter, operand, within)
                                           : operand_as(emitter, operand, STORAGE_DENSE, within);
    }
    finish(emitter, step, op);
}

/* Arithmetic on indexes and masks. */
static void emit_symbolic(struct emitter *emitter, const struct op *op)
{
    static const enum instruction_kind kinds[OP_COUNT] = {
        [OP_ADDI] = CODE_INDEX_ADD,        [OP_SUBI] = CODE_INDEX_ADD,
        [OP_HOST_OFFSET] = CODE_INDEX_ADD, [OP_MULI] = CODE_INDEX_SCALE,
        [OP_SHLI] = CODE_INDEX_SCALE,      [OP_EXTSI] = CODE_INDEX_CAST,
        [OP_EXTUI] = CODE_INDEX_CAST,      [OP_TRUNCI] = CODE_INDEX_CAST,
        [OP_CMPI] = CODE_INDEX_COMPARE,    [OP_ANDI] = CODE_MASK_AND,
        [OP_DIVSI] = CODE_INDEX_DIVIDE,    [OP_REMSI] = CODE_INDEX_DIVIDE,
    };
    struct host_step *step = step_for(emitter, kinds[op->opcode], op);
    enum storage storage = op->opcode == OP_ANDI ? STORAGE_MASK : STORAGE_INDEX;
    bool swaps = op->opcode == OP_MULI && !axes_of(emitter, op_operand(op, 0));

    step->variant = op->opcode == OP_ADDI ? 1 : op->opcode == OP_SUBI ? -1 : lane_op_of(op).variant;
    for (size_t i = 0; i < op->operands.count; i++)
        step->operands[i ^ swaps] =
            operand_as(emitter, op_operand(op, i), storage, axes_of(emitter, op_result(op)));
    finish(emitter, step, op);
}

/* A comparison whose operands vary with the programs of a batch, while its result does not. */
static void emit_common_bound(struct emitter *emitter, const struct op *op)
{
    const axis_set within = axes_of(emitter, op_result(op)) | PROGRAM_AXIS;
    struct host_step *step =
        step_over(emitter, CODE_COMMON_BOUND, &op_result(op)->type->shape, within);

    step->variant = lane_op_of(op).variant;
    for (size_t i = 0; i < op->operands.count; i++)
        step->operands[i] = operand_as(emitter, op_operand(op, i), STORAGE_INDEX, within);
    finish_along(emitter, step, op, AXIS(1));
}

static bool is_common_bound(const struct emitter *emitter, const struct op *op)
{
    return op->opcode == OP_CMPI &&
           (axes_of(emitter, op_operand(op, 0)) | axes_of(emitter, op_operand(op, 1))) !=
               axes_of(emitter, op_result(op));
}

/* `axes` are those of the operand, as the result numbers them. */
static void emit_view(struct emitter *emitter, const struct op *op, axis_set axes)
{
    const struct value *source = op_operand(op, 0), *result = op_result(op);

    if (axes == axes_of(emitter, result)) {
        emitter->homes[result->id] = emitter->homes[source->id];
        return;
    }
    struct host_step *step = step_for(emitter, CODE_CONVERT, op);
    step->operands[0] = (struct step_operand){use_as(emitter, source, STORAGE_DENSE),
                                              axes_pack(axes, axes_of(emitter, result))};
    finish(emitter, step, op);
}

/* The elements stay where they are, once there are all of them. */
static void emit_reshape(struct emitter *emitter, const struct op *op)
{
    struct reg *elements = use_dense(emitter, op_operand(op, 0), ALL_AXES);

    append_step(emitter, new_label(emitter));
    define(emitter, op_result(op), elements);
}

static void emit_transpose(struct emitter *emitter, const struct op *op)
{
    const struct value *source = op_operand(op, 0);
    axis_set axes = axes_of(emitter, source);
    struct host_step *step = step_over(emitter, CODE_TRANSPOSE, &source->type->shape, axes);
    uint8_t order[MAX_RANK], *packed = NEW_ARRAY(emitter->context, uint8_t, MAX_RANK);

    transpose_order(op, order);
    for (unsigned axis = 0; axis < source->type->shape.rank; axis++) {
        if (axes & AXIS(order[axis]))
            packed[step->data_size++] = (uint8_t)__builtin_popcount(axes & axes_below(order[axis]));
    }
    step->data = packed;
    step->operands[0] = spread_operand(emitter, source, axes);
    finish(emitter, step, op);
}

/*
 * A step that works along the op's axis of `whole`, which spans `axes`. Its domain is (outer,
 * length, inner); if there is a `part`, the length of that comes before inner.
 */
static struct host_step *step_along_axis(struct emitter *emitter, enum instruction_kind kind,
                                         const struct op *op, axis_set axes,
                                         const struct value *part)
{
    const struct shape *whole = &op_operand_type(op, 0)->shape;
    unsigned axis = (unsigned)op_integer(op, "axis", 0);
    struct host_step *step = new_step(emitter, kind);
    struct shape *domain = &step->domain;

    axes &= shape_axes(whole);
    domain->extent[domain->rank++] = (uint32_t)shape_count_along(whole, axes & axes_below(axis));
    domain->extent[domain->rank++] = whole->extent[axis];
    if (part)
        domain->extent[domain->rank++] = part->type->shape.extent[axis];
    domain->extent[domain->rank++] =
        (uint32_t)shape_count_along(whole, axes & ~axes_below(axis + 1));
    return step;
}

static struct step_operand dense_operand(struct emitter *emitter, const struct op *op, size_t index,
                                         axis_set of_value, axis_set of_domain)
{
    return (struct step_operand){use_dense(emitter, op_operand(op, index), of_value), of_domain};
}

static const axis_set whole_axes = AXIS(0) | AXIS(1) | AXIS(3);
static const axis_set part_axes = AXIS(0) | AXIS(2) | AXIS(3);

static void emit_slice(struct emitter *emitter, const struct op *op)
{
    axis_set axes = axes_of(emitter, op_operand(op, 0)) | AXIS(op_integer(op, "axis", 0));
    struct host_step *step = step_along_axis(emitter, CODE_SLICE, op, axes, op_result(op));
    const struct value *result = op_result(op);
    uint64_t start;

    step->variant = op_integer(op, "step", 1);
    step->operands[0] = dense_operand(emitter, op, 0, axes, whole_axes);
    step->operands[1] = dense_operand(emitter, op, 1, 0, 0);
    if (is_slice_of_pairs(&step->domain, step->variant, result->type->dtype) &&
        value_is_uniform_constant(op_operand(op, 1), &start) && start <= 1) {
        step->chain_domain = shape_select(&result->type->shape, axes_of(emitter, result));
        step->traits = start ? TAKES_ODDS : 0;
    }
    finish_along(emitter, step, op, part_axes);
}

/* Works on a copy, which place_registers() drops if the original is not needed again. */
static void emit_insert(struct emitter *emitter, const struct op *op)
{
    struct host_step *step = step_along_axis(emitter, CODE_INSERT, op, ALL_AXES, op_operand(op, 1));
    struct reg *whole = reg_for(emitter, op_result(op));

    step->variant = op_integer(op, "step", 1);
    step->operands[0] = dense_operand(emitter, op, 1, ALL_AXES, part_axes);
    step->operands[1] = dense_operand(emitter, op, 2, 0, 0);
    emit_copy(emitter, whole, axes_of(emitter, op_result(op)), op_operand(op, 0));
    step->result = (struct step_operand){whole, whole_axes};
    append_step(emitter, step);
    define(emitter, op_result(op), whole);
}

static void emit_join(struct emitter *emitter, const struct op *op)
{
    struct host_step *step = new_step(emitter, CODE_JOIN);

    step->domain = (struct shape){2, {(uint32_t)shape_count(&op_operand_type(op, 0)->shape), 2}};
    for (size_t i = 0; i < 2; i++)
        step->operands[i] = dense_operand(emitter, op, i, ALL_AXES, AXIS(0));
    finish(emitter, step, op);
}

static void emit_gather(struct emitter *emitter, const struct op *op)
{
    struct host_step *step = step_along_axis(emitter, CODE_GATHER, op, ALL_AXES, op_result(op));

    step->operands[0] = dense_operand(emitter, op, 0, ALL_AXES, whole_axes);
    step->operands[1] = dense_operand(emitter, op, 1, ALL_AXES, part_axes);
    finish_along(emitter, step, op, part_axes);
}

static void emit_combination(struct emitter *emitter, const struct op *op)
{
    bool is_scan = op->opcode == OP_HOST_SCAN;
    axis_set axes = is_scan ? ALL_AXES : axes_when_reduced(op, axes_of(emitter, op_operand(op, 0)));
    struct host_step *step =
        step_along_axis(emitter, is_scan ? CODE_SCAN : CODE_REDUCE, op, axes, NULL);

    step->opcode = (enum opcode)op_integer(op, "combiner", 0);
    step->variant = op_integer(op, "reverse", false);
    step->operands[0] = dense_operand(emitter, op, 0, axes, axes_below(3));
    finish_along(emitter, step, op, is_scan ? axes_below(3) : AXIS(0) | AXIS(2));
}

static void emit_sort(struct emitter *emitter, const struct op *op)
{
    const struct shape *shape = &op_result(op)->type->shape;
    uint32_t length = shape->extent[shape->rank - 1];
    struct host_step *step = new_step(emitter, CODE_SORT);

    step->domain = (struct shape){2, {(uint32_t)shape_count(shape) / length, length}};
    step->variant = op_integer(op, "descending", false);
    step->operands[0] = dense_operand(emitter, op, 0, ALL_AXES, axes_below(2));
    finish(emitter, step, op);
}

static void emit_dot(struct emitter *emitter, const struct op *op)
{
    const struct shape *a = &op_operand_type(op, 0)->shape, *b = &op_operand_type(op, 1)->shape;
    struct host_step *step = new_step(emitter, CODE_DOT);
    unsigned last = a->rank - 1;

    step->domain = (struct shape){
        4,
        {a->rank == 3 ? a->extent[0] : 1, a->extent[last - 1], a->extent[last], b->extent[last]}};
    step->operands[0] = dense_operand(emitter, op, 0, ALL_AXES, axes_below(3));
    step->operands[1] = dense_operand(emitter, op, 1, ALL_AXES, part_axes);
    step->operands[2] = dense_operand(emitter, op, 2, ALL_AXES, whole_axes);
    finish_along(emitter, step, op, whole_axes);
}

static void emit_histogram(struct emitter *emitter, const struct op *op)
{
    struct host_step *step = new_step(emitter, CODE_HISTOGRAM);

    step->domain = (struct shape){2,
                                  {(uint32_t)shape_count(&op_operand_type(op, 0)->shape),
                                   op_result(op)->type->shape.extent[0]}};
    for (size_t i = 0; i < op->operands.count; i++)
        step->operands[i] = dense_operand(emitter, op, i, ALL_AXES, AXIS(0));
    finish_along(emitter, step, op, AXIS(1));
}

/* A row of one address or condition for each program of a batch often turns out regular. */
static enum storage access_storage(const struct emitter *emitter, const struct op *op, size_t index)
{
    if (index != ADDRESS && (index != MASK || op->opcode == OP_HOST_CHECK_START))
        return STORAGE_DENSE;
    if (emitter->program_axes)
        return index == ADDRESS ? STORAGE_INDEX : STORAGE_MASK;
    return storage_of(emitter, op_operand(op, index));
}

/* Lanes that do just what their neighbours do are left out, but for those of an atomic. */
static void emit_access(struct emitter *emitter, const struct op *op, enum instruction_kind kind)
{
    const struct shape *shape = &op_operand_type(op, 0)->shape;
    axis_set within = kind == CODE_ATOMIC ? shape_long_axes(shape) : 0;

    for (size_t i = 0; i < op->operands.count; i++)
        within |= axes_of(emitter, op_operand(op, i));

    struct host_step *step = step_over(emitter, kind, shape, within);
    step->variant = op_integer(op,
                               kind == CODE_ATOMIC ? "update"
                               : kind == CODE_LOAD ? "isVolatile"
                                                   : "axis",
                               0);
    step->traits = (unsigned)op_integer(op, "traits", 0) |
                   (within & emitter->program_axes ? SPANS_PROGRAMS : 0);
    for (size_t i = 0; i < op->operands.count; i++) {
        const struct value *operand = op_operand(op, i);
        enum storage storage = access_storage(emitter, op, i);
        step->operands[i] = kind == CODE_ATOMIC && i > 2
                                ? spread_operand(emitter, operand, within)
                                : operand_as(emitter, operand, storage, within);
    }
    if (op->results.count && (kind == CODE_LOAD || emitter->forms[op_result(op)->id].is_used))
        finish(emitter, step, op);
    else
        append_step(emitter, step);
}

static void emit_whole_tile_op(struct emitter *emitter, const struct op *op)
{
    static void (*const emitters[OP_COUNT])(struct emitter *, const struct op *) = {
        [OP_CONSTANT] = emit_constant,
        [OP_MAKE_RANGE] = emit_range,
        [OP_PROGRAM_ID] = emit_grid_query,
        [OP_NUM_PROGRAMS] = emit_grid_query,
        [OP_RESHAPE] = emit_reshape,
        [OP_TRANS] = emit_transpose,
        [OP_HOST_SLICE] = emit_slice,
        [OP_HOST_INSERT] = emit_insert,
        [OP_JOIN] = emit_join,
        [OP_GATHER] = emit_gather,
        [OP_HOST_REDUCE] = emit_combination,
        [OP_HOST_SCAN] = emit_combination,
        [OP_SORT] = emit_sort,
        [OP_DOT] = emit_dot,
        [OP_HISTOGRAM] = emit_histogram,
    };
    axis_set axes;

    if (op->operands.count && is_view(op, axes_of(emitter, op_operand(op, 0)), &axes))
        emit_view(emitter, op, axes);
    else if (emitters[op->opcode])
        emitters[op->opcode](emitter, op);
    else
        ir_fail(emitter->context, op->origin, "%s was not lowered, which is a bug in npud",
                op_name(op));
}

void emit_op(struct emitter *emitter, const struct op *op)
{
    switch (op->opcode) {
    case OP_BARRIER: /* a program is one thread here */
        break;
    case OP_HOST_CHECK_START:
        emit_access(emitter, op, CODE_CHECK_START);
        break;
    case OP_HOST_LOAD:
        emit_access(emitter, op, CODE_LOAD);
        break;
    case OP_HOST_STORE:
        emit_access(emitter, op, CODE_STORE);
        break;
    case OP_HOST_ATOMIC:
        emit_access(emitter, op, CODE_ATOMIC);
        break;
    default:
        if (emit_task_op(emitter, op) || emit_message_op(emitter, op))
            break;
        if (!op_is(op, ELEMENTWISE))
            emit_whole_tile_op(emitter, op);
        else if (is_common_bound(emitter, op))
            emit_common_bound(emitter, op);
        else if (emitter->forms[op_result(op)->id].storage == STORAGE_DENSE)
            emit_map(emitter, op);
        else
            emit_symbolic(emitter, op);
    }
}
