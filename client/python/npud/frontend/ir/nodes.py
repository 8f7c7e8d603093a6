"""Values, ops, blocks and regions, with the methods that Triton's code generator calls on them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from npud.frontend.ir.types import Type

TERMINATORS = frozenset({"tt.return", "scf.yield", "scf.condition", "cf.br", "cf.cond_br"})


class Location(NamedTuple):
    file: str
    line: int
    column: int
    name: str | None = None


class Value:
    """An op's result or, with no `op`, a block's argument."""

    def __init__(self, type_: Type, location: Location, op: Operation | None = None) -> None:
        self.type = type_
        self.location = location
        self.op = op
        self.users: list[Operation] = []
        self.attributes: dict[str, str] = {}  # printed for a function's parameters

    def get_type(self) -> Type:
        return self.type

    def set_attr(self, name: str, attribute: str) -> None:
        (self.op.attributes if self.op else self.attributes)[name] = attribute

    def name_once(self, name: str) -> None:
        """Later names are dropped: a parameter keeps its own when a variable takes its value."""
        owner = self.op or self
        if owner.location.name is None:
            owner.location = owner.location._replace(name=name)

    def replace_all_uses_with(self, other: Value) -> None:
        """Touches only the uses so far: a loop's variable must not leak out of the loop."""
        for user in self.users:
            user.operands = [other if operand is self else operand for operand in user.operands]
        other.users += self.users
        self.users = []


class Operation:
    def __init__(
        self,
        name: str,
        location: Location,
        operands: Sequence[Value],
        result_types: Iterable[Type],
        properties: Mapping[str, str],
    ) -> None:
        self.name = name
        self.location = location
        self.operands = list(operands)
        self.set_result_types(result_types)
        self.properties = dict(properties)  # those that the op's definition names
        self.attributes: dict[str, str] = {}  # any others
        self.regions: list[Region] = []
        self.successors: list[Block] = []
        for operand in self.operands:
            operand.users.append(self)

    def set_result_types(self, result_types: Iterable[Type]) -> None:
        self.results = [Value(type_, self.location, self) for type_ in result_types]

    def walk(self) -> Iterator[Operation]:
        """The ops within this one, each ahead of those within it."""
        for region in self.regions:
            for block in region.blocks:
                for op in block.ops:
                    yield op
                    yield from op.walk()

    def add_region(self) -> Region:
        self.regions.append(Region())
        return self.regions[-1]

    def set_attr(self, name: str, attribute: str) -> None:
        self.attributes[name] = attribute

    def verify(self) -> bool:
        """npud verifies the finished text."""
        return True

    def get_result(self, index: int) -> Value:
        return self.results[index]

    def get_num_results(self) -> int:
        return len(self.results)

    def get_region(self, index: int) -> Region:
        return self.regions[index]

    def get_body(self, index: int) -> Block:
        return self.regions[index].blocks[0]

    def get_induction_var(self) -> Value:
        return self.get_body(0).arg(0)

    def get_then_block(self) -> Block:
        return self.get_body(0)

    def get_else_block(self) -> Block:
        return self.get_body(1)

    def get_before(self) -> Region:
        return self.regions[0]

    def get_after(self) -> Region:
        return self.regions[1]


class Block:
    def __init__(self, location: Location, argument_types: Iterable[Type] = ()) -> None:
        self.location = location
        self.arguments = [Value(type_, location) for type_ in argument_types]
        self.ops: list[Operation] = []
        self.parent: Region | None = None

    def arg(self, index: int) -> Value:
        return self.arguments[index]

    def add_argument(self, type_: Type) -> None:
        self.add_argument_at(type_, self.location)

    def add_argument_at(self, type_: Type, location: Location) -> None:
        self.arguments.append(Value(type_, location))

    def get_parent(self) -> Region:
        if self.parent is None:
            raise ValueError("the block is in no region")
        return self.parent

    def has_terminator(self) -> bool:
        return bool(self.ops) and self.ops[-1].name in TERMINATORS

    def erase(self) -> None:
        self.get_parent().blocks.remove(self)
        self.parent = None

    def merge_block_before(self, destination: Block) -> None:
        destination.ops[:0] = self.ops
        self.erase()


class Region:
    def __init__(self) -> None:
        self.blocks: list[Block] = []

    def size(self) -> int:
        return len(self.blocks)

    def push_back(self, block: Block) -> Block:
        block.parent = self
        self.blocks.append(block)
        return block

    def drop_unreachable_blocks(self) -> None:
        reached = set()
        pending = self.blocks[:1]
        while pending:
            block = pending.pop()
            if block not in reached:
                reached.add(block)
                pending += block.ops[-1].successors if block.ops else []
        self.blocks = [block for block in self.blocks if block in reached]
