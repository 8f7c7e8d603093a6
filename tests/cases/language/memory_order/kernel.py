import triton
import triton.language as tl


@triton.jit
def memory_order(x_ptr, out_ptr, n, zero, N: tl.constexpr):
    i = tl.arange(0, N)
    before = tl.load(x_ptr + i)
    tl.debug_barrier()
    tl.store(x_ptr + N - 1 - i, before * 2)
    tl.debug_barrier()
    after = tl.load(x_ptr + i)
    tl.store(out_ptr + i, before * 1000 + after)
    for k in range(n):
        seen = tl.load(x_ptr + i)
        tl.debug_barrier()
        tl.store(x_ptr + 1 + i, seen)
        tl.debug_barrier()
        tl.store(out_ptr + N + i, tl.load(out_ptr + N + i) + before + seen * k)
    for _ in range(zero):
        after += tl.load(x_ptr + 1000000000 + i) + n // zero
    if zero != 0:
        after += tl.load(x_ptr - 1000000000)
    after += tl.load(x_ptr + 1000000000 + i, mask=i < zero, other=7)
    tl.store(x_ptr - 1000000000 + i, after, mask=i < zero)
    tl.store(out_ptr + 2 * N + i, after)
