import triton
import triton.language as tl


@triton.jit
def gathers(x_ptr, index_ptr, out_ptr, AXIS: tl.constexpr):
    x = tl.load(x_ptr + tl.arange(0, 128)).reshape(4, 4, 8)
    i = tl.arange(0, 256).reshape(
        8 if AXIS == 0 else 4, 8 if AXIS == 1 else 4, 16 if AXIS == 2 else 8
    )
    tl.store(out_ptr + i, tl.gather(x, tl.load(index_ptr + i), AXIS))
