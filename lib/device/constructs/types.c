/* Ops in element types that the back end has no instruction for. */
#include "device/constructs/constructs.h"
#include "ir/accessors.h"

struct type_check {
    struct context *context;
    bool has_f64, has_fp8; /* a type is reported at its first use only */
};

static bool is_tile(const struct type *type)
{
    return type->shape.rank > 0;
}

static bool has_dtype(const struct type *type, enum dtype dtype)
{
    return type_is_number(type) && type->dtype == dtype;
}

static bool is_fp8(const struct type *type)
{
    return type_is_float(type) && dtype_bits(type->dtype) <= 8;
}

static bool is_f64_tile(const struct type *type)
{
    return has_dtype(type, DTYPE_F64) && is_tile(type);
}

static bool touches(const struct op *op, bool (*is_wanted)(const struct type *))
{
    for (size_t i = 0; i < op->operands.count; i++) {
        if (is_wanted(op_operand_type(op, i)))
            return true;
    }
    return op->results.count && is_wanted(op_result(op)->type);
}

/* One f64 can be loaded, compared and narrowed. Anything else becomes an op on a tile of one. */
static bool needs_f64(const struct op *op)
{
    if (op->opcode == OP_STORE || op->opcode == OP_ATOMIC_RMW || op->opcode == OP_ATOMIC_CAS)
        return has_dtype(op_operand_type(op, 1), DTYPE_F64);
    if (op->opcode == OP_TRUNCF && has_dtype(op_result(op)->type, DTYPE_BF16))
        return has_dtype(op_operand_type(op, 0), DTYPE_F64);
    return touches(op, is_f64_tile) ||
           (op_is(op, SAME_TYPE) && has_dtype(op_result(op)->type, DTYPE_F64));
}

static bool needs_fp8(const struct op *op)
{
    for (unsigned side = 0; op->opcode == OP_DOT_SCALED && side < 2; side++) {
        if (dtype_bits(dot_scaled_operand(op, side).format) <= 8)
            return true;
    }
    return touches(op, is_fp8);
}

/* The vector unit has unsigned forms of its instructions for 8 bits only. */
static bool is_wide_integer_tile(const struct type *type)
{
    return type_is_integer(type) && is_tile(type) && dtype_bits(type->dtype) >= 16;
}

static bool is_unsigned_cast(const struct op *op)
{
    if (op->opcode == OP_FPTOUI)
        return is_wide_integer_tile(op_result(op)->type);
    return op->opcode == OP_UITOFP && is_wide_integer_tile(op_operand_type(op, 0)) &&
           !(has_dtype(op_operand_type(op, 0), DTYPE_I32) &&
             has_dtype(op_result(op)->type, DTYPE_F16));
}

static bool is_unsigned_compare(const struct op *op)
{
    return op->opcode == OP_CMPI && op_integer(op, "predicate", 0) >= CMP_ULT &&
           op_operand_type(op, 0)->dtype != DTYPE_I8;
}

static bool is_unsigned_order(const struct op *op)
{
    if (op->opcode == OP_REDUCE && op->operands.count == 2) {
        FOR_EACH_OP(inner, op_body(op)) {
            if (is_unsigned_compare(inner) && op_operand(inner, 0) == op_body(op)->args.items[0])
                return true;
        }
    }
    return is_unsigned_compare(op) && is_wide_integer_tile(op_operand_type(op, 0));
}

static bool is_unsigned_arithmetic(const struct op *op)
{
    switch (op->opcode) {
    case OP_DIVUI:
    case OP_CEILDIVUI:
    case OP_REMUI:
        return is_wide_integer_tile(op_result(op)->type);
    case OP_REDUCE:
        return is_wide_integer_tile(op_operand_type(op, 0)) &&
               (op_body(op)->first->opcode == OP_MAXUI || op_body(op)->first->opcode == OP_MINUI);
    case OP_ATOMIC_RMW: {
        int64_t kind = op_integer(op, "atomic_rmw_op", 0);
        enum dtype dtype = op_result(op)->type->dtype;

        return (kind == ATOMIC_UMAX || kind == ATOMIC_UMIN) &&
               (dtype == DTYPE_I16 || dtype == DTYPE_I32);
    }
    default:
        return false;
    }
}

static bool is_bool_arithmetic(const struct op *op)
{
    if (!op->operands.count || !has_dtype(op_operand_type(op, 0), DTYPE_I1) ||
        !is_tile(op_operand_type(op, 0)))
        return false;
    return op->opcode == OP_ADDI ||
           (op->opcode == OP_SCAN && op_body(op)->first->opcode == OP_ADDI);
}

static enum construct integer_construct(const struct op *op)
{
    const struct type *first = op->operands.count ? op_operand_type(op, 0) : NULL;

    if (is_unsigned_cast(op))
        return CONSTRUCT_UNSIGNED_CAST;
    if (is_unsigned_arithmetic(op))
        return CONSTRUCT_UNSIGNED_ARITHMETIC;
    if (is_unsigned_order(op))
        return CONSTRUCT_UNSIGNED_ORDER;
    if (is_bool_arithmetic(op))
        return CONSTRUCT_BOOL_ARITHMETIC;
    if (!first || !type_is_integer(first))
        return NO_CONSTRUCT;

    unsigned bits = dtype_bits(first->dtype);
    if (op->opcode == OP_SITOFP && !is_tile(first) && bits <= 16 &&
        has_dtype(op_result(op)->type, DTYPE_BF16))
        return CONSTRUCT_SMALL_INTEGER_TO_BF16;
    if (op->opcode == OP_SORT && bits >= 32)
        return CONSTRUCT_INTEGER_SORT;
    if (op->opcode == OP_HISTOGRAM && bits < 32)
        return CONSTRUCT_NARROW_HISTOGRAM;
    return NO_CONSTRUCT;
}

static void check_op(void *data, struct op *op)
{
    struct type_check *check = data;
    enum construct construct = integer_construct(op);

    if (op->opcode == OP_CONSTANT) /* its users have the better lines */
        return;
    if (!check->has_f64 && (check->has_f64 = needs_f64(op)))
        report_construct(check->context, CONSTRUCT_F64, op->origin, NULL);
    if (!check->has_fp8 && (check->has_fp8 = needs_fp8(op)))
        report_construct(check->context, CONSTRUCT_FP8, op->origin, NULL);
    if (construct != NO_CONSTRUCT)
        report_construct(check->context, construct, op->origin, NULL);
}

void check_types(struct context *context, struct op *kernel)
{
    op_walk(kernel, check_op, &(struct type_check){.context = context});
}
