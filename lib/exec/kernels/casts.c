/* Conversions. The narrow floats go to and from f32 only; lowering makes the other routes. */
#include "exec/kernels/arithmetic.h"
#include "exec/kernels/registers.h"

typedef uint16_t F16_t, BF16_t;
typedef uint8_t F8E4M3FN_t, F8E5M2_t, F8E4M3FNUZ_t, F8E5M2FNUZ_t;

struct format {
    unsigned bits, mantissa_bits, bias;
    enum float_style style;
};

/* The dtype table again, where the compiler can fold it into each loop. */
static const struct format formats[] = {
#define X(id, name, bits, mantissa_bits, bias, style) {bits, mantissa_bits, bias, style},
    DTYPE_TABLE(X)
#undef X
};

enum {
    F32_MANTISSA_BITS = 23,
    F32_BIAS = 127,
    F32_INFINITY = 0x7f800000,
    F32_NAN = 0x7fc00000,
};

ALWAYS_INLINE uint32_t sign_of(struct format format)
{
    return 1U << (format.bits - 1);
}

ALWAYS_INLINE uint32_t largest_of(struct format format)
{
    uint32_t reserved =
        format.style == FLOAT_IEEE ? 1U << format.mantissa_bits : format.style == FLOAT_FINITE;

    return sign_of(format) - 1 - reserved;
}

/* What to add to a format's exponent field, once that is in the place of an f32's. */
ALWAYS_INLINE uint32_t rebias(struct format format)
{
    return (F32_BIAS - format.bias) << F32_MANTISSA_BITS;
}

ALWAYS_INLINE float decode(uint32_t bits, struct format format)
{
    unsigned shift = F32_MANTISSA_BITS - format.mantissa_bits;
    uint32_t magnitude = bits & (sign_of(format) - 1);
    uint32_t smallest_normal = rebias(format) + (1U << F32_MANTISSA_BITS);
    uint32_t subnormal = F32_bits(F32_from_bits(smallest_normal + (magnitude << shift)) -
                                  F32_from_bits(smallest_normal));
    uint32_t wide =
        magnitude >> format.mantissa_bits ? rebias(format) + (magnitude << shift) : subnormal;
    bool is_infinite = format.style == FLOAT_IEEE && magnitude == largest_of(format) + 1;
    bool is_nan =
        format.style == FLOAT_UZ ? bits == sign_of(format) : magnitude > largest_of(format);

    wide = is_infinite ? F32_INFINITY : is_nan ? F32_NAN : wide;
    return F32_from_bits(wide | (bits & sign_of(format)) << (32 - format.bits));
}

ALWAYS_INLINE uint32_t encode(float value, struct format format)
{
    unsigned shift = F32_MANTISSA_BITS - format.mantissa_bits;
    uint32_t wide = F32_bits(fabsf(value)), sign = F32_bits(value) >> 31 << (format.bits - 1);
    uint32_t limit = largest_of(format) + (format.bits > 8);

    /* Adding a number whose last place is the format's smallest step does the rounding. */
    uint32_t rounder = rebias(format) + ((shift + 1) << F32_MANTISSA_BITS);
    uint32_t subnormal = F32_bits(fabsf(value) + F32_from_bits(rounder)) - rounder;
    bool is_normal = wide >= rebias(format) + (1U << F32_MANTISSA_BITS);
    uint32_t magnitude = is_normal ? round_off(wide - rebias(format), shift) : subnormal;

    magnitude = magnitude < limit ? magnitude : limit;
    sign = format.style == FLOAT_UZ && magnitude == 0 ? 0 : sign;
    return wide > F32_INFINITY ? sign_of(format) - (format.style != FLOAT_UZ) : sign | magnitude;
}

ALWAYS_INLINE int64_t saturate_to_i64(double value)
{
    int64_t inside = (int64_t)(fabs(value) < 0x1p63 ? value : 0);

    return value >= 0x1p63 ? INT64_MAX : value <= -0x1p63 ? INT64_MIN : inside;
}

/* X(op, from, to, value) */
/* clang-format off */
#define RESIZES(X, narrow, wide) \
    X(EXTSI, narrow, wide, (narrow##_signed)a) \
    X(EXTUI, narrow, wide, a) \
    X(TRUNCI, wide, narrow, a)

#define INTEGER_CASTS(X, T) \
    X(EXTUI, I1, T, a) \
    X(SITOFP, T, F32, (T##_signed)a) \
    X(SITOFP, T, F64, (T##_signed)a) \
    X(UITOFP, T, F32, a) \
    X(UITOFP, T, F64, a)

#define MINIFLOAT_CASTS(X, T) \
    X(EXTF, T, F32, decode(a, formats[DTYPE_##T])) \
    X(TRUNCF, F32, T, encode(a, formats[DTYPE_##T]))

#define CASTS(X) \
    RESIZES(X, I8, I16) RESIZES(X, I8, I32) RESIZES(X, I8, I64) \
    RESIZES(X, I16, I32) RESIZES(X, I16, I64) RESIZES(X, I32, I64) \
    INTEGER_CASTS(X, I8) INTEGER_CASTS(X, I16) INTEGER_CASTS(X, I32) INTEGER_CASTS(X, I64) \
    MINIFLOAT_CASTS(X, F8E4M3FN) MINIFLOAT_CASTS(X, F8E5M2) \
    MINIFLOAT_CASTS(X, F8E4M3FNUZ) MINIFLOAT_CASTS(X, F8E5M2FNUZ) \
    X(UITOFP, I1, F32, a) \
    X(FPTOSI, F32, I32, F32_to_i32(a)) \
    X(FPTOSI, F64, I32, F64_to_i32(a)) \
    X(FPTOSI, F32, I64, saturate_to_i64(a)) \
    X(FPTOSI, F64, I64, saturate_to_i64(a)) \
    X(EXTF, F32, F64, a) \
    X(TRUNCF, F64, F32, a) \
    X(EXTF, BF16, F32, F32_from_bits((uint32_t)a << 16)) \
    X(TRUNCF, F32, BF16, F32_to_bf16(a))

#define DEFINE_CAST(op, from, to, value) DEFINE_UNARY(op##_##from##_##to, from##_t, to##_t, value)
#define CAST_ROW(op, from, to, value) {OP_##op, 0, DTYPE_##from, DTYPE_##to, op##_##from##_##to},
/* clang-format on */

/* NOLINTNEXTLINE(bugprone-signed-char-misuse, cert-str34-c): an i8 is a number */
CASTS(DEFINE_CAST)

#ifdef f16_to_f32
/* The compiler does not vectorise f16 conversions by itself. */
#define DEFINE_HALF_CAST(name, from, to, In, Out, convert)                                    \
    static void name(void *out, const void *as, const void *bs, const void *cs, size_t count, \
                     unsigned fixed)                                                          \
    {                                                                                         \
        const size_t whole = count / VECTOR_LANES;                                            \
        (void)bs, (void)cs, (void)fixed;                                                      \
        for (size_t i = 0; i < whole; i++)                                                    \
            ((Out *)out)[i] = convert(((const In *)as)[i]);                                   \
        for (size_t i = whole * VECTOR_LANES; i < count; i++)                                 \
            ((to *)out)[i] = (convert((In){((const from *)as)[i]}))[0];                       \
    }

DEFINE_HALF_CAST(EXTF_F16_F32, I16_t, I32_t, halves, unaligned_vector, f16_to_f32)
DEFINE_HALF_CAST(TRUNCF_F32_F16, I32_t, I16_t, unaligned_vector, halves, f32_to_f16)
#else
MINIFLOAT_CASTS(DEFINE_CAST, F16)
#endif

const struct map_row VARIANT(cast_maps)[] = {CASTS(CAST_ROW) MINIFLOAT_CASTS(CAST_ROW, F16){0}};
