import triton
import triton.language as tl


@triton.jit
def rope(x_ptr, cos_ptr, sin_ptr, out_ptr, H: tl.constexpr, D: tl.constexpr):
    position = tl.program_id(0)
    at = (position * H + tl.arange(0, H)[:, None]) * D + tl.arange(0, D)[None, :]
    even, odd = tl.split(tl.reshape(tl.load(x_ptr + at), (H, D // 2, 2)))
    angle = position * (D // 2) + tl.arange(0, D // 2)[None, :]
    cos, sin = tl.load(cos_ptr + angle), tl.load(sin_ptr + angle)
    turned = tl.join(even * cos - odd * sin, odd * cos + even * sin)
    tl.store(out_ptr + at, tl.reshape(turned, (H, D)))
