import triton
import triton.language as tl


@triton.jit
def scaled_dot_left(a_ptr, scale_ptr, b_ptr, out_ptr, A: tl.constexpr, WIDTH: tl.constexpr):
    i = tl.arange(0, 32)
    a = tl.load(a_ptr + i[:, None] * WIDTH + tl.arange(0, WIDTH)[None, :])
    scale = tl.load(scale_ptr + i[:, None] * 2 + tl.arange(0, 2)[None, :])
    b = tl.load(b_ptr + tl.arange(0, 64)[:, None] * 32 + i[None, :])
    tl.store(out_ptr + i[:, None] * 32 + i[None, :], tl.dot_scaled(a, scale, A, b, None, "e5m2"))
