import triton
import triton.language as tl


@triton.jit
def descriptor_params(source, target):
    corner = [tl.program_id(0) * 8, tl.program_id(1) * 16]
    target.store(corner, source.load(corner) * 2 + source.shape[0])
