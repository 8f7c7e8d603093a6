import triton
import triton.language as tl


@triton.jit
def random_numbers(bits_ptr, uniform_ptr, normal_ptr, seed, N: tl.constexpr):
    i = tl.program_id(0) * N + tl.arange(0, N)
    tl.store(bits_ptr + i, tl.randint(seed, i, n_rounds=3))
    tl.store(uniform_ptr + i, tl.rand(seed, i))
    tl.store(normal_ptr + i, tl.randn(seed, i))
