import triton
import triton.language as tl


@triton.jit
def step(block, k):
    return tl.advance(block, (0, k, 1)), k + 1


@triton.jit
def block_pointer_3d(x_ptr, out_ptr, A, B, C):
    block = tl.make_block_ptr(x_ptr, (A, B, C), (B * C, C, 1), (1, 0, 0), (2, 4, 8), (2, 1, 0))
    total = tl.zeros([2, 4, 8], tl.float32)
    for k in range(4):
        total += tl.load(block, boundary_check=(1, 2), padding_option="zero")
        block, _ = step(block, k)
    target = tl.make_block_ptr(out_ptr, (2, 4, 8), (1, 2, 8), (0, 0, 0), (2, 4, 8), (0, 1, 2))
    tl.store(target, total)
