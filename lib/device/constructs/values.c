/* Ops that compile, but that give other values on a board, steadily or through a known defect. */
#include "device/constructs/constructs.h"
#include "ir/accessors.h"
#include "ir/cores.h"

struct value_check {
    struct context *context;
    const struct op *kernel;
    bool *is_uniform;         /* by value id: the same in every lane */
    const struct op **shared; /* by value id: the atomic on one address that returns it */
};

static bool is_tile(const struct value *value)
{
    return value->type->shape.rank > 0 && shape_count(&value->type->shape) > 1;
}

static bool is_uniform(const struct value_check *check, const struct value *value)
{
    return !is_tile(value) || check->is_uniform[value->id];
}

static void note_uniform(const struct value_check *check, const struct op *op)
{
    uint64_t bits;
    bool is_same = op_is(op, ELEMENTWISE) || (op_is(op, MOVES_ELEMENTS) && op->operands.count == 1);

    for (size_t i = 0; is_same && i < op->operands.count; i++)
        is_same = is_uniform(check, op_operand(op, i));
    check->is_uniform[op_result(op)->id] =
        is_same || value_is_uniform_constant(op_result(op), &bits);
}

/* One value that is known only at run time, in every lane. */
static bool is_broadcast(const struct value_check *check, const struct value *value)
{
    uint64_t bits;

    return is_uniform(check, value) && !value_is_uniform_constant(value, &bits);
}

static enum construct construct_of(const struct value_check *check, const struct op *op)
{
    const struct value *first = op->operands.count ? op_operand(op, 0) : NULL;
    bool takes_bools = first && is_tile(first) && first->type->dtype == DTYPE_I1;

    switch (op->opcode) {
    case OP_REDUCE:
        if (takes_bools && op_body(op)->first->opcode == OP_ADDI)
            return CONSTRUCT_SUM_OF_BOOLS;
        break;
    case OP_REMSI:
    case OP_REMUI:
        if (value_is_zero(op_operand(op, 1)))
            return CONSTRUCT_REMAINDER_BY_ZERO;
        break;
    case OP_MAXUI:
    case OP_MINUI:
        if (is_tile(first) && dtype_bits(first->type->dtype) >= 16)
            return CONSTRUCT_UNSIGNED_EXTREME;
        break;
    case OP_SITOFP:
    case OP_UITOFP:
        if (!is_uniform(check, first) && float_behind_bytes(op))
            return CONSTRUCT_BYTE_ROUND_TRIP;
        break;
    case OP_CMPI:
        if (takes_bools && is_broadcast(check, first) != is_broadcast(check, op_operand(op, 1)))
            return CONSTRUCT_BOOL_COMPARE;
        break;
    case OP_SCAN:
        if (is_tile(first) && is_broadcast(check, first) && type_is_float(first->type))
            return CONSTRUCT_SCAN_OF_SPLAT;
        break;
    case OP_FIXPIPE:
        if (fixpipe_of(op).relu >= RELU_LEAKY)
            return CONSTRUCT_FIXPIPE_SLOPE;
        break;
    default:
        break;
    }
    return NO_CONSTRUCT;
}

static void check_operand(const struct value_check *check, const struct op *op,
                          const struct value *operand)
{
    const struct type *type = operand->type;

    if (check->shared[operand->id])
        report_construct(check->context, CONSTRUCT_ATOMIC_ON_ONE_ADDRESS,
                         check->shared[operand->id]->origin, NULL);
    if (operand->block == op_body(check->kernel) && type_is_float(type) &&
        dtype_bits(type->dtype) == 16)
        report_construct(check->context, CONSTRUCT_HALF_ARGUMENT, op->origin, operand->name);
}

/* A tile of divisors is left alone, since its zeros are mostly in lanes that a mask has filled. */
static bool may_divide_by_zero(const struct value_check *check, const struct op *op)
{
    return (op->opcode == OP_REMSI || op->opcode == OP_REMUI) && op_result(op)->type->shape.rank &&
           is_broadcast(check, op_operand(op, 1)) &&
           support_of(check->context, CONSTRUCT_REMAINDER_BY_ZERO) != SUPPORTED;
}

static void check_op(void *data, struct op *op)
{
    const struct value_check *check = data;
    enum construct construct = construct_of(check, op);

    if (construct != NO_CONSTRUCT)
        report_construct(check->context, construct, op->origin, NULL);
    if (may_divide_by_zero(check, op))
        op_set_integer(check->context, op, "checks_divisor", true);
    for (size_t i = 0; i < op->operands.count; i++)
        check_operand(check, op, op_operand(op, i));
    if (op->results.count == 1)
        note_uniform(check, op);
    if (op->opcode == OP_ATOMIC_RMW && is_tile(op_result(op)) &&
        is_uniform(check, op_operand(op, 0)))
        check->shared[op_result(op)->id] = op;
}

void check_values(struct context *context, struct op *kernel)
{
    struct value_check check = {context, kernel, NEW_ARRAY(context, bool, context->value_count),
                                NEW_ARRAY(context, const struct op *, context->value_count)};

    op_walk(kernel, check_op, &check);
}
