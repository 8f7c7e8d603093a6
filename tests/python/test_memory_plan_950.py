"""One small kernel for each rule of the 950's plan. Every figure is the real compiler's."""

import pytest
import triton
import triton.language as tl
from overflows import A5, FITS, figures_test, required_bits, square

pytestmark = pytest.mark.filterwarnings("ignore::npud.AdviceWarning")


@triton.jit
def sums_squares(x, y, n):
    tile = tl.load(x + square(256, 128))
    tl.store(y + tl.arange(0, 256), tl.sum(tile * tile + tl.exp(tile), 1))


@triton.jit
def subtracts_its_maximum(x, y, n):
    at = tl.arange(0, 32768)
    tile = tl.load(x + at)
    tl.store(y + at, tl.exp(tile - tl.max(tile)))


@triton.jit
def adds_its_index(x, y, n):
    at = tl.arange(0, 32768)
    tl.store(y + at, tl.load(x + at) + at.to(tl.float32))


@triton.jit
def feeds_a_dot(x, y, n):
    a, b = tl.exp(tl.load(x + square(128, 512))), tl.exp(tl.load(y + square(512, 128)))
    tl.store(y + square(128, 128), tl.dot(a, b))


@triton.jit
def makes_two_results(x, y, n):
    at = tl.arange(0, 32768)
    a, b = tl.load(x + at), tl.load(x + n + at)
    common = tl.exp(a * b)
    tl.store(y + at, common * a)
    tl.store(y + n + at, common * b)


@triton.jit
def masks_rows_and_columns(x, y, n):
    side = tl.arange(0, 128)
    wanted = side % n == 0
    a = tl.load(x + square(128, 128), wanted[:, None], other=0)
    b = tl.load(y + square(128, 128), wanted[None, :], other=0)
    tl.store(y + square(128, 128), a + b)


@triton.jit
def gathers_an_operand(x, y, n):
    at = tl.arange(0, 128)[:, None] * n + tl.arange(0, 256)[None, :] % n
    product = tl.dot(tl.load(x + at), tl.load(y + square(256, 256)))
    tl.store(y + square(128, 256), tl.exp(product))


@triton.jit
def gathers_an_operands_rows(x, y, n):
    at = (tl.arange(0, 128) % n)[:, None] * n + tl.arange(0, 256)[None, :]
    product = tl.dot(tl.load(x + at), tl.load(y + square(256, 16)))
    tl.store(y + square(128, 16), product)


@triton.jit
def may_accumulate_nothing(x, y, n):
    total = tl.zeros((256, 256), tl.float32)
    for start in range(n):
        total += tl.dot(tl.load(x + start + square(256, 16)), tl.load(y + start + square(16, 256)))
    tl.store(y + square(256, 256), total)


@triton.jit
def maps_what_may_be_nothing(x, y, n):
    total = tl.zeros((256, 256), tl.float32)
    for start in range(n):
        total += tl.dot(tl.load(x + start + square(256, 16)), tl.load(x + start + square(16, 256)))
    tl.store(y + square(256, 256), tl.exp(total))


@triton.jit
def adds_a_product_atomically(x, y, n):
    tile = tl.dot(tl.load(x + square(256, 16)), tl.load(x + square(16, 256)))
    tl.atomic_add(y + square(256, 256), tl.exp(tile))


@triton.jit
def divides_rows_by_their_sums(x, y, n):
    tile = tl.load(x + square(128, 256))
    tl.store(y + square(128, 256), tile / tl.sum(tile, 1)[:, None])


@triton.jit
def normalises_a_row(x, y, n):
    at = tl.arange(0, 65536)
    tile = tl.load(x + at)
    tile = tl.exp(tile - tl.max(tile, 0))
    tl.store(y + at, tile / tl.sum(tile, 0))


@triton.jit
def has_sibling_results(x, y, n):
    at = tl.arange(0, 65536)
    tile = tl.exp(tl.load(x + at))
    tl.store(y + n + at, tile * 2)
    tl.store(y + at, tile + 1)


@triton.jit
def updates_and_uses_a_result(x, y, n):
    at = tl.arange(0, 65536)
    tile = tl.exp(tl.load(x + at))
    tl.store(x + at, tile * 2)
    tl.store(y + at, tile + 1)


@triton.jit
def loads_between_two_results(x, y, n):
    at = tl.arange(0, 65536)
    tl.store(x + at, tl.exp(tl.load(x + at)))
    tl.store(x + n + at, tl.log(tl.load(x + n + at)))


@triton.jit
def merges_two_functions(x, y, n):
    at = tl.arange(0, 65536)
    tl.store(x + at, tl.exp(tl.load(x + at)))
    tl.store(y + at, tl.log(tl.load(y + at)))


@triton.jit
def pads_twice_with_one_constant(x, y, n):
    at = tl.arange(0, 65536)
    tl.store(x + at, tl.where(at < n, tl.load(x + at), 7.0))
    tl.store(y + at, tl.where(at < n, tl.load(y + at), 7.0))


@triton.jit
def pads_in_a_loop(x, y, n):
    at = tl.arange(0, 65536)
    for start in range(n):
        tl.store(y + start + at, tl.where(at < n, tl.load(x + start + at), 7.0))


@triton.jit
def accumulates_in_a_branch(x, y, n):
    at = tl.arange(0, 65536)
    total = tl.zeros((65536,), tl.float32)
    for start in range(n):
        if start % 3:
            total += tl.load(x + start + at)
    tl.store(y + at, total)


@triton.jit
def scans_a_row(x, y, n):
    at = tl.arange(0, 65536)
    tl.store(y + at, tl.cumsum(tl.load(x + at), 0))


@triton.jit
def sums_columns_that_it_stores(x, y, n):
    tile = tl.load(x + square(256, 256))
    tl.store(y + tl.arange(0, 256), tl.sum(tile, 0))
    tl.store(y + n + square(256, 256), tile)


@triton.jit
def squares_bf16(x, y, n):
    at = tl.arange(0, 65536)
    tile = tl.load(x + at).to(tl.bfloat16)
    tile *= tile
    tl.store(y + n + at, tl.abs(tile))
    tl.store(y + at, tl.exp(tile.to(tl.float32)))


@triton.jit
def updates_odd_elements(x, y, n):
    at = tl.arange(0, 65536)
    is_odd = at % 2 == 1
    tl.store(x + at, tl.load(x + at, is_odd) + tl.load(y + at), is_odd)


@triton.jit
def takes_a_products_maximum(x, y, n):
    product = tl.dot(tl.load(x + square(256, 16)), tl.load(y + square(16, 256)))
    tl.store(y + tl.arange(0, 256), tl.max(product * 0.5, 1))


@triton.jit
def feeds_a_dot_in_a_loop(x, y, n):
    total = tl.zeros((256, 16), tl.float32)
    for start in range(n):
        tile = tl.exp(tl.load(x + start + square(256, 256)))
        total += tl.dot(tile, tl.load(y + start + square(256, 16)))
    tl.store(y + square(256, 16), total)


@triton.jit
def has_two_products_in_flight(x, y, n):
    total = tl.zeros((256, 256), tl.float32)
    for start in range(n):
        total += tl.exp(tl.dot(tl.load(x + start + square(256, 16)), tl.load(y + square(16, 256))))
    tl.store(y + square(256, 256), total)


@triton.jit
def starts_from_a_bias(x, y, n):
    total = tl.zeros((256, 256), tl.float32) + tl.load(y + tl.arange(0, 256))[None, :]
    for start in range(4):
        total += tl.dot(tl.load(x + start + square(256, 16)), tl.load(y + start + square(16, 256)))
    tl.store(y + square(256, 256), total)


@triton.jit
def streams(x, y, n):
    for start in range(0, n, 32768):
        at = start + tl.arange(0, 32768)
        tl.store(y + at, tl.load(x + at))


@triton.jit
def sums_columns_of_halves(halves, y, n):
    tile = tl.load(halves + square(512, 256))
    tl.store(y + tl.arange(0, 256), tl.sum(tile.to(tl.float32), 0))


@triton.jit
def sums_every_axis(x, y, n):
    tl.store(y, tl.sum(tl.load(x + square(512, 256))))


@triton.jit
def stores_a_scale_and_its_product(x, y, n):
    at = tl.arange(0, 32768)
    tile = tl.exp(tl.load(x + at)) * tl.load(y + at)
    scale = 3 / tl.max(tl.abs(tile))
    tl.store(x + n, 1 / scale)
    tl.store(y + n + at, tile * scale)


@triton.jit
def masks_rows_by_their_indices(indices, y, n):
    rows = tl.load(indices + tl.arange(0, 256))[:, None]
    tile = tl.load(y + rows * 128 + tl.arange(0, 128)[None, :], rows < n, 0.0)
    tl.store(y + square(256, 16), tl.dot(tile, tl.load(y + n + square(128, 16))))


@triton.jit
def pads_a_gathered_operand(x, y, n):
    tile = tl.load(x + square(256, 128) % n, tl.arange(0, 128)[None, :] < n, 0.0)
    tl.store(y + square(256, 16), tl.dot(tile, tl.load(x + square(128, 16))))


@triton.jit
def wrapped_product(x, n, COLUMNS: tl.constexpr, scales=None):
    start = tl.program_id(0) // n
    rows, columns = (start + tl.arange(0, 128)) % n, (start + tl.arange(0, COLUMNS)) % n
    k = tl.arange(0, 128)
    a, b = x + rows[:, None] * n + k[None, :], x + k[:, None] * n + columns[None, :]
    total = tl.zeros((128, COLUMNS), tl.float32)
    for t in range(n):
        product = tl.dot(tl.load(a, k[None, :] < n - t, 0.0), tl.load(b, k[:, None] < n - t, 0.0))
        total += product if scales is None else product * tl.load(scales + t + rows)[:, None]
        a += 128
        b += n
    return total


@triton.jit
def multiplies_masked_gathers(halves, y, n):
    at = tl.arange(0, 128)[:, None] * n + tl.arange(0, 128)[None, :]
    tl.store(y + at, wrapped_product(halves, n, 128) * 2)


@triton.jit
def pads_with_its_accumulators_zeros(x, y, n):
    tl.store(y + square(128, 64), wrapped_product(x, n, 64) * 2)


@triton.jit
def gathers_scales_for_a_later_stage(halves, y, n):
    tl.store(y + square(128, 128), wrapped_product(halves, n, 128, y))


@triton.jit
def transposes_a_load_beside_a_dot(x, y, n):
    tl.store(y + square(512, 256), tl.exp(tl.trans(tl.load(x + square(256, 512)))))
    tl.store(y + square(16, 16), tl.dot(tl.load(x + square(16, 16)), tl.load(x + square(16, 16))))


@triton.jit
def scales_bf16_by_a_scalar(bfloats, y, n):
    at = tl.arange(0, 131072)
    tl.store(bfloats + n + at, tl.load(bfloats + at) * tl.load(bfloats + 2 * n))


@triton.jit
def adds_up_sums(x, y, n):
    total = 0.0
    for t in range(n):
        total += tl.sum(tl.load(x + t + tl.arange(0, 65536)))
    tl.store(y, total)


@triton.jit
def hands_on_what_its_stage_uses(x, y, n):
    total = tl.zeros((128, 128), tl.float32)
    for t in range(n):
        weights = tl.exp(tl.load(x + t + square(128, 128)))
        total += weights * tl.dot(weights * 2, tl.load(x + n + t + square(128, 128)))
    tl.store(y + square(128, 128), total)


@triton.jit
def widens_before_a_product(halves, y, n):
    bias = tl.load(halves + square(256, 256)).to(tl.float32)
    product = tl.dot(tl.load(halves + n + square(256, 16)), tl.load(halves + square(16, 256)))
    tl.store(y + square(256, 256), bias - product)


@triton.jit
def stores_a_sum_and_normalises_it(halves, y, n):
    at = square(128, 256)
    total = tl.load(halves + at).to(tl.float32) + tl.load(halves + n + at)
    tl.store(halves + 2 * n + at, total)
    tl.store(halves + 3 * n + at, total / tl.sum(total * total, 1)[:, None])


@triton.jit
def rescales_by_a_running_maximum(x, y, n):
    most, total = tl.full((128, 128), -1e9, tl.float32), tl.zeros((128, 128), tl.float32)
    for t in range(n):
        tile = tl.load(x + t + square(128, 128))
        higher = tl.maximum(most, tile)
        total = total * tl.exp(most - higher) + tl.exp(tile - higher)
        most = higher
    tl.store(y + square(128, 128), total * most)


@triton.jit
def normalises_along_the_first_axis(x, y, n):
    index = tl.arange(0, 32)
    at = index[:, None, None] * 65536 + index[None, :, None] * 256 + index[None, None, :]
    tl.store(y + at, tl.softmax(tl.load(x + at)))


@triton.jit
def counts_its_lanes(x, y, n):
    at = tl.arange(0, 65536)
    row = tl.load(x + at, at < n, 0.0)
    tl.store(y, tl.sum((at < n).to(tl.float32)) + tl.sum(row * row))


@triton.jit
def large_product(halves, at):
    return tl.dot(tl.load(halves + at + square(256, 32)), tl.load(halves + square(32, 256)))


@triton.jit
def adds_a_last_dot(halves, y, n):
    total = tl.zeros((256, 256), tl.float32)
    for t in range(n):
        total += large_product(halves, t)
    tl.store(y + square(256, 256), total + large_product(halves, n))


@triton.jit
def may_add_a_last_dot(halves, y, n):
    total = tl.zeros((256, 256), tl.float32)
    for t in range(8):
        total += large_product(halves, t)
    if n > 3:
        total += large_product(halves, n)
    tl.store(y + square(256, 256), total)


@triton.jit
def adds_two_dots_a_trip(halves, y, n):
    total = tl.zeros((256, 256), tl.float32)
    for t in range(n):
        total += large_product(halves, t)
        total += large_product(halves, t + n)
    tl.store(y + square(256, 256), total)


test_the_950_requires_what_its_compiler_does = figures_test(
    [
        (sums_squares, FITS),
        (subtracts_its_maximum, FITS),
        (adds_its_index, FITS),
        (feeds_a_dot, 4214784),
        (makes_two_results, 3145728),
        (masks_rows_and_columns, FITS),
        (gathers_an_operand, FITS),
        (gathers_an_operands_rows, FITS),
        (may_accumulate_nothing, FITS),
        (maps_what_may_be_nothing, 2097152),
        (adds_a_product_atomically, 2097152),
        (divides_rows_by_their_sums, 2101248),
        (normalises_a_row, 4194560),
        (has_sibling_results, 4194304),
        (updates_and_uses_a_result, 6291456),
        (loads_between_two_results, 2097152),
        (merges_two_functions, 6291456),
        (pads_twice_with_one_constant, 6291456),
        (pads_in_a_loop, 4194304),
        (accumulates_in_a_branch, 4194304),
        (scans_a_row, 4325376),
        (sums_columns_that_it_stores, 4202496),
        (squares_bf16, 4194304),
        (updates_odd_elements, 4194304),
        (takes_a_products_maximum, 2101248),
        (feeds_a_dot_in_a_loop, 4325376),
        (has_two_products_in_flight, 2097152),
        (starts_from_a_bias, FITS),
        (sums_columns_of_halves, 6299648),
        (sums_every_axis, 4194560),
        (stores_a_scale_and_its_product, 3145728),
        (masks_rows_by_their_indices, FITS),
        (pads_a_gathered_operand, 2101248),
        (multiplies_masked_gathers, 2756608),
        (pads_with_its_accumulators_zeros, 3414016),
        (gathers_scales_for_a_later_stage, 4993024),
        (transposes_a_load_beside_a_dot, 2097152),
        (scales_bf16_by_a_scalar, 2097408),
        (adds_up_sums, 2097664),
        (hands_on_what_its_stage_uses, 2101248),
        (stores_a_sum_and_normalises_it, 3149824),
        (rescales_by_a_running_maximum, 2097152),
        (widens_before_a_product, 2621440),
        (normalises_along_the_first_axis, 2129920),
        (counts_its_lanes, 4194816),
        (adds_a_last_dot, 2097152),
        (may_add_a_last_dot, 2097152),
        (adds_two_dots_a_trip, 4194304),
    ],
    A5,
    "cann-9.1",
)


def test_double_buffering_that_was_asked_for_is_not_given_up():
    assert required_bits(streams, A5, "cann-9.1") == FITS
    assert required_bits(streams, A5, "cann-9.1", multibuffer=True) == 2097152
