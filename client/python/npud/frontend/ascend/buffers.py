"""The buffer language, `bl`: on-chip memory that a kernel manages itself."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from triton.language import core

from npud.frontend.ascend.enums import ascend_address_space as address_space
from npud.frontend.ascend.semantic import create_address_space
from npud.frontend.ir import attributes, types
from npud.frontend.ir.builder import Builder
from npud.frontend.ir.nodes import Value
from npud.frontend.language.builtin import as_indices, builtin, is_builtin, require_rank

__all__ = [
    "address_space",
    "alloc",
    "buffer",
    "buffer_type",
    "builtin",
    "is_builtin",
    "subview",
    "to_buffer",
    "to_tensor",
]

_BLOCK_BITS = 32 * 8


@dataclass(frozen=True)
class buffer_type(core.base_type):
    element_ty: core.dtype
    shape: Sequence[int]
    space: address_space | None = None
    strides: Sequence[int] = ()  # none for a whole buffer, which is row-major

    def to_ir(self, builder: Builder) -> types.Type:
        space = create_address_space(self.space, builder) if self.space else None
        return types.memref(self.element_ty.to_ir(builder), self.shape, self.strides, space)

    def mangle(self) -> str:
        layout = "_".join(map(str, [*self.shape, *self.strides]))
        return f"B{self.element_ty.mangle()}S{layout}S{self.space.name if self.space else ''}"

    def _flatten_ir_types(self, builder: Builder, out: list[types.Type]) -> None:
        out.append(self.to_ir(builder))

    def _unflatten_ir(self, handles: list[Value], cursor: int) -> tuple[buffer, int]:
        return buffer(handles[cursor], self), cursor + 1


class buffer(core.base_value):
    def __init__(self, handle: Value, type_: buffer_type) -> None:
        self.handle = handle
        self.type = type_
        self.dtype = type_.element_ty
        self.shape = list(type_.shape)
        self.space = type_.space
        self.strides = list(type_.strides)

    def _flatten_ir(self, handles: list[Value]) -> None:
        handles.append(self.handle)

    @builtin
    def subview(self, offsets: Any, sizes: Any, strides: Any, _semantic: Any = None) -> buffer:
        return subview(self, offsets, sizes, strides, _semantic=_semantic)

    @builtin
    def to_tensor(
        self, writable: bool = True, target_shape: Any = None, _semantic: Any = None
    ) -> core.tensor:
        return to_tensor(self, writable, target_shape, _semantic=_semantic)


def _convert(builder: Builder, name: str, source: Any, type_: buffer_type) -> buffer:
    return buffer(builder.value(name, [source.handle], type_.to_ir(builder)), type_)


def _in_space(builder: Builder, source: buffer, space: address_space | None) -> buffer:
    if source.space == space:
        return source
    return _convert(builder, "memref.memory_space_cast", source, replace(source.type, space=space))


@builtin
def alloc(
    etype: core.dtype,
    shape: Sequence[int],
    _address_space: address_space | None = None,
    is_mem_unique: bool = False,
    _semantic: Any = None,
) -> buffer:
    if etype == core.int1:
        raise TypeError("Unsupported alloc int1 type")
    builder, type_ = _semantic.builder, buffer_type(etype, tuple(shape), _address_space)
    handle = builder.emit_groups("memref.alloc", [[], []], [type_.to_ir(builder)]).results[0]
    if is_mem_unique:
        builder.mark(handle, "mem_unique")
    builder.mark(handle, "effects", ["write", "read"])
    return buffer(handle, type_)


@builtin
def to_buffer(
    tensor: core.tensor,
    space: address_space | None = None,
    bind_buffer: buffer | None = None,
    _semantic: Any = None,
) -> buffer:
    """The tile's storage. With `bind_buffer`, that buffer becomes its storage."""
    builder = _semantic.builder
    if not tensor.type.is_block():
        raise TypeError("scalar type cannot be converted to buffer")
    if bind_buffer is None:
        type_ = buffer_type(tensor.dtype, tensor.handle.type.shape)
        return _in_space(
            builder, _convert(builder, "bufferization.to_buffer", tensor, type_), space
        )
    if not isinstance(bind_buffer, buffer):
        raise ValueError("bind_buffer must be a buffer or None")
    keys = attributes.from_python(["bind_buffer"])
    builder.emit("annotation.mark", [tensor.handle, bind_buffer.handle], keys=keys)
    return bind_buffer


@builtin
def to_tensor(
    memref: buffer,
    writable: bool = True,
    target_shape: Sequence[int] | None = None,
    _semantic: Any = None,
) -> core.tensor:
    builder = _semantic.builder
    if not isinstance(memref, buffer):
        raise TypeError("memref must be bl.buffer")
    if target_shape:
        if list(target_shape) == memref.shape:
            raise ValueError("target shape is the same as source shape")
        reshaped = buffer_type(memref.dtype, tuple(target_shape), memref.space)
        memref = _convert(builder, "hivm.hir.convert_layout", memref, reshaped)

    flags = dict.fromkeys(["restrict", "writable"] if writable else ["restrict"], attributes.UNIT)
    source, type_ = _in_space(builder, memref, None), core.block_type(memref.dtype, memref.shape)
    handle = builder.value(
        "bufferization.to_tensor", [source.handle], type_.to_ir(builder), **flags
    )
    return core.tensor(handle, type_)


def _check_alignment(
    source: buffer, layout: Sequence[int], offsets: Sequence[Any], strides: Sequence[int], rows: int
) -> None:
    """A view must start on a 32-byte block, and so must its second row."""
    if any(isinstance(offset, core.tensor) for offset in offsets):
        return
    if min(offsets) < 0:
        raise ValueError(f"Offset value must be non-negative, got {min(offsets)}")
    first = sum(offset * step for offset, step in zip(offsets, layout, strict=True))
    starts = [first, first + layout[-2]] if rows > 1 else [first]
    bits = source.dtype.primitive_bitwidth
    if set(strides) != {1} or any(start * bits % _BLOCK_BITS for start in starts):
        raise TypeError("all strides should be 1 and the offset value should be 32-bytes aligned.")


@builtin
def subview(
    src: buffer,
    offsets: Sequence[Any],
    sizes: Sequence[int],
    strides: Sequence[int],
    _semantic: Any = None,
) -> buffer:
    rank, builder = len(src.shape), _semantic.builder
    require_rank(rank, offsets=offsets, sizes=sizes, strides=strides)
    if not all(isinstance(number, int) for number in [*sizes, *strides]):
        raise TypeError("sizes and strides must be constexpr")
    layout = src.strides or [math.prod(src.shape[axis + 1 :]) for axis in range(rank)]
    _check_alignment(src, layout, offsets, strides, rows=sizes[-2] if rank > 1 else 1)

    steps = tuple(outer * inner for outer, inner in zip(layout, strides, strict=True))
    type_ = buffer_type(src.dtype, tuple(sizes), src.space, steps)
    op = builder.emit_groups(
        "memref.subview",
        [[src.handle], as_indices(_semantic, offsets), [], []],
        [type_.to_ir(builder)],
        static_offsets=attributes.array([attributes.DYNAMIC] * rank, types.I64),
        static_sizes=attributes.array(sizes, types.I64),
        static_strides=attributes.array(strides, types.I64),
    )
    return buffer(op.results[0], type_)
