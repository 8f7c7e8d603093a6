import triton
import triton.language as tl


@triton.jit
def larger_size(a, b):
    if tl.abs(a) > tl.abs(b):
        c = a
    else:
        c = b
    return c


@triton.jit
def earlier_smaller(v1, i1, v2, i2):
    if v1 < v2:
        return v1, i1
    if v1 == v2:
        return v1, tl.minimum(i1, i2)
    return v2, i2


@triton.jit
def three(n1, f1, any1, n2, f2, any2):
    return (n1 + n2) % 1009, tl.maximum(f1, f2), any1 | any2


@triton.jit
def segment(v1, head1, v2, head2):
    return tl.where(head2, v2, v1 + v2), head1 | head2


@triton.jit
def combiners(x_ptr, out_ptr, scan_ptr, M: tl.constexpr, N: tl.constexpr, AXIS: tl.constexpr):
    i = tl.arange(0, M)[:, None] * N + tl.arange(0, N)[None, :]
    x = tl.load(x_ptr + i)
    L: tl.constexpr = N if AXIS == 0 else M
    out = out_ptr + tl.arange(0, L)
    tl.store(out, tl.reduce(x, AXIS, larger_size))
    _, where = tl.reduce((x // 64, i), AXIS, earlier_smaller)
    tl.store(out + L, where)
    n, f, hit = tl.reduce((tl.abs(x).to(tl.int64), x.to(tl.float16), x > 100), AXIS, three)
    tl.store(out + 2 * L, n)
    tl.store(out + 3 * L, f)
    tl.store(out + 4 * L, hit)
    tl.store(scan_ptr + i, tl.associative_scan((x, x % 5 == 0), AXIS, segment)[0])
    tl.store(scan_ptr + M * N + i, tl.associative_scan(x, AXIS, larger_size))
