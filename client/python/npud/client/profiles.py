"""The measurements of some launches, which the library turns into files."""

import os
import weakref
from ctypes import byref, c_void_p

from npud.client.errors import check
from npud.client.kernels import Launch
from npud.client.library import library


class Profile:
    def __init__(self) -> None:
        self._handle = c_void_p()
        check(library().npu_profile_create(byref(self._handle)))
        weakref.finalize(self, library().npu_profile_free, self._handle).atexit = False

    def add(self, launch: Launch, step: int | None = None) -> None:
        """Takes the latest run of a launch that was set to `Profiling.ALWAYS`."""
        check(library().npu_profile_add(self._handle, launch.handle, -1 if step is None else step))

    def write(self, folder: str | os.PathLike[str]) -> None:
        """Makes the folder, with kernel_details.csv, op_statistic.csv and trace_view.json."""
        check(library().npu_profile_write(self._handle, os.fsencode(folder)))
