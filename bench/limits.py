"""Sets npud beside what the machine itself can do, and beside itself with more threads or work."""

import statistics
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from subjects import CPUS, Npud, Peers, job_file

ROUND_TRIPS = 5000
GROWTH = 10
# The arguments that grow with the work; a grid is among them unless its programs loop.
GROWING = {
    "add": ["grid", "x_ptr", "y_ptr", "out_ptr", "n"],
    "add_small_tiles": ["grid", "x_ptr", "y_ptr", "out_ptr", "n"],
    "gelu": ["x_ptr", "out_ptr", "n"],
}


@dataclass(frozen=True)
class Comparison:
    title: str
    first: float
    second: float
    remark: str = ""


def by_turns(rounds: int, *measures: Callable[[], float]) -> list[float]:
    """The least result of each. Taking turns lets all see the same moods of a shared machine."""
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return [min(column) for column in zip(*results, strict=True)]


def read_job(name: str) -> Any:
    return yaml.safe_load(job_file(name).read_text())


def grow(value: Any) -> Any:
    if isinstance(value, dict):
        return {kind: grow(shape) for kind, shape in value.items()}
    return [value[0] * GROWTH, *value[1:]] if isinstance(value, list) else value * GROWTH


def write_grown_job(name: str, folder: str) -> Path:
    job = read_job(name)
    job["kernel"] = str(job_file(name).parent / job["kernel"])
    for key in GROWING[name]:
        holder = job if key == "grid" else job["args"]
        holder[key] = grow(holder[key])
    path = Path(folder, "job.yaml")
    path.write_text(yaml.safe_dump(job))
    return path


@dataclass(frozen=True)
class Limits:
    npud: Npud
    peers: Peers
    rounds: int
    repeat: int

    def fastest(self, name: str) -> float:
        return min(self.npud.launches(job_file(name), self.repeat))

    def add(self) -> Comparison:
        count = read_job("add")["args"]["n"]
        ours, loop = by_turns(
            self.rounds,
            lambda: self.fastest("add"),
            lambda: self.npud.tool("floors", "add", count, self.repeat, CPUS)[0],
        )
        return Comparison("`add`; a threaded loop over the same kind of memory", ours, loop)

    def matmul(self) -> Comparison:
        ours, blas = by_turns(
            self.rounds,
            lambda: self.fastest("matmul"),
            lambda: self.peers.time("openblas", job_file("matmul"), self.repeat),
        )
        return Comparison("`matmul`; OpenBLAS sgemm", ours, blas)

    def round_trip(self) -> Comparison:
        rounds = [
            (
                statistics.median(self.npud.launches(job_file("empty_launch"), ROUND_TRIPS)),
                self.npud.tool("floors", "round-trip", ROUND_TRIPS)[0],
            )
            for _ in range(3 * self.rounds)
        ]
        ours, bare = (statistics.median(column) for column in zip(*rounds, strict=True))
        return Comparison("`empty_launch`; a round trip on a unix socket (medians)", ours, bare)

    def threads(self, name: str) -> Comparison:
        one, two = by_turns(
            self.rounds,
            lambda: self.npud.engine(job_file(name), self.repeat, threads=1).with_model,
            lambda: self.npud.engine(job_file(name), self.repeat, threads=2).with_model,
        )
        return Comparison(f"`{name}` on one thread; on two", one, two)

    def growth(self, name: str) -> Comparison:
        with tempfile.TemporaryDirectory() as folder:
            jobs = write_grown_job(name, folder), job_file(name)
            runs = [
                [self.npud.engine(job, self.repeat) for job in jobs] for _ in range(self.rounds)
            ]
        large, small = (
            min(side, key=lambda run: run.with_model) for side in zip(*runs, strict=True)
        )
        return Comparison(
            f"`{name}` at {GROWTH} times its size; as it is",
            large.with_model,
            small.with_model,
            f"{large.kib_taken:,.0f} and {small.kib_taken:,.0f} KiB beyond the tensors",
        )

    def compare(self) -> Iterator[Comparison]:
        yield from (self.add(), self.matmul(), self.round_trip())
        yield from map(self.threads, ["matmul", "attention"])
        yield from map(self.growth, GROWING)
