import triton
import triton.language as tl


@triton.jit
def odd_dots(a_ptr, b_ptr, out_ptr, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    m, n, k = tl.arange(0, M)[:, None], tl.arange(0, N)[None, :], tl.arange(0, K)
    a = tl.load(a_ptr + m * K + k[None, :])
    b = tl.trans(tl.load(b_ptr + tl.trans(n) * K + k[None, :]))
    c = tl.load(out_ptr + m * N + n)
    tl.store(out_ptr + m * N + n, tl.dot(a, b, c, input_precision="ieee", out_dtype=c.dtype))
