import triton
import triton.language as tl


@triton.jit
def column_sum(x_ptr, out_ptr, rows, cols, BR: tl.constexpr, BC: tl.constexpr):
    c = tl.program_id(0) * BC + tl.arange(0, BC)
    total = tl.zeros((BR, BC), tl.float32)
    for start in range(0, rows, BR):
        r = start + tl.arange(0, BR)[:, None]
        total += tl.load(x_ptr + r * cols + c[None, :], (r < rows) & (c[None, :] < cols), other=0.0)
    tl.store(out_ptr + c, tl.sum(total, 0), c < cols)
