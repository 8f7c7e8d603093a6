/* Elementwise ops: the types that the vector unit computes in, its expansions and its gaps. */
#include "compile/device/select/select.h"
#include "ir/accessors.h"
#include "ir/mathlib.h"

enum operands {
    ONLY_TILES,
    FOLDS_BROADCASTS,
    TAKES_SCALARS, /* and folds broadcasts */
};

static const struct instruction {
    const char *name;
    enum work_kind kind;
    enum operands takes;
} instructions[OP_COUNT] = {
    [OP_ADDI] = {"vadd", WORK_BINARY, TAKES_SCALARS},
    [OP_ADDF] = {"vadd", WORK_BINARY, TAKES_SCALARS},
    [OP_SUBI] = {"vsub", WORK_BINARY, TAKES_SCALARS},
    [OP_SUBF] = {"vsub", WORK_BINARY, TAKES_SCALARS},
    [OP_MULI] = {"vmul", WORK_BINARY, TAKES_SCALARS},
    [OP_MULF] = {"vmul", WORK_BINARY, TAKES_SCALARS},
    [OP_NEGF] = {"vmul", WORK_UNARY, TAKES_SCALARS},
    [OP_DIVSI] = {"vdiv", WORK_DIVIDE, TAKES_SCALARS},
    [OP_DIVUI] = {"vdiv", WORK_DIVIDE, TAKES_SCALARS},
    [OP_CEILDIVSI] = {"vdiv", WORK_DIVIDE, TAKES_SCALARS},
    [OP_CEILDIVUI] = {"vdiv", WORK_DIVIDE, TAKES_SCALARS},
    [OP_FLOORDIVSI] = {"vdiv", WORK_DIVIDE, TAKES_SCALARS},
    [OP_DIVF] = {"vdiv", WORK_DIVIDE, TAKES_SCALARS},
    [OP_REMSI] = {"vmod", WORK_DIVIDE, TAKES_SCALARS},
    [OP_REMUI] = {"vmod", WORK_DIVIDE, TAKES_SCALARS},
    [OP_MULHIUI] = {"vmulext", WORK_BINARY, ONLY_TILES},
    [OP_MAXSI] = {"vmax", WORK_BINARY, TAKES_SCALARS},
    [OP_MAXUI] = {"vmax", WORK_BINARY, TAKES_SCALARS},
    [OP_MAXIMUMF] = {"vmax", WORK_BINARY, TAKES_SCALARS},
    [OP_MAXNUMF] = {"vmax", WORK_BINARY, TAKES_SCALARS},
    [OP_MINSI] = {"vmin", WORK_BINARY, TAKES_SCALARS},
    [OP_MINUI] = {"vmin", WORK_BINARY, TAKES_SCALARS},
    [OP_MINIMUMF] = {"vmin", WORK_BINARY, TAKES_SCALARS},
    [OP_MINNUMF] = {"vmin", WORK_BINARY, TAKES_SCALARS},
    [OP_ANDI] = {"vand", WORK_BINARY, FOLDS_BROADCASTS},
    [OP_ORI] = {"vor", WORK_BINARY, FOLDS_BROADCASTS},
    [OP_SHLI] = {"vshl", WORK_BINARY, TAKES_SCALARS},
    [OP_SHRSI] = {"vshr", WORK_BINARY, TAKES_SCALARS},
    [OP_SHRUI] = {"vshr", WORK_BINARY, TAKES_SCALARS},
    [OP_ABSF] = {"vabs", WORK_UNARY, FOLDS_BROADCASTS},
};

/* Functions that are one step here, with how many instructions and spare tiles they take. */
static const struct routine {
    const char *name;
    enum work_kind kind;
    uint8_t passes, spare_tiles;
} routines[MATH_COUNT] = {
    [MATH_SQRT] = {"vsqrt", WORK_EXPONENTIAL, 1, 0},
    [MATH_RSQRT] = {"vrsqrt", WORK_EXPONENTIAL, 2, 1},
    [MATH_RECIPROCAL] = {"vrec", WORK_DIVIDE, 1, 1},
    [MATH_DIV] = {"vdiv", WORK_DIVIDE, 1, 0},
    [MATH_EXP] = {"vexp", WORK_EXPONENTIAL, 1, 0},
    [MATH_EXP2] = {"vexp2", WORK_EXPONENTIAL, 1, 0},
    [MATH_EXPM1] = {"vexpm1", WORK_EXPONENTIAL, 1, 0},
    [MATH_LOG] = {"vln", WORK_EXPONENTIAL, 1, 0},
    [MATH_LOG1P] = {"vlog1p", WORK_EXPONENTIAL, 1, 0},
    [MATH_LOG2] = {"vlog2", WORK_EXPONENTIAL, 3, 1},
    [MATH_LOG10] = {"vlog10", WORK_EXPONENTIAL, 3, 1},
    [MATH_FABS] = {"vabs", WORK_UNARY, 1, 0},
    [MATH_RELU] = {"vrelu", WORK_UNARY, 1, 0},
    [MATH_FLOOR] = {"vcast", WORK_CAST, 1, 0},
    [MATH_CEIL] = {"vcast", WORK_CAST, 1, 0},
    [MATH_TRUNC] = {"vcast", WORK_CAST, 1, 0},
    [MATH_ROUND] = {"vcast", WORK_CAST, 1, 0},
    [MATH_RINT] = {"vcast", WORK_CAST, 1, 0},
    [MATH_FMOD] = {"vfmod", WORK_DIVIDE, 2, 1},
    [MATH_ISNAN] = {"visnan", WORK_BINARY, 6, 1},
    [MATH_ISINF] = {"visinf", WORK_BINARY, 6, 1},
    [MATH_ERF] = {"verf", WORK_ROUTINE, 1, 2},
    [MATH_TANH] = {"vtanh", WORK_ROUTINE, 1, 1},
    [MATH_SIN] = {"vsin", WORK_ROUTINE, 2, 4},
    [MATH_COS] = {"vcos", WORK_ROUTINE, 2, 4},
    [MATH_TAN] = {"vtan", WORK_ROUTINE, 2, 4},
    [MATH_POW] = {"vpow", WORK_ROUTINE, 2, 5},
};

static const struct routine other_routine = {"vmath", WORK_ROUTINE, 1, 2};

/* An op on the axes along which its operands vary. */
struct lanes {
    struct selector *selector;
    const struct op *op;
    axis_set axes;
    struct shape shape;
    enum dtype dtype; /* that it computes in */
};

static const struct view scalar = {0};

static bool is_a2(const struct lanes *lanes)
{
    return !is_register_based(lanes->selector->graph);
}

static struct view full_operand(const struct lanes *lanes, size_t index)
{
    struct view view = spread_along(lanes->selector, op_operand(lanes->op, index), lanes->axes);

    return convert(lanes->selector, view, lanes->dtype);
}

static bool is_one_run(axis_set axes)
{
    return ((axes + (axes & -axes)) & axes) == 0;
}

static struct view operand(const struct lanes *lanes, size_t index, enum operands takes)
{
    struct view view = in_ub(lanes->selector, op_operand(lanes->op, index));
    bool can_fold = takes != ONLY_TILES && lanes->dtype != DTYPE_I1 && lanes->dtype != DTYPE_I64;

    view.axes = axes_pack(view.axes, lanes->axes);
    if (!is_a2(lanes) || (view.tile ? can_fold && is_one_run(shape_axes(&lanes->shape) & ~view.axes)
                                    : takes == TAKES_SCALARS))
        return convert(lanes->selector, view, lanes->dtype);
    return full_operand(lanes, index);
}

static struct view apply(const struct lanes *lanes, const char *name, enum work_kind kind,
                         struct view a, struct view b)
{
    struct view result =
        emit_lanewise(lanes->selector, name, kind, kind == WORK_COMPARE ? DTYPE_I1 : lanes->dtype,
                      &lanes->shape, a, b);

    if (lanes->dtype == DTYPE_I64 && is_a2(lanes))
        fall_to_scalar(writer_of(result),
                       kind == WORK_COMPARE ? CAUSE_INTEGER_COMPARE : CAUSE_WIDE_INTEGER);
    return result;
}

static struct view apply_bits(const struct lanes *lanes, const char *name, struct view a,
                              struct view b)
{
    return emit_lanewise(lanes->selector, name, WORK_BINARY, a.tile->buffer.dtype, &lanes->shape, a,
                         b);
}

static bool guards_nans(const struct lanes *lanes)
{
    struct graph *graph = lanes->selector->graph;

    graph->has_nan_guards = graph->choices->guards_nans && is_a2(lanes);
    return graph->has_nan_guards;
}

static struct view is_nan(const struct lanes *lanes, struct view x)
{
    return apply_bits(lanes, "vnot", apply(lanes, "vcmp", WORK_COMPARE, x, x), scalar);
}

/* The instruction lets a NaN through, so the forms that drop one test both sides. */
static struct view extreme_number(const struct lanes *lanes, const char *name, struct view a,
                                  struct view full_a, size_t other)
{
    struct view b = operand(lanes, other, TAKES_SCALARS), full_b = full_operand(lanes, other);
    struct view a_is_nan = is_nan(lanes, full_a), b_is_nan = is_nan(lanes, full_b);
    struct view result = apply(lanes, name, WORK_BINARY, a, b);

    result = emit_select(lanes->selector, lanes->dtype, &lanes->shape, a_is_nan,
                         b.tile ? full_b : scalar, result);
    return emit_select(lanes->selector, lanes->dtype, &lanes->shape, b_is_nan,
                       a.tile ? full_a : scalar, result);
}

static struct view clamp(const struct lanes *lanes)
{
    struct view x = full_operand(lanes, 0);

    if (op_integer(lanes->op, "propagateNan", 0) || !guards_nans(lanes)) {
        x = apply(lanes, "vmin", WORK_BINARY, x, operand(lanes, 2, TAKES_SCALARS));
        return apply(lanes, "vmax", WORK_BINARY, x, operand(lanes, 1, TAKES_SCALARS));
    }
    x = extreme_number(lanes, "vmin", x, x, 2);
    return extreme_number(lanes, "vmax", x, x, 1);
}

static struct view exclusive_or(const struct lanes *lanes)
{
    for (size_t side = 0; side < 2 && lanes->dtype != DTYPE_I8; side++) {
        uint64_t bits;

        if (value_is_uniform_constant(op_operand(lanes->op, side), &bits) &&
            bits == dtype_wrap(lanes->dtype, UINT64_MAX))
            return apply_bits(lanes, "vnot", full_operand(lanes, !side), scalar);
    }

    struct view a = operand(lanes, 0, FOLDS_BROADCASTS), b = operand(lanes, 1, FOLDS_BROADCASTS);
    if (!is_a2(lanes))
        return apply(lanes, "vxor", WORK_BINARY, a, b);

    struct view either = apply_bits(lanes, "vor", a, b), both = apply_bits(lanes, "vand", a, b);
    return apply_bits(lanes, "vand", apply_bits(lanes, "vnot", both, scalar), either);
}

/*
 * An ordered compare of i32 takes the buffers of today's compiler, which tests the maximum for
 * equality, and the time that boards have shown for it, which is that of a scalar loop.
 */
static struct view compare(const struct lanes *lanes)
{
    int64_t predicate = op_integer(lanes->op, "predicate", 0);
    bool is_integer = lanes->op->opcode == OP_CMPI;
    bool is_negated = predicate == (is_integer ? CMP_NE : CMPF_UNE);
    struct view result;

    if (is_a2(lanes) && lanes->dtype == DTYPE_I32 && predicate >= CMP_SLT) {
        int64_t order = (predicate - CMP_SLT) % 4 + CMP_SLT;
        struct view larger = apply(lanes, "vmax", WORK_BINARY, operand(lanes, 0, TAKES_SCALARS),
                                   operand(lanes, 1, TAKES_SCALARS));

        result = apply(lanes, "vcmp", WORK_COMPARE, larger,
                       full_operand(lanes, order == CMP_SLE || order == CMP_SGT));
        fall_to_scalar(writer_of(result), CAUSE_INTEGER_COMPARE);
        is_negated = order == CMP_SLT || order == CMP_SGT;
    } else if (is_a2(lanes) && (lanes->dtype == DTYPE_I16 || lanes->dtype == DTYPE_I64)) {
        result = emit_lanewise(lanes->selector, "vcmp", WORK_COMPARE, DTYPE_I8, &lanes->shape,
                               operand(lanes, 0, ONLY_TILES), operand(lanes, 1, ONLY_TILES));
        fall_to_scalar(writer_of(result), CAUSE_INTEGER_COMPARE);

        struct view bytes = result, halves = convert(lanes->selector, bytes, DTYPE_F16);
        result = emit_lanewise(lanes->selector, "vcmp", WORK_COMPARE, DTYPE_I1, &lanes->shape,
                               halves, emit_fill(lanes->selector, DTYPE_F16, &lanes->shape));
        result.tile->converted = bytes.tile;
        is_negated = false;
    } else {
        struct view a = operand(lanes, 0, ONLY_TILES);

        result = apply(lanes, "vcmp", WORK_COMPARE, a, operand(lanes, 1, ONLY_TILES));
    }
    return is_negated ? apply_bits(lanes, "vnot", result, scalar) : result;
}

/* The packed bytes that a bitwise_mask hint makes the condition, or NULL. */
static struct value *packed_condition(const struct op *select)
{
    static const enum opcode unpacking[] = {OP_TRUNCI, OP_SHRUI, OP_GATHER};
    struct value *value = op_operand(select, 0);

    for (size_t i = 0; i < COUNT_OF(unpacking); i++) {
        if (!value->op || value->op->opcode != unpacking[i])
            return NULL;
        value = op_operand(value->op, 0);
    }
    return op_integer(select, "bitwise_mask", false) ? value : NULL;
}

/* Under a rectangular mask, a slice of one side is copied over the other. */
static struct view select_slice(const struct lanes *lanes)
{
    struct selector *selector = lanes->selector;
    struct value *mask = op_operand(lanes->op, 0);
    struct view chosen = in_ub(selector, op_operand(lanes->op, 1));
    struct view otherwise = spread_along(selector, op_operand(lanes->op, 2), lanes->axes);
    struct tile *result = tile_new(selector->graph, selector->slot->body, MEMORY_UB,
                                   op_result(lanes->op)->type->dtype, &lanes->shape);
    struct view condition = in_ub(selector, mask);

    if (chosen.tile)
        chosen = spread_along(selector, op_operand(lanes->op, 1), lanes->axes);
    emit_tile_copy(selector, &lanes->shape, otherwise, result, REUSE_COPY);
    condition.axes = axes_pack(condition.axes, lanes->axes);
    node_add(selector->graph, emit_tile_copy(selector, &lanes->shape, chosen, result, REUSE_NEVER),
             condition, ROLE_NOTIONAL);
    return view_of(result);
}

static struct view choose(const struct lanes *lanes)
{
    struct selector *selector = lanes->selector;
    struct value *mask = op_operand(lanes->op, 0), *packed = packed_condition(lanes->op);
    struct view arms[2];

    if (!in_ub(selector, mask).tile ||
        (selector->graph->choices->slices_selects && !fact_of(selector, mask)->pattern.irregular))
        return select_slice(lanes);

    struct view condition = spread_along(selector, packed ? packed : mask, lanes->axes);
    struct tile *bytes = condition.tile->converted;
    if (lanes->dtype == DTYPE_I64 && bytes && bytes->buffer.dtype == DTYPE_I8)
        condition.tile = bytes;
    for (size_t i = 0; i < 2; i++) {
        bool is_uniform = !in_ub(selector, op_operand(lanes->op, 1 + i)).tile;

        arms[i] = is_uniform && lanes->dtype != DTYPE_I64 ? scalar : full_operand(lanes, 1 + i);
    }
    return emit_select(selector, lanes->dtype, &lanes->shape, condition, arms[0], arms[1]);
}

static struct view call_routine(const struct lanes *lanes)
{
    const struct op *op = lanes->op;
    const struct attr *symbol = attr_find(op->attrs, "symbol");
    const struct routine *routine = &other_routine;
    int64_t variant = MATH_FMOD;

    if ((op->opcode == OP_REMF || mathlib_find(symbol ? symbol->text : op_name(op), &variant)) &&
        routines[variant % MATH_COUNT].name)
        routine = &routines[variant % MATH_COUNT];

    struct view a = full_operand(lanes, 0);
    struct view b = op->operands.count > 1 ? operand(lanes, 1, TAKES_SCALARS) : scalar;
    enum dtype dtype = op_result(op)->type->dtype == DTYPE_I1 ? DTYPE_I1 : lanes->dtype;
    struct view result =
        emit_lanewise(lanes->selector, routine->name, routine->kind, dtype, &lanes->shape, a, b);
    struct node *node = writer_of(result);

    node->step.work.passes = routine->passes;
    for (unsigned i = 0; i < routine->spare_tiles && is_a2(lanes); i++) {
        struct tile *spare =
            tile_new(lanes->selector->graph, node->body, MEMORY_UB, lanes->dtype, &lanes->shape);

        node_add(lanes->selector->graph, node, view_of(spare), ROLE_SCRATCH);
    }
    return result;
}

/* The chip's remainder by zero is -1. */
static struct view finish_remainder(const struct lanes *lanes, struct view remainder)
{
    struct view by_zero = apply(lanes, "vcmp", WORK_COMPARE, full_operand(lanes, 1), scalar);

    fall_to_scalar(writer_of(remainder), CAUSE_INTEGER_ROUTINE);
    return emit_select(lanes->selector, lanes->dtype, &lanes->shape, by_zero, scalar, remainder);
}

static struct view call_instruction(const struct lanes *lanes)
{
    enum opcode opcode = lanes->op->opcode;
    const struct instruction *instruction = &instructions[opcode];
    struct view a = operand(lanes, 0, instruction->takes);

    if ((opcode == OP_MAXNUMF || opcode == OP_MINNUMF) && guards_nans(lanes))
        return extreme_number(lanes, instruction->name, a, full_operand(lanes, 0), 1);

    struct view b = lanes->op->operands.count > 1 ? operand(lanes, 1, instruction->takes) : scalar;
    if (!is_a2(lanes))
        return apply(lanes, instruction->name, instruction->kind, a, b);
    if (opcode == OP_ANDI || opcode == OP_ORI)
        return apply_bits(lanes, instruction->name, a, b);
    if (instruction->kind == WORK_DIVIDE && !a.tile) {
        struct selector outside = hoisted(lanes->selector, NULL);
        uint64_t bits;

        a = value_is_uniform_constant(op_operand(lanes->op, 0), &bits)
                ? emit_fill(&outside, lanes->dtype, &lanes->shape)
                : full_operand(lanes, 0);
    }

    struct view result = apply(lanes, instruction->name, instruction->kind, a, b);
    struct node *node = writer_of(result);
    if (opcode == OP_REMSI || opcode == OP_REMUI)
        return finish_remainder(lanes, result);
    if (instruction->kind == WORK_DIVIDE && !b.tile)
        node->layout = LAYOUT_SCALAR_DIVIDE;
    if (opcode == OP_MULHIUI)
        fall_to_scalar(node, CAUSE_INTEGER_ROUTINE);
    if ((opcode == OP_SHLI || opcode == OP_SHRSI || opcode == OP_SHRUI) && b.tile)
        fall_to_scalar(node, CAUSE_SHIFT_BY_TILE);
    return result;
}

static struct view compute(const struct lanes *lanes)
{
    struct view x;

    switch (lanes->op->opcode) {
    case OP_CMPI:
    case OP_CMPF:
        return compare(lanes);
    case OP_SELECT:
        return choose(lanes);
    case OP_XORI:
        return exclusive_or(lanes);
    case OP_CLAMPF:
        return clamp(lanes);
    case OP_ABSI:
        x = full_operand(lanes, 0);
        return apply(lanes, "vmax", WORK_BINARY, x, apply(lanes, "vsub", WORK_UNARY, x, scalar));
    case OP_FMA:
        x = operand(lanes, 0, TAKES_SCALARS);
        x = apply(lanes, "vmul", WORK_BINARY, x, operand(lanes, 1, TAKES_SCALARS));
        return apply(lanes, "vadd", WORK_BINARY, x, operand(lanes, 2, TAKES_SCALARS));
    default:
        return instructions[lanes->op->opcode].name ? call_instruction(lanes) : call_routine(lanes);
    }
}

static enum dtype working_type(const struct lanes *lanes)
{
    enum opcode opcode = lanes->op->opcode;
    enum dtype dtype = op_operand_type(lanes->op, opcode == OP_SELECT)->dtype;
    bool is_remainder = opcode == OP_REMSI || opcode == OP_REMUI;
    bool only_picks = opcode == OP_SELECT || opcode == OP_CMPI || opcode == OP_MAXSI ||
                      opcode == OP_MINSI || opcode == OP_MAXUI || opcode == OP_MINUI;

    if (!is_a2(lanes) || opcode == OP_ANDI || opcode == OP_ORI || opcode == OP_XORI ||
        dtype == DTYPE_I64)
        return dtype;
    if (dtype == DTYPE_I8 || dtype == DTYPE_I1)
        return only_picks ? DTYPE_F16 : DTYPE_F32;
    if (dtype == DTYPE_BF16)
        return only_picks ? dtype : DTYPE_F32;
    return !dtype_is_float(dtype) && instructions[opcode].kind == WORK_DIVIDE && !is_remainder
               ? DTYPE_F32
               : dtype;
}

static bool is_cast(const struct op *op)
{
    return op->operands.count == 1 && !op_is(op, SAME_TYPE) && op->opcode != OP_EXTERN;
}

static void select_cast(struct selector *selector)
{
    const struct op *op = selector->op;
    struct value *source = op_operand(op, 0);
    struct form *from = form_of(selector, source), *to = form_of(selector, op_result(op));
    enum dtype dtype = op_result(op)->type->dtype;

    /* The fixpipe narrows a product on its way out. */
    if (from->product && op_is(op, NARROWS) && fact_of(selector, source)->uses == 1) {
        to->product = from->product;
        return;
    }
    to->view = in_ub(selector, source);
    if (op->opcode != OP_BITCAST && op->opcode != OP_TT_BITCAST) {
        to->view = convert(selector, to->view, dtype);
    } else if (to->view.tile && to->view.tile->buffer.dtype != dtype) {
        struct tile *same = tile_new(selector->graph, selector->slot->body, MEMORY_UB, dtype,
                                     &to->view.tile->buffer.shape);

        emit_tile_copy(selector, &same->buffer.shape, view_of(to->view.tile), same, REUSE_ALIAS);
        to->view.tile = same;
    }
}

bool select_lanewise(struct selector *selector)
{
    const struct op *op = selector->op;

    if (!op_is(op, ELEMENTWISE))
        return false;
    if (!op->operands.count || !type_is_number(op_result(op)->type))
        return true;
    if (is_cast(op)) {
        select_cast(selector);
        return true;
    }

    /* Operands that all vary along the same axes are broadcast only afterwards. */
    struct lanes lanes = {.selector = selector, .op = op};
    struct shape full = tile_shape(op_result(op));
    for (size_t i = 0; i < op->operands.count; i++) {
        axis_set axes = in_ub(selector, op_operand(op, i)).axes;

        if (axes)
            lanes.axes = !lanes.axes || lanes.axes == axes ? axes : shape_axes(&full);
    }
    if (!lanes.axes)
        return true;
    lanes.shape = shape_select(&full, lanes.axes);
    lanes.dtype = working_type(&lanes);

    struct view result = compute(&lanes);
    enum dtype dtype = op_result(op)->type->dtype;
    if (dtype == DTYPE_I1 && result.tile->buffer.dtype != DTYPE_I1)
        result = apply(&lanes, "vcmp", WORK_COMPARE, result, scalar);
    else if (result.tile->buffer.dtype != dtype)
        result = convert_back(selector, result, dtype);
    set_result(selector, (struct view){result.tile, lanes.axes});
    return true;
}
