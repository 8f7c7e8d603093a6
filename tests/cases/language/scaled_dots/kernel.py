import triton
import triton.language as tl


@triton.jit
def tile(ptr, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    return tl.load(ptr + tl.arange(0, ROWS)[:, None] * COLUMNS + tl.arange(0, COLUMNS)[None, :])


@triton.jit
def scaled_dots(
    a_ptr, a_scale_ptr, b_ptr, b_scale_ptr, out_ptr, A: tl.constexpr, B: tl.constexpr,
    SCALES: tl.constexpr, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr,
):
    a = tile(a_ptr, M, K // 2 if A == "e2m1" else K)
    b = tile(b_ptr, K // 2 if B == "e2m1" else K, N)
    a_scale = tile(a_scale_ptr, M, K // 32) if SCALES & 1 else None
    b_scale = tile(b_scale_ptr, N, K // 32) if SCALES & 2 else None
    c = tl.dot_scaled(a, a_scale, A, b, b_scale, B, tile(out_ptr, M, N))
    tl.store(out_ptr + tl.arange(0, M)[:, None] * N + tl.arange(0, N)[None, :], c)
