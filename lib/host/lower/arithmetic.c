/*
 * Floats narrower than f32 are computed in f32 and rounded back after each op. That rounds
 * correctly for + - * / and sqrt, since f32 has more than twice their precision.
 */
#include "host/lower/lower.h"
#include "ir/eval.h"
#include "ir/mathlib.h"

static bool is_narrow_float(enum dtype dtype)
{
    return dtype_is_float(dtype) && dtype_bits(dtype) < 32;
}

static void widen_operands(struct builder *builder, struct op *op)
{
    for (size_t i = 0; i < op->operands.count; i++) {
        if (is_narrow_float(op_operand_type(op, i)->dtype))
            op->operands.items[i] = build_cast(builder, OP_EXTF, op_operand(op, i), DTYPE_F32);
    }
}

/* Has `op` compute its result as `wide`, and adds the cast back to what its users expect. */
static void widen_result(struct context *context, struct op *op, enum opcode cast, enum dtype wide)
{
    struct value *result = op_result(op);
    struct builder after = {context, op->block, op->next, op->origin};

    if (result->type->dtype == wide)
        return;
    op->results.count = 0;
    struct value *computed =
        op_add_result(context, op, type_tile(context, wide, &result->type->shape));
    result->replacement = build_cast(&after, cast, computed, result->type->dtype);
}

static void widen(struct builder *builder, struct op *op)
{
    widen_operands(builder, op);
    if (is_narrow_float(op_result(op)->type->dtype))
        widen_result(builder->context, op, OP_TRUNCF, DTYPE_F32);
}

static void lower_math(struct builder *builder, struct op *op)
{
    const char *name = op->opcode == OP_EXTERN ? attr_find(op->attrs, "symbol")->text : op_name(op);
    int64_t function = 0;

    mathlib_find(name, &function);
    op->opcode = OP_HOST_MATH;
    op->attrs = NULL;
    op_set_integer(builder->context, op, "function", function);
    if (function != MATH_NEXTAFTER && function != MATH_AS_INTEGER && function != MATH_AS_FLOAT)
        widen(builder, op);
}

static void lower_clamp(struct builder *builder, struct op *op)
{
    bool keeps_nan = op_integer(op, "propagateNan", false);

    widen(builder, op);
    op->operands.items[0] = build_binary(builder, keeps_nan ? OP_MAXIMUMF : OP_MAXNUMF,
                                         op_operand(op, 0), op_operand(op, 1));
    op->operands.items[1] = op_operand(op, 2);
    op->operands.count = 2;
    op->opcode = keeps_nan ? OP_MINIMUMF : OP_MINNUMF;
}

/* "Greater" becomes "less", with the operands swapped. */
static void lower_compare(struct builder *builder, struct op *op)
{
    static const uint8_t mirrors[][CMPF_TRUE + 1] = {
        {[CMP_SGT] = CMP_SLT, [CMP_SGE] = CMP_SLE, [CMP_UGT] = CMP_ULT, [CMP_UGE] = CMP_ULE},
        {[CMPF_OGT] = CMPF_OLT,
         [CMPF_OGE] = CMPF_OLE,
         [CMPF_UGT] = CMPF_ULT,
         [CMPF_UGE] = CMPF_ULE},
    };
    uint8_t mirror = mirrors[op->opcode == OP_CMPF][op_integer(op, "predicate", 0)];

    widen_operands(builder, op);
    if (!mirror)
        return;
    struct value *first = op_operand(op, 0);
    op->operands.items[0] = op_operand(op, 1);
    op->operands.items[1] = first;
    op_set_integer(builder->context, op, "predicate", mirror);
}

static struct value *resize_integer(struct builder *builder, struct value *value, enum dtype dtype)
{
    bool grows = dtype_bits(dtype) > dtype_bits(value->type->dtype);

    return build_cast(builder, grows ? OP_EXTSI : OP_TRUNCI, value, dtype);
}

static struct value *resize_float(struct builder *builder, struct value *value, enum dtype dtype)
{
    if (is_narrow_float(value->type->dtype))
        value = build_cast(builder, OP_EXTF, value, DTYPE_F32);
    return build_cast(builder, dtype == DTYPE_F64 ? OP_EXTF : OP_TRUNCF, value, dtype);
}

/* By way of f32 only where that cannot round twice: f16 overflows before f32 loses a bit. */
static void lower_integer_to_float(struct builder *builder, struct op *op)
{
    if (dtype_bits(op_operand_type(op, 0)->dtype) <= 16 || op_result(op)->type->dtype != DTYPE_BF16)
        widen(builder, op);
}

/* An i8 or an i16, with a sign or without, is the low bits of the i32. */
static void lower_float_to_integer(struct builder *builder, struct op *op)
{
    enum dtype dtype = op_result(op)->type->dtype;

    widen_operands(builder, op);
    if (dtype == DTYPE_I8 || dtype == DTYPE_I16) {
        op->opcode = OP_FPTOSI;
        widen_result(builder->context, op, OP_TRUNCI, DTYPE_I32);
    }
}

/* hf32 keeps 11 bits of an f32's mantissa. Ties round to even, and a NaN stays one. */
static struct value *round_to_hf32(struct builder *builder, struct value *tile)
{
    const uint32_t dropped = 23 - 11, last_place = 1U << dropped;
    struct value *bits = build_cast(builder, OP_BITCAST, tile, DTYPE_I32);
    struct value *is_odd =
        build_with(builder, OP_ANDI, build_with(builder, OP_SHRUI, bits, dropped), 1);

    bits = build_with(builder, OP_ADDI, build_binary(builder, OP_ADDI, bits, is_odd),
                      last_place / 2 - 1);
    bits = build_with(builder, OP_ANDI, bits, ~(last_place - 1));
    return build(builder, OP_SELECT, tile->type,
                 build_compare(builder, OP_CMPF, CMPF_UNO, tile, tile), tile,
                 build_cast(builder, OP_BITCAST, bits, DTYPE_F32));
}

/* The kernels multiply types of 32 and 64 bits, and i8. */
static void lower_dot(struct builder *builder, struct op *op)
{
    bool is_float = type_is_float(op_result(op)->type);
    enum dtype wide = is_float ? DTYPE_F32 : DTYPE_I32;

    for (size_t i = 0; i < 3; i++) {
        if (dtype_bits(op_operand_type(op, i)->dtype) == 64)
            wide = op_operand_type(op, i)->dtype;
    }

    for (size_t i = 0; i < 2 && op_integer(op, "inputPrecision", 0) == PRECISION_HF32; i++) {
        if (op_operand_type(op, i)->dtype == DTYPE_F32)
            op->operands.items[i] = round_to_hf32(builder, op_operand(op, i));
    }

    bool is_short = wide == DTYPE_I32 && dtype_bits(op_operand_type(op, 0)->dtype) <= 8 &&
                    dtype_bits(op_operand_type(op, 1)->dtype) <= 8;
    for (size_t i = 0; i < 3; i++) {
        enum dtype dtype = is_short && i < 2 ? DTYPE_I8 : wide;
        struct value *operand = op_operand(op, i);
        /* Next to its maker, a load is widened as it is read, and a loop's invariant only once. */
        struct builder early = i < 2 && operand->op && operand->op->next
                                   ? builder_before(builder->context, operand->op->next)
                                   : *builder;
        op->operands.items[i] = is_float ? resize_float(&early, operand, dtype)
                                         : resize_integer(&early, operand, dtype);
    }
    widen_result(builder->context, op, is_float ? OP_TRUNCF : OP_TRUNCI, wide);
}

static void lower_op(void *context, struct op *op)
{
    struct builder builder = builder_before(context, op);

    switch (op->opcode) {
    case OP_EXTERN:
        lower_math(&builder, op);
        break;
    case OP_CLAMPF:
        lower_clamp(&builder, op);
        break;
    case OP_CMPI:
    case OP_CMPF:
        lower_compare(&builder, op);
        break;
    case OP_TT_BITCAST:
        op->opcode = OP_BITCAST;
        break;
    case OP_INDEX_CAST:
        op_replace(op, resize_integer(&builder, op_operand(op, 0), op_result(op)->type->dtype));
        break;
    case OP_FP_TO_FP:
    case OP_EXTF:
    case OP_TRUNCF:
        if (op->opcode != OP_FP_TO_FP || lane_op_of(op).variant == ROUND_NEAREST_EVEN)
            op_replace(op, resize_float(&builder, op_operand(op, 0), op_result(op)->type->dtype));
        break;
    case OP_SITOFP:
    case OP_UITOFP:
        lower_integer_to_float(&builder, op);
        break;
    case OP_FPTOSI:
    case OP_FPTOUI:
        lower_float_to_integer(&builder, op);
        break;
    case OP_DOT:
        lower_dot(&builder, op);
        break;
    case OP_NEGF:
    case OP_ABSF:
    case OP_SORT:
        /* These round nothing, and an fp8 infinity would come back from f32 finite. */
        if (dtype_bits(op_result(op)->type->dtype) == 16)
            widen(&builder, op);
        break;
    case OP_FMA: /* would round twice */
        break;
    default:
        if (op_is(op, MATH_LIBRARY))
            lower_math(&builder, op);
        else if (op_is(op, SAME_TYPE))
            widen(&builder, op);
    }
}

void lower_arithmetic(struct context *context, struct op *kernel)
{
    op_walk(kernel, lower_op, context);
}
