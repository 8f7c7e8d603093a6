/* Elementwise ops: the types that the vector unit computes in, its expansions and its gaps. */
#include "device/select/lanewise.h"
#include "ir/accessors.h"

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

struct view lanes_full_operand(const struct lanes *lanes, size_t index)
{
    struct view view = spread_along(lanes->selector, op_operand(lanes->op, index), lanes->axes);

    return convert(lanes->selector, view, lanes->dtype);
}

static bool is_shift(enum opcode opcode)
{
    return opcode == OP_SHLI || opcode == OP_SHRSI || opcode == OP_SHRUI;
}

static bool takes_no_scalar(enum opcode opcode)
{
    return opcode == OP_ANDI || opcode == OP_ORI || opcode == OP_SHRSI || opcode == OP_SHRUI;
}

static bool is_one_run(axis_set axes)
{
    return ((axes + (axes & -axes)) & axes) == 0;
}

/* What the instruction was meant to take as a scalar is written out only now. */
static struct view fill_at_use(const struct lanes *lanes, size_t index)
{
    const struct value *value = op_operand(lanes->op, index);
    struct selector outside = within_reach(lanes->selector, value);
    struct recipe recipe = {"vbrc", {value->id, (uint64_t)lanes->axes << 8 | lanes->dtype}};
    struct view known = recall(&outside, recipe);

    return known.tile
               ? known
               : remember(&outside, recipe, emit_fill(&outside, lanes->dtype, &lanes->shape));
}

struct view lanes_operand(const struct lanes *lanes, size_t index, enum operands takes)
{
    struct view view = in_ub(lanes->selector, op_operand(lanes->op, index));
    bool can_fold = takes != ONLY_TILES && lanes->dtype != DTYPE_I1 && lanes->dtype != DTYPE_I64;

    view.axes = axes_pack(view.axes, lanes->axes);
    if (!view.tile && needs_operand_fills(lanes->selector) && takes_no_scalar(lanes->op->opcode))
        return emit_operand_fill(lanes->selector, lanes->dtype, &lanes->shape);
    if (!is_a2(lanes) || (view.tile ? can_fold && is_one_run(shape_axes(&lanes->shape) & ~view.axes)
                                    : takes == TAKES_SCALARS))
        return convert(lanes->selector, view, lanes->dtype);
    if (!view.tile && takes == FOLDS_BROADCASTS)
        return fill_at_use(lanes, index);
    return lanes_full_operand(lanes, index);
}

struct view lanes_apply(const struct lanes *lanes, const char *name, enum work_kind kind,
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

struct view lanes_apply_bits(const struct lanes *lanes, const char *name, struct view a,
                             struct view b)
{
    axis_set all = shape_axes(&lanes->shape);
    struct recipe recipe = {name, {(uintptr_t)a.tile, (uintptr_t)b.tile}};
    bool is_whole = a.axes == all && (!b.tile || b.axes == all);
    struct view result = is_whole ? recall(lanes->selector, recipe) : scalar;

    if (result.tile && shape_equal(&result.tile->buffer.shape, &lanes->shape))
        return result;
    result = emit_lanewise(lanes->selector, name, WORK_BINARY, a.tile->buffer.dtype, &lanes->shape,
                           a, b);
    return is_whole ? remember(lanes->selector, recipe, result) : result;
}

struct view lanes_exclusive_or(const struct lanes *lanes, struct view a, struct view b)
{
    if (!is_a2(lanes))
        return lanes_apply(lanes, "vxor", WORK_BINARY, a, b);

    struct view either = lanes_apply_bits(lanes, "vor", a, b),
                both = lanes_apply_bits(lanes, "vand", a, b);
    return lanes_apply_bits(lanes, "vand", lanes_apply_bits(lanes, "vnot", both, scalar), either);
}

static struct view exclusive_or(const struct lanes *lanes)
{
    for (size_t side = 0; side < 2 && lanes->dtype != DTYPE_I8; side++) {
        uint64_t bits;

        if (value_is_uniform_constant(op_operand(lanes->op, side), &bits) &&
            bits == dtype_wrap(lanes->dtype, UINT64_MAX))
            return lanes_apply_bits(lanes, "vnot", lanes_full_operand(lanes, !side), scalar);
    }

    struct view a = lanes_operand(lanes, 0, FOLDS_BROADCASTS);
    return lanes_exclusive_or(lanes, a, lanes_operand(lanes, 1, FOLDS_BROADCASTS));
}

/* The chip's remainder by zero is -1. */
static struct view finish_remainder(const struct lanes *lanes, struct view remainder)
{
    fall_to_scalar(writer_of(remainder), CAUSE_INTEGER_ROUTINE);
    if (!traits_of(lanes->selector->graph)->guards_remainder)
        return remainder;

    struct view divisor = lanes_full_operand(lanes, 1);
    struct view by_zero = lanes->dtype == DTYPE_I64
                              ? compare_on_scalar_unit(lanes, divisor, scalar)
                              : lanes_apply(lanes, "vcmp", WORK_COMPARE, divisor, scalar);
    return emit_select(lanes->selector, lanes->dtype, &lanes->shape, by_zero, scalar, remainder);
}

static struct view call_instruction(const struct lanes *lanes)
{
    enum opcode opcode = lanes->op->opcode;
    const struct instruction *instruction = &instructions[opcode];
    uint64_t bits;

    if ((opcode == OP_MAXNUMF || opcode == OP_MINNUMF) && is_a2(lanes)) {
        size_t first = value_is_uniform_constant(op_operand(lanes->op, 0), &bits);
        struct view a = lanes_operand(lanes, first, instruction->takes);

        return lanes_extreme(lanes, instruction->name, a, lanes_full_operand(lanes, first), !first);
    }

    struct view a = lanes_operand(lanes, 0, instruction->takes);
    struct view b =
        lanes->op->operands.count > 1 ? lanes_operand(lanes, 1, instruction->takes) : scalar;
    if (tests_nans_by_bits(lanes->selector, opcode))
        return lanes_extreme_by_bits(lanes, instruction->name, a, b);
    if (!is_a2(lanes))
        return lanes_apply(lanes, instruction->name, instruction->kind, a, b);
    if (opcode == OP_ANDI || opcode == OP_ORI || lanes->dtype == DTYPE_I1)
        return lanes_apply_bits(lanes, instruction->name, a, b);
    if (instruction->kind == WORK_DIVIDE && !a.tile)
        a = fill_at_use(lanes, 0);

    struct view result = lanes_apply(lanes, instruction->name, instruction->kind, a, b);
    struct node *node = writer_of(result);
    if (opcode == OP_REMSI || opcode == OP_REMUI)
        return finish_remainder(lanes, result);
    if (instruction->kind == WORK_DIVIDE && !b.tile)
        node->layout = LAYOUT_SCALAR_DIVIDE;
    if (opcode == OP_MULHIUI) {
        struct tile *low_half =
            tile_new(lanes->selector->graph, node->body, MEMORY_UB, lanes->dtype, &lanes->shape);

        node_add(lanes->selector->graph, node, view_of(low_half), ROLE_SCRATCH);
        fall_to_scalar(node, CAUSE_HIGH_MULTIPLY);
    }
    if (is_shift(opcode) && b.tile)
        fall_to_scalar(node, CAUSE_SHIFT_BY_TILE);
    return result;
}

/* The y of an operand that is 1 / y, written out; else no tile. */
static struct view denominator_of(const struct lanes *lanes, size_t index)
{
    const struct op *quotient = op_operand(lanes->op, index)->op;
    uint64_t bits;

    if (!quotient || quotient->opcode != OP_DIVF ||
        !value_is_uniform_constant(op_operand(quotient, 0), &bits) ||
        dtype_to_double(op_result(quotient)->type->dtype, bits) != 1 ||
        in_ub(lanes->selector, op_operand(quotient, 1)).axes != lanes->axes)
        return scalar;
    return convert(lanes->selector,
                   spread_along(lanes->selector, op_operand(quotient, 1), lanes->axes),
                   lanes->dtype);
}

/* x * (1 / y) is one division. */
static struct view multiply(const struct lanes *lanes)
{
    for (size_t side = 0; side < 2; side++) {
        struct view y = denominator_of(lanes, side);

        if (y.tile)
            return lanes_apply(lanes, "vdiv", WORK_DIVIDE,
                               lanes_operand(lanes, !side, FOLDS_BROADCASTS), y);
    }
    return call_instruction(lanes);
}

/* A scalar less a tile is the tile times -1, plus the scalar. */
static struct view subtract(const struct lanes *lanes)
{
    struct selector outside = hoisted(lanes->selector, NULL);

    if (!is_a2(lanes) || in_ub(lanes->selector, op_operand(lanes->op, 0)).tile)
        return call_instruction(lanes);

    struct view y = denominator_of(lanes, 1);
    struct view negated =
        y.tile ? lanes_apply(lanes, "vdiv", WORK_DIVIDE,
                             untimed(emit_fill(&outside, lanes->dtype, &lanes->shape)), y)
               : lanes_apply(lanes, "vmul", WORK_UNARY, lanes_full_operand(lanes, 1), scalar);
    return lanes_apply(lanes, "vadd", WORK_BINARY, untimed(negated), scalar);
}

static struct view compute(const struct lanes *lanes)
{
    struct view x;

    switch (lanes->op->opcode) {
    case OP_CMPI:
    case OP_CMPF:
        return lanes_compare(lanes);
    case OP_SELECT:
        return lanes_choose(lanes);
    case OP_XORI:
        return exclusive_or(lanes);
    case OP_MULF:
        return multiply(lanes);
    case OP_SUBF:
    case OP_SUBI:
        return subtract(lanes);
    case OP_CLAMPF:
        return lanes_clamp(lanes);
    case OP_ABSI:
        x = lanes_full_operand(lanes, 0);
        if (lanes->dtype == DTYPE_I64 || dtype_is_float(lanes->dtype) || !is_a2(lanes))
            return lanes_apply(lanes, "vabs", WORK_UNARY, x, scalar);
        return lanes_apply(lanes, "vmax", WORK_BINARY, x,
                           lanes_apply(lanes, "vsub", WORK_UNARY, x, scalar));
    case OP_FMA:
        x = lanes_operand(lanes, 0, TAKES_SCALARS);
        x = lanes_apply(lanes, "vmul", WORK_BINARY, x, lanes_operand(lanes, 1, TAKES_SCALARS));
        return lanes_apply(lanes, "vadd", WORK_BINARY, x, lanes_operand(lanes, 2, TAKES_SCALARS));
    default:
        return instructions[lanes->op->opcode].name ? call_instruction(lanes)
                                                    : lanes_call_routine(lanes);
    }
}

static enum dtype working_type(const struct lanes *lanes)
{
    enum opcode opcode = lanes->op->opcode;
    enum dtype dtype = op_operand_type(lanes->op, opcode == OP_SELECT)->dtype;
    bool is_remainder = opcode == OP_REMSI || opcode == OP_REMUI;
    bool only_picks = opcode == OP_SELECT || opcode == OP_CMPI || opcode == OP_MAXSI ||
                      opcode == OP_MINSI || opcode == OP_MAXUI || opcode == OP_MINUI;

    if (!is_a2(lanes))
        return dtype == DTYPE_BF16 && opcode != OP_SELECT ? DTYPE_F32 : dtype;
    if (opcode == OP_ANDI || opcode == OP_ORI || opcode == OP_XORI || dtype == DTYPE_I64 ||
        (opcode == OP_MULI && dtype == DTYPE_I1))
        return dtype;
    if (dtype == DTYPE_I8 && is_shift(opcode))
        return DTYPE_I16;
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

/* x + 0, x - 0, x * 1 and x / 1 are x to the compiler's SimplifyOps. Else NULL. */
static struct value *unchanged_operand(const struct op *op)
{
    bool is_sum = op->opcode == OP_ADDF || op->opcode == OP_SUBF;

    if (!is_sum && op->opcode != OP_MULF && op->opcode != OP_DIVF)
        return NULL;
    for (size_t side = !op_is(op, COMMUTES); side < 2; side++) {
        uint64_t bits;

        if (value_is_uniform_constant(op_operand(op, side), &bits) &&
            dtype_to_double(op_result(op)->type->dtype, bits) == !is_sum)
            return op_operand(op, !side);
    }
    return NULL;
}

static void select_cast(struct selector *selector)
{
    const struct op *op = selector->op;
    struct value *unrounded = float_behind_bytes(op); /* SimplifyOps drops both casts */
    struct value *source = unrounded ? unrounded : op_operand(op, 0);
    struct form *from = form_of(selector, source), *to = form_of(selector, op_result(op));
    enum dtype dtype = op_result(op)->type->dtype;

    /* The fixpipe narrows a product on its way out. */
    if (from->product && op_is(op, NARROWS) && fact_of(selector, source)->uses == 1) {
        to->product = from->product;
        return;
    }
    /* A float that was only widened and is narrowed again can still be loaded straight to L1. */
    const struct value *wide = source;
    while (wide->op && unchanged_operand(wide->op))
        wide = unchanged_operand(wide->op);
    if (op->opcode == OP_TRUNCF && is_made_by(wide, OP_EXTF) &&
        op_operand_type(wide->op, 0)->dtype == dtype)
        to->load = form_of(selector, op_operand(wide->op, 0))->load;
    to->view = in_ub(selector, source);
    if (!to->view.tile && is_register_based(selector->graph))
        select_scalar_op(selector);
    if (op->opcode != OP_BITCAST && op->opcode != OP_TT_BITCAST) {
        const struct shape *shape = &source->type->shape;

        to->view = convert_as_written(selector, to->view, dtype);
        if (to->view.tile && dtype == DTYPE_I8 && shape->rank > 1) {
            struct node *cast = writer_of(to->view);

            cast->is_one_column = shape->extent[shape->rank - 1] == 1;
            cast->is_one_row = !cast->is_one_column && tile_shape(source).rank == 1;
        }
    } else if (to->view.tile && to->view.tile->buffer.dtype != dtype) {
        struct tile *same = tile_new(selector->graph, selector->slot->body, MEMORY_UB, dtype,
                                     &to->view.tile->buffer.shape);

        emit_tile_copy(selector, &same->buffer.shape, view_of(to->view.tile), same, REUSE_ALIAS);
        to->view.tile = same;
    }
}

/*
 * An op on a column moves the new axis back into the load that the column comes from. If that has
 * a mask, A2's compiler then fails to halve its buffer.
 */
static void note_column(struct selector *selector, struct value *operand)
{
    if (is_made_by(operand, OP_BROADCAST))
        operand = op_operand(operand->op, 0);

    const struct shape *shape = &operand->type->shape;
    if (!is_made_by(operand, OP_EXPAND_DIMS) || shape->extent[shape->rank - 1] != 1 ||
        is_register_based(selector->graph))
        return;

    const struct form *form = form_of(selector, op_operand(operand->op, 0));
    for (size_t i = 0; form->load && i < form->slot->nodes.count; i++)
        form->slot->nodes.items[i]->fails_if_cut |= form->slot->nodes.items[i]->trimmed != 0;
}

bool select_lanewise(struct selector *selector)
{
    const struct op *op = selector->op;

    if (!op_is(op, ELEMENTWISE))
        return false;
    if (!op->operands.count || !type_is_number(op_result(op)->type))
        return true;
    if (is_cast(op)) {
        note_column(selector, op_operand(op, 0));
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
    if (!lanes.axes) {
        select_scalar_op(selector);
        return true;
    }
    if (unchanged_operand(op)) {
        set_result(selector, in_ub(selector, unchanged_operand(op)));
        form_of(selector, op_result(op))->load = form_of(selector, unchanged_operand(op))->load;
        return true;
    }
    for (size_t i = 0; i < op->operands.count; i++) {
        if (in_ub(selector, op_operand(op, i)).axes == lanes.axes)
            note_column(selector, op_operand(op, i));
    }
    lanes.shape = shape_select(&full, lanes.axes);
    lanes.dtype = working_type(&lanes);

    if (!is_a2(&lanes))
        put_bf16_in_blocks(selector);

    struct view result = compute(&lanes);
    if (!is_a2(&lanes) && writer_of(result)->step.op == op &&
        writer_of(result)->reuse == REUSE_LANEWISE)
        read_blocks(selector, writer_of(result));
    enum dtype dtype = op_result(op)->type->dtype;
    if (dtype == DTYPE_I1 && result.tile->buffer.dtype != DTYPE_I1)
        result = lanes_apply(&lanes, "vcmp", WORK_COMPARE, result, scalar);
    else if (result.tile->buffer.dtype != dtype)
        result = convert_back(selector, result, dtype);
    set_result(selector, (struct view){result.tile, lanes.axes});
    return true;
}
