"""Where the cure is a constexpr, a grid or an option, npud tries it and quotes what it gains."""

import ast
import re

import pytest
import torch
import triton
import triton.language as tl
from test_advice_gains import multiply, quoted, run, two_products, zeros

COUNT = (1 << 20) - 77


@triton.jit
def increment(x_ptr, n, BLOCK: tl.constexpr):
    tl.static_print("the block is", BLOCK)
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(x_ptr + at, tl.load(x_ptr + at, at < n) + 1, at < n)


@triton.jit
def increment_in_turn(x_ptr, n, BLOCK: tl.constexpr):
    for start in range(tl.program_id(0) * BLOCK, n, tl.num_programs(0) * BLOCK):
        at = start + tl.arange(0, BLOCK)
        tl.store(x_ptr + at, tl.load(x_ptr + at, at < n) + 1, at < n)


@triton.jit
def increment_by_forty(x_ptr, n, BLOCK: tl.constexpr):
    """A smaller grid would reach both ends of the tensor, and skip some of its middle."""
    for start in range(tl.program_id(0) * BLOCK, n, 40 * BLOCK):
        at = start + tl.arange(0, BLOCK)
        tl.store(x_ptr + at, tl.load(x_ptr + at, at < n) + 1, at < n)


def as_told(message, grid, keywords):
    """The grid and the keywords of the launch that the message says was tried."""
    change = re.search(r"\(tried: (.*) saves", message)[1]
    told = {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", change)}
    if told.pop("TRITON_ALL_BLOCKS_PARALLEL", 0):
        told["all_blocks_parallel"] = True
    if new_grid := re.search(r"a grid of (.*)", change):
        grid = ast.literal_eval(new_grid[1])
    return grid, keywords | told


@pytest.mark.parametrize(
    ("rule", "kernel", "programs", "block", "count"),
    [
        ("small-transfer", increment, 4096, 256, COUNT),
        ("small-transfer", increment_in_turn, 40, 64, COUNT),
        ("small-transfer", increment_by_forty, 40, 128, 41 * 8192),
        ("ub-underused", increment, 1024, 1024, COUNT),
        ("grid-too-large", increment, 4096, 256, COUNT),
        ("idle-cores", increment_in_turn, 2, 4096, COUNT),
        ("unbalanced-cores", increment_in_turn, 41, 256, COUNT),
    ],
)
def test_the_change_that_is_named_gives_the_gain_and_the_same_values(
    rule, kernel, programs, block, count
):
    kernel.device_caches.clear()  # a compiled kernel draws each rule once
    x = zeros(count)
    before, said = run(lambda: kernel[(programs,)](x, count, BLOCK=block))
    assert x.eq(1).all()
    grid, keywords = as_told(said[rule], (programs,), {"BLOCK": block})
    after, _ = run(lambda: kernel[grid](x, count, **keywords))
    assert x.eq(2).all()
    assert 1 - after / before == pytest.approx(quoted(said[rule]), abs=0.006)


@triton.jit
def iterate(x_ptr, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(x_ptr + at, at < n, other=0.0)
    for _ in range(100):
        x = tl.sqrt(x + 1)
    tl.store(x_ptr + at, x, at < n)


def test_idle_cores_get_smaller_blocks():
    x = zeros(30000)
    before, said = run(lambda: iterate[(4,)](x, len(x), 8192))
    grid, keywords = as_told(said["idle-cores"], (4,), {})
    after, left = run(lambda: iterate[grid](x, len(x), **keywords))
    assert grid == (40,) and not left and x.eq(x[0]).all()
    assert 1 - after / before == pytest.approx(quoted(said["idle-cores"]), abs=0.006)


@triton.jit
def walk(x_ptr, SHARE: tl.constexpr, TILE: tl.constexpr, IS_RUNNING_SUM: tl.constexpr):
    earlier = tl.zeros((TILE,), tl.float32)
    for start in range(0, SHARE, TILE):
        at = x_ptr + tl.program_id(0) * SHARE + start + tl.arange(0, TILE)
        x = tl.load(at) + earlier + 1
        tl.store(at, x)
        if IS_RUNNING_SUM:
            earlier = x


def test_a_loop_is_cut_among_more_programs_only_if_its_trips_are_independent():
    x = zeros(2 << 20)
    plain, summed = (run(lambda s=s: walk[(2,)](x, 1 << 20, 8192, s))[1] for s in (False, True))
    assert "tried: SHARE=32768 with a grid of (64,)" in plain["idle-cores"]
    assert "tried" not in summed["idle-cores"]


def test_tiles_between_two_dots_grow_together():
    given = zeros(4096, 64, dtype=torch.float16), zeros(2560, 64), 1024
    before, said = run(lambda: two_products[(20,)](*given, ROWS=32, STEP=32))
    grid, keywords = as_told(said["small-dot-tiles"], (20,), {})
    after, _ = run(lambda: two_products[grid](*given, **keywords))
    assert (grid, keywords) == ((20,), {"ROWS": 128, "STEP": 128})
    assert 1 - after / before == pytest.approx(quoted(said["small-dot-tiles"]), abs=0.006)


@triton.jit
def attend_by_head(a_ptr, out_ptr, n, HEAD: tl.constexpr, ROWS: tl.constexpr, STEP: tl.constexpr):
    width = tl.program_id(1) * n * HEAD + tl.arange(0, HEAD)[None, :]
    mine = (tl.program_id(0) * ROWS + tl.arange(0, ROWS))[:, None] * HEAD + width
    left, total = tl.load(a_ptr + mine), tl.zeros((ROWS, HEAD), tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * ROWS, STEP):
        theirs = a_ptr + (start + tl.arange(0, STEP))[:, None] * HEAD + width
        scores = tl.exp(tl.dot(left, tl.trans(tl.load(theirs))))
        total = total * 0.5 + tl.dot(scores.to(tl.float16), tl.load(theirs))
    tl.store(out_ptr + mine, total)


@pytest.mark.parametrize("head", [32, 64])
def test_tiles_grow_along_their_own_axis_of_the_grid_and_heads_do_not(head):
    """A grid of (16,) would cover as much memory, as one long head."""
    given = zeros(4, 512, head, dtype=torch.float16), zeros(4, 512, head), 512, head
    said = run(lambda: attend_by_head[(16, 4)](*given, 32, 32))[1]
    assert "tried: ROWS=128, STEP=128 with a grid of (4, 4)" in said["small-dot-tiles"]


@pytest.mark.parametrize(("narrow", "sides"), [("BK", (64, 256, 16)), ("BN", (64, 32, 256))])
def test_a_narrow_tile_is_widened_along_its_runs(narrow, sides):
    given = *zeros(3, 1024, 1024, dtype=torch.float16), 1024
    sizes = dict(zip(("BM", "BN", "BK"), sides, strict=True))
    grid = 1024 // sizes["BM"], 1024 // sizes["BN"]
    before, said = run(lambda: multiply[grid](*given, **sizes))
    grid, told = as_told(said["strided-access"], grid, sizes)
    after, _ = run(lambda: multiply[grid](*given, **told))
    assert [name for name in sizes if told[name] != sizes[name]] == [narrow]
    assert 1 - after / before == pytest.approx(quoted(said["strided-access"]), abs=0.006)


@triton.jit
def normalise(x_ptr, ROWS: tl.constexpr, WIDTH: tl.constexpr):
    row = tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]
    at = x_ptr + row * WIDTH + tl.arange(0, WIDTH)[None, :]
    x = tl.load(at)
    tl.store(at, x - tl.sum(x, 1)[:, None])


@triton.jit
def normalise_row(x_ptr, WIDTH: tl.constexpr):
    at = x_ptr + tl.program_id(0) * WIDTH + tl.arange(0, WIDTH)
    x = tl.load(at)
    tl.store(at, x - tl.sum(x, 0))


def test_rows_that_are_reduced_are_not_joined():
    x = zeros(4096, 128)
    assert "tried: ROWS=" in run(lambda: normalise[(4096,)](x, 1, 128))[1]["small-transfer"]
    assert "tried" not in run(lambda: normalise_row[(4096,)](x, 128))[1]["small-transfer"]


@triton.jit
def by_row(x_ptr, out_ptr, WIDTH: tl.constexpr, WHAT: tl.constexpr):
    row, column = tl.program_id(0), tl.arange(0, WIDTH)
    at = row * WIDTH + column
    if WHAT == "halves":
        first = x_ptr + row * 2 * WIDTH + column
        x = tl.load(first) * tl.load(first + WIDTH)
    else:
        x = tl.load(x_ptr + at)
    if WHAT == "column":
        x *= column
    if WHAT == "row":
        x *= row
    if WHAT == "width":
        x /= WIDTH
    tl.store(out_ptr + at, x * at)


@pytest.mark.parametrize("what", ["halves", "column", "row", "width", "place"])
def test_a_side_is_changed_only_if_results_cannot_depend_on_it(what):
    said = run(lambda: by_row[(4096,)](zeros(4096, 256), zeros(4096, 128), 128, what))[1]
    assert ("tried" in said["small-transfer"]) == (what == "place")


@triton.jit
def increment_there(address, BLOCK: tl.constexpr):
    at = address.to(tl.pointer_type(tl.float32)) + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(at, tl.load(at) + 1)


@triton.jit
def increment_as_many(x_ptr, count_ptr, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = at < tl.load(count_ptr)
    tl.store(x_ptr + at, tl.load(x_ptr + at, inside) + 1, inside)


def test_what_needs_real_memory_is_estimated_and_runs_once():
    x, count = zeros(4096 * 64), torch.tensor([4096 * 64], dtype=torch.int32).npu()
    for launch in (
        lambda: increment_there[(4096,)](x.data_ptr(), 64),
        lambda: increment_as_many[(4096,)](x, count, 64),
    ):
        message = run(launch)[1]["grid-too-large"]
        assert "tried" not in message and quoted(message) > 0.5
    assert x.eq(2).all()


def test_trials_leave_no_trace(capsys, monkeypatch):
    def second_time(block):
        x = zeros(COUNT)
        said = run(lambda: increment[(triton.cdiv(COUNT, block),)](x, COUNT, block))[1]
        start, end = (torch.npu.Event(enable_timing=True) for _ in range(2))
        start.record()
        increment_in_turn[(2,)](x, COUNT, 8192, silence="all")
        end.record()
        return start.elapsed_time(end), said

    tried, said = second_time(96)
    assert "tried" in said["small-transfer"] and "up to 384 bytes" in said["small-transfer"]
    assert capsys.readouterr().out == "the block is 96\n"
    monkeypatch.setenv("NPUD_SILENCE", "all")
    assert second_time(96) == (tried, {})


@triton.jit
def increment_first(x_ptr, BLOCK: tl.constexpr):
    """The first program does all the work, whatever the grid."""
    if tl.program_id(0) == 0 and tl.num_programs(0) > 0:
        for start in range(0, 1 << 20, BLOCK):
            at = x_ptr + start + tl.arange(0, BLOCK)
            tl.store(at, tl.load(at) + 1)


def test_advice_that_gains_nothing_when_tried_is_not_given():
    assert run(lambda: increment_first[(1,)](zeros(1 << 20), 8192))[1] == {}
