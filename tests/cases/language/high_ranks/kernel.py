import triton
import triton.language as tl


@triton.jit
def high_ranks(x_ptr, out_ptr):
    i = tl.arange(0, 256)
    x = tl.load(x_ptr + i.reshape(2, 2, 2, 2, 2, 2, 2, 2))
    tl.store(out_ptr + i, tl.permute(x, (3, 7, 0, 5, 1, 6, 2, 4)).reshape(256))
    tl.store(out_ptr + 256 + i, (x - tl.sum(x, 5, keep_dims=True)).reshape(256))
    tl.store(out_ptr + 512 + i, tl.cumsum(x.reshape(2, 2, 4, 2, 4, 2), 2).reshape(256))
    a, b = tl.arange(0, 2), tl.arange(0, 4)
    five = (
        a[:, None, None, None, None] * 7
        + b[None, :, None, None, None] * 32
        + a[None, None, :, None, None]
        + b[None, None, None, :, None] * 2
        + b[None, None, None, None, :] * 16
    )
    y = tl.load(x_ptr + five, mask=b[None, None, None, :, None] < 3, other=-1)
    tl.store(out_ptr + 768 + i, y.reshape(256))
    tl.store(out_ptr + 1024 + tl.arange(0, 64).reshape(2, 2, 4, 4), tl.max(y, 1))
