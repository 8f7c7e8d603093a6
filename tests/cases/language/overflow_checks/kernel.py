import triton
import triton.language as tl


@triton.jit
def plus(a, b):
    return a + b


@triton.jit(debug=True)
def overflow_checks(x_ptr, out_ptr, n, N: tl.constexpr):
    i = tl.arange(0, N)
    x = tl.load(x_ptr + i)
    tl.device_assert(n > 0, 'n must be "positive"\n')
    tl.device_assert(x[:, None] - x[None, :] < 1000)
    assert n < 100, "n is too large"
    tl.store(out_ptr + i, x * n - tl.reduce(x, 0, plus) + tl.associative_scan(x, 0, plus))
