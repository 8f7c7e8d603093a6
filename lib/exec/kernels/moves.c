/* Copies, transposes, and the arithmetic on the lanes of an index. */
#include "exec/kernels/variant.h"

enum {
    LINE_BYTES = 64,
    SIDE = 8, /* of the squares that a transpose turns in registers */
};

/* Short rows are too many for a call each, and this way the misses of several rows overlap. */
ALWAYS_INLINE void copy_bytes(unsigned char *to, const unsigned char *from, size_t size)
{
    if (size < LINE_BYTES) {
        memmove(to, from, size);
        return;
    }
    for (size_t at = 0; at + LINE_BYTES < size; at += LINE_BYTES)
        memcpy(to + at, from + at, LINE_BYTES);
    memcpy(to + size - LINE_BYTES, from + size - LINE_BYTES, LINE_BYTES);
}

#if __has_builtin(__builtin_shufflevector)
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (__typeof__(a)){__VA_ARGS__})
#endif

#define DEFINE_MOVES(unused, T)                                                                    \
    typedef T##_t T##_unaligned __attribute__((aligned(1)));                                       \
    typedef T##_t T##_side __attribute__((vector_size(SIDE * sizeof(T##_t)), aligned(1)));         \
    ALWAYS_INLINE void stride_##T(T##_unaligned *to, ptrdiff_t to_step, const T##_unaligned *from, \
                                  ptrdiff_t from_step, size_t count)                               \
    {                                                                                              \
        FOR_LANES(i, count)                                                                        \
        to[(ptrdiff_t)i * to_step] = from[(ptrdiff_t)i * from_step];                               \
    }                                                                                              \
    ALWAYS_INLINE void copy_row_##T(unsigned char *to, const unsigned char *from,                  \
                                    const struct plane *plane)                                     \
    {                                                                                              \
        const ptrdiff_t size = sizeof(T##_t);                                                      \
        bool is_packed = plane->to_column == size && plane->columns >= SIDE;                       \
        if (is_packed && plane->from_column == size)                                               \
            copy_bytes(to, from, plane->columns * sizeof(T##_t));                                  \
        else if (is_packed && plane->from_column == 0)                                             \
            stride_##T((void *)to, 1, &(T##_t){*(const T##_unaligned *)from}, 0, plane->columns);  \
        else if (is_packed && plane->from_column == 2 * size)                                      \
            stride_##T((void *)to, 1, (const void *)from, 2, plane->columns);                      \
        else                                                                                       \
            for (ptrdiff_t i = 0; i < (ptrdiff_t)plane->columns; i++)                              \
                *(T##_unaligned *)(to + i * plane->to_column) =                                    \
                    *(const T##_unaligned *)(from + i * plane->from_column);                       \
    }                                                                                              \
    static void copy_##T(void *to, const void *from, const struct plane *shared)                   \
    {                                                                                              \
        const struct plane plane = *shared;                                                        \
        for (ptrdiff_t row = 0; row < (ptrdiff_t)plane.rows; row++)                                \
            copy_row_##T((unsigned char *)to + row * plane.to_row,                                 \
                         (const unsigned char *)from + row * plane.from_row, &plane);              \
    }                                                                                              \
    /* Three rounds of interleaving rows i and i + 4 turn a square. */                             \
    ALWAYS_INLINE void turn_##T(unsigned char *to, ptrdiff_t to_row, const unsigned char *from,    \
                                ptrdiff_t from_column)                                             \
    {                                                                                              \
        T##_side rows[4][SIDE];                                                                    \
        _Pragma("GCC unroll 8") for (int i = 0; i < SIDE; i++) rows[0][i] =                        \
            *(const T##_side *)(from + i * from_column);                                           \
        _Pragma("GCC unroll 12") for (int step = 0; step < 3 * SIDE / 2; step++)                   \
        {                                                                                          \
            int round = step / 4, i = step % 4;                                                    \
            T##_side a = rows[round][i], b = rows[round][i + 4];                                   \
            rows[round + 1][2 * i] = SHUFFLE(a, b, 0, 8, 1, 9, 2, 10, 3, 11);                      \
            rows[round + 1][2 * i + 1] = SHUFFLE(a, b, 4, 12, 5, 13, 6, 14, 7, 15);                \
        }                                                                                          \
        _Pragma("GCC unroll 8") for (int i = 0; i < SIDE; i++) * (T##_side *)(to + i * to_row) =   \
            rows[3][i];                                                                            \
    }                                                                                              \
    static void transpose_##T(void *target, const void *source, const struct plane *shared)        \
    {                                                                                              \
        const struct plane plane = *shared;                                                        \
        const ptrdiff_t size = sizeof(T##_t);                                                      \
        ptrdiff_t rows = (ptrdiff_t)(plane.rows - plane.rows % SIDE);                              \
        ptrdiff_t columns = (ptrdiff_t)(plane.columns - plane.columns % SIDE);                     \
        unsigned char *to = target;                                                                \
        const unsigned char *from = source;                                                        \
        for (ptrdiff_t column = 0; column < columns; column += SIDE) {                             \
            for (ptrdiff_t row = 0; row < rows; row += SIDE)                                       \
                turn_##T(to + row * plane.to_row + column * size, plane.to_row,                    \
                         from + row * size + column * plane.from_column, plane.from_column);       \
        }                                                                                          \
        struct plane right = plane, bottom = plane;                                                \
        right.rows = (size_t)rows;                                                                 \
        right.columns %= SIDE;                                                                     \
        bottom.rows %= SIDE;                                                                       \
        if (right.columns)                                                                         \
            copy_##T(to + columns * size, from + columns * plane.from_column, &right);             \
        if (bottom.rows)                                                                           \
            copy_##T(to + rows * plane.to_row, from + rows * size, &bottom);                       \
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
    static void widen_##T(int64_t *out, const void *in, size_t count)                              \
    {                                                                                              \
        FOR_LANES(i, count)                                                                        \
        out[i] = ((const T##_signed *)in)[i];                                                      \
    }

/* NOLINTNEXTLINE(bugprone-signed-char-misuse, cert-str34-c): an i8 is a number */
FOR_INTEGER_TYPES(DEFINE_MOVES, _)

#define ROW(unused, T) {copy_##T, transpose_##T, iota_##T, widen_##T},
const struct move_kernels VARIANT(moves)[] = {FOR_INTEGER_TYPES(ROW, _)};

ALWAYS_INLINE void add_scaled(int64_t *out, const int64_t *a, const int64_t *b, int64_t scale,
                              size_t count, unsigned fixed)
{
    int64_t first_a = *a, first_b = *b;

    FOR_LANES(i, count)
    out[i] = (int64_t)((uint64_t)(fixed & 1 ? first_a : a[i]) +
                       (uint64_t)(fixed & 2 ? first_b : b[i]) * (uint64_t)scale);
}

void VARIANT(add_scaled)(int64_t *out, const int64_t *a, const int64_t *b, int64_t scale,
                         size_t count, unsigned fixed)
{
    if (fixed == 0)
        add_scaled(out, a, b, scale, count, 0);
    else if (fixed == 1)
        add_scaled(out, a, b, scale, count, 1);
    else
        add_scaled(out, a, b, scale, count, 2);
}

void VARIANT(find_range)(const int64_t *lanes, size_t count, int64_t *out_lowest,
                         int64_t *out_highest)
{
    int64_t lowest = lanes[0], highest = lanes[0];

    for (size_t i = 0; i < count; i++) {
        lowest = lanes[i] < lowest ? lanes[i] : lowest;
        highest = lanes[i] > highest ? lanes[i] : highest;
    }
    *out_lowest = lowest;
    *out_highest = highest;
}
