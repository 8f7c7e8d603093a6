import triton
import triton.language as tl


@triton.jit
def float_ops(x_ptr, y_ptr, out_ptr, N: tl.constexpr):
    i = tl.arange(0, N)
    x, y = tl.load(x_ptr + i), tl.load(y_ptr + i)
    out = out_ptr + i
    tl.store(out, x + y)
    tl.store(out + N, x - y)
    tl.store(out + 2 * N, x * y)
    tl.store(out + 3 * N, -x)
    tl.store(out + 4 * N, tl.abs(x))
    tl.store(out + 5 * N, tl.minimum(x, y))
    tl.store(out + 6 * N, tl.maximum(x, y))
    tl.store(out + 7 * N, tl.minimum(x, y, propagate_nan=tl.PropagateNan.ALL))
    tl.store(out + 8 * N, tl.maximum(x, y, propagate_nan=tl.PropagateNan.ALL))
    tl.store(out + 9 * N, (x < y) * 1 + (x <= y) * 2 + (x > y) * 4)
    tl.store(out + 10 * N, (x >= y) * 1 + (x == y) * 2 + (x != y) * 4)
    tl.store(out + 11 * N, tl.clamp(x, -1.0, 2.0))
    tl.store(out + 12 * N, tl.clamp(x, -1.0, 2.0, propagate_nan=tl.PropagateNan.ALL))
    tl.store(out + 13 * N, (x * y + x) * y)
    tl.store(out + 14 * N, tl.fma(x, y, x))
    if x.dtype == tl.float32:
        tl.store(out + 15 * N, tl.div_rn(x, y))
