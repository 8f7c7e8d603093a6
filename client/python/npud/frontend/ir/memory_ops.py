"""Loads, stores and atomics, through pointers, block pointers and descriptors."""

from collections.abc import Sequence
from typing import SupportsIndex

from npud.frontend.ir import attributes, types
from npud.frontend.ir.attributes import integer
from npud.frontend.ir.cursor import Cursor
from npud.frontend.ir.nodes import Value
from npud.frontend.ir.types import Type

# A member of one of Triton's enumerations. Generic syntax gives its number.
Choice = SupportsIndex


def _caching(cache: Choice, evict: Choice) -> dict[str, str]:
    return {"cache": integer(cache), "evict": integer(evict)}


def _ordering(semantic: Choice, scope: Choice) -> dict[str, str]:
    return {"sem": integer(semantic), "scope": integer(scope)}


class MemoryOps(Cursor):
    def _load(
        self, pointer: Value, mask: Value | None, other: Value | None, **properties: str
    ) -> Value:
        pointee = pointer.type.element.pointee
        type_ = pointee if pointee.shape else pointer.type.with_element(pointee)
        groups = [pointer], [mask], [other]
        return self.emit_groups("tt.load", groups, [type_], **properties).results[0]

    def create_load(self, pointer: Value, cache: Choice, evict: Choice, volatile: bool) -> Value:
        return self.create_masked_load(pointer, None, None, cache, evict, volatile)

    def create_masked_load(
        self,
        pointer: Value,
        mask: Value | None,
        other: Value | None,
        cache: Choice,
        evict: Choice,
        volatile: bool,
    ) -> Value:
        is_volatile = attributes.boolean(volatile)
        return self._load(pointer, mask, other, isVolatile=is_volatile, **_caching(cache, evict))

    def create_tensor_pointer_load(
        self,
        pointer: Value,
        checked_axes: Sequence[int],
        padding: Choice | None,
        cache: Choice,
        evict: Choice,
        volatile: bool,
    ) -> Value:
        properties = _caching(cache, evict)
        properties["boundaryCheck"] = attributes.array(checked_axes)
        properties["isVolatile"] = attributes.boolean(volatile)
        if padding is not None:
            properties["padding"] = integer(padding)
        return self._load(pointer, None, None, **properties)

    def create_store(self, pointer: Value, value: Value, cache: Choice, evict: Choice) -> None:
        self.emit("tt.store", [pointer, value], **_caching(cache, evict))

    def create_masked_store(
        self, pointer: Value, value: Value, mask: Value, cache: Choice, evict: Choice
    ) -> None:
        self.emit("tt.store", [pointer, value, mask], **_caching(cache, evict))

    def create_tensor_pointer_store(
        self,
        pointer: Value,
        value: Value,
        checked_axes: Sequence[int],
        cache: Choice,
        evict: Choice,
    ) -> None:
        checked = attributes.array(checked_axes)
        self.emit("tt.store", [pointer, value], boundaryCheck=checked, **_caching(cache, evict))

    def create_atomic_cas(
        self, pointer: Value, expected: Value, value: Value, semantic: Choice, scope: Choice
    ) -> Value:
        type_ = pointer.type.with_element(pointer.type.element.pointee)
        operands = [pointer, expected, value]
        return self.value("tt.atomic_cas", operands, type_, **_ordering(semantic, scope))

    def create_atomic_rmw(
        self,
        kind: Choice,
        pointer: Value,
        value: Value,
        mask: Value,
        semantic: Choice,
        scope: Choice,
    ) -> Value:
        properties = {"atomic_rmw_op": integer(kind), **_ordering(semantic, scope)}
        return self.value("tt.atomic_rmw", [pointer, value, mask], value.type, **properties)

    def create_make_block_ptr(
        self,
        base: Value,
        shape: Sequence[Value],
        strides: Sequence[Value],
        offsets: Sequence[Value],
        block_shape: Sequence[int],
        order: Sequence[int],
    ) -> Value:
        type_ = types.pointer(types.tensor(base.type.pointee, block_shape))
        operands = [base, *shape, *strides, *offsets]
        return self.value("tt.make_tensor_ptr", operands, type_, order=attributes.array(order))

    def create_advance(self, pointer: Value, offsets: Sequence[Value]) -> Value:
        return self.value("tt.advance", [pointer, *offsets], pointer.type)

    def create_make_tensor_descriptor(
        self,
        base: Value,
        shape: Sequence[Value],
        strides: Sequence[Value],
        block_shape: Sequence[int],
        is_signed: bool,
        padding: Choice,
    ) -> Value:
        type_ = types.descriptor(types.tensor(base.type.pointee, block_shape), is_signed)
        operands = [base, *shape, *strides]
        return self.value("tt.make_tensor_descriptor", operands, type_, padding=integer(padding))

    def create_descriptor_load(
        self, descriptor: Value, offsets: Sequence[Value], cache: Choice, evict: Choice
    ) -> Value:
        operands, type_ = [descriptor, *offsets], descriptor.type.pointee
        return self.value("tt.descriptor_load", operands, type_, **_caching(cache, evict))

    def create_descriptor_store(
        self, descriptor: Value, value: Value, offsets: Sequence[Value]
    ) -> None:
        self.emit("tt.descriptor_store", [descriptor, value, *offsets])

    def create_descriptor_reduce(
        self, kind: Choice, descriptor: Value, value: Value, offsets: Sequence[Value]
    ) -> None:
        self.emit("tt.descriptor_reduce", [descriptor, value, *offsets], kind=integer(kind))

    def create_descriptor_gather(
        self, descriptor: Value, rows: Value, column: Value, type_: Type
    ) -> Value:
        return self.value("tt.descriptor_gather", [descriptor, rows, column], type_)

    def create_descriptor_scatter(
        self, descriptor: Value, value: Value, rows: Value, column: Value
    ) -> None:
        self.emit("tt.descriptor_scatter", [descriptor, rows, column, value])
