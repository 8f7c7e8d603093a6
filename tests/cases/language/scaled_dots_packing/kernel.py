import triton
import triton.language as tl


@triton.jit
def tile(ptr, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    return tl.load(ptr + tl.arange(0, ROWS)[:, None] * COLUMNS + tl.arange(0, COLUMNS)[None, :])


@triton.jit
def scaled_dots_packing(
    a_ptr, a_scale_ptr, b_ptr, b_scale_ptr, out_ptr, A_K: tl.constexpr, B_K: tl.constexpr,
    GROUPS: tl.constexpr,
):
    a = tile(a_ptr, 32, 32) if A_K else tile(a_ptr, 16, 64)
    b = tile(b_ptr, 32, 32) if B_K else tile(b_ptr, 64, 16)
    a_scale, b_scale = tile(a_scale_ptr, 32, GROUPS), tile(b_scale_ptr, 32, GROUPS)
    c = tl.dot_scaled(
        a, a_scale, "e2m1", b, b_scale, "e2m1", fast_math=True, lhs_k_pack=A_K, rhs_k_pack=B_K
    )
    tl.store(out_ptr + tl.arange(0, 32)[:, None] * 32 + tl.arange(0, 32)[None, :], c)
