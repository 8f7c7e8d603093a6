import triton
import triton.language as tl


@triton.jit
def odd_reductions(x_ptr, out_ptr, scan_ptr, M: tl.constexpr, N: tl.constexpr, AXIS: tl.constexpr):
    i = tl.arange(0, M)[:, None] * N + tl.arange(0, N)[None, :]
    x = tl.load(x_ptr + i)
    L: tl.constexpr = N if AXIS == 0 else M
    out = out_ptr + tl.arange(0, L)
    tl.store(out, tl.sum(x, AXIS))
    tl.store(out + L, tl.max(x - 20, AXIS))
    tl.store(out + 2 * L, tl.min(x + 20, AXIS))
    tl.store(out + 3 * L, tl.argmax(x, AXIS))
    tl.store(out + 4 * L, tl.argmin(x, AXIS))
    tl.store(scan_ptr + i, tl.cumsum(x, AXIS, reverse=True))
