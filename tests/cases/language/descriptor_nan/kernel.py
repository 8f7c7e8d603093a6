import triton
import triton.language as tl


@triton.jit
def descriptor_nan(x_ptr, out_ptr, M, N):
    x = tl.make_tensor_descriptor(x_ptr, [M, N], [N, 1], [8, 16], padding_option="nan")
    tl.store(out_ptr + tl.arange(0, 128), tl.reshape(x.load([2, 16]), [128]))
