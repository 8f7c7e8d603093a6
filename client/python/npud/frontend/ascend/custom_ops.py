"""Custom ops are device binaries, which npud cannot run. A script may still declare them."""

from typing import Any, NoReturn

from triton.language import core

from npud.frontend.language.builtin import builtin


class int64(int):
    """An integer that a custom op receives in 64 bits."""

    type = core.int64


def register_custom_op(declaration: type) -> type:
    return declaration


@builtin
def custom(name: str, *args: Any, _semantic: Any = None, **keywords: Any) -> NoReturn:
    raise NotImplementedError(f"npud cannot run the custom op {name!r}: it needs a device binary")


custom_semantic = custom
