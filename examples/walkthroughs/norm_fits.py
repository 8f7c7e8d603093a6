"""The same in pieces that fit in UB: three passes over each row."""

import torch
import triton
import triton.language as tl
from common import COLUMNS, EPSILON, ROWS, check


@triton.jit
def norm(x_ptr, out_ptr, columns, epsilon, BLOCK: tl.constexpr):
    row = tl.program_id(0) * columns
    total = 0.0
    for start in range(0, columns, BLOCK):
        at = start + tl.arange(0, BLOCK)
        total += tl.sum(tl.load(x_ptr + row + at, at < columns, other=0.0))
    mean = total / columns

    squares = 0.0
    for start in range(0, columns, BLOCK):
        at = start + tl.arange(0, BLOCK)
        x = tl.load(x_ptr + row + at, at < columns, other=0.0)
        centred = tl.where(at < columns, x - mean, 0.0)
        squares += tl.sum(centred * centred)
    scale = tl.rsqrt(squares / columns + epsilon)

    for start in range(0, columns, BLOCK):
        at = start + tl.arange(0, BLOCK)
        x = tl.load(x_ptr + row + at, at < columns)
        tl.store(out_ptr + row + at, (x - mean) * scale, at < columns)


def normalise(x: torch.Tensor, out: torch.Tensor) -> None:
    norm[(ROWS,)](x, out, COLUMNS, EPSILON, BLOCK=4096)


check(normalise)
