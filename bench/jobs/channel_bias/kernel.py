import triton
import triton.language as tl


@triton.jit
def channel_bias(x_ptr, bias_ptr, out_ptr, n, channels, pixels, BLOCK: tl.constexpr):
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    bias = tl.load(bias_ptr + i // pixels % channels, i < n)
    tl.store(out_ptr + i, tl.maximum(tl.load(x_ptr + i, i < n) + bias, 0.0), i < n)
