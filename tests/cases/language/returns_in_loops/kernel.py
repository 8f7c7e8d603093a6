import triton
import triton.language as tl


@triton.jit
def pick(x, k):
    if k % 3 == 0:
        return x + 1, k
    if k % 3 == 1:
        for _ in range(k):
            x = x * 2
        return x, -k
    return x - k, 0


@triton.jit
def mark(ptr, k):
    if k > 3:
        return
    tl.store(ptr + k, k + 10)


@triton.jit
def returns_in_loops(x_ptr, out_ptr, mark_ptr, n, N: tl.constexpr):
    p = tl.program_id(0)
    x = tl.load(x_ptr + tl.arange(0, N))
    total = 0
    for k in range(p, n):
        x, step = pick(x, k)
        total += step
        mark(mark_ptr + p * 8, k)
    k = 0
    while k < p:
        if k % 2 == 0:
            x, step = pick(x, k + p)
            total += step
        k += 1
    tl.store(out_ptr + p * N + tl.arange(0, N), x + total)
