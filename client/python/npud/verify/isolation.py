"""Runs users' code in forked children, so that imports are paid for once, and nothing it does
to its process can cost an answer."""

import contextlib
import ctypes
import faulthandler
import json
import os
import re
import select
import signal
import sys
import tempfile
import time
from collections.abc import Callable, Generator, Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

from npud.verify import verdict
from npud.verify.verdict import Verdict

_KEPT_OUTPUT_BYTES = 16 << 10  # the last ones
_POLL_SECONDS = 0.01
_GRACE_SECONDS = 0.5  # for a child to say where it stands
_PR_SET_PDEATHSIG = 1


class Call(NamedTuple):
    script: Path  # the user's, which a failure is put down to
    function: Callable[[], Verdict]


def _end_with(parent: int) -> None:
    """A launch would otherwise hold its device after the parent is killed."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != parent:
        os._exit(0)


class _Child:
    def __init__(self, call: Call, timeout: float) -> None:
        self._script, self._timeout = call.script, timeout
        self._folder = tempfile.TemporaryDirectory(prefix="npud-verify-")
        self._answer, self._stack = (Path(self._folder.name, name) for name in ("answer", "stack"))
        self._deadline = time.monotonic() + timeout
        self._is_late, self._output = False, b""
        self.pipe, write_end = os.pipe()
        os.set_blocking(self.pipe, False)
        sys.stdout.flush()
        parent, self._pid = os.getpid(), os.fork()
        if not self._pid:
            self._serve(call.function, write_end, parent)
        os.close(write_end)
        self.is_talking = True

    def _serve(self, function: Callable[[], Verdict], output: int, parent: int) -> NoReturn:
        try:
            pid = os.getpid()
            os.setsid()
            os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
            os.dup2(output, 1)
            os.dup2(output, 2)
            sys.stdout = sys.stderr = open(1, "w", 1, "utf-8", "backslashreplace")  # noqa: SIM115
            stack = os.open(self._stack, os.O_WRONLY | os.O_CREAT)
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            signal.signal(signal.SIGHUP, signal.SIG_DFL)
            _end_with(parent)
            faulthandler.enable(stack)
            faulthandler.register(signal.SIGTERM, stack, chain=True)
            answer = verdict.as_json(function())
            if os.getpid() == pid:  # the script may have forked too
                self._answer.write_text(answer)
            sys.stdout.flush()
        finally:
            os._exit(0)

    def _read_output(self) -> None:
        with contextlib.suppress(BlockingIOError):
            news = os.read(self.pipe, 1 << 20)
            self.is_talking = bool(news)
            self._output = (self._output + news)[-_KEPT_OUTPUT_BYTES:]

    def poll(self) -> Verdict | None:
        """Gives the verdict once the child has ended."""
        ended = os.waitid(os.P_PID, self._pid, os.WEXITED | os.WNOHANG | os.WNOWAIT)
        self._read_output()
        if ended:
            return self._verdict(ended) | {"output": self._output.decode(errors="replace")}
        if time.monotonic() > self._deadline:
            os.kill(self._pid, signal.SIGKILL if self._is_late else signal.SIGTERM)
            self._is_late, self._deadline = True, time.monotonic() + _GRACE_SECONDS
        return None

    def _verdict(self, ended: os.waitid_result) -> Verdict:
        with contextlib.suppress(OSError, ValueError):
            return dict(json.loads(self._answer.read_text()))
        name, source = self._script.name, self._last_line()
        if self._is_late:
            return verdict.make("hang", f"{name} did not end within {self._timeout:g} s", source)
        if ended.si_code == os.CLD_EXITED:
            message = f"{name} ended the process, with status {ended.si_status}"
            return verdict.make("bad_input", message, source)
        cause = signal.strsignal(ended.si_status)
        return verdict.make("worker_died", f"{name} crashed the process: {cause}", source)

    def _last_line(self) -> str | None:
        stack = self._stack.read_text(errors="replace") if self._stack.exists() else ""
        path = str(self._script.absolute())
        found = re.search(rf'File "{re.escape(path)}", line (\d+)', stack)
        return f"{path}:{found[1]}" if found else None

    def close(self) -> None:
        """Ends whatever the child has started, too."""
        for kill in (os.kill, os.killpg):
            with contextlib.suppress(ProcessLookupError):
                kill(self._pid, signal.SIGKILL)
        os.waitpid(self._pid, 0)
        os.close(self.pipe)
        self._folder.cleanup()


def run(calls: Sequence[Call], jobs: int, timeout: float) -> Generator[Verdict, None, None]:
    """Gives a verdict for each call, in their order."""
    running: dict[int, _Child] = {}
    ended: dict[int, Verdict] = {}
    started = 0
    try:
        for wanted in range(len(calls)):
            while wanted not in ended:
                while started < len(calls) and len(running) < jobs:
                    running[started] = _Child(calls[started], timeout)
                    started += 1
                pipes = [child.pipe for child in running.values() if child.is_talking]
                select.select(pipes, [], [], _POLL_SECONDS)
                for index, child in list(running.items()):
                    if answer := child.poll():
                        ended[index] = answer
                        running.pop(index).close()
            yield ended.pop(wanted)
    finally:
        for child in running.values():
            child.close()
