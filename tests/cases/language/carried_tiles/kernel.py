import triton
import triton.language as tl


@triton.jit
def carried_tiles(x_ptr, out_ptr, n):
    i = tl.arange(0, 16)[:, None] * 16 + tl.arange(0, 16)[None, :]
    x, start = tl.load(x_ptr + i), tl.load(x_ptr + 256 + i)
    total, earlier, square = start, start + 1, x
    for _ in range(n):
        earlier = total
        total = tl.dot(x, start, total, input_precision="ieee")
        total = tl.trans(total) + earlier
    for _ in range(n - 1):
        square = tl.dot(square, square, square, input_precision="ieee")
    turned, offset, live = x, tl.arange(0, 16), tl.arange(0, 16) < 14
    for k in range(n):
        turned = tl.trans(turned)
        turned = turned + tl.sum(turned, 1)[None, :]
        offset = offset * 2 + k
        live = live & (offset < 50)
    tl.store(out_ptr + i, total + start)
    tl.store(out_ptr + 256 + i, earlier)
    tl.store(out_ptr + 512 + i, square)
    tl.store(out_ptr + 768 + i, turned)
    tl.store(out_ptr + 1024 + offset, tl.max(x, 0) + 1, mask=live)
