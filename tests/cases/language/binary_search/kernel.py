import triton
import triton.language as tl


@triton.jit
def binary_search(sorted_ptr, x_ptr, out_ptr, count_ptr, size, n, B: tl.constexpr):
    i = tl.program_id(0) * B + tl.arange(0, B)
    x = tl.load(x_ptr + i, mask=i < n, other=0.0)
    low, high = tl.zeros([B], tl.int64), tl.zeros([B], tl.int64) + size
    span = size
    while span > 0:
        middle = (low + high) // 2
        right = tl.load(sorted_ptr + middle, mask=middle < size, other=float("inf")) <= x
        low, high = tl.where(right, middle + 1, low), tl.where(right, high, middle)
        span = span >> 1
    tl.store(out_ptr + (n - 1 - i), low, mask=i < n)
    tl.atomic_add(count_ptr + low, 1, mask=i < n)
