/* Copies, transposes, gathers and ranges, for elements of each size. */
#include "exec/kernels/registers.h"

enum {
    HALF_LINE = CACHE_LINE / 2,
    MAX_SHORT_ROW = 1024,
    MIN_PACKED_ROW = 8,
};

/* The compiler would move a line in quarters. */
ALWAYS_INLINE void copy_piece(unsigned char *to, const unsigned char *from, size_t size)
{
    typedef char part __attribute__((vector_size(MIN_OF(VECTOR_BYTES, HALF_LINE)), aligned(1)));

    _Pragma("GCC unroll 4") for (size_t at = 0; at < size; at += sizeof(part)) * (part *)(to + at) =
        *(const part *)(from + at);
}

/* Short rows are too many for a call each, and this way the misses of several rows overlap. */
ALWAYS_INLINE void copy_bytes(unsigned char *to, const unsigned char *from, size_t size)
{
    if (size < HALF_LINE) {
        memmove(to, from, size);
        return;
    }
    if (size < CACHE_LINE) {
        copy_piece(to, from, HALF_LINE);
        copy_piece(to + size - HALF_LINE, from + size - HALF_LINE, HALF_LINE);
        return;
    }
    for (size_t at = 0; at + CACHE_LINE < size; at += CACHE_LINE)
        copy_piece(to + at, from + at, CACHE_LINE);
    copy_piece(to + size - CACHE_LINE, from + size - CACHE_LINE, CACHE_LINE);
}

/*
 * Fills each row with its first element, of `element_size` bytes; or, if that is 0, copies it
 * whole. A broadcast of short rows is many of these, so nothing is decided row by row.
 */
ALWAYS_INLINE void copy_vectors(unsigned char *to, const unsigned char *from, struct plane plane,
                                size_t row_size, size_t element_size)
{
    for (; plane.rows--; to += plane.to_row, from += plane.from_row) {
        uint64_t element = 0;

        memcpy(&element, from, element_size);
        element *= UINT64_MAX / (UINT64_MAX >> (64 - 8 * MAX_OF(element_size, 1)));
        _Pragma("GCC unroll 1") for (size_t at = 0; at < row_size; at += VECTOR_BYTES) *
            (unaligned_vector *)(to + at) =
            element_size == 0               ? *(const unaligned_vector *)(from + at)
            : element_size <= sizeof(I32_t) ? (I32_t)element + (vector){0}
                                            : (vector)(element + (pairs){0});
    }
}

/* Returns false, having done nothing, unless rows are a few whole vectors, packed or repeated. */
ALWAYS_INLINE bool copy_short_rows(void *to, const void *from, struct plane plane, size_t size)
{
    const size_t row_size = plane.columns * size;

    if (plane.to_column != (ptrdiff_t)size || row_size % VECTOR_BYTES || row_size > MAX_SHORT_ROW ||
        (plane.from_column && plane.from_column != (ptrdiff_t)size))
        return false;
    if (row_size == VECTOR_BYTES && plane.from_column)
        copy_vectors(to, from, plane, VECTOR_BYTES, 0);
    else if (row_size == VECTOR_BYTES)
        copy_vectors(to, from, plane, VECTOR_BYTES, size);
    else if (plane.from_column)
        copy_vectors(to, from, plane, row_size, 0);
    else
        copy_vectors(to, from, plane, row_size, size);
    return true;
}

/* Takes whole vectors of every second element, and returns how many elements that makes. */
ALWAYS_INLINE size_t copy_alternate(unsigned char *to, const unsigned char *from, size_t count)
{
    size_t done = 0;

#ifdef HAS_QUICK_LOOK_UP
    vector places;

    /* The second vector starts a lane early, so as to end at the last element that is wanted. */
    for (I32_t i = 0; i < VECTOR_LANES; i++)
        places[i] = 2 * i + (i >= VECTOR_LANES / 2);
    for (; done + VECTOR_LANES <= count;
         done += VECTOR_LANES, to += VECTOR_BYTES, from += 2 * VECTOR_BYTES)
        *(unaligned_vector *)to =
            look_up(*(const unaligned_vector *)from,
                    *(const unaligned_vector *)(from + VECTOR_BYTES - sizeof(I32_t)), places);
#else
    (void)to, (void)from, (void)count;
#endif
    return done;
}

/* The side of the squares that a transpose turns in registers, and how it interleaves half rows. */
#define SIDE(T) (sizeof(T##_t) == 1 ? 16 : 8)
#define FOUR_OF_BOTH(first, side)                                              \
    (first), (first) + (side), (first) + 1, (first) + 1 + (side), (first) + 2, \
        (first) + 2 + (side), (first) + 3, (first) + 3 + (side)
#define ZIP_I8(a, b, half) \
    SHUFFLE(a, b, FOUR_OF_BOTH(8 * (half), 16), FOUR_OF_BOTH(8 * (half) + 4, 16))
#define ZIP_I16(a, b, half) SHUFFLE(a, b, FOUR_OF_BOTH(4 * (half), 8))
#define ZIP_I32 ZIP_I16
#define ZIP_I64 ZIP_I16

#define DEFINE_MOVES(unused, T)                                                                    \
    typedef T##_t T##_unaligned __attribute__((aligned(1)));                                       \
    typedef T##_t T##_side __attribute__((vector_size(SIDE(T) * sizeof(T##_t)), aligned(1)));      \
    ALWAYS_INLINE void stride_##T(T##_unaligned *to, ptrdiff_t to_step, const T##_unaligned *from, \
                                  ptrdiff_t from_step, size_t count)                               \
    {                                                                                              \
        FOR_LANES(i, count)                                                                        \
        to[(ptrdiff_t)i * to_step] = from[(ptrdiff_t)i * from_step];                               \
    }                                                                                              \
    ALWAYS_INLINE void halve_##T(T##_unaligned *to, const T##_unaligned *from, size_t count)       \
    {                                                                                              \
        const size_t done = sizeof *to == sizeof(I32_t)                                            \
                                ? copy_alternate((void *)to, (const void *)from, count)            \
                                : 0;                                                               \
        stride_##T(to + done, 1, from + 2 * done, 2, count - done);                                \
    }                                                                                              \
    ALWAYS_INLINE void copy_row_##T(unsigned char *to, const unsigned char *from,                  \
                                    const struct plane *plane)                                     \
    {                                                                                              \
        const ptrdiff_t size = sizeof(T##_t);                                                      \
        bool is_packed = plane->to_column == size && plane->columns >= MIN_PACKED_ROW;             \
        if (is_packed && plane->from_column == size)                                               \
            copy_bytes(to, from, plane->columns * sizeof(T##_t));                                  \
        else if (is_packed && plane->from_column == 0)                                             \
            stride_##T((void *)to, 1, &(T##_t){*(const T##_unaligned *)from}, 0, plane->columns);  \
        else if (is_packed && plane->from_column == -size)                                         \
            stride_##T((void *)to, 1, (const void *)from, -1, plane->columns);                     \
        else if (is_packed && plane->from_column == 2 * size)                                      \
            halve_##T((void *)to, (const void *)from, plane->columns);                             \
        else                                                                                       \
            for (ptrdiff_t i = 0; i < (ptrdiff_t)plane->columns; i++)                              \
                *(T##_unaligned *)(to + i * plane->to_column) =                                    \
                    *(const T##_unaligned *)(from + i * plane->from_column);                       \
    }                                                                                              \
    static void copy_##T(void *to, const void *from, const struct plane *shared)                   \
    {                                                                                              \
        const struct plane plane = *shared;                                                        \
        if (copy_short_rows(to, from, plane, sizeof(T##_t)))                                       \
            return;                                                                                \
        for (ptrdiff_t row = 0; row < (ptrdiff_t)plane.rows; row++)                                \
            copy_row_##T((unsigned char *)to + row * plane.to_row,                                 \
                         (const unsigned char *)from + row * plane.from_row, &plane);              \
    }                                                                                              \
    /* Each round interleaves the rows of the two halves, and moves one bit of a lane's place. */  \
    ALWAYS_INLINE void turn_##T(unsigned char *to, ptrdiff_t to_row, const unsigned char *from,    \
                                ptrdiff_t from_column)                                             \
    {                                                                                              \
        const int half = SIDE(T) / 2, rounds = __builtin_ctz(SIDE(T));                             \
        T##_side rows[5][SIDE(T)];                                                                 \
        _Pragma("GCC unroll 16") for (int i = 0; i < SIDE(T); i++) rows[0][i] =                    \
            *(const T##_side *)(from + i * from_column);                                           \
        _Pragma("GCC unroll 32") for (int step = 0; step < rounds * half; step++)                  \
        {                                                                                          \
            int round = step / half, i = step % half;                                              \
            T##_side a = rows[round][i], b = rows[round][i + half];                                \
            rows[round + 1][2 * i] = ZIP_##T(a, b, 0);                                             \
            rows[round + 1][2 * i + 1] = ZIP_##T(a, b, 1);                                         \
        }                                                                                          \
        _Pragma("GCC unroll 16") for (int i = 0; i < SIDE(T); i++) *                               \
            (T##_side *)(to + i * to_row) = rows[rounds][i];                                       \
    }                                                                                              \
    static void transpose_##T(void *target, const void *source, const struct plane *shared)        \
    {                                                                                              \
        const struct plane plane = *shared;                                                        \
        const ptrdiff_t size = sizeof(T##_t);                                                      \
        ptrdiff_t rows = (ptrdiff_t)(plane.rows - plane.rows % SIDE(T));                           \
        ptrdiff_t columns = (ptrdiff_t)(plane.columns - plane.columns % SIDE(T));                  \
        unsigned char *to = target;                                                                \
        const unsigned char *from = source;                                                        \
        for (ptrdiff_t column = 0; column < columns; column += SIDE(T)) {                          \
            for (ptrdiff_t row = 0; row < rows; row += SIDE(T))                                    \
                turn_##T(to + row * plane.to_row + column * size, plane.to_row,                    \
                         from + row * size + column * plane.from_column, plane.from_column);       \
        }                                                                                          \
        struct plane right = plane, bottom = plane;                                                \
        right.rows = (size_t)rows;                                                                 \
        right.columns %= SIDE(T);                                                                  \
        bottom.rows %= SIDE(T);                                                                    \
        if (right.columns)                                                                         \
            copy_##T(to + columns * size, from + columns * plane.from_column, &right);             \
        if (bottom.rows)                                                                           \
            copy_##T(to + rows * plane.to_row, from + rows * size, &bottom);                       \
    }                                                                                              \
    static void copy_where_##T(void *to, const void *from, const uint8_t *is_on, size_t count)     \
    {                                                                                              \
        for (size_t i = 0; i < count; i++) {                                                       \
            if (is_on[i])                                                                          \
                ((T##_unaligned *)to)[i] = ((const T##_unaligned *)from)[i];                       \
        }                                                                                          \
    }                                                                                              \
    static void interleave_##T(void *out, const void *a, const void *b, size_t count)              \
    {                                                                                              \
        FOR_LANES(i, count)                                                                        \
        {                                                                                          \
            ((T##_t *)out)[2 * i] = ((const T##_t *)a)[i];                                         \
            ((T##_t *)out)[2 * i + 1] = ((const T##_t *)b)[i];                                     \
        }                                                                                          \
    }                                                                                              \
    static void iota_##T(void *elements, const int64_t *lanes, int64_t start, int64_t step,        \
                         size_t count)                                                             \
    {                                                                                              \
        T##_t *out = elements, next = (T##_t)start;                                                \
        if (lanes) {                                                                               \
            for (size_t i = 0; i < count; i++, next += (T##_t)step)                                \
                out[i] = (T##_t)(next + (T##_t)lanes[i]);                                          \
        } else {                                                                                   \
            for (size_t i = 0; i < count; i++, next += (T##_t)step)                                \
                out[i] = next;                                                                     \
        }                                                                                          \
    }                                                                                              \
    static bool contains_##T(const void *elements, size_t count, uint64_t value)                   \
    {                                                                                              \
        T##_t matches = 0;                                                                         \
        _Pragma("omp simd reduction(|:matches)") for (size_t i = 0; i < count; i++) matches |=     \
            ((const T##_unaligned *)elements)[i] == (T##_t)value ? (T##_t) - 1 : 0;                \
        return matches != 0;                                                                       \
    }                                                                                              \
    static void widen_##T(int64_t *out, const void *in, size_t count)                              \
    {                                                                                              \
        FOR_LANES(i, count)                                                                        \
        out[i] = ((const T##_signed *)in)[i];                                                      \
    }

/* NOLINTNEXTLINE(bugprone-signed-char-misuse, cert-str34-c): an i8 is a number */
FOR_INTEGER_TYPES(DEFINE_MOVES, _)

#define ROW(unused, T) \
    {copy_##T, transpose_##T, copy_where_##T, interleave_##T, iota_##T, contains_##T, widen_##T},
const struct move_kernels VARIANT(moves)[] = {FOR_INTEGER_TYPES(ROW, _)};

ALWAYS_INLINE void stream_row(unsigned char *to, const unsigned char *from, size_t size)
{
#if VECTOR_BYTES > 16
    size_t done = MIN_OF(-(uintptr_t)to % CACHE_LINE, size);

    if (done)
        memcpy(to, from, done);
    for (; size - done >= CACHE_LINE; done += CACHE_LINE) {
        for (size_t at = done; at < done + CACHE_LINE; at += sizeof(__m256i))
            _mm256_stream_si256((void *)(to + at), _mm256_loadu_si256((const void *)(from + at)));
    }
    if (done < size)
        memcpy(to + done, from + done, size - done);
#else
    copy_bytes(to, from, size);
#endif
}

void VARIANT(stream)(void *to, const void *from, const struct plane *plane)
{
    size_t row_size = plane->columns * (size_t)plane->to_column;

    for (ptrdiff_t row = 0; row < (ptrdiff_t)plane->rows; row++)
        stream_row((unsigned char *)to + row * plane->to_row,
                   (const unsigned char *)from + row * plane->from_row, row_size);
}
