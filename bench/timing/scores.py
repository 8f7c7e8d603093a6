"""Sums up how far simulated times are from boards' times."""

import csv
import itertools
import statistics
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import plot
from builder import Kind, Row

RESULTS = Path(__file__).parent / "results.csv"
PLOT = Path(__file__).parents[2] / "docs" / "accuracy" / "times.svg"
CLEAR_DIFFERENCE = 1.15  # between two board times that have an order


class Score(NamedTuple):
    row: Row
    fitted_us: float  # by the whole fit, whose constants npud ships
    left_out_us: float  # by a fit without the row's family

    @property
    def error(self) -> float:
        return self.left_out_us / self.row.board_us - 1

    @property
    def group(self) -> str:
        return f"{self.row.kind.value}, {self.row.board.chips}"


def summarise(label: str, scores: Sequence[Score]) -> str:
    errors = [abs(each.error) for each in scores]
    orders = [
        a.left_out_us > b.left_out_us
        for a, b in itertools.permutations(scores, 2)
        if a.row.series == b.row.series and a.row.board_us > CLEAR_DIFFERENCE * b.row.board_us
    ]
    figures = f"{statistics.median(errors):.1%} | {max(errors):.0%}"
    return f"| {label} | {len(scores)} | {figures} | {sum(orders)} of {len(orders)} |"


def print_tables(scores: Sequence[Score]) -> None:
    triton = [each for each in scores if each.row.kind in (Kind.VECTOR, Kind.DOTS)]
    for labelled in (
        [(each.row.family, each) for each in scores],
        [(each.group, each) for each in scores],
        [(each.row.kind.value, each) for each in triton]
        + [(f"{each.row.kind.value}, held out", each) for each in triton if each.row.is_held_out],
    ):
        print("\n| Rows | Count | Median error | Worst | Pairs in order |\n|---|--:|--:|--:|--:|")
        for label in dict.fromkeys(label for label, _ in labelled):
            print(summarise(label, [each for other, each in labelled if other == label]))


def _fields(score: Score) -> dict[str, object]:
    row, board = score.row, score.row.board
    return {
        "row": row.name,
        "family": row.family,
        "kind": row.kind.value,
        "chip": board.soc,
        "toolchain": board.toolchain,
        "l2": "cold" if board.is_cold else "warm",
        "held_out": "yes" if row.is_held_out else "no",
        "board_us": row.board_us,
        "as_built_us": f"{score.fitted_us:.2f}",
        "left_out_us": f"{score.left_out_us:.2f}",
        "error": f"{score.error:+.3f}",
        "source": board.source,
    }


def write(scores: Sequence[Score]) -> None:
    with RESULTS.open("w", newline="") as file:
        writer = csv.DictWriter(file, list(_fields(scores[0])), lineterminator="\n")
        writer.writeheader()
        writer.writerows(map(_fields, scores))
    PLOT.write_text(plot.draw([(s.group, s.row.board_us, s.left_out_us) for s in scores]))
