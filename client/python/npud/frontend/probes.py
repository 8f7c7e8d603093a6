"""Probes, which show a kernel's variables to a trace. lib/host/lower/probes.h gives their form.

A kernel that is launched has none. Its IR is built again, with them, when a trace is asked.
"""

import contextvars
import json
from collections.abc import Collection
from typing import Any

from triton.compiler import ASTSource
from triton.language import core

from npud.client.traces import EventKind
from npud.frontend import rebuild
from npud.frontend.ir import attributes

are_wanted = contextvars.ContextVar("probes_are_wanted", default=False)


def build_probed_ir(source: Any, metadata: Any) -> bytes | None:
    """None for a kernel that was given as IR."""
    if not isinstance(source, ASTSource):
        return None
    token = are_wanted.set(True)
    try:
        return str(rebuild.module_of(source, metadata)).encode()
    finally:
        are_wanted.reset(token)


def _emit(builder: Any, handle: Any, text: str, role: EventKind, is_unsigned: bool = False) -> None:
    builder.emit("annotation.mark", [handle]).attributes = {
        "npud.probe": attributes.string(text),
        "npud.role": attributes.integer(role.value),
        "npud.unsigned": attributes.boolean(is_unsigned),
    }


def show(generator: Any, name: str, role: EventKind, value: object = None) -> None:
    """Variables of Triton's own library, and those that hold no numbers, get no probe.

    A constexpr, such as the counter of a static_range, counts as a parameter.
    """
    if not are_wanted.get() or not generator.file_name or "triton/language/" in generator.file_name:
        return
    value = generator.lscope.get(name) if value is None else value
    if isinstance(value, core.constexpr) and role != EventKind.LOCAL:
        if isinstance(value.value, int | float) and not abs(value.value) >= 1 << 63:
            show(generator, name, EventKind.PARAMETER, generator.semantic.to_tensor(value.value))
    elif isinstance(value, core.tuple):
        for index, member in enumerate(value):
            show(generator, f"{name}[{index}]", role, member)
    elif isinstance(value, core.tensor) and not generator.visiting_arg_default_value:
        text = f"{generator.jit_fn.__name__}.{name}"
        _emit(generator.builder, value.handle, text, role, value.dtype.is_int_unsigned())


def add_breakpoint(generator: Any, counters: Collection[str]) -> None:
    """`counters` are those of the loops round it. Triton keeps a stand-in for any other's."""
    generator.module.has_breakpoints = True
    if not are_wanted.get():
        return
    constants = {}
    for name, value in generator.lscope.items():
        maker = getattr(getattr(value, "handle", None), "op", None)
        if isinstance(value, core.constexpr):
            constants[name] = value.value
        elif name in counters or not maker or maker.name != "ub.poison":
            show(generator, name, EventKind.LOCAL)
    note = json.dumps({"function": generator.jit_fn.__name__, "constants": constants}, default=str)
    _emit(generator.builder, generator.builder.get_int32(0), note, EventKind.BREAKPOINT)
