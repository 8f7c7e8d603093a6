/* Matrix products whose factors have the type of their sums. */
#include "exec/kernels/dot_blocks.h"

DEFINE_DOT(dot_I32, I32_t, I32, (a * b) + c)
DEFINE_DOT(dot_I64, I64_t, I64, (a * b) + c)
DEFINE_DOT(dot_F64, F64_t, F64, fma(a, b, c))

#ifdef HAS_DOT_BLOCKS
static void dot_F32(void *out, const void *a, const void *b, const void *c, size_t m, size_t k,
                    size_t n, struct lookahead *lookahead)
{
    for (size_t column = 0; column < n;)
        column += multiply_columns(
            (struct strip){(float *)out + column, a, (const float *)b + column,
                           (const float *)c + column, k, 0, k, n, n, OF_FLOATS, NULL, lookahead},
            m, n - column);
}
#else
DEFINE_DOT(dot_F32, F32_t, F32, fmaf(a, b, c))
#endif

dot_kernel *const VARIANT(dots)[DTYPE_COUNT] = {
    [DTYPE_I32] = dot_I32, [DTYPE_I64] = dot_I64, [DTYPE_F32] = dot_F32, [DTYPE_F64] = dot_F64};
