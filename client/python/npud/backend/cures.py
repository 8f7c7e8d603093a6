"""Tries the cures that need no rewrite, so that advice names values and quotes their own gain."""

import itertools
import math
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from npud import client
from npud.backend.trials import Grid, Sizes, Trials

LEAST_GAIN = 0.1
GOOD_DOT_SIDE = 128
ALIGNMENT = 16  # elements: a block of f16, and a side of the cube unit
GOOD_RUN_BYTES = 512, 256  # a line of L2, and the least that `strided-access` lets pass

_ESTIMATE = re.compile(r" \(about \d+% of the simulated time\)$")
_FACTOR = re.compile(r"\d+(?= times as large)")
_RUN_BYTES = re.compile(r"runs of (\d+) bytes; make the tile wider")


class _Cure(NamedTuple):
    gain: float
    change: str
    message: str


def _cores(trials: Trials) -> int:
    return client.chip(trials.kernel.soc).cores_for(trials.kernel.core_type)


def _with_axis(grid: Grid, axis: int, size: int) -> Grid:
    x, y, z = (size if at == axis else old for at, old in enumerate(grid))
    return x, y, z


def _describe(grid: Grid) -> str:
    rank = max((axis + 1 for axis, size in enumerate(grid) if size > 1), default=1)
    return f"a grid of {grid[:rank]}"


def _grids_for(trials: Trials, sizes: Sizes) -> list[Grid]:
    """A constexpr changes an axis that it cuts up, or none. The smallest grids come first."""
    grids = {trials.grid}
    for name, size in sizes.items():
        if name not in trials.trip_sides and not trials.follows_grid():
            grids |= {
                _with_axis(grid, axis, math.ceil(grid[axis] * trials.shares[name] / size))
                for grid, axis in itertools.product(grids, trials.axes_cut_by(name))
            }
    return sorted(grids, key=lambda grid: (math.prod(grid), grid[::-1]))


def _try_sizes(
    trials: Trials, sizes: Sizes, message: str, least_programs: int = 1
) -> Iterator[_Cure]:
    """Gives at most one."""
    if not (kernel := trials.compiled_with_sizes(sizes)):
        return
    for grid in _grids_for(trials, sizes):
        if math.prod(grid) >= least_programs and (gain := trials.gain_of(kernel, grid)) is not None:
            change = ", ".join(f"{name}={size}" for name, size in sizes.items())
            with_grid = f" with {_describe(grid)}" * (grid != trials.grid)
            yield _Cure(gain, change + with_grid, message)
            return


def _busy_cores(trials: Trials) -> int:
    return min(_cores(trials), math.prod(trials.grid))


def _larger_block(trials: Trials, advice: client.Finding) -> Iterator[_Cure]:
    """By the factor that the advice gives, or else by half of it. No core falls idle."""
    most = int(_FACTOR.findall(advice.message)[0])
    for name, size in {**trials.program_sides, **trials.trip_sides}.items():
        for factor in most, most // 2:
            sizes = {name: size * factor}
            reworded = _FACTOR.sub(str(factor), advice.message)
            if cure := next(_try_sizes(trials, sizes, reworded, _busy_cores(trials)), None):
                yield cure
                break


def _wider_tile(trials: Trials, advice: client.Finding) -> Iterator[_Cure]:
    """Only the side that makes the runs of the advice's own line. No core falls idle."""
    if not (found := _RUN_BYTES.search(advice.message)) or not advice.source:
        return
    run = int(found[1])
    for name, size in {**trials.program_sides, **trials.trip_sides}.items():
        for factor in (wanted // run for wanted in GOOD_RUN_BYTES):
            sizes = {name: size * factor}
            if trials.can_take(sizes) and (run, run * factor) in zip(
                trials.row_bytes(advice.source, {}),
                trials.row_bytes(advice.source, sizes),
                strict=False,
            ):
                yield from _try_sizes(trials, sizes, advice.message, _busy_cores(trials))


def _larger_dot_tiles(trials: Trials, advice: client.Finding) -> Iterator[_Cure]:
    """A program's side stays at least as long as a trip's, which causal attention may rely on."""
    good, half = GOOD_DOT_SIDE, GOOD_DOT_SIDE // 2
    for share, step in (good, good), (good, half), (half, half):
        sizes = {
            name: share
            for name, size in trials.program_sides.items()
            if size < share and trials.can_take({name: share})
        }
        sizes |= {name: step for name, size in trials.trip_sides.items() if size < step}
        if sizes and (cure := next(_try_sizes(trials, sizes, advice.message), None)):
            yield cure
            return


def _loop_on_cores(trials: Trials, advice: client.Finding) -> Iterator[_Cure]:
    kernel = trials.compiled_with_options(all_blocks_parallel=True)
    if kernel and (gain := trials.gain_of(kernel, trials.grid)) is not None:
        yield _Cure(gain, "TRITON_ALL_BLOCKS_PARALLEL=1", advice.message)


def _whole_waves(trials: Trials, advice: client.Finding) -> Iterator[_Cure]:
    """Fills the last wave: by the grid alone if the kernel allows, or else with smaller blocks."""
    message = advice.message
    if not _ESTIMATE.search(message):  # programs differ in length, and the cure is a rewrite
        return
    cores, programs = _cores(trials), math.prod(trials.grid)
    wanted = math.ceil(programs / cores) * cores
    if trials.follows_grid():
        for axis, size in enumerate(trials.grid):
            grid = _with_axis(trials.grid, axis, size * wanted // programs)
            if grid != trials.grid and (gain := trials.gain_of(trials.kernel, grid)) is not None:
                yield _Cure(gain, _describe(grid), message)
        return
    for name, share in trials.shares.items():
        exact = math.ceil(share * programs / wanted)
        aligned = math.ceil(exact / ALIGNMENT) * ALIGNMENT if exact > ALIGNMENT else exact
        for size in sorted({aligned, 1 << exact.bit_length() - 1} - {share}):
            yield from _try_sizes(trials, {name: size}, message)


_CURES: dict[str, Callable[[Trials, client.Finding], Iterator[_Cure]]] = {
    "small-transfer": _larger_block,
    "ub-underused": _larger_block,
    "strided-access": _wider_tile,
    "small-dot-tiles": _larger_dot_tiles,
    "grid-too-large": _loop_on_cores,
    "idle-cores": _whole_waves,
    "unbalanced-cores": _whole_waves,
}


def try_out(trials: Trials, advice: client.Finding) -> client.Finding | None:
    """The advice as it is, if npud cannot make its change; None if the change gains too little."""
    cures = _CURES.get(advice.rule)
    if not cures or not trials.are_possible():
        return advice
    best = max(cures(trials, advice), default=None)
    if not best:
        return advice
    if best.gain < LEAST_GAIN:
        return None
    share = f"about {min(best.gain, 0.99):.0%} of the simulated time"
    message = _ESTIMATE.sub("", best.message)
    return advice._replace(message=f"{message} (tried: {best.change} saves {share})")
