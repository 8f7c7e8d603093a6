import triton
import triton.language as tl


@triton.jit
def descriptor_reduce(x_ptr, out_ptr, M, N, KINDS: tl.constexpr):
    x = tl.load(x_ptr + tl.program_id(0) * 128 + tl.arange(0, 128)).reshape(1, 8, 16)
    out = tl.make_tensor_descriptor(out_ptr, [KINDS, M, N], [M * N, N, 1], [1, 8, 16])
    out.atomic_add([0, 0, 0], x)
    if KINDS > 1:
        out.atomic_min([1, 0, 0], x)
        out.atomic_max([2, 0, 0], x)
    if KINDS > 3:
        out.atomic_and([3, 0, 0], x)
        out.atomic_or([4, 0, 0], x)
        out.atomic_xor([5, 0, 0], x)
