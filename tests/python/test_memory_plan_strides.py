"""Accesses with gaps, and how far their padding spreads.

Every figure is the real compiler's.
"""

import pytest
import torch
import triton
import triton.language as tl
from overflows import A2, FITS, TOOLCHAINS, figures_test, required_bits, square
from triton.compiler.errors import MLIRCompilationError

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
def adds_a_carry_and_updates_it(x, y, n):
    carry = tl.zeros((128,), tl.float32)
    for start in range(n):
        tile = tl.load(x + start + square(128, 128))
        tl.store(y + start + square(128, 128), tile + carry[None, :])
        carry += tl.load(x + start + tl.arange(0, 128))


@triton.jit
def updates_a_carry_and_adds_the_old(x, y, n):
    carry = tl.zeros((128,), tl.float32)
    for start in range(n):
        tile = tl.load(x + start + square(128, 128))
        updated = carry + tl.load(x + start + tl.arange(0, 128))
        tl.store(y + start + square(128, 128), tile + carry[None, :])
        carry = updated


@triton.jit
def scales_by_a_strided_column_and_stores_it(x, y, n):
    column = tl.load(x + tl.arange(0, 128) * 16, tl.arange(0, 128) < n, 0.0)
    tl.store(y + square(128, 512), tl.load(x + n + square(128, 512)) * column[:, None])
    tl.store(y + n + tl.arange(0, 128) * 16, column * 2)


@triton.jit
def scales_even_elements_by_strided_ones(x, y, n):
    at = tl.arange(0, 4096)
    tl.store(y + at, tl.load(x + 2 * at) * tl.load(x + n * at))


@triton.jit
def narrows_a_column_to_bytes(x, y, n):
    most = tl.max(tl.load(x + square(256, 256)).reshape(256, 2, 128), 2, keep_dims=True)
    tl.store(y + square(256, 2), (most.to(tl.int32).to(tl.int8) + 1).reshape(256, 2))


@triton.jit
def splits_a_scaled_sum(x, y, n):
    total = tl.zeros((64, 128), tl.float32)
    for t in range(n):
        total += tl.load(x + t + square(64, 128)) * tl.load(x + n + t + tl.arange(0, 64))[:, None]
    even, odd = total.reshape(64, 64, 2).split()
    tl.store(y + square(64, 64), even * odd)


@triton.jit
def sums_groups_into_short_rows(x, y, n):
    sums = tl.sum(tl.load(x + square(256, 256)).reshape(256, 2, 128), 2)
    tl.store(y + tl.arange(0, 256)[:, None] * n + tl.arange(0, 2)[None, :], sums)


test_each_toolchain_requires_what_its_compiler_does = figures_test(
    [
        (stores_to_one_address, [2097664, 2097664, 2097408]),
        (interleaves, [7340032, 7340032, 7340032]),
        (interleaves_before_an_offset, [8388608, 8388608, 8388608]),
        (interleaves_under_two_masks, [8388608, 8388608, 8388608]),
        (adds_a_carry_and_updates_it, [8421376, 16809984, 8421376]),
        (updates_a_carry_and_adds_the_old, [FITS, FITS, FITS]),
        (scales_by_a_strided_column_and_stores_it, [2162688, 16809984, 16809984]),
        (scales_even_elements_by_strided_ones, [3145728, 3145728, 3145728]),
        (narrows_a_column_to_bytes, [8388608, 8388608, 8388608]),
        (sums_groups_into_short_rows, [2686976, 2166784, 3211264]),
    ]
)


def test_an_overflow_names_the_variable_whose_broadcast_pads_it():
    x, line = (
        torch.empty(8, device="npu"),
        adds_a_carry_and_updates_it.fn.__code__.co_firstlineno + 5,
    )
    with pytest.raises(
        MLIRCompilationError, match=rf":{line} a loop's variable is broadcast before"
    ):
        adds_a_carry_and_updates_it.warmup(x, x, 9, grid=(1,))


def test_pairs_are_padded_round_a_loop_to_within_a_few_small_tiles():
    required = [required_bits(splits_a_scaled_sum, A2, each) for each in TOOLCHAINS]
    assert required == pytest.approx([4243456, 4243456, 3178496], rel=0.01)
