import triton
import triton.language as tl


@triton.jit
def constants(f64_ptr, i64_ptr, N: tl.constexpr):
    i = tl.arange(0, N)
    f, n = f64_ptr + i, i64_ptr + i
    x = tl.load(f)
    tl.store(f, tl.full([N], float("-inf"), tl.float16).to(tl.float64) + x)
    tl.store(f + N, tl.full([N], float("inf"), tl.bfloat16).to(tl.float32) + x)
    tl.store(f + 2 * N, x.to(tl.float32) + float("nan"))
    tl.store(f + 3 * N, x.to(tl.float32) * 1.4426950408889634)
    tl.store(f + 4 * N, x * tl.full([N], 0.1234567890123456789, tl.float64))
    tl.store(f + 5 * N, x.to(tl.float16) * tl.full([N], 0.1, tl.float16))
    tl.store(f + 6 * N, x.to(tl.bfloat16) * tl.full([N], 0.3, tl.bfloat16))
    tl.store(f + 7 * N, x.to(tl.float32) * tl.full([N], 1e-40, tl.float32))
    tl.store(f + 8 * N, x.to(tl.float32) * 16777216.0 + 123456792.0)
    tl.store(f + 9 * N, tl.minimum(x, tl.full([N], float("-inf"), tl.float64)))
    tl.store(f + 10 * N, x * tl.full([N], 1e300, tl.float64))
    tl.store(f + 11 * N, tl.full([N], 1.75, tl.float32).to(tl.float8e4nv).to(tl.float32))
    tl.store(f + 12 * N, tl.zeros([N], tl.float8e5).to(tl.float32) + x)
    tl.store(n, i + tl.full([N], -9223372036854775807, tl.int64) - 1)
    tl.store(n + N, i.to(tl.uint32) + tl.full([N], 4294967290, tl.uint32))
    tl.store(n + 2 * N, i.to(tl.uint8) + tl.full([N], 200, tl.uint8))
    tl.store(n + 3 * N, i.to(tl.int16) - tl.full([N], -32768, tl.int16))
    tl.store(n + 4 * N, tl.arange(5, 5 + N) + 2147483640)
