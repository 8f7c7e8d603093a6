"""Notes what a toolchain may refuse, or compute otherwise, where only the source shows it.

The names are those of lib/soc/construct_table.h. A note goes into the IR whatever the toolchain,
and the daemon decides what follows from it, so a recording gives each toolchain's own verdict.
"""

import inspect
import os
from collections.abc import Mapping, Sequence
from typing import Any

import triton.language as tl
from triton.language import core

from npud.frontend.ir import attributes, types
from npud.frontend.ir.builder import Builder

_TRITONS_LIBRARY = os.path.dirname(tl.__file__) + os.sep
CUDA_LIBDEVICE = "triton.language.extra.cuda.libdevice"

# What Triton has added since 3.2: whole functions, and parameters of older ones.
_LATER_FUNCTIONS = ("bitonic_merge", "item", "map_elementwise", "mul", "reduce_or", "sub")
_LATER_PARAMETERS = {
    "cumsum": ("dtype",),
    "device_assert": ("mask",),
    "histogram": ("mask",),
    "make_tensor_descriptor": ("padding_option",),
    "ravel": ("can_reorder",),
    "softmax": ("dim", "keep_dims"),
    "sum": ("dtype",),
}

# By identity, because a tensor's methods are wrappers that do not keep their functions' names.
_NAMES = {
    id(getattr(owner, name)): name
    for name in (*_LATER_FUNCTIONS, *_LATER_PARAMETERS, "to", "umulhi", "div_rn")
    for owner in (tl, core.tensor)
    if hasattr(owner, name)
}


def note(builder: Builder, construct: str, detail: str | None = None) -> None:
    """Only the user's own lines count: triton-ascend has its own versions of Triton's helpers."""
    file = builder.location.file
    if not file or file.startswith(_TRITONS_LIBRARY):
        return
    carrier = builder.constant(0, types.I32)
    carrier.set_attr("npud.construct", attributes.string(construct))
    if detail:
        carrier.set_attr("npud.detail", attributes.string(detail))


def note_call(
    builder: Builder, callee: Any, arguments: Sequence[Any], keywords: Mapping[str, Any]
) -> None:
    """A method's arguments include its tensor."""
    name = _NAMES.get(id(callee), "")
    tensors = [each for each in (*arguments, *keywords.values()) if isinstance(each, core.tensor)]
    if getattr(callee, "__module__", None) == CUDA_LIBDEVICE:
        note(builder, "cuda-libdevice", f"`{callee.__name__}`")
    elif name in _LATER_FUNCTIONS:
        note(builder, "later-triton", f"`{name}`")
    elif name in _LATER_PARAMETERS:
        function = getattr(tl, name)
        parameters = inspect.signature(getattr(function, "fn", function)).parameters
        given = [*list(parameters)[: len(arguments)], *keywords]
        for parameter in _LATER_PARAMETERS[name]:
            if parameter in given:
                note(builder, "later-triton", f"`{parameter}` of `tl.{name}`")
    elif name == "to" and "overflow_mode" in keywords:
        note(builder, "overflow-mode-in-to")
    elif name == "umulhi" and any(each.dtype.primitive_bitwidth == 64 for each in tensors):
        note(builder, "wide-umulhi")
    elif name == "div_rn" and tensors and not any(each.type.is_block() for each in tensors):
        note(builder, "scalar-div-rn")
