/* Elementwise ops on integers, and select. */
#include "exec/kernels/variant.h"

#define WIDTH(T) (8 * sizeof(T##_t))

/*
 * No CPU here divides vectors of integers, but a double holds a 32-bit quotient exactly enough. The
 * reciprocal is a shade too large, so that a whole quotient does not fall short, and the compiler
 * hoists it for a fixed divisor.
 */
#define DEFINE_NARROW_DIVISION(T)                                                       \
    ALWAYS_INLINE T##_t T##_quotient(T##_t a, T##_t b)                                  \
    {                                                                                   \
        int32_t divisor = (T##_signed)b, is_negation = -(divisor == -1),                \
                is_zero = -(divisor == 0);                                              \
        double reciprocal =                                                             \
            (1 + 0x1p-50) / ((divisor & ~is_negation) | ((is_negation | is_zero) & 1)); \
        uint32_t quotient = (uint32_t)(int32_t)((T##_signed)a * reciprocal);            \
        return (T##_t)(((quotient ^ is_negation) - is_negation) | is_zero);             \
    }

/* NOLINTNEXTLINE(bugprone-signed-char-misuse, cert-str34-c): an i8 is a number */
DEFINE_NARROW_DIVISION(I8)
DEFINE_NARROW_DIVISION(I16)
DEFINE_NARROW_DIVISION(I32)

ALWAYS_INLINE I64_t I64_quotient(I64_t a, I64_t b)
{
    if (b == 0 || b == UINT64_MAX)
        return b ? -a : UINT64_MAX;
    return (I64_t)((int64_t)a / (int64_t)b);
}

/* clang-format off */
#define ARITHMETIC(X, T) \
    INTEGER_COMBINERS(X, T) \
    X(T, SUBI,  a - b) \
    X(T, DIVSI, T##_quotient(a, b)) \
    X(T, REMSI, a - 1U * T##_quotient(a, b) * b) \
    X(T, DIVUI, b ? a / b : (T##_t)-1) \
    X(T, REMUI, b ? a % b : a) \
    X(T, SHLI,  b < WIDTH(T) ? 1U * a << b : 0) \
    X(T, SHRUI, b < WIDTH(T) ? a >> b : 0) \
    X(T, SHRSI, (T##_signed)a >> (b < WIDTH(T) ? b : (T##_t)(WIDTH(T) - 1)))

#define COMPARISONS(X, T) \
    X(T, EQ,  a == b) \
    X(T, NE,  a != b) \
    X(T, SLT, (T##_signed)a < (T##_signed)b) \
    X(T, SLE, (T##_signed)a <= (T##_signed)b) \
    X(T, ULT, a < b) \
    X(T, ULE, a <= b)

#define DEFINE_ARITHMETIC(T, op, value) DEFINE_BINARY(op##_##T, T##_t, T##_t, value)
#define DEFINE_COMPARISON(T, test, value) DEFINE_BINARY(test##_##T, T##_t, I1_t, value)
#define DEFINE_OTHERS(unused, T) \
    DEFINE_UNARY(ABSI_##T, T##_t, T##_t, (T##_signed)a < 0 ? 0U - a : a) \
    DEFINE_UNARY(BITCAST_##T, T##_t, T##_t, a) \
    DEFINE_TERNARY(SELECT_##T, I1_t, T##_t, a ? b : c)

FOR_INTEGER_TYPES(ARITHMETIC, DEFINE_ARITHMETIC)
FOR_INTEGER_TYPES(COMPARISONS, DEFINE_COMPARISON)
FOR_INTEGER_TYPES(DEFINE_OTHERS, _)
DEFINE_BINARY(plain_high_product, I32_t, I32_t, (uint64_t)a * b >> 32)
DEFINE_BINARY(MULHIUI_I64, I64_t, I64_t, (unsigned __int128)a * b >> 64)

/* clang-format on */

#if VECTOR_BYTES == 16
#define MULHIUI_I32 plain_high_product
#define quick_DIVSI_I32 DIVSI_I32
#define quick_REMSI_I32 REMSI_I32
#else
#include <immintrin.h>

typedef uint64_t pairs __attribute__((vector_size(VECTOR_BYTES), aligned(4)));

ALWAYS_INLINE pairs multiply_evens(pairs a, pairs b)
{
#if VECTOR_BYTES == 64
    return (pairs)_mm512_mul_epu32((__m512i)a, (__m512i)b);
#else
    return (pairs)_mm256_mul_epu32((__m256i)a, (__m256i)b);
#endif
}

/* Random numbers are mostly this, by a constant. The compiler would shuffle the lanes needlessly.
 */
static void MULHIUI_I32(void *out, const void *as, const void *bs, const void *cs, size_t count,
                        unsigned fixed)
{
    const size_t lanes = sizeof(pairs) / sizeof(I32_t), whole = fixed ? count / lanes : 0;
    const pairs *row = fixed & 1 ? bs : as;
    const I32_t *factor = fixed & 1 ? as : bs;
    const pairs factors = *factor + (pairs){0};

    for (size_t i = 0; i < whole; i++)
        ((pairs *)out)[i] = multiply_evens(row[i], factors) >> 32 |
                            (multiply_evens(row[i] >> 32, factors) & ~(uint64_t)UINT32_MAX);
    if (whole * lanes < count)
        plain_high_product((pairs *)out + whole, row + whole, factor, cs, count - whole * lanes,
                           fixed ? 2 : 0);
}

/*
 * Indexes are taken apart by a positive constant d. With 2^s >= d, the top bits of a magnitude
 * times 2^(31 + s) / d, rounded up, are its exact quotient.
 */
ALWAYS_INLINE void divide(void *out, const void *as, const void *bs, size_t count, unsigned fixed,
                          bool wants_remainder)
{
    typedef int32_t numbers __attribute__((vector_size(VECTOR_BYTES), aligned(4)));
    typedef uint32_t bits __attribute__((vector_size(VECTOR_BYTES), aligned(4)));
    const size_t lanes = sizeof(numbers) / sizeof(int32_t);
    const int32_t divisor = *(const int32_t *)bs;
    const size_t whole = fixed == 2 && divisor > 1 ? count / lanes : 0;

    if (whole) {
        const int shift = 63 - __builtin_clz((unsigned)divisor - 1);
        const pairs factors = ((UINT64_C(1) << shift) - 1) / (uint64_t)divisor + 1 + (pairs){0};

        for (size_t i = 0; i < whole; i++) {
            bits a = ((const bits *)as)[i], signs = (bits)((numbers)a >> 31);
            pairs magnitudes = (pairs)((a ^ signs) - signs);
            bits quotients = (bits)(multiply_evens(magnitudes, factors) >> shift |
                                    multiply_evens(magnitudes >> 32, factors) >> shift << 32);
            quotients = (quotients ^ signs) - signs;
            ((bits *)out)[i] = wants_remainder ? a - quotients * (uint32_t)divisor : quotients;
        }
    }
    if (whole * lanes < count)
        (wants_remainder ? REMSI_I32 : DIVSI_I32)((bits *)out + whole, (const bits *)as + whole, bs,
                                                  bs, count - whole * lanes, fixed);
}

static void quick_DIVSI_I32(void *out, const void *as, const void *bs, const void *cs, size_t count,
                            unsigned fixed)
{
    (void)cs;
    divide(out, as, bs, count, fixed, false);
}

static void quick_REMSI_I32(void *out, const void *as, const void *bs, const void *cs, size_t count,
                            unsigned fixed)
{
    (void)cs;
    divide(out, as, bs, count, fixed, true);
}
#endif

/* clang-format off */
#define ARITHMETIC_ROW(T, op, value) {OP_##op, 0, DTYPE_##T, DTYPE_##T, op##_##T},
#define COMPARISON_ROW(T, test, value) {OP_CMPI, CMP_##test, DTYPE_##T, DTYPE_I1, test##_##T},
#define OTHER_ROWS(X, T) X(T, ABSI, _) X(T, BITCAST, _) X(T, SELECT, _)

const struct map_row VARIANT(integer_maps)[] = {
    {OP_DIVSI, 0, DTYPE_I32, DTYPE_I32, quick_DIVSI_I32},
    {OP_REMSI, 0, DTYPE_I32, DTYPE_I32, quick_REMSI_I32},
    FOR_INTEGER_TYPES(ARITHMETIC, ARITHMETIC_ROW)
    FOR_INTEGER_TYPES(COMPARISONS, COMPARISON_ROW)
    FOR_INTEGER_TYPES(OTHER_ROWS, ARITHMETIC_ROW)
    ARITHMETIC_ROW(I32, MULHIUI, _)
    ARITHMETIC_ROW(I64, MULHIUI, _)
    {OP_ANDI, 0, DTYPE_I1, DTYPE_I1, ANDI_I8},
    {OP_ORI, 0, DTYPE_I1, DTYPE_I1, ORI_I8},
    {OP_XORI, 0, DTYPE_I1, DTYPE_I1, XORI_I8},
    {OP_CMPI, CMP_EQ, DTYPE_I1, DTYPE_I1, EQ_I8},
    {OP_CMPI, CMP_NE, DTYPE_I1, DTYPE_I1, NE_I8},
    {0},
};
/* clang-format on */
