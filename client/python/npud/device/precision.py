"""Operators whose CPU kernels treat 16-bit floats and integers unlike an accelerator's."""

from collections.abc import Callable
from typing import Any

import torch

_Kernel = Callable[..., Any]
_NARROW_FLOATS = (torch.float16, torch.bfloat16)


def _widen(value: Any) -> Any:
    is_narrow = isinstance(value, torch.Tensor) and value.dtype in _NARROW_FLOATS
    return value.float() if is_narrow else value


def in_float32(kernel: _Kernel) -> _Kernel:
    """Narrows the first result. The rest are statistics, or gradients that autograd casts."""

    def run(first: torch.Tensor, *args: Any) -> Any:
        if first.dtype not in _NARROW_FLOATS:
            return kernel(first, *args)
        results = kernel(first.float(), *map(_widen, args))
        if isinstance(results, torch.Tensor):
            return results.to(first.dtype)
        main, *rest = results
        return (None if main is None else main.to(first.dtype), *rest)

    return run


def drawing_integers(kernel: _Kernel) -> _Kernel:
    def run(tensor: torch.Tensor, *args: Any, **kwargs: Any) -> Any:
        if tensor.is_floating_point() or tensor.is_complex():
            return kernel(tensor, *args, **kwargs)
        return tensor.copy_(kernel(torch.empty_like(tensor, dtype=torch.float32), *args, **kwargs))

    return run


def counting_integers(kernel: _Kernel) -> _Kernel:
    def run(tensor: torch.Tensor, *args: Any) -> Any:
        if tensor.is_floating_point():
            return kernel(tensor, *args)
        return kernel(tensor.double(), *args).to(tensor.dtype)

    return run


# Each operator, and what wraps its kernel.
ADAPTERS: dict[str, Callable[[_Kernel], _Kernel]] = {
    # The CPU rounds their intermediate sums to 16 bits, which makes it a poor reference.
    "_log_softmax": in_float32,
    "embedding_dense_backward": in_float32,
    "native_layer_norm": in_float32,
    "native_layer_norm_backward": in_float32,
    # A board takes integers, where the CPU refuses.
    "histc": counting_integers,
    "normal_": drawing_integers,
    "uniform_": drawing_integers,
}
