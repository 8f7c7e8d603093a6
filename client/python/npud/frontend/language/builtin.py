"""Tools for writing functions that kernels call."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

from triton.language import core

from npud.frontend.ir.builder import Builder
from npud.frontend.ir.nodes import Value

Function = TypeVar("Function", bound=Callable[..., Any])

# Set on the int8 tile that loading bools gives.
WAS_BOOL = "was_bool_to_int8"


def plain(value: Any) -> Any:
    """The Python value inside a constexpr, and a list for any kind of sequence."""
    if isinstance(value, core.constexpr):
        return plain(value.value)
    if isinstance(value, (list, tuple, core.tuple)):
        return [plain(item) for item in value]
    return value


def builtin(function: Function) -> Function:
    """Lets NPU kernels call the function, which receives its arguments as `plain` values."""

    @functools.wraps(function)
    def call(*args: Any, **keywords: Any) -> Any:
        semantic = keywords.get("_semantic")
        if semantic is None:
            raise ValueError(f"{function.__name__} can be called only inside @triton.jit functions")
        if not isinstance(semantic.builder, Builder):
            raise ValueError(f"{function.__name__} is for Ascend NPUs, and the target is not one")
        return function(*map(plain, args), **{name: plain(v) for name, v in keywords.items()})

    setattr(call, core.TRITON_BUILTIN, True)
    return cast(Function, call)


def is_builtin(function: object) -> bool:
    return bool(core.is_builtin(function))


def was_bool(value: object) -> bool:
    return hasattr(value, WAS_BOOL)


def require_dtype(tile: core.tensor, names: Sequence[str]) -> None:
    name = "int1" if was_bool(tile) else tile.dtype.name
    if name not in names:
        raise ValueError(f"Expected dtype {list(names)} but got {name}")


def require_rank(rank: int, **lists: Sequence[object]) -> None:
    for name, items in lists.items():
        if len(items) != rank:
            raise ValueError(
                f"{name} must have {rank} entries, one for each axis, not {len(items)}"
            )


def as_indices(semantic: Any, numbers: Sequence[Any]) -> list[Value]:
    return [semantic.builder.to_index(semantic.to_tensor(number).handle) for number in numbers]
