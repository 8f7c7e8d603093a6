import triton
import triton.language as tl


@triton.jit
def casts(x_ptr, int_ptr, float_ptr, N: tl.constexpr):
    i = tl.arange(0, N)
    x = tl.load(x_ptr + i)
    tl.store(int_ptr + i, x.to(tl.int1))
    tl.store(int_ptr + N + i, x.to(tl.int8))
    tl.store(int_ptr + 2 * N + i, x.to(tl.int16))
    tl.store(int_ptr + 3 * N + i, x.to(tl.int32))
    tl.store(int_ptr + 4 * N + i, x.to(tl.int64))
    u = tl.abs(x) if x.dtype.is_floating() else x
    tl.store(int_ptr + 5 * N + i, u.to(tl.uint8))
    tl.store(int_ptr + 6 * N + i, u.to(tl.uint16))
    tl.store(int_ptr + 7 * N + i, u.to(tl.uint32))
    tl.store(int_ptr + 8 * N + i, u.to(tl.uint64))
    tl.store(float_ptr + i, x.to(tl.float16))
    tl.store(float_ptr + N + i, x.to(tl.bfloat16).to(tl.float32))
    tl.store(float_ptr + 2 * N + i, x.to(tl.float32))
    tl.store(float_ptr + 3 * N + i, x.to(tl.float64))
