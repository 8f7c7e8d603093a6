import triton
import triton.language as tl


@triton.jit
def bitcasts(x_ptr, out_ptr, byte_ptr, N: tl.constexpr):
    i = tl.arange(0, N)
    x = tl.load(x_ptr + i)
    bits = x.to(tl.int32, bitcast=True)
    tl.store(out_ptr + i, bits)
    half = (bits >> 16).to(tl.int16)
    tl.store(out_ptr + N + i, half.to(tl.bfloat16, bitcast=True).to(tl.float32) * 64)
    tl.store(out_ptr + 2 * N + i, x.to(tl.float16).to(tl.int16, bitcast=True))
    tl.store(out_ptr + 3 * N + i, x.to(tl.float64).to(tl.int64, bitcast=True) >> 30)
    raw = x_ptr.to(tl.pointer_type(tl.uint8))
    tl.store(byte_ptr + i, tl.load(raw + 3 * i + 1))
    tl.store(out_ptr + 4 * N + i, tl.load((x_ptr + i).to(tl.pointer_type(tl.int16)) + 1))
    words = (byte_ptr + N).to(tl.pointer_type(tl.int32))
    tl.store(words + i, bits)
    tl.store(out_ptr + 5 * N + i, (x_ptr + i).to(tl.int64) - x_ptr.to(tl.int64))
