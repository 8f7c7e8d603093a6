import triton
import triton.language as tl


@triton.jit
def widen_fp8(x_ptr, half_ptr, brain_ptr, float_ptr, bits_ptr):
    i = tl.arange(0, 256)
    x = tl.load(x_ptr + i, mask=i != 77, other=0.0)
    tl.store(half_ptr + i, x.to(tl.float16))
    tl.store(brain_ptr + i, x.to(tl.bfloat16))
    tl.store(float_ptr + i, x.to(tl.float32))
    tl.store(bits_ptr + i, tl.where(i % 2 == 0, x, tl.zeros_like(x)).to(tl.uint8, bitcast=True))
