import triton
import triton.language as tl


@triton.jit
def narrow(x_ptr, out_ptr, back_ptr, MODE: tl.constexpr, N: tl.constexpr):
    i = tl.arange(0, N)
    y = tl.load(x_ptr + i).to(out_ptr.dtype.element_ty, fp_downcast_rounding=MODE)
    tl.store(out_ptr + i, y)
    tl.store(back_ptr + i, y.to(tl.float32))
