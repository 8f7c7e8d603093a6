import triton
import triton.language as tl


@triton.jit
def mask_shapes(x_ptr, out_ptr, n, row, column, start, B: tl.constexpr):
    r, c = tl.arange(0, B)[:, None], tl.arange(0, B)[None, :]
    x, out = x_ptr + start + r * row + c * column, out_ptr + r * B + c
    tl.store(out, tl.load(x))
    tl.store(out + B * B, tl.load(x, mask=r >= c, other=-1))
    tl.store(out + 2 * B * B, tl.load(x, mask=(r < n) | (c < n), other=r - c))
    tl.store(out + 3 * B * B, tl.load(x), mask=(r - c < 2) & (c - r < 3))
    tl.store(out + 4 * B * B, tl.load(x, mask=(c >= 2) & (n > c) & (B - r <= n), other=-2))
    tl.store(out + 5 * B * B, tl.load(x), mask=r * B + c < n * 3)
    tl.store(out + 6 * B * B, tl.load(x, mask=(c == n) & (r != 1), other=-3))
    tl.store(out + 7 * B * B, tl.load(x, mask=(c - 3).to(tl.uint32) < n, other=-4))
    tl.store(out + 8 * B * B, tl.load(x, mask=~(c * 3 < n * 2) & (n > 0), other=-5))
    tl.store(out + 9 * B * B, tl.load(x, mask=c + 2147483644 > n, other=-6))
    tl.store(out_ptr + 11 * B * B - 1 - r - c * B, tl.load(x), mask=c * column < n)
