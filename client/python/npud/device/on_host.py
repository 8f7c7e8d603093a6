"""Runs an operator on device tensors by handing their memory to its CPU kernel."""

from collections.abc import Sequence
from typing import Any

import torch

from npud.device import generators, precision
from npud.device.memory import pools
from npud.device.selection import index_of
from npud.device.tensors import CPU, copy_to_device, host_view, reshape_in_place

# Parameters that may be CPU tensors beside device tensors, as on any accelerator.
_MAY_BE_ON_HOST = {"indices", "input_lengths", "target_lengths", "lengths", "batch_sizes"}

# Many operators have a kernel that allocates the result and calls their `out` form. That is one
# more trip through Python, but saves computing on the heap and copying.
_THROUGH_OUT_FORM = torch._C.DispatchKey.CompositeExplicitAutogradNonFunctional
_ELEMENTS_WORTH_A_TRIP = 1 << 15
_TAKE_NUMBERS_AS_TENSORS = {f"aten::{name}.Tensor" for name in ("add", "sub", "mul", "div")}


class _Call:
    """The tensors of one call."""

    def __init__(self) -> None:
        self.device: int | None = None
        self.originals: dict[int, torch.Tensor] = {}  # by the id of the CPU tensor
        self.written: list[tuple[torch.Tensor, torch.Tensor]] = []
        self.host_tensor_name: str | None = None

    def use_device(self, device: int) -> None:
        if self.device not in (None, device):
            raise _mixed_devices(f"npu:{self.device} and npu:{device}")
        self.device = device

    def to_host(self, value: Any, name: str, is_written: bool) -> Any:
        if isinstance(value, torch.Tensor):
            return self._tensor_to_host(value, name, is_written)
        if isinstance(value, list):
            return [self.to_host(item, name, is_written) for item in value]
        if isinstance(value, torch.device) and value.type == "npu":
            self.use_device(index_of(value))
            return CPU
        return value

    def _tensor_to_host(self, tensor: torch.Tensor, name: str, is_written: bool) -> torch.Tensor:
        if tensor.is_cpu:
            if is_written or (tensor.dim() > 0 and name not in _MAY_BE_ON_HOST):
                self.host_tensor_name = name
            return tensor
        self.use_device(tensor.get_device())
        if is_written and tensor.numel() == 0:  # an `out` for the kernel to resize
            view = torch.empty(tensor.shape, dtype=tensor.dtype, device=CPU)
        else:
            view = host_view(tensor)
        self.originals[id(view)] = tensor
        if is_written:
            self.written.append((tensor, view))
        return view

    def follow_resizes(self) -> None:
        for tensor, view in self.written:
            if view.shape != tensor.shape or view.stride() != tensor.stride():
                was_empty = tensor.numel() == 0
                reshape_in_place(tensor, view.shape, view.stride())
                if was_empty:
                    host_view(tensor).copy_(view)

    def to_device(self, value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            original = self.originals.get(id(value))
            return copy_to_device(value, self.device or 0) if original is None else original
        if isinstance(value, list | tuple):
            return type(value)(map(self.to_device, value))
        return value


def is_large(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and value.numel() >= _ELEMENTS_WORTH_A_TRIP


def _mixed_devices(which: str) -> RuntimeError:
    return RuntimeError(
        "Expected all tensors to be on the same device, but found at least two devices, " + which
    )


class HostKernel:
    """The device's kernel for one operator, named as "aten::add.Tensor"."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._operator: Any = None

    def _study(self) -> None:
        """Put off until the first call, since a script uses few of the operators."""
        operator = find_operator(self._name)
        parameters = operator._schema.arguments
        self._names = [each.name for each in parameters]
        self._written = {each.name for each in parameters if each.is_write}
        self._tensor_places = [i for i, each in enumerate(parameters) if str(each.type) == "Tensor"]
        self._is_random = torch.Tag.nondeterministic_seeded in operator.tags
        self._has_out_form = not self._written and operator.has_kernel_for_dispatch_key(
            _THROUGH_OUT_FORM
        )
        self._widens = operator.overloadpacket.__name__.rstrip("_") in precision.IN_FLOAT32_ON_HOST
        self._operator = operator

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self._operator is None:
            self._study()
        if self._has_out_form and any(map(is_large, args)) and not self._has_numbers(args):
            return self._operator._op_dk(_THROUGH_OUT_FORM, *args, **kwargs)
        call, written = _Call(), self._written
        host_args = [
            call.to_host(value, name, name in written)
            for name, value in zip(self._names, args, strict=False)
        ]
        for name, value in kwargs.items():
            kwargs[name] = call.to_host(value, name, name in written)
        if call.host_tensor_name:
            raise _mixed_devices(
                f"npu:{call.device} and cpu! (argument {call.host_tensor_name} of {self._name})"
            )
        try:
            with torch._C._DisableAutocast():
                result = self._run(call.device or 0, host_args, kwargs)
        except RuntimeError as error:
            if "can't allocate memory" not in str(error):
                raise
            raise pools[call.device or 0].out_of_memory(
                f"No room for {self._name}'s result"
            ) from None
        call.follow_resizes()
        return call.to_device(result)

    def _has_numbers(self, args: Sequence[Any]) -> bool:
        """PyTorch turns a number that it wrapped in a tensor back into a number on the way here."""
        return self._name not in _TAKE_NUMBERS_AS_TENSORS and any(
            i < len(args) and not isinstance(args[i], torch.Tensor) for i in self._tensor_places
        )

    def _written_in(self, args: list[Any], kwargs: dict[str, Any]) -> list[torch.Tensor]:
        given = dict(zip(self._names, args, strict=False)) | kwargs
        return [given[name] for name in self._written]

    def _run(self, device: int, args: list[Any], kwargs: dict[str, Any]) -> Any:
        operator = self._operator.overloadpacket if self._has_numbers(args) else self._operator
        if self._widens:
            return precision.call_in_float32(operator, args, kwargs, self._written_in(args, kwargs))
        if not self._is_random or kwargs.get("generator") is not None:
            return operator(*args, **kwargs)
        with generators.drawing_from(device):
            return operator(*args, **kwargs)


def find_operator(name: str) -> Any:
    packet, _, overload = name.removeprefix("aten::").partition(".")
    return getattr(getattr(torch.ops.aten, packet), overload or "default")
