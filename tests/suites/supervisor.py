"""Runs one child process under limits on time and memory, and gathers its results."""

import contextlib
import multiprocessing
import os
import re
import signal
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from multiprocessing.connection import Connection
from pathlib import Path

from results import FAILED, NOT_RUN, OVER_MEMORY, TIMED_OUT, Result

POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Limits:
    case_seconds: float
    deadline: float  # for the file, on the monotonic clock
    memory_bytes: int


@dataclass
class Progress:
    running: str  # a case, or between cases the file
    collected: list[str] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    seconds: Counter[str] = field(default_factory=Counter)  # by part, if the child was sampled
    kernels: list[tuple[str, bool]] = field(default_factory=list)  # each, and if it drew advice

    def unfinished(self) -> list[str]:
        finished = {result.case for result in self.results}
        return [case for case in self.collected if case not in finished]


def _resident_bytes(pid: int) -> int:
    """The process's own memory and its device memory."""
    status = Path(f"/proc/{pid}/status").read_text()
    return sum(int(kib) << 10 for kib in re.findall(r"Rss(?:Anon|Shmem):\s*(\d+)", status))


def _child_main(work: Callable[[Connection], None], pipe: Connection, log: Path, cwd: str) -> None:
    os.setsid()
    os.chdir(cwd)
    with open(log, "a") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    work(pipe)


def _watch(pid: int, pipe: Connection, progress: Progress, limits: Limits) -> str | None:
    """Returns when the child is done, or with the outcome that a broken limit means."""
    file, case_start = progress.running, time.monotonic()
    while True:
        if pipe.poll(POLL_SECONDS):
            try:
                event, value = pipe.recv()
            except EOFError:
                return None
            if event == "kernel":
                progress.kernels.append(value)
                continue
            case_start = time.monotonic()
            if event != "sampled":
                progress.running = value if event == "started" else file
            if event == "collected":
                progress.collected = value
            elif event == "finished":
                progress.results.append(value)
            elif event == "sampled":
                progress.seconds = value
        elif _resident_bytes(pid) > limits.memory_bytes:
            return OVER_MEMORY
        elif time.monotonic() > case_start + limits.case_seconds:
            return TIMED_OUT
        if time.monotonic() > limits.deadline:
            return NOT_RUN


def supervise(name: str, work: Callable[[Connection], None], limits: Limits, log: Path) -> Progress:
    """The child is forked, which saves importing PyTorch for each file."""
    progress = Progress(running=name)
    receiving, sending = multiprocessing.Pipe(duplex=False)
    with tempfile.TemporaryDirectory() as scratch:
        arguments = (work, sending, log, scratch)
        child = multiprocessing.get_context("fork").Process(target=_child_main, args=arguments)
        child.start()
        assert child.pid
        sending.close()
        try:
            broken = _watch(child.pid, receiving, progress, limits)
            if not broken:
                child.join(limits.case_seconds)
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)  # its private daemon then ends by itself
            child.join()
    if broken == NOT_RUN and progress.collected:
        return progress  # the caller lists what is left
    if broken or child.exitcode or progress.running != name:
        reason = "" if broken else f"the process ended with {child.exitcode}"
        progress.results.append(Result(progress.running, broken or FAILED, reason))
    return progress
