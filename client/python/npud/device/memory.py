"""Allocations of device memory, and their statistics."""

import functools
import os
import threading
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import torch

from npud import client, settings

MIB = 1 << 20
LARGEST_BOARD_BYTES = 64 << 30
_CGROUP_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


@dataclass
class Counter:
    current: int = 0
    peak: int = 0
    allocated: int = 0
    freed: int = 0

    def add(self, amount: int) -> None:
        self.current += amount
        self.allocated += amount
        self.peak = max(self.peak, self.current)

    def remove(self, amount: int) -> None:
        self.current -= amount
        self.freed += amount


class Usage:
    """What one device holds for this process."""

    def __init__(self) -> None:
        self.bytes = Counter()
        self.allocations = Counter()
        self.failures = 0
        self.fraction_allowed = 1.0
        self.lock = threading.RLock()  # re-entrant, as the garbage collector frees at any point


usage: defaultdict[int, Usage] = defaultdict(Usage)
os.register_at_fork(after_in_child=usage.clear)


@functools.cache
def _host_bytes() -> int:
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for path in map(Path, _CGROUP_LIMITS):
        if os.access(path, os.R_OK) and (text := path.read_text().strip()).isdigit():
            limits.append(int(text))
    return min(limits)


def total_bytes() -> int:
    """Pages come when first touched, so beyond the host's memory lies a kill, not an exception."""
    if settings.DEVICE_MEMORY_MIB.text():
        return int(settings.DEVICE_MEMORY_MIB.number() * MIB)
    return min(_host_bytes(), LARGEST_BOARD_BYTES)


def out_of_memory(device: int, reason: str) -> Exception:
    usage[device].failures += 1
    error: Exception = torch.OutOfMemoryError(
        f"NPU out of memory. {reason} (NPU {device}; {total_bytes() / MIB:.2f} MiB total capacity; "
        f"{usage[device].bytes.current / MIB:.2f} MiB already allocated)"
    )
    return error


class Allocation:
    """Device memory that is freed with this object. `host` is the same bytes as a CPU storage."""

    __slots__ = ("_usage", "address", "connection", "device", "host", "size")

    def __init__(self, device: int, size: int) -> None:
        self.address = 0
        self.device, self.size = device, size
        self.connection = client.connection()
        self._usage = used = usage[device]
        if used.bytes.current + size > total_bytes() * used.fraction_allowed:
            raise out_of_memory(device, f"Tried to allocate {size / MIB:.2f} MiB")
        try:
            self.address = self.connection.allocate(device, size)
        except client.NpuError as error:
            if error.status == "refused":
                raise out_of_memory(device, error.message) from None
            raise
        with used.lock:
            used.bytes.add(size)
            used.allocations.add(1)
        self.host = self.storage_on(torch.device("cpu"))

    def storage_on(self, device: torch.device) -> torch.UntypedStorage:
        return torch._C._construct_storage_from_data_pointer(self.address, device, self.size)

    def __del__(self) -> None:
        if self.address and not self.connection.is_inherited:
            self.connection.free(self.address)
            with self._usage.lock:
                self._usage.bytes.remove(self.size)
                self._usage.allocations.remove(1)


def allocation_of(tensor: torch.Tensor) -> Allocation:
    """Every use of a device tensor's elements goes through here."""
    allocation: Allocation = tensor.untyped_storage().allocation
    if allocation.connection.is_inherited:
        raise RuntimeError(
            "This npu tensor belongs to the process that this one was forked from. Make the "
            "tensor in the child, or use the 'spawn' start method."
        )
    return allocation
