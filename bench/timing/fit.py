"""Fits the model's free constants to board times, and reports its error.

make calibrate
"""

import argparse
import re
import subprocess
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scores
import torch_npu  # noqa: F401
from builder import Row
from numpy.typing import NDArray
from rows import A3, B1, B4, COUNTERS, all_rows

Vector = NDArray[np.float64]


class Constant(NamedTuple):
    name: str
    prior: float
    spread: float  # of its logarithm
    soc: str | None = None  # None for every chip
    most: float = np.inf  # that the hardware can do


# No prior comes from a row that is scored, so a family that is left out leaves nothing behind.
CONSTANTS = (
    Constant("launch_us", 1.0, 0.7),  # an order of magnitude
    Constant("line_us", 0.018, 1.0),  # GE: 33 cycles for each block
    Constant("bank_ns", 0.55, 0.7),  # a request a cycle
    Constant("l2_bank_kib", 4, 1.5),  # an order of magnitude
    Constant("core_start_us", 0.018, 1.0),  # GE, as for a line
    Constant("kernel_cycles", 1180, 0.4),  # GE: 300 for a kernel, and 882 for its first load
    Constant("cube_kernel_cycles", 1180, 0.4),
    Constant("fetch_cycles", 20, 1.0),  # an order of magnitude
    Constant("block_cycles", 600, 0.7),  # between those 300 and all 1180
    Constant("cube_block_cycles", 600, 0.7),
    Constant("looped_block_cycles", 40, 0.7),  # a guess
    Constant("flag_cycles", 216, 0.3),  # as long as a load from L2
    Constant("flag_us", 0.01, 1.0),  # an order of magnitude
    Constant("scalar_each", 2, 0.5),  # a guess
    Constant("scalar_loop_each", 34, 0.4),  # devkit: an addition in UB, an element at a time
    Constant("scalar_access_each", 34, 0.4),  # the same
    Constant("binary_each", 1.65, 0.2),  # between GE's 1.34 and mskpp's 2
    Constant("divide_each", 3.4, 0.2),  # between GE's 2.9 and mskpp's 4
    Constant("load_latency_cycles", 216, 0.3),  # mskpp
    Constant("store_latency_cycles", 144, 0.3),  # mskpp
    Constant("run_cycles", 2, 0.7),  # a guess
    Constant("l1_run_cycles", 2, 0.7),  # as into UB
    Constant("l1_unaligned_run_cycles", 21, 0.7),  # as much as one more transfer
    Constant("l1_miss_us", 0.083, 0.7),  # as the next
    Constant("hbm_latency_us", 0.083, 0.7),  # triton-ascend's cost model: 200 cycles, less 50
    Constant("hbm_write_cost", 0.3, 1.0),  # a guess
    Constant("wake_us", 0.018, 1.0, A3),
    Constant("hbm_gbps", 800, 0.1, B4),  # msopprof
    Constant("l2_gbps", 2500, 0.3, B4, 4000),  # 5/8 of msopprof's 4000, as devkit quotes
    Constant("hbm_gbps", 1600, 0.1, B1),  # the lower of two nominal rates
)
PRIORS = np.log([constant.prior for constant in CONSTANTS])
CEILINGS = np.log([constant.most for constant in CONSTANTS])
PRIOR_WEIGHTS = np.array([constant.spread**-2 for constant in CONSTANTS])

CONF = Path(__file__).parents[2] / "conf"
# The file that has a chip's constants, and the text that they follow there.
HOMES = {
    None: ("timing.yaml", ""),
    A3: ("socs/a3.yaml", "timing:"),
    B1: ("socs/a2.yaml", f"[{B1}]"),
    B4: ("socs/a2.yaml", f"[{B4}]"),
}

NUDGE = 0.05  # of a logarithm; cycles are whole numbers, so it cannot be tiny
FULL_FAMILY = 4  # a family with more figures than this weighs no more


class Times(NamedTuple):
    duration: float
    overhead: float
    vector: float
    block: float


class Figure(NamedTuple):
    """One of the Times, as a board gave it."""

    row: Row
    kind: str
    board_us: float


def figures_of(rows: Sequence[Row]) -> list[Figure]:
    """Those that are fitted to."""
    rows = [row for row in rows if not row.is_held_out]
    figures = [Figure(row, "duration", row.board_us) for row in rows]
    for kind, counters in COUNTERS.items():
        figures += (Figure(row, kind, counters[row.name]) for row in rows if row.name in counters)
    return figures


class Model:
    """The daemon's own model, replayed on traces that are recorded once."""

    def __init__(self, replay: "subprocess.Popen[str]", rows: Sequence[Row]) -> None:
        self.replay, self.figures = replay, figures_of(rows)
        self.numbers = {row.name: number for number, row in enumerate(rows)}
        self.boards = np.array([figure.board_us for figure in self.figures])

    def _times_of(self, row: Row, logs: Vector) -> Times:
        fitted = zip(CONSTANTS, np.exp(logs), strict=True)
        values = {each.name: value for each, value in fitted if each.soc in (None, row.board.soc)}
        given = ", ".join(f"{name}: {x:f}" for name, x in (values | row.board.constants).items())
        print(f"{self.numbers[row.name]} {{{given}}}", file=self.replay.stdin, flush=True)

        assert self.replay.stdout
        times = map(float, self.replay.stdout.readline().split())
        cold, warm, fixed, overhead, vector, block = times
        duration = fixed + row.scale * ((cold if row.board.is_cold else warm) - fixed)
        return Times(duration, overhead, row.scale * vector, block)

    def times(self, figures: Sequence[Figure], logs: Vector) -> Vector:
        rows = {figure.row.name: figure.row for figure in figures}
        times = {name: self._times_of(row, logs) for name, row in rows.items()}
        hosts = {name: row.board_us - times[name].duration for name, row in rows.items()}
        return np.array(
            [
                getattr(times[row.name], kind) + hosts.get(row.host_timed_with or "", 0)
                for row, kind, _ in figures
            ]
        )

    def errors(self, logs: Vector) -> Vector:
        return np.asarray(np.log(self.times(self.figures, logs) / self.boards))

    def slopes(self, logs: Vector) -> Vector:
        errors = self.errors(logs)
        steps = NUDGE * np.eye(len(logs))
        changes = np.array([self.errors(logs + step) - errors for step in steps])
        return np.asarray(changes.T / NUDGE)


def descend(model: Model, logs: Vector, slopes: Vector, left_out: str | None, steps: int) -> Vector:
    """Gauss-Newton steps. A Cauchy loss keeps one odd row from bending the rest."""
    groups = [(figure.row.family, figure.kind) for figure in model.figures]
    shares = [
        (group[0] != left_out) * min(1, FULL_FAMILY / groups.count(group)) for group in groups
    ]
    spreads = np.array([figure.row.board.spread for figure in model.figures])
    logs = logs.copy()
    for _ in range(steps):
        errors = model.errors(logs)
        weights = shares / (spreads**2 + errors**2 / 4)
        curvature = slopes.T @ (weights[:, None] * slopes) + np.diag(PRIOR_WEIGHTS)
        gradient = slopes.T @ (weights * errors) + PRIOR_WEIGHTS * (logs - PRIORS)
        free = (logs < CEILINGS) | (gradient > 0)
        step = np.linalg.solve(curvature[np.ix_(free, free)], gradient[free])
        logs[free] = np.minimum(logs[free] - np.clip(step, -0.5, 0.5), CEILINGS[free])
    return logs


def fit(model: Model) -> tuple[Vector, Vector]:
    """The logarithms of the constants, each of three digits, and the errors' slopes near them."""
    logs: Vector = PRIORS
    for _ in range(3):
        slopes = model.slopes(logs)
        logs = descend(model, logs, slopes, None, steps=3)
    return np.log([float(f"{value:.3g}") for value in np.exp(logs)]), slopes


def print_constants(logs: Vector) -> None:
    print("| Constant | Chip | Prior | Fitted |\n|---|---|--:|--:|")
    for constant, value in zip(CONSTANTS, np.exp(logs), strict=True):
        print(f"| `{constant.name}` | {constant.soc or 'all'} | {constant.prior} | {value:g} |")


def write_constant(constant: Constant, value: float) -> None:
    file, start = HOMES[constant.soc]
    text = (CONF / file).read_text()
    found = re.compile(rf"\b{constant.name}: [\d.]+( +(?=#))?").search(text, text.index(start))
    assert found, f"{file} lacks {constant.name}"
    entry = f"{constant.name}: {value:g}".ljust(len(found[0]) if found[1] else 0)
    (CONF / file).write_text(text[: found.start()] + entry + text[found.end() :])


def score(
    model: Model, rows: Sequence[Row], logs: Vector, slopes: Vector, quick: bool
) -> list[scores.Score]:
    """A fit without a family starts from the priors, and borrows only the whole fit's slopes."""
    found: list[scores.Score] = []
    for family in dict.fromkeys(row.family for row in rows):
        members = [row for row in rows if row.family == family]
        figures = [Figure(row, "duration", row.board_us) for row in members]
        needs_fit = not quick and not members[0].is_held_out
        without = descend(model, PRIORS, slopes, family, steps=6) if needs_fit else logs
        fitted, left_out = model.times(figures, logs), model.times(figures, without)
        found += map(scores.Score, members, fitted, left_out)
    return [each for each in found if each.row.host_timed_with != each.row.name]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("replay", type=Path, help="the program that make builds from replay.c")
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--quick", action="store_true", help="leave no family out")
    choice.add_argument(
        "--write", action="store_true", help="update conf, results.csv and the plot"
    )
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", UserWarning)  # the kernels are as published, not as advised

    with tempfile.TemporaryDirectory() as folder:
        rows = all_rows(Path(folder))
        command = [arguments.replay, *(row.job for row in rows)]
        pipe = subprocess.PIPE
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as replay:
            model = Model(replay, rows)
            logs, slopes = fit(model)
            found = score(model, rows, logs, slopes, arguments.quick)
    print_constants(logs)
    scores.print_tables(found)
    if arguments.write:
        for constant, value in zip(CONSTANTS, np.exp(logs), strict=True):
            write_constant(constant, value)
        scores.write(found)


if __name__ == "__main__":
    main()
