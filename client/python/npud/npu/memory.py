"""Memory statistics. Reserved memory is the allocated, and freed blocks kept for reuse."""

import dataclasses

import torch

from npud.device.memory import pools, total_bytes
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
    return pools[index_of(device)].allocated.current


def max_memory_allocated(device: torch.types.Device = None) -> int:
    return pools[index_of(device)].allocated.peak


def memory_reserved(device: torch.types.Device = None) -> int:
    return pools[index_of(device)].reserved.current


def max_memory_reserved(device: torch.types.Device = None) -> int:
    return pools[index_of(device)].reserved.peak


def reset_peak_memory_stats(device: torch.types.Device = None) -> None:
    pool = pools[index_of(device)]
    for counter in (pool.allocated, pool.reserved, pool.allocations):
        counter.peak = counter.current


def reset_accumulated_memory_stats(device: torch.types.Device = None) -> None:
    pool = pools[index_of(device)]
    pool.failures = 0
    for counter in (pool.allocated, pool.reserved, pool.allocations):
        counter.allocated = counter.freed = 0


reset_max_memory_allocated = reset_peak_memory_stats


def memory_stats(device: torch.types.Device = None) -> dict[str, int]:
    pool = pools[index_of(device)]
    counters = {
        "active": pool.allocations,
        "active_bytes": pool.allocated,
        "allocated_bytes": pool.allocated,
        "allocation": pool.allocations,
        "reserved_bytes": pool.reserved,
    }
    return {"num_ooms": pool.failures} | {
        f"{name}.all.{field}": value
        for name, counter in counters.items()
        for field, value in dataclasses.asdict(counter).items()
    }


def mem_get_info(device: torch.types.Device = None) -> tuple[int, int]:
    """Free and total bytes."""
    total = total_bytes(index_of(device))
    return total - memory_reserved(device), total


def set_per_process_memory_fraction(fraction: float, device: torch.types.Device = None) -> None:
    if not 0 <= fraction <= 1:
        raise ValueError(f"Invalid fraction value: {fraction}. Allowed range: 0~1")
    pools[index_of(device)].fraction_allowed = fraction


def empty_cache() -> None:
    for pool in list(pools.values()):
        pool.release_spares()
