import triton
import triton.language as tl


@triton.jit
def block_pointer_while(a_ptr, b_ptr, out_ptr, n):
    p = tl.program_id(0)
    if p == 0:
        block = tl.make_block_ptr(a_ptr, (n,), (2,), (1,), (8,), (0,))
    else:
        block = tl.make_block_ptr(b_ptr + 39, (n + 9,), (-1,), (0,), (8,), (0,))
    total, left = tl.zeros([8], tl.int32), 4
    while left > 0:
        total = total * 2 + tl.load(block, boundary_check=(0,), padding_option="zero")
        block = tl.advance(block, (left + 3,))
        left -= 1
    tl.store(out_ptr + p * 8 + tl.arange(0, 8), total)
