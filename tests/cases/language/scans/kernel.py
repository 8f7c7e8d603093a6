import triton
import triton.language as tl


@triton.jit
def compose(a1, b1, a2, b2):
    return a1 * a2, b1 * a2 + b2


@triton.jit
def last_positive(a, b):
    return tl.where(b > 0, b, a)


@triton.jit
def scans(
    x_ptr, sign_ptr, out_ptr, AXIS: tl.constexpr, REVERSE: tl.constexpr, A: tl.constexpr,
    B: tl.constexpr, C: tl.constexpr,
):
    N: tl.constexpr = A * B * C
    i = tl.arange(0, N).reshape(A, B, C)
    x, sign = tl.load(x_ptr + i), tl.load(sign_ptr + i)
    tl.store(out_ptr + i, tl.cumsum(x, AXIS, reverse=REVERSE))
    tl.store(out_ptr + N + i, tl.cumprod(sign, AXIS, reverse=REVERSE))
    _, state = tl.associative_scan((sign, x), AXIS, compose, reverse=REVERSE)
    tl.store(out_ptr + 2 * N + i, state)
    tl.store(out_ptr + 3 * N + i, tl.associative_scan(x, AXIS, last_positive, reverse=REVERSE))
