"""The Ascend way: a program for each core, and a tile of the row's own length with no mask."""

import torch
import triton
import triton.language as tl
from common import COLUMNS, EPSILON, ROWS, check


@triton.jit
def norm(x_ptr, out_ptr, rows, epsilon, COLUMNS: tl.constexpr):
    for row in range(tl.program_id(0), rows, tl.num_programs(0)):
        at = row * COLUMNS + tl.arange(0, COLUMNS)
        x = tl.load(x_ptr + at)
        centred = x - tl.sum(x) / COLUMNS
        scale = tl.rsqrt(tl.sum(centred * centred) / COLUMNS + epsilon)
        tl.store(out_ptr + at, centred * scale)


def normalise(x: torch.Tensor, out: torch.Tensor) -> None:
    cores = triton.runtime.driver.active.utils.get_device_properties(x.device)["num_vectorcore"]
    norm[(cores,)](x, out, ROWS, EPSILON, COLUMNS=COLUMNS, multibuffer=False)


check(normalise)
