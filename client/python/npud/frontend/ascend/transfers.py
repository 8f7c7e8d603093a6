"""Moves between on-chip memories, which only the 950 family has."""

from typing import Any

from triton.language import core

from npud.frontend.ascend.buffers import buffer
from npud.frontend.ascend.enums import (
    FixpipeDMAMode,
    FixpipeDualDstMode,
    FixpipePreQuantMode,
    FixpipePreReluMode,
)
from npud.frontend.ascend.enums import ascend_address_space as Space
from npud.frontend.language.builtin import builtin


def _require_950(semantic: Any) -> None:
    if not semantic.is_950:
        raise RuntimeError("this feature is only supported on Ascend910_95")


def _copy(src: buffer, dst: buffer, destinations: list[Space], semantic: Any) -> None:
    _require_950(semantic)
    if not isinstance(src, buffer) or not isinstance(dst, buffer):
        raise TypeError("src and dst must be bl.buffer")
    if (src.shape, src.dtype) != (dst.shape, dst.dtype):
        raise TypeError("src and dst must have the same shape and type")
    if src.space != Space.UB:
        raise TypeError("src's AddressSpace must be UB")
    if dst.space not in destinations:
        raise TypeError(f"dst's AddressSpace must be {' or '.join(s.name for s in destinations)}")
    semantic.builder.emit("hivm.hir.copy", [src.handle, dst.handle])


@builtin
def copy(src: buffer, dst: buffer, _semantic: Any = None) -> None:
    _copy(src, dst, [Space.UB, Space.L1], _semantic)


@builtin
def copy_from_ub_to_l1(src: buffer, dst: buffer, _semantic: Any = None) -> None:
    _copy(src, dst, [Space.L1], _semantic)


def _check_fixpipe_shape(dst: buffer, mode: FixpipeDMAMode, dual: FixpipeDualDstMode) -> None:
    bits = dst.dtype.primitive_bitwidth
    if len(dst.shape) != 2 or bits not in (16, 32):
        return
    block = 256 // bits
    # Whether the rule applies, its name, and the axis with its alignment.
    rules = [
        (True, "", -1, block),
        (bits == 32 and mode != FixpipeDMAMode.NZ2ND, "non-NZ2ND ", -1, 16),
        (bits == 32 and dual == FixpipeDualDstMode.COLUMN_SPLIT, "Column split dual ", -1, 32),
        (mode == FixpipeDMAMode.NZ2DN, "NZ2DN ", 0, block),
    ]
    for applies, name, axis, alignment in rules:
        if applies and dst.shape[axis] % alignment:
            which = "last" if axis else "first"
            raise ValueError(f"{bits}b {name}Fixpipe {which} dim must be aligned to {alignment}")


@builtin
def fixpipe(
    src: core.tensor,
    dst: buffer,
    dma_mode: FixpipeDMAMode = FixpipeDMAMode.NZ2ND,
    dual_dst_mode: FixpipeDualDstMode = FixpipeDualDstMode.NO_DUAL,
    pre_quant_mode: FixpipePreQuantMode = FixpipePreQuantMode.NO_QUANT,
    pre_relu_mode: FixpipePreReluMode = FixpipePreReluMode.NO_RELU,
    _semantic: Any = None,
) -> None:
    """Moves a dot's result from L0C to a buffer in UB."""
    _require_950(_semantic)
    if not isinstance(src, core.tensor):
        raise TypeError("src is not of tensor type")
    if not isinstance(dst, buffer):
        raise TypeError("dst is not of buffer type")
    if dst.space != Space.UB:
        raise TypeError("dst must be located in the UB memory region")
    _check_fixpipe_shape(dst, dma_mode, dual_dst_mode)
    _semantic.builder.emit(
        "hivm.hir.fixpipe",
        [src.handle, dst.handle],
        dma_mode=f"#hivm.dma_mode<{dma_mode.value}>",
        dual_dst_mode=f"#hivm.fixpipe_dual_dst_mode<{dual_dst_mode.name}>",
        pre_quant=f"#hivm.fixpipe_pre_quant_mode<{pre_quant_mode.name}>",
        pre_relu=f"#hivm.fixpipe_pre_relu_mode<{pre_relu_mode.name}>",
    )
