import triton
import triton.language as tl


@triton.jit
def matmul_int8(a_ptr, b_ptr, c_ptr, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    m = tl.program_id(0) * BM + tl.arange(0, BM)[:, None]
    n = tl.program_id(1) * BN + tl.arange(0, BN)[None, :]
    acc = tl.zeros((BM, BN), tl.int32)
    for start in range(0, K, BK):
        k = start + tl.arange(0, BK)
        acc += tl.dot(tl.load(a_ptr + m * K + k[None, :]), tl.load(b_ptr + n * K + k[:, None]))
    tl.store(c_ptr + m * N + n, acc)
