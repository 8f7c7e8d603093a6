/*
 * What the vector code computes for each op, as X(type, op, value). The map kernels and the stages
 * of a pipeline are both made from these lists, and so give the same bits.
 */
#pragma once

#include <float.h>

#include "exec/kernels/variant.h"

#define F32_LIBM(name) name##f
#define F64_LIBM(name) name
#define WIDTH(T) (8 * sizeof(T##_t))

/* clang-format off */
#define FLOAT_ARITHMETIC(X, T) \
    FLOAT_COMBINERS(X, T) \
    X(T, SUBF, a - b) \
    X(T, DIVF, a / b)

#define FLOAT_SIGNS(X, T) \
    X(T, NEGF, -a) \
    X(T, ABSF, T##_LIBM(fabs)(a))

#define FLOAT_COMPARISONS(X, T) \
    X(T, OEQ, a == b) \
    X(T, OLT, a < b) \
    X(T, OLE, a <= b) \
    X(T, ONE, (a < b) | (a > b)) \
    X(T, UNE, a != b)

/* The functions of the math library that the compiler vectorises. */
#define INLINE_FUNCTIONS(X, T) \
    X(T, SQRT,       T##_LIBM(sqrt)(a)) \
    X(T, RECIPROCAL, 1 / a) \
    X(T, FABS,       T##_LIBM(fabs)(a)) \
    X(T, FLOOR,      T##_LIBM(floor)(a)) \
    X(T, CEIL,       T##_LIBM(ceil)(a)) \
    X(T, TRUNC,      T##_LIBM(trunc)(a)) \
    X(T, ROUND,      T##_LIBM(round)(a)) \
    X(T, RINT,       T##_LIBM(nearbyint)(a)) \
    X(T, RELU,       a < 0 ? 0 : a)

#define INTEGER_ARITHMETIC(X, T) \
    INTEGER_COMBINERS(X, T) \
    X(T, SUBI,  a - b) \
    X(T, SHLI,  b < WIDTH(T) ? 1U * a << b : 0) \
    X(T, SHRUI, b < WIDTH(T) ? a >> b : 0) \
    X(T, SHRSI, (T##_signed)a >> (b < WIDTH(T) ? b : (T##_t)(WIDTH(T) - 1)))

#define INTEGER_COMPARISONS(X, T) \
    X(T, EQ,  a == b) \
    X(T, NE,  a != b) \
    X(T, SLT, (T##_signed)a < (T##_signed)b) \
    X(T, SLE, (T##_signed)a <= (T##_signed)b) \
    X(T, ULT, a < b) \
    X(T, ULE, a <= b)
/* clang-format on */

/* Against a bound like this, as in a ReLU, the CPU's own maximum is right. */
ALWAYS_INLINE bool is_plain_bound(float bound)
{
    return !isnan(bound) && F32_bits(bound) != F32_bits(-0.0F);
}

ALWAYS_INLINE bool has_exact_reciprocal(float value)
{
    return F32_bits(value) << (32 - (FLT_MANT_DIG - 1)) == 0 && isnormal(value);
}

/* To the nearest, and a tie to the even one. */
ALWAYS_INLINE uint32_t round_off(uint32_t bits, unsigned dropped)
{
    return (bits + (1U << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
}

#define BF16_NAN 0x7fffU

ALWAYS_INLINE uint32_t F32_to_bf16(float value)
{
    return isnan(value) ? BF16_NAN : round_off(F32_bits(value), 16);
}

#define DEFINE_SATURATION(T)                                                              \
    ALWAYS_INLINE int32_t T##_to_i32(T##_t value)                                         \
    {                                                                                     \
        bool is_high = value >= 0x1p31F, is_low = value <= -0x1p31F;                      \
        int32_t inside = (int32_t)(((value < 0x1p31F) & (value > -0x1p31F)) ? value : 0); \
        return is_high ? INT32_MAX : is_low ? INT32_MIN : inside;                         \
    }

DEFINE_SATURATION(F32)
DEFINE_SATURATION(F64)
