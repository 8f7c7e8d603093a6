"""What the compiler computes only once, and which buffers its control flow shares.

Every figure is the real compiler's.
"""

import triton
import triton.language as tl
from overflows import FITS, figures_test, square


@triton.jit
def loads_twice(x, y, n):
    at = tl.arange(0, 65536)
    tl.store(y + at, tl.load(x + at) * tl.load(x + at))


@triton.jit
def reloads_after_a_store(x, y, n):
    at = tl.arange(0, 65536)
    first = tl.load(x + at)
    tl.store(y + at, first)
    tl.store(y + n + at, first * tl.load(x + at))


@triton.jit
def bounds_from_both_sides(x, y, n):
    at, bound = tl.arange(0, 16384), n.to(tl.float32)
    tl.store(y + at, tl.maximum(tl.minimum(tl.exp(tl.load(x + at)), bound) - 1, bound))


@triton.jit
def bounds_by_two_constants(x, y, n):
    at = tl.arange(0, 16384)
    tile = tl.load(x + at).to(tl.float16).to(tl.int32).to(tl.float32)
    tl.store(y + at, tl.minimum(tl.maximum(tile, 0.0), 1.0))


@triton.jit
def clamps(x, y, n):
    tile = tl.load(x + square(128, 128))
    tl.store(y + square(128, 128), tl.clamp(tile * tl.max(tile, 1)[:, None], 2.0, 3.0))


@triton.jit
def reads_the_old_value_last(x, y, n):
    tile = tl.load(x + tl.arange(0, 32768)) + 1
    for start in range(n):
        doubled = tile * 2
        tl.store(y + start, tl.max(tile))
        tile = doubled


@triton.jit
def takes_a_sine_and_a_cosine(x, y, n):
    at = tl.arange(0, 32768)
    angle = tl.load(x + at)
    tl.store(y + at, tl.sin(angle) + tl.cos(angle))


@triton.jit
def starts_from_either_tile(x, y, n):
    at, state = tl.arange(0, 32768), tl.zeros((32768,), tl.float32)
    if n > 3:
        state = tl.load(x + at)
    for start in range(n):
        state = tl.exp(state) + tl.load(y + start + at)
    tl.store(y + at, state)


@triton.jit
def adds_under_an_if(x, y, n):
    at, total = tl.arange(0, 32768), tl.zeros((32768,), tl.float32)
    for start in range(n):
        if start % 3 == 0:
            total += tl.load(x + start + at)
        tl.store(y + start + at, tl.load(y + at))
    tl.store(y + at, total)


@triton.jit
def adds_in_two_loops(x, y, n):
    at, total = tl.arange(0, 32768), tl.zeros((32768,), tl.float32)
    for turn in range(n):
        for start in range(n):
            if start % 3 == 0:
                total += tl.load(x + start + at)
        total += tl.load(y + turn + at)
    tl.store(y + at, total)


@triton.jit
def masks_by_its_indices(indices, y, n):
    at = tl.arange(0, 32768)
    index = tl.load(indices + at, at < n, -1)
    tl.store(y + at, tl.load(y + index, index >= 0, 0.0))


@triton.jit
def scales_by_its_indices(indices, y, n):
    at = tl.arange(0, 32768)
    index = tl.load(indices + at)
    tl.store(y + at, tl.load(y + index) * index)


@triton.jit
def chooses_between_long_integers(x, y, n):
    at = tl.arange(0, 32768)
    one, other = tl.load(x + at).to(tl.int64), tl.load(x + n + at).to(tl.int64)
    tl.store(y + at, tl.where(tl.load(y + n + at) > 0, one, other))


@triton.jit
def chooses_a_long_integer_or_zero(x, y, n):
    at = tl.arange(0, 32768)
    one = tl.load(x + at).to(tl.int64)
    tl.store(y + at, tl.where(one >= 1, one, 0))


@triton.jit
def scatters_rows_with_gaps(x, y, n):
    at = (tl.arange(0, 128) % n)[:, None] + tl.arange(0, 128)[None, :] * n
    tl.store(y + at, tl.load(x + square(128, 128)) * 2)


@triton.jit
def rounds_through_halves(x, y, n):
    at = tl.arange(0, 65536)
    tl.store(y + at, tl.exp(tl.load(x + at)).to(tl.float16).to(tl.float32) + 1)


@triton.jit
def spreads_what_a_while_sums(x, y, n):
    at, total, start = tl.arange(0, 4096), tl.zeros((4096,), tl.float32), 0
    while start < n:
        total += tl.load(x + start + at)
        start = start * 2 + 1
    tl.store(y + at * n, total * 2)


@triton.jit
def masks_two_triangles(x, y, n):
    at = tl.arange(0, 128)
    tile = tl.where(at[:, None] >= at[None, :], tl.load(x + square(128, 128)), 0)
    tl.store(y + square(128, 128), tl.where(at[:, None] > at[None, :], tile, 1))


@triton.jit
def compares_both_ways(indices, y, n):
    at = tl.arange(0, 32768)
    index = tl.load(indices + at)
    tl.store(y + at, tl.where(index < n, 1.0, 2.0))
    tl.store(y + n + at, tl.where(index >= n, 3.0, 4.0))


@triton.jit
def flips_and_tests_one_bit(indices, y, n):
    at = tl.arange(0, 16384)
    index = tl.load(indices + at)
    tl.store(indices + n + at, index ^ 4)
    tl.store(indices + 2 * n + at, (index & 4) + index)


@triton.jit
def masks_by_ones_and_zeros(x, y, n):
    columns = tl.where(tl.arange(0, 256) < 256, 1, 0).to(tl.int1)
    rows = tl.arange(0, 256) < n
    tile = tl.load(x + square(256, 256), columns[None, :] & rows[:, None], 0.0)
    tl.store(y + square(256, 256), tile * 2)


test_each_toolchain_requires_what_its_compiler_does = figures_test(
    [
        (loads_twice, [2097152, 2097152, 2097152]),
        (reloads_after_a_store, [4194304, 4194304, 4194304]),
        (bounds_from_both_sides, [1606144, 2621440, 2621440]),
        (bounds_by_two_constants, [2637824, 3145728, 3145728]),
        (clamps, [2637824, 2638336, 2638336]),
        (reads_the_old_value_last, [3145728, 3145728, 3145728]),
        (takes_a_sine_and_a_cosine, [10485760, 10485760, 10485760]),
        (starts_from_either_tile, [4194304, 5242880, 4194304]),
        (adds_under_an_if, [4194304, 5242880, 3145728]),
        (scatters_rows_with_gaps, [4259840, 4259840, 4227072]),
        (rounds_through_halves, [2097152, 4194304, 4194304]),
        (spreads_what_a_while_sums, [FITS, FITS, FITS]),
        (compares_both_ways, [9961728, 2130688, 2130688]),
        (flips_and_tests_one_bit, [2097152, 2097152, 2097152]),
        (masks_by_ones_and_zeros, [2097152, 2097152, 2097152]),
    ]
)


test_the_default_toolchain_requires_what_its_compiler_does = figures_test(
    [
        (adds_in_two_loops, 25165824),
        (masks_two_triangles, 2621952),
        (masks_by_its_indices, 4194304),
        (scales_by_its_indices, 3145728),
        (chooses_between_long_integers, 8912896),
        (chooses_a_long_integer_or_zero, 5242880),
    ],
    toolchain="cann-9.1",
)
