"""Reduction: RMS normalisation of each row, summed in f32 whatever the input's type."""

import chip
import torch
import triton
import triton.language as tl


@triton.jit
def rms_norm_kernel(
    x_ptr, weight_ptr, out_ptr, rows, columns, eps, ROWS: tl.constexpr, WIDTH: tl.constexpr
):
    column = tl.arange(0, WIDTH)
    weight = tl.load(weight_ptr + column, mask=column < columns, other=0).to(tl.float32)
    start, end = chip.my_share(rows, 1)
    for first in range(start, end, ROWS):
        row = first + tl.arange(0, ROWS)
        at = row[:, None] * columns + column[None, :]
        inside = (row[:, None] < end) & (column[None, :] < columns)
        x = tl.load(x_ptr + at, mask=inside, other=0).to(tl.float32)
        scale = tl.rsqrt(tl.sum(x * x, axis=1) / columns + eps)
        tl.store(out_ptr + at, x * scale[:, None] * weight[None, :], mask=inside)


def rms_norm(x: torch.Tensor, weight: torch.Tensor, eps: float = 1e-6) -> torch.Tensor:
    x, weight = x.contiguous(), weight.contiguous()
    out = torch.empty_like(x)
    rows, columns = x.shape
    size = x.element_size()
    # In and out, doubled; then x, its square and the sum's scratch in f32.
    tile = chip.row_tile(columns, size, bytes_each=4 * size + 12)
    rms_norm_kernel[(chip.vector_cores(),)](x, weight, out, rows, columns, eps, *tile)
    return out


def reference(x: torch.Tensor, weight: torch.Tensor, eps: float = 1e-6) -> torch.Tensor:
    return torch.nn.functional.rms_norm(x.float(), weight.shape, weight.float(), eps).to(x.dtype)


if __name__ == "__main__":
    x, weight = torch.randn(2560, 1024).half(), torch.randn(1024).half()
    torch.testing.assert_close(rms_norm(x.npu(), weight.npu()).cpu(), reference(x, weight))
    print("rms_norm is right")
