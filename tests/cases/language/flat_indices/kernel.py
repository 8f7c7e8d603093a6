import triton
import triton.language as tl


@triton.jit
def flat_indices(x_ptr, bias_ptr, out_ptr, sum_ptr, n, H, W, B: tl.constexpr):
    index = tl.program_id(0) * B + tl.arange(0, B)
    live = index < n
    w, h, c = index % W, index // W % H, index // (W * H)
    x = tl.load(x_ptr + (c + h * 3 + w * 3 * H), live)
    left = tl.load(x_ptr + (index - 1), live & (w > 0), other=-1.0)
    bias = tl.load(bias_ptr + c, live, eviction_policy="evict_last")
    ring = tl.load(x_ptr + (index + 17) % n) + tl.load(x_ptr + index // 4 * 2 + index % 2, live)
    tl.store(out_ptr + index, x + left * bias + ring, live)
    tl.atomic_add(sum_ptr + h, x, live)
