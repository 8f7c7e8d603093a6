"""IR types. Two are equal when they print alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import SupportsIndex


@dataclass(frozen=True)
class Type:
    text: str
    shape: tuple[int, ...] = field(default=(), compare=False)
    # What a tensor or buffer holds, or what a pointer or descriptor leads to.
    inner: "Type | None" = field(default=None, compare=False)

    def __str__(self) -> str:
        return self.text

    @property
    def element(self) -> "Type":
        return self.inner if self.shape and self.inner else self

    @property
    def pointee(self) -> "Type":
        if self.shape or self.inner is None:
            raise TypeError(f"expected a pointer, but got {self}")
        return self.inner

    @property
    def is_integer(self) -> bool:
        return self.text[0] == "i" and self.text[1:].isdigit()

    @property
    def integer_width(self) -> int:
        if not self.element.is_integer:
            raise TypeError(f"expected an integer, but got {self}")
        return int(self.element.text[1:])

    def with_element(self, element: "Type") -> "Type":
        return tensor(element, self.shape)

    def with_shape(self, shape: Iterable[SupportsIndex]) -> "Type":
        return tensor(self.element, shape)


@dataclass(frozen=True)
class FunctionType:
    inputs: Sequence[Type]
    results: Sequence[Type]

    def __str__(self) -> str:
        results = ", ".join(map(str, self.results))
        if len(self.results) != 1:
            results = f"({results})"
        return f"({', '.join(map(str, self.inputs))}) -> {results}"


I1, I8, I16, I32, I64 = (Type(f"i{width}") for width in (1, 8, 16, 32, 64))
F16, BF16, F32, F64 = (Type(name) for name in ("f16", "bf16", "f32", "f64"))
INDEX = Type("index")

GLOBAL_ADDRESS_SPACE = 1


def _extents(shape: Sequence[int]) -> str:
    return "".join(f"{extent}x" for extent in shape)


def tensor(element: Type, shape: Iterable[SupportsIndex]) -> Type:
    """A tile, or the element itself if the shape is empty."""
    extents = tuple(map(int, shape))
    return Type(f"tensor<{_extents(extents)}{element}>", extents, element) if extents else element


def pointer(pointee: Type, address_space: int = GLOBAL_ADDRESS_SPACE) -> Type:
    space = "" if address_space == GLOBAL_ADDRESS_SPACE else f", {address_space}"
    return Type(f"!tt.ptr<{pointee}{space}>", inner=pointee)


def descriptor(block: Type, is_signed: bool) -> Type:
    """Its text gives integers a sign, which the tiles loaded through it lack."""
    named = block
    if block.element.is_integer:
        named = block.with_element(Type(f"{'s' if is_signed else 'u'}{block.element}"))
    return Type(f"!tt.tensordesc<{named}>", inner=block)


def memref(element: Type, shape: Sequence[int], strides: Sequence[int], space: str | None) -> Type:
    parts = [f"{_extents(shape)}{element}"]
    if strides:
        parts.append(f"strided<{list(strides)}, offset: ?>")
    if space:
        parts.append(space)
    return Type(f"memref<{', '.join(parts)}>", tuple(shape), element)
