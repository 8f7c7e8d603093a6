"""The ready-made kernels of `triton.language.extra.kernels`."""

import triton.language as tl
from triton.runtime.jit import jit


@jit
def gather_2d_simd(
    src_ptr: tl.tensor,
    idx_ptr: tl.tensor,
    out_ptr: tl.tensor,
    M: tl.constexpr,
    N: tl.constexpr,
    K: tl.constexpr,
    XBLOCK: tl.constexpr,
    XBLOCK_SUB: tl.constexpr,
) -> None:
    """out[m, k] = src[m, idx[m, k]]. A program takes XBLOCK rows, XBLOCK_SUB at a time."""
    first = tl.program_id(0) * XBLOCK
    end = tl.minimum(first + XBLOCK, M)
    for start in range(first, end, XBLOCK_SUB):
        rows = start + tl.arange(0, XBLOCK_SUB)[:, None]
        places = rows * K + tl.arange(0, K)[None, :]
        source = tl.load(src_ptr + rows * N + tl.arange(0, N)[None, :], rows < end)
        picked = tl.gather(source, tl.load(idx_ptr + places, rows < end), 1)
        tl.store(out_ptr + places, picked, rows < end)
