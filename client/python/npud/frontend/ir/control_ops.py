"""Functions, branches, loops, and the ops that act on the program as a whole."""

from collections.abc import Sequence

from npud.frontend.ir import attributes
from npud.frontend.ir.cursor import Cursor
from npud.frontend.ir.module import Function, Module
from npud.frontend.ir.nodes import Block, Operation, Value
from npud.frontend.ir.types import I32, FunctionType, Type


class ControlOps(Cursor):
    def get_function_ty(self, inputs: Sequence[Type], results: Sequence[Type]) -> FunctionType:
        return FunctionType(inputs, results)

    def get_or_insert_function(
        self, module: Module, symbol: str, type_: FunctionType, visibility: str, noinline: bool
    ) -> Function:
        return Function(symbol, type_, visibility, noinline, self.location)

    def call(self, callee: Function, arguments: Sequence[Value]) -> Operation:
        symbol = "@" + attributes.string(callee.symbol)
        return self.emit("tt.call", arguments, callee.type.results, callee=symbol)

    def ret(self, values: Sequence[Value]) -> None:
        self.emit("tt.return", values)

    def create_branch(self, target: Block, arguments: Sequence[Value]) -> None:
        self.emit("cf.br", arguments).successors = [target]

    def create_cond_branch(self, condition: Value, if_true: Block, if_false: Block) -> None:
        self.emit_groups("cf.cond_br", [[condition], [], []], []).successors = [if_true, if_false]

    def create_if_op(self, results: Sequence[Type], condition: Value, has_else: bool) -> Operation:
        op = self.emit("scf.if", [condition], results)
        op.add_region().push_back(self.new_block())
        otherwise = op.add_region()
        if has_else:
            otherwise.push_back(self.new_block())
        return op

    def create_for_op(
        self, start: Value, stop: Value, step: Value, initial: Sequence[Value]
    ) -> Operation:
        carried = [value.type for value in initial]
        op = self.emit("scf.for", [start, stop, step, *initial], carried)
        op.add_region().push_back(Block(self.location, [start.type, *carried]))
        return op

    def create_while_op(self, results: Sequence[Type], initial: Sequence[Value]) -> Operation:
        op = self.emit("scf.while", initial, results)
        op.add_region()
        op.add_region()
        return op

    def create_condition_op(self, condition: Value, carried: Sequence[Value]) -> None:
        self.emit("scf.condition", [condition, *carried])

    def create_yield_op(self, values: Sequence[Value]) -> None:
        self.emit("scf.yield", values)

    def create_get_program_id(self, axis: int) -> Value:
        return self.value("tt.get_program_id", [], I32, axis=attributes.integer(axis))

    def create_get_num_programs(self, axis: int) -> Value:
        return self.value("tt.get_num_programs", [], I32, axis=attributes.integer(axis))

    def create_barrier(self) -> None:
        self.emit("gpu.barrier")

    def create_print(
        self, prefix: str, as_hex: bool, values: Sequence[Value], is_signed: Sequence[bool]
    ) -> None:
        self.emit(
            "tt.print",
            values,
            prefix=attributes.string(prefix),
            hex=attributes.boolean(as_hex),
            isSigned=attributes.array(is_signed),
        )

    def create_assert(self, condition: Value, message: str) -> None:
        self.emit("tt.assert", [condition], message=attributes.string(message))

    def create_assume(self, condition: Value) -> None:
        self.emit("llvm.intr.assume", [condition], op_bundle_sizes=attributes.array([]))
