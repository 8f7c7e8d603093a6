import triton
import triton.language as tl


@triton.jit
def fnuz_fp8(x_ptr, wide_ptr, back_ptr):
    i = tl.arange(0, 256)
    wide = tl.load(x_ptr + i).to(tl.float32)
    tl.store(wide_ptr + i, wide)
    tl.store(back_ptr + i, (wide * 0.7).to(x_ptr.dtype.element_ty).to(tl.float32))
