"""One small kernel for each rule of the memory plan. Every figure is the real compiler's."""

import pytest
import torch
import triton
import triton.language as tl
import triton.language.extra.cann.extension as al
from npud import client
from overflows import A2, A5, FITS, TOOLCHAINS, figures_test, name_of, required_bits, square

pytestmark = pytest.mark.filterwarnings("ignore::npud.AdviceWarning")


@triton.jit
def streams(x, y, n):
    for start in range(0, n, 32768):
        at = start + tl.arange(0, 32768)
        tl.store(y + at, tl.load(x + at))


@triton.jit
def doubles_in_a_loop(x, y, n):
    for start in range(0, n, 32768):
        at = start + tl.arange(0, 32768)
        tl.store(y + at, tl.load(x + at) * 2)


@triton.jit
def leaves_a_hole(x, y, n):
    narrow, wide = tl.arange(0, 16384), tl.arange(0, 32768)
    first, second = tl.load(x + narrow), tl.load(x + n + narrow)
    tl.store(y + narrow, first)
    third = tl.load(y + n + wide)
    tl.store(y + wide, third)
    tl.store(x + narrow, second)
    tl.store(x + wide, tl.load(y + wide) + third)


@triton.jit
def accumulates(x, y, n):
    at = tl.arange(0, 32768)
    total = tl.zeros((32768,), tl.float32)
    for start in range(n):
        total = total * 0.5 + tl.load(x + start + at)
    tl.store(y + at, total)


@triton.jit
def branches(x, y, n):
    at = tl.arange(0, 32768)
    tile = tl.load(x + at)
    chosen = tl.exp(tile) if n > 4 else tl.load(y + at)
    tl.store(y + at, chosen + tile)


@triton.jit
def loops_once(x, y, n):
    for start in range(0, 32768, 32768):
        at = start + tl.arange(0, 32768)
        tl.store(y + at, tl.load(x + at))


@triton.jit
def takes_from_a_scalar(x, y, n):
    at = tl.arange(0, 65536)
    tl.store(y + at, 1.0 - tl.load(x + at))


@triton.jit
def divides_by_a_sum(x, y, n):
    at = tl.arange(0, 65536)
    tile = tl.load(x + at)
    tl.store(y + at, tile / tl.sqrt(tl.sum(tile)))


@triton.jit
def sums_every_axis(x, y, n):
    tl.store(y, tl.sum(tl.load(x + square(256, 256))))


@triton.jit
def selects_a_prefix(x, y, n):
    at = tl.arange(0, 32768)
    tl.store(y + at, tl.where(at < n, tl.exp(tl.load(x + at)), 0.0))


@triton.jit
def selects_by_value(x, y, n):
    at = tl.arange(0, 65536)
    tile = tl.load(x + at)
    tl.store(y + at, tl.where(tile > 0, tile, 0.0))


@triton.jit
def takes_a_maximum(x, y, n):
    at = tl.arange(0, 32768)
    tl.store(y + at, tl.maximum(tl.load(x + at), tl.load(y + at)))


@triton.jit
def has_short_rows(x, y, n):
    at = tl.arange(0, 8192)[:, None] * n + tl.arange(0, 4)[None, :]
    tl.store(y + at, tl.load(x + at) + 1)


@triton.jit
def gathers_rows(x, y, n):
    rows = tl.load(y + tl.arange(0, 512)).to(tl.int32)
    tl.store(y + square(512, 128), tl.load(x + rows[:, None] * 128 + tl.arange(0, 128)[None, :]))


@triton.jit
def scales_a_product(x, y, n):
    a, b = tl.load(x + square(128, 128)), tl.load(x + square(128, 256))
    bias, scale = tl.load(x + n + square(128, 256)), tl.load(y + n + square(128, 256))
    product = tl.exp(tl.dot(a, b))
    tl.store(y + square(128, 256), (product * scale + bias) * product * tl.exp(scale + bias))


@triton.jit
def sums_a_product(x, y, n):
    product = tl.dot(tl.load(x + square(128, 128)), tl.load(x + square(128, 256)))
    tl.store(y, tl.sum(product * tl.load(y + square(128, 256))))


@triton.jit
def attends(x, y, n):
    query, total = tl.load(x + square(128, 64)), tl.zeros((128, 64), tl.float32)
    for start in range(n):
        weights = tl.exp(tl.dot(query, tl.load(x + start + square(64, 256))))
        total += tl.dot(weights, tl.load(x + start + square(256, 64)))
    tl.store(y + square(128, 64), total)


@triton.jit
def fills_l0c(x, y, n):
    product = tl.dot(tl.load(x + square(256, 16)), tl.load(x + square(16, 512)))
    tl.store(y + square(256, 512), product)


@triton.jit
def fills_l1(x, y, n):
    product = tl.dot(tl.load(x + square(64, 2048)), tl.load(x + square(2048, 64)))
    tl.store(y + square(64, 64), product)


@triton.jit
def fills_both_with_one_dot(x, y, n):
    product = tl.dot(tl.load(x + square(256, 512)), tl.load(x + square(512, 256)))
    tl.store(y + square(256, 256), product)


@triton.jit
def fills_both_in_a_loop(x, y, n):
    total = tl.zeros((256, 256), tl.float32)
    for start in range(n):
        total += tl.dot(
            tl.load(x + start + square(256, 512)), tl.load(y + start + square(512, 256))
        )
    tl.store(y + square(256, 256), total)


@triton.jit
def advances_wrapped_pointers(x, y, n):
    pointers = x + (tl.arange(0, 128) % n)[:, None] * 256 + tl.arange(0, 256)[None, :]
    for start in range(n):
        tl.store(y + start + square(128, 256), tl.load(pointers))
        pointers += n


@triton.jit
def keeps_the_last_tile(x, y, n):
    at = tl.arange(0, 65536)
    last = tl.zeros((65536,), tl.float32)
    for start in range(n):
        last = tl.load(x + start + at)
    tl.store(y + at, last)


@triton.jit
def splits_an_accumulator(x, y, n):
    total = tl.zeros((128, 256), tl.float32)
    for start in range(n):
        total += tl.dot(tl.load(x + start + square(128, 16)), tl.load(y + start + square(16, 256)))
    even, odd = total.reshape(128, 128, 2).split()
    tl.store(y + square(128, 128), even * odd)


@triton.jit
def stores_a_product_with_gaps(x, y, n):
    product = tl.dot(tl.load(x + square(128, 16)), tl.load(y + square(16, 256)))
    tl.store(y + square(128, 256) * n, product)


@triton.jit
def stores_a_product_twice(x, y, n):
    product = tl.dot(tl.load(x + square(128, 16)), tl.load(y + square(16, 256)))
    tl.store(y + square(128, 256) * n, product)
    tl.store(x + square(128, 256), product)


@triton.jit
def scatters_a_product(x, y, n):
    rows = tl.arange(0, 128) % n
    product = tl.dot(tl.load(x + square(128, 16)), tl.load(y + square(16, 256)))
    weights = tl.exp(tl.load(x + square(128, 256)))
    at = rows[:, None] * n + tl.arange(0, 256)[None, :] % n
    tl.store(y + at, product * weights, weights > 1)


@triton.jit
def bounds_a_scalar(x, y, n):
    at = tl.arange(0, 32768)
    tile = tl.load(x + at)
    tl.store(y + at, tile / tl.maximum(tl.max(tl.abs(tile)), 0.25))


@triton.jit
def sums_a_strided_tile(x, y, n):
    tl.store(y, tl.sum(tl.load(x + square(64, 64) * n)))


@triton.jit
def copies_under_one_mask(x, y, n):
    at = tl.arange(0, 32768)
    wanted = (at & 3) == n
    tl.store(y + at, tl.load(x + at, wanted, other=1), wanted)


@triton.jit
def selects_wide_integers(x, y, n):
    at = tl.arange(0, 16384)
    wide = tl.load(x + at).to(tl.int64)
    tl.store(y + at, tl.where(wide < n, wide, wide + 1).to(tl.float32))


@triton.jit
def collects_rows(x, y, n):
    at = tl.arange(0, 32)
    for turn in range(n):
        tile = tl.zeros((800, 32), tl.float32)
        for row in range(800):
            part = tl.load(x + (turn * 800 + row) * 32 + at)[None, :]
            tile = al.insert_slice(tile, part, [row, 0], [1, 32], [1, 1])
        tl.store(y + turn * 800 * 32 + square(800, 32), -tile)


@triton.jit
def packs_bits(x, y, n):
    found = 0
    for start in range(0, n, 1024):
        at = start + tl.arange(0, 1024)
        part = tl.load(x + at * n, at < n, other=-9.0)
        good = ((part > -2.0) & (part < 2.0) & (n > 0)).to(tl.int32)
        found += tl.sum(good)
        octets = tl.sum(tl.reshape(good, (128, 8)) << tl.arange(0, 8)[None, :], 1)
        tl.store(y + start // 8 + tl.arange(0, 128), octets.to(tl.uint8))
    tl.store(x, found)


@triton.jit
def turns_one_row(x, y, n):
    column = tl.trans(tl.reshape(tl.load(x + square(64, 64)), (1, 4096)))
    others, total = tl.load(y + square(64, 64)), tl.sum(tl.reshape(column, (4096,)))
    tl.store(y + tl.arange(0, 64), tl.sum(tl.where(others > 0, total, others), 1))


@triton.jit
def loops_once_from_anywhere(x, y, n):
    for start in range(n, n + 1):
        at = start + tl.arange(0, 32768)
        tl.store(y + at, tl.load(x + at))


@triton.jit
def fits_but_for_the_search(x, y, n):
    small, large = tl.arange(0, 8192), tl.arange(0, 16384)
    a = tl.load(x + small)
    tl.store(y + large, tl.cat(a, a, can_reorder=True))
    b = tl.load(x + n + large)
    tl.store(y + n + tl.arange(0, 32768), tl.cat(b, b, can_reorder=True))


@triton.jit
def adds_to_zeros_first(x, y, n):
    top = tl.zeros((128,), tl.float32)
    for start in range(n):
        scores = tl.zeros((128, 256), tl.float32)
        scores += tl.dot(tl.load(x + start + square(128, 16)), tl.load(x + start + square(16, 256)))
        scores += tl.exp(tl.load(y + start + square(128, 256)))
        top = tl.maximum(top, tl.max(scores, 1))
    tl.store(y + tl.arange(0, 128), top)


@triton.jit
def splits_normalised_pairs(x, y, n):
    tile = tl.load(x + tl.arange(0, 32768))
    even, odd = tl.split(tl.reshape(tile / tl.sum(tile), (16384, 2)))
    tl.store(y + tl.arange(0, 16384), even * odd)


@triton.jit
def adds_in_both_orders(x, y, n):
    at = tl.arange(0, 32768)
    a, b = tl.load(x + at), tl.load(y + at)
    tl.store(y + at, a + b)
    tl.store(x + at, b + a)


@triton.jit
def accumulates_in_a_while(x, y, n):
    total, start = tl.zeros((128, 256), tl.float32), 0
    while start < n:
        total += tl.dot(tl.load(x + start + square(128, 16)), tl.load(x + start + square(16, 256)))
        start += 1
    tl.store(x + square(128, 256), total + tl.load(x + square(128, 256)))


@triton.jit
def advances_in_a_while(x, y, n):
    at, start = x + square(256, 256), 0
    while start < n:
        tl.store(y + square(16, 256), tl.dot(tl.load(y + n + square(16, 256)), tl.load(at)))
        at += n
        start += 1


@triton.jit
def adds_a_computed_row(x, y, n):
    row = tl.exp(tl.load(y + tl.arange(0, 256)))
    product = tl.dot(tl.load(x + square(128, 16)), tl.load(x + square(16, 256)))
    tl.store(y + square(128, 256), product + row[None, :])


@triton.jit
def stores_in_pieces(x, y, n):
    for start in range(n):
        product = tl.dot(tl.load(x + start + square(128, 16)), tl.load(x + start + square(16, 256)))
        tl.store(y + start + square(128, 256), tl.exp(product))


@triton.jit
def masks_an_operand(x, y, z, n):
    total = tl.zeros((64, 32), tl.float32)
    for start in range(n):
        a = tl.load(x + start + square(64, 256), tl.arange(0, 64)[:, None] < n, 0.0)
        total += tl.dot(tl.exp(a), tl.load(y + start + square(256, 32)))
    tl.store(z + square(64, 32), total)


@triton.jit
def computes_both_operands(x, y, z, n):
    total = tl.zeros((64, 32), tl.float32)
    for start in range(n):
        a, b = tl.load(x + start + square(64, 256)), tl.load(y + start + square(256, 32))
        total += tl.dot(tl.exp(a), tl.exp(b))
    tl.store(z + square(64, 32), total)


@triton.jit
def overwrites_an_operand(x, y, n):
    total = tl.zeros((64, 32), tl.float32)
    for start in range(n):
        a = tl.exp(tl.load(x + start + square(64, 256)))
        total += tl.dot(a, tl.load(y + start + square(256, 32)))
    tl.store(y + square(64, 32), total)


@triton.jit
def has_a_chain_of_46(x, y, n):
    tile = tl.dot(tl.load(x + square(128, 32)), tl.load(x + square(32, 256)))
    for _ in tl.static_range(23):
        tile *= tl.exp(tile)
    tl.store(y + square(128, 256), tile)


@triton.jit
def has_a_chain_of_50(x, y, n):
    tile = tl.dot(tl.load(x + square(128, 32)), tl.load(x + square(32, 256)))
    for _ in tl.static_range(25):
        tile *= tl.exp(tile)
    tl.store(y + square(128, 256), tile)


@triton.jit
def takes_two_sines(x, y, n):
    tile = tl.dot(tl.load(x + square(64, 32)), tl.load(x + square(32, 256)))
    tl.store(y + square(64, 256), tl.sin(tl.sin(tile)))


@triton.jit
def resets_an_accumulator(x, y, n):
    total = tl.zeros((128, 256), tl.float32)
    for start in range(n):
        total += tl.dot(tl.load(x + start + square(128, 32)), tl.load(x + start + square(32, 256)))
        if start % 4 == 3:
            total = tl.zeros((128, 256), tl.float32)
    tl.store(y + square(128, 256), total)


@triton.jit
def flushes_an_accumulator(x, y, n):
    total = tl.zeros((128, 256), tl.float32)
    for start in range(n):
        total += tl.dot(tl.load(x + start + square(128, 32)), tl.load(x + start + square(32, 256)))
        if start % 4 == 3:
            tl.store(y + start + square(128, 256), total)
            total = tl.zeros((128, 256), tl.float32)


@triton.jit
def sums_two_axes(x, y, n):
    tile = tl.load(x + tl.arange(0, 32768)).reshape(8, 64, 64)
    tl.store(y + tl.arange(0, 64), tl.sum(tl.sum(tile, 0), 0))


@triton.jit
def replaces_one_lane(x, y, n):
    at = tl.arange(0, 65536)
    tl.store(y + at, tl.where(at == n, 1.0, tl.load(x + at)))


@triton.jit
def marks_positive_lanes(x, y, n):
    at = tl.arange(0, 32768)
    tl.store(y + at, 1.0, tl.load(x + at) > 0)


@triton.jit
def rounds_through_bytes(x, y, n):
    at = tl.arange(0, 65536)
    tl.store(y + at, tl.load(x + at).to(tl.int8).to(tl.float32) + 1)


@triton.jit
def exchanges(x, y, n):
    at = tl.arange(0, 65536)
    tl.atomic_xchg(y + at, tl.load(x + at))


@triton.jit
def compares_and_swaps(x, y, n):
    at = tl.arange(0, 65536)
    tl.atomic_cas(y + at, tl.load(x + at), tl.load(x + n + at))


@triton.jit
def stores_a_running_sum(x, y, n):
    total = tl.zeros((128, 256), tl.float32)
    for start in range(n):
        a, b = tl.load(x + start + square(128, 32)), tl.load(x + start + square(32, 256))
        total = total * 0.5 + tl.dot(a, b)
        tl.store(y + start + square(128, 256), total)


@triton.jit
def clears_by_a_scalar(x, y, n):
    total = tl.zeros((128, 256), tl.float32)
    for start in range(n):
        a, b = tl.load(x + start + square(128, 32)), tl.load(x + start + square(32, 256))
        total = tl.where(start % 4 == 3, 0.0, total + tl.dot(a, b))
    tl.store(y + square(128, 256), total)


test_each_toolchain_requires_what_its_compiler_does = figures_test(
    [
        (streams, [2097152, 2097152, FITS]),
        (doubles_in_a_loop, [2097152, 2097152, FITS]),
        (leaves_a_hole, [2097152, 2097152, 2097152]),
        (accumulates, [4194304, 4194304, 3145728]),
        (branches, [3145728, 3145728, 3145728]),
        (loops_once, [FITS, FITS, FITS]),
        (takes_from_a_scalar, [2097152, 2097152, 2097152]),
        (divides_by_a_sum, [3145984, 3145984, 3145984]),
        (sums_every_axis, [6291456, 6291456, 6291456]),
        (selects_a_prefix, [5767168, 2097152, 2097152]),
        (selects_by_value, [6357248, 6291968, 6291968]),
        (takes_a_maximum, [4194304, 4260096, 4260096]),
        (has_short_rows, [2097152, 2097152, 2097152]),
        (gathers_rows, [2113536, 2113536, 2113536]),
        (scales_a_product, [4194304, 2097152, 4194304]),
        (sums_a_product, [3145728, 3145728, 3145728]),
        (attends, [1310720, 1310720, 1310720]),
        (fills_l0c, [4194304, 4194304, 4194304]),
        (fills_l1, [8388608, 8388608, 8388608]),
        (fills_both_with_one_dot, [8388608, 8388608, 8388608]),
        (fills_both_in_a_loop, [16777216, 2097152, 2097152]),
        (keeps_the_last_tile, [2097152, 2097152, 2097152]),
        (splits_an_accumulator, [3145728, 3145728, 3145728]),
        (stores_a_product_with_gaps, [FITS, FITS, FITS]),
        (stores_a_product_twice, [4194304, 4194304, 4194304]),
        (scatters_a_product, [2097408, 2097408, 2097408]),
        (bounds_a_scalar, [2099712, 2099712, 2099712]),
        (sums_a_strided_tile, [3145728, 3145728, 3145728]),
        (copies_under_one_mask, [4194560, 4194560, 4194560]),
        (selects_wide_integers, [2621440, 4980736, 4980736]),
        (loops_once_from_anywhere, [FITS, FITS, FITS]),
        (fits_but_for_the_search, [1572864, 1572864, 1572864]),
        (adds_to_zeros_first, [2101248, FITS, 2101248]),
        (splits_normalised_pairs, [12582912, 12582912, 12582912]),
        (adds_in_both_orders, [2097152, 2097152, 2097152]),
        (has_a_chain_of_46, [FITS, FITS, FITS]),
        (takes_two_sines, [2621440, 2621440, 2621440]),
        (sums_two_axes, [3145728, 3145728, 3145728]),
        (replaces_one_lane, [8388864, 2097408, 2097408]),
        (marks_positive_lanes, [4194560, 3146240, 3146240]),
        (rounds_through_bytes, [2097152, 2097152, 2097152]),
        (exchanges, [2097152, 4194304, 4194304]),
        (compares_and_swaps, [8388864, 8388864, 8388864]),
        (stores_a_running_sum, [3145728, FITS, FITS]),
        (clears_by_a_scalar, [1589504, 3145728, FITS]),
    ]
)


test_a_while_takes_a_dots_tiles_through_ub = figures_test(
    [(accumulates_in_a_while, 3145728), (advances_in_a_while, 2097152)], toolchain="cann-9.1"
)


test_an_accumulator_that_a_branch_resets_is_in_ub = figures_test(
    [
        (resets_an_accumulator, [4194304, 4194304, 2097152]),
        (flushes_an_accumulator, [4194304, 4194304, 4194304]),
    ]
)


@pytest.mark.filterwarnings("ignore::npud.FindingWarning")
def test_the_950_accumulates_in_l0c_in_a_while_too():
    x = torch.empty(8, device="npu")
    kernel = accumulates_in_a_while.warmup(x, x, 9, grid=(1,), arch=A5)
    assert kernel.metadata.required_ub_bits < 3 * 64 * 256 * 32


@pytest.mark.parametrize(
    ("kernel", "largest", "is_split"),
    [
        (adds_a_computed_row, 128, True),
        (stores_in_pieces, 64 * 256, False),
        (masks_an_operand, 32 * 256, True),
        (overwrites_an_operand, 32 * 256, True),
        (computes_both_operands, 32 * 256, True),
    ],
    ids=name_of,
)
def test_the_largest_tile_in_ub_is_the_real_compilers(kernel, largest, is_split):
    x = torch.empty(8, device="npu")
    ttir = kernel.warmup(*[x] * (len(kernel.arg_names) - 1), 9, grid=(1,)).asm["ttir"]
    compiled = client.compile(ttir, soc=A2, options={"memory_display": True})
    rows = [row.split("\t") for row in compiled.buffer_list.splitlines()]
    assert max(int(row[3]) for row in rows if row[0] == "ub") == 4 * largest
    assert ("split between two cores" in compiled.memory_report) == is_split


@pytest.mark.parametrize(
    ("kernel", "fits"),
    [
        (collects_rows, [False, False, True]),
        (packs_bits, [False, False, True]),
        (turns_one_row, [False, False, False]),
        (has_a_chain_of_50, [False, False, False]),
    ],
    ids=name_of,
)
def test_the_verdict_is_right_where_the_figure_is_not_exact(kernel, fits):
    assert [required_bits(kernel, A2, each) == FITS for each in TOOLCHAINS] == fits


@pytest.mark.parametrize(("toolchain", "bits"), [("cann-8.5", 6324224), ("cann-9.1", 6316032)])
def test_offsets_that_a_loop_advances_are_planned_to_within_a_few_small_tiles(toolchain, bits):
    assert required_bits(advances_wrapped_pointers, A2, toolchain) == pytest.approx(bits, rel=0.01)
