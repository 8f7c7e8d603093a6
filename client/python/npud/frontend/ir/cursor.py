"""Where the next op goes, and the source line that it comes from."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from npud.frontend.ir import attributes
from npud.frontend.ir.nodes import Block, Location, Operation, Region, Value
from npud.frontend.ir.types import Type


class InsertionPoint(NamedTuple):
    block: Block | None
    before: Operation | None  # None: at the block's end


class Cursor:
    def __init__(self, location: Location) -> None:
        self.location = location
        self._point = InsertionPoint(None, None)

    def emit(
        self,
        name: str,
        operands: Sequence[Value] = (),
        result_types: Iterable[Type] = (),
        /,
        **properties: str,
    ) -> Operation:
        op = Operation(name, self.location, operands, result_types, properties)
        block, before = self._point
        # Triton evaluates parameters' defaults before there is a function, and never uses them.
        if block:
            block.ops.insert(block.ops.index(before) if before else len(block.ops), op)
        return op

    def value(
        self, name: str, operands: Sequence[Value], type_: Type, /, **properties: str
    ) -> Value:
        """Emits an op that has one result."""
        return self.emit(name, operands, [type_], **properties).results[0]

    def emit_groups(
        self,
        name: str,
        groups: Sequence[Sequence[Value | None]],
        result_types: Iterable[Type],
        /,
        **properties: str,
    ) -> Operation:
        """Emits an op whose operands come in groups of varying size. None is an absent operand."""
        present = [[operand for operand in group if operand] for group in groups]
        properties["operandSegmentSizes"] = attributes.array(map(len, present))
        operands = [operand for group in present for operand in group]
        return self.emit(name, operands, result_types, **properties)

    def get_loc(self) -> Location:
        return self.location

    def set_loc(self, location: Location) -> None:
        self.location = location

    def create_loc(self, file: str, line: int, column: int) -> Location:
        return Location(file, line, column)

    def create_name_loc(self, name: str, location: Location) -> Location:
        return location._replace(name=name)

    def get_insertion_block(self) -> Block | None:
        return self._point.block

    def get_insertion_point(self) -> InsertionPoint:
        return self._point

    def restore_insertion_point(self, point: InsertionPoint) -> None:
        self._point = point

    def set_insertion_point_to_start(self, block: Block) -> None:
        self._point = InsertionPoint(block, block.ops[0] if block.ops else None)

    def set_insertion_point_to_end(self, block: Block) -> None:
        self._point = InsertionPoint(block, None)

    def new_block(self) -> Block:
        return Block(self.location)

    def create_block(self) -> Block:
        assert self._point.block
        return self.create_block_with_parent(self._point.block.get_parent(), [])

    def create_block_with_parent(self, region: Region, argument_types: Iterable[Type]) -> Block:
        """Also moves the insertion point into the new block, as MLIR does."""
        block = region.push_back(Block(self.location, argument_types))
        self.set_insertion_point_to_end(block)
        return block
