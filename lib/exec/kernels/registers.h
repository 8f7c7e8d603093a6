/*
 * One vector register of a pipeline's accumulator, and the ways into it and out of it. It has a
 * lane for each 32 bits. An i1 fills its lane, and 16-bit floats lie packed in the lower half.
 */
#pragma once

#include "exec/kernels/variant.h"

#if VECTOR_BYTES > 16
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

enum {
    VECTOR_LANES = VECTOR_BYTES / sizeof(uint32_t)
};

typedef uint32_t vector __attribute__((vector_size(VECTOR_BYTES)));
typedef uint32_t unaligned_vector __attribute__((vector_size(VECTOR_BYTES), aligned(1)));
typedef uint16_t halves __attribute__((vector_size(VECTOR_BYTES / 2), aligned(1)));
typedef uint8_t bytes __attribute__((vector_size(VECTOR_BYTES / 4), aligned(1)));

#if VECTOR_BYTES == 64
#define from_lower_half(half) (vector) _mm512_castsi256_si512((__m256i)(half))
#define lower_half(whole) (halves) _mm512_castsi512_si256((__m512i)(whole))
#define widen_halves(half) (vector) _mm512_cvtepu16_epi32((__m256i)(half))
#define narrow_to_halves(whole) (halves) _mm512_cvtepi32_epi16((__m512i)(whole))
#define widen_bytes(from) (vector) _mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)(from)))
#define f16_to_f32(half) (vector) _mm512_cvtph_ps((__m256i)(half))
#define f32_to_f16(whole) (halves) _mm512_cvtps_ph((__m512)(whole), 0)
#define stream_vector(to, whole) _mm512_stream_si512((void *)(to), (__m512i)(whole))
#define stream_halves(to, half) _mm256_stream_si256((void *)(to), (__m256i)(half))

#elif VECTOR_BYTES == 32
#define from_lower_half(half) (vector) _mm256_castsi128_si256((__m128i)(half))
#define lower_half(whole) (halves) _mm256_castsi256_si128((__m256i)(whole))
#define widen_halves(half) (vector) _mm256_cvtepu16_epi32((__m128i)(half))
#define widen_bytes(from) (vector) _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)(from)))
#define f16_to_f32(half) (vector) _mm256_cvtph_ps((__m128i)(half))
#define f32_to_f16(whole) (halves) _mm256_cvtps_ph((__m256)(whole), 0)
#define stream_vector(to, whole) _mm256_stream_si256((void *)(to), (__m256i)(whole))
#define stream_halves(to, half) _mm_stream_si128((void *)(to), (__m128i)(half))

ALWAYS_INLINE halves narrow_to_halves(vector whole)
{
    return (halves)_mm_packus_epi32((__m128i)lower_half(whole),
                                    _mm256_extracti128_si256((__m256i)whole, 1));
}

#else
typedef uint64_t two_halves __attribute__((vector_size(VECTOR_BYTES)));

#define from_lower_half(half) ((vector)(two_halves){(uint64_t)(half)})
#define lower_half(whole) ((halves)((two_halves)(whole))[0])
#define stream_vector(to, whole) (*(vector *)(to) = (whole))
#define stream_halves(to, half) (*(halves *)(to) = (half))

#ifdef __aarch64__
#define widen_halves(half) (vector) vmovl_u16((uint16x4_t)(half))
#define narrow_to_halves(whole) (halves) vmovn_u32((uint32x4_t)(whole))
#define f16_to_f32(half) (vector) vcvt_f32_f16((float16x4_t)(half))
#define f32_to_f16(whole) (halves) vcvt_f16_f32((float32x4_t)(whole))

ALWAYS_INLINE vector widen_bytes(const bytes *from)
{
    return widen_halves(vget_low_u16(vmovl_u8(vcreate_u8((uint32_t)*from))));
}
#else
#define widen_halves(half) __builtin_convertvector(half, vector)
#define narrow_to_halves(whole) __builtin_convertvector(whole, halves)
#define widen_bytes(from) __builtin_convertvector(*(from), vector)
#endif
#endif

/* The lanes of two vectors, which are each below 2^16, in 16 bits. */
ALWAYS_INLINE vector pack_halves(vector a, vector b)
{
#if VECTOR_BYTES == 32
    return (vector)_mm256_permute4x64_epi64(_mm256_packus_epi32((__m256i)a, (__m256i)b), 0xd8);
#else
    const union {
        halves parts[2];
        vector whole;
    } packed = {{narrow_to_halves(a), narrow_to_halves(b)}};

    return packed.whole;
#endif
}

/* The lanes of four vectors, which are each below 2^8, as bytes. */
ALWAYS_INLINE vector pack_bytes(vector a, vector b, vector c, vector d)
{
#if VECTOR_BYTES == 64
    const __m512i mixed = _mm512_packus_epi16(_mm512_packus_epi32((__m512i)a, (__m512i)b),
                                              _mm512_packus_epi32((__m512i)c, (__m512i)d));

    return (vector)_mm512_permutexvar_epi32(
        (__m512i)(vector){0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15}, mixed);
#elif VECTOR_BYTES == 32
    const __m256i mixed = _mm256_packus_epi16(_mm256_packus_epi32((__m256i)a, (__m256i)b),
                                              _mm256_packus_epi32((__m256i)c, (__m256i)d));

    return (vector)_mm256_permutevar8x32_epi32(mixed, (__m256i)(vector){0, 4, 1, 5, 2, 6, 3, 7});
#elif defined(__aarch64__)
    return (vector)vuzp1q_u8((uint8x16_t)vuzp1q_u16((uint16x8_t)a, (uint16x8_t)b),
                             (uint8x16_t)vuzp1q_u16((uint16x8_t)c, (uint16x8_t)d));
#else
#define AS_BYTES(whole) (uint32_t) __builtin_convertvector(whole, bytes)
    return (vector){AS_BYTES(a), AS_BYTES(b), AS_BYTES(c), AS_BYTES(d)};
#endif
}

ALWAYS_INLINE bool has_any_lane(vector lanes)
{
#if VECTOR_BYTES == 64
    return _mm512_test_epi32_mask((__m512i)lanes, (__m512i)lanes);
#elif VECTOR_BYTES == 32
    return !_mm256_testz_si256((__m256i)lanes, (__m256i)lanes);
#else
    return ((two_halves)lanes)[0] | ((two_halves)lanes)[1];
#endif
}

ALWAYS_INLINE vector chosen(vector condition, vector a, vector b)
{
    const vector is_off = (vector)(condition == 0);

    return (a & ~is_off) | (b & is_off);
}

/* Each lane takes the one at its place in `low` and then `high`, modulo their length. */
#if __has_builtin(__builtin_shuffle) && (VECTOR_BYTES > 16 || defined(__aarch64__))
#define HAS_QUICK_LOOK_UP
#define look_up(low, high, places) __builtin_shuffle(low, high, places)
#endif

/* Of two vectors, with constant places. */
#if __has_builtin(__builtin_shufflevector)
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (__typeof__(a)){__VA_ARGS__})
#endif

#define FOUR_ALTERNATE(first) (first), (first) + 2, (first) + 4, (first) + 6
#define EIGHT_ALTERNATE(first) FOUR_ALTERNATE(first), FOUR_ALTERNATE((first) + 8)

/*
 * mixed_alternates() takes every second lane of `low` and then `high`, from the constant `first`
 * on, in an order that unmixed() puts right. AVX2 is slow to cross the middle of a register, and
 * this way what is computed from several such vectors crosses it once.
 */
#if VECTOR_BYTES == 64
#define mixed_alternates(low, high, first) \
    SHUFFLE(low, high, EIGHT_ALTERNATE(first), EIGHT_ALTERNATE((first) + 16))
#define unmixed(lanes) (lanes)
#elif VECTOR_BYTES == 32
#define mixed_alternates(low, high, first) \
    (vector) _mm256_shuffle_ps((__m256)(low), (__m256)(high), (first) ? 0xdd : 0x88)
#define unmixed(lanes) (vector) _mm256_permute4x64_epi64((__m256i)(lanes), 0xd8)
#else
#define mixed_alternates(low, high, first) SHUFFLE(low, high, FOUR_ALTERNATE(first))
#define unmixed(lanes) (lanes)
#endif

typedef uint64_t pairs __attribute__((vector_size(VECTOR_BYTES), aligned(4)));

/* The products of the even lanes. The compiler would multiply all 64 bits. */
ALWAYS_INLINE pairs multiply_evens(pairs a, pairs b)
{
#if VECTOR_BYTES == 64
    return (pairs)_mm512_mul_epu32((__m512i)a, (__m512i)b);
#elif VECTOR_BYTES == 32
    return (pairs)_mm256_mul_epu32((__m256i)a, (__m256i)b);
#elif defined(__aarch64__)
    return (pairs)vmull_u32(vmovn_u64((uint64x2_t)a), vmovn_u64((uint64x2_t)b));
#else
    return (a & UINT32_MAX) * (b & UINT32_MAX);
#endif
}

ALWAYS_INLINE vector high_products(vector a, vector b)
{
    return (vector)(multiply_evens((pairs)a, (pairs)b) >> 32 |
                    (multiply_evens((pairs)a >> 32, (pairs)b >> 32) & ~(uint64_t)UINT32_MAX));
}
