"""Each rule finds its pattern, on its line, and keeps quiet once its rewrite is made."""

import json
import linecache
import warnings
from pathlib import Path

import npud
import pytest
import torch
import triton
import triton.language as tl
from npud.backend import reports

CASES = Path(__file__).parents[1] / "cases" / "ok"
CORES = 40


@pytest.fixture(autouse=True)
def nothing_said_yet(monkeypatch):
    monkeypatch.setattr(reports, "_already_said", set())


def advice(kernel, grid, *arguments, **keywords):
    """The text of the line that each rule names."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        kernel[(grid,)](*arguments, **keywords)
    return {
        str(each.message).split()[0]: linecache.getline(each.filename, each.lineno)
        for each in caught
        if each.category in (npud.AdviceWarning, npud.FindingWarning)
    }


def ones(count, dtype=torch.float32):
    return torch.ones(count, dtype=dtype).npu()


@triton.jit
def compute(x_ptr, n, WHAT: tl.constexpr, BLOCK: tl.constexpr = 2048):
    lane = tl.arange(0, BLOCK)
    at = x_ptr + tl.program_id(0) * BLOCK + lane
    x = tl.load(at)
    if WHAT == "compare":
        x = tl.where(lane < n, x, 0)
    if WHAT == "compare floats":
        x = tl.where(lane.to(tl.float32) < n, x, 0)
    if WHAT == "square":
        x = x * x
    if WHAT == "scan":
        x = tl.cumsum(x, 0)
    if WHAT == "gather":
        x = tl.load(x_ptr + x)
    if WHAT == "gather in UB":
        x = tl.gather(x.to(tl.float32, bitcast=True), x, 0).to(x.dtype, bitcast=True)
    if WHAT == "sum":
        x -= tl.sum(x, 0)
    if WHAT == "sum widely":
        x -= tl.sum(x.to(tl.float32), 0).to(x.dtype)
    if WHAT == "shift":
        x = (x.to(tl.uint32) >> 3).to(x.dtype)
    if WHAT == "shift and clear":
        x = ((x.to(tl.uint32) >> 3) & 0x1FFFFFFF).to(x.dtype)
    if WHAT == "mask":
        x = tl.load(at + 0 * n, mask=x > 0, other=2)
    if WHAT == "mask afterwards":
        x = tl.where(x > 0, x, 2)
    tl.store(at, x)


@pytest.mark.parametrize(
    ("rule", "line", "before", "after"),
    [
        ("scalar-op", "x * x", ("square", "int64"), ("square", "int32")),
        ("scalar-op", "cumsum", ("scan", "float32"), ("sum", "float32")),
        ("discrete-access", "x_ptr + x", ("gather", "int32"), ("gather in UB", "int32")),
        ("low-precision-reduce", "tl.sum(x, 0)", ("sum", "float16"), ("sum widely", "float16")),
        ("board-differs", ">> 3", ("shift", "int32"), ("shift and clear", "int32")),
        ("board-differs", "mask=x > 0", ("mask", "float32"), ("mask afterwards", "float32")),
    ],
)
def test_operations(rule, line, before, after):
    def found(what, dtype):
        return advice(compute, CORES, ones(CORES * 2048, getattr(torch, dtype)), 7, what)

    assert found(*after) == {}
    said = found(*before)
    assert list(said) == [rule]
    assert line in said[rule]


@pytest.mark.parametrize("toolchain", ["cann-8.5", "cann-9.0", "cann-9.1"])
def test_only_the_oldest_toolchain_compares_i32_on_the_scalar_unit(toolchain):
    said = advice(compute, CORES, ones(CORES * 2048), 7, "compare", toolchain=toolchain)
    assert ("lane < n" in said.get("scalar-compare", "")) == (toolchain == "cann-8.5")


def test_what_costs_little_is_let_be():
    assert advice(compute, CORES, ones(CORES * 16), 7, "scan", 16) == {}


@triton.jit
def copy(x_ptr, out_ptr, trips, pitch, ROWS: tl.constexpr, WIDTH: tl.constexpr, STEP: tl.constexpr):
    program = tl.program_id(0)
    tile = tl.arange(0, ROWS)[:, None] * pitch + tl.arange(0, WIDTH)[None, :] * STEP
    for trip in range(trips):
        at = (program * trips + trip) * ROWS * pitch + tile
        tl.store(out_ptr + at, tl.load(x_ptr + at))


def copy_advice(grid, trips, rows, width, pitch, step=1):
    """Of two launches: a cold one may wait for memory, and then some faults cost it nothing."""
    x = ones(grid * trips * rows * pitch)
    launch = copy, grid, x, torch.empty_like(x), trips, pitch, rows, width, step
    return advice(*launch) | advice(*launch)


def test_a_good_copy_draws_none():
    assert copy_advice(CORES, 4, 16, 1024, 1024) == {}


@pytest.mark.parametrize(
    ("rule", "line", "shape"),
    [
        ("strided-access", "tl.load", (CORES, 4, 4, 256, 1024, 4)),
        ("small-transfer", "tl.load", (CORES, 256, 1, 32, 32)),
        ("unaligned-transfer", "tl.load", (CORES, 4, 128, 103, 105)),
        ("ub-underused", "tl.load", (CORES, 256, 1, 1024, 1024)),
        ("ub-padding", "tl.load", (CORES, 1, 4096, 3, 8)),
        ("grid-too-large", "program_id", (1000, 1, 1, 1024, 1024)),
        ("idle-cores", "program_id", (2, 64, 16, 1024, 1024)),
        ("unbalanced-cores", "program_id", (CORES + 1, 128, 1, 1024, 1024)),
    ],
)
def test_transfers_and_grids(rule, line, shape):
    assert line in copy_advice(*shape)[rule]


def test_a_later_launch_gets_the_advice_that_is_new():
    assert "grid-too-large" not in copy_advice(CORES, 1, 1, 512, 512)
    assert "grid-too-large" in copy_advice(999, 1, 1, 512, 512)
    reports._already_said.clear()
    assert "grid-too-large" not in copy_advice(999, 1, 1, 512, 512), "npud sent it again"


@pytest.mark.parametrize(("silence", "block"), [("all", 1024), ("ub-padding, scalar-op", 1536)])
def test_python_can_be_silenced(monkeypatch, silence, block):
    monkeypatch.setenv("NPUD_SILENCE", silence)
    assert advice(compute, CORES, ones(CORES * 2048), 7, "scan", block) == {}
    monkeypatch.delenv("NPUD_SILENCE")
    assert advice(compute, CORES, ones(CORES * 2048), 7, "scan", block + 8)


@triton.jit
def fill(x_ptr, COUNT: tl.constexpr, BLOCK: tl.constexpr):
    tl.store(x_ptr + tl.arange(0, BLOCK), 1, tl.arange(0, BLOCK) < COUNT)


def test_a_changing_constexpr_is_named():
    x = ones(1024)
    with pytest.warns(npud.AdviceWarning, match="recompiles in fill: the constexpr COUNT") as said:
        for step in range(9):
            fill[(1,)](x, 3 + 2 * step, 4 << step)
    assert len(said) == 1


def test_an_autotuner_may_try_many():
    configs = [triton.Config({"COUNT": count}) for count in range(21, 31)]
    assert advice(triton.autotune(configs, key=[])(fill), 1, ones(32), BLOCK=32) == {}


@pytest.fixture
def case(npuctl):
    def run(command, name, *words, **environment):
        done = npuctl(command, CASES / name / "job.yaml", "--json", *words, **environment)
        report = json.loads(done.stdout)
        return report, {finding["rule"]: finding for finding in report["findings"]}

    return run


def time_of(report):
    return report["launches"][-1]["device_us"]


def test_npuctl_gives_the_line_and_the_share(case):
    slow, found = case("run", "layernorm_int_compare", "--toolchain=cann-8.5")
    fast, left = case("run", "layernorm_float_compare", "--toolchain=cann-8.5")
    line = int(found["scalar-compare"]["source"].removeprefix("kernel.py:"))
    assert "tl.where" in linecache.getline(str(CASES / "layernorm_int_compare/kernel.py"), line)
    assert left == {}
    assert found["scalar-compare"]["share"] == pytest.approx(
        1 - time_of(fast) / time_of(slow), abs=0.05
    )
    assert [each["rule"] for each in slow["findings"]].count("scalar-compare") == 1


def test_a_cost_that_is_spread_over_many_lines_is_named_once(npuctl):
    done = npuctl("run", CASES / "dropout/job.bare.yaml", "--json", "--silence=idle-cores")
    (finding,) = json.loads(done.stdout)["findings"]
    assert "and on other lines" in finding["message"] and "tl.rand4x" in finding["message"]
    assert finding["share"] > 0.8


def test_check_has_no_share(case):
    _, found = case("check", "layernorm_int_compare", "--toolchain=cann-8.5")
    assert list(found) == ["scalar-compare"]
    assert "share" not in found["scalar-compare"]


def test_a_grid_that_matches_the_cores_wins(case):
    assert time_of(case("run", "gather_npu_grid")[0]) < time_of(case("run", "gather_gpu_grid")[0])


def test_npuctl_can_be_silenced(case):
    name = "dropout"
    assert list(case("run", name, "--silence", "scalar-op")[1]) == ["idle-cores"]
    assert list(case("run", name, NPUD_SILENCE="idle-cores")[1]) == ["scalar-op"]
    assert case("check", name, "--silence", "all")[1] == {}
    assert "'idle-cores'?" in case("run", name, "--silence", "idle-core")[0]["message"]
    assert "'undefined-lane'?" in case("run", name, "--silence", "undefind-lane")[0]["message"]


def test_950_does_not_differ(case):
    assert "board-differs" in case("check", "integer_ops")[1]
    assert "board-differs" not in case("check", "integer_ops", "--soc", "Ascend950PR_9599")[1]


@pytest.mark.parametrize("name", ["collatz", "gather_gpu_grid"])
def test_threads_change_nothing(case, name):
    one, many = (case("run", name, "--private", NPUD_THREADS=count) for count in ("1", "5"))
    assert one[1]
    assert (time_of(one[0]), one[1]) == (time_of(many[0]), many[1])
