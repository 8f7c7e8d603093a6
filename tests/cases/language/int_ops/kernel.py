import triton
import triton.language as tl


@triton.jit
def int_ops(x_ptr, y_ptr, d_ptr, s_ptr, out_ptr, N: tl.constexpr):
    i = tl.arange(0, N)
    x, y = tl.load(x_ptr + i), tl.load(y_ptr + i)
    d, s = tl.load(d_ptr + i), tl.load(s_ptr + i)
    out = out_ptr + i
    tl.store(out, x + y)
    tl.store(out + N, x - y)
    tl.store(out + 2 * N, x * y)
    tl.store(out + 3 * N, x // d)
    tl.store(out + 4 * N, x % d)
    tl.store(out + 5 * N, (x & y) ^ (~x | d))
    tl.store(out + 6 * N, x << s)
    tl.store(out + 7 * N, x >> s)
    tl.store(out + 8 * N, tl.minimum(x, y))
    tl.store(out + 9 * N, tl.maximum(x, y))
    tl.store(out + 10 * N, tl.abs(x))
    tl.store(out + 11 * N, -x)
    tl.store(out + 12 * N, (x < y) * 1 + (x <= y) * 2 + (x > y) * 4)
    tl.store(out + 13 * N, (x >= y) * 1 + (x == y) * 2 + (x != y) * 4)
    tl.store(out + 14 * N, x // 7 + x % 8 + x // 4)
    BITS: tl.constexpr = x.dtype.primitive_bitwidth
    if BITS >= 32:
        tl.store(out + 15 * N, tl.umulhi(x, y))
