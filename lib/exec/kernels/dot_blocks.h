/* What the matrix products share. A block of the result stays in registers for the whole of K. */
#pragma once

#include "base/macros.h"
#include "exec/kernels/variant.h"

enum {
    STRIP_BYTES = 4 * VECTOR_BYTES
};

/* For any type, one row of a strip of columns at a time. */
#define DEFINE_DOT(name, In, T, multiply_add)                                                \
    ALWAYS_INLINE void name##_strip(T##_t *out, const In *as, const In *bs, const T##_t *cs, \
                                    size_t k, size_t n, size_t width)                        \
    {                                                                                        \
        T##_t sums[STRIP_BYTES / sizeof(T##_t)];                                             \
        memcpy(sums, cs, width * sizeof *sums);                                              \
        for (size_t step = 0; step < k; step++) {                                            \
            FOR_LANES(i, width)                                                              \
            {                                                                                \
                T##_t a = as[step], b = bs[step * n + i], c = sums[i];                       \
                sums[i] = (multiply_add);                                                    \
            }                                                                                \
        }                                                                                    \
        memcpy(out, sums, width * sizeof *sums);                                             \
    }                                                                                        \
    static void name(void *outs, const void *as, const void *bs, const void *cs, size_t m,   \
                     size_t k, size_t n, struct lookahead *lookahead)                        \
    {                                                                                        \
        const size_t full = STRIP_BYTES / sizeof(T##_t);                                     \
        for (size_t column = 0; column < n; column += full) {                                \
            for (size_t row = 0; row < m; row++) {                                           \
                T##_t *out = (T##_t *)outs + row * n + column;                               \
                const In *a = (const In *)as + row * k, *b = (const In *)bs + column;        \
                const T##_t *c = (const T##_t *)cs + row * n + column;                       \
                lookahead_fetch(lookahead, 1);                                               \
                if (n - column >= full)                                                      \
                    name##_strip(out, a, b, c, k, n, full);                                  \
                else                                                                         \
                    name##_strip(out, a, b, c, k, n, n - column);                            \
            }                                                                                \
        }                                                                                    \
    }

#if VECTOR_BYTES > 16 || defined(__aarch64__)
#define HAS_DOT_BLOCKS

enum {
    LANES = VECTOR_BYTES / sizeof(float),
    /* With a row of B and an element of A, these fill the 32 or 16 vector registers. */
    BLOCK_ROWS = 6,
    BLOCK_VECTORS = VECTOR_BYTES == 32 ? 2 : 4,
    STEPS_PER_LINE = 8, /* of the lookahead */
};

#if VECTOR_BYTES == 64
#include <immintrin.h>

typedef __m512 vector;
#define vector_splat _mm512_set1_ps
#define vector_fma _mm512_fmadd_ps
#define vector_add_pairs(a, b, sums) \
    (vector) _mm512_add_epi32(_mm512_madd_epi16((__m512i)(a), (__m512i)(b)), (__m512i)(sums))
#define vector_load _mm512_loadu_ps
#define vector_store _mm512_storeu_ps
#define first_lanes(count) ((__mmask16)((1U << (count)) - 1))
#define vector_load_first(from, count) _mm512_maskz_loadu_ps(first_lanes(count), from)
#define vector_store_first(to, value, count) _mm512_mask_storeu_ps(to, first_lanes(count), value)

/* VNNI is of too little use elsewhere for a variant of its own. */
#define has_quads() __builtin_cpu_supports("avx512vnni")
#define QUAD_OFFSET 128 /* it takes the bytes of B without a sign */

ALWAYS_INLINE vector vector_add_quads(vector a, vector b, vector sums)
{
    __asm__("vpdpbusd %1, %2, %0" : "+v"(sums) : "v"(a), "v"(b));
    return sums;
}

#elif VECTOR_BYTES == 32
#include <immintrin.h>

typedef __m256 vector;
#define vector_splat _mm256_set1_ps
#define vector_fma _mm256_fmadd_ps
#define vector_add_pairs(a, b, sums) \
    (vector) _mm256_add_epi32(_mm256_madd_epi16((__m256i)(a), (__m256i)(b)), (__m256i)(sums))
#define vector_load _mm256_loadu_ps
#define vector_store _mm256_storeu_ps
#define first_lanes(count) \
    _mm256_cmpgt_epi32(_mm256_set1_epi32((int)(count)), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7))
#define vector_load_first(from, count) _mm256_maskload_ps(from, first_lanes(count))
#define vector_store_first(to, value, count) _mm256_maskstore_ps(to, first_lanes(count), value)

#else
#include <arm_neon.h>
#include <sys/auxv.h>

typedef float32x4_t vector;
#define vector_splat vdupq_n_f32
#define vector_fma(a, b, c) vfmaq_f32(c, a, b)
#define vector_load vld1q_f32
#define vector_store vst1q_f32
#define vector_store_first(to, value, count) memcpy(to, &(value), (count) * sizeof(float))

ALWAYS_INLINE vector vector_load_first(const float *from, size_t count)
{
    vector first = vector_splat(0);

    memcpy(&first, from, count * sizeof *from);
    return first;
}

ALWAYS_INLINE vector vector_add_pairs(vector a, vector b, vector sums)
{
    const int16x8_t x = (int16x8_t)a, y = (int16x8_t)b;

    return (vector)vaddq_u32(
        (uint32x4_t)sums,
        (uint32x4_t)vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y)));
}

#define has_quads() (getauxval(AT_HWCAP) & HWCAP_ASIMDDP)
#define QUAD_OFFSET 0

ALWAYS_INLINE vector vector_add_quads(vector a, vector b, vector sums)
{
    __asm__(".arch armv8.2-a+dotprod\n sdot %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(a), "w"(b));
    return sums;
}
#endif

#ifndef has_quads
#define has_quads() false
#define QUAD_OFFSET 0
#define vector_add_quads vector_add_pairs
#endif

typedef uint32_t integers __attribute__((vector_size(VECTOR_BYTES)));

#define UNROLLED _Pragma("GCC unroll 8")

/* What each float of A and B stands for. */
enum product {
    OF_FLOATS,
    OF_PAIRS, /* two i16 that follow each other along K */
    OF_QUADS, /* four i8; those of B have QUAD_OFFSET added */
};

/* A strip of columns. If `ragged` is not 0, it is that many columns, less than one vector. */
struct strip {
    float *out;
    const float *a, *b, *c;
    size_t steps, ragged;
    size_t a_row, b_row, n; /* from one row to the next */
    enum product product;
    const uint32_t *excess; /* by row: what QUAD_OFFSET adds to its sums */
    struct lookahead *lookahead;
};

ALWAYS_INLINE vector load(const float *from, size_t ragged)
{
    return ragged ? vector_load_first(from, ragged) : vector_load(from);
}

ALWAYS_INLINE vector multiply_add(enum product product, vector a, vector b, vector sums)
{
    if (product == OF_FLOATS)
        return vector_fma(a, b, sums);
    if (product == OF_PAIRS)
        return vector_add_pairs(a, b, sums);
    return vector_add_quads(a, b, sums);
}

ALWAYS_INLINE void multiply_block(struct strip strip, size_t first, size_t rows, size_t vectors)
{
    const float *a = strip.a + first * strip.a_row, *b = strip.b;
    vector sums[BLOCK_ROWS][BLOCK_VECTORS], row_of_b[BLOCK_VECTORS];

    lookahead_fetch(strip.lookahead, strip.steps / STEPS_PER_LINE);
    UNROLLED for (size_t r = 0; r < rows; r++)
    {
        UNROLLED for (size_t v = 0; v < vectors; v++) sums[r][v] =
            load(strip.c + (first + r) * strip.n + v * LANES, strip.ragged);
    }
    _Pragma("GCC unroll 2") for (size_t step = 0; step < strip.steps; step++, b += strip.b_row)
    {
        UNROLLED for (size_t v = 0; v < vectors; v++) row_of_b[v] =
            load(b + v * LANES, strip.ragged);
        UNROLLED for (size_t r = 0; r < rows; r++)
        {
            vector element = vector_splat(a[r * strip.a_row + step]);
            UNROLLED for (size_t v = 0; v < vectors; v++) sums[r][v] =
                multiply_add(strip.product, element, row_of_b[v], sums[r][v]);
        }
    }
    UNROLLED for (size_t r = 0; r < rows; r++)
    {
        UNROLLED for (size_t v = 0; v < vectors; v++)
        {
            float *to = strip.out + (first + r) * strip.n + v * LANES;
            if (strip.product == OF_QUADS && QUAD_OFFSET)
                sums[r][v] = (vector)((integers)sums[r][v] - strip.excess[first + r]);
            if (strip.ragged)
                vector_store_first(to, sums[r][v], strip.ragged);
            else
                vector_store(to, sums[r][v]);
        }
    }
}

ALWAYS_INLINE void multiply_strip(struct strip strip, size_t m, size_t vectors)
{
    size_t row = 0;

    /* Two blocks of 4 are quicker than one of 6 and one of 2. */
    for (; m - row >= BLOCK_ROWS && m - row != 8; row += BLOCK_ROWS)
        multiply_block(strip, row, BLOCK_ROWS, vectors);
    for (; m - row >= 4; row += 4)
        multiply_block(strip, row, 4, vectors);
    for (; row < m; row++)
        multiply_block(strip, row, 1, vectors);
}

/* Multiplies the widest strip that `columns` hold, and returns its width. */
ALWAYS_INLINE size_t multiply_columns(struct strip strip, size_t m, size_t columns)
{
    if (columns >= BLOCK_VECTORS * LANES) {
        multiply_strip(strip, m, BLOCK_VECTORS);
        return BLOCK_VECTORS * LANES;
    }
    if (BLOCK_VECTORS > 2 && columns >= 2 * LANES) {
        multiply_strip(strip, m, 2);
        return 2 * LANES;
    }
    if (columns >= LANES) {
        multiply_strip(strip, m, 1);
        return LANES;
    }
    strip.ragged = columns;
    multiply_strip(strip, m, 1);
    return columns;
}
#endif
