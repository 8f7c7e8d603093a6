import triton
import triton.language as tl


@triton.jit
def descriptor_rows(x_ptr, from_ptr, to_ptr, out_ptr, M, N, column):
    x = tl.make_tensor_descriptor(x_ptr, [M, N], [N, 1], [1, 16])
    out = tl.make_tensor_descriptor(out_ptr, [M, N], [N, 1], [1, 16])
    rows = x.gather(tl.load(from_ptr + tl.arange(0, 8)), column)
    out.scatter(rows + 1, tl.load(to_ptr + tl.arange(0, 8)), column)
