"""GEMM: a matrix product on the cube cores, which take the result's tiles in turn."""

import chip
import torch
import triton
import triton.language as tl


@triton.jit
def matmul_kernel(a_ptr, b_ptr, out_ptr, m, n, k, SIDE: tl.constexpr, DEPTH: tl.constexpr):
    across = tl.cdiv(n, SIDE)
    for tile in range(tl.program_id(0), tl.cdiv(m, SIDE) * across, tl.num_programs(0)):
        row = (tile // across * SIDE + tl.arange(0, SIDE))[:, None]
        column = (tile % across * SIDE + tl.arange(0, SIDE))[None, :]
        total = tl.zeros((SIDE, SIDE), tl.float32)
        for first in range(0, k, DEPTH):
            step = first + tl.arange(0, DEPTH)
            a = tl.load(a_ptr + row * k + step[None, :], mask=(row < m) & (step[None, :] < k))
            b = tl.load(b_ptr + step[:, None] * n + column, mask=(step[:, None] < k) & (column < n))
            total = tl.dot(a, b, total)
        tl.store(out_ptr + row * n + column, total, mask=(row < m) & (column < n))


def matmul(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    a, b = a.contiguous(), b.contiguous()
    (m, k), n = a.shape, b.shape[1]
    out = a.new_empty(m, n)
    matmul_kernel[(chip.cube_cores(),)](a, b, out, m, n, k, *chip.cube_tile(a.element_size()))
    return out


def reference(a: torch.Tensor, b: torch.Tensor) -> torch.Tensor:
    return (a.float() @ b.float()).to(a.dtype)


if __name__ == "__main__":
    a, b = torch.randn(1280, 512).half(), torch.randn(512, 512).half()
    got = matmul(a.npu(), b.npu()).cpu()
    torch.testing.assert_close(got, reference(a, b), rtol=1e-3, atol=1e-3)
    print("matmul is right")
