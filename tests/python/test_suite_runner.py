"""tests/suites/run.py, on a checkout whose cases end in every way."""

import json
import subprocess
import sys
from pathlib import Path

RUNNER = Path(__file__).parents[1] / "suites/run.py"
CASES = """
import os, time, pytest, torch
def test_crashes(): os._exit(3)
def test_hangs(): time.sleep(1000)
def test_fails(): assert False
def test_skips(): pytest.skip()
def test_is_greedy(): torch.empty(1 << 40, device="npu")
def test_passes(worker_id): assert torch.ones(2).npu().sum() == 2
"""


def outcomes(checkout, *options):
    command = [sys.executable, RUNNER, checkout, ".", "--output", checkout / "out", *options]
    subprocess.run(command, capture_output=True)
    results = map(json.loads, (checkout / "out/results.jsonl").read_text().splitlines())
    return {each["case"].rpartition("::")[2]: each["outcome"] for each in results}


def test_each_case_costs_only_itself(tmp_path):
    (tmp_path / "test_cases.py").write_text("import torch_npu" + CASES)
    (tmp_path / "test_broken.py").write_text("import nowhere")
    assert outcomes(tmp_path, "--case-timeout=8") == {
        "test_broken.py": "failed",
        "test_crashes": "failed",
        "test_hangs": "timed out",
        "test_fails": "failed",
        "test_skips": "skipped",
        "test_is_greedy": "over memory",
        "test_passes": "passed",
    }


def test_a_sample_is_seeded(tmp_path):
    (tmp_path / "test_many.py").write_text("".join(f"def test_{n}(): pass\n" for n in range(50)))
    first = outcomes(tmp_path, "--sample=5")
    assert list(first.values()) == ["passed"] * 5
    assert outcomes(tmp_path, "--sample=5") == first


def test_scripts(tmp_path):
    (tmp_path / "good.py").write_text("raise SystemExit(__name__ != '__main__')")
    (tmp_path / "bad.py").write_text("1 / 0")
    assert outcomes(tmp_path, "--scripts") == {"bad.py": "failed", "good.py": "passed"}
    assert outcomes(tmp_path, "--scripts", "--again", tmp_path / "out/results.jsonl") == {
        "bad.py": "failed"
    }


def test_times_name_the_part_that_was_running(tmp_path):
    (tmp_path / "slow.py").write_text("import time; time.sleep(0.1)")
    (tmp_path / "test_imports.py").write_text("def test_it(): import slow")
    command = [sys.executable, RUNNER, tmp_path, ".", "--output", tmp_path / "out", "--times"]
    output = subprocess.check_output(command, text=True)
    assert "%  imports\n" in output
    assert "launches" not in output


KERNELS = """
import torch, torch_npu, triton, triton.language as tl
@triton.jit
def small(x): tl.store(x, 1)
@triton.jit
def slow(x):
    for at in range(20000): tl.store(x + at, tl.load(x + at) + 1)
for kernel in small, slow, slow: kernel[(1,)](torch.zeros(20000).npu())
"""


def test_kernels_that_draw_advice_are_counted(tmp_path):
    (tmp_path / "two.py").write_text(KERNELS)
    command = [sys.executable, RUNNER, tmp_path, ".", "--output", tmp_path / "out", "--scripts"]
    assert "1 of 2 kernels drew advice" in subprocess.check_output(command, text=True)
