import triton
import triton.language as tl


@triton.jit
def loops(x_ptr, bounds_ptr, out_ptr, N: tl.constexpr):
    p, i = tl.program_id(0), tl.arange(0, N)
    low, high = tl.load(bounds_ptr + 3 * p), tl.load(bounds_ptr + 3 * p + 1)
    step = tl.load(bounds_ptr + 3 * p + 2)
    a, b, c = tl.load(x_ptr + i), tl.load(x_ptr + N + i), i
    s, t = 1, 2
    for k in range(low, high, step):
        a, b, c = b, c, a + k.to(tl.int32)
        s, t = t, s
    for k in range(high, low, -2):
        old = a
        a = a * 3 + k.to(tl.int32)
        b = b ^ old
    for _ in range(high - low):
        a, b = b, a
    same = c
    for k in tl.range(0, 5, num_stages=2):
        for j in range(k):
            c += j * k
        same = i
    for k in tl.static_range(3):
        c = c * 2 - k
    out = out_ptr + p * 4 * N + i
    tl.store(out, a)
    tl.store(out + N, b)
    tl.store(out + 2 * N, c)
    tl.store(out + 3 * N, same + s * 10 + t)
