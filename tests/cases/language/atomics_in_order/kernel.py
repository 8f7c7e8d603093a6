import triton
import triton.language as tl


@triton.jit
def atomics_in_order(x_ptr, sum_ptr, own_ptr, n, N: tl.constexpr):
    p, i = tl.program_id(0), tl.arange(0, N)
    x = tl.load(x_ptr + p * N + i)
    own = own_ptr + p * N + i
    tl.store(own, x)
    tl.debug_barrier()
    for k in range(n):
        tl.atomic_add(sum_ptr + (i + k) % N, x)
        tl.atomic_add(own, 1.0)
    tl.debug_barrier()
    tl.store(own, tl.load(own, cache_modifier=".cg") * 2)
