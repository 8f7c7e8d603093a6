"""Allocations of device memory, and their statistics."""

import ctypes
import functools
import os
import sys
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch

from npud import client, settings
from npud.device.spares import Block, Spares

MIB = 1 << 20
_ZEROED_BELOW_BYTES = 64 << 10  # where it costs nothing, a reused block is as good as a fresh one
_CPU = torch.device("cpu")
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


class Pool:
    """What one device holds for this process."""

    def __init__(self, device: int) -> None:
        self.device = device
        self.allocated, self.reserved, self.allocations = Counter(), Counter(), Counter()
        self.failures = 0
        self.fraction_allowed = 1.0
        self.is_inherited = False
        self._spares = Spares()
        self._lock = threading.RLock()  # re-entrant, as the garbage collector frees at any point

    def allocate(self, size: int) -> int:
        with self._lock:
            spare = self._spares.take(size)
            address = self._reuse(spare, size) if spare else self._reserve(size)
            self.allocated.add(size)
            self.allocations.add(1)
        return address

    def free(self, block: Block) -> None:
        with self._lock:
            self.allocated.remove(block.size)
            self.allocations.remove(1)
            self._release(self._spares.offer(block))

    def release_spares(self, keep_bytes: float = 0) -> None:
        with self._lock:
            self._release(self._spares.shrink_to(keep_bytes))

    def out_of_memory(self, reason: str) -> Exception:
        self.failures += 1
        total = total_bytes(self.device)
        error: Exception = torch.OutOfMemoryError(
            f"NPU out of memory. {reason} (NPU {self.device}; {total / MIB:.2f} MiB total "
            f"capacity; {self.allocated.current / MIB:.2f} MiB already allocated)"
        )
        return error

    def _reuse(self, spare: Block, size: int) -> int:
        if size < spare.size:
            client.connection().shrink(spare.address, size)
            self.reserved.remove(spare.size - size)
        if size < _ZEROED_BELOW_BYTES:
            ctypes.memset(spare.address, 0, size)
        return spare.address

    def _reserve(self, size: int) -> int:
        room = total_bytes(self.device) * self.fraction_allowed - self.allocated.current - size
        if room < 0:
            raise self.out_of_memory(f"Tried to allocate {size / MIB:.2f} MiB")
        self.release_spares(keep_bytes=room)
        try:
            address = client.connection().allocate(self.device, size)
        except client.NpuError as error:
            if error.status == "refused":
                raise self.out_of_memory(error.message) from None
            raise
        self.reserved.add(size)
        return address

    def _release(self, blocks: list[Block]) -> None:
        for block in blocks:
            client.connection().free(block.address)
            self.reserved.remove(block.size)


class _Pools(dict[int, Pool]):
    def __missing__(self, device: int) -> Pool:
        return self.setdefault(device, Pool(device))

    def leave_to_parent(self) -> None:
        for pool in self.values():
            pool.is_inherited = True
        self.clear()


pools = _Pools()
os.register_at_fork(after_in_child=pools.leave_to_parent)


@functools.cache
def _host_bytes() -> int:
    limits = [os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")]
    for path in map(Path, _CGROUP_LIMITS):
        if os.access(path, os.R_OK) and (text := path.read_text().strip()).isdigit():
            limits.append(int(text))
    return min(limits)


def total_bytes(device: int) -> int:
    """Pages come when first touched, so beyond the host's memory lies a kill, not an exception."""
    is_set = settings.DEVICE_MEMORY_MIB.text()
    limit = int(settings.DEVICE_MEMORY_MIB.number() * MIB) if is_set else _host_bytes()
    return min(limit, client.connection().devices[device].memory_bytes)


class Allocation:
    """Device memory that is freed with this object. `host` is the same bytes as a CPU storage."""

    __slots__ = ("address", "device", "host", "pool", "size")

    def __init__(self, device: int, size: int) -> None:
        self.address = 0  # for __del__, should the allocation fail
        self.device, self.size, self.pool = device, size, pools[device]
        self.address = self.pool.allocate(size)
        self.host = self.storage_on(_CPU)

    def storage_on(self, device: torch.device) -> torch.UntypedStorage:
        return torch._C._construct_storage_from_data_pointer(self.address, device, self.size)

    def __del__(self, is_exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        if self.address and not self.pool.is_inherited and not is_exiting():
            self.pool.free(Block(self.address, self.size))


def allocation_of(tensor: torch.Tensor) -> Allocation:
    """Every use of a device tensor's elements goes through here."""
    allocation: Allocation = tensor.untyped_storage().allocation
    if allocation.pool.is_inherited:
        raise RuntimeError(
            "This npu tensor belongs to the process that this one was forked from. Make the "
            "tensor in the child, or use the 'spawn' start method."
        )
    return allocation
