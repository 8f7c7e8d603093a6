"""Choosing and describing devices."""

from dataclasses import dataclass
from typing import Any

import torch

from npud import client
from npud.device import memory, patches
from npud.device.selection import current, device_count, index_of

__all__ = [
    "current_device",
    "device",
    "device_count",
    "device_of",
    "get_device_name",
    "get_device_properties",
    "init",
    "is_available",
    "is_bf16_supported",
    "is_initialized",
    "set_compile_mode",
    "set_device",
    "synchronize",
]


@dataclass(frozen=True)
class DeviceProperties:
    name: str
    total_memory: int
    cube_core_num: int
    vector_core_num: int


def is_available() -> bool:
    return True  # a daemon has at least one device


def is_initialized() -> bool:
    return True


def is_bf16_supported() -> bool:
    return True


def init() -> None:
    client.connection()


def _lazy_init() -> None:
    """PyTorch calls this before it uses the device. The first allocation connects."""


def _is_in_bad_fork() -> bool:
    return False  # a child makes its own connection


def current_device() -> int:
    return current.index


def set_device(device: torch.types.Device) -> None:
    if isinstance(device, int) and device < 0:
        return
    current.index = index_of(device)
    if current.index != 0:
        patches.follow_current_device()


class device:
    """Makes a device the current one within a `with`."""

    def __init__(self, device: torch.types.Device) -> None:
        self.idx = device if isinstance(device, int) and device < 0 else index_of(device)

    def __enter__(self) -> None:
        self.prev_idx = current.index
        set_device(self.idx)

    def __exit__(self, *exception: object) -> None:
        current.index = self.prev_idx


class device_of(device):
    def __init__(self, tensor: torch.Tensor) -> None:
        super().__init__(tensor.get_device() if tensor.is_npu else -1)


def synchronize(device: torch.types.Device = None) -> None:
    """Each launch and operator is done when its call returns, so there is nothing to wait for."""
    index_of(device)


def set_compile_mode(jit_compile: bool = False, **options: Any) -> None:
    """On a board this chooses how CANN builds PyTorch's operators. Here they are the CPU's."""


def get_device_properties(device: torch.types.Device = None) -> DeviceProperties:
    index = index_of(device)
    chip = client.chip(client.connection().devices[index].soc)
    total = memory.total_bytes(index)
    return DeviceProperties(chip.name, total, chip.cube_cores, chip.vector_cores)


def get_device_name(device: torch.types.Device = None) -> str:
    return get_device_properties(device).name
