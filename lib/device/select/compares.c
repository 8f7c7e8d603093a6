/* Compares, and the extremes and clamps that are made of them. */
#include "device/select/lanewise.h"
#include "ir/accessors.h"

/* Where NaNs are replaced first, that takes buffers but no time: older boards' times show none. */
static struct view nan_step(const struct lanes *lanes, struct view result)
{
    return traits_of(lanes->selector->graph)->replaces_nans_first ? untimed(result) : result;
}

static struct view is_nan(const struct lanes *lanes, struct view x)
{
    struct selector outside = hoisted(lanes->selector, x.tile);
    struct lanes there = *lanes;

    there.selector = &outside;
    if (!x.tile->nans || !x.tile->nans->body->is_open) {
        struct view is_number = nan_step(lanes, lanes_apply(&there, "vcmp", WORK_COMPARE, x, x));

        x.tile->nans = nan_step(lanes, lanes_apply_bits(&there, "vnot", is_number, scalar)).tile;
    }
    return (struct view){x.tile->nans, shape_axes(&lanes->shape)};
}

static struct view without_nans(const struct lanes *lanes, struct view x)
{
    struct selector outside = hoisted(lanes->selector, x.tile);

    return untimed(emit_select(&outside, lanes->dtype, &lanes->shape, is_nan(lanes, x), scalar, x));
}

/* The instruction lets a NaN through, so the forms that drop one test both sides. */
struct view lanes_extreme(const struct lanes *lanes, const char *name, struct view a,
                          struct view full_a, size_t other)
{
    struct view b = lanes_operand(lanes, other, TAKES_SCALARS),
                full_b = lanes_full_operand(lanes, other);

    if (traits_of(lanes->selector->graph)->replaces_nans_first) {
        a = without_nans(lanes, full_a);
        return lanes_apply(lanes, name, WORK_BINARY, a, without_nans(lanes, full_b));
    }

    struct view a_is_nan = is_nan(lanes, full_a), b_is_nan = is_nan(lanes, full_b);
    struct view result = lanes_apply(lanes, name, WORK_BINARY, a, b);
    struct view tests[] = {a_is_nan, b_is_nan},
                others[] = {b.tile ? full_b : scalar, a.tile ? full_a : scalar};

    /* A clamp has its lower bound on the left. */
    for (size_t i = 0, is_swapped = lanes->op->opcode == OP_CLAMPF && other == 1; i < 2; i++)
        result = emit_select(lanes->selector, lanes->dtype, &lanes->shape, tests[i ^ is_swapped],
                             others[i ^ is_swapped], result);
    return result;
}

struct view lanes_extreme_by_bits(const struct lanes *lanes, const char *name, struct view a,
                                  struct view b)
{
    struct selector outside = hoisted(lanes->selector, NULL);
    struct view mask = emit_operand_fill(&outside, lanes->dtype, &lanes->shape), sides[] = {a, b};

    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        if (!sides[i].tile)
            continue;

        struct view bits = untimed(lanes_apply(lanes, "vand", WORK_BINARY, sides[i], mask));
        struct view is_number = untimed(lanes_apply(lanes, "vcmp", WORK_COMPARE, bits, scalar));
        sides[i] = untimed(
            emit_select(lanes->selector, lanes->dtype, &lanes->shape, is_number, sides[i], scalar));
    }
    return lanes_apply(lanes, name, WORK_BINARY, sides[0], sides[1]);
}

struct view lanes_clamp(const struct lanes *lanes)
{
    struct view x = lanes_full_operand(lanes, 0);

    if (op_integer(lanes->op, "propagateNan", 0) || !is_a2(lanes)) {
        x = lanes_apply(lanes, "vmin", WORK_BINARY, x, lanes_operand(lanes, 2, TAKES_SCALARS));
        return lanes_apply(lanes, "vmax", WORK_BINARY, x, lanes_operand(lanes, 1, TAKES_SCALARS));
    }
    x = lanes_extreme(lanes, "vmin", x, x, 2);
    return lanes_extreme(lanes, "vmax", x, x, 1);
}

static struct view negate(const struct lanes *lanes, struct view mask)
{
    return lanes_apply_bits(lanes, "vnot", mask, scalar);
}

/* Whether `x` is not zero is a cast to a bit, which compares floats. */
static struct view test_nonzero(const struct lanes *lanes, struct view x)
{
    enum dtype dtype = dtype_bits(x.tile->buffer.dtype) > 16 ? DTYPE_F32 : DTYPE_F16;

    return negate(lanes, emit_lanewise(lanes->selector, "vcmp", WORK_COMPARE, DTYPE_I1,
                                       &lanes->shape, convert(lanes->selector, x, dtype), scalar));
}

/* Two compares of the same values share it. */
static struct view maximum_of_operands(const struct lanes *lanes)
{
    uint32_t one = op_operand(lanes->op, 0)->id, other = op_operand(lanes->op, 1)->id;
    struct recipe recipe = {"vmax", {MIN_OF(one, other), MAX_OF(one, other)}};
    struct view known = recall(lanes->selector, recipe);

    if (known.tile)
        return known;

    struct view a = lanes_operand(lanes, 0, TAKES_SCALARS);
    return remember(
        lanes->selector, recipe,
        lanes_apply(lanes, "vmax", WORK_BINARY, a, lanes_operand(lanes, 1, TAKES_SCALARS)));
}

/* The vector unit orders no integers, but it has their maximum, and tests i32 for equality. */
static struct view compare_by_maximum(const struct lanes *lanes, int64_t order)
{
    size_t tested = order == CMP_SLE || order == CMP_SGT;
    bool is_strict = order == CMP_SLT || order == CMP_SGT;
    struct view larger = maximum_of_operands(lanes);

    if (is_strict && value_is_zero(op_operand(lanes->op, tested)))
        return test_nonzero(lanes, larger);

    struct view side = lanes_full_operand(lanes, tested);
    struct recipe recipe = {"vcmp", {(uintptr_t)larger.tile, (uintptr_t)side.tile}};
    struct view result = recall(lanes->selector, recipe);

    if (!result.tile)
        result = remember(lanes->selector, recipe,
                          lanes_apply(lanes, "vcmp", WORK_COMPARE, larger, side));
    return is_strict ? negate(lanes, result) : result;
}

static struct view compare_widened(const struct lanes *lanes)
{
    struct lanes wide = *lanes;
    struct view sides[2];

    wide.dtype = DTYPE_I64;
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        struct value *value = op_operand(lanes->op, i);
        struct view narrow = in_ub(lanes->selector, value);
        struct selector outside = within_reach(lanes->selector, value);

        sides[i] = convert(&outside, narrow, DTYPE_I64);
        sides[i].axes = axes_pack(narrow.axes, lanes->axes);
        if (!narrow.tile)
            sides[i] = emit_fill(&outside, DTYPE_I64, &lanes->shape);
        else if (sides[i].axes != shape_axes(&lanes->shape))
            sides[i] = emit_broadcast(&outside, sides[i], &lanes->shape);
    }
    return compare_on_scalar_unit(&wide, sides[0], sides[1]);
}

/* The scalar unit writes bytes, which the vector unit then turns into bits. */
struct view compare_on_scalar_unit(const struct lanes *lanes, struct view a, struct view b)
{
    struct selector here = *lanes->selector;
    struct view bytes = emit_lanewise(&here, "vcmp", WORK_COMPARE, DTYPE_I8, &lanes->shape, a, b);

    fall_to_scalar(writer_of(bytes), CAUSE_INTEGER_COMPARE);

    struct view halves = convert(&here, bytes, DTYPE_F16);
    struct view result = emit_lanewise(&here, "vcmp", WORK_COMPARE, DTYPE_I1, &lanes->shape, halves,
                                       emit_fill(&here, DTYPE_F16, &lanes->shape));
    if (b.tile)
        PUSH(here.graph->context, result.tile->converted, bytes.tile);
    return result;
}

struct view lanes_compare(const struct lanes *lanes)
{
    int64_t predicate = op_integer(lanes->op, "predicate", 0);
    bool is_integer = lanes->op->opcode == OP_CMPI;
    bool is_widened = op_operand_type(lanes->op, 0)->dtype == DTYPE_I8;
    bool is_negated =
        is_integer ? predicate == CMP_NE : predicate == CMPF_UNE || predicate == CMPF_ONE;

    for (size_t side = 0; side < 2 && is_negated && is_integer && is_a2(lanes) && !is_widened;
         side++) {
        if (value_is_zero(op_operand(lanes->op, side)))
            return test_nonzero(lanes, lanes_full_operand(lanes, !side));
    }
    if (is_a2(lanes) && lanes->dtype == DTYPE_I32 && predicate >= CMP_SLT)
        return traits_of(lanes->selector->graph)->widens_compares || predicate > CMP_SGE
                   ? compare_widened(lanes)
                   : compare_by_maximum(lanes, predicate);

    /* A scalar is widened before it is written out. */
    bool fills_late = is_widened && !in_ub(lanes->selector, op_operand(lanes->op, 1)).tile;
    struct view a = lanes_operand(lanes, 0, ONLY_TILES);
    struct view b = lanes_operand(lanes, 1, fills_late ? FOLDS_BROADCASTS : ONLY_TILES);
    struct view result = is_a2(lanes) && (lanes->dtype == DTYPE_I16 || lanes->dtype == DTYPE_I64)
                             ? compare_on_scalar_unit(lanes, a, b)
                             : lanes_apply(lanes, "vcmp", WORK_COMPARE, a, b);
    return is_negated ? negate(lanes, result) : result;
}
