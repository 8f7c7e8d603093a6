"""Transfers between global memory and UB at the places that an index tile gives."""

from collections.abc import Sequence
from typing import Any

from triton.language import core
from triton.language.core import tensor as Tensor

from npud.frontend.ir import attributes, types
from npud.frontend.ir.nodes import Value
from npud.frontend.language.builtin import as_indices, builtin, require_rank

_MAX_RANK = 5


def _check(pointer: Tensor, index: Tensor, rank: int, dim: int, axes: int) -> None:
    """`dim` may be any of the first `axes` axes."""
    if not index.dtype.is_int():
        raise TypeError("index must be an integer tensor")
    if not pointer.dtype.element_ty.is_floating():
        raise ValueError(f"Expected dtype fp16/fp32/bf16, but got {pointer.dtype.element_ty}")
    if not 1 <= rank <= _MAX_RANK:
        raise ValueError(f"the rank must be from 1 to {_MAX_RANK}, not {rank}")
    if not isinstance(dim, int) or not 0 <= dim < axes:
        raise ValueError(f"dim must be a constexpr with 0 <= dim < {axes}, not {dim}")


def _scalars(semantic: Any, numbers: Sequence[Any], dtype: core.dtype) -> list[Value]:
    return [semantic.make_scalar(number, dtype).handle for number in numbers]


def _element_addressing(
    pointer: Tensor,
    index: Tensor,
    bound: int,
    dim: int,
    strides: Sequence[Any],
    ends: Sequence[Any],
    starts: Sequence[Any],
    semantic: Any,
) -> list[list[Value]]:
    """The groups of operands that the gather and the scatter share."""
    rank = len(index.shape)
    _check(pointer, index, rank, dim, rank)
    require_rank(rank, stride=strides, end_offset=ends, start_offset=starts)
    return [
        [index.handle],
        _scalars(semantic, [bound], core.int64),
        _scalars(semantic, [dim], core.int32),
        _scalars(semantic, strides, core.int64),
        _scalars(semantic, ends, core.int32),
        _scalars(semantic, starts, core.int32),
    ]


@builtin
def gather_out_to_ub(
    src: Tensor,
    index: Tensor,
    index_boundary: int,
    dim: int,
    src_stride: Sequence[Any],
    end_offset: Sequence[Any],
    start_offset: Sequence[Any],
    other: Any = None,
    _semantic: Any = None,
) -> Tensor:
    """Like torch.gather, from global memory. An index past the boundary gives `other`."""
    groups = _element_addressing(
        src, index, index_boundary, dim, src_stride, end_offset, start_offset, _semantic
    )
    element, builder = src.dtype.element_ty, _semantic.builder
    fill = [] if other is None else _scalars(_semantic, [other], element)
    result = index.type.with_element_ty(element)
    groups = [[src.handle], *groups, fill]
    op = builder.emit_groups("ascend.gather_out_to_ub", groups, [result.to_ir(builder)])
    return Tensor(op.results[0], result)


@builtin
def scatter_ub_to_out(
    ptr: Tensor,
    value: Any,
    index: Tensor,
    index_boundary: int,
    dim: int,
    dst_stride: Sequence[Any],
    end_offset: Sequence[Any],
    start_offset: Sequence[Any],
    _semantic: Any = None,
) -> None:
    """Like torch.scatter, into global memory. An index past the boundary stores nothing."""
    groups = _element_addressing(
        ptr, index, index_boundary, dim, dst_stride, end_offset, start_offset, _semantic
    )
    if not (isinstance(value, Tensor) and value.type.is_block()):
        value = _semantic.full(index.shape, value, ptr.dtype.element_ty)
    operands = [operand for group in groups for operand in group]
    _semantic.builder.emit("ascend.scatter_ub_to_out", [ptr.handle, value.handle, *operands])


@builtin
def index_put(
    ptr: Tensor,
    index: Tensor,
    value: Tensor,
    dim: int,
    index_boundary: int,
    end_offset: Sequence[Any],
    start_offset: Sequence[Any],
    dst_stride: Sequence[Any],
    _semantic: Any = None,
) -> None:
    """Stores slice i of `value` at `index[i]` along `dim`, which cannot be the last axis."""
    rank = len(value.shape)
    _check(ptr, index, rank, dim, rank - 1)
    require_rank(rank, end_offset=end_offset, start_offset=start_offset, dst_stride=dst_stride)
    if index.type.numel != value.type.shape[dim]:
        raise ValueError(f"index.numel must equal value.shape[dim], which is {value.shape[dim]}")
    if len(index.shape) != 1:
        index = _semantic.reshape(index, [index.type.numel], False)
    offset_type = core.int64 if index.dtype.is_int64() else core.int32
    operands = [
        *(each.handle for each in (ptr, index, value)),
        *_scalars(_semantic, [dim], core.int32),
        *_scalars(_semantic, [index_boundary], core.int64),
        *_scalars(_semantic, [*end_offset, *start_offset, *dst_stride], offset_type),
    ]
    _semantic.builder.emit("ascend.index_put", operands)


@builtin
def index_select_simd(
    src: Tensor,
    dim: int,
    index: Tensor,
    src_shape: Sequence[Any],
    src_offset: Sequence[Any],
    read_shape: Sequence[int],
    _semantic: Any = None,
) -> Tensor:
    """Like torch.index_select, over a window of the other axes. `dim` cannot be the last axis."""
    rank, builder = len(src_shape), _semantic.builder
    require_rank(rank, src_offset=src_offset, read_shape=read_shape)
    if len(index.shape) != 1:
        raise ValueError(f"index must be a 1D tensor, got {len(index.shape)}D")
    if not 0 <= dim < rank - 1:
        raise ValueError(f"dim must satisfy 0 <= dim < {rank - 1}, not {dim}")
    shape = [*read_shape[:dim], index.shape[0], *read_shape[dim + 1 :]]
    result = core.block_type(src.dtype.element_ty, shape)
    window = as_indices(_semantic, src_shape), as_indices(_semantic, src_offset)
    op = builder.emit_groups(
        "ascend.index_select_simd",
        [[src.handle], [index.handle], *window],
        [result.to_ir(builder)],
        dim=attributes.integer(dim),
        read_shape=attributes.array(read_shape, types.I32),
    )
    return Tensor(op.results[0], result)
