"""The commands npud and npuctl, which run the binaries that came with the package."""

import os
import signal
import sys
from typing import NoReturn

from npud.client.library import program_path


def _become(name: str) -> NoReturn:
    # Python ignores this signal, and that would outlive the exec.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    os.execv(program_path(name), [name, *sys.argv[1:]])


def npud() -> NoReturn:
    _become("npud")


def npuctl() -> NoReturn:
    _become("npuctl")
