"""Times a cached launch of one small kernel, from Python and from C."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import torch
import triton
import triton.language as tl
from npud.client.library import program_path

ROUNDS, LAUNCHES = 9, 2000


@triton.jit
def add(x_ptr, y_ptr, out_ptr, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out_ptr + at, tl.load(x_ptr + at, at < n) + tl.load(y_ptr + at, at < n), at < n)


def python_us(tensors: list[torch.Tensor], launches: int) -> float:
    times = []
    for _ in range(launches):
        start = time.perf_counter()
        add[(1,)](*tensors, 100, BLOCK=128)
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1e6


def c_us(job: Path) -> float:
    command = [str(program_path("npuctl")), "run", str(job), "--json", f"--repeat={LAUNCHES}"]
    launches = json.loads(subprocess.check_output(command))["launches"]
    return float(statistics.median(launch["host_ms"] for launch in launches)) * 1e3


def main() -> None:
    tensors = [torch.ones(100, device="npu") for _ in range(3)]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["NPUD_RECORD"] = folder
        python_us(tensors, 1)
        del os.environ["NPUD_RECORD"]
        (job,) = Path(folder).glob("*/job.yaml")
        # In turns, so that both see the same load on the host.
        rounds = [(python_us(tensors, LAUNCHES), c_us(job)) for _ in range(ROUNDS)]
    python, c = (statistics.median(column) for column in zip(*rounds, strict=True))
    print(f"Python {python:.1f} us, C {c:.1f} us, ratio {python / c:.2f}")


if __name__ == "__main__":
    main()
