import triton
import triton.language as tl


@triton.jit
def corner(source, p):
    return source.load([p, 1, 0, 2, 4])


@triton.jit
def descriptor_5d(x_ptr, out_ptr):
    source = tl.make_tensor_descriptor(x_ptr, [3, 2, 3, 3, 8], [144, 72, 24, 8, 1], [2, 2, 4, 2, 8])
    p = tl.program_id(0)
    tl.store(out_ptr + p * 256 + tl.arange(0, 256), corner(source, p).reshape(256))
