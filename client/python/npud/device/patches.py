"""Fills the gaps that PyTorch leaves in a device that is defined in Python."""

import functools
from collections.abc import Callable
from typing import Any

import torch
import torch.utils._device

from npud.device import generators
from npud.device.selection import current, index_of
from npud.device.tensors import host_view, new_storage

_Function = Callable[..., Any]


def _is_npu(device: Any) -> bool:
    return isinstance(device, str | torch.device) and str(device).partition(":")[0] == "npu"


def _allocate_storages() -> None:
    """PyTorch has no allocator for the device, and would crash."""

    def new(cls: type, *args: Any, **kwargs: Any) -> Any:
        if not _is_npu(kwargs.get("device")):
            return torch._C.StorageBase.__new__(cls, *args, **kwargs)
        device = index_of(kwargs["device"])
        if not args or isinstance(args[0], int):
            return new_storage(device, args[0] if args else 0)
        return new_storage(device, len(args[0])).copy_(torch.UntypedStorage(args[0]))

    def new_like(storage: torch.UntypedStorage) -> torch.UntypedStorage:
        return torch.UntypedStorage(device=storage.device)

    torch.UntypedStorage.__new__ = staticmethod(new)
    torch.UntypedStorage.new = new_like


def _run_backward_on_the_calling_thread() -> None:
    """The engine has a thread for device 0 alone, and there Ctrl-C could not reach a launch."""
    run_backward = torch.autograd.graph._engine_run_backward

    @functools.wraps(run_backward)
    def run(roots: Any, *args: Any, **kwargs: Any) -> Any:
        devices = [each.get_device() for each in roots if getattr(each, "is_npu", False)]
        if not devices and any(getattr(each, "is_cuda", False) for each in roots):
            return run_backward(roots, *args, **kwargs)
        with (
            torch.autograd.set_multithreading_enabled(False),
            torch.npu.device(devices[0] if devices else None),
        ):
            return run_backward(roots, *args, **kwargs)

    torch.autograd.graph._engine_run_backward = torch.autograd._engine_run_backward = run


def _with_current_index(function: _Function) -> _Function:
    def indexed(value: Any) -> Any:
        return torch.device("npu", index_of(value)) if _is_npu(value) else value

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        if "device" in kwargs:
            kwargs["device"] = indexed(kwargs["device"])
        return function(*map(indexed, args), **kwargs)

    return call


@functools.cache
def follow_current_device() -> None:
    """These read plain "npu" as npu:0. Most scripts never leave it, and need no wrapper."""
    constructors = torch.utils._device._device_constructors()
    torch.Tensor.to = _with_current_index(torch.Tensor.to)
    for name in ("tensor", "as_tensor", "asarray"):
        constructors.add(getattr(torch, name))  # so that set_default_device still knows it
        setattr(torch, name, _with_current_index(getattr(torch, name)))


def _forward_accelerator_calls() -> None:
    accelerator, npu = torch.accelerator, torch.npu
    accelerator.current_device_index = lambda: current.index
    accelerator.set_device_index = npu.set_device
    accelerator.device_index = npu.device
    for name in (
        "current_stream",
        "empty_cache",
        "max_memory_allocated",
        "max_memory_reserved",
        "memory_allocated",
        "memory_reserved",
        "memory_stats",
        "reset_peak_memory_stats",
        "set_stream",
        "synchronize",
    ):
        setattr(accelerator, name, getattr(npu, name))


def _pin_by_copying() -> None:
    """Device memory is host memory, so pinning gains nothing; but scripts ask for it."""
    torch.Tensor.pin_memory = lambda tensor, device=None: tensor.clone()


def _print_from_the_host() -> None:
    """PyTorch formats a tensor with several operators for each element."""
    format_elements = torch._tensor_str._tensor_str

    def format_on_host(tensor: torch.Tensor, indent: int) -> Any:
        is_plain = type(tensor) in (torch.Tensor, torch.nn.Parameter) and tensor.is_npu
        has_elements = is_plain and hasattr(tensor.untyped_storage(), "allocation")
        return format_elements(host_view(tensor) if has_elements else tensor, indent)

    torch._tensor_str._tensor_str = format_on_host


def _refuse_torch_compile() -> None:
    compile_graph = torch._TorchCompileInductorWrapper.__call__

    @functools.wraps(compile_graph)
    def call(self: Any, graph: Any, inputs: Any, **kwargs: Any) -> Any:
        values = [node.meta.get("example_value") for node in graph.graph.nodes]
        if any(getattr(value, "is_npu", False) for value in values):
            raise NotImplementedError(
                "npud does not support torch.compile on npu tensors; "
                "set TORCHDYNAMO_DISABLE=1 to run the same code uncompiled"
            )
        return compile_graph(self, graph, inputs, **kwargs)

    torch._TorchCompileInductorWrapper.__call__ = call


def apply() -> None:
    torch.Generator = generators.Generator
    _allocate_storages()
    _run_backward_on_the_calling_thread()
    _forward_accelerator_calls()
    _pin_by_copying()
    _print_from_the_host()
    _refuse_torch_compile()
