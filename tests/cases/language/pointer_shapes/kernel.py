import triton
import triton.language as tl


@triton.jit
def pointer_shapes(a_ptr, b_ptr, out_ptr):
    i = tl.arange(0, 16)
    both = tl.join(a_ptr + i, b_ptr + 2 * i)
    tl.store(out_ptr + tl.arange(0, 32), tl.load(both.reshape(32) + 1))
    even, odd = tl.split((a_ptr + tl.arange(0, 32)).reshape(16, 2))
    tl.store(out_ptr + 32 + i, tl.load(even) - tl.load(odd + 1))
    wide = tl.broadcast_to(tl.trans(both)[:, :, None], (2, 16, 2))
    tl.store(out_ptr + 48 + tl.arange(0, 64).reshape(2, 16, 2), tl.load(wide + tl.arange(0, 2)))
