"""`autotune`, `heuristics` and `libentry`."""

import ast

import pytest
import torch
import triton
import triton.backends.ascend.runtime
import triton.language as tl
from npud.frontend import tiling
from triton.compiler.errors import MLIRCompilationError
from triton.runtime.libentry import libentry


@triton.jit
def increment(x, n, BLOCK: tl.constexpr, REFUSED: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    value = tl.load(x + at, at < n)
    if REFUSED:
        value = tl.inline_asm_elementwise("", "=r,r", [value], tl.float32, True, 1)
    tl.store(x + at, value + 1, at < n)


def launch_increment(*configs):
    refuse_large = triton.heuristics({"REFUSED": lambda arguments: arguments["BLOCK"] > 100})
    tuner = triton.autotune(list(configs), ["n"], restore_value=["x"])(refuse_large(increment))
    x = torch.zeros(50, device="npu")
    libentry()(tuner)[lambda meta: (triton.cdiv(50, meta["BLOCK"]),)](x, 50)
    return tuner.best_config, x.cpu()


def test_configurations_that_do_not_compile_are_dropped():
    good = triton.Config({"BLOCK": 24, "multibuffer": True})
    best, x = launch_increment(triton.Config({"BLOCK": 128}), good)
    assert best == good and torch.equal(x, torch.ones(50))


def test_if_none_compiles_the_error_is_the_compilers():
    with pytest.raises(MLIRCompilationError):
        launch_increment(triton.Config({"BLOCK": 128}), triton.Config({"BLOCK": 256}))


@triton.jit
def row_sums(x, out, rows, columns, SHARE: tl.constexpr, STEP: tl.constexpr, WIDTH: tl.constexpr):
    program = tl.program_id(0)
    for start in range(0, SHARE, STEP):
        row = program * SHARE + start + tl.arange(0, STEP)
        column = tl.arange(0, WIDTH)[None, :]
        tile = tl.load(
            x + row[:, None] * columns + column, (row < rows)[:, None] & (column < columns)
        )
        tl.store(out + row, tl.sum(tile, 1), row < rows)


@pytest.mark.parametrize(
    ("key", "hints"),
    [
        (["rows", "columns"], None),
        (
            {"x": "rows", "ry": "columns"},
            {"split_params": {"x": "SHARE"}, "tiling_params": {"x": "STEP"}},
        ),
    ],
)
def test_automatic_tiling_covers_an_axis_that_has_no_loop(key, hints):
    tuner = triton.autotune(configs=[], key=key, hints=hints)(row_sums)
    x, out = torch.randn(700, 300), torch.empty(700, device="npu")
    tuner[lambda meta: (triton.cdiv(700, meta["SHARE"]),)](x.npu(), out, 700, 300)
    torch.testing.assert_close(out.cpu(), x.sum(1), atol=1e-4, rtol=1e-4)
    assert len(tuner.configs) > 1
    for config in tuner.configs:
        assert config.kwargs["WIDTH"] == 512 and config.kwargs["SHARE"] % config.kwargs["STEP"] == 0


def test_automatic_tiling_fills_the_cores_unless_a_share_must_divide_the_axis():
    def shares(body):
        tree = ast.parse(f"for at in range(0, SHARE, STEP): i = program_id(0) * SHARE + at; {body}")
        hints = {"split_params": {"x": "SHARE"}, "tiling_params": {"x": "STEP"}}
        parameters = tiling.find_parameters(tree, ["SHARE", "STEP"], {"x": "n"}, hints)
        return {sizes["SHARE"] for sizes in tiling.candidates(parameters, {"n": 1 << 20}, 40)}

    assert min(shares("store(i, i < n)")) == 26368
    assert shares("store(i)") == {32768}


def test_automatic_tiling_tries_square_tiles():
    sides = [tiling.Parameter(name, tiling.Role.SPLIT, name.lower()) for name in "MN"]
    assert {"M": 64, "N": 64} in tiling.candidates(sides, {"m": 4096, "n": 4096}, 40)


def test_automatic_tiling_leaves_room_for_a_side_that_the_launch_gives():
    tuner = triton.autotune(configs=[], key=["rows", "columns"])(row_sums)
    x, out = torch.ones(700, 300), torch.empty(700, device="npu")
    tuner[lambda meta: (triton.cdiv(700, meta["SHARE"]),)](x.npu(), out, 700, 300, WIDTH=2048)
    assert out.tolist() == [300] * 700
    assert {config.kwargs["STEP"] for config in tuner.configs} == {1, 2, 8}
