import triton
import triton.language as tl


@triton.jit
def sign_of(x, y):
    if x < y:
        return -1
    elif x == y:
        return 0
    return 1


@triton.jit
def digits(x):
    count, total = 0, 0
    while x > 0:
        total += x % 10
        x = x // 10
        count += 1
    for k in range(count):
        total += k
    return count, total.to(tl.float32)


@triton.jit
def pairs(a0, a1, b0, b1):
    return a0 + b0, a1 + b1, a0 * b0, a1 * b1


@triton.jit
def map_scalars(x_ptr, y_ptr, out_ptr, N: tl.constexpr):
    i = tl.arange(0, N)
    x, y = tl.load(x_ptr + i), tl.load(y_ptr + i)
    tl.store(out_ptr + i, tl.map_elementwise(sign_of, x, y))
    count, total = tl.map_elementwise(digits, x * x)
    tl.store(out_ptr + N + i, count * 1000 + total)
    plus, times = tl.map_elementwise(pairs, x, y, pack=2)
    tl.store(out_ptr + 2 * N + i, plus)
    tl.store(out_ptr + 3 * N + i, times)
