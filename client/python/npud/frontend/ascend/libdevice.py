"""The Ascend libdevice. Each function is a call into npud's math library."""

import importlib
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import triton.language as tl
from triton.language import core
from triton.language.core import tensor as Tensor

from npud.frontend import constructs
from npud.frontend.ascend import tiles
from npud.frontend.language.builtin import builtin, require_dtype


class _Entry(NamedTuple):
    symbols: Mapping[str, str]  # by the first operand's type
    through_fp32: tuple[str, ...] = ()  # further types, which have no symbol of their own
    operands: str = "f"  # a letter for each: f has the first one's type, i is an int32, n is either
    result: core.dtype | None = None  # if not the first operand's type


def _c_style(stem: str) -> dict[str, str]:
    return {"fp32": f"__hmf_{stem}f", "fp16": f"__hmf_{stem}Dh"}


def _suffixed(stem: str, *dtypes: str) -> dict[str, str]:
    return {dtype: f"__hmf_{stem}_{dtype}" for dtype in ("fp32", *dtypes)}


def _overloaded(stem: str) -> dict[str, str]:
    return dict.fromkeys(("fp32", "fp16", "bf16"), f"__hmf_{stem}")


_BF16 = ("bf16",)

FUNCTIONS = {
    **{name: _Entry(_c_style(name)) for name in ("log1p", "relu", "tan", "atan", "ilogb")},
    "reciprocal": _Entry(_c_style("recip")),
    "tanh": _Entry(_c_style("tanh"), _BF16),
    "ldexp": _Entry(_c_style("ldexp"), operands="fi"),
    "pow": _Entry({**_c_style("pow"), "bf16": "__hmf_powDb"}, operands="fn"),
    "round": _Entry({"fp32": "__hmf_roundf"}),
    "rint": _Entry(_overloaded("rint")),
    **{name: _Entry(_overloaded(name), result=core.int1) for name in ("isnan", "isinf")},
    **{
        name: _Entry(_suffixed(name, "fp16"), _BF16)
        for name in ("acos", "sinh", "cosh", "acosh", "asinh", "atanh", "expm1")
    },
    **{name: _Entry(_suffixed(name, "fp16"), _BF16, "ff") for name in ("atan2", "hypot")},
    "nextafter": _Entry(_suffixed("nextafter", "fp16", "bf16"), operands="ff"),
    "signbit": _Entry(_suffixed("signbit", "fp16"), result=core.int1),
    "cyl_bessel_i0": _Entry(_suffixed("cyl_bessel_i0"), ("fp16",)),
    **{
        name: _Entry(_suffixed(name))
        for name in ("asin", "erfinv", "lgamma", "log10", "nearbyint", "trunc")
    },
    "gamma": _Entry(_suffixed("tgamma")),
    **{name: _Entry(_suffixed(name), operands="ff") for name in ("copysign", "div_rz", "fmod")},
    "float_as_int": _Entry(_suffixed("float_as_int"), result=core.int32),
}

# The types in which the first release's cannot be called.
_EARLY_GAPS = {
    **dict.fromkeys(("rint", "atan2", "div_rz", "fmod"), ("fp32", "fp16", "bf16")),
    "tanh": _BF16,
}

# These are tl.math's own, some under a second name.
_FROM_TL_MATH = {
    **{name: name for name in ("exp", "exp2", "log", "log2", "cos", "sin", "erf", "abs", "fma")},
    **{name: name for name in ("sqrt", "sqrt_rn", "rsqrt", "div_rn", "fdiv", "floor", "ceil")},
    "umulhi": "umulhi",
    "fast_expf": "exp",
    "fast_dividef": "fdiv",
}


def _call(entry: _Entry, arguments: tuple[Any, ...], semantic: Any) -> Tensor:
    # A Python number takes the type of the tensor beside it.
    floats = [each for each, kind in zip(arguments, entry.operands, strict=True) if kind != "i"]
    first = semantic.to_tensor(
        next((each for each in floats if isinstance(each, Tensor)), floats[0])
    )
    require_dtype(first, [*entry.symbols, *entry.through_fp32])
    working = first.dtype if first.dtype.name in entry.symbols else core.float32

    operands = []
    for argument, kind in zip(arguments, entry.operands, strict=True):
        given, wanted = (first.dtype, working) if kind != "i" else (core.int32, core.int32)
        if isinstance(argument, Tensor):
            require_dtype(argument, [given.name, "int32"] if kind == "n" else [given.name])
            operands.append(semantic.cast(argument, wanted))
        else:
            operands.append(semantic.scalar_constant(argument, wanted))

    signature = tuple(operand.dtype for operand in operands)
    overloads = {signature: (entry.symbols[working.name], entry.result or working)}
    result = core.extern_elementwise("", "", operands, overloads, True, _semantic=semantic)
    return result if entry.result else semantic.cast(result, first.dtype)


def _function(name: str, gaps: tuple[str, ...] = ()) -> Callable[..., Tensor]:
    entry = FUNCTIONS[name]

    def function(*arguments: Any, _semantic: Any = None) -> Tensor:
        if len(arguments) != len(entry.operands):
            raise TypeError(f"{name} takes {len(entry.operands)} operands, not {len(arguments)}")
        dtype = getattr(arguments[0], "dtype", core.float32)
        if dtype.name in gaps:
            constructs.note(_semantic.builder, "early-libdevice", f"`{name}`")
        if dtype == core.float64:
            return __getattr__(name)(*arguments, _semantic=_semantic)
        return _call(entry, arguments, _semantic)

    function.__name__ = name
    return builtin(function)


_LIBRARY = {name: _function(name, _EARLY_GAPS.get(name, ())) for name in FUNCTIONS}
globals().update(_LIBRARY)
globals().update({name: getattr(tl.math, source) for name, source in _FROM_TL_MATH.items()})

flip = tiles.flip

# tl.math and the extension have these too, in every release.
math_atan2, math_tanh = _function("atan2"), _function("tanh")


@builtin
def isfinited(x: Tensor, _semantic: Any = None) -> Tensor:
    if not x.dtype.is_floating():
        raise ValueError(f"Expected dtype fp16/fp32/bf16, but got {x.dtype}")
    is_nan, is_infinite = (_LIBRARY[name](x, _semantic=_semantic) for name in ("isnan", "isinf"))
    return _semantic.not_(_semantic.or_(is_nan, is_infinite))


@builtin
def finitef(x: Tensor, _semantic: Any = None) -> Tensor:
    if not x.dtype.is_fp32():
        raise ValueError(f"finitef only supports float32, but got {x.dtype}")
    return isfinited(x, _semantic=_semantic)


def __getattr__(name: str) -> Callable[..., Tensor]:
    """Later releases of triton-ascend have the rest of Triton's libdevice."""
    portable = None
    if not name.startswith("_"):
        portable = getattr(importlib.import_module(constructs.CUDA_LIBDEVICE), name, None)
    if portable is None or not core.is_builtin(portable):
        raise AttributeError(f"libdevice has no function {name!r}")

    def function(*arguments: Any, _semantic: Any = None) -> Tensor:
        constructs.note(_semantic.builder, "later-libdevice", f"`{name}`")
        return portable(*arguments, _semantic=_semantic)

    function.__name__ = name
    return builtin(function)
