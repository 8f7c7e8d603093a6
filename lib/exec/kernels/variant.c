#include "exec/kernels/variant.h"

const struct kernels VARIANT(kernels) = {
    .name = VARIANT_NAME,
    .maps = {VARIANT(integer_maps), VARIANT(float_maps), VARIANT(cast_maps), VARIANT(math_maps)},
    .lines = VARIANT(lines),
    .dots = VARIANT(dots),
    .moves = VARIANT(moves),
    .add_scaled = VARIANT(add_scaled),
    .find_range = VARIANT(find_range),
};
