/*
 * The cube core keeps a matrix in fractals, the NZ layout: strips of 16 columns (32, of bytes) one
 * after another, each of them row by row.
 */
#include "host/lower/fixpipe.h"

#include "host/lower/lower.h"
#include "ir/cores.h"

struct value *build_from_fractals(struct builder *builder, struct value *tile,
                                  const struct shape *shape)
{
    const struct shape *from = &tile->type->shape;
    uint32_t strips = from->extent[0], width = from->extent[from->rank - 1];

    if (shape->rank == 2 && (from->rank == 3 || from->rank == 4) &&
        shape->extent[1] == strips * width)
        tile = build_swapped_axes(
            builder,
            build_reshape(builder, tile, &(struct shape){3, {strips, shape->extent[0], width}}), 0,
            1);
    return build_reshape(builder, tile, shape);
}

/* The IR has no operand for the slope of the other two kinds of ReLU, so it is the usual one. */
static struct value *build_relu(struct builder *builder, struct value *tile, enum fixpipe_relu relu)
{
    const double slope = relu == RELU_LEAKY ? 0.01 : 0.25;

    if (relu == RELU_NONE)
        return tile;
    if (relu == RELU_NORMAL)
        return build_with(builder, type_is_float(tile->type) ? OP_MAXIMUMF : OP_MAXSI, tile, 0);
    if (type_is_float(tile->type))
        return build_binary(
            builder, OP_MAXIMUMF, tile,
            build_with(builder, OP_MULF, tile, dtype_from_double(tile->type->dtype, slope)));
    return build_binary(builder, OP_MAXSI, tile,
                        build_with(builder, OP_DIVSI, tile, (uint64_t)(1 / slope)));
}

static struct value *build_quantised(struct builder *builder, struct value *tile, enum dtype dtype)
{
    if (dtype != DTYPE_I8 || tile->type->dtype == DTYPE_I8)
        return build_cast(builder, OP_TRUNCF, tile, dtype);
    tile = build_with(builder, OP_MAXSI, tile, (uint64_t)INT8_MIN);
    return build_cast(builder, OP_TRUNCI, build_with(builder, OP_MINSI, tile, INT8_MAX), dtype);
}

struct value *build_fixpipe_tile(struct builder *builder, const struct op *op, unsigned sub_block)
{
    struct fixpipe fixpipe = fixpipe_of(op);
    const struct type *to = op_operand_type(op, 1)->pointee;
    struct value *tile = op_operand(op, 0);

    if (fixpipe.split) {
        unsigned axis = fixpipe.split == SPLIT_COLUMNS;
        uint32_t half = tile->type->shape.extent[axis] / 2;
        tile =
            build_slice(builder, tile, slice_at(builder, axis, (int64_t)sub_block * half, 1), half);
    }
    tile = build_quantised(builder, build_relu(builder, tile, fixpipe.relu), to->dtype);

    const uint32_t *extents = tile->type->shape.extent, width = fractal_width(to->dtype);
    if (fixpipe.layout == FIXPIPE_NZ2NZ)
        tile = build_reshape(builder, tile,
                             &(struct shape){3, {extents[0], extents[1] / width, width}});
    if (fixpipe.layout != FIXPIPE_NZ2ND)
        tile = build_swapped_axes(builder, tile, 0, 1);
    return build_reshape(builder, tile, &to->shape);
}
