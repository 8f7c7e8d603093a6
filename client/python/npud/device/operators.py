"""Gives the device a kernel for each of PyTorch's operators."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch

from npud.device import precision
from npud.device.on_host import HostKernel, find_operator, is_large
from npud.device.selection import index_of
from npud.device.tensors import (
    CPU,
    CPU_KEYS,
    copy_to_device,
    host_view,
    new_storage,
    new_tensor,
    point_at,
    reshape_in_place,
)

# Their CPU kernels touch no element, and so work on any device's tensors.
_METADATA_OPERATORS = (
    "_reshape_alias",
    "as_strided",
    "is_set_to",
    "set_.source_Storage",
    "set_.source_Storage_storage_offset",
    "set_.source_Tensor",
    "unfold",
    "view",
    "view_as_complex",
    "view_as_real",
)
# These choose a kernel by device themselves, and have none for a device that they do not know.
_SELF_DISPATCHING_OPERATORS = ("convolution", "_convolution", "convolution_backward")


def _dense_strides(shape: Sequence[int], memory_format: Any) -> Sequence[int]:
    strides: Sequence[int] = torch.empty(shape, device="meta", memory_format=memory_format).stride()
    return strides


def _empty(shape: Sequence[int], *, memory_format: Any = None, **options: Any) -> torch.Tensor:
    return _empty_strided(shape, _dense_strides(shape, memory_format), **options)


def _empty_strided(
    shape: Sequence[int],
    strides: Sequence[int],
    *,
    dtype: torch.dtype | None = None,
    device: torch.device | None = None,
    layout: torch.layout | None = None,
    pin_memory: bool | None = None,
) -> torch.Tensor:
    if pin_memory:
        raise RuntimeError("Only dense CPU tensors can be pinned")
    return new_tensor(index_of(device), shape, strides, dtype or torch.get_default_dtype())


def _copy_from(source: Any, target: torch.Tensor, non_blocking: bool = False) -> torch.Tensor:
    elements = host_view(source) if getattr(source, "is_npu", False) else source
    (host_view(target) if target.is_npu else target).copy_(elements)
    return target


def _copy_from_and_resize(source: torch.Tensor, target: torch.Tensor) -> torch.Tensor:
    return _copy_from(source, target.resize_(source.shape))


def _is_plain(tensor: torch.Tensor) -> bool:
    is_dense = tensor.layout == torch.strided and not tensor.is_quantized
    return bool(is_dense and (tensor.is_cpu or tensor.is_npu))


def _to_copy(tensor: torch.Tensor, *, non_blocking: bool = False, **options: Any) -> torch.Tensor:
    """A copy to the host that need not block would ask for pinned memory, and there is none."""
    to_copy, target = torch.ops.aten._to_copy.default, options.get("device") or tensor.device
    # The general kernel comes back to Python twice, but converts straight into the result.
    is_quicker_on_host = target.type == "cpu" or (target.type == "npu" and not is_large(tensor))
    if not (is_quicker_on_host and _is_plain(tensor)):
        return to_copy._op_dk(torch._C.DispatchKey.CompositeExplicitAutograd, tensor, **options)
    copy = to_copy(host_view(tensor) if tensor.is_npu else tensor, **options | {"device": CPU})
    return copy if target.type == "cpu" else copy_to_device(copy, index_of(target))


def _resize(tensor: torch.Tensor, shape: Sequence[int], *, memory_format: Any = None) -> Any:
    if memory_format is not None or tuple(shape) != tensor.shape:
        reshape_in_place(tensor, shape, _dense_strides(shape, memory_format))
    return tensor


def _set_to_nothing(tensor: torch.Tensor) -> torch.Tensor:
    return point_at(tensor, new_storage(tensor.get_device(), 0), 0, (0,), (1,))


def _record_stream(tensor: torch.Tensor, stream: Any) -> None:
    """Work is done before its call returns, so no stream can still be using the tensor."""


def _can_share_identity(tensor: torch.Tensor, other: torch.Tensor) -> bool:
    """Lets `module.npu()` keep its Parameter objects, and so its tied weights."""
    return _is_plain(tensor) and _is_plain(other)


_OWN_KERNELS: dict[str, Callable[..., Any]] = {
    "_copy_from": _copy_from,
    "_copy_from_and_resize": _copy_from_and_resize,
    "_has_compatible_shallow_copy_type": _can_share_identity,
    "_to_copy": _to_copy,
    "empty.memory_format": _empty,
    "empty_strided": _empty_strided,
    "record_stream": _record_stream,
    "resize_": _resize,
    "set_": _set_to_nothing,
}


def _operators_with_kernel(dispatch_key: str) -> set[str]:
    names = torch._C._dispatch_get_registrations_for_dispatch_key(dispatch_key)
    return {name.removeprefix("aten::") for name in names if name.startswith("aten::")}


def register(library: torch.library.Library) -> None:
    # An operator that is written in terms of others gets its gradient from them: leave it be.
    on_host = _operators_with_kernel("CPU") - _operators_with_kernel("CompositeImplicitAutograd")
    kernels: dict[str, Callable[..., Any]] = {
        name: HostKernel(f"aten::{name}") for name in (*on_host, *_SELF_DISPATCHING_OPERATORS)
    }
    for name, adapt in precision.ADAPTERS.items():
        kernels[name] = adapt(kernels[name])
    for name in _METADATA_OPERATORS:
        kernels[name] = functools.partial(find_operator(name).redispatch, CPU_KEYS)
    for name, kernel in (kernels | _OWN_KERNELS).items():
        library.impl(name, kernel, "PrivateUse1")
    library.impl("_has_compatible_shallow_copy_type", _can_share_identity, "AutogradPrivateUse1")
    # Otherwise PyTorch resolves these lazy views before a copy, by a copy, without end.
    for key in ("Conjugate", "Negative"):
        library.impl("_copy_from", torch.library.fallthrough_kernel, key)
