"""Post-processing: scales the i32 result of a quantised product back to floats, and adds a bias."""

import chip
import torch
import triton
import triton.language as tl


@triton.jit
def dequantize_kernel(
    x_ptr, scale_ptr, bias_ptr, out_ptr, rows, columns, ROWS: tl.constexpr, WIDTH: tl.constexpr
):
    # What every row needs is loaded once, outside the loop.
    column = tl.arange(0, WIDTH)
    scale = tl.load(scale_ptr + column, mask=column < columns).to(tl.float32)
    bias = tl.load(bias_ptr + column, mask=column < columns).to(tl.float32)
    start, end = chip.my_share(rows, 1)
    for first in range(start, end, ROWS):
        row = first + tl.arange(0, ROWS)
        at = row[:, None] * columns + column[None, :]
        inside = (row[:, None] < end) & (column[None, :] < columns)
        x = tl.load(x_ptr + at, mask=inside).to(tl.float32)
        tl.store(out_ptr + at, x * scale[None, :] + bias[None, :], mask=inside)


def dequantize(x: torch.Tensor, scale: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    """`scale` and `bias` have a value for each column, and the result has the bias's type."""
    x, scale, bias = x.contiguous(), scale.contiguous(), bias.contiguous()
    out = torch.empty_like(x, dtype=bias.dtype)
    rows, columns = x.shape
    size = out.element_size()
    # The load and the store, doubled; then one value in f32, and room for the scale and bias.
    tile = chip.row_tile(columns, size, bytes_each=2 * (4 + size) + 8)
    dequantize_kernel[(chip.vector_cores(),)](x, scale, bias, out, rows, columns, *tile)
    return out


def reference(x: torch.Tensor, scale: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
    return (x.float() * scale.float() + bias.float()).to(bias.dtype)


if __name__ == "__main__":
    x = torch.randint(-9999, 9999, (2240, 1024)).int()
    scale, bias = torch.rand(1024) / 100, torch.randn(1024).half()
    got = dequantize(x.npu(), scale.npu(), bias.npu()).cpu()
    torch.testing.assert_close(got, reference(x, scale, bias))
    print("dequantize is right")
