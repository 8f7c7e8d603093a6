"""`triton.runtime.libentry`. On a board it shortens the launch path; results are the same."""

from collections.abc import Callable
from typing import Any

from triton.runtime.jit import KernelInterface

from npud.frontend.autotune import autotune


class LibEntry(KernelInterface):
    def __init__(self, fn: Any) -> None:
        self.fn = fn
        self.arg_names = fn.arg_names

    def run(self, *args: Any, **keywords: Any) -> Any:
        return self.fn.run(*args, **keywords)

    def warmup(self, *args: Any, **keywords: Any) -> Any:
        return self.fn.warmup(*args, **keywords)


def libentry() -> Callable[[Any], LibEntry]:
    return LibEntry


libtuner = autotune
