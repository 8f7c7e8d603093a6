#include "tests/engine/variants.h"

#include <math.h>
#include <stdlib.h>

const char *const isas[3] = {"portable", "avx2", "avx512"};
static uint64_t state = 1;

const struct kernels *kernels_named(const char *isa)
{
    const struct kernels *kernels;
    struct error error;

    return kernels_select(isa, &kernels, &error) == STATUS_OK ? kernels : NULL;
}

int count_supported_isas(void)
{
    int count = 0;

    while (count < (int)COUNT_OF(isas) && kernels_named(isas[count]))
        count++;
    return count;
}

uint64_t random_element(enum dtype dtype)
{
    static const double edges[] = {0.0,     -0.0,   1,        -1,        0.5,   2.5,
                                   -3.5,    NAN,    INFINITY, -INFINITY, 65520, 0x1p31,
                                   -0x1p31, 0x1p63, 1e-40,    464,       -104,  -1e6};
    uint64_t all_ones = dtype_wrap(dtype, UINT64_MAX);
    uint64_t integer_edges[] = {0, 1, all_ones, all_ones / 2, all_ones / 2 + 1, dtype_bits(dtype)};
    bool is_float = dtype_is_float(dtype);

    switch (next_random(&state) % 3) {
    case 0:
        return is_float ? dtype_from_double(dtype, edges[next_random(&state) % COUNT_OF(edges)])
                        : integer_edges[next_random(&state) % COUNT_OF(integer_edges)] & all_ones;
    case 1:
        return is_float
                   ? dtype_from_double(dtype, (double)random_between(&state, -90000, 90000) / 8191)
                   : (uint64_t)random_between(&state, -9, 70) & all_ones;
    default:
        return next_random(&state) & all_ones;
    }
}

char *new_tile(enum dtype dtype, size_t count, uint64_t (*element)(enum dtype))
{
    char *tile = malloc(count * dtype_size(dtype));

    for (size_t i = 0; i < count; i++)
        dtype_store(dtype, tile + i * dtype_size(dtype), element(dtype));
    return tile;
}

uint64_t element_of(enum dtype dtype, const char *tile, size_t index)
{
    return dtype_load(dtype, tile + index * dtype_size(dtype));
}
