import triton
import triton.language as tl


@triton.jit
def narrow_offsets(x_ptr, out_ptr, near, big, N: tl.constexpr):
    i = tl.arange(0, N)
    middle, out = x_ptr + 256, out_ptr + i
    tl.store(out, tl.load(middle + (i + near).to(tl.int8)))
    tl.store(out + N, tl.load(middle + (i * 9 + near).to(tl.uint8).to(tl.int32)))
    tl.store(out + 2 * N, tl.load(middle + (i * 65537 - 3).to(tl.int16)))
    tl.store(out + 3 * N, tl.load(middle + ((i + big) * 4 + 1)))
    tl.store(out + 4 * N, tl.load(middle + (i * big * 4 + i)))
    tl.store(out + 5 * N, tl.load(middle + big + i - big))
    tl.store(out + 6 * N, tl.load(middle + (i - 5) % 7 + (i - 9) // 4 * 16))
    tl.store(out + 7 * N, tl.load(middle + (i.to(tl.int64) * big * 4 + i).to(tl.int32)))
    tl.store(out + 8 * N, tl.load(middle + tl.minimum(tl.maximum(i - 4, 0), 6) + (i ^ 1) * 8))
    tl.store(out + 9 * N, tl.load(middle + (i << 2) + (i >> 1) + (i > 7).to(tl.int32)))
