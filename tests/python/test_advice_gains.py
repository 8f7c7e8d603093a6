"""A rule's rewrite, applied as it is worded, gives about the gain that the rule quotes."""

import re
import warnings
from functools import partial
from pathlib import Path

import npud
import pytest
import torch
import triton
import triton.language as tl
import triton.language.extra.cann.extension as al
from npud import client
from npud.backend import clock, cures, reports
from test_advice import CORES, compute, copy
from triton.compiler.errors import MLIRCompilationError


@pytest.fixture(autouse=True)
def estimates_only(monkeypatch):
    """As npuctl and C get them. test_advice_trials.py has the gains that Python tries out."""
    monkeypatch.setattr(cures, "try_out", lambda trials, advice: advice)


def run(launch):
    """The time of a launch on a cold L2, and each rule's message."""
    reports._already_said.clear()
    clock.conditions.is_cold = True
    with (
        warnings.catch_warnings(record=True, action="always") as caught,
        clock.collecting() as tasks,
    ):
        launch()
    said = [str(each.message) for each in caught if each.category is npud.AdviceWarning]
    us = sum(task.us for task in tasks if not task.work)
    return us, {message.split()[0]: message for message in said}


def quoted(message):
    return int(re.search(r"about (\d+)%", message)[1]) / 100


def zeros(*shape, dtype=torch.float32):
    return torch.zeros(*shape, dtype=dtype).npu()


@triton.jit
def double(x_ptr, out_ptr, n, TILE: tl.constexpr):
    for start in range(0, n, TILE):
        at = tl.program_id(0) * n + start
        if TILE > 1:
            at += tl.arange(0, TILE)
        tl.store(out_ptr + at, tl.load(x_ptr + at) * 2)


def doubling(tile):
    return lambda: double[(CORES,)](zeros(CORES, 4096), zeros(CORES, 4096), 4096, tile)


@triton.jit
def sum_phases(x_ptr, out_ptr, IN_ORDER: tl.constexpr):
    me, depth = tl.program_id(0), tl.arange(0, 16)
    if IN_ORDER:
        at = depth[:, None] * 2560 + tl.arange(0, 64)[None, :]
    else:
        half, phase = tl.arange(0, 2)[None, :, None, None], tl.arange(0, 2)[None, None, :, None]
        at = depth[:, None, None, None] * 2560 + half * 32 + phase + depth[None, None, None, :] * 2
    total = tl.zeros(at.shape, tl.float32)
    for top in range(0, 256, 16):
        total += tl.load(x_ptr + top * 2560 + me * 64 + at)
    tl.store(out_ptr + me * 64 + tl.arange(0, 64), tl.reshape(tl.sum(total, 0), 64))


def summing(in_order):
    return lambda: sum_phases[(CORES,)](zeros(256, 2560), zeros(2560), in_order)


def computing(what, dtype, **options):
    count = CORES * 4000
    return lambda: compute[(CORES,)](zeros(count, dtype=dtype), 7, what, 4000, **options)


def copying(grid, trips, rows, width, **options):
    count = grid * trips * rows * width
    return lambda: copy[(grid,)](
        zeros(count), zeros(count), trips, width, rows, width, 1, **options
    )


@triton.jit
def pack(x_ptr, out_ptr, PITCH: tl.constexpr, WIDTH: tl.constexpr, STEP: tl.constexpr):
    """Only its load has gaps."""
    rows: tl.constexpr = 4096 // WIDTH
    column, total = tl.arange(0, WIDTH)[None, :], tl.zeros((rows, WIDTH), tl.float32)
    for top in range(0, 32 * rows, rows):
        row = tl.program_id(0) * 32 * rows + top + tl.arange(0, rows)[:, None]
        total += tl.load(x_ptr + row * PITCH + column * STEP)
    tl.store(
        out_ptr + tl.program_id(0) * 4096 + tl.arange(0, rows)[:, None] * WIDTH + column, total
    )


def packing(pitch, width, step=1):
    x = zeros(CORES * 32 * 4096 // width, pitch)
    return lambda: pack[(CORES,)](x, zeros(CORES, 4096), pitch, width, step)


@triton.jit
def larger_magnitude(a, b):
    return tl.where(a * a > b * b, a, b)


@triton.jit
def rework(x_ptr, n, WHAT: tl.constexpr):
    at = (
        x_ptr + tl.program_id(0) * 4096 + tl.arange(0, 64)[:, None] * 64 + tl.arange(0, 64)[None, :]
    )
    x = tl.load(at)
    for _ in range(4):
        if WHAT == "%":
            x = x % n
        if WHAT == "//":
            x = x - x // n * n
        if WHAT == "&":
            x = x & (n - 1)
        if WHAT == "shift by a tile":
            x = x << x
        if WHAT == "shift by a scalar":
            x = x << n
        if WHAT == "scan":
            x = tl.cumsum(x, 1)
        if WHAT == "scan across":
            x = tl.trans(tl.cumsum(tl.trans(x), 0))
        if WHAT == "argmax":
            x += tl.argmax(x, 1)[:, None]
        if WHAT == "argmax of floats":
            x += tl.argmax(x.to(tl.float32), 1)[:, None]
        if WHAT == "combiner":
            x += tl.reduce(x, 1, larger_magnitude)[:, None]
        if WHAT == "max and min":
            x += larger_magnitude(tl.max(x, 1), tl.min(x, 1))[:, None]
        if WHAT == "histogram":
            x += tl.sum(tl.histogram(tl.reshape(x, 4096), 4))
        if WHAT == "matches":
            values = tl.reshape(x, 4096).to(tl.float32)
            for bin in tl.static_range(4):
                x += tl.sum(tl.where(values == bin, 1.0, 0.0)).to(tl.int32)
        if WHAT == "gather rows":
            x = tl.gather(x, x.to(tl.int32), 0)
        if WHAT == "gather across":
            x = tl.trans(tl.gather(tl.trans(x), tl.trans(x.to(tl.int32)), 1))
    tl.store(at, x)


def reworking(*ways, dtype=torch.int32):
    rework.device_caches.clear()  # a compiled kernel draws each rule once
    return [partial(rework[(CORES,)], zeros(CORES, 4096, dtype=dtype), 8, way) for way in ways]


@triton.jit
def add_noise(x_ptr, noise_ptr, WAY: tl.constexpr):
    lane = tl.program_id(0) * 2048 + tl.arange(0, 512)
    if WAY == "rand4x":
        noises = tl.rand4x(1, lane)
    for part in tl.static_range(4):
        at = lane + 512 * part
        if WAY == "rand4x":
            noise = noises[part]
        else:
            noise = tl.rand(1, at) if WAY == "rand" else tl.load(noise_ptr + at)
        tl.store(x_ptr + at, tl.load(x_ptr + at) + noise)


def adding_noise(*ways):
    add_noise.device_caches.clear()
    return [partial(add_noise[(CORES,)], *zeros(2, CORES, 2048), way) for way in ways]


@triton.jit
def embed(table_ptr, token_ptr, out_ptr, WIDTH: tl.constexpr, WAY: tl.constexpr):
    row = tl.program_id(0) * 64 + tl.arange(0, 64)[:, None]
    column = tl.arange(0, WIDTH)[None, :]
    token = tl.load(token_ptr + row) if WAY == "by token" else row
    rows = tl.load(table_ptr + token * 128 + column, column < 127)
    if WAY == "hinted":
        al.compile_hint(rows, "mayDiscretememaccess")
    tl.store(out_ptr + row * 128 + column, rows, column < 127)


def embedding(*ways):
    (table, out), tokens = zeros(2, CORES * 64, 128), torch.arange(CORES * 64).int().npu()
    return [partial(embed[(CORES,)], table, tokens, out, *way) for way in ways]


@triton.jit
def add_bias(x_ptr, bias_ptr, GATHERS: tl.constexpr):
    i = tl.program_id(0) * 4096 + tl.arange(0, 4096)
    if GATHERS:
        bias = tl.gather(tl.load(bias_ptr + tl.arange(0, 96)), i - i // 96 * 96, 0)
    else:
        bias = tl.load(bias_ptr + i % 96)
    tl.store(x_ptr + i, tl.load(x_ptr + i) + bias)


def biasing():
    return [partial(add_bias[(CORES,)], zeros(CORES, 4096), zeros(96), on) for on in (False, True)]


@triton.jit
def multiply_to_edge(a_ptr, out_ptr, n, WRAPS: tl.constexpr):
    lane = tl.arange(0, 64)
    column = tl.program_id(0) * 64 + lane[None, :]
    left = tl.load(a_ptr + lane[:, None] * 64 + lane[None, :])
    if WRAPS:
        right = tl.load(a_ptr + lane[:, None] * n + column % n)
    else:
        right = tl.load(a_ptr + lane[:, None] * n + column, column < n, other=0.0)
    tl.store(out_ptr + lane[:, None] * n + column, tl.dot(left, right), column < n)


def multiplying_to_edge():
    given = zeros(64, 1248, dtype=torch.float16), zeros(64, 1248), 1248
    return [partial(multiply_to_edge[(20,)], *given, wraps) for wraps in (True, False)]


@triton.jit
def scan_rows(x_ptr, ROWS: tl.constexpr, ACROSS: tl.constexpr):
    row = tl.program_id(0) * ROWS + tl.arange(0, ROWS)[:, None]
    at = x_ptr + row * 2048 + tl.arange(0, 2048)[None, :]
    x = tl.load(at)
    tl.store(at, tl.trans(tl.cumsum(tl.trans(x), 0)) if ACROSS else tl.cumsum(x, 1))


def scanning(rows):
    x = zeros(CORES * rows, 2048)
    return [partial(scan_rows[(CORES,)], x, rows, across) for across in (False, True)]


@triton.jit
def centre_to_edge(x_ptr, n, AS_FLOATS: tl.constexpr):
    lane = tl.arange(0, 4096)
    at, inside = x_ptr + tl.program_id(0) * n + lane, lane < n
    x = tl.load(at, inside, other=0.0)
    x = tl.where(lane.to(tl.float32) < n if AS_FLOATS else inside, x - 1, 0)
    tl.store(at, x / tl.sum(x, 0), inside)


def centring():
    launch = partial(centre_to_edge[(CORES,)], zeros(CORES, 4000), 4000, toolchain="cann-8.5")
    return [partial(launch, as_floats) for as_floats in (False, True)]


def enlarged(grid, trips, width):
    """The rewrite takes its factor from the message."""

    def rewrite(message):
        factor = int(re.search(r"block (\d+) times as large", message)[1])
        return copying(
            grid // factor if trips == 1 else grid, max(trips // factor, 1), 1, width * factor
        )()

    return [copying(grid, trips, 1, width), rewrite]


def compares():
    return [
        computing(what, torch.float32, toolchain="cann-8.5")
        for what in ("compare", "compare floats")
    ]


REWRITES = [
    ("scalar-compare", compares),
    ("scalar-op", lambda: [computing("square", torch.int64), computing("square", torch.int32)]),
    ("scalar-op", lambda: reworking("%", "&")),
    ("scalar-op", lambda: reworking("%", "//")),
    ("scalar-op", lambda: reworking("histogram", "matches")),
    ("scalar-op", lambda: reworking("combiner", "max and min", dtype=torch.float32)),
    ("scalar-op", lambda: reworking("gather rows", "gather across", dtype=torch.float32)),
    ("scalar-op", lambda: adding_noise("rand", "load")),
    ("discrete-access", lambda: embedding((127, "by token"), (128, "by token"))),
    ("discrete-access", lambda: embedding((128, "hinted"), (128, "plain"))),
    ("scalar-op", lambda: reworking("shift by a tile", "shift by a scalar")),
    ("scalar-op", lambda: reworking("argmax", "argmax of floats")),
    ("scalar-op", lambda: reworking("scan", "scan across", dtype=torch.float32)),
    (
        "discrete-access",
        lambda: [computing(way, torch.int32) for way in ("gather", "gather in UB")],
    ),
    ("discrete-access", biasing),
    ("discrete-access", multiplying_to_edge),
    ("scalar-op", lambda: scanning(2)),
    ("scalar-op", lambda: scanning(4)),
    ("scalar-compare", centring),
    ("element-loop", lambda: [doubling(1), doubling(4096)]),
    ("permuted-access", lambda: [summing(False), summing(True)]),
    ("ub-underused", lambda: enlarged(8, 256, 768)),
    ("small-transfer", lambda: enlarged(CORES, 1024, 8)),
    ("small-transfer", lambda: enlarged(CORES, 128, 256)),
    ("small-transfer", lambda: enlarged(64 * CORES, 1, 64)),
    ("strided-access", lambda: [packing(1024, 256, 4), packing(1024, 256)]),
    ("strided-access", lambda: [packing(32, 8), packing(32, 32)]),
    ("unaligned-transfer", lambda: [packing(41, 40), packing(48, 40)]),
    ("grid-too-large", lambda: [copying(2000, 1, 1, 256), copying(CORES, 50, 1, 256)]),
    (
        "grid-too-large",
        lambda: [copying(2000, 1, 1, 256, all_blocks_parallel=on) for on in (False, True)],
    ),
    ("idle-cores", lambda: [copying(2, 80, 8, 512), copying(CORES, 4, 8, 512)]),
    ("unbalanced-cores", lambda: [copying(41, 400, 1, 64), copying(CORES, 410, 1, 64)]),
]


@pytest.mark.parametrize(("rule", "make"), REWRITES, ids=[rule for rule, _ in REWRITES])
def test_the_rewrite_gives_the_quoted_gain(rule, make):
    slow, rewrite = make()
    before, said = run(slow)
    is_worded = rewrite.__class__ is not partial and rewrite.__code__.co_argcount
    after, left = run(partial(rewrite, said[rule]) if is_worded else rewrite)
    assert rule not in left
    assert 1 - after / before == pytest.approx(quoted(said[rule]), abs=0.1)


def test_four_tiles_of_random_numbers_at_once_give_three_quarters_of_the_gain():
    (before, said), (after, _) = map(run, adding_noise("rand", "rand4x"))
    assert "three quarters" in said["scalar-op"]
    assert 1 - after / before == pytest.approx(0.75 * quoted(said["scalar-op"]), abs=0.1)


@triton.jit
def count_values(x_ptr, out_ptr, BINS: tl.constexpr):
    counts = tl.histogram(tl.load(x_ptr + tl.arange(0, 4096)), BINS)
    tl.store(out_ptr + tl.arange(0, BINS), counts)


def test_no_gain_is_quoted_where_the_rewrite_needs_another_tile():
    counting = partial(count_values[(1,)], *zeros(2, 4096, dtype=torch.int32), 256)
    for launch in scanning(1)[0], counting:
        assert "%" not in run(launch)[1]["scalar-op"]


@triton.jit
def scatter(x_ptr, place_ptr):
    places = tl.load(place_ptr + tl.arange(0, 4096))
    tl.store(x_ptr + places, places)


def test_a_scatter_is_not_told_to_gather():
    places = torch.randperm(4096).int().npu()
    message = run(lambda: scatter[(1,)](places.clone(), places))[1]["discrete-access"]
    assert "contiguous row" in message and "tl.gather" not in message


@triton.jit
def decay(x_ptr, n):
    state = 0.0
    for at in range(tl.program_id(0) * n, tl.program_id(0) * n + n):
        state = state * 0.9 + tl.load(x_ptr + at)
        tl.store(x_ptr + at, state)


def test_a_recurrence_is_not_told_to_take_a_tile_of_trips():
    us, said = run(lambda: decay[(CORES,)](zeros(CORES, 4096), 4096))
    assert us > 100 and not said


def test_every_rule_of_advice_is_tried():
    table = (Path(__file__).parents[2] / "lib/findings/rule_table.h").read_text()
    without_share = {"small-dot-tiles", "ub-padding", "recompiles", "dropped-config"}  # see below
    without_share |= {"unpipelined-loop", "unshared-vector-work"}
    tried = {rule for rule, _ in REWRITES} | without_share
    assert tried == set(re.findall(r'ADVICE\(\w+, "([\w-]+)", \w+, (?!IN_VERIFY)', table))


def test_flattening_a_padded_tile_frees_the_quoted_bytes():
    def needs(rows, width, pitch):
        x = zeros(rows * pitch)
        kernel = copy.warmup(x, x, 2, pitch, rows, width, 1, grid=(1,))
        compiled = client.compile(kernel.asm["ttir"], options=kernel.metadata.npu_options)
        return compiled.ub_bytes, " ".join(finding.message for finding in compiled.findings)

    (before, said), (after, left) = needs(2048, 3, 8), needs(1, 2048 * 3, 2048 * 3)
    assert before - after == int(re.search(r"wastes (\d+) bytes", said)[1])
    assert not left


def test_padding_is_let_be_while_the_tiles_have_room_to_double():
    assert "ub-padding" not in run(lambda: copy[(1,)](*zeros(2, 8192), 1, 8, 1024, 3, 1))[1]


@triton.jit
def fill_constant(x_ptr, COUNT: tl.constexpr):
    tl.store(x_ptr + tl.arange(0, 16), 1, tl.arange(0, 16) < COUNT)


@triton.jit
def fill_variable(x_ptr, count):
    tl.store(x_ptr + tl.arange(0, 16), 1, tl.arange(0, 16) < count)


def test_an_ordinary_argument_ends_the_recompiles():
    def compiles(kernel):
        made = []
        said = run(lambda: made.extend(kernel[(1,)](zeros(16), n) for n in range(2, 12)))[1]
        return len(set(map(id, made))), list(said)

    assert compiles(fill_constant) == (10, ["recompiles"])
    assert compiles(fill_variable) == (1, [])


def test_a_small_gain_is_not_worth_a_warning():
    x = zeros(CORES, 128, dtype=torch.int64)
    assert run(lambda: compute[(CORES,)](x, 7, "square", 128))[1] == {}


@triton.jit
def triangle(x_ptr):
    at = x_ptr + tl.program_id(0) * 64 + tl.arange(0, 64)
    for _ in range(8 * tl.program_id(0)):
        tl.store(at, tl.load(at) + 1)


@triton.jit
def paired_triangle(x_ptr):
    for half in tl.static_range(2):
        piece = 2 * tl.num_programs(0) - 1 - tl.program_id(0) if half else tl.program_id(0)
        at = x_ptr + piece * 64 + tl.arange(0, 64)
        for _ in range(8 * piece):
            tl.store(at, tl.load(at) + 1)


def test_pairing_long_pieces_with_short_ones_balances_the_cores():
    before, said = run(lambda: triangle[(2 * CORES,)](zeros(2 * CORES, 64)))
    after, left = run(lambda: paired_triangle[(CORES,)](zeros(2 * CORES, 64)))
    message = said["unbalanced-cores"]
    assert "pairing" in message and "multiple" not in message and "%" not in message
    assert "unbalanced-cores" not in left
    ratio = float(re.search(r"([\d.]+) times as long", message)[1])
    assert before / after == pytest.approx(ratio, rel=0.1)


@triton.jit
def two_products(a_ptr, out_ptr, length, ROWS: tl.constexpr, STEP: tl.constexpr):
    width = tl.arange(0, 64)[None, :]
    for top in range(tl.program_id(0) * ROWS, 2560, 20 * ROWS):
        mine = (top + tl.arange(0, ROWS))[:, None] * 64 + width
        left, total = tl.load(a_ptr + mine), tl.zeros((ROWS, 64), tl.float32)
        for start in range(0, length, STEP):
            theirs = a_ptr + (start + tl.arange(0, STEP))[:, None] * 64 + width
            scores = tl.exp(tl.dot(left, tl.trans(tl.load(theirs))))
            total = total * 0.5 + tl.dot(scores.to(tl.float16), tl.load(theirs))
        tl.store(out_ptr + mine, total)


def products(kernel=two_products, **sizes):
    a = zeros(4096, 64, dtype=torch.float16)
    return lambda: kernel[(20,)](a, zeros(2560, 64), 2048, **sizes)


@pytest.mark.parametrize("step", [32, 64])
def test_larger_tiles_between_two_dots_are_faster(step):
    before, said = run(products(ROWS=64, STEP=step))
    after, left = run(products(ROWS=128, STEP=128))
    assert "128 by 128" in said["small-dot-tiles"] and "small-dot-tiles" not in left
    assert after < before / 2


def test_an_overflow_names_the_variable_and_a_value_that_fits():
    with pytest.raises(MLIRCompilationError, match="for total") as raised:
        products(ROWS=64, STEP=4096)()
    step = int(re.search(r"STEP=(\d+)", str(raised.value))[1])
    assert "ROWS=" not in str(raised.value) and "whole row" not in str(raised.value)
    products(ROWS=64, STEP=step)()
    with pytest.raises(MLIRCompilationError):
        products(ROWS=64, STEP=2 * step)()


@triton.jit
def accumulate(x_ptr, rows, WIDTH: tl.constexpr):
    total = tl.zeros((WIDTH,), tl.float32)
    for row in range(rows):
        at = row * WIDTH + tl.arange(0, WIDTH)
        total += tl.load(x_ptr + at)
    tl.store(x_ptr + tl.arange(0, WIDTH), total)


def test_an_overflow_names_what_a_loop_carries():
    with pytest.raises(MLIRCompilationError, match=r"loop variable +\S+, for total\n") as raised:
        accumulate[(1,)](zeros(2, 1 << 16), 2, 1 << 16)
    assert "carried" not in str(raised.value)


def test_an_overflow_with_no_loop_suggests_one():
    with pytest.raises(MLIRCompilationError, match="needs a loop"):
        compute[(1,)](zeros(1 << 16), 7, "square", 1 << 16)


@triton.jit
def centre_rows(x_ptr, rows, width, BLOCK: tl.constexpr):
    for row in range(rows):
        at = x_ptr + row * width + tl.arange(0, BLOCK)
        x = tl.load(at)
        tl.store(at, x - tl.sum(x, 0))


def test_a_loop_over_rows_is_no_loop_over_their_pieces():
    with pytest.raises(MLIRCompilationError, match="needs a loop"):
        centre_rows[(1,)](zeros(2, 1 << 16), 2, 1 << 16, 1 << 16)


@triton.jit
def square_heads(x_ptr, n, HEAD: tl.constexpr, ROWS: tl.constexpr):
    head = x_ptr + tl.program_id(0) * n * HEAD + tl.arange(0, HEAD)[None, :]
    for start in range(0, n, ROWS):
        rows = start + tl.arange(0, ROWS)
        x = tl.load(head + rows[:, None] * HEAD)
        tl.store(head + rows[:, None] * HEAD, x * x)


def test_an_overflow_changes_a_tile_and_not_the_length_of_its_rows():
    with pytest.raises(MLIRCompilationError, match="ROWS=") as raised:
        square_heads[(1,)](zeros(512, 256), 512, 256, 256)
    assert "HEAD=" not in str(raised.value)


@triton.jit
def multiply(a_ptr, b_ptr, out_ptr, n, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    row = tl.program_id(0) * BM + tl.arange(0, BM)[:, None]
    column = tl.program_id(1) * BN + tl.arange(0, BN)[None, :]
    total = tl.zeros((BM, BN), tl.float32)
    for start in range(0, n, BK):
        inner = start + tl.arange(0, BK)
        left = tl.load(a_ptr + row * n + inner[None, :])
        total += tl.dot(left, tl.load(b_ptr + inner[:, None] * n + column))
    tl.store(out_ptr + row * n + column, total.to(tl.float16))


def test_an_overflow_of_two_memories_names_values_that_fit_together():
    launch = partial(multiply[(1, 1)], *zeros(3, 1024, 1024, dtype=torch.float16), 1024)
    with pytest.raises(MLIRCompilationError, match=r"BM=128 with BK=256, which") as raised:
        launch(BM=256, BN=256, BK=1024)
    assert "1/2 of the elements" not in str(raised.value)
    launch(BM=128, BN=256, BK=256)
    with pytest.raises(MLIRCompilationError, match=r"(?s)1/2 of the elements.*BM=128, which"):
        launch(BM=256, BN=256, BK=64)


def test_an_autotuner_says_what_it_dropped():
    configs = [triton.Config({"ROWS": 128, "STEP": step}) for step in (128, 2048)]
    said = run(products(triton.autotune(configs, key=[])(two_products)))[1]
    assert "ROWS=128, STEP=2048: cbuf overflow" in said["dropped-config"]


@triton.jit
def attend(a_ptr, out_ptr, length, WAY: tl.constexpr):
    lane = tl.arange(0, 64)
    tile = lane[:, None] * 64 + lane[None, :]
    left, total, peak = tl.load(a_ptr + tile), tl.zeros((64, 64), tl.float32), lane * 0.0
    for start in range(0, length, 64):
        key = start + tl.arange(0, 64)
        rows = a_ptr + key[:, None] * 64 + lane[None, :]
        scores = tl.dot(left, tl.trans(tl.load(rows)))
        if WAY == "select":
            scores = tl.where(key[None, :] < length, scores, -1e9)
        scores *= 0.125
        is_key = key.to(tl.float32) < length if WAY == "cast" else key < length
        scores += tl.where(is_key, 0, -1e9)[None, :]
        if WAY == "causal":
            scores = tl.where(lane[:, None] >= key[None, :], scores, -1e9)
        if WAY == "causal by distance":
            scores = tl.where(lane[:, None] - start >= tl.arange(0, 64)[None, :], scores, -1e9)
        higher = tl.maximum(peak, tl.max(scores, 1))
        weights = tl.exp(scores - higher[:, None]).to(tl.float16)
        values = tl.load(rows + length * 64)
        total, peak = total * tl.exp(peak - higher)[:, None] + tl.dot(weights, values), higher
    tl.store(out_ptr + tl.program_id(0) * 64 * 64 + tile, total)


def attending(way, programs=2, length=2048):
    a = zeros(4096, 64, dtype=torch.float16)
    return lambda: attend[(programs,)](a, zeros(programs, 64, 64), length, way)


def test_comparing_the_integers_lets_the_loop_be_pipelined():
    before, said = run(attending("cast"))
    assert "compare the integers" in said["unpipelined-loop"]
    after, left = run(attending("integers"))
    assert "unpipelined-loop" not in left and after < 0.8 * before


def test_a_mask_as_a_term_lets_the_loop_be_pipelined():
    (before, said), (after, left) = run(attending("select")), run(attending("integers"))
    assert "add the mask as a term" in said["unpipelined-loop"] and "unpipelined-loop" not in left
    assert after < 0.8 * before


def test_a_causal_mask_without_the_keys_offsets_lets_the_loop_be_pipelined():
    (before, said), (after, left) = run(attending("causal")), run(attending("causal by distance"))
    assert "unpipelined-loop" in said and "unpipelined-loop" not in left
    assert after < 0.8 * before


@pytest.mark.parametrize(("programs", "length"), [(20, 2048), (8, 256)])
def test_pipelining_is_not_advised_where_flags_would_take_its_gain(programs, length):
    before, said = run(attending("causal", programs, length))
    after, _ = run(attending("causal by distance", programs, length))
    assert after > 0.8 * before and "unpipelined-loop" not in said


def test_check_names_the_line_that_prevents_pipelining(npuctl, tmp_path):
    def check(way):
        (tmp_path / "kernel.ttir").write_text(attending(way)().asm["ttir"])
        return npuctl("check", tmp_path / "kernel.ttir").stdout

    line = attend.starting_line_number + 6
    with warnings.catch_warnings(action="ignore", category=npud.AdviceWarning):
        assert f"pipelined, because of what is at test_advice_gains.py:{line}:" in check("cast")
        assert "not pipelined" not in check("integers")


@triton.jit
def activate(a_ptr, skip_ptr, out_ptr, ROWS: tl.constexpr, IN_PLACE: tl.constexpr):
    lane = tl.arange(0, 64)
    tile = tl.arange(0, ROWS)[:, None] * 64 + lane[None, :]
    product = tl.dot(tl.load(a_ptr + tile), tl.load(a_ptr + lane[:, None] * 64 + lane[None, :]))
    for _ in tl.static_range(20):
        product = tl.sqrt(tl.exp(product))
    tile += tl.program_id(0) * 160 * 64
    tl.store(out_ptr + tile, product + tl.load((out_ptr if IN_PLACE else skip_ptr) + tile))


@pytest.mark.parametrize(
    ("cure", "rows", "in_place"), [("even size", 159, False), ("does not read", 160, True)]
)
def test_either_cure_shares_the_work_between_the_vector_cores(cure, rows, in_place):
    given = zeros(160, 64, dtype=torch.float16), *zeros(2, 120, 160, 64)
    before, said = run(partial(activate[(120,)], *given, rows, in_place))
    after, left = run(partial(activate[(120,)], *given, 160, False))
    assert cure in said["unshared-vector-work"] and "unshared-vector-work" not in left
    assert after < 0.8 * before


@triton.jit
def activate_in_turn(a_ptr, out_ptr, LOOPS: tl.constexpr):
    lane = tl.arange(0, 128)
    tile = lane[:, None] * 128 + lane[None, :]
    if LOOPS:
        for at in range(tl.program_id(0) * 16384, 200 * 16384, 20 * 16384):
            left = tl.load(a_ptr + at + tile)
            tl.store(out_ptr + at + tile, tl.erf(tl.dot(left, tl.load(a_ptr + tile))))
    else:
        at = tl.program_id(0) * 16384
        left = tl.load(a_ptr + at + tile)
        tl.store(out_ptr + at + tile, tl.erf(tl.dot(left, tl.load(a_ptr + tile))))


def test_a_program_for_each_tile_shares_what_a_pipelined_loop_does_not():
    given = zeros(200, 16384, dtype=torch.float16), zeros(200, 16384)
    before, said = run(partial(activate_in_turn[(20,)], *given, True))
    after, left = run(partial(activate_in_turn[(200,)], *given, False))
    assert "a program for each tile" in said["unshared-vector-work"]
    assert "unshared-vector-work" not in left and after < 0.8 * before
