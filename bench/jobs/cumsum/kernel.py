import triton
import triton.language as tl


@triton.jit
def cumsum(x_ptr, out_ptr, R: tl.constexpr, C: tl.constexpr):
    at = (tl.program_id(0) * R + tl.arange(0, R)[:, None]) * C + tl.arange(0, C)[None, :]
    tl.store(out_ptr + at, tl.cumsum(tl.load(x_ptr + at), 1))
