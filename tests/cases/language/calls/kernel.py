import triton
import triton.language as tl


@triton.jit
def divide(a, b):
    return a // b, a % b, a.to(tl.float32) * 0.5


@triton.jit(noinline=True)
def apart(out_ptr, a, b):
    if a > b:
        return a - b, a
    tl.store(out_ptr, a * b)
    return b - a, b


@triton.jit(noinline=True)
def outer(out_ptr, a):
    x, y = apart(out_ptr, a, 4)
    tl.store(out_ptr + 1, x * 100 + y)


@triton.jit
def classify(v):
    if v < 0:
        if v < -5:
            return -2
        return -1
    elif v == 0:
        return 0
    if v % 2 == 0:
        if v > 6:
            return 7
    else:
        return v * 3
    return v


@triton.jit
def calls(x_ptr, out_ptr, n):
    p = tl.program_id(0)
    if p == 2:
        return
    v = tl.load(x_ptr + p)
    out = out_ptr + p * 8
    q, r, h = divide(v, 3)
    tl.store(out, q * 100 + r + (h * 4).to(tl.int32))
    outer(out + 1, v)
    tl.store(out + 3, classify(v))
    if v > 7:
        if p % 2 == 0:
            return
        tl.store(out + 4, 44)
    total = 0
    for k in range(n):
        total = total * 3 + classify(v - k)
    tl.store(out + 5, total)
