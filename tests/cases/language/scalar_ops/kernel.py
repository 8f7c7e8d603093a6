import triton
import triton.language as tl


@triton.jit
def scalar_ops(x_ptr, y_ptr, out_ptr):
    p = tl.program_id(0)
    x, y = tl.load(x_ptr + p), tl.load(y_ptr + p)
    out = out_ptr + p * 8
    tl.store(out, x + y)
    tl.store(out + 1, x - y)
    tl.store(out + 2, x * y)
    tl.store(out + 3, tl.minimum(x, y))
    tl.store(out + 4, tl.maximum(x, y))
    tl.store(out + 5, tl.where(x < y, -x, tl.abs(y)))
    if x >= y:
        tl.store(out + 6, x)
    tl.store(out + 7, y, mask=x != y)
