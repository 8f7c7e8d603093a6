"""Layer norm as it is written for a GPU: a program for each row, and the row in one tile."""

import torch
import triton
import triton.language as tl
from common import COLUMNS, EPSILON, ROWS, check


@triton.jit
def norm(x_ptr, out_ptr, columns, epsilon, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    row = tl.program_id(0) * columns
    x = tl.load(x_ptr + row + at, at < columns, other=0.0)
    mean = tl.sum(x) / columns
    centred = tl.where(at < columns, x - mean, 0.0)
    scale = tl.rsqrt(tl.sum(centred * centred) / columns + epsilon)
    tl.store(out_ptr + row + at, centred * scale, at < columns)


def normalise(x: torch.Tensor, out: torch.Tensor) -> None:
    norm[(ROWS,)](x, out, COLUMNS, EPSILON, BLOCK=triton.next_power_of_2(COLUMNS))


check(normalise)
