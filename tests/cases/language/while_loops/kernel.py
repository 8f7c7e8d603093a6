import triton
import triton.language as tl


@triton.jit
def while_loops(x_ptr, out_ptr, steps_ptr, N: tl.constexpr):
    p, i = tl.program_id(0), tl.arange(0, N)
    a, b = tl.load(x_ptr + 2 * p * N + i), tl.load(x_ptr + (2 * p + 1) * N + i)
    steps = 0
    while tl.max(b) > 0 and steps < 50:
        a, b = tl.where(b > 0, b, a), tl.where(b > 0, a % tl.maximum(b, 1), b)
        inner = steps
        while inner > 2:
            inner -= 3
            steps += 1
        steps += 1
    cursor = x_ptr + 2 * p * N
    going = True
    while going:
        cursor += 1
        going = tl.load(cursor) % 4 != 0
    while tl.load(x_ptr) < 0:
        pass
    tl.store(out_ptr + p * N + i, a)
    tl.store(steps_ptr + p, steps * 1000 + (tl.load(cursor) if p > 1 or p == 0 else -1))
