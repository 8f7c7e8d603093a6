/*
 * Reductions and scans with one commutative op. The order of a reduction depends on the line's
 * length alone, never on the width of the vectors, so that every variant rounds alike.
 */
#include "exec/kernels/registers.h"

enum {
    PARTIALS = LINE_PARTIALS,
    FEW_PARTIALS = FEW_LINE_PARTIALS,
    GROUP = 16, /* lines whose partial results are finished together */
    ABREAST = 4,
};

#define OUT_OF_LINE static __attribute__((noinline))

#define DEFINE_REDUCE(T, op, value)                                                                \
    ALWAYS_INLINE T##_t op##_##T(T##_t a, T##_t b)                                                 \
    {                                                                                              \
        return (T##_t)(value);                                                                     \
    }                                                                                              \
    ALWAYS_INLINE void op##_##T##_rows(T##_t *out, const T##_t *a, const T##_t *b, size_t count)   \
    {                                                                                              \
        FOR_LANES(i, count)                                                                        \
        out[i] = op##_##T(a[i], b[i]);                                                             \
    }                                                                                              \
    OUT_OF_LINE void op##_##T##_any_rows(T##_t *out, const T##_t *a, const T##_t *b, size_t count) \
    {                                                                                              \
        op##_##T##_rows(out, a, b, count);                                                         \
    }                                                                                              \
    /* Leaves FEW_PARTIALS results of a line whose length is a multiple of that, and not just      \
     * that. */                                                                                    \
    ALWAYS_INLINE void op##_##T##_fold(T##_t *few, const T##_t *line, size_t length)               \
    {                                                                                              \
        size_t done = 2 * FEW_PARTIALS;                                                            \
        if (length >= 2 * PARTIALS) {                                                              \
            T##_t many[PARTIALS];                                                                  \
            op##_##T##_rows(many, line, line + PARTIALS, PARTIALS);                                \
            for (done = 2 * PARTIALS; done + PARTIALS <= length; done += PARTIALS)                 \
                op##_##T##_rows(many, many, line + done, PARTIALS);                                \
            op##_##T##_rows(many, many, many + PARTIALS / 2, PARTIALS / 2);                        \
            op##_##T##_rows(few, many, many + FEW_PARTIALS, FEW_PARTIALS);                         \
        } else {                                                                                   \
            op##_##T##_rows(few, line, line + FEW_PARTIALS, FEW_PARTIALS);                         \
        }                                                                                          \
        for (; done < length; done += FEW_PARTIALS)                                                \
            op##_##T##_rows(few, few, line + done, FEW_PARTIALS);                                  \
    }                                                                                              \
    /* Each round combines neighbours, of all the lines at once. */                                \
    ALWAYS_INLINE void op##_##T##_pairs(T##_t *out, const T##_t *in, size_t count)                 \
    {                                                                                              \
        size_t done = 0;                                                                           \
        for (; sizeof *in == sizeof(I32_t) && done + VECTOR_LANES <= count;                        \
             done += VECTOR_LANES) {                                                               \
            const unaligned_vector *two = (const void *)(in + 2 * done);                           \
            vector evens = mixed_alternates(two[0], two[1], 0);                                    \
            const vector odds = mixed_alternates(two[0], two[1], 1);                               \
            op##_##T##_rows((T##_t *)&evens, (T##_t *)&evens, (const T##_t *)&odds,                \
                            VECTOR_BYTES / sizeof *in);                                            \
            *(unaligned_vector *)(out + done) = unmixed(evens);                                    \
        }                                                                                          \
        FOR_LANES(i, count - done)                                                                 \
        out[done + i] = op##_##T(in[2 * (done + i)], in[2 * (done + i) + 1]);                      \
    }                                                                                              \
    OUT_OF_LINE void op##_##T##_any_pairs(T##_t *out, const T##_t *in, size_t count)               \
    {                                                                                              \
        op##_##T##_pairs(out, in, count);                                                          \
    }                                                                                              \
    /* With a constant count of lines, the rounds stay in registers. */                            \
    ALWAYS_INLINE void op##_##T##_finish_few(T##_t *out, const T##_t *few, size_t count)           \
    {                                                                                              \
        T##_t eights[GROUP * 8], fours[GROUP * 4], twos[GROUP * 2];                                \
        op##_##T##_pairs(eights, few, count * 8);                                                  \
        op##_##T##_pairs(fours, eights, count * 4);                                                \
        op##_##T##_pairs(twos, fours, count * 2);                                                  \
        op##_##T##_pairs(out, twos, count);                                                        \
    }                                                                                              \
    static void op##_##T##_group(T##_t *out, const T##_t *lines, size_t count, size_t length)      \
    {                                                                                              \
        T##_t partials[2][GROUP * FEW_PARTIALS];                                                   \
        const T##_t *left = lines;                                                                 \
        size_t width = length, done = length;                                                      \
        if (length > FEW_PARTIALS || length & (length - 1)) {                                      \
            bool folds = length >= 2 * FEW_PARTIALS;                                               \
            width = folds ? FEW_PARTIALS : 1;                                                      \
            done = folds ? length - length % FEW_PARTIALS : 1;                                     \
            for (size_t i = 0; i < count; i++) {                                                   \
                if (folds)                                                                         \
                    op##_##T##_fold(partials[0] + i * width, lines + i * length, done);            \
                else                                                                               \
                    partials[0][i] = lines[i * length];                                            \
            }                                                                                      \
            left = partials[0];                                                                    \
        }                                                                                          \
        const bool is_usual = DTYPE_##T == DTYPE_F32 && width == FEW_PARTIALS;                     \
        if (is_usual && count == GROUP) {                                                          \
            op##_##T##_finish_few(out, left, GROUP);                                               \
        } else if (is_usual && count == 1) {                                                       \
            op##_##T##_finish_few(out, left, 1);                                                   \
        } else {                                                                                   \
            for (unsigned side = 1; width > 1; left = partials[side], side ^= 1)                   \
                op##_##T##_any_pairs(partials[side], left, count *(width /= 2));                   \
            memcpy(out, left, count * sizeof *out);                                                \
        }                                                                                          \
        for (; done < length; done++) {                                                            \
            for (size_t i = 0; i < count; i++)                                                     \
                out[i] = op##_##T(out[i], lines[i * length + done]);                               \
        }                                                                                          \
    }                                                                                              \
    /* These columns' results stay in registers. */                                                \
    ALWAYS_INLINE void op##_##T##_columns(T##_t *out, const T##_t *in, struct line_shape shape,    \
                                          size_t count)                                            \
    {                                                                                              \
        T##_t results[PARTIALS];                                                                   \
        memcpy(results, in, count * sizeof *in);                                                   \
        _Pragma("GCC unroll 1") for (size_t row = 1; row < shape.length; row++)                    \
            op##_##T##_rows(results, results, in + row * shape.inner, count);                      \
        memcpy(out, results, count * sizeof *in);                                                  \
    }                                                                                              \
    static void op##_##T##_reduce(void *results, const void *lines, struct line_shape shape)       \
    {                                                                                              \
        const T##_t *in = lines;                                                                   \
        T##_t *out = results;                                                                      \
        for (size_t i = 0; shape.inner == 1 && i < shape.outer; i += GROUP)                        \
            op##_##T##_group(out + i, in + i * shape.length, MIN_OF(shape.outer - i, GROUP),       \
                             shape.length);                                                        \
        for (; shape.inner > 1 && shape.outer--;                                                   \
             in += shape.length * shape.inner, out += shape.inner) {                               \
            size_t done = 0;                                                                       \
            for (; DTYPE_##T == DTYPE_F32 && done + PARTIALS <= shape.inner; done += PARTIALS)     \
                op##_##T##_columns(out + done, in + done, shape, PARTIALS);                        \
            for (; DTYPE_##T == DTYPE_F32 && done + FEW_PARTIALS <= shape.inner;                   \
                 done += FEW_PARTIALS)                                                             \
                op##_##T##_columns(out + done, in + done, shape, FEW_PARTIALS);                    \
            if (shape.length == 1)                                                                 \
                memmove(out, in, shape.inner * sizeof *in);                                        \
            for (size_t row = 1; done < shape.inner && row < shape.length; row++)                  \
                op##_##T##_any_rows(out + done, (row == 1 ? in : out) + done,                      \
                                    in + row * shape.inner + done, shape.inner - done);            \
        }                                                                                          \
    }

#define DEFINE_SCAN(T, op, value)                                                              \
    static void op##_##T##_scan(void *results, const void *lines, struct line_shape shape,     \
                                bool backwards)                                                \
    {                                                                                          \
        ptrdiff_t step = backwards ? -(ptrdiff_t)shape.inner : (ptrdiff_t)shape.inner;         \
        for (size_t outer = 0; outer < shape.outer; outer++) {                                 \
            size_t first =                                                                     \
                (outer * shape.length + (backwards ? shape.length - 1 : 0)) * shape.inner;     \
            const T##_t *in = (const T##_t *)lines + first;                                    \
            T##_t *out = (T##_t *)results + first, total = *in;                                \
            memmove(out, in, shape.inner * sizeof *in);                                        \
            for (ptrdiff_t row = 1; shape.inner == 1 && row < (ptrdiff_t)shape.length; row++)  \
                out[row * step] = total = op##_##T(total, in[row * step]);                     \
            for (ptrdiff_t row = 1; shape.inner > 1 && row < (ptrdiff_t)shape.length; row++)   \
                op##_##T##_any_rows(out + row * step, out + (row - 1) * step, in + row * step, \
                                    shape.inner);                                              \
        }                                                                                      \
    }

/* NOLINTBEGIN(clang-analyzer-core.CallAndMessage): it loses count of the partial results */
FOR_INTEGER_TYPES(INTEGER_COMBINERS, DEFINE_REDUCE)
FOR_INTEGER_TYPES(INTEGER_COMBINERS, DEFINE_SCAN)
FOR_FLOAT_TYPES(FLOAT_COMBINERS, DEFINE_REDUCE)
FOR_FLOAT_TYPES(FLOAT_COMBINERS, DEFINE_SCAN)

/* One line's sums wait for each other, so several lines go side by side. */
static void scan_sums(void *results, const void *lines, struct line_shape shape, bool backwards)
{
    const size_t length = shape.length;
    const float *in = lines;
    float *out = results;

    for (; shape.inner == 1 && !backwards && shape.outer >= ABREAST;
         shape.outer -= ABREAST, in += ABREAST * length, out += ABREAST * length) {
        float totals[ABREAST];
        _Pragma("GCC unroll 4") for (size_t line = 0; line < ABREAST; line++) out[line * length] =
            totals[line] = in[line * length];
        for (size_t i = 1; i < length; i++) {
            _Pragma("GCC unroll 4") for (size_t line = 0; line < ABREAST; line++)
                out[line * length + i] = totals[line] += in[line * length + i];
        }
    }
    ADDF_F32_scan(out, in, shape, backwards);
}

/* These are one instruction, and right unless there is a NaN or the result is a zero. */
DEFINE_REDUCE(F32, GREATER, a > b ? a : b)
DEFINE_REDUCE(F32, LESSER, a < b ? a : b)
/* NOLINTEND(clang-analyzer-core.CallAndMessage) */

static bool has_nan(const float *elements, size_t count)
{
    const size_t half = (count + 1) / 2;
    I32_t found = 0;

    for (size_t i = 0; i < half; i++)
        found |= -(I32_t)isunordered(elements[i], elements[count - half + i]);
    return found;
}

static bool has_zero(const float *elements, size_t count)
{
    I32_t found = 0;

    for (size_t i = 0; i < count; i++)
        found |= -(I32_t)(elements[i] == 0);
    return found;
}

#define DEFINE_EXTREME(op, plain)                                                       \
    static void op##_quickly(void *results, const void *lines, struct line_shape shape) \
    {                                                                                   \
        bool is_plain = !has_nan(lines, shape.outer * shape.length * shape.inner);      \
        if (is_plain)                                                                   \
            plain##_F32_reduce(results, lines, shape);                                  \
        if (!is_plain || has_zero(results, shape.outer * shape.inner))                  \
            op##_F32_reduce(results, lines, shape);                                     \
    }

/* clang-format off */
#define EXTREMES(X) X(MAXNUMF, GREATER) X(MAXIMUMF, GREATER) X(MINNUMF, LESSER) X(MINIMUMF, LESSER)
EXTREMES(DEFINE_EXTREME)

#define EXTREME_ROW(op, plain) {OP_##op, DTYPE_F32, op##_quickly, op##_F32_scan},
#define ROW(T, op, value) {OP_##op, DTYPE_##T, op##_##T##_reduce, op##_##T##_scan},
#define BOOLEAN_ROW(op) {OP_##op, DTYPE_I1, op##_I8_reduce, op##_I8_scan},

const struct line_row VARIANT(lines)[] = {
    EXTREMES(EXTREME_ROW) /* the first row that fits is used */
    {OP_ADDF, DTYPE_F32, ADDF_F32_reduce, scan_sums},
    FOR_FLOAT_TYPES(FLOAT_COMBINERS, ROW)
    FOR_INTEGER_TYPES(INTEGER_COMBINERS, ROW)
    BOOLEAN_ROW(ANDI) BOOLEAN_ROW(ORI) BOOLEAN_ROW(XORI)
    {0},
};
/* clang-format on */
