"""Holds the clock to the board times in bench/timing/jobs, but for those of gigabytes."""

import itertools
import json
import math
import re
import statistics
from pathlib import Path

import pytest

JOBS = Path(__file__).parents[2] / "bench" / "timing" / "jobs"
NOMINAL_BYTES_PER_US = {"Ascend910B3": 1.75e6, "Ascend910B4": 0.8e6}


@pytest.fixture
def runs(npuctl):
    """For each job: its text, its board's time, and its report."""
    found = {}
    for job in sorted(JOBS.glob("*/job.yaml")):
        text = job.read_text()
        board_us = float(re.findall(r"a board took (\S+) us", text)[0])
        if board_us < 100 or "softmax" in job.parent.name:
            report = json.loads(npuctl("run", job, "--repeat=2", "--json").stdout)
            found[job.parent.name] = text, board_us, report
    return found


def test_times_match_boards(runs):
    times = {name: (us, run["launches"][1]["device_us"]) for name, (_, us, run) in runs.items()}
    errors = [abs(simulated / board - 1) for board, simulated in times.values()]
    assert len(errors) == 19
    assert statistics.median(errors) < 0.1
    assert max(errors) < 0.35
    for a, b in itertools.permutations(times, 2):
        if a[:-1] == b[:-1] and times[a][0] > 1.15 * times[b][0]:
            assert times[a][1] > times[b][1], (a, b)

    # Cold data takes at least its bytes over HBM's nominal rate. Each job reads its first tensor.
    for name, (text, _, run) in runs.items():
        elements = math.prod(json.loads(re.findall(r"zeros: (\[.*\])", text)[0]))
        size = 2 if name.startswith("div") else 4
        assert run["launches"][0]["device_us"] > elements * size / NOMINAL_BYTES_PER_US[run["soc"]]
