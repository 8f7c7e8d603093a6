import triton
import triton.language as tl


@triton.jit
def math_ops(x_ptr, y_ptr, out_ptr, N: tl.constexpr):
    i = tl.arange(0, N)
    x, y = tl.load(x_ptr + i), tl.load(y_ptr + i)
    out = out_ptr + i
    tl.store(out, tl.exp(x))
    tl.store(out + N, tl.exp2(x))
    tl.store(out + 2 * N, tl.log(y))
    tl.store(out + 3 * N, tl.log2(y))
    tl.store(out + 4 * N, tl.sin(x))
    tl.store(out + 5 * N, tl.cos(x))
    tl.store(out + 6 * N, tl.sqrt(y))
    tl.store(out + 7 * N, tl.rsqrt(y))
    tl.store(out + 8 * N, tl.erf(x))
    tl.store(out + 9 * N, tl.floor(x))
    tl.store(out + 10 * N, tl.ceil(x))
    tl.store(out + 11 * N, x / y)
    tl.store(out + 12 * N, x % 0.75)
    tl.store(out + 13 * N, tl.sigmoid(x))
    if x.dtype == tl.float32:
        tl.store(out + 14 * N, tl.sqrt_rn(y))
        tl.store(out + 15 * N, tl.fdiv(x, y, ieee_rounding=True))
