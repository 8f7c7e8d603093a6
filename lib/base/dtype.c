#include "base/dtype.h"

#include <math.h>

#include "base/macros.h"

const struct dtype_info dtype_table[DTYPE_COUNT] = {
#define X(id, name, bits, mantissa, bias, style) \
    {name, bits, (bits + 7) / 8, mantissa, bias, style},
    DTYPE_TABLE(X)
#undef X
};

bool dtype_from_name(const char *name, size_t length, enum dtype *out_dtype)
{
    for (enum dtype dtype = 0; dtype < DTYPE_COUNT; dtype++) {
        if (strlen(dtype_name(dtype)) == length && memcmp(dtype_name(dtype), name, length) == 0) {
            *out_dtype = dtype;
            return true;
        }
    }
    return false;
}

static uint64_t sign_bit(const struct dtype_info *format)
{
    return UINT64_C(1) << (format->bits - 1);
}

static uint64_t largest_finite(const struct dtype_info *format)
{
    uint64_t all_ones = sign_bit(format) - 1;

    if (format->style == FLOAT_IEEE)
        return all_ones - (UINT64_C(1) << format->mantissa_bits);
    return format->style == FLOAT_FINITE ? all_ones - 1 : all_ones;
}

double dtype_to_double(enum dtype dtype, uint64_t bits)
{
    if (dtype == DTYPE_F64) {
        double value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    if (dtype == DTYPE_F32) {
        float value;
        memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
        return value;
    }

    const struct dtype_info *format = &dtype_table[dtype];
    bool negative = bits & sign_bit(format);
    uint64_t magnitude = bits & (sign_bit(format) - 1);
    double value;

    if (format->style == FLOAT_UZ && negative && magnitude == 0)
        return NAN;
    if (magnitude > largest_finite(format)) {
        bool infinite = format->style == FLOAT_IEEE && magnitude == largest_finite(format) + 1;
        value = infinite ? INFINITY : NAN;
    } else {
        int exponent = MAX_OF((int)(magnitude >> format->mantissa_bits), 1);
        uint64_t significand = magnitude - ((uint64_t)(exponent - 1) << format->mantissa_bits);
        value = ldexp((double)significand, exponent - format->bias - format->mantissa_bits);
    }
    return negative ? -value : value;
}

/* The encoding of a finite, positive value, as if the exponent had no upper limit. */
static uint64_t round_magnitude(const struct dtype_info *format, double value,
                                enum rounding rounding)
{
    const struct dtype_info *wide = &dtype_table[DTYPE_F64];
    uint64_t bits = dtype_load(DTYPE_F64, &value), leading_one = UINT64_C(1) << wide->mantissa_bits;
    uint64_t significand = (bits & (leading_one - 1)) | leading_one;
    int own_exponent = (int)(bits >> wide->mantissa_bits) - wide->bias;
    int exponent = MAX_OF(own_exponent, 1 - format->bias);
    int dropped = MIN_OF(wide->mantissa_bits - format->mantissa_bits + exponent - own_exponent, 63);

    /* Just under half a step, or just half if that takes a tie to the even side. */
    if (rounding == ROUND_NEAREST_EVEN)
        significand += (UINT64_C(1) << (dropped - 1)) - 1 + (significand >> dropped & 1);
    significand >>= dropped;

    /* The leading one, and a carry out of the mantissa, both add to the exponent field. */
    return ((uint64_t)(exponent + format->bias - 1) << format->mantissa_bits) + significand;
}

uint64_t dtype_round(enum dtype dtype, double value, enum rounding rounding)
{
    if (dtype == DTYPE_F64)
        return dtype_load(dtype, &value);
    if (dtype == DTYPE_F32 && rounding == ROUND_NEAREST_EVEN)
        return dtype_load(DTYPE_F32, &(float){(float)value});

    const struct dtype_info *format = &dtype_table[dtype];
    uint64_t largest = largest_finite(format);
    uint64_t overflowed = format->bits > 8 ? largest + 1 : largest;
    uint64_t magnitude = 0;

    if (isnan(value))
        return format->style == FLOAT_UZ ? sign_bit(format) : sign_bit(format) - 1;
    if (isinf(value))
        magnitude = overflowed;
    else if (value != 0)
        magnitude = MIN_OF(round_magnitude(format, fabs(value), rounding),
                           rounding == ROUND_TOWARD_ZERO ? largest : overflowed);

    bool keeps_sign = magnitude != 0 || format->style != FLOAT_UZ;
    bool negative = signbit(value);
    return magnitude | (negative & keeps_sign) * sign_bit(format); /* a branch would mispredict */
}
