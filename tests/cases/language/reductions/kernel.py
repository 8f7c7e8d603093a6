import triton
import triton.language as tl


@triton.jit
def put(out_ptr, k: tl.constexpr, x):
    tl.store(out_ptr + k * x.numel + tl.arange(0, x.numel), tl.reshape(x, [x.numel]))


@triton.jit
def reductions(
    x_ptr, out_ptr, index_ptr, AXIS: tl.constexpr, A: tl.constexpr, B: tl.constexpr,
    C: tl.constexpr,
):
    x = tl.load(x_ptr + tl.arange(0, A * B * C)).reshape(A, B, C)
    put(out_ptr, 0, tl.sum(x, AXIS))
    put(out_ptr, 1, tl.max(x, AXIS, keep_dims=True))
    put(out_ptr, 2, tl.min(x, AXIS))
    top, where = tl.max(x, AXIS, return_indices=True)
    put(out_ptr, 3, top)
    put(index_ptr, 0, where)
    put(index_ptr, 1, tl.argmin(x, AXIS))
    put(out_ptr, 4, tl.max(x) - tl.min(x, AXIS))
    if x.dtype.is_int():
        put(out_ptr, 5, tl.xor_sum(x, AXIS))
