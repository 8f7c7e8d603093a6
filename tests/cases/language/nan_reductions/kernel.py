import triton
import triton.language as tl


@triton.jit
def strict_max(a, b):
    return tl.maximum(a, b, propagate_nan=tl.PropagateNan.ALL)


@triton.jit
def nan_reductions(x_ptr, out_ptr, M: tl.constexpr, N: tl.constexpr):
    r = tl.arange(0, M)
    x = tl.load(x_ptr + r[:, None] * N + tl.arange(0, N)[None, :])
    tl.store(out_ptr + r, tl.max(x, 1))
    tl.store(out_ptr + M + r, tl.min(tl.trans(x), 0))
    tl.store(out_ptr + 2 * M + r, tl.sum(x, 1))
    tl.store(out_ptr + 3 * M + r, tl.reduce(x, 1, strict_max))
    tl.store(out_ptr + 4 * M + r, tl.argmax(tl.where(x > -99, x, float("-inf")), 1))
    tl.store(out_ptr + 5 * M + r, 1.0 / tl.sum(x * 0, 1))
