"""What the tests of the memory plan share. Their kernels take two tensors and a count."""

import re

import pytest
import torch
import triton
import triton.language as tl
from triton.compiler.errors import MLIRCompilationError

A2, A5 = "Ascend910B3", "Ascend910_9589"
TOOLCHAINS = "cann-8.5", "cann-9.0", "cann-9.1"
FITS = 0
TYPES = {
    "x": torch.float32,
    "halves": torch.float16,
    "bfloats": torch.bfloat16,
    "indices": torch.int32,
}


@triton.jit
def square(ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    return tl.arange(0, ROWS)[:, None] * COLUMNS + tl.arange(0, COLUMNS)[None, :]


def required_bits(kernel, chip, toolchain, **options):
    """Of the memory that overflows."""
    x, y = (torch.empty(8, dtype=TYPES[name], device="npu") for name in (kernel.arg_names[0], "x"))
    try:
        kernel.warmup(x, y, 9, grid=(1,), arch=chip, toolchain=toolchain, **options)
    except MLIRCompilationError as error:
        return int(re.search(r"overflow, requires (\d+) bits", str(error))[1])
    return FITS


def name_of(parameter):
    return getattr(parameter, "__name__", "")


def figures_test(rows, chip=A2, toolchain=None):
    """Makes a test of (kernel, bits) rows. The bits are one toolchain's, or a list for them all."""

    @pytest.mark.filterwarnings("ignore::npud.AdviceWarning", "ignore::npud.FindingWarning")
    @pytest.mark.parametrize(("kernel", "bits"), rows, ids=name_of)
    def test(kernel, bits):
        if toolchain:
            required = required_bits(kernel, chip, toolchain)
        else:
            required = [required_bits(kernel, chip, each) for each in TOOLCHAINS]
        assert required == bits, f"npud requires {required}, and the real compiler {bits}"

    return test
