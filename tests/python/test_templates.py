"""Holds each template in examples/operators to its PyTorch reference."""

import importlib
import runpy
import warnings
from pathlib import Path

import npud
import pytest
import torch

FOLDER = Path(__file__).parents[2] / "examples" / "operators"
TEMPLATES = sorted(path.stem for path in FOLDER.glob("*.py") if path.stem != "chip")
TOLERANCES = {torch.float32: 1e-4, torch.float16: 2e-3, torch.bfloat16: 2e-2}

each_float = pytest.mark.parametrize("dtype", TOLERANCES, ids=str)
# Most sizes here are awkward on purpose, and the caller's sizes are what these two rules blame.
pytestmark = pytest.mark.filterwarnings(
    "error::npud.FindingWarning",
    "error::npud.AdviceWarning",
    "ignore:unaligned-transfer:npud.AdviceWarning",
    "ignore:unbalanced-cores:npud.AdviceWarning",
)


@pytest.fixture(autouse=True)
def templates_on_the_path(monkeypatch):
    monkeypatch.syspath_prepend(FOLDER)
    torch.manual_seed(0)


def normal(dtype, *shape):
    return torch.randn(shape).to(dtype)


def check(template, function, *arguments, tolerance):
    module = importlib.import_module(template)
    on_device = [value.npu() if torch.is_tensor(value) else value for value in arguments]
    got, want = getattr(module, function)(*on_device), module.reference(*arguments)
    torch.testing.assert_close(got, want, rtol=tolerance, atol=tolerance, check_device=False)
    return on_device


def test_there_are_nine():
    assert len(TEMPLATES) == 9


@pytest.mark.parametrize("template", TEMPLATES)
def test_runs_as_a_script_and_draws_no_advice(template, capsys):
    with warnings.catch_warnings(action="error", category=npud.AdviceWarning):
        runpy.run_path(FOLDER / f"{template}.py", run_name="__main__")
    assert capsys.readouterr().out.endswith(" is right\n")


@each_float
@pytest.mark.parametrize(("rows", "columns"), [(1, 7), (333, 1000), (41, 4096)])
def test_reduction(rows, columns, dtype):
    x, weight = 100 * normal(dtype, rows, columns), normal(dtype, columns)  # overflows an f16 sum
    check("reduction", "rms_norm", x, weight, tolerance=TOLERANCES[dtype])


def test_a_row_may_take_the_spare_part_of_ub():
    x, weight = normal(torch.bfloat16, 3, 8192), normal(torch.bfloat16, 8192)
    check("reduction", "rms_norm", x, weight, tolerance=TOLERANCES[x.dtype])


def test_a_row_too_wide_for_ub_is_refused():
    with pytest.raises(ValueError, match="does not fit in UB"):
        check("reduction", "rms_norm", torch.ones(1, 99999), torch.ones(99999), tolerance=0)


@each_float
@pytest.mark.parametrize(("m", "n", "k"), [(3, 5, 7), (700, 520, 300)])
def test_gemm(m, n, k, dtype):
    a, b = normal(dtype, m, k), normal(dtype, n, k).T
    check("gemm", "matmul", a, b, tolerance=TOLERANCES[dtype])


@each_float
@pytest.mark.parametrize("shape", [(3,), (17, 1001), (5, 100, 1001)])
def test_activation(shape, dtype):
    gate, up = 30 * normal(dtype, *shape), normal(dtype, *shape)
    check("activation", "swiglu", gate, up, tolerance=TOLERANCES[dtype])


@each_float
@pytest.mark.parametrize(("rows", "classes"), [(3, 10), (401, 1000), (9, 32003)])
def test_loss(rows, classes, dtype):
    logits, target = 30 * normal(dtype, rows, classes), torch.randint(classes, (rows,))
    logits[0, :-1], target[0] = -torch.inf, classes - 1
    check("loss", "cross_entropy", logits, target, tolerance=1e-4)


@pytest.mark.parametrize("dtype", [torch.int16, torch.int32], ids=str)
@pytest.mark.parametrize(("count", "pages", "page_size"), [(5, 3, 1), (300001, 1000, 16)])
def test_index_transform(count, pages, page_size, dtype):
    position = torch.randint(pages * page_size, (count,), dtype=dtype)
    position[::3] = -1
    table = torch.randint(2**24, (pages,), dtype=torch.int32)
    check("index_transform", "slots", position, table, page_size, tolerance=0)


@each_float
@pytest.mark.parametrize(
    ("heads", "queries", "keys", "dim"), [(2, 3, 5, 32), (1, 20, 70, 256), (9, 150, 300, 128)]
)
def test_attention(heads, queries, keys, dim, dtype):
    q, (k, v) = normal(dtype, heads, queries, dim), normal(dtype, 2, heads, keys, dim)
    check("attention", "attention", q, k, v, tolerance=TOLERANCES[dtype])


@each_float
@pytest.mark.parametrize(("tokens", "experts", "top"), [(3, 8, 1), (5001, 60, 4)])
def test_moe(tokens, experts, top, dtype):
    check("moe", "gate", normal(dtype, tokens, experts), top, tolerance=1e-5)


@each_float
@pytest.mark.parametrize(("rows", "columns"), [(2, 3), (333, 1000), (41, 4096)])
def test_post_processing(rows, columns, dtype):
    x = torch.randint(-9999, 9999, (rows, columns), dtype=torch.int32)
    scale, bias = torch.rand(columns) / 100, normal(dtype, columns)
    check("post_processing", "dequantize", x, scale, bias, tolerance=TOLERANCES[dtype])


@each_float
@pytest.mark.parametrize(
    ("length", "taps", "inputs", "outputs"), [(2, 5, 7, 9), (300, 4, 270, 150)]
)
def test_convolution(length, taps, inputs, outputs, dtype):
    x, state = normal(dtype, length, inputs), normal(dtype, taps - 1, inputs)
    weight = normal(dtype, taps, inputs, outputs)
    _, new_state, _ = check(
        "convolution", "convolve", x, state, weight, tolerance=TOLERANCES[dtype]
    )
    assert torch.equal(new_state.cpu(), torch.cat([state, x])[length:])
