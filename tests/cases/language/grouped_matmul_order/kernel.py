import triton
import triton.language as tl


@triton.jit
def grouped_matmul_order(
    a_ptr, b_ptr, c_ptr, M, N, K, a_row, a_step, b_step, b_column, c_row, c_column,
    BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr, GROUP: tl.constexpr,
):
    p = tl.program_id(0)
    down, across = tl.cdiv(M, BM), tl.cdiv(N, BN)
    first = p // (GROUP * across) * GROUP
    height = min(down - first, GROUP)
    inside = p % (GROUP * across)
    rows = (first + inside % height) * BM + tl.arange(0, BM)
    columns = inside // height * BN + tl.arange(0, BN)
    k = tl.arange(0, BK)
    a = a_ptr + ((rows % M)[:, None] * a_row + k[None, :] * a_step)
    b = b_ptr + (k[:, None] * b_step + (columns % N)[None, :] * b_column)
    total = tl.zeros([BM, BN], tl.float32)
    for done in range(0, K, BK):
        left = tl.load(a, mask=k[None, :] < K - done, other=0.0)
        right = tl.load(b, mask=k[:, None] < K - done, other=0.0)
        total = tl.dot(left, right, total, input_precision="ieee")
        a += BK * a_step
        b += BK * b_step
    total = tl.where(total >= 0, total, total * 0.25)
    c = c_ptr + c_row * rows[:, None] + c_column * columns[None, :]
    tl.store(c, total, mask=(rows[:, None] < M) & (columns[None, :] < N))
