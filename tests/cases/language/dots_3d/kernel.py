import triton
import triton.language as tl


@triton.jit
def dots_3d(a_ptr, b_ptr, out_ptr, B: tl.constexpr, M: tl.constexpr, K: tl.constexpr):
    i = tl.arange(0, B * M * K).reshape(B, M, K)
    a, b = tl.load(a_ptr + i), tl.permute(tl.load(b_ptr + i), (0, 2, 1))
    c = tl.dot(a, b, input_precision="ieee")
    c = tl.dot(b.permute(0, 2, 1), b, c, input_precision="ieee", out_dtype=c.dtype)
    tl.store(out_ptr + tl.arange(0, B * M * M).reshape(B, M, M), c)
