"""What a toolchain refuses, or computes in its own way."""

import random
import sys
import warnings
from pathlib import Path

import npud
import pytest
import torch
import triton
import triton.language as tl
import triton.language.extra.cann.extension as al
from triton.compiler.errors import MLIRCompilationError
from triton.language.extra.cann import libdevice
from triton.language.extra.cuda import libdevice as cuda_library

sys.path.append(str(Path(__file__).parents[1] / "refusals"))
import compare
import kernels
import shapes


def ones(*shape, dtype=torch.float32):
    return torch.ones(shape, dtype=dtype).npu()


def findings(kernel, *arguments, grid=1, **options):
    """Gives {line within the kernel: message}, where 1 is the first line of its body."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        kernel[(grid,)](*arguments, **options)
    first = kernel.fn.__code__.co_firstlineno + 1
    return {w.lineno - first: str(w.message) for w in caught if w.category is npud.FindingWarning}


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return kernels.load(tmp_path_factory.mktemp("refusals"))


def disagreements(cases, keys):
    results = compare.compare({key: cases[key] for key in keys})
    return {
        (*key, toolchain, result)
        for key, toolchain, result in results
        if result in ("missed", "falsely refused")
    }


def test_control_flow_and_pointers_agree_with_the_real_compilers(cases):
    assert not disagreements(cases, [(name, "fp32") for name in shapes.BODIES])


def test_what_only_the_oldest_front_end_lacks_is_refused(cases):
    keys = [("umulhi", "i64"), ("div_rn_scalar", "fp32"), ("tanh", "bf16"), ("atan2", "fp32")]
    assert not disagreements(
        cases, [*keys, ("umulhi", "i32"), ("div_rn", "fp32"), ("tanh", "fp16")]
    )


def test_sample_of_what_the_back_ends_refuse_is_refused(cases):
    refused = [key for key, row in compare.read_record().items() if row["cann-9.1"] == "back end"]
    typed = [key for key in refused if key[0] not in shapes.BODIES]
    assert not disagreements(cases, random.Random(0).sample(typed, 30))


@triton.jit
def convert(x, out):
    i = tl.arange(0, 64)
    tl.store(out + i, tl.load(x + i).to(out.dtype.element_ty))


@triton.jit
def convert_as_advised(x, out):
    i = tl.arange(0, 64)
    tl.store(out + i, tl.load(x + i).to(tl.int64).to(tl.float32))


def test_refusal_gives_line_reason_and_a_cure_that_works():
    x, out = ones(64, dtype=torch.uint32), torch.zeros(64).npu()
    line = convert.fn.__code__.co_firstlineno + 3
    with pytest.raises(MLIRCompilationError, match=rf":{line}\).*cann-9.1 refuses a cast.*int64"):
        convert[(1,)](x, out)
    assert not findings(convert_as_advised, x, out)
    assert out.sum() == 64


def test_permissive_turns_a_refusal_into_a_finding():
    x, out = ones(64, dtype=torch.uint32), torch.zeros(64).npu()
    assert "refuses a cast" in findings(convert, x, out, permissive=True)[2]
    assert out.sum() == 64


def test_950_has_unsigned_casts():
    assert not findings(convert, ones(64, dtype=torch.uint32), ones(64), arch="Ascend910_9589")


@triton.jit
def keeps_the_last_product(x, out, n):
    i = tl.arange(0, 16)[:, None] * 16 + tl.arange(0, 16)[None, :]
    last = tl.zeros((16, 16), tl.float32)
    for t in range(n):
        last = tl.dot(tl.load(x + t + i), tl.load(x + i))
    tl.store(out + i, last)


def test_only_the_950_refuses_a_product_that_is_only_carried():
    assert not findings(keeps_the_last_product, ones(300), ones(256), 3)
    with pytest.raises(MLIRCompilationError, match="no other use"):
        keeps_the_last_product[(1,)](ones(300), ones(256), 3, arch="Ascend910_9589")


@triton.jit
def cuda_function(x, out):
    tl.store(out, cuda_library.isnan(tl.load(x)).to(tl.float32))


def test_cudas_libdevice_is_refused():
    with pytest.raises(MLIRCompilationError, match=r"CUDA's libdevice.*`isnan`"):
        cuda_function[(1,)](ones(1), ones(1))


@triton.jit
def three_operands(out, n):
    if n < 9 and n < 8 and n < 7:
        tl.store(out, 2.0)


def test_refusal_that_is_known_only_of_other_releases_is_a_finding():
    assert "may-be-refused" in findings(three_operands, ones(1), 3)[1]
    with pytest.raises(MLIRCompilationError, match="add brackets"):
        three_operands[(1,)](ones(1), 3, toolchain="cann-8.5")


@triton.jit
def count_positive(x, out):
    tl.store(out, tl.sum(tl.load(x + tl.arange(0, 64)) > 0).to(tl.int32))


@triton.jit
def sum_in_a_wider_type(x, out):
    tl.store(out, tl.sum(tl.load(x + tl.arange(0, 64)).to(tl.int8) * 3, 0, dtype=tl.int32))


@triton.jit
def saturate(x, out):
    tl.store(out, (tl.load(x).to(tl.int32) * 300).to(tl.int8, overflow_mode="saturate"))


@triton.jit
def remainder_by_zero(x, out):
    tl.store(out, tl.load(x).to(tl.int32) % 0)


@pytest.mark.parametrize(
    "kernel, value",
    [(count_positive, 1), (sum_in_a_wider_type, -64), (saturate, 44), (remainder_by_zero, -1)],
)
def test_script_gets_a_boards_value_and_a_finding(kernel, value):
    out = torch.zeros(1, dtype=torch.int32).npu()
    assert "board-differs" in findings(kernel, ones(64), out)[1]
    assert out.item() == value


@triton.jit
def wrap(out, n):
    tl.store(out + tl.arange(0, 64), tl.arange(0, 64) % n)


@pytest.mark.parametrize("n, lines", [(5, []), (0, [1])])
def test_remainder_is_a_finding_when_a_launch_divides_by_zero(n, lines):
    out = ones(64, dtype=torch.int32)
    assert list(findings(wrap, out, n)) == lines
    assert out[7].item() == (2 if n else -1)


@triton.jit
def load_some_rows(x, out, n):
    lanes = tl.arange(0, 64)
    tl.store(out + lanes, tl.load(x + lanes // 16 * 32 + lanes % 16, lanes // 16 < n, other=0))


@pytest.mark.parametrize("toolchain, lines", [("cann-9.1", []), ("cann-8.5", [2])])
def test_later_toolchains_see_a_quotient_of_a_range_as_rows(toolchain, lines):
    assert list(findings(load_some_rows, ones(128), ones(64), 3, toolchain=toolchain)) == lines


@triton.jit
def store_odd_lanes(out, n):
    lanes = tl.arange(0, 64)
    tl.store(out + lanes, 2.0, (lanes % 2 == 1) & (lanes < n))


@pytest.mark.parametrize("is_locked, lines", [(False, [2]), (True, [])])
def test_lock_makes_a_store_within_a_rectangle_safe(is_locked, lines):
    assert list(findings(store_odd_lanes, ones(64), 50, enable_sync_block_lock=is_locked)) == lines


@triton.jit
def load_every_other(x, out, offset, CONSTANT: tl.constexpr):
    lanes = tl.arange(0, 16)
    tl.store(out + lanes, tl.load(x + offset + CONSTANT + 2 * lanes))


@pytest.mark.parametrize("offset, constant, lines", [(0, 4, [2]), (0, 1, []), (4, 0, [])])
def test_oldest_front_end_may_refuse_pairs_at_a_constant_offset(offset, constant, lines):
    found = findings(load_every_other, ones(64), ones(16), offset, constant, toolchain="cann-8.5")
    assert list(found) == lines


@triton.jit
def set_bits(x):
    tl.atomic_or(x + tl.arange(0, 16), 1)


def test_bitwise_atomic_on_floats_is_refused_and_its_cure_works():
    x = ones(16)
    with pytest.raises(MLIRCompilationError, match="refuses a bitwise atomic on floats"):
        set_bits[(1,)](x)
    assert not findings(set_bits, x.view(torch.int32))


@triton.jit
def multiply_under_a_lock(x, lock, BY_EXCHANGE: tl.constexpr):
    at = tl.arange(0, 16)[:, None] * 16 + tl.arange(0, 16)[None, :]
    if BY_EXCHANGE:
        tl.atomic_xchg(lock, 1)
    else:
        tl.atomic_cas(lock, 0, 1)
    tl.store(x + at, tl.dot(tl.load(x + at), tl.load(x + at)))


def test_compare_and_swap_beside_a_dot_is_refused_and_its_cure_works():
    x, lock = ones(16, 16), torch.zeros(1, dtype=torch.int32).npu()
    with pytest.raises(MLIRCompilationError, match="in a kernel that has a dot"):
        multiply_under_a_lock[(1,)](x, lock, False)
    assert not findings(multiply_under_a_lock, x, lock, True)


@triton.jit
def divide(out, start, N: tl.constexpr):
    tl.store(out + tl.arange(0, N), (start + tl.arange(0, N)) // 7)


@pytest.mark.parametrize("lanes", [16, 4096])
@pytest.mark.parametrize("start, lines", [(1000, []), (2**24 - 8, [1]), (-(2**25), [1])])
def test_only_a_dividend_that_f32_may_not_hold_draws_a_finding(start, lines, lanes):
    out = ones(lanes, dtype=torch.int32)
    assert list(findings(divide, out, start, lanes)) == lines
    assert out.tolist() == [int(n / 7) for n in range(start, start + lanes)]


@triton.jit
def load_odd_lanes(x, out, n, BOUND: tl.constexpr):
    lanes = tl.arange(0, 64)
    odd = lanes % 2 == 1
    mask = odd & (lanes < n) if BOUND == "and" else odd | (lanes < n) if BOUND == "or" else odd
    tl.store(out + lanes, tl.load(x + lanes, mask, other=0))


@pytest.mark.parametrize(
    "bound, toolchain, lines",
    [
        ("and", "cann-9.1", []),
        ("and", "cann-8.5", [4]),
        ("or", "cann-9.1", [4]),
        ("none", "cann-9.1", [4]),
    ],
)
def test_later_toolchains_keep_a_load_within_the_rectangle_of_its_mask(bound, toolchain, lines):
    found = findings(load_odd_lanes, ones(64), ones(64), 50, bound, toolchain=toolchain)
    assert list(found) == lines


@triton.jit
def round_to_even(x):
    tl.store(x + tl.arange(0, 8), libdevice.rint(tl.load(x + tl.arange(0, 8))))


def test_only_the_oldest_toolchain_lacks_rint():
    assert not findings(round_to_even, ones(8))
    with pytest.raises(MLIRCompilationError, match="nearbyint"):
        findings(round_to_even, ones(8), toolchain="cann-8.5")


@triton.jit
def quantise(x, THROUGH: tl.constexpr):
    tl.store(x + tl.arange(0, 8), tl.load(x + tl.arange(0, 8)).to(THROUGH).to(tl.float32))


def test_a_round_trip_through_bytes_draws_a_finding():
    assert "comes back unrounded" in findings(quantise, ones(8), tl.int8)[1]
    assert not findings(quantise, ones(8), tl.int16)


FILLING: tl.constexpr = 3


def fill_from_a_global(out):
    tl.store(out + tl.arange(0, 8), FILLING)


def test_kernel_reads_a_global_that_is_annotated_as_constexpr(monkeypatch):
    for value in (3, 4):
        monkeypatch.setitem(globals(), "FILLING", value)
        out = ones(8)
        triton.jit(fill_from_a_global)[(1,)](out)
        assert out.tolist() == [value] * 8


@triton.jit
def mix_neighbours(x, pitch):
    rows = tl.arange(0, 8)[:, None, None] * pitch * 4 + tl.arange(0, 4)[None, :, None] * pitch
    even = x + rows + tl.arange(0, 128)[None, None, :] * 2
    a, b = tl.load(even), tl.load(even + 1)
    tl.store(even, b - a)
    tl.store(even + 1, a + b)


def test_every_other_element_of_a_tile_with_three_axes_is_not_padded():
    x = ones(32, 256, dtype=torch.float16)
    mix_neighbours[(1,)](x, 256)
    assert x[31, -2:].tolist() == [0, 2]


@triton.jit
def draw_numbers(out):
    tl.store(out + tl.arange(0, 64), tl.atomic_add(out + 64 + tl.arange(0, 64) * 0, 1))


@triton.jit
def barrier_without_a_cube_half(out):
    al.sync_block_all("all", 1)


@triton.jit
def half_argument(out, number: tl.float16):
    tl.store(out, number.to(tl.int32))


@triton.jit
def compare_bools(out, n):
    tl.store(out + tl.arange(0, 64), (tl.arange(0, 64) < n) != (n > 2))


@triton.jit
def running_sum_of_one_value(out, number):
    tl.store(out + tl.arange(0, 64), tl.cumsum(tl.full((64,), 0.0, tl.float32) + number, 0))


@pytest.mark.parametrize(
    "kernel, arguments",
    [
        (draw_numbers, ()),
        (barrier_without_a_cube_half, ()),
        (half_argument, (2.0,)),
        (compare_bools, (5,)),
        (running_sum_of_one_value, (2.0,)),
    ],
)
def test_pattern_of_a_known_defect_is_named(kernel, arguments):
    assert "known-defect" in findings(kernel, ones(128, dtype=torch.int32), *arguments)[1]


@triton.jit
def masked_by_a_difference(x, out, n):
    earlier = tl.arange(0, 128) - n
    tl.store(out + tl.arange(0, 128), tl.load(x + earlier, earlier >= 0, other=0.0))


@triton.jit
def masked_by_a_sum(x, out, n):
    earlier = tl.arange(0, 128) + (-n)
    tl.store(out + tl.arange(0, 128), tl.load(x + earlier, earlier >= 0, other=0.0))


def test_mask_with_a_subtraction_is_no_rectangle():
    assert "not a rectangle" in findings(masked_by_a_difference, ones(128), ones(128), 100)[2]
    assert not findings(masked_by_a_sum, ones(128), ones(128), 100)


@triton.jit
def biased(x, out, n, IS_FIRST: tl.constexpr):
    i, bias = tl.arange(0, 16)[:, None] * 16 + tl.arange(0, 16), tl.load(x + tl.arange(0, 16))
    total = tl.zeros((16, 16), tl.float32) + (bias[None, :] if IS_FIRST else 0.0)
    for _ in range(n):
        total += tl.dot(tl.load(x + i), tl.load(x + i))
    tl.store(out + i, total if IS_FIRST else total + bias[None, :])


@pytest.mark.parametrize("toolchain", ["cann-8.5", "cann-9.0", "cann-9.1"])
def test_a_bias_goes_after_the_loop(toolchain):
    x, out = ones(16, 16), ones(16, 16)
    assert "one row repeated" in findings(biased, x, out, 2, True, toolchain=toolchain)[4]
    assert not findings(biased, x, out, 2, False, toolchain=toolchain)


@triton.jit
def sometimes_scaled(x, out, n):
    i = tl.arange(0, 16)[:, None] * 16 + tl.arange(0, 16)
    for trip in range(n):
        scores = tl.dot(tl.load(x + i), tl.load(x + i))
        if trip > 0:
            scores = tl.exp(scores)
        tl.store(out + i, scores * scores)


def test_only_a_pipelining_compiler_minds_a_branch_on_a_product():
    x, out = ones(16, 16), ones(16, 16)
    assert "only one of its arms" in findings(sometimes_scaled, x, out, 2)[4]
    assert not findings(sometimes_scaled, x, out, 2, toolchain="cann-9.0")


@triton.jit
def stored_or_added(x, out, n, SCALE: tl.constexpr):
    i = tl.arange(0, 16)[:, None] * 16 + tl.arange(0, 16)
    total = tl.zeros((16, 16), tl.float32)
    for _ in range(n):
        total += tl.dot(tl.load(x + i), tl.load(x + i))
    if SCALE:
        total *= SCALE
    if n > 4:
        tl.store(out + i, total)
    else:
        tl.atomic_add(out + i, total)


@pytest.mark.parametrize("toolchain", ["cann-9.0", "cann-9.1"])
def test_a_bare_product_is_not_both_stored_and_added(toolchain):
    x, out = ones(16, 16), ones(16, 16)
    (message,) = findings(stored_or_added, x, out, 2, None, toolchain=toolchain).values()
    assert "goes as it is to an atomic" in message
    assert not findings(stored_or_added, x, out, 2, 2, toolchain=toolchain)
    assert not findings(stored_or_added, x, out, 2, None, toolchain="cann-8.5")


@triton.jit
def high_nibbles(x, out):
    tl.store(out + tl.arange(0, 64), tl.load(x + tl.arange(0, 64)) >> 4)


@triton.jit
def larger(x, out):
    tl.store(out + tl.arange(0, 64), tl.maximum(tl.load(x + tl.arange(0, 64)), tl.load(out)))


@pytest.mark.parametrize("kernel", [high_nibbles, larger])
def test_only_wide_unsigned_types_differ(kernel):
    assert not findings(kernel, ones(64, dtype=torch.uint8), ones(64, dtype=torch.uint8))
    assert findings(kernel, ones(64, dtype=torch.uint16), ones(64, dtype=torch.uint16))


@triton.jit
def row_maxima(x, out):
    rows = tl.arange(0, 2)
    tl.store(out + rows, tl.max(tl.load(x + rows[:, None] * 2 + tl.arange(0, 2)[None, :]), 1))


def test_max_is_a_finding_only_where_it_skips_a_nan():
    x, out = torch.tensor([1, 2, torch.nan, torch.nan]).npu(), ones(2)
    assert not findings(row_maxima, x, out)
    x[3] = 5
    assert "skips a NaN" in findings(row_maxima, x, out)[2]
    assert out.tolist() == [2, 5]


@triton.jit
def product(x, y, out, PRECISION: tl.constexpr):
    i = tl.arange(0, 16)[:, None] * 16 + tl.arange(0, 16)[None, :]
    tl.store(out + i, tl.dot(tl.load(x + i), tl.load(y + i), input_precision=PRECISION))


def test_hf32_rounds_its_operands_to_11_bits():
    given = [1 + 2**-11, 1 + 2**-12, 1 + 3 * 2**-12, 1 + 2**-12 + 2**-20]
    x, out = torch.zeros(16, 16), ones(16, 16)
    x[0, :4] = torch.tensor(given)
    product[(1,)](x.npu(), torch.eye(16).npu(), out, "hf32")
    assert out[0, :4].tolist() == [1 + 2**-11, 1, 1 + 2**-10, 1 + 2**-11]
    product[(1,)](x.npu(), torch.eye(16).npu(), out, "ieee")
    assert out[0, :4].tolist() == given
