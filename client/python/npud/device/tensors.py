"""Makes device tensors over allocations, and CPU tensors over the same bytes."""

import ctypes
import operator
from collections.abc import Sequence

import torch

from npud.device.memory import Allocation, allocation_of

CPU = torch.device("cpu")
CPU_KEYS = torch._C.DispatchKeySet(torch._C.DispatchKey.CPU)

_set_storage = torch.ops.aten.set_.source_Storage_storage_offset

_BYTES_WORTH_THREADS = 1 << 18

_DLPACK_EXTENSION_DEVICE = 12
_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


class _DLTensorHead(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("type", ctypes.c_int32), ("index", ctypes.c_int32))


def _blank_tensor(device: int, dtype: torch.dtype) -> torch.Tensor:
    if device == 0:
        return torch._C._acc.create_empty_tensor((0,), dtype)
    # That call knows device 0 alone. DLPack is the one other way to name a device from Python.
    capsule = torch._C._to_dlpack(torch.empty(0, dtype=dtype, device=CPU))
    head = _DLTensorHead.from_address(_capsule_pointer(capsule, b"dltensor"))
    head.type, head.index = _DLPACK_EXTENSION_DEVICE, device
    return torch._C._from_dlpack(capsule)


def new_storage(device: int, size: int) -> torch.UntypedStorage:
    allocation = Allocation(device, size)
    storage = allocation.storage_on(torch.device("npu", device))
    storage.allocation = allocation  # PyTorch keeps this object for as long as any view lives
    return storage


def point_at(
    tensor: torch.Tensor,
    storage: torch.UntypedStorage,
    offset: int,
    shape: Sequence[int],
    strides: Sequence[int],
) -> torch.Tensor:
    return _set_storage.redispatch(CPU_KEYS, tensor, storage, offset, shape, strides)


def bytes_spanned(shape: Sequence[int], strides: Sequence[int], dtype: torch.dtype) -> int:
    if 0 in shape:
        return 0
    last = sum(map(operator.mul, shape, strides)) - sum(strides)
    return int((last + 1) * dtype.itemsize)


def new_tensor(
    device: int, shape: Sequence[int], strides: Sequence[int], dtype: torch.dtype
) -> torch.Tensor:
    storage = new_storage(device, bytes_spanned(shape, strides, dtype))
    return point_at(_blank_tensor(device, dtype), storage, 0, shape, strides)


def host_view(tensor: torch.Tensor) -> torch.Tensor:
    """The same elements as a CPU tensor, which must not outlive `tensor`."""
    view = torch.empty(0, dtype=tensor.dtype, device=CPU)
    view.set_(allocation_of(tensor).host, tensor.storage_offset(), tensor.shape, tensor.stride())
    if tensor.is_conj():
        torch._C._set_conj(view, True)
    if tensor.is_neg():
        torch._C._set_neg(view, True)
    return view


def copy_to_device(source: torch.Tensor, device: int) -> torch.Tensor:
    """Keeps the strides, which callers of an operator may rely on."""
    source = source.resolve_conj().resolve_neg()
    shape, strides = source.shape, source.stride()
    storage = new_storage(device, bytes_spanned(shape, strides, source.dtype))
    allocation = storage.allocation
    if allocation.size < _BYTES_WORTH_THREADS:
        ctypes.memmove(allocation.address, source.data_ptr(), allocation.size)
    else:
        address, size = source.data_ptr(), allocation.size
        allocation.host.copy_(torch._C._construct_storage_from_data_pointer(address, CPU, size))
    return point_at(_blank_tensor(device, source.dtype), storage, 0, shape, strides)


def reshape_in_place(tensor: torch.Tensor, shape: Sequence[int], strides: Sequence[int]) -> None:
    """Moves the tensor to a larger storage if it must; its other views then stay behind."""
    storage, offset = tensor.untyped_storage(), tensor.storage_offset()
    needed = offset * tensor.element_size() + bytes_spanned(shape, strides, tensor.dtype)
    if needed > storage.nbytes():
        old = allocation_of(tensor)
        storage = new_storage(old.device, needed)
        ctypes.memmove(storage.data_ptr(), old.address, old.size)
    point_at(tensor, storage, offset, shape, strides)
