"""Adds to an overflow what only Python knows: the user's variables, and constexprs that fit."""

import ast
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from triton.errors import TritonError

from npud.frontend import tiling
from npud.frontend.errors import MLIRCompilationError

Constants = Mapping[tuple[int, ...], Any]
Sizes = Mapping[str, int]

# The shortfall with other sizes: 0 if the kernel fits, and None if it fails in another way.
_Trial = Callable[[Sizes], float | None]

SMALLEST_TILE = 16
MOST_TRIALS = 24
_NEEDS = re.compile(r"overflow, requires (\d+) bits while (\d+) bits")
_ESTIMATE = re.compile(r"\n  - tiles that are .* 1/(\d+) of the elements")


def shortfall(error: MLIRCompilationError) -> float:
    """How many times too large the kernel is, or 0 if it was refused for another reason."""
    found = _NEEDS.search(error.message)
    return int(found[1]) / int(found[2]) if found else 0


def _assignments(node: ast.AST) -> list[ast.Name]:
    names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    return [name for name in names if isinstance(name.ctx, ast.Store)]


def _carried_by(loop: ast.For | ast.While, function: ast.AST) -> list[str]:
    earlier = {name.id for name in _assignments(function) if name.lineno < loop.lineno}
    updated = (name.id for statement in loop.body for name in _assignments(statement))
    return [name for name in dict.fromkeys(updated) if name in earlier]


def _variables_by_line(kernel: Any) -> Iterator[tuple[int, str]]:
    first = kernel.starting_line_number + len(kernel.raw_src) - len(kernel.src.splitlines())
    function = kernel.parse()
    for node in ast.walk(function):
        if isinstance(node, ast.For | ast.While):
            yield first + node.lineno - 1, " or ".join(_carried_by(node, function))
        if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign):
            name = ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
            for line in range(node.lineno, (node.end_lineno or node.lineno) + 1):
                yield first + line - 1, name.strip("()")


def _name_buffers(kernel: Any, message: str) -> str:
    """Ends each row of the table of buffers with what its line assigns to, or its loop updates."""
    names = dict(_variables_by_line(kernel))
    file = re.escape(Path(kernel.fn.__code__.co_filename).name)

    def with_name(row: re.Match[str]) -> str:
        name = names.get(int(row[1]))
        return f"{row[0]}, for {name}" if name else row[0]

    return re.sub(rf"(?m)  {file}:(\d+)$", with_name, message)


def _halved(size: int) -> int:
    """To a power of two."""
    return 1 << (size - 1).bit_length() - 1


def _values_that_fit(sizes: Sizes, excess: float, excess_with: _Trial) -> Iterator[Sizes]:
    """Halves one constexpr at a time, the largest first, for as long as that helps."""
    trials_left = MOST_TRIALS
    for name in sorted(sizes, key=lambda name: -sizes[name]):
        value, latest = sizes[name], excess
        while value >= 2 * SMALLEST_TILE and trials_left:
            value, trials_left = _halved(value), trials_left - 1
            if (left := excess_with({name: value})) == 0:
                yield {name: value}
            if not left or left == latest:
                break
            latest = left


def _values_that_fit_together(sides: Sizes, excess_with: _Trial) -> Iterator[Sizes]:
    """Halves the longest side until the kernel fits. Gives at most one."""
    changed: dict[str, int] = {}
    for _ in range(MOST_TRIALS if len(sides) > 1 else 0):
        name, longest = max({**sides, **changed}.items(), key=lambda side: side[1])
        if longest < 2 * SMALLEST_TILE:
            return
        changed[name] = _halved(longest)
        if (excess := excess_with(changed)) == 0:
            yield {name: changed[name] for name in sides if name in changed}
        if not excess:
            return


def _without_refuted_estimate(details: str, sizes: Sizes, fitting: Sequence[Sizes]) -> str:
    """The compiler's fraction is of the first memory that overflows, and another may be next."""
    estimate = _ESTIMATE.search(details)
    shrinkages = [math.prod(sizes[name] / each[name] for name in each) for each in fitting]
    is_refuted = estimate and min(shrinkages, default=0) >= 2 * int(estimate[1])
    return _ESTIMATE.sub("", details) if is_refuted else details


def explain(
    error: MLIRCompilationError,
    kernel: Any,
    constants: Constants,
    compile_with: Callable[[Constants], object],
) -> None:
    def excess_with(changed: Sizes) -> float | None:
        paths = {(kernel.arg_names.index(name),): size for name, size in changed.items()}
        try:
            compile_with({**constants, **paths})
        except MLIRCompilationError as refusal:
            return shortfall(refusal) or None
        except TritonError:
            return None
        return 0

    sizes = {
        kernel.arg_names[path[0]]: value
        for path, value in constants.items()
        if len(path) == 1 and type(value) is int and kernel.params[path[0]].is_constexpr
    }
    tree = kernel.parse()
    sides = tiling.find_given(tree, sizes, {})
    rows = {side.name for side in sides if tiling.is_whole_row(tree, side)}
    tiled = {side.name: sizes[side.name] for side in sides if side.name not in rows}
    choices = {name: size for name, size in sizes.items() if name not in rows}
    fitting = (
        [*_values_that_fit(choices, shortfall(error), excess_with)]
        or [*_values_that_fit_together(tiled, excess_with)]
        or [*_values_that_fit({name: sizes[name] for name in rows}, shortfall(error), excess_with)]
    )

    lines = [_without_refuted_estimate(_name_buffers(kernel, error.details), sizes, fitting)]
    for each in fitting:
        values = " with ".join(f"{name}={size}" for name, size in each.items())
        lines.append(f"  - {values}, which was compiled and fits")
    has_loop = any(isinstance(node, ast.For | ast.While) for node in ast.walk(tree))
    if not has_loop or any(rows & each.keys() for each in fitting):
        lines.append("If a tile is a whole row, a smaller one needs a loop over the row's pieces.")
    error.details = "\n".join(lines)
    error.args = error.stage_name, error.details
