/*
 * Element types, and exact conversions between their bits and numbers.
 * "Bits" are an element's bit pattern in the low end of a uint64_t, with zeros above.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* What a float format does with its highest encodings. */
enum float_style {
    NOT_FLOAT,
    FLOAT_IEEE,    /* infinities and NaNs */
    FLOAT_FINITE,  /* no infinity; all ones is NaN */
    FLOAT_UZ,      /* no infinity; the place of negative zero holds NaN */
    FLOAT_NUMBERS, /* every encoding is a number */
};

/*
 * X(id, MLIR's name, bits, mantissa bits, exponent bias, style).
 * A row's position is stored in blobs and travels on the wire: only append.
 */
#define DTYPE_TABLE(X)                                    \
    X(I1, "i1", 1, 0, 0, NOT_FLOAT)                       \
    X(I8, "i8", 8, 0, 0, NOT_FLOAT)                       \
    X(I16, "i16", 16, 0, 0, NOT_FLOAT)                    \
    X(I32, "i32", 32, 0, 0, NOT_FLOAT)                    \
    X(I64, "i64", 64, 0, 0, NOT_FLOAT)                    \
    X(F16, "f16", 16, 10, 15, FLOAT_IEEE)                 \
    X(BF16, "bf16", 16, 7, 127, FLOAT_IEEE)               \
    X(F32, "f32", 32, 23, 127, FLOAT_IEEE)                \
    X(F64, "f64", 64, 52, 1023, FLOAT_IEEE)               \
    X(F8E4M3FN, "f8E4M3FN", 8, 3, 7, FLOAT_FINITE)        \
    X(F8E5M2, "f8E5M2", 8, 2, 15, FLOAT_IEEE)             \
    X(F8E4M3FNUZ, "f8E4M3FNUZ", 8, 3, 8, FLOAT_UZ)        \
    X(F8E5M2FNUZ, "f8E5M2FNUZ", 8, 2, 16, FLOAT_UZ)       \
    X(F8E4M3B11FNUZ, "f8E4M3B11FNUZ", 8, 3, 11, FLOAT_UZ) \
    X(F4E2M1FN, "f4E2M1FN", 4, 1, 1, FLOAT_NUMBERS)

enum dtype {
#define X(id, name, bits, mantissa, bias, style) DTYPE_##id,
    DTYPE_TABLE(X)
#undef X
    DTYPE_COUNT
};

enum rounding {
    ROUND_TOWARD_ZERO,
    ROUND_NEAREST_EVEN,
};

struct dtype_info {
    const char *name;
    uint8_t bits, size, mantissa_bits;
    int16_t bias;
    enum float_style style;
};

extern const struct dtype_info dtype_table[DTYPE_COUNT];

static inline const char *dtype_name(enum dtype dtype)
{
    return dtype_table[dtype].name;
}

static inline unsigned dtype_bits(enum dtype dtype)
{
    return dtype_table[dtype].bits;
}

/* Bytes in memory. Types narrower than a byte take a whole one. */
static inline size_t dtype_size(enum dtype dtype)
{
    return dtype_table[dtype].size;
}

static inline bool dtype_is_float(enum dtype dtype)
{
    return dtype_table[dtype].style != NOT_FLOAT;
}

/* Keeps the bits that the type has. */
static inline uint64_t dtype_wrap(enum dtype dtype, uint64_t bits)
{
    return bits & (UINT64_MAX >> (64 - dtype_bits(dtype)));
}

/* Reads an integer's bits as a signed number. As in MLIR, a true i1 is -1. */
static inline int64_t dtype_to_signed(enum dtype dtype, uint64_t bits)
{
    unsigned unused = 64 - dtype_bits(dtype);

    return (int64_t)(bits << unused) >> unused;
}

/* The bits of the element at `from`, which need not be aligned. */
static inline uint64_t dtype_load(enum dtype dtype, const void *from)
{
    uint16_t half;
    uint32_t word;
    uint64_t whole;

    switch (dtype_size(dtype)) {
    case 1:
        return *(const uint8_t *)from;
    case 2:
        memcpy(&half, from, sizeof half);
        return half;
    case 4:
        memcpy(&word, from, sizeof word);
        return word;
    default:
        memcpy(&whole, from, sizeof whole);
        return whole;
    }
}

static inline void dtype_store(enum dtype dtype, void *to, uint64_t bits)
{
    switch (dtype_size(dtype)) {
    case 1:
        *(uint8_t *)to = (uint8_t)bits;
        break;
    case 2:
        memcpy(to, &(uint16_t){(uint16_t)bits}, sizeof(uint16_t));
        break;
    case 4:
        memcpy(to, &(uint32_t){(uint32_t)bits}, sizeof(uint32_t));
        break;
    default:
        memcpy(to, &bits, sizeof bits);
    }
}

/* Finds a type by MLIR's name for it. */
bool dtype_from_name(const char *name, size_t length, enum dtype *out_dtype);

/* The exact value of a float's bits. */
double dtype_to_double(enum dtype dtype, uint64_t bits);

/*
 * Rounds `value` to a float type, once. Types of 8 bits or fewer saturate at their largest finite
 * value, as Triton's conversions do; wider ones overflow to infinity.
 */
uint64_t dtype_round(enum dtype dtype, double value, enum rounding rounding);

static inline uint64_t dtype_from_double(enum dtype dtype, double value)
{
    return dtype_round(dtype, value, ROUND_NEAREST_EVEN);
}
