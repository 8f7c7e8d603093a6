"""Slices, single elements, sorting and flipping, for tiles of any size."""

from collections.abc import Sequence
from typing import Any

from triton.language import core
from triton.language.core import tensor as Tensor

from npud.frontend.ir import attributes, types
from npud.frontend.language.builtin import as_indices, builtin, require_rank

_SORTABLE = ("int8", "int16", "int32", "int64", "bf16", "fp16", "fp32", "fp8e4nv", "fp8e5")


def _rank(tile: Tensor) -> int:
    if not tile.type.is_block():
        raise ValueError(f"expected a tile, but got a scalar of type {tile.type}")
    return len(tile.shape)


def _slice_op(
    name: str,
    tiles: Sequence[Tensor],
    result: core.block_type,
    offsets: Sequence[Any],
    sizes: Sequence[int],
    strides: Sequence[int],
    semantic: Any,
) -> Tensor:
    rank, builder = _rank(tiles[-1]), semantic.builder
    require_rank(rank, offsets=offsets, sizes=sizes, strides=strides)
    if not all(isinstance(stride, int) and stride >= 0 for stride in strides):
        raise ValueError("strides must be constexpr, and not negative")
    starts = as_indices(semantic, offsets)
    steps = [builder.constant(stride, types.INDEX) for stride in strides]
    from_operands = attributes.array([attributes.DYNAMIC] * rank, types.I64)
    op = builder.emit_groups(
        name,
        [*([tile.handle] for tile in tiles), starts, [], steps],
        [result.to_ir(builder)],
        static_offsets=from_operands,
        static_sizes=attributes.array(sizes, types.I64),
        static_strides=from_operands,
    )
    return Tensor(op.results[0], result)


@builtin
def extract_slice(
    ful: Tensor,
    offsets: Sequence[Any],
    sizes: Sequence[int],
    strides: Sequence[int],
    _semantic: Any = None,
) -> Tensor:
    """The tile of shape `sizes` whose element i is `ful[offsets + i * strides]`."""
    result = core.block_type(ful.dtype, sizes)
    return _slice_op("tensor.extract_slice", [ful], result, offsets, sizes, strides, _semantic)


@builtin
def insert_slice(
    ful: Tensor,
    sub: Tensor,
    offsets: Sequence[Any],
    sizes: Sequence[int],
    strides: Sequence[int],
    _semantic: Any = None,
) -> Tensor:
    """A copy of `ful` with `sub` in the place that `extract_slice` would read."""
    if sub.type != core.block_type(ful.dtype, sizes):
        raise ValueError(f"sub must be {sizes} of {ful.dtype}, but is {sub.type}")
    return _slice_op(
        "tensor.insert_slice", [sub, ful], ful.type, offsets, sizes, strides, _semantic
    )


@builtin
def get_element(src: Tensor, indice: Sequence[Any], _semantic: Any = None) -> Tensor:
    require_rank(_rank(src), indice=indice)
    operands = [src.handle, *as_indices(_semantic, indice)]
    element = _semantic.builder.value("tensor.extract", operands, src.handle.type.element)
    return Tensor(element, src.dtype)


def _along_axis(name: str, tile: Tensor, dim: int, semantic: Any, **properties: str) -> Tensor:
    rank = _rank(tile)
    if not isinstance(dim, int) or not -rank <= dim < rank:
        raise ValueError(f"{name} got invalid dim={dim} for a tile of rank {rank}")
    properties["dim"] = attributes.integer(dim % rank, types.I64)
    result = semantic.builder.value(name, [tile.handle], tile.handle.type, **properties)
    return Tensor(result, tile.type)


@builtin
def flip(ptr: Tensor, dim: int = -1, _semantic: Any = None) -> Tensor:
    return _along_axis("ascend.flip", ptr, dim, _semantic)


@builtin
def sort(ptr: Tensor, dim: int = -1, descending: bool = False, _semantic: Any = None) -> Tensor:
    if ptr.dtype.name not in _SORTABLE:
        raise TypeError(f"ascend.sort only supports {', '.join(_SORTABLE)}, but got {ptr.dtype}")
    if dim not in (-1, _rank(ptr) - 1):
        raise ValueError(f"ascend.sort only supports the last dimension, but got dim={dim}")
    order = attributes.boolean(descending)
    return _along_axis("ascend.sort", ptr, dim, _semantic, descending=order)
