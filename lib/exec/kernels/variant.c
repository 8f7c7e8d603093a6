#include "exec/kernels/variant.h"

const struct kernels VARIANT(kernels) = {
    .name = VARIANT_NAME,
    .maps = {VARIANT(integer_maps), VARIANT(float_maps), VARIANT(cast_maps), VARIANT(math_maps)},
    .lines = VARIANT(lines),
    .dots = VARIANT(dots),
    .dot_of_i8 = VARIANT(dot_of_i8),
    .moves = VARIANT(moves),
    .gathers = VARIANT(gathers),
    .stream = VARIANT(stream),
    .lanes = &VARIANT(lanes),
    .pipeline = &VARIANT(pipeline),
};
