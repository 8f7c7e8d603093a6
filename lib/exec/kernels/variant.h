/* What the files of this folder share when they are compiled for one instruction set. */
#pragma once

#include <math.h>

#include "exec/kernels/kernels.h"

#if defined(KERNELS_AVX512)
#define VARIANT(name) name##_avx512
#define VARIANT_NAME "avx512"
#define VECTOR_BYTES 64
#elif defined(KERNELS_AVX2)
#define VARIANT(name) name##_avx2
#define VARIANT_NAME "avx2"
#define VECTOR_BYTES 32
#else
#define VARIANT(name) name##_portable
#define VARIANT_NAME "portable"
#define VECTOR_BYTES 16
#endif

extern const struct map_row VARIANT(integer_maps)[], VARIANT(float_maps)[], VARIANT(cast_maps)[],
    VARIANT(math_maps)[];
extern const struct line_row VARIANT(lines)[];
extern dot_kernel *const VARIANT(dots)[DTYPE_COUNT];
extern const struct move_kernels VARIANT(moves)[];
extern const struct gather_kernels VARIANT(gathers)[];
extern const struct lane_kernels VARIANT(lanes);
extern const struct pipeline_kernels VARIANT(pipeline);
void VARIANT(stream)(void *to, const void *from, const struct plane *plane);
dot_kernel VARIANT(dot_of_i8);

/* A loop whose lanes do not depend on each other, so that the compiler vectorises it. */
#define FOR_LANES(i, count) _Pragma("omp simd") for (size_t i = 0; i < (count); i++)

/* The C type for the bits of each dtype that has arithmetic, and the same with a sign. */
typedef uint8_t I1_t, I8_t;
typedef uint16_t I16_t;
typedef uint32_t I32_t;
typedef uint64_t I64_t;
typedef int8_t I8_signed;
typedef int16_t I16_signed;
typedef int32_t I32_signed;
typedef int64_t I64_signed;
typedef float F32_t;
typedef double F64_t;

/* Each of these defines a map_kernel that computes `value` from a, b and c. */

#define DEFINE_UNARY(name, In, Out, value)                                                    \
    static void name(void *out, const void *as, const void *bs, const void *cs, size_t count, \
                     unsigned fixed)                                                          \
    {                                                                                         \
        (void)bs, (void)cs, (void)fixed;                                                      \
        FOR_LANES(i, count)                                                                   \
        {                                                                                     \
            In a = ((const In *)as)[i];                                                       \
            ((Out *)out)[i] = (Out)(value);                                                   \
        }                                                                                     \
    }

#define DEFINE_BINARY(name, In, Out, value)                                                   \
    ALWAYS_INLINE void name##_lanes(Out *out, const In *as, const In *bs, size_t count,       \
                                    unsigned fixed)                                           \
    {                                                                                         \
        In first_a = *as, first_b = *bs;                                                      \
        FOR_LANES(i, count)                                                                   \
        {                                                                                     \
            In a = fixed & 1 ? first_a : as[i], b = fixed & 2 ? first_b : bs[i];              \
            out[i] = (Out)(value);                                                            \
        }                                                                                     \
    }                                                                                         \
    static void name(void *out, const void *as, const void *bs, const void *cs, size_t count, \
                     unsigned fixed)                                                          \
    {                                                                                         \
        (void)cs;                                                                             \
        if (count == 1)                                                                       \
            name##_lanes(out, as, bs, 1, 0);                                                  \
        else if (fixed == 0)                                                                  \
            name##_lanes(out, as, bs, count, 0);                                              \
        else if (fixed == 1)                                                                  \
            name##_lanes(out, as, bs, count, 1);                                              \
        else                                                                                  \
            name##_lanes(out, as, bs, count, 2);                                              \
    }

#define TERNARY_CASE(name, fixed)                    \
    case fixed:                                      \
        name##_lanes(out, as, bs, cs, count, fixed); \
        break;

#define DEFINE_TERNARY(name, First, In, value)                                                \
    ALWAYS_INLINE void name##_lanes(In *out, const First *as, const In *bs, const In *cs,     \
                                    size_t count, unsigned fixed)                             \
    {                                                                                         \
        First first_a = *as;                                                                  \
        In first_b = *bs, first_c = *cs;                                                      \
        FOR_LANES(i, count)                                                                   \
        {                                                                                     \
            First a = fixed & 1 ? first_a : as[i];                                            \
            In b = fixed & 2 ? first_b : bs[i], c = fixed & 4 ? first_c : cs[i];              \
            out[i] = (value);                                                                 \
        }                                                                                     \
    }                                                                                         \
    static void name(void *out, const void *as, const void *bs, const void *cs, size_t count, \
                     unsigned fixed)                                                          \
    {                                                                                         \
        switch (fixed) {                                                                      \
            TERNARY_CASE(name, 0)                                                             \
            TERNARY_CASE(name, 1)                                                             \
            TERNARY_CASE(name, 2)                                                             \
            TERNARY_CASE(name, 3)                                                             \
            TERNARY_CASE(name, 4)                                                             \
            TERNARY_CASE(name, 5)                                                             \
            TERNARY_CASE(name, 6)                                                             \
        default:                                                                              \
            break;                                                                            \
        }                                                                                     \
    }

ALWAYS_INLINE I32_t F32_bits(float value)
{
    return (union {
               float value;
               I32_t bits;
           }){value}
        .bits;
}

ALWAYS_INLINE float F32_from_bits(I32_t bits)
{
    return (union {
               I32_t bits;
               float value;
           }){bits}
        .value;
}

ALWAYS_INLINE I64_t F64_bits(double value)
{
    return (union {
               double value;
               I64_t bits;
           }){value}
        .bits;
}

ALWAYS_INLINE double F64_from_bits(I64_t bits)
{
    return (union {
               I64_t bits;
               double value;
           }){bits}
        .value;
}

/*
 * The commutative ops, which both maps and reductions use: X(T, op, value).
 * In a maximum or minimum, the first choice is `b` unless `a` wins outright. Taking it both ways
 * round and merging the bits then orders the two zeros.
 */
/* clang-format off */
#define INTEGER_COMBINERS(X, T) \
    X(T, ADDI,  a + b) \
    X(T, MULI,  1U * a * b) \
    X(T, ANDI,  a & b) \
    X(T, ORI,   a | b) \
    X(T, XORI,  a ^ b) \
    X(T, MAXSI, (T##_signed)a > (T##_signed)b ? a : b) \
    X(T, MINSI, (T##_signed)a < (T##_signed)b ? a : b) \
    X(T, MAXUI, a > b ? a : b) \
    X(T, MINUI, a < b ? a : b)

#define LARGER(T)  T##_from_bits(T##_bits(a > b ? a : b) & T##_bits(b > a ? b : a))
#define SMALLER(T) T##_from_bits(T##_bits(a < b ? a : b) | T##_bits(b < a ? b : a))

#define FLOAT_COMBINERS(X, T) \
    X(T, ADDF,     a + b) \
    X(T, MULF,     a * b) \
    X(T, MAXNUMF,  isnan(a) ? b : isnan(b) ? a : LARGER(T)) \
    X(T, MINNUMF,  isnan(a) ? b : isnan(b) ? a : SMALLER(T)) \
    X(T, MAXIMUMF, isunordered(a, b) ? a + b : LARGER(T)) \
    X(T, MINIMUMF, isunordered(a, b) ? a + b : SMALLER(T))

#define FOR_INTEGER_TYPES(LIST, X) LIST(X, I8) LIST(X, I16) LIST(X, I32) LIST(X, I64)
#define FOR_FLOAT_TYPES(LIST, X)   LIST(X, F32) LIST(X, F64)
/* clang-format on */
