"""Benchmarkers. They measure how long this host takes, which says nothing about a board."""

import time
from collections.abc import Callable, Sequence
from typing import Any

_DWARFS_COMPILING_MS = 2000

_Work = Callable[[], object]


def _mean_ms(work: _Work, warmup: int, runs: int) -> float:
    for _ in range(warmup):
        work()
    start = time.perf_counter()
    for _ in range(runs):
        work()
    return (time.perf_counter() - start) * 1000 / runs


def time_once(
    work: _Work, *, quantiles: Sequence[float] | None = None, **unused: Any
) -> float | list[float]:
    """For autotune. The first run also compiles, which matters only if it is short."""
    milliseconds = _mean_ms(work, warmup=0, runs=1)
    if milliseconds < _DWARFS_COMPILING_MS:
        milliseconds = _mean_ms(work, warmup=0, runs=1)
    return [milliseconds] * len(quantiles) if quantiles else milliseconds


def do_bench_npu(
    funcs: _Work | list[_Work],
    warmup: int = 5,
    active: int = 30,
    clear_l2_cache: bool = False,
    prof_dir: str | None = None,
    keep_res: bool = False,
) -> float | list[float]:
    """Mean milliseconds: a number for one function, else a list."""
    works = funcs if isinstance(funcs, list) else [funcs]
    times = [_mean_ms(work, max(warmup, 1), active) for work in works]
    return times[0] if len(times) == 1 else times
