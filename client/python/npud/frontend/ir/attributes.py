"""Attributes, kept as the text that they print as."""

import ctypes
import math
from collections.abc import Iterable
from typing import SupportsIndex

from npud.frontend.ir.types import BF16, F16, F32, F64, I1, I32, Type

UNIT = ""

# Marks an offset or a stride that an operand gives.
DYNAMIC = -(2**63)

# Widths of the exponent and the fraction. MLIR spells infinities and NaN only as bits.
_FLOAT_FORMATS = {F16: (5, 10), BF16: (8, 7), F32: (8, 23), F64: (11, 52)}


def boolean(value: object) -> str:
    return "true" if value else "false"


def integer(value: SupportsIndex, type_: Type = I32) -> str:
    number = int(value)
    if type_ == I1:
        return boolean(number)
    if type_.is_integer:
        half = 1 << (type_.integer_width - 1)
        number = (number + half) % (2 * half) - half
    return f"{number} : {type_}"


def floating(value: float, type_: Type) -> str:
    if type_ != F64:
        value = ctypes.c_float(value).value
    if math.isfinite(value):
        digits, marker, exponent = repr(value).partition("e")
        return f"{digits}{'' if '.' in digits else '.0'}{marker}{exponent} : {type_}"

    exponent_width, fraction_width = _FLOAT_FORMATS[type_]
    bits = ((1 << exponent_width) - 1) << fraction_width
    if math.isnan(value):
        bits |= 1 << (fraction_width - 1)
    elif value < 0:
        bits |= 1 << (exponent_width + fraction_width)
    return f"0x{bits:X} : {type_}"


def string(text: str) -> str:
    escaped = "".join(
        chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}"
        for byte in text.encode(errors="surrogateescape")
    )
    return f'"{escaped}"'


def array(values: Iterable[SupportsIndex], type_: Type = I32) -> str:
    items = ", ".join(str(int(value)) for value in values)
    return f"array<{type_}: {items}>" if items else f"array<{type_}>"


def list_of(items: Iterable[str]) -> str:
    return f"[{', '.join(items)}]"


def from_python(value: object) -> str:
    """The attribute for a value that a kernel gave to a hint or a scope."""
    if value is None:
        return UNIT
    if isinstance(value, bool):
        return boolean(value)
    if isinstance(value, int):
        return integer(value)
    if isinstance(value, str):
        return string(value)
    if isinstance(value, list):
        return list_of(string(item) if isinstance(item, str) else str(int(item)) for item in value)
    raise ValueError(f"Unsupported hint value type: {type(value)}")
