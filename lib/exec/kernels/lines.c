/*
 * Reductions and scans with one commutative op. The order of a reduction depends on the line's
 * length alone, never on the width of the vectors, so that every variant rounds alike.
 */
#include "exec/kernels/variant.h"

enum {
    /* A contiguous line is first folded into this many partial results, or into a quarter. */
    PARTIALS = 64,
    FEW_PARTIALS = 16,
};

#define DEFINE_LINE_KERNELS(T, op, value)                                                        \
    ALWAYS_INLINE T##_t op##_##T(T##_t a, T##_t b)                                               \
    {                                                                                            \
        return (T##_t)(value);                                                                   \
    }                                                                                            \
    ALWAYS_INLINE void op##_##T##_rows(T##_t *out, const T##_t *a, const T##_t *b, size_t count) \
    {                                                                                            \
        FOR_LANES(i, count)                                                                      \
        out[i] = op##_##T(a[i], b[i]);                                                           \
    }                                                                                            \
    /* Leaves FEW_PARTIALS results, and returns how many elements went into them. */             \
    ALWAYS_INLINE size_t op##_##T##_fold(T##_t *few, const T##_t *line, size_t length)           \
    {                                                                                            \
        size_t done = FEW_PARTIALS;                                                              \
        if (length >= 2 * PARTIALS) {                                                            \
            T##_t many[PARTIALS];                                                                \
            memcpy(many, line, sizeof many);                                                     \
            for (done = PARTIALS; done + PARTIALS <= length; done += PARTIALS)                   \
                op##_##T##_rows(many, many, line + done, PARTIALS);                              \
            op##_##T##_rows(many, many, many + PARTIALS / 2, PARTIALS / 2);                      \
            op##_##T##_rows(few, many, many + FEW_PARTIALS, FEW_PARTIALS);                       \
        } else {                                                                                 \
            memcpy(few, line, FEW_PARTIALS * sizeof *line);                                      \
        }                                                                                        \
        for (; done + FEW_PARTIALS <= length; done += FEW_PARTIALS)                              \
            op##_##T##_rows(few, few, line + done, FEW_PARTIALS);                                \
        return done;                                                                             \
    }                                                                                            \
    ALWAYS_INLINE T##_t op##_##T##_line(const T##_t *line, size_t length)                        \
    {                                                                                            \
        T##_t total = line[0];                                                                   \
        size_t done = 1;                                                                         \
        if (length >= FEW_PARTIALS) {                                                            \
            T##_t few[FEW_PARTIALS];                                                             \
            done = op##_##T##_fold(few, line, length);                                           \
            op##_##T##_rows(few, few, few + 8, 8);                                               \
            op##_##T##_rows(few, few, few + 4, 4);                                               \
            total = op##_##T(op##_##T(few[0], few[2]), op##_##T(few[1], few[3]));                \
        }                                                                                        \
        for (; done < length; done++)                                                            \
            total = op##_##T(total, line[done]);                                                 \
        return total;                                                                            \
    }                                                                                            \
    static void op##_##T##_reduce(void *results, const void *lines, struct line_shape shape)     \
    {                                                                                            \
        const T##_t *in = lines;                                                                 \
        T##_t *out = results;                                                                    \
        for (; shape.outer--; in += shape.length * shape.inner, out += shape.inner) {            \
            if (shape.inner == 1) {                                                              \
                *out = op##_##T##_line(in, shape.length);                                        \
                continue;                                                                        \
            }                                                                                    \
            FOR_LANES(i, shape.inner)                                                            \
            out[i] = in[i];                                                                      \
            for (size_t row = 1; row < shape.length; row++)                                      \
                op##_##T##_rows(out, out, in + row * shape.inner, shape.inner);                  \
        }                                                                                        \
    }                                                                                            \
    static void op##_##T##_scan(void *results, const void *lines, struct line_shape shape,       \
                                bool backwards)                                                  \
    {                                                                                            \
        ptrdiff_t step = backwards ? -(ptrdiff_t)shape.inner : (ptrdiff_t)shape.inner;           \
        for (size_t outer = 0; outer < shape.outer; outer++) {                                   \
            size_t first =                                                                       \
                (outer * shape.length + (backwards ? shape.length - 1 : 0)) * shape.inner;       \
            const T##_t *in = (const T##_t *)lines + first;                                      \
            T##_t *out = (T##_t *)results + first, total = *in;                                  \
            memmove(out, in, shape.inner * sizeof *in);                                          \
            for (size_t row = 1; row < shape.length; row++) {                                    \
                in += step;                                                                      \
                out += step;                                                                     \
                if (shape.inner == 1)                                                            \
                    *out = total = op##_##T(total, *in);                                         \
                else                                                                             \
                    op##_##T##_rows(out, out - step, in, shape.inner);                           \
            }                                                                                    \
        }                                                                                        \
    }

FOR_INTEGER_TYPES(INTEGER_COMBINERS, DEFINE_LINE_KERNELS)
FOR_FLOAT_TYPES(FLOAT_COMBINERS, DEFINE_LINE_KERNELS)

/* clang-format off */
#define ROW(T, op, value) {OP_##op, DTYPE_##T, op##_##T##_reduce, op##_##T##_scan},
#define BOOLEAN_ROW(op) {OP_##op, DTYPE_I1, op##_I8_reduce, op##_I8_scan},

const struct line_row VARIANT(lines)[] = {
    FOR_FLOAT_TYPES(FLOAT_COMBINERS, ROW)
    FOR_INTEGER_TYPES(INTEGER_COMBINERS, ROW)
    BOOLEAN_ROW(ANDI) BOOLEAN_ROW(ORI) BOOLEAN_ROW(XORI)
    {0},
};
/* clang-format on */
