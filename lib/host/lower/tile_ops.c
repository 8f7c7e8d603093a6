/* Ops on whole tiles that are made of simpler ones. */
#include <math.h>

#include "host/lower/lower.h"
#include "ir/accessors.h"

struct slice slice_at(struct builder *builder, unsigned axis, int64_t start, int step)
{
    return (struct slice){axis, build_scalar(builder, DTYPE_I32, start), step};
}

static struct value *with_slice(struct builder *builder, struct value *result, struct slice slice)
{
    op_set_integer(builder->context, result->op, "axis", slice.axis);
    op_set_integer(builder->context, result->op, "step", slice.step);
    return result;
}

struct value *build_slice(struct builder *builder, struct value *tile, struct slice slice,
                          uint32_t count)
{
    struct shape shape = tile->type->shape;

    shape.extent[slice.axis] = count;
    const struct type *type = type_reshaped(builder->context, tile->type, &shape);
    return with_slice(builder, build(builder, OP_HOST_SLICE, type, tile, slice.start, NULL), slice);
}

struct value *build_insert(struct builder *builder, struct value *tile, struct slice slice,
                           struct value *part)
{
    return with_slice(builder, build(builder, OP_HOST_INSERT, tile->type, tile, part, slice.start),
                      slice);
}

/* Two tiles along `axis`: end to end, or with their elements taking turns. */
static struct value *build_pair(struct builder *builder, struct value *a, struct value *b,
                                unsigned axis, bool alternate)
{
    struct shape shape = a->type->shape;
    int64_t second_start = alternate ? 1 : shape.extent[axis];
    int step = alternate ? 2 : 1;

    shape.extent[axis] *= 2;
    struct value *pair = build(builder, OP_POISON, type_reshaped(builder->context, a->type, &shape),
                               NULL, NULL, NULL);
    pair = build_insert(builder, pair, slice_at(builder, axis, 0, step), a);
    return build_insert(builder, pair, slice_at(builder, axis, second_start, step), b);
}

static void lower_split(struct builder *builder, struct op *op)
{
    const struct shape *shape = &op_result(op)->type->shape;
    struct value *halves[2];

    for (int i = 0; i < 2; i++) {
        struct slice column = slice_at(builder, shape->rank, i, 1);
        halves[i] =
            build_reshape(builder, build_slice(builder, op_operand(op, 0), column, 1), shape);
    }
    op_replace_all(op, halves);
}

/*
 * An e2m1 nibble in the low bits of each byte, as f32. Its three magnitude bits, put at the bottom
 * of an e4m3's exponent, make a number that is 2^6 too small, subnormals included.
 */
static struct value *decode_nibbles(struct builder *builder, struct value *bytes)
{
    struct value *sign = build_with(builder, OP_SHLI, build_with(builder, OP_ANDI, bytes, 8), 4);
    struct value *rest = build_with(builder, OP_SHLI, build_with(builder, OP_ANDI, bytes, 7), 2);
    struct value *small =
        build_cast(builder, OP_BITCAST, build_binary(builder, OP_ORI, sign, rest), DTYPE_F8E4M3FN);

    return build_with(builder, OP_MULF, build_cast(builder, OP_EXTF, small, DTYPE_F32),
                      dtype_from_double(DTYPE_F32, 64));
}

static struct value *decode_data(struct builder *builder, const struct scaled_operand *side)
{
    if (side->format != DTYPE_F4E2M1FN)
        return build_cast(builder, OP_EXTF,
                          build_cast(builder, OP_BITCAST, side->data, side->format), DTYPE_F32);

    struct value *bytes = build_cast(builder, OP_BITCAST, side->data, DTYPE_I8);
    struct value *high = build_with(builder, OP_SHRUI, bytes, 4);
    return decode_nibbles(builder, build_pair(builder, bytes, high, side->packed_axis, true));
}

/* An integer scale s is e8m0: 2^(s - 127), with 255 for NaN. */
static struct value *decode_scales(struct builder *builder, struct value *scales)
{
    if (type_is_float(scales->type))
        return build_cast(builder, OP_EXTF, scales, DTYPE_F32);

    struct value *exponents = build_cast(builder, OP_EXTUI, scales, DTYPE_I32);
    struct value *bits = build_with(builder, OP_MAXUI, build_with(builder, OP_SHLI, exponents, 23),
                                    dtype_from_double(DTYPE_F32, 0x1p-127));
    struct value *is_nan = build_compare(builder, OP_CMPI, CMP_EQ, exponents,
                                         build_constant(builder, exponents->type, 255));
    struct value *nan = build_constant(builder, bits->type, dtype_from_double(DTYPE_F32, NAN));
    return build_cast(builder, OP_BITCAST, build(builder, OP_SELECT, bits->type, is_nan, nan, bits),
                      DTYPE_F32);
}

static struct value *scale_operand(struct builder *builder, const struct op *op, unsigned index)
{
    struct scaled_operand side = dot_scaled_operand(op, index);
    struct value *data = decode_data(builder, &side);

    if (!side.scale)
        return data;
    struct value *scales = decode_scales(builder, side.scale);
    if (side.k_axis < side.free_axis)
        scales = build_swapped_axes(builder, scales, side.k_axis, side.free_axis);

    /* Each scale covers a run of elements along K. */
    struct shape runs = shape_insert(&scales->type->shape, side.k_axis + 1, 1);
    scales = build_reshape(builder, scales, &runs);
    runs.extent[side.k_axis + 1] = side.shape.extent[side.k_axis] / runs.extent[side.k_axis];
    scales = build_reshape(builder, build_broadcast(builder, scales, &runs), &side.shape);
    return build_binary(builder, OP_MULF, data, scales);
}

static const struct op *maker_of(const struct value *value, enum opcode opcode)
{
    return value->op && value->op->opcode == opcode ? value->op : NULL;
}

/*
 * Triton's library swaps the two halves of an axis of length 2 as x ^ xor_sum(x), in every step of
 * a sort or a flip. Returns that as a slice, or NULL if `x` and `sums` are not the like.
 */
static struct value *swap_of(struct builder *builder, struct value *x, const struct value *sums)
{
    const struct op *spread = maker_of(sums, OP_BROADCAST);
    const struct op *kept = spread ? maker_of(op_operand(spread, 0), OP_EXPAND_DIMS) : NULL;
    const struct op *sum = kept ? maker_of(op_operand(kept, 0), OP_HOST_REDUCE) : NULL;

    if (!sum || op_operand(sum, 0) != x || op_integer(sum, "combiner", 0) != OP_XORI)
        return NULL;

    unsigned axis = (unsigned)op_integer(sum, "axis", 0);
    if (op_integer(kept, "axis", 0) != axis || x->type->shape.extent[axis] != 2)
        return NULL;
    return build_slice(builder, x, slice_at(builder, axis, 1, -1), 2);
}

static void lower_op(void *context, struct op *op)
{
    struct builder builder = builder_before(context, op);

    if (op->opcode == OP_CAT) {
        op_replace(op, build_pair(&builder, op_operand(op, 0), op_operand(op, 1), 0, false));
    } else if (op->opcode == OP_XORI) {
        struct value *swapped = swap_of(&builder, op_operand(op, 0), op_operand(op, 1));
        if (swapped)
            op_replace(op, swapped);
    } else if (op->opcode == OP_SPLIT) {
        lower_split(&builder, op);
    } else if (op->opcode == OP_DOT_SCALED) {
        struct value *a = scale_operand(&builder, op, 0), *b = scale_operand(&builder, op, 1);
        op_replace(op, build(&builder, OP_DOT, op_result(op)->type, a, b, op_operand(op, 2)));
    }
}

void lower_tile_ops(struct context *context, struct op *kernel)
{
    op_walk(kernel, lower_op, context);
}
