import triton
import triton.language as tl


@triton.jit
def histograms(x_ptr, out_ptr, MASKED: tl.constexpr, N: tl.constexpr, BINS: tl.constexpr):
    i = tl.arange(0, N)
    x = tl.load(x_ptr + i)
    counts = tl.histogram(x, BINS, mask=i % 3 != 0) if MASKED else tl.histogram(x, BINS)
    tl.store(out_ptr + tl.arange(0, BINS), counts)
