"""Times the jobs in bench/jobs on npud, PyTorch and Triton's interpreter, and prints a table."""

import argparse
import json
import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean
from typing import Any

HERE = Path(__file__).resolve().parent
JOBS = HERE / "jobs"
OVERHEAD_ONLY = {"empty_launch"}  # these measure a round trip, so the means leave them out
BLAS_HANDICAPS = {"OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"}


@dataclass(frozen=True)
class Timings:
    milliseconds: dict[str, float]
    description: str


@contextmanager
def running_daemon(build: Path) -> Iterator[Path]:
    """Gives the socket of a daemon that has nothing else to do."""
    with tempfile.TemporaryDirectory(prefix="npud-bench-") as folder:
        socket, log = Path(folder, "socket"), Path(folder, "log")
        command = [f"{build}/server/npud", "--socket", str(socket), "--cache-dir", folder]
        with log.open("w") as errors, subprocess.Popen(command, stderr=errors) as daemon:
            try:
                while not socket.exists():
                    if daemon.poll() is not None:
                        sys.exit(f"npud did not start: {log.read_text()}")
                    time.sleep(0.05)
                yield socket
            finally:
                daemon.terminate()


def npuctl(build: Path, socket: Path, *arguments: str) -> Any:
    command = [f"{build}/client/npuctl/npuctl", *arguments, "--json", f"--socket={socket}"]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    if report["status"] != "ok":
        sys.exit(f"npuctl {' '.join(arguments)}: {report['status']}: {report['message']}")
    return report


def time_npud(build: Path, jobs: Sequence[str], repeat: int) -> Timings:
    milliseconds = {}
    with running_daemon(build) as socket:
        for job in jobs:
            report = npuctl(build, socket, "run", f"{JOBS / job}/job.yaml", f"--repeat={repeat}")
            milliseconds[job] = min(launch["host_ms"] for launch in report["launches"])
        daemon = npuctl(build, socket, "status")["daemon"]
    return Timings(milliseconds, "npud {version} ({isa}, {threads} threads)".format(**daemon))


def time_peer(peer: str, jobs: Sequence[str], repeat: int) -> Timings:
    """Each peer gets a process of its own, so that its idle threads slow nobody else."""
    environment = {name: value for name, value in os.environ.items() if name not in BLAS_HANDICAPS}
    environment["TRITON_INTERPRET"] = "1"
    command = [sys.executable, "-B", f"{HERE}/peers.py", peer, str(repeat)]
    command += [str(JOBS / job) for job in jobs]
    return Timings(**json.loads(subprocess.check_output(command, env=environment)))


def processor_name() -> str:
    match = re.search(r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return match[1] if match else platform.machine()


def rounded(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:#.3g}"


def print_table(npud: Timings, torch: Timings, interpreter: Timings | None) -> None:
    jobs = list(npud.milliseconds)
    counted = [job for job in jobs if job not in OVERHEAD_ONLY]
    columns = [["Job", *(f"`{job}`" for job in jobs), "Geometric mean"]]

    def add_times(title: str, timings: Timings) -> None:
        columns.append([title, *(rounded(timings.milliseconds[job]) for job in jobs), ""])

    def add_ratios(title: str, above: Timings, below: Timings) -> None:
        ratios = {job: above.milliseconds[job] / below.milliseconds[job] for job in jobs}
        mean = f"**{rounded(geometric_mean(ratios[job] for job in counted))}**" if counted else ""
        columns.append([title, *map(rounded, ratios.values()), mean])

    add_times("npud (ms)", npud)
    add_times("PyTorch (ms)", torch)
    add_ratios("npud / PyTorch", npud, torch)
    if interpreter:
        add_times("Interpreter (ms)", interpreter)
        add_ratios("Interpreter / npud", interpreter, npud)

    heading, *rows = zip(*columns, strict=True)
    for row in [heading, ["---"] + ["---:"] * (len(columns) - 1), *rows]:
        print("|", " | ".join(row), "|")


def parse_arguments() -> argparse.Namespace:
    known = sorted(path.parent.name for path in JOBS.glob("*/job.yaml"))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("jobs", nargs="*", default=known, help=f"any of: {', '.join(known)}")
    parser.add_argument("--build", type=Path, required=True, help="npud's build folder")
    parser.add_argument("--repeat", type=int, default=9, help="launches to take the fastest of")
    parser.add_argument("--no-interpreter", action="store_true", help="skip the slowest peer")
    arguments = parser.parse_args()
    if unknown := sorted(set(arguments.jobs) - set(known)):
        parser.error(f"no such job: {', '.join(unknown)}")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    jobs, repeat = arguments.jobs, arguments.repeat
    npud = time_npud(arguments.build, jobs, repeat)
    torch = time_peer("torch", jobs, repeat)
    interpreter = None if arguments.no_interpreter else time_peer("interpreter", jobs, repeat)

    print_table(npud, torch, interpreter)
    print(f"\n- {processor_name()}, {len(os.sched_getaffinity(0))} CPUs.")
    print(f"- {npud.description} and {torch.description}: the fastest of {repeat} launches.")
    if interpreter:
        print(f"- {interpreter.description}.")
    print(f"- The means leave out {', '.join(f'`{job}`' for job in OVERHEAD_ONLY)}.")


if __name__ == "__main__":
    main()
