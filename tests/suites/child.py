"""What runs in a file's own process. It tells its parent of each step, since it may be killed."""

import gc
import runpy
import sys
from collections.abc import Collection, Generator
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import pytest
import torch
from results import FAILED, OVER_MEMORY, PASSED, SKIPPED, Result


def failure(case: str, error: BaseException) -> Result:
    outcome = OVER_MEMORY if isinstance(error, MemoryError | torch.OutOfMemoryError) else FAILED
    while error.__cause__:
        error = error.__cause__
    return Result(case, outcome, " ".join(f"{type(error).__name__}: {error}".split())[:500])


class Reporter:
    """A pytest plugin. Runs the cases in `wanted`, or all if that is None."""

    def __init__(self, parent: Connection, wanted: Collection[str] | None) -> None:
        self.parent, self.wanted = parent, wanted
        self.result = Result("", PASSED)

    @staticmethod
    @pytest.fixture(scope="session")
    def worker_id() -> str:
        """What pytest-xdist gives when it is not distributing."""
        return "master"

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            last_line = str(report.longrepr).strip().splitlines()[-1]
            outcome = SKIPPED if report.skipped else FAILED
            self.parent.send(("finished", Result(report.nodeid, outcome, last_line)))

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        if self.wanted is not None:
            items[:] = [item for item in items if item.nodeid in self.wanted]
        self.parent.send(("collected", [item.nodeid for item in items]))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.result = Result(nodeid, PASSED)
        self.parent.send(("started", nodeid))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, Any]:
        report = yield
        if call.excinfo and self.result.outcome == PASSED:
            self.result = failure(report.nodeid, call.excinfo.value)
            if report.skipped:
                self.result = self.result._replace(outcome=SKIPPED)
        return report

    def pytest_runtest_logfinish(self) -> None:
        self.parent.send(("finished", self.result))
        if self.result.outcome not in (PASSED, SKIPPED):
            # The traceback holds the case's tensors, which would count against the next case.
            for name in ("last_exc", "last_traceback", "last_type", "last_value"):
                vars(sys).pop(name, None)
            gc.collect()


def run_pytest(parent: Connection, arguments: list[str], wanted: Collection[str] | None) -> None:
    # The checkout's own addopts may need plugins, such as coverage, that change no result.
    fixed = ["-o", "addopts=", "--tb=short", "-q"]
    fixed += [f"-pno:{name}" for name in ("cacheprovider", "unraisableexception", "xdist")]
    code = pytest.main([*fixed, *arguments], plugins=[Reporter(parent, wanted)])
    if code not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        sys.exit(code not in (pytest.ExitCode.NO_TESTS_COLLECTED, pytest.ExitCode.INTERRUPTED))


def run_script(parent: Connection, path: Path, case: str) -> None:
    parent.send(("started", case))
    sys.argv, sys.path[0] = [str(path)], str(path.parent)
    try:
        runpy.run_path(str(path), run_name="__main__")
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code:
            parent.send(("finished", failure(case, error)))
            sys.excepthook(type(error), error, error.__traceback__)
            return
    parent.send(("finished", Result(case, PASSED)))
