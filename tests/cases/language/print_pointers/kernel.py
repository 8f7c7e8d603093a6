import triton
import triton.language as tl


@triton.jit
def print_pointers(out_ptr):
    tl.device_print("one", out_ptr)
    tl.device_print("two", out_ptr + tl.arange(0, 2))
    tl.store(out_ptr, 1)
