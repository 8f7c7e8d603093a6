"""Lets Python's signal handlers run during a launch, so that Ctrl-C can stop it."""

import ctypes
from collections.abc import Generator

from npud.client.library import StopCheck


class SignalWatch:
    """`check` is a launch's stop check. It says yes when a handler has raised an exception."""

    def __init__(self) -> None:
        self.raised: list[BaseException] = []
        watch = _watch(self.raised)
        next(watch)
        self.check = StopCheck(watch.send)


def _watch(raised: list[BaseException]) -> Generator[bool, object, None]:
    # Handlers run as soon as Python code does, and ctypes drops a callback's exception. A function
    # could be interrupted before it reached its `try`; a generator resumes within it.
    while True:
        try:
            while True:
                yield bool(raised)
                ctypes.pythonapi.PyErr_CheckSignals()
        except GeneratorExit:
            raise
        except BaseException as error:
            raised.append(error)
