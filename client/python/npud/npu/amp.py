"""Mixed precision, under its older per-device names."""

import functools

import torch

__all__ = ["get_amp_supported_dtype"]

autocast = functools.partial(torch.amp.autocast, "npu")
GradScaler = functools.partial(torch.amp.GradScaler, "npu")
custom_fwd = functools.partial(torch.amp.custom_fwd, device_type="npu")
custom_bwd = functools.partial(torch.amp.custom_bwd, device_type="npu")


def get_amp_supported_dtype() -> list[torch.dtype]:
    return [torch.float16, torch.bfloat16]
