"""MLIR's generic syntax but for constants, one op to a line."""

import functools
import re
from collections.abc import Mapping

from npud.frontend.ir.attributes import UNIT, string
from npud.frontend.ir.nodes import Block, Location, Operation, Value
from npud.frontend.ir.types import FunctionType

_BARE_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.$]*")

# Triton leaves the yield out of these when they carry nothing.
_YIELD_IS_IMPLIED = frozenset({"scf.for", "scf.if"})

_quoted = functools.lru_cache(maxsize=1024)(string)


def dictionary(entries: Mapping[str, str]) -> str:
    def entry(name: str, attribute: str) -> str:
        key = name if _BARE_NAME.fullmatch(name) else string(name)
        return key if attribute == UNIT else f"{key} = {attribute}"

    return "{" + ", ".join(entry(*item) for item in sorted(entries.items())) + "}"


def _location(location: Location) -> str:
    place = f"{_quoted(location.file)}:{location.line}:{location.column}"
    return f"loc({_quoted(location.name)}({place}))" if location.name else f"loc({place})"


class Printer:
    def __init__(self) -> None:
        self._lines: list[str] = []
        self._values: dict[Value, str] = {}
        self._labels: dict[Block, str] = {}

    def text(self, op: Operation) -> str:
        self._print_op(op, "")
        return "\n".join(self._lines) + "\n"

    def _value(self, value: Value) -> str:
        return self._values.setdefault(value, f"%{len(self._values)}")

    def _label(self, block: Block) -> str:
        return self._labels.setdefault(block, f"^bb{len(self._labels)}")

    def _name_parameters(self, entry: Block) -> None:
        """The members of a tuple share a name, so all but the first keep their numbers."""
        taken = set()
        for parameter in entry.arguments:
            name = parameter.location.name
            if name and name not in taken and _BARE_NAME.fullmatch(name):
                self._values[parameter] = f"%{name}"
                taken.add(name)

    def _print_op(self, op: Operation, indent: str) -> None:
        line = indent
        if op.results:
            line += ", ".join(map(self._value, op.results)) + " = "
        if op.name == "arith.constant" and not op.attributes:  # scripts search for this form
            self._lines.append(f"{line}{op.name} {op.properties['value']} {_location(op.location)}")
            return
        line += f'"{op.name}"({", ".join(map(self._value, op.operands))})'
        if op.successors:
            line += f"[{', '.join(map(self._label, op.successors))}]"
        if op.properties:
            line += f" <{dictionary(op.properties)}>"
        if op.name == "tt.func":
            self._name_parameters(op.get_body(0))
        for index, region in enumerate(op.regions):
            self._lines.append(f"{indent}}}, {{" if index else f"{line} ({{")
            for position, block in enumerate(region.blocks):
                self._print_block(block, op, indent, is_entry=position == 0)
            line = f"{indent}}})"
        if op.attributes:
            line += f" {dictionary(op.attributes)}"
        signature = FunctionType([v.type for v in op.operands], [v.type for v in op.results])
        self._lines.append(f"{line} : {signature} {_location(op.location)}")

    def _print_block(self, block: Block, owner: Operation, indent: str, is_entry: bool) -> None:
        arguments = ", ".join(
            f"{self._value(value)}: {value.type} {_location(value.location)}"
            for value in block.arguments
        )
        if arguments:
            self._lines.append(f"{indent}{self._label(block)}({arguments}):")
        elif not is_entry:
            self._lines.append(f"{indent}{self._label(block)}:")
        for op in block.ops:
            self._print_op(op, indent + "  ")
        if owner.name in _YIELD_IS_IMPLIED and not block.has_terminator():
            self._print_op(Operation("scf.yield", owner.location, [], [], {}), indent + "  ")
