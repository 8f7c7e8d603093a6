"""Accesses with gaps, and how far their padding spreads.

Every figure is the real compiler's.
"""

import pytest
import triton
import triton.language as tl
from overflows import A2, TOOLCHAINS, name_of, required_bits, square

pytestmark = pytest.mark.filterwarnings("ignore::npud.AdviceWarning", "ignore::npud.FindingWarning")


@triton.jit
def stores_to_one_address(x, y, n):
    at = tl.arange(0, 65536)
    tl.store(y + tl.zeros_like(at), tl.load(x + at) * 2, at == n)


@triton.jit
def interleaves(x, y, n):
    at = tl.arange(0, 16384)
    tl.store(y + n + 2 * at, tl.load(x + at))
    tl.store(y + n + 2 * at + 1, tl.load(x + n + at))


@triton.jit
def interleaves_before_an_offset(x, y, n):
    at = tl.arange(0, 16384)
    even, odd = tl.load(x + at), tl.load(x + n + at)
    tl.store(y + 2 * at + n + n * n, even)
    tl.store(y + 2 * at + 1 + n + n * n, odd)


@triton.jit
def interleaves_under_two_masks(x, y, n):
    at = tl.arange(0, 16384)
    even, odd = tl.load(x + at), tl.load(x + n + at)
    tl.store(y + 2 * at, even, at < n)
    tl.store(y + 2 * at + 1, odd, at < n - 1)


@triton.jit
def scales_by_a_carried_column(x, y, n):
    column = tl.load(x + tl.arange(0, 128) * n)
    for start in range(n):
        tl.store(y + start + square(128, 128), column[:, None] * tl.arange(0, 128)[None, :])
        column = tl.exp(column)


@pytest.mark.parametrize(
    ("kernel", "bits"),
    [
        (stores_to_one_address, [2097664, 2097664, 2097408]),
        (interleaves, [7340032, 7340032, 7340032]),
        (interleaves_before_an_offset, [8388608, 8388608, 8388608]),
        (interleaves_under_two_masks, [8388608, 8388608, 8388608]),
        (scales_by_a_carried_column, [8454144, 8454144, 4259840]),
    ],
    ids=name_of,
)
def test_each_toolchain_requires_what_its_compiler_does(kernel, bits):
    assert [required_bits(kernel, A2, each) for each in TOOLCHAINS] == bits
