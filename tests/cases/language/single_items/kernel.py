import triton
import triton.language as tl


@triton.jit
def single_items(x_ptr, out_ptr):
    one = tl.load(x_ptr + tl.arange(0, 1))
    if one.item() > 0:
        tl.store(out_ptr, (one[:, None] * 3).item())
    if one > 2:
        tl.store(out_ptr + 1, tl.reshape(one + 1, []))
