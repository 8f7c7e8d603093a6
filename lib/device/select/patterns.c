/*
 * Which accesses the chip's compiler sees as structured, and which masks as rectangular. It sees
 * less than the host's analysis does, and all of it at compile time.
 */
#include "device/select/facts.h"
#include "ir/accessors.h"

struct analysis {
    struct context *context;
    struct fact *facts;
    bool has_changed;
};

static const struct pattern *operand_pattern(const struct analysis *analysis, const struct op *op,
                                             size_t index)
{
    return &analysis->facts[op_operand(op, index)->id].pattern;
}

static struct first_lane operand_first_lane(const struct analysis *analysis, const struct op *op,
                                            size_t index)
{
    return analysis->facts[op_operand(op, index)->id].first;
}

static int64_t *new_strides(const struct analysis *analysis, const struct value *value)
{
    return NEW_ARRAY(analysis->context, int64_t, value_shape(value)->rank);
}

/* A tile about which nothing is known. */
static struct pattern data_pattern(const struct analysis *analysis, struct value *value)
{
    axis_set axes = shape_long_axes(value_shape(value));

    if (!axes)
        return (struct pattern){0};
    return (struct pattern){axes, axes, new_strides(analysis, value), .is_known = true,
                            .is_opaque = true};
}

static int64_t constant_stride(const struct value *value)
{
    uint64_t bits;

    if (!value_is_uniform_constant(value, &bits))
        return UNKNOWN_STRIDE;
    return dtype_to_signed(value->type->dtype, bits);
}

static int64_t combine_strides(enum opcode opcode, int64_t a, int64_t b)
{
    int64_t stride;

    if (a == UNKNOWN_STRIDE || b == UNKNOWN_STRIDE ||
        (opcode == OP_MULI ? __builtin_mul_overflow(a, b, &stride)
                           : __builtin_add_overflow(a, b, &stride)))
        return UNKNOWN_STRIDE;
    return stride;
}

/* A compare as the adapter sees it: Triton has moved any constant to the right. */
struct bound {
    size_t range, limit; /* which operands they are */
    int64_t predicate;
};

static struct bound bound_of(const struct op *op)
{
    int64_t predicate = op_integer(op, "predicate", 0);

    if (constant_stride(op_operand(op, 0)) == UNKNOWN_STRIDE)
        return (struct bound){0, 1, predicate};
    switch (predicate) {
    case CMP_SGT:
        return (struct bound){1, 0, CMP_SLT};
    case CMP_SGE:
        return (struct bound){1, 0, CMP_SLE};
    case CMP_SLE:
        return (struct bound){1, 0, CMP_SGE};
    default:
        return (struct bound){1, 0, predicate == CMP_EQ ? CMP_EQ : CMP_NE};
    }
}

static bool is_bound(const struct analysis *analysis, const struct op *op)
{
    struct bound bound = bound_of(op);

    return (bound.predicate == CMP_SLT || bound.predicate == CMP_SLE ||
            bound.predicate == CMP_SGE || bound.predicate == CMP_EQ) &&
           operand_pattern(analysis, op, bound.range)->is_range &&
           !operand_pattern(analysis, op, bound.limit)->varying;
}

/* A bound that constants alone satisfy in every lane is folded away. */
static bool always_holds(const struct analysis *analysis, const struct op *op)
{
    struct bound bound = bound_of(op);
    struct first_lane range = operand_first_lane(analysis, op, bound.range);
    struct first_lane limit = operand_first_lane(analysis, op, bound.limit);
    uint64_t length = shape_count_along(&op_operand_type(op, 0)->shape,
                                        operand_pattern(analysis, op, bound.range)->varying);

    if (!range.is_exact || !limit.is_exact || bound.predicate == CMP_EQ)
        return false;
    if (bound.predicate == CMP_SGE)
        return (int64_t)range.constant >= (int64_t)limit.constant;
    return (int64_t)(range.constant + length - (bound.predicate == CMP_SLE)) <=
           (int64_t)limit.constant;
}

static void set_bounds(const struct analysis *analysis, const struct op *op, struct pattern *mask)
{
    int64_t predicate = bound_of(op).predicate;

    mask->is_full = always_holds(analysis, op);
    mask->picks_one = predicate == CMP_EQ;
    mask->bounded = mask->is_full ? 0 : mask->varying;
    if (operand_first_lane(analysis, op, 0).is_exact &&
        operand_first_lane(analysis, op, 1).is_exact)
        return;
    mask->starts_late = predicate == CMP_SGE || predicate == CMP_EQ ? mask->bounded : 0;
    mask->ends_late = predicate == CMP_SGE ? 0 : mask->bounded;
}

/* Later front ends see such a range as rows. Only a quotient may start where a program does. */
static bool takes_digit(const struct analysis *analysis, const struct op *op)
{
    if (op->opcode != OP_DIVSI && op->opcode != OP_REMSI)
        return false;

    const struct pattern *range = operand_pattern(analysis, op, 0);
    struct first_lane first = operand_first_lane(analysis, op, 0);
    int64_t base = constant_stride(op_operand(op, 1));
    int64_t length = (int64_t)shape_count_along(&op_operand_type(op, 0)->shape, range->varying);

    return (range->is_range || range->is_digit) && base > 0 &&
           (length % base == 0 || base % length == 0) &&
           (first.is_exact
                ? (int64_t)first.constant % base == 0
                : op->opcode == OP_DIVSI || range->is_digit ||
                      option_flag(analysis->context->target, OPTION_OPTIMIZE_DYNAMIC_OFFSET));
}

static struct pattern lanewise_pattern(const struct analysis *analysis, const struct op *op)
{
    const struct pattern *a = operand_pattern(analysis, op, 0);
    const struct pattern *b = operand_pattern(analysis, op, op->operands.count > 1);
    struct pattern pattern = {0};

    for (size_t i = 0; i < op->operands.count; i++) {
        const struct pattern *operand = operand_pattern(analysis, op, i);

        pattern.varying |= operand->varying;
        pattern.irregular |= operand->irregular;
        pattern.bounded |= operand->bounded;
        pattern.ends_late |= operand->ends_late;
        pattern.parameters |= operand->parameters;
        pattern.starts_late |= operand->starts_late;
        pattern.is_opaque |= operand->is_opaque;
    }
    if (!pattern.varying)
        return pattern;

    int64_t *stride = new_strides(analysis, op_result(op));
    bool is_mask = op_operand_type(op, 0)->dtype == DTYPE_I1;
    pattern.stride = stride;
    if (!is_mask && (op->opcode == OP_ADDI || op->opcode == OP_ADDPTR || op->opcode == OP_SUBI)) {
        FOR_EACH_AXIS(axis, pattern.varying)
            stride[axis] =
                combine_strides(OP_ADDI, pattern_stride(a, axis), pattern_stride(b, axis));
        pattern.irregular |= op->opcode == OP_SUBI ? b->varying : 0;
        pattern.is_opaque |= op->opcode == OP_SUBI && b->varying;
        pattern.is_range =
            op->opcode == OP_ADDI && ((a->is_range && !b->varying) || (b->is_range && !a->varying));
    } else if (!is_mask && op->opcode == OP_MULI && !(a->varying && b->varying)) {
        int64_t factor = constant_stride(op_operand(op, a->varying != 0));

        FOR_EACH_AXIS(axis, pattern.varying)
            stride[axis] = combine_strides(OP_MULI, (a->varying ? a : b)->stride[axis], factor);
    } else if (!is_mask && (op_is(op, WIDENS) || op->opcode == OP_TT_BITCAST ||
                            (op_is(op, NARROWS) && dtype_bits(op_result(op)->type->dtype) >= 32))) {
        pattern.stride = a->stride;
        pattern.is_range = a->is_range && op->opcode == OP_EXTSI;
    } else if (op->opcode == OP_CMPI && is_bound(analysis, op)) {
        set_bounds(analysis, op, &pattern);
    } else if (op->opcode == OP_ANDI && is_mask) {
        pattern.is_full = a->is_full && b->is_full;
    } else {
        pattern.irregular = pattern.varying;
        pattern.bounded = 0;
        pattern.is_digit = takes_digit(analysis, op);
        pattern.is_opaque |=
            !pattern.is_digit && !(op->opcode == OP_CMPI && a->is_digit && !b->varying &&
                                   bound_of(op).predicate == CMP_SLT);
    }
    return pattern;
}

static axis_set moved_axes(axis_set source, const uint8_t *from, axis_set axes)
{
    axis_set moved = 0;

    FOR_EACH_AXIS(axis, axes)
        moved |= source & AXIS(from[axis]) ? AXIS(axis) : 0;
    return moved;
}

/* Result axis i is the operand's axis from[i]. */
static struct pattern moved_pattern(const struct analysis *analysis, const struct op *op,
                                    const uint8_t *from, axis_set axes)
{
    const struct pattern *source = operand_pattern(analysis, op, 0);
    struct pattern pattern = *source;
    int64_t *stride = new_strides(analysis, op_result(op));

    pattern.varying = moved_axes(source->varying, from, axes);
    pattern.irregular = moved_axes(source->irregular, from, axes);
    pattern.bounded = moved_axes(source->bounded, from, axes);
    pattern.starts_late = moved_axes(source->starts_late, from, axes);
    pattern.ends_late = moved_axes(source->ends_late, from, axes);
    pattern.stride = stride;
    FOR_EACH_AXIS(axis, axes)
        stride[axis] = pattern_stride(source, from[axis]);
    return pattern;
}

static struct pattern reshaped_pattern(const struct analysis *analysis, const struct op *op)
{
    const struct shape *before = &op_operand_type(op, 0)->shape;
    const struct shape *after = &op_result(op)->type->shape;
    axis_set rest = shape_long_axes(before), axes = shape_long_axes(after);
    struct shape long_before = shape_select(before, rest), long_after = shape_select(after, axes);
    struct pattern pattern = *operand_pattern(analysis, op, 0);
    uint8_t from[MAX_RANK];

    if (!pattern.varying)
        return pattern;
    if (!shape_equal(&long_before, &long_after)) {
        pattern.varying = pattern.irregular = axes;
        pattern.is_range = pattern.is_digit = false;
        pattern.is_opaque = true;
        pattern.stride = new_strides(analysis, op_result(op));
        return pattern;
    }
    FOR_EACH_AXIS(axis, axes) {
        from[axis] = (uint8_t)__builtin_ctz(rest);
        rest &= rest - 1;
    }
    return moved_pattern(analysis, op, from, axes);
}

/* A block pointer's or a descriptor's operands are its base, then its shape, then its strides. */
static struct pattern window_pattern(const struct analysis *analysis, const struct op *op)
{
    const struct shape *shape = value_shape(op_result(op));
    int64_t *stride = new_strides(analysis, op_result(op));

    for (unsigned axis = 0; axis < shape->rank; axis++)
        stride[axis] = constant_stride(op_operand(op, 1 + shape->rank + axis));
    return (struct pattern){.varying = shape_long_axes(shape),
                            .stride = stride,
                            .parameters = operand_pattern(analysis, op, 0)->parameters,
                            .window = op->opcode == OP_MAKE_BLOCK_PTR ? op : NULL};
}

static bool works_on_integers(const struct op *op)
{
    for (size_t i = 0; i < op->operands.count; i++) {
        if (type_is_float(op_operand_type(op, i)))
            return false;
    }
    return op->operands.count && !type_is_float(op_result(op)->type);
}

/* The compare in `tl.where(compare, 1, 0) != 0`, which the adapter sees through; else NULL. */
static const struct value *compare_behind(const struct op *op)
{
    if (op->opcode != OP_CMPI || op_integer(op, "predicate", 0) != CMP_NE ||
        !is_made_by(op_operand(op, 0), OP_SELECT) || !value_is_zero(op_operand(op, 1)))
        return NULL;

    const struct op *select = op_operand(op, 0)->op;
    return is_made_by(op_operand(select, 0), OP_CMPI) &&
                   constant_stride(op_operand(select, 1)) == 1 &&
                   value_is_zero(op_operand(select, 2))
               ? op_operand(select, 0)
               : NULL;
}

static struct pattern result_pattern(const struct analysis *analysis, const struct op *op,
                                     struct value *result)
{
    static const int64_t unit_stride = 1;
    uint8_t order[MAX_RANK];
    uint64_t bits;

    switch (op->opcode) {
    case OP_MAKE_RANGE:
        return (struct pattern){.varying = shape_long_axes(&result->type->shape),
                                .stride = &unit_stride,
                                .is_range = true};
    case OP_SPLAT:
    case OP_BROADCAST:
    case OP_ADVANCE:
        return *operand_pattern(analysis, op, 0);
    case OP_EXPAND_DIMS:
    case OP_RESHAPE:
        return reshaped_pattern(analysis, op);
    case OP_TRANS:
        transpose_order(op, order);
        return moved_pattern(analysis, op, order, shape_axes(&result->type->shape));
    case OP_MAKE_BLOCK_PTR:
    case OP_MAKE_DESC:
        return window_pattern(analysis, op);
    case OP_INT_TO_PTR: {
        struct pattern pattern = lanewise_pattern(analysis, op);

        pattern.parameters = UINT64_MAX;
        return pattern;
    }
    default:
        if (op->opcode == OP_POISON || value_is_uniform_constant(result, &bits))
            return (struct pattern){0};
        if (compare_behind(op))
            return analysis->facts[compare_behind(op)->id].pattern;
        if (op_is(op, ELEMENTWISE) && works_on_integers(op))
            return lanewise_pattern(analysis, op);
        return data_pattern(analysis, result);
    }
}

static struct first_lane exactly(uint64_t constant)
{
    return (struct first_lane){constant, true, constant};
}

/* The adapter looks into the sums of tiles and of pointers, but takes a scalar integer as it is. */
static struct first_lane sum_of(const struct op *op, struct first_lane a, struct first_lane b)
{
    bool is_seen = op->opcode == OP_ADDPTR || op_result(op)->type->shape.rank;
    struct first_lane known = a.is_exact ? a : b, other = a.is_exact ? b : a;

    if (a.is_exact && b.is_exact)
        return exactly(a.constant + b.constant);
    if (!known.is_exact || !is_seen)
        return (struct first_lane){.constant = a.constant + b.constant};
    return (struct first_lane){a.constant + b.constant, false, known.constant + other.last};
}

static struct first_lane result_first_lane(const struct analysis *analysis, const struct op *op,
                                           const struct value *result)
{
    int64_t constant = type_is_number(result->type) && !type_is_float(result->type)
                           ? constant_stride(result)
                           : UNKNOWN_STRIDE;

    if (constant != UNKNOWN_STRIDE)
        return exactly(constant);
    if (op->opcode == OP_MAKE_RANGE)
        return exactly(op_integer(op, "start", 0));
    if (!op->operands.count)
        return (struct first_lane){0};

    struct first_lane a = operand_first_lane(analysis, op, 0);
    struct first_lane b = operand_first_lane(analysis, op, op->operands.count > 1);
    switch (op->opcode) {
    case OP_ADDI:
    case OP_ADDPTR:
        return sum_of(op, a, b);
    case OP_SUBI:
        return sum_of(op, a, (struct first_lane){.constant = -b.constant, .is_exact = b.is_exact});
    case OP_MULI:
        if (a.is_exact && b.is_exact)
            return exactly(a.constant * b.constant);
        return (struct first_lane){.constant = a.constant * b.constant};
    case OP_SPLAT:
    case OP_BROADCAST:
    case OP_EXPAND_DIMS:
    case OP_RESHAPE:
    case OP_TRANS:
    case OP_EXTSI:
        return a;
    default:
        return (struct first_lane){0};
    }
}

/* Widens what is known of `to`, so that it covers `from` as well. */
static void join(struct analysis *analysis, struct value *to, const struct pattern *from)
{
    struct pattern *pattern = &analysis->facts[to->id].pattern;
    struct pattern joined = pattern->is_known ? *pattern : *from;
    bool differs = !pattern->is_known;
    int64_t *stride = new_strides(analysis, to);

    joined.varying |= from->varying;
    joined.irregular |= from->irregular;
    joined.parameters |= from->parameters;
    joined.is_full = joined.is_digit = false;
    joined.is_opaque = joined.irregular;
    joined.is_range &= from->is_range;
    FOR_EACH_AXIS(axis, joined.varying) {
        int64_t known = pattern_stride(pattern->is_known ? pattern : from, axis);

        stride[axis] = known == pattern_stride(from, axis) ? known : UNKNOWN_STRIDE;
        differs |= stride[axis] != known;
    }
    joined.stride = stride;
    joined.bounded = joined.ends_late = joined.varying;
    joined.is_known = true;
    differs |= joined.varying != pattern->varying || joined.irregular != pattern->irregular ||
               joined.parameters != pattern->parameters || joined.is_range != pattern->is_range;
    /* Only a loop brings news to ops that this sweep has passed. */
    analysis->has_changed |= differs && pattern->is_known;
    *pattern = joined;
}

static void analyse_regions(struct analysis *analysis, struct op *owner)
{
    for (unsigned i = 0; i < owner->region_count; i++) {
        FOR_EACH_BLOCK(block, &owner->regions[i]) {
            FOR_EACH_OP(op, block) {
                struct flow flows[2];

                for (size_t j = 0, count = op_flows(op, flows); j < count; j++) {
                    for (size_t k = 0; k < flows[j].count; k++)
                        join(analysis, flows[j].to[k],
                             operand_pattern(analysis, op, flows[j].first + k));
                }
                if (op->region_count && !op_is(op, COMBINES)) {
                    analyse_regions(analysis, op);
                    continue;
                }
                for (size_t j = 0; j < op->results.count; j++) {
                    struct value *result = op->results.items[j];

                    analysis->facts[result->id].pattern = result_pattern(analysis, op, result);
                    analysis->facts[result->id].first = result_first_lane(analysis, op, result);
                }
            }
        }
    }
}

/* A descriptor that is passed in has a contiguous last axis, and other strides that may be any. */
static struct pattern parameter_pattern(const struct analysis *analysis, const struct value *value,
                                        size_t position)
{
    const struct shape *shape = value_shape(value);
    int64_t *stride = new_strides(analysis, value);

    for (unsigned axis = 0; axis < shape->rank; axis++)
        stride[axis] = axis == shape->rank - 1 ? 1 : UNKNOWN_STRIDE;
    return (struct pattern){.varying = shape_long_axes(shape),
                            .stride = stride,
                            .parameters =
                                type_is_number(value->type) ? 0 : UINT64_C(1) << position % 64};
}

void find_patterns(struct context *context, struct op *kernel, struct fact *facts)
{
    struct analysis analysis = {context, facts, false};
    const struct values *parameters = &op_body(kernel)->args;

    for (size_t i = 0; i < parameters->count; i++) {
        const struct value *parameter = parameters->items[i];

        facts[parameter->id].pattern = parameter_pattern(&analysis, parameter, i);
        facts[parameter->id].first.is_exact = !type_is_number(parameter->type);
    }
    do {
        analysis.has_changed = false;
        analyse_regions(&analysis, kernel);
    } while (analysis.has_changed);
}
