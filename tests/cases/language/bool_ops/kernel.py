import triton
import triton.language as tl


@triton.jit
def bool_ops(x_ptr, y_ptr, out_ptr, wide_ptr, N: tl.constexpr):
    i = tl.arange(0, N)
    x, y = tl.load(x_ptr + i) != 0, tl.load(y_ptr + i, mask=i < N - 3, other=1) != 0
    tl.store(out_ptr + i, x & y)
    tl.store(out_ptr + N + i, x | ~y)
    tl.store(out_ptr + 2 * N + i, x ^ y)
    tl.store(out_ptr + 3 * N + i, x < y)
    tl.store(out_ptr + 4 * N + i, x >= y)
    tl.store(out_ptr + 5 * N + i, x == y)
    tl.store(out_ptr + 6 * N + i, tl.where(x, y, i % 3 == 0))
    tl.store(wide_ptr + i, x + y)
    tl.store(wide_ptr + N + i, x - y)
    tl.store(wide_ptr + 2 * N + i, x * y)
    tl.store(wide_ptr + 3 * N + i, x.to(tl.float32) * 5 + y.to(tl.int64))
    tl.store(wide_ptr + 4 * N + i, tl.sum(x.to(tl.int32)) + 100 * tl.xor_sum(y, 0))
    tl.store(wide_ptr + 5 * N + i, tl.full([N], 1, tl.int1).to(tl.int8) + tl.max(x))
