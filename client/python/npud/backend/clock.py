"""Simulated time. Triton's launches move it on; PyTorch's own operators and the host do not."""

import collections
import contextlib
import os
import threading
from collections.abc import Callable, Iterator

from npud import client

_device_us: dict[int, float] = collections.defaultdict(float)

# Each is told of every launch that has a profile.
profilers: list[Callable[[client.Launch], None]] = []

# Set by `npuctl profile --mstx=on`: the messages of the ranges that it wants, or "*" for any.
_wanted_ranges = set(os.environ.get("NPUD_PROFILE_RANGES", "").split("|")) - {""}
_open_ranges: set[int] = set()  # of those


class _Conditions(threading.local):
    """What the launches of one thread are asked to do, and have done."""

    is_cold = False  # the next one finds nothing in L2
    is_trial = False  # they are a tuner's, which no profile wants
    launches = 0
    us = 0.0


conditions = _Conditions()


def now_us(device: int) -> float:
    return _device_us[device]


def profiling() -> client.Profiling:
    if conditions.is_trial:
        return client.Profiling.NEVER
    if profilers:
        return client.Profiling.ALWAYS
    is_passed_over = _wanted_ranges and not _open_ranges
    return client.Profiling.NEVER if is_passed_over else client.Profiling.IF_CHOSEN


def enter_range(range_id: int, message: str) -> None:
    if _wanted_ranges & {message, "*"}:
        _open_ranges.add(range_id)


def leave_range(range_id: int) -> None:
    _open_ranges.discard(range_id)


def count(launch: client.Launch, device: int, asked: client.Profiling) -> None:
    """For a launch that has run to its end."""
    us = launch.device_us()
    _device_us[device] += us
    conditions.us += us
    conditions.launches += 1
    conditions.is_cold = False
    if asked is client.Profiling.ALWAYS and us:
        for profiler in profilers:
            profiler(launch)


@contextlib.contextmanager
def trials() -> Iterator[None]:
    before, conditions.is_trial = conditions.is_trial, True
    try:
        yield
    finally:
        conditions.is_trial = before
