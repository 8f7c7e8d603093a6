/*
 * Matrix products of i8, whose sums are i32. One instruction multiplies two or four neighbours
 * along K, so that many rows of B are woven together in a panel.
 */
#include "exec/kernels/dot_blocks.h"

/* NOLINTBEGIN(bugprone-signed-char-misuse, cert-str34-c): an i8 is a number */
DEFINE_DOT(plain_dot, I8_signed, I32, (a * b) + c)

#ifdef HAS_DOT_BLOCKS
enum {
    PANEL_STEPS = 64,
    PANEL_COLUMNS = BLOCK_VECTORS * LANES,
    MOST_ROWS = 128,
};

/* A part of the product that is small enough for the buffers. Rows of A are `k` apart. */
struct part {
    I32_t *out;
    const I8_signed *a, *b;
    const I32_t *c;
    size_t rows, steps, k, n;
};

ALWAYS_INLINE void weave(I32_t *out, const I8_signed *b, size_t n, size_t columns,
                         enum product product)
{
    FOR_LANES(i, columns)
    {
        if (product == OF_PAIRS)
            out[i] = (I16_t)b[i] | (I32_t)b[n + i] << 16;
        else
            out[i] = ((I8_t)b[i] | (I8_t)b[n + i] << 8 | (I8_t)b[2 * n + i] << 16 |
                      (I32_t)b[3 * n + i] << 24) ^
                     QUAD_OFFSET * 0x01010101U;
    }
}

ALWAYS_INLINE void multiply_part(struct part part, size_t group, enum product product,
                                 struct lookahead *lookahead)
{
    _Alignas(VECTOR_BYTES) I32_t panel[PANEL_STEPS][PANEL_COLUMNS];
    _Alignas(VECTOR_BYTES) I16_signed widened[MOST_ROWS * PANEL_STEPS * 2];
    const size_t depth = part.steps * group;
    I32_t excess[MOST_ROWS];

    for (size_t row = 0; row < part.rows; row++) {
        const I8_signed *a = part.a + row * part.k;
        I16_signed sum = 0; /* just wide enough for the depth of a panel */

        for (size_t i = 0; product == OF_PAIRS && i < depth; i++)
            widened[row * depth + i] = a[i];
        for (size_t i = 0; product == OF_QUADS && i < depth; i++)
            sum = (I16_signed)(sum + a[i]);
        excess[row] = (I32_t)(sum * QUAD_OFFSET);
    }
    for (size_t column = 0; column < part.n;) {
        for (size_t step = 0; step < part.steps; step++)
            weave(panel[step], part.b + step * group * part.n + column, part.n,
                  MIN_OF(part.n - column, PANEL_COLUMNS), product);
        column += multiply_columns(
            (struct strip){(float *)part.out + column,
                           product == OF_PAIRS ? (const float *)widened : (const float *)part.a,
                           (const float *)panel, (const float *)part.c + column, part.steps, 0,
                           product == OF_PAIRS ? part.steps : part.k / group, PANEL_COLUMNS, part.n,
                           product, excess, lookahead},
            part.rows, part.n - column);
    }
}

ALWAYS_INLINE void multiply_in_parts(I32_t *out, const I8_signed *a, const I8_signed *b,
                                     const I32_t *c, size_t m, size_t k, size_t n,
                                     struct lookahead *lookahead, enum product product)
{
    const size_t group = product == OF_PAIRS ? 2 : 4;

    for (size_t done = 0; done < k; done += PANEL_STEPS * group, c = out) {
        for (size_t row = 0; row < m; row += MOST_ROWS)
            multiply_part((struct part){out + row * n, a + row * k + done, b + done * n,
                                        c + row * n, MIN_OF(m - row, MOST_ROWS),
                                        MIN_OF((k - done) / group, PANEL_STEPS), k, n},
                          group, product, lookahead);
    }
}
#endif
/* NOLINTEND(bugprone-signed-char-misuse, cert-str34-c) */

void VARIANT(dot_of_i8)(void *out, const void *a, const void *b, const void *c, size_t m, size_t k,
                        size_t n, struct lookahead *lookahead)
{
#ifdef HAS_DOT_BLOCKS
    if (k % 4 == 0 && has_quads())
        multiply_in_parts(out, a, b, c, m, k, n, lookahead, OF_QUADS);
    else if (k % 2 == 0)
        multiply_in_parts(out, a, b, c, m, k, n, lookahead, OF_PAIRS);
    else
#endif
        plain_dot(out, a, b, c, m, k, n, lookahead);
}
