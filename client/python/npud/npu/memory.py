"""Memory statistics. Freed memory goes straight back to the system, so reserved is allocated."""

import dataclasses

import torch

from npud.device.memory import total_bytes, usage
from npud.device.selection import index_of

__all__ = [
    "empty_cache",
    "max_memory_allocated",
    "max_memory_reserved",
    "mem_get_info",
    "memory_allocated",
    "memory_reserved",
    "memory_stats",
    "reset_accumulated_memory_stats",
    "reset_max_memory_allocated",
    "reset_peak_memory_stats",
    "set_per_process_memory_fraction",
]


def memory_allocated(device: torch.types.Device = None) -> int:
    return usage[index_of(device)].bytes.current


def max_memory_allocated(device: torch.types.Device = None) -> int:
    return usage[index_of(device)].bytes.peak


def reset_peak_memory_stats(device: torch.types.Device = None) -> None:
    used = usage[index_of(device)]
    for counter in (used.bytes, used.allocations):
        counter.peak = counter.current


def reset_accumulated_memory_stats(device: torch.types.Device = None) -> None:
    used = usage[index_of(device)]
    used.failures = 0
    for counter in (used.bytes, used.allocations):
        counter.allocated = counter.freed = 0


memory_reserved = memory_allocated
max_memory_reserved = max_memory_allocated
reset_max_memory_allocated = reset_peak_memory_stats


def memory_stats(device: torch.types.Device = None) -> dict[str, int]:
    used = usage[index_of(device)]
    counters = dict.fromkeys(("active_bytes", "allocated_bytes", "reserved_bytes"), used.bytes)
    counters |= dict.fromkeys(("active", "allocation"), used.allocations)
    return {"num_ooms": used.failures} | {
        f"{name}.all.{field}": value
        for name, counter in counters.items()
        for field, value in dataclasses.asdict(counter).items()
    }


def mem_get_info(device: torch.types.Device = None) -> tuple[int, int]:
    """Free and total bytes."""
    return total_bytes() - memory_allocated(device), total_bytes()


def set_per_process_memory_fraction(fraction: float, device: torch.types.Device = None) -> None:
    if not 0 <= fraction <= 1:
        raise ValueError(f"Invalid fraction value: {fraction}. Allowed range: 0~1")
    usage[index_of(device)].fraction_allowed = fraction


def empty_cache() -> None:
    """There is no cache to empty."""
