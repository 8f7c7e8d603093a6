"""Compiled kernels and their launches."""

import ctypes
import enum
import struct
import sys
import weakref
from collections.abc import Mapping, Sequence
from ctypes import byref, c_char_p, c_int64, c_size_t, c_void_p
from typing import NamedTuple

from npud.client.chips import chip
from npud.client.connection import connection
from npud.client.errors import Finding, FindingKind, NpuError, check, latest_error
from npud.client.library import decode, library
from npud.client.signals import SignalWatch

# npu_arg_kind
_POINTER, _INT, _UINT, _FLOAT = 1, 2, 3, 4

_MEMORIES = ("ub", "l1", "l0c")  # npu_chip_memory
_NO_ADVICE, _NEW_ADVICE = 0, 1  # npu_advice

_pack_grid = struct.Struct("3I").pack


class Profiling(enum.IntEnum):
    """As npu_profiling."""

    IF_CHOSEN = 0
    ALWAYS = 1
    NEVER = 2


class Parameter(NamedTuple):
    name: str
    type: str  # MLIR's name for the scalar, or for what the pointer points to
    is_pointer: bool

    @property
    def is_float(self) -> bool:
        return not self.is_pointer and not self.type.startswith("i")


class _View(ctypes.Structure):
    _fields_ = (
        ("element_size", c_size_t),
        ("rank", c_size_t),
        ("sizes", ctypes.POINTER(c_int64)),
        ("strides", ctypes.POINTER(c_int64)),
    )


class _StreamUse(ctypes.Structure):
    _fields_ = (
        ("stream", ctypes.c_uint),
        ("writes", ctypes.c_bool),
        *((name, c_size_t) for name in ("start", "end", "row_size", "row_step")),
    )


def _memory_of(kernel: c_void_p) -> dict[str, dict[str, int]]:
    npu = library()
    return {
        name: {
            "needed": npu.npu_kernel_needed(kernel, index),
            "available": npu.npu_kernel_capacity(kernel, index),
        }
        for index, name in enumerate(_MEMORIES)
    }


class Kernel:
    """A kernel that the daemon holds for this process."""

    def __init__(self, ir: bytes, ir_name: str, soc: str, options: Mapping[str, object]) -> None:
        npu = library()
        self.ir, self.ir_name, self.options = ir, ir_name, dict(options)
        self.connection = connection()
        self.handle = handle = c_void_p()
        assignments = [f"{name}={value}".encode() for name, value in options.items()]
        status = npu.npu_check(
            self.connection.handle,
            ir,
            len(ir),
            ir_name.encode(),
            soc.encode(),
            (c_char_p * (len(assignments) + 1))(*assignments),
            byref(handle),
        )
        if status:
            error = latest_error(status)
            error.details = decode(npu.npu_kernel_memory_report(handle)) if handle else ""
            error.memory = _memory_of(handle) if handle else {}
            npu.npu_kernel_free(handle)
            raise error
        weakref.finalize(self, npu.npu_kernel_free, handle).atexit = False

        self.name = decode(npu.npu_kernel_name(handle))
        self.soc = decode(npu.npu_kernel_soc(handle))
        self.toolchain = decode(npu.npu_kernel_toolchain(handle))
        self.core_type = decode(npu.npu_kernel_core_type(handle))
        self.time_error = decode(npu.npu_kernel_time_error(handle))
        self.cache_hit: bool = npu.npu_kernel_cache_hit(handle)
        self.memory = _memory_of(handle)
        self.ub_bytes = self.memory["ub"]["needed"]
        self.memory_report = decode(npu.npu_kernel_memory_report(handle))
        self.buffer_list = decode(npu.npu_kernel_buffer_list(handle))
        self.plan = decode(npu.npu_kernel_plan(handle))
        self.findings = tuple(
            Finding(
                decode(npu.npu_kernel_finding_rule(handle, index)),
                decode(npu.npu_kernel_finding_source(handle, index) or b"") or None,
                decode(npu.npu_kernel_finding_message(handle, index)),
                FindingKind(npu.npu_kernel_finding_kind(handle, index)),
            )
            for index in range(npu.npu_kernel_finding_count(handle))
        )
        self.parameters = tuple(
            Parameter(
                decode(npu.npu_kernel_param_name(handle, index)),
                decode(npu.npu_kernel_param_type(handle, index)),
                npu.npu_kernel_param_is_pointer(handle, index),
            )
            for index in range(npu.npu_kernel_param_count(handle))
        )


def compile(
    ir: str | bytes,
    name: str = "kernel.ttir",
    soc: str | None = None,
    options: Mapping[str, object] | None = None,
) -> Kernel:
    """Compiles TTIR text, or finds it in the daemon's cache. `name` names the text in messages."""
    text = ir.encode() if isinstance(ir, str) else ir
    return Kernel(text, name, soc or chip().name, options or {})


def _mention_queue() -> None:
    if library().npu_is_waiting_for_device(connection().handle):
        print("npud: waiting for a device; `npuctl jobs` shows what is running", file=sys.stderr)


class Launch:
    """Runs a kernel any number of times, for one thread at a time."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self._npu = library()
        self.handle = c_void_p()
        check(self._npu.npu_launch_create(kernel.handle, byref(self.handle)))
        weakref.finalize(self, self._npu.npu_launch_free, self.handle).atexit = False
        self._signals = SignalWatch(_mention_queue)
        self._npu.npu_launch_set_stop_check(self.handle, self._signals.check, None)

        kinds = [
            _POINTER if each.is_pointer else _FLOAT if each.is_float else _INT
            for each in kernel.parameters
        ]
        self._words: list[float] = [word for kind in kinds for word in (kind, 0)]
        self._pack = struct.Struct("".join("Qd" if k == _FLOAT else "Qq" for k in kinds)).pack

    def configure(
        self, device: int = 0, strict: bool = False, timeout_seconds: float = 0, retry: bool = True
    ) -> None:
        self._npu.npu_launch_set_advice(self.handle, _NEW_ADVICE)
        self._npu.npu_launch_set_retry(self.handle, retry)
        self._npu.npu_launch_set_device(self.handle, device)
        self._npu.npu_launch_set_strict(self.handle, strict)
        self._npu.npu_launch_set_timeout(self.handle, round(timeout_seconds * 1000))

    def set_measuring(self, is_cold: bool, profiling: Profiling) -> None:
        """A launch that no profile wants is a trial, and advice on it would be noise."""
        is_trial = profiling is Profiling.NEVER
        self._npu.npu_launch_set_advice(self.handle, _NO_ADVICE if is_trial else _NEW_ADVICE)
        self._npu.npu_launch_set_cold_l2(self.handle, is_cold)
        self._npu.npu_launch_set_profiling(self.handle, profiling)

    def keep_l2(self) -> None:
        """From now on, a run leaves L2 as it was."""
        self._npu.npu_launch_set_keep_l2(self.handle, True)

    def add_absent(self, start: int, size: int) -> None:
        """Gives the next run a tensor that has no memory."""
        check(self._npu.npu_launch_add_absent(self.handle, start, size))

    def describe_tensor(
        self, parameter: int, element_size: int, sizes: Sequence[int], strides: Sequence[int]
    ) -> None:
        numbers = c_int64 * len(sizes)
        view = _View(element_size, len(sizes), numbers(*sizes), numbers(*strides))
        check(self._npu.npu_launch_describe_tensor(self.handle, parameter, byref(view)))

    def run(self, grid: tuple[int, int, int], values: Sequence[float]) -> None:
        """Takes an address or a number for each parameter, and waits for the kernel."""
        try:
            self._words[1::2] = values
            arguments = self._pack(*self._words)
        except (struct.error, ValueError):
            arguments = b"".join(map(_pack_by_type, values, self._pointer_flags(len(values))))
        try:
            sizes = _pack_grid(*grid)
        except struct.error:
            raise NpuError("bad_input", f"{grid} is not a grid of 32-bit sizes") from None
        self._signals.checks = 0
        status = self._npu.npu_launch_run(self.handle, sizes, arguments, len(values))
        if self._signals.raised:
            raise self._signals.raised.pop()
        if status:
            raise latest_error(status)

    def _pointer_flags(self, count: int) -> list[bool]:
        return [each.is_pointer for each in self.kernel.parameters] + [False] * count

    def device_us(self) -> float:
        """The simulated time of the latest run."""
        return float(self._npu.npu_launch_device_us(self.handle))

    def imbalance(self) -> float:
        """The busiest core's work in the latest run, over that of the average one."""
        return float(self._npu.npu_launch_imbalance(self.handle))

    def touched_bytes(self) -> int:
        """How much memory the latest run's accesses covered, each by itself."""
        return int(self._npu.npu_launch_touched_bytes(self.handle))

    def has_written(self, parameter: int, start: int, size: int) -> bool:
        """Whether the latest run may have written some of these bytes through the parameter."""
        use = _StreamUse(writes=True, start=start, end=start + size)
        return bool(self._npu.npu_launch_narrow_stream_use(self.handle, parameter, byref(use)))

    def attempts(self) -> list[tuple[str, str]]:
        """For each attempt of the latest run, the options that the daemon added, and the status."""
        npu, handle = self._npu, self.handle
        return [
            (
                decode(npu.npu_launch_attempt_options(handle, index)),
                decode(npu.npu_status_name(npu.npu_launch_attempt_status(handle, index))),
            )
            for index in range(npu.npu_launch_attempt_count(handle))
        ]

    def has_report(self) -> bool:
        return bool(self._npu.npu_launch_has_report(self.handle))

    def output(self) -> str:
        """What the latest run printed, even if it failed."""
        return decode(self._npu.npu_launch_output(self.handle))

    def findings(self) -> list[Finding]:
        npu, handle = self._npu, self.handle
        findings = []
        for index in range(npu.npu_launch_finding_count(handle)):
            rule = decode(npu.npu_launch_finding_rule(handle, index))
            source = npu.npu_launch_finding_source(handle, index)
            message = decode(npu.npu_launch_finding_message(handle, index))
            kind = FindingKind(npu.npu_launch_finding_kind(handle, index))
            findings.append(Finding(rule, source and decode(source), message, kind))
        return findings


def _pack_by_type(value: float, is_pointer: bool) -> bytes:
    """For large unsigned numbers, and for mistakes, which the library then names."""
    try:
        if isinstance(value, float):
            return struct.pack("Qd", _FLOAT, value)
        if value < 0:
            return struct.pack("Qq", _INT, value)
        return struct.pack("QQ", _POINTER if is_pointer else _UINT, value)
    except (struct.error, TypeError):
        raise NpuError("bad_input", f"{value!r} is not a 64-bit number") from None
