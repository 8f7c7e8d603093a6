"""Marks that tell the compiler something about a value."""

from typing import Any

from triton.language import core

from npud.frontend.language.builtin import builtin


@builtin
def compile_hint(
    ptr: core.tensor, hint_name: str, hint_val: Any = None, _semantic: Any = None
) -> None:
    if not isinstance(hint_name, str):
        raise TypeError(f"hint name: {hint_name} is not string")
    # As in the fork, zero and an empty list leave the bare name.
    value = hint_val if isinstance(hint_val, bool) else hint_val or None
    _semantic.builder.mark(ptr.handle, hint_name, value)


@builtin
def multibuffer(src: core.tensor, size: int, _semantic: Any = None) -> None:
    if size != 2:
        raise ValueError(f"multibuffer supports only a size of 2, not {size}")
    _semantic.builder.mark(src.handle, "hivm.multi_buffer", size)
