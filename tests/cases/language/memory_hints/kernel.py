import triton
import triton.language as tl


@triton.jit
def memory_hints(x_ptr, out_ptr, n, N: tl.constexpr):
    tl.assume(n > 0)
    start = tl.multiple_of(tl.program_id(0) * N, N)
    i = tl.max_contiguous(tl.multiple_of(start + tl.arange(0, N), N), N)
    group = tl.max_constancy(i // 4, 4)
    a = tl.load(x_ptr + i, cache_modifier=".ca")
    b = tl.load(x_ptr + i, mask=i < n, other=2.0, cache_modifier=".cg")
    c = tl.load(x_ptr + group, eviction_policy="evict_last")
    d = tl.load(x_ptr + i, mask=i < n, other=a, eviction_policy="evict_first")
    e = tl.load(x_ptr + 1, volatile=True) + tl.load(x_ptr + 2, cache_modifier=".cv")
    tl.store(out_ptr + i, a + b, cache_modifier=".wb")
    tl.store(out_ptr + 2 * N + i, c, mask=i < n, cache_modifier=".cs")
    tl.debug_barrier()
    tl.store(out_ptr + 4 * N + i, d, eviction_policy="evict_first")
    tl.store(out_ptr + 6 * N + i, e, cache_modifier=".wt")
    tl.store(out_ptr + 8 * N + i, e * d, cache_modifier=".cg")
