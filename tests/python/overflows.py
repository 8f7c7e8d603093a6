"""What the tests of the memory plan share. Their kernels take two tensors of f32 and a count."""

import re

import torch
import triton
import triton.language as tl
from triton.compiler.errors import MLIRCompilationError

A2, A5 = "Ascend910B3", "Ascend910_9589"
FITS = 0


@triton.jit
def square(ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    return tl.arange(0, ROWS)[:, None] * COLUMNS + tl.arange(0, COLUMNS)[None, :]


def required_bits(kernel, chip, toolchain, **options):
    """Of the memory that overflows."""
    x = torch.empty(8, device="npu")
    try:
        kernel.warmup(x, x, 9, grid=(1,), arch=chip, toolchain=toolchain, **options)
    except MLIRCompilationError as error:
        return int(re.search(r"overflow, requires (\d+) bits", str(error))[1])
    return FITS


def name_of(parameter):
    return getattr(parameter, "__name__", "")
