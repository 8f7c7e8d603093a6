import triton
import triton.language as tl


@triton.jit
def top_k(x_ptr, top_ptr, sorted_ptr, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    rows = tl.arange(0, M)[:, None]
    x = tl.load(x_ptr + rows * N + tl.arange(0, N)[None, :])
    tl.store(top_ptr + rows * K + tl.arange(0, K)[None, :], tl.topk(x, K))
    tl.store(sorted_ptr + rows * N + tl.arange(0, N)[None, :], tl.sort(x, descending=True))
