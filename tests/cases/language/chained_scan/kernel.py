import triton
import triton.language as tl


@triton.jit
def chained_scan(x_ptr, out_ptr, state_ptr, n, B: tl.constexpr):
    ticket = tl.atomic_add(state_ptr, 1)
    i = ticket * B + tl.arange(0, B)
    x = tl.load(x_ptr + i, mask=i < n, other=0)
    before = 0
    if ticket > 0:
        word = 0
        while word == 0:
            word = tl.load(state_ptr + ticket, volatile=True)
        before = word >> 1
    tl.atomic_xchg(state_ptr + ticket + 1, (before + tl.sum(x)) * 2 + 1)
    tl.store(out_ptr + i, before + tl.cumsum(x, 0), mask=i < n)
