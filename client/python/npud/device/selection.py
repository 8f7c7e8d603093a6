"""Which devices there are, and each thread's current one."""

import threading

import torch

from npud import client


class _Current(threading.local):
    index = 0


current = _Current()


def device_count() -> int:
    return len(client.connection().devices)


def index_of(device: torch.types.Device = None) -> int:
    """Takes what torch.npu's functions take: None, an index, a name or a torch.device."""
    if isinstance(device, str):
        device = torch.device(device)
    if isinstance(device, torch.device):
        if device.type != "npu":
            raise ValueError(f"Expected an npu device, but got: {device}")
        device = device.index
    if device is None:
        return current.index
    if device != 0 and not 0 <= device < device_count():
        raise RuntimeError(f"Invalid device npu:{device}: there are {device_count()} devices")
    return int(device)
