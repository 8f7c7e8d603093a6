#include "client/npuctl/tensor/random.h"

#include <math.h>

/* SplitMix64. */
static uint64_t next_bits(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);

    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

/* Uniform over [0, 1). */
static double next_fraction(uint64_t *state)
{
    return (double)(int64_t)(next_bits(state) >> 11) * 0x1p-53;
}

/* Marsaglia's polar method, which gives two values at a time. */
static void next_normals(uint64_t *state, double out_values[2])
{
    double x, y, square;

    do {
        x = 2 * next_fraction(state) - 1;
        y = 2 * next_fraction(state) - 1;
        square = x * x + y * y;
    } while (square >= 1 || square == 0);

    double scale = sqrt(-2 * log(square) / square);
    out_values[0] = x * scale;
    out_values[1] = y * scale;
}

static uint64_t nearest_bits(enum dtype dtype, double value)
{
    if (dtype_is_float(dtype))
        return dtype_from_double(dtype, value);

    int64_t integer = llrint(value);
    return dtype == DTYPE_I1 ? integer != 0 : (uint64_t)integer;
}

void random_fill_normal(struct tensor *tensor, uint64_t seed)
{
    uint64_t state = next_bits(&seed);
    double values[2];

    for (size_t i = 0; i < tensor->count; i++) {
        if (i % 2 == 0)
            next_normals(&state, values);
        dtype_store(tensor->dtype, tensor_element(tensor, i),
                    nearest_bits(tensor->dtype, values[i % 2]));
    }
}

static enum status fail_too_wide(enum dtype dtype, struct error *error)
{
    return error_set(error, STATUS_BAD_INPUT, "the range is wider than %s", dtype_name(dtype));
}

static enum status fail_empty(enum dtype dtype, struct error *error)
{
    return error_set(error, STATUS_BAD_INPUT,
                     "the range holds no %s; it leaves out its upper bound", dtype_name(dtype));
}

enum status random_fill_integers(struct tensor *tensor, uint64_t seed, wide_int low, wide_int high,
                                 struct error *error)
{
    enum dtype dtype = tensor->dtype;
    uint64_t state = next_bits(&seed);

    if (low >= high)
        return fail_empty(dtype, error);
    tensor->is_unsigned = high - 1 > integer_max(dtype) / 2;
    if (low < (tensor->is_unsigned ? 0 : integer_min(dtype)) || high - 1 > integer_max(dtype))
        return fail_too_wide(dtype, error);

    for (size_t i = 0; i < tensor->count; i++) {
        uint64_t offset = (unsigned __int128)(high - low) * next_bits(&state) >> 64;
        dtype_store(dtype, tensor_element(tensor, i), (uint64_t)low + offset);
    }
    return STATUS_OK;
}

/* Rounds the point that lies `fraction` of the way along a range; says if it is still inside. */
static bool pick(enum dtype dtype, double low, double high, double fraction, uint64_t *out_bits)
{
    *out_bits = dtype_from_double(dtype, low * (1 - fraction) + high * fraction);

    double value = dtype_to_double(dtype, *out_bits);
    return low <= value && value < high;
}

enum status random_fill_floats(struct tensor *tensor, uint64_t seed, double low, double high,
                               struct error *error)
{
    enum dtype dtype = tensor->dtype;
    uint64_t state = next_bits(&seed), bits;

    if (fabs(low) > float_max(dtype) || fabs(high) > float_max(dtype))
        return fail_too_wide(dtype, error);
    /* If any value is in range, one of these is, and a good share of all picks will be. */
    if (!pick(dtype, low, high, 0, &bits) && !pick(dtype, low, high, 0.5, &bits))
        return fail_empty(dtype, error);

    for (size_t i = 0; i < tensor->count;) {
        if (pick(dtype, low, high, next_fraction(&state), &bits))
            dtype_store(dtype, tensor_element(tensor, i++), bits);
    }
    return STATUS_OK;
}
