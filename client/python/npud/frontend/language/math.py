"""`tl.math` as the fork has it: for floats of every width."""

import math
from collections.abc import Callable
from typing import Any

from triton.language import core
from triton.language.core import tensor as Tensor

from npud.frontend.language.builtin import builtin, require_dtype

_FLOATS = ("bf16", "fp16", "fp32", "fp8e4nv", "fp8e5", "fp64")

# Each name in tl.math, and the builder's name for its op.
_UNARY_OPS = {
    **{name: name for name in ("exp", "exp2", "log", "log2", "cos", "sin", "erf", "floor")},
    **{"sqrt": "sqrt", "rsqrt": "rsqrt", "sqrt_rn": "precise_sqrt"},
}


def _unary(name: str, op: str) -> Callable[..., Tensor]:
    def function(x: Any, _semantic: Any = None) -> Tensor:
        if isinstance(x, Tensor):
            require_dtype(x, _FLOATS)
        x = _semantic.to_tensor(x)
        return Tensor(getattr(_semantic.builder, f"create_{op}")(x.handle), x.type)

    function.__name__ = name
    return builtin(function)


UNARY_FUNCTIONS = {name: _unary(name, op) for name, op in _UNARY_OPS.items()}


@builtin
def div_rn(x: Any, y: Any, _semantic: Any = None) -> Tensor:
    for operand in (x, y):
        if isinstance(operand, Tensor):
            require_dtype(operand, _FLOATS)
    x, y = core.binary_op_type_legalization(
        _semantic.to_tensor(x), _semantic.to_tensor(y), _semantic
    )
    return Tensor(_semantic.builder.create_precise_divf(x.handle, y.handle), x.type)


@builtin
def ceil(x: Any, _semantic: Any = None) -> Tensor:
    x = _semantic.to_tensor(x)
    if x.dtype.is_int():
        return x
    require_dtype(x, _FLOATS)
    return Tensor(_semantic.builder.create_ceil(x.handle), x.type)


@builtin
def cdiv(x: Any, div: Any, _semantic: Any = None) -> Any:
    """Takes floats too, and gives a constexpr for two of them."""
    operands = (x, div)
    if any(e.dtype.is_bool() if isinstance(e, Tensor) else isinstance(e, bool) for e in operands):
        raise ValueError("cdiv does not support boolean type")
    if not any(isinstance(operand, Tensor) for operand in operands):
        is_exact = all(isinstance(operand, int) for operand in operands)
        return core.constexpr(-(-x // div) if is_exact else math.ceil(x / div))

    x, div = _semantic.to_tensor(x), _semantic.to_tensor(div)
    if x.dtype.is_int() and div.dtype.is_int():
        return _semantic.floordiv(_semantic.add(x, _semantic.sub(div, 1, False), False), div)
    return _semantic.cast(ceil(_semantic.truediv(x, div), _semantic=_semantic), x.dtype)
