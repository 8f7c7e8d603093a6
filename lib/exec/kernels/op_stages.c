/* The stages of the elementwise ops. */
#include "exec/kernels/arithmetic.h"
#include "exec/kernels/exponentials.h"
#include "exec/kernels/stage.h"
#include "ir/mathlib.h"

/* Defines name##_of(), which computes `value` from a and b in each lane of two vectors. */
#define DEFINE_LANES(name, In, Out, value)               \
    ALWAYS_INLINE vector name##_of(vector as, vector bs) \
    {                                                    \
        const union {                                    \
            vector whole;                                \
            In lanes[VECTOR_LANES];                      \
        } first = {as}, second = {bs};                   \
        union {                                          \
            vector whole;                                \
            Out lanes[VECTOR_LANES];                     \
        } result;                                        \
        FOR_LANES(i, VECTOR_LANES)                       \
        {                                                \
            In a = first.lanes[i], b = second.lanes[i];  \
            (void)b;                                     \
            result.lanes[i] = (Out)(value);              \
        }                                                \
        return result.whole;                             \
    }

#define ALONE(k, name) name##_of(v##k, v##k)
#define DEFINE_UNARY_FORM(name)    \
    static void name(STAGE_PARAMS) \
    {                              \
        NEXT(ALONE, name);         \
    }
#define DEFINE_UNARY_STAGE(name, In, Out, value) \
    DEFINE_LANES(name, In, Out, value)           \
    DEFINE_UNARY_FORM(name)

#define AS_FIRST(k, name, T, KIND) name##_of(v##k, KIND(k, T, other))
#define AS_SECOND(k, name, T, KIND) name##_of(KIND(k, T, other), v##k)
#define DEFINE_BINARY_FORM(name, T, PLACE, KIND)      \
    static void name##_##PLACE##_##KIND(STAGE_PARAMS) \
    {                                                 \
        OPEN_##KIND(T, other, in[0]);                 \
        NEXT(PLACE, name, T, KIND);                   \
    }
#define DEFINE_BINARY_FORMS(name, T)             \
    DEFINE_BINARY_FORM(name, T, AS_FIRST, TILE)  \
    DEFINE_BINARY_FORM(name, T, AS_FIRST, FIXED) \
    DEFINE_BINARY_FORM(name, T, AS_SECOND, TILE) \
    DEFINE_BINARY_FORM(name, T, AS_SECOND, FIXED)

/* clang-format off */
#define DEFINE_F32_FORMS(KIND, op) \
    DEFINE_BINARY_FORM(op##_F32, F32, AS_FIRST, KIND) \
    DEFINE_BINARY_FORM(op##_F32, F32, AS_SECOND, KIND)
#define DEFINE_ALL_KINDS(op) F32_OPERAND_KINDS(DEFINE_F32_FORMS, op)

#define BOOLEAN_LOGIC(X, T) X(T, ANDI, a & b) X(T, ORI, a | b) X(T, XORI, a ^ b)

#define DEFINE_BINARY_OP(T, op, value) \
    DEFINE_LANES(op##_##T, T##_t, T##_t, value) DEFINE_BINARY_FORMS(op##_##T, T)
#define DEFINE_TEST(T, op, value) \
    DEFINE_LANES(op##_##T, T##_t, I32_t, value) DEFINE_BINARY_FORMS(op##_##T, T)
#define DEFINE_LOGIC(T, op, value) \
    DEFINE_LANES(op##_##T, I32_t, I32_t, value) DEFINE_BINARY_FORMS(op##_##T, T)
#define DEFINE_UNARY_OP(T, op, value) DEFINE_UNARY_STAGE(op##_##T, T##_t, T##_t, value)

/* X(op, from, to, the C types of their lanes, value) */
#define CASTS(X) \
    X(BITCAST, I32, I32, I32_t, I32_t, a) \
    X(EXTUI,   I1,  I32, I32_t, I32_t, a) \
    X(UITOFP,  I1,  F32, I32_signed, float, a) \
    X(SITOFP,  I32, F32, I32_signed, float, a) \
    X(UITOFP,  I32, F32, I32_t, float, a) \
    X(FPTOSI,  F32, I32, float, I32_t, F32_to_i32(a))
#define DEFINE_CAST(op, from, to, In, Out, value) \
    DEFINE_UNARY_STAGE(op##_##from##_##to, In, Out, value)

FLOAT_ARITHMETIC(DEFINE_BINARY_OP, F32)
DEFINE_ALL_KINDS(ADDF) DEFINE_ALL_KINDS(SUBF) DEFINE_ALL_KINDS(MULF) DEFINE_ALL_KINDS(DIVF)
FLOAT_COMPARISONS(DEFINE_TEST, F32)
FLOAT_SIGNS(DEFINE_UNARY_OP, F32)
INLINE_FUNCTIONS(DEFINE_UNARY_OP, F32)
INTEGER_ARITHMETIC(DEFINE_BINARY_OP, I32)
INTEGER_COMPARISONS(DEFINE_TEST, I32)
BOOLEAN_LOGIC(DEFINE_LOGIC, I1)
CASTS(DEFINE_CAST)
DEFINE_LANES(greater, float, float, a > b ? a : b)
DEFINE_LANES(lesser, float, float, a < b ? a : b)
DEFINE_LANES(unordered, float, I32_t, -(I32_t)isunordered(a, b))
DEFINE_LANES(larger, float, float, LARGER(F32))
DEFINE_LANES(smaller, float, float, SMALLER(F32))
DEFINE_LANES(rounded_to_bf16, float, I32_t, F32_to_bf16(a))

/* `sign` makes the bound one from below. */
#define DEFINE_BOUND(op, plain, sign)                                          \
    static void op##_by_bound(STAGE_PARAMS)                                    \
    {                                                                          \
        OPEN_FIXED(F32, other, in[0]);                                         \
        if (is_plain_bound(F32_from_bits(other[0]) * (sign)))                  \
            NEXT(AS_FIRST, plain, F32, FIXED);                                 \
        else                                                                   \
            op##_F32_AS_FIRST_FIXED(stage, ports, lane, EACH_VECTOR(KEPT, _)); \
    }

DEFINE_BOUND(MAXNUMF, greater, 1)
DEFINE_BOUND(MINNUMF, lesser, -1)

/* The reciprocal of a power of two is exact, and a product is several times as quick. */
static void divided_by_fixed(STAGE_PARAMS)
{
    const float divisor = *(const float *)ports->at[stage->in[0].port];

    if (has_exact_reciprocal(divisor)) {
        const vector other = F32_bits(1 / divisor) + (vector){0};
        NEXT(AS_FIRST, MULF_F32, F32, FIXED);
    } else {
        DIVF_F32_AS_FIRST_FIXED(stage, ports, lane, EACH_VECTOR(KEPT, _));
    }
}

/* clang-format on */

/* Most blocks have no NaN, and the rest of the rule takes three instructions. */
#define NOTE_NANS(k, block) (nans |= unordered_of(v##k, READ_F32(k, block)))
#define DEFINE_EXTREME(op, plain)                                             \
    static void op##_quickly(STAGE_PARAMS)                                    \
    {                                                                         \
        OPEN_TILE(F32, other, in[0]);                                         \
        vector nans = {0};                                                    \
        (void)(EACH_VECTOR(NOTE_NANS, other));                                \
        if (has_any_lane(nans))                                               \
            op##_F32_AS_FIRST_TILE(stage, ports, lane, EACH_VECTOR(KEPT, _)); \
        else                                                                  \
            NEXT(AS_FIRST, plain, F32, TILE);                                 \
    }

DEFINE_EXTREME(MAXNUMF, larger)
DEFINE_EXTREME(MINNUMF, smaller)

ALWAYS_INLINE vector MULHIUI_I32_of(vector a, vector b)
{
    return high_products(a, b);
}

DEFINE_BINARY_FORMS(MULHIUI_I32, I32)

/* Any dividends and any divisor, by way of the op's map kernel. */
static __attribute__((noinline)) void divide_slowly(STAGE_PARAMS)
{
    vector block[BLOCK_VECTORS] = {EACH_VECTOR(KEPT, _)};

    if (has_wide_dividend((const int32_t *)block, BLOCK_LANES))
        *ports->wide_divisions |= UINT64_C(1) << stage->link;
    stage->kernel(block, block, ports->at[stage->in[0].port], block, BLOCK_LANES, 1U << 1);
    NEXT(READ_I32, block);
}

/*
 * Indexes are small. For a below 2^24, and d above 1 and at most 2^(s + 2), the top half of a times
 * a shade more than 2^(32 + s) / d is the quotient times 2^s.
 */
ALWAYS_INLINE struct reciprocal find_reciprocal(const struct stage *stage,
                                                const struct ports *ports, int32_t divisor)
{
    struct reciprocal *known = &ports->reciprocals[stage->link];

    if (__builtin_expect(known->divisor != divisor, 0)) {
        const I32_t shift = MAX_OF(30 - __builtin_clz((I32_t)divisor - 1), 0);

        *known = (struct reciprocal){
            divisor, (I32_t)((UINT64_C(1) << (32 + shift)) / (I32_t)divisor) + 1, shift};
    }
    return *known;
}

#define QUOTIENT(k, by) (high_products(v##k, (by).factor + (vector){0}) >> (by).shift)
#define REMAINDER(k, by) (v##k - QUOTIENT(k, by) * (I32_t)(by).divisor)
#define SHIFTED(k, divisor) (v##k >> __builtin_ctz((I32_t)(divisor)))
#define MASKED(k, divisor) (v##k & ((I32_t)(divisor)-1))
#define DEFINE_DIVISION(op, RESULT, BY_POWER_OF_TWO)                                 \
    static void op##_I32(STAGE_PARAMS)                                               \
    {                                                                                \
        const int32_t divisor = *(const int32_t *)ports->at[stage->in[0].port];      \
        const vector bits = v0 | v1 | v2 | v3 | v4 | v5 | v6 | v7;                   \
        if (divisor < 2 || has_any_lane(bits & -(I32_t)MOST_EXACT_IN_F32)) {         \
            divide_slowly(stage, ports, lane, EACH_VECTOR(KEPT, _));                 \
            return;                                                                  \
        }                                                                            \
        if ((divisor & (divisor - 1)) == 0) {                                        \
            NEXT(BY_POWER_OF_TWO, divisor);                                          \
            return;                                                                  \
        }                                                                            \
        const struct reciprocal reciprocal = find_reciprocal(stage, ports, divisor); \
        NEXT(RESULT, reciprocal);                                                    \
    }

DEFINE_DIVISION(DIVSI, QUOTIENT, SHIFTED)
DEFINE_DIVISION(REMSI, REMAINDER, MASKED)

#define DEFINE_HALF_CAST(name, value)                       \
    ALWAYS_INLINE vector name##_of(vector a, vector unused) \
    {                                                       \
        (void)unused;                                       \
        return value;                                       \
    }                                                       \
    DEFINE_UNARY_FORM(name)

DEFINE_HALF_CAST(EXTF_BF16_F32, widen_halves(lower_half(a)) << 16)
DEFINE_HALF_CAST(TRUNCF_F32_BF16, from_lower_half(narrow_to_halves(rounded_to_bf16_of(a, a))))
#ifdef f16_to_f32
DEFINE_HALF_CAST(EXTF_F16_F32, f16_to_f32(lower_half(a)))
DEFINE_HALF_CAST(TRUNCF_F32_F16, from_lower_half(f32_to_f16(a)))
#endif

#define AS_CONDITION(k, T, ONE, TWO) chosen(v##k, ONE(k, T, one), TWO(k, I32, two))
#define AS_TRUE(k, T, ONE, TWO) chosen(ONE(k, T, one), v##k, TWO(k, I32, two))
#define AS_FALSE(k, T, ONE, TWO) chosen(ONE(k, T, one), TWO(k, I32, two), v##k)
#define DEFINE_SELECT_FORM(PLACE, T, ONE, TWO)               \
    static void SELECT_##PLACE##_##ONE##_##TWO(STAGE_PARAMS) \
    {                                                        \
        OPEN_##ONE(T, one, in[0]);                           \
        OPEN_##TWO(I32, two, in[1]);                         \
        NEXT(PLACE, T, ONE, TWO);                            \
    }
#define SELECT_FORM(PLACE, T, ONE, TWO) FORM(SELECT_##PLACE##_##ONE##_##TWO),
/* clang-format off */
#define SELECT_FORMS(X, PLACE, T) \
    X(PLACE, T, TILE, TILE) X(PLACE, T, FIXED, TILE) \
    X(PLACE, T, TILE, FIXED) X(PLACE, T, FIXED, FIXED)

SELECT_FORMS(DEFINE_SELECT_FORM, AS_CONDITION, I32)
SELECT_FORMS(DEFINE_SELECT_FORM, AS_TRUE, I1)
SELECT_FORMS(DEFINE_SELECT_FORM, AS_FALSE, I1)

/* The mask of a tile's edge holds in most blocks. */
static void filled_unless(STAGE_PARAMS)
{
    const unaligned_vector *conditions = BLOCK_OF(in[0]);

    if (has_any_lane((conditions[0] & conditions[1]) ^ 0x01010101U))
        SELECT_AS_TRUE_TILE_FIXED(stage, ports, lane, EACH_VECTOR(KEPT, _));
    else
        NEXT(KEPT, _);
}

#if HAS_QUICK_FMA
DEFINE_LANES(larger_magnitude, I32_signed, I32_signed, MAX_OF(a, b & INT32_MAX))
DEFINE_UNARY_OP(F32, TANH, inline_tanh(a))
DEFINE_UNARY_OP(F32, LOG, inline_log(a))
DEFINE_UNARY_OP(F32, ERF, inline_erf(a))

#define NOTE_MAGNITUDE(k, largest) ((largest) = larger_magnitude_of(largest, v##k))
#define DEFINE_EXP(function, name) \
    DEFINE_LANES(moderate_##name, float, float, name##_of_bounded(a, true)) \
    DEFINE_UNARY_STAGE(any_##name, float, float, inline_##name(a)) \
    static void function##_F32(STAGE_PARAMS) \
    { \
        vector largest = {0}; \
        (void)(EACH_VECTOR(NOTE_MAGNITUDE, largest)); \
        if (has_any_lane((vector)(largest > F32_bits(MOST_MODERATE)))) \
            any_##name(stage, ports, lane, EACH_VECTOR(KEPT, _)); \
        else \
            NEXT(ALONE, moderate_##name); \
    }

DEFINE_EXP(EXP, exp)
DEFINE_EXP(EXP2, exp2)
#endif

#define BINARY_FORMS(name) \
    {{FORM(name##_AS_FIRST_TILE), FORM(name##_AS_FIRST_FIXED)}, \
     {FORM(name##_AS_SECOND_TILE), FORM(name##_AS_SECOND_FIXED)}}
#define F32_FORM(KIND, name) [OPERAND_##KIND] = FORM(name##_##KIND),
#define KINDS_WITH(fixed, name) {FORM(name##_TILE), FORM(fixed), F32_OPERAND_KINDS(F32_FORM, name)}
#define ALL_KINDS(name) KINDS_WITH(name##_FIXED, name)
#define ALL_KINDS_ROW(op) \
    {OP_##op, 0, DTYPE_F32, DTYPE_F32, {ALL_KINDS(op##_F32_AS_FIRST), ALL_KINDS(op##_F32_AS_SECOND)}},
#define EXTREME_ROW(op) \
    {OP_##op, 0, DTYPE_F32, DTYPE_F32, \
     {{FORM(op##_quickly), FORM(op##_by_bound)}, {FORM(op##_quickly), FORM(op##_by_bound)}}},
#define BINARY_ROW(T, op, value) {OP_##op, 0, DTYPE_##T, DTYPE_##T, BINARY_FORMS(op##_##T)},
#define UNARY_ROW(T, op, value) {OP_##op, 0, DTYPE_##T, DTYPE_##T, {{FORM(op##_##T)}}},
#define MATH_ROW(T, op, value) {OP_HOST_MATH, MATH_##op, DTYPE_##T, DTYPE_##T, {{FORM(op##_##T)}}},
#define CMPF_ROW(T, op, value) {OP_CMPF, CMPF_##op, DTYPE_##T, DTYPE_I1, BINARY_FORMS(op##_##T)},
#define CMPI_ROW(T, op, value) {OP_CMPI, CMP_##op, DTYPE_##T, DTYPE_I1, BINARY_FORMS(op##_##T)},
#define CAST_ROW(op, from, to, ...) \
    {OP_##op, 0, DTYPE_##from, DTYPE_##to, {{FORM(op##_##from##_##to)}}},

/* The first row that fits an op is taken. */
const struct stage_row VARIANT(op_stages)[] = {
    EXTREME_ROW(MAXNUMF) EXTREME_ROW(MINNUMF)
    {OP_DIVF, 0, DTYPE_F32, DTYPE_F32,
     {KINDS_WITH(divided_by_fixed, DIVF_F32_AS_FIRST), ALL_KINDS(DIVF_F32_AS_SECOND)}},
    ALL_KINDS_ROW(ADDF) ALL_KINDS_ROW(SUBF) ALL_KINDS_ROW(MULF)
    FLOAT_ARITHMETIC(BINARY_ROW, F32)
    FLOAT_COMPARISONS(CMPF_ROW, F32)
    FLOAT_SIGNS(UNARY_ROW, F32)
    INLINE_FUNCTIONS(MATH_ROW, F32)
    {OP_HOST_MATH, MATH_DIV, DTYPE_F32, DTYPE_F32, BINARY_FORMS(DIVF_F32)},
    INTEGER_ARITHMETIC(BINARY_ROW, I32)
    INTEGER_COMPARISONS(CMPI_ROW, I32)
    BINARY_ROW(I32, MULHIUI, _)
    {OP_DIVSI, 0, DTYPE_I32, DTYPE_I32, {{NULL, FORM(DIVSI_I32)}}},
    {OP_REMSI, 0, DTYPE_I32, DTYPE_I32, {{NULL, FORM(REMSI_I32)}}},
    BOOLEAN_LOGIC(BINARY_ROW, I1)
    CASTS(CAST_ROW)
    CAST_ROW(EXTF, BF16, F32, _) CAST_ROW(TRUNCF, F32, BF16, _)
#ifdef f16_to_f32
    CAST_ROW(EXTF, F16, F32, _) CAST_ROW(TRUNCF, F32, F16, _)
#endif
#if HAS_QUICK_FMA
    MATH_ROW(F32, EXP, _) MATH_ROW(F32, EXP2, _) MATH_ROW(F32, TANH, _) MATH_ROW(F32, ERF, _)
    MATH_ROW(F32, LOG, _)
#endif
    {OP_SELECT, 0, DTYPE_I32, DTYPE_I32,
     {{SELECT_FORMS(SELECT_FORM, AS_CONDITION, _)},
      {FORM(SELECT_AS_TRUE_TILE_TILE), FORM(SELECT_AS_TRUE_FIXED_TILE), FORM(filled_unless),
       FORM(SELECT_AS_TRUE_FIXED_FIXED)},
      {SELECT_FORMS(SELECT_FORM, AS_FALSE, _)}}},
    {.opcode = OP_MODULE},
};
/* clang-format on */
