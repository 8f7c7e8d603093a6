import triton
import triton.language as tl


@triton.jit
def lane_atomics(key_ptr, count_ptr, seen_ptr, N: tl.constexpr):
    key = tl.load(key_ptr + tl.program_id(0) * N + tl.arange(0, N))
    slot = tl.atomic_add(count_ptr + key, 1)
    tl.store(seen_ptr + key * 64 + slot, key + 1)
