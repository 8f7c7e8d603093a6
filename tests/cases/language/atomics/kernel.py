import triton
import triton.language as tl


@triton.jit
def atomics(x_ptr, own_ptr, old_ptr, shared_ptr, N: tl.constexpr):
    p, i = tl.program_id(0), tl.arange(0, N)
    x = tl.load(x_ptr + p * N + i)
    own, old = own_ptr + p * 8 * N + i, old_ptr + p * 8 * N + i
    shared, live = shared_ptr + i % 4, i != 5
    tl.store(old, tl.atomic_add(own, x, mask=live, sem="relaxed"), mask=live)
    tl.atomic_add(shared, x, mask=live)
    BITS: tl.constexpr = x.dtype.primitive_bitwidth
    if BITS >= 32:
        tl.store(old + N, tl.atomic_max(own + N, x, sem="acquire", scope="cta"))
        tl.store(old + 2 * N, tl.atomic_min(own + 2 * N, x, sem="release", scope="sys"))
        tl.store(old + 3 * N, tl.atomic_xchg(own + 3 * N, x))
        tl.atomic_max(shared + 4, x)
        tl.atomic_min(shared + 8, x, mask=live)
    if x.dtype.is_int():
        tl.store(old + 4 * N, tl.atomic_and(own + 4 * N, x))
        tl.store(old + 5 * N, tl.atomic_or(own + 5 * N, x))
        tl.store(old + 6 * N, tl.atomic_xor(own + 6 * N, x))
        tl.atomic_and(shared + 12, x | 0x55)
        tl.atomic_or(shared + 16, x & 0x3300)
        tl.atomic_xor(shared + 20, x)
    tl.atomic_add(shared_ptr + 24, tl.load(x_ptr + p))
