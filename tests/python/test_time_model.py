"""What decides a simulated time, and the error that is told beside it."""

import csv
import json
import statistics
from functools import partial
from pathlib import Path

import pytest
import torch
import triton
import triton.language as tl
import triton.language.extra.cann.extension as al
from npud import client
from npud.backend import clock
from triton.backends.ascend.testing import do_bench_npu
from triton.testing import do_bench

ROOT = Path(__file__).parents[2]
SOC_950 = "Ascend950PR_950z"
CASES = ROOT / "tests" / "cases" / "ok"

pytestmark = pytest.mark.filterwarnings("ignore::npud.AdviceWarning")


def warm(kernel, grid, *arguments):
    return do_bench_npu(partial(kernel[(grid,)], *arguments))


@triton.jit
def mark(x_ptr, a, b, c, d, e):
    tl.store(x_ptr + tl.program_id(0) * 128 + tl.arange(0, 128), a + b + c + d + e)


def test_arguments_in_a_second_line_halve_the_rate_of_starting_blocks():
    x = torch.empty(4096, 128, device="npu")
    few, many = (warm(mark, 4096, x, *[value] * 5) for value in (3, 1 << 40))
    assert many / few == pytest.approx(2, abs=0.15)


@triton.jit
def reread(x_ptr, out_ptr, apart):
    lane, total = tl.arange(0, 128), tl.zeros((128,), tl.float32)
    for _ in range(200):
        total += tl.load(x_ptr + tl.program_id(0) * apart + lane, volatile=True)
    tl.store(out_ptr + tl.program_id(0) * 128 + lane, total)


def test_cores_take_turns_at_one_line():
    x, out = torch.zeros(2, 40, 128, device="npu")
    assert warm(reread, 40, x, out, 0) > 5 * warm(reread, 40, x, out, 128)


@triton.jit
def staircase(x_ptr, AXIS: tl.constexpr):
    """Programs grow along one axis, as in causal attention."""
    at = x_ptr + (tl.program_id(0) * 40 + tl.program_id(1)) * 128 + tl.arange(0, 128)
    for _ in range(8 * tl.program_id(AXIS)):
        tl.store(at, tl.load(at) + 1)


@pytest.mark.parametrize(("soc", "cores", "fastest"), [("Ascend910B3", 40, 1), (SOC_950, 8, 0)])
def test_blocks_are_dealt_to_cores_in_the_compilers_order(npuctl, tmp_path, soc, cores, fastest):
    def times(axis):
        kernel = staircase.warmup(torch.float32, axis, grid=(1,))
        (tmp_path / "k.ttir").write_text(kernel.asm["ttir"])
        job = tmp_path / "k.ttir", f"--grid={cores},{cores}", "{zeros: [1600, 128]}", "--soc", soc
        npuctl("profile", "--output", tmp_path / str(axis), *job)
        with next((tmp_path / str(axis)).rglob("PipeUtilization.csv")).open() as file:
            blocks = [float(row["aiv_time(us)"]) for row in csv.DictReader(file)]
        return json.loads(npuctl("run", "--json", *job).stdout)["launches"][0]["device_us"], blocks

    (uneven, rising), (even, level) = times(fastest), times(1 - fastest)
    assert uneven > 1.6 * even
    assert rising[7] > 3 * rising[1] and level[7] == pytest.approx(level[1], rel=0.1)


@triton.jit
def narrow_product(a_ptr, b_ptr, out_ptr, pitch):
    lane, total = tl.arange(0, 32), tl.zeros((32, 32), tl.float32)
    tile = tl.program_id(0) * 1024 + lane[:, None] * 32 + lane[None, :]
    left = tl.load(a_ptr + tile)
    b_ptr += tl.program_id(0) * 32 % pitch
    for top in range(0, 2048, 32):
        total = tl.dot(left, tl.load(b_ptr + (top + lane[:, None]) * pitch + lane[None, :]), total)
    tl.store(out_ptr + tile, total)


def test_cores_take_turns_at_rows_that_share_a_bank():
    a, b = (torch.zeros(rows, 4096, dtype=torch.float16, device="npu") for rows in (5, 2048))
    out = torch.empty(5, 4096, device="npu")
    close, apart = (warm(narrow_product, 20, a, b, out, pitch) for pitch in (256, 4096))
    assert close > 2 * apart


@triton.jit
def wide_product(a_ptr, b_ptr, out_ptr, across):
    """Each row of tiles goes through all of B."""
    row, k, column = tl.arange(0, 64)[:, None], tl.arange(0, 32), tl.arange(0, 128)[None, :]
    b_ptr += tl.program_id(0) % across * 128 + k[:, None] * across * 128 + column
    left, total = tl.load(a_ptr + row * 32 + k[None, :]), tl.zeros((64, 128), tl.float32)
    for top in range(0, 8192, 32):
        total = tl.dot(left, tl.load(b_ptr + top * across * 128), total)
    tl.store(out_ptr + (tl.program_id(0) * 64 + row) * 128 + column, total)


def test_an_operand_that_l2_cannot_keep_misses_on_each_pass():
    def time_of(across):
        a, b = (torch.empty(n, dtype=torch.float16, device="meta") for n in (2048, across << 20))
        return warm(wide_product, 1280, a, b, torch.empty(1280, 8192, device="meta"), across)

    assert time_of(128) > 1.5 * time_of(64)


@triton.jit
def pick(x_ptr, index_ptr, out_ptr):
    at = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    tl.store(out_ptr + at, tl.load(x_ptr + tl.load(index_ptr + at)))


def test_a_gather_of_far_elements_misses_the_scalar_cache():
    x, out = torch.zeros(1 << 18, device="npu"), torch.empty(4096, device="npu")
    near, far = (warm(pick, 4, x, (torch.arange(4096).int() * step).npu(), out) for step in (1, 64))
    assert 3 * near < far


@triton.jit
def thin(x_ptr, out_ptr, STEP: tl.constexpr):
    at = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    tl.store(out_ptr + at, tl.load(x_ptr + at * STEP))


def test_strided_elements_cost_most_where_they_share_lines_unless_they_come_in_pairs():
    x, out = torch.zeros(1 << 18, device="npu"), torch.empty(4096, device="npu")
    paired, close, far = (warm(thin, 4, x, out, step) for step in (2, 4, 64))
    assert 3 * paired < far < close / 1.5


@triton.jit
def hand_over(x_ptr, out_ptr):
    at = tl.program_id(0) * 256 + tl.arange(0, 16)[:, None] * 16 + tl.arange(0, 16)[None, :]
    left, total = tl.load(x_ptr + at), tl.zeros((16, 16), tl.float32)
    for trip in range(64):
        total += tl.exp(tl.dot(left, tl.load(x_ptr + trip * 5120 + at)))
    tl.store(out_ptr + at, total)


def test_all_cores_share_one_rate_of_flags(npuctl, tmp_path):
    x, out = torch.zeros(64, 5120, device="npu"), torch.empty(5120, device="npu")
    assert warm(hand_over, 20, x, out) > 1.5 * warm(hand_over, 2, x, out)

    (tmp_path / "k.ttir").write_text(hand_over[(1,)](x, out).asm["ttir"])
    arguments = "--grid=20", "{zeros: [64, 5120]}", "{zeros: [5120]}"
    done = npuctl("profile", "--output", tmp_path, tmp_path / "k.ttir", *arguments)
    assert "latency-bound" in done.stdout and "Passing flags" in done.stdout


@pytest.mark.parametrize(
    ("case", "kind"), [("vector_add", "vector kernels"), ("flash_attention", "kernels with dots")]
)
@pytest.mark.parametrize(
    ("soc", "prefix"), [("Ascend910B3", "Ascend910B"), ("Ascend910_9382", "Ascend910_93")]
)
def test_the_error_told_is_the_one_measured(npuctl, case, kind, soc, prefix):
    with (ROOT / "bench/timing/results.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["kind"] == kind]
    errors = [abs(float(row["error"])) for row in rows if row["chip"].startswith(prefix)]
    report = json.loads(npuctl("check", CASES / case / "job.yaml", "--json", "--soc", soc).stdout)
    measured = f"{kind} is {statistics.median(errors):.0%}, and the worst {max(errors):.0%};"
    assert measured in report["time_error"]


@triton.jit
def apply(x_ptr, FUNCTION: tl.constexpr):
    at = x_ptr + tl.arange(0, 4096)
    x = tl.load(at)
    for _ in range(16):
        x = tl.sin(x) if FUNCTION == "sin" else tl.erf(x)
    tl.store(at, x)


def test_library_functions_cost_as_many_instructions_as_the_compiler_makes():
    x = torch.zeros(4096, device="npu")
    assert warm(apply, 1, x, "sin") / warm(apply, 1, x, "erf") == pytest.approx(39 / 24, rel=0.1)


@triton.jit
def along_rows(x_ptr, WHAT: tl.constexpr, ROWS: tl.constexpr):
    at = x_ptr + tl.arange(0, ROWS)[:, None] * (4096 // ROWS) + tl.arange(0, 4096 // ROWS)[None, :]
    x = tl.load(at)
    for _ in range(16):
        if WHAT == "sum":
            x -= tl.sum(x, 1)[:, None]
        if WHAT == "scan":
            x = tl.cumsum(x, 0)
        if WHAT == "sort":
            x = al.sort(x, dim=1)
    tl.store(at, x)


@pytest.mark.parametrize("what", ["sum", "scan", "sort"])
def test_library_routines_pay_for_each_row(what):
    x = torch.zeros(4096, device="npu")
    assert warm(along_rows, 1, x, what, 256) > 3 * warm(along_rows, 1, x, what, 4)


def test_a_benchmark_tells_its_error_once(monkeypatch, capsys):
    monkeypatch.setattr(clock, "_time_errors", {})
    x, out = torch.zeros(2, 4096, device="npu")
    for _ in range(2):
        do_bench(partial(thin[(4,)], x, out, 1))
    assert capsys.readouterr().err.count("the median error for vector kernels") == 1


@triton.jit
def causal(a_ptr, out_ptr, KEYS: tl.constexpr):
    query, d = tl.program_id(0) * 64 + tl.arange(0, 64)[:, None], tl.arange(0, 128)[None, :]
    q, mixed = tl.load(a_ptr + query * 128 + d), tl.zeros((64, 128), tl.float32)
    for first in range(0, (tl.program_id(0) + 1) * 64, KEYS):
        key = first + tl.arange(0, KEYS)
        rows = tl.load(a_ptr + key[:, None] * 128 + d)
        weight = tl.exp(tl.where(query >= key[None, :], tl.dot(q, tl.trans(rows)), -1e9))
        mixed = mixed * tl.sum(weight, 1)[:, None] + tl.dot(weight.to(tl.float16), rows)
    tl.store(out_ptr + query * 128 + d, mixed)


@pytest.mark.parametrize(
    ("toolchain", "keys", "rows"),
    [("cann-9.0", 64, 64), ("cann-9.0", 32, 32), ("cann-9.1", 64, 32)],
)
def test_a_square_causal_mask_is_halved_as_by_the_real_compilers(toolchain, keys, rows):
    ir = causal.warmup(torch.float16, torch.float32, keys, grid=(1,)).asm["ttir"]
    plan = client.compile(ir, options={"toolchain": toolchain, "dump_plan": True}).plan
    assert f"vexp {rows * keys} f32" in plan
