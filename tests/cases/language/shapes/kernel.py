import triton
import triton.language as tl


@triton.jit
def put(out_ptr, k: tl.constexpr, x):
    tl.store(out_ptr + k * 128 + tl.arange(0, x.numel), tl.reshape(x, [x.numel]))


@triton.jit
def shapes(x_ptr, out_ptr):
    i = tl.arange(0, 64)
    x, y = tl.load(x_ptr + i), tl.load(x_ptr + 64 + i)
    put(out_ptr, 0, tl.join(x.reshape(8, 8), tl.trans(y.reshape(8, 8))))
    even, odd = tl.split(x.reshape(4, 8, 2))
    put(out_ptr, 1, tl.interleave(odd, even))
    put(out_ptr, 2, tl.permute(x.reshape(2, 4, 8), (2, 0, 1)))
    put(out_ptr, 3, tl.broadcast_to(tl.load(x_ptr + tl.arange(0, 8)).reshape(2, 1, 4), (2, 8, 4)))
    first, second = tl.split(tl.join(tl.load(x_ptr), tl.load(x_ptr + 1)) * 2)
    put(out_ptr, 4, tl.join(second, first))
    put(out_ptr, 5, tl.max(tl.cat(x, y, can_reorder=True))[None])
    put(out_ptr, 6, tl.min(tl.reshape(x, [8, 8], can_reorder=True))[None, None])
    put(out_ptr, 7, tl.load(tl.trans((x_ptr + i).reshape(4, 16))))
    put(out_ptr, 8, tl.where(tl.trans((i % 3 == 0).reshape(16, 4)), x.reshape(4, 16), 0))
