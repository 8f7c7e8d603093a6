import triton
import triton.language as tl


@triton.jit
def dots(
    a_ptr, b_ptr, c_ptr, out_ptr, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr,
    PRECISION: tl.constexpr,
):
    m, n, k = tl.arange(0, M)[:, None], tl.arange(0, N)[None, :], tl.arange(0, K)
    a = tl.load(a_ptr + m * K + k[None, :])
    b = tl.load(b_ptr + k[:, None] * N + n)
    c = tl.load(c_ptr + m * N + n)
    first = tl.dot(a, b, input_precision=PRECISION, out_dtype=c.dtype)
    tl.store(out_ptr + m * N + n, first)
    second = tl.dot(a, b, c, input_precision=PRECISION, out_dtype=c.dtype)
    tl.store(out_ptr + (M + m) * N + n, second - c * 2)
