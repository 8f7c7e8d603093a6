"""The process's connection to npud, and the device memory made through it."""

import os
import threading
from ctypes import byref, c_void_p

from npud.client.errors import check
from npud.client.library import library


class Connection:
    """Lasts as long as the process, since a tensor may be freed at any point of its shutdown."""

    def __init__(self) -> None:
        self.handle = c_void_p()
        self.is_inherited = False
        self._npu = library()
        check(self._npu.npu_connect(None, byref(self.handle)))

    def allocate(self, device: int, size: int) -> int:
        """The address of `size` zeroed bytes, which is the same in kernels."""
        address = c_void_p()
        check(self._npu.npu_alloc(self.handle, device, size, byref(address)))
        return address.value or 0

    def free(self, address: int) -> None:
        check(self._npu.npu_free(self.handle, address))


_current: Connection | None = None
_connecting = threading.Lock()


def connection() -> Connection:
    """Connects on first use, and again in a forked child."""
    global _current
    if _current is None:
        with _connecting:
            _current = _current or Connection()
    return _current


def _forget_parent() -> None:
    global _current, _connecting
    if _current:
        _current.is_inherited = True
    _current, _connecting = None, threading.Lock()


os.register_at_fork(after_in_child=_forget_parent)
