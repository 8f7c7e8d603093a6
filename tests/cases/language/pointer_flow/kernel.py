import triton
import triton.language as tl


@triton.jit
def pointer_flow(a_ptr, b_ptr, out_ptr, n, stride, N: tl.constexpr):
    p, i = tl.program_id(0), tl.arange(0, N)
    out = out_ptr + p * 6 * N + i
    mixed = tl.where(i % 3 == p, a_ptr + i, b_ptr + 2 * i)
    tl.store(out, tl.load(mixed + 1))
    if p % 2 == 0:
        base, tile = a_ptr, b_ptr + i * stride
    else:
        base, tile = b_ptr + 5, a_ptr + (i * i) % 11
    tl.store(out + N, tl.load(base + i) + tl.load(tile))
    x, y = a_ptr + i, b_ptr + (N - 1 - i)
    total = tl.zeros([N], tl.int32)
    for k in range(n):
        total = total * 2 + tl.load(x)
        x, y = y + k, x + stride
    tl.store(out + 2 * N, total)
    walk = a_ptr + i
    for k in range(n):
        walk += i % 2
        if k == p:
            walk += i
        total += tl.load(walk)
    tl.store(out + 3 * N, total)
    tl.store(out + 4 * N, tl.load(tl.where(p > 0, a_ptr, b_ptr) + i))
    tl.store(out + 5 * N, tl.load(tl.where(p > 1, walk, mixed)))
