"""Triton's syntax-tree walker, with the Python builder and the fork's rules in place of its own."""

import ast
import contextlib
import contextvars
import os
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from triton import knobs
from triton._utils import TRITON_MAX_TENSOR_NUMEL
from triton.compiler import code_generator as stock
from triton.compiler.errors import CompilationError
from triton.language import core

from npud.client.traces import EventKind
from npud.frontend import annotated_globals, constructs, probes, rebuild
from npud.frontend.ascend import scopes, unrolled
from npud.frontend.ir import attributes, types
from npud.frontend.ir.builder import Builder
from npud.frontend.ir.module import Function, Module
from npud.frontend.ir.nodes import Location, Value
from npud.frontend.language.overrides import replacement_for
from npud.frontend.language.semantic import NpuSemantic

_PACKAGE = os.path.dirname(__file__) + os.sep

_npu_contexts: weakref.WeakSet[object] = weakref.WeakSet()
_is_building_for_npu = contextvars.ContextVar("is_building_for_npu", default=False)


def claim_context(context: object) -> None:
    """From now on, kernels built in this MLIR context are built for an NPU."""
    _npu_contexts.add(context)


@contextlib.contextmanager
def _without_interpreter() -> Iterator[None]:
    """Under TRITON_INTERPRET, a constexpr function would not give a constexpr."""
    with knobs.runtime.scope():
        knobs.runtime.interpret = False
        yield


class NpuCodeGenerator(stock.CodeGenerator):
    def __init__(self, *args: Any, module: Module | None = None, **keywords: Any) -> None:
        if not keywords.get("is_kernel") and keywords["file_name"].startswith(_PACKAGE):
            keywords["file_name"] = ""  # so that messages cite the user's call
        location = Location(keywords["file_name"], keywords["begin_line"], 0)
        super().__init__(*args, module=module or Module(location), **keywords)
        self.builder = Builder(
            location, keywords["options"], keywords["codegen_fns"], keywords["module_map"] or {}
        )
        self.semantic = NpuSemantic(self.builder)
        if rebuild.is_under_way.get():  # the user has seen the prints of the first build
            self.statically_implemented_functions = {
                **stock.CodeGenerator.statically_implemented_functions,
                core.static_print: lambda generator, node: core.constexpr(None),
            }
        self._loops: list[ast.For] = []
        # By the id of a function's or a loop's body: the names that it starts with.
        self._bound: dict[int, tuple[list[str], EventKind]] = {}

    def visit_Module(self, node: ast.Module) -> None:
        token = _is_building_for_npu.set(True)
        try:
            with _without_interpreter() if knobs.runtime.interpret else contextlib.nullcontext():
                super().visit_Module(node)
        finally:
            _is_building_for_npu.reset(token)
        if self.is_kernel:
            _pass_descriptors_as_pointers(self.fn, self.builder)

    def visit_arg(self, node: ast.arg) -> str:
        # The fork lets `do_not_specialize` list a constexpr, where stock Triton objects.
        return node.arg

    def visit_FunctionDef(self, node: ast.FunctionDef) -> None:
        self._bound[id(node.body)] = [each.arg for each in node.args.args], EventKind.PARAMETER
        super().visit_FunctionDef(node)

    def visit_compound_statement(self, statements: Any) -> None:
        names, role = self._bound.get(id(statements), ([], EventKind.PARAMETER))
        for name in names:
            probes.show(self, name, role)
        super().visit_compound_statement(statements)

    def assignTarget(self, target: ast.expr, value: Any) -> None:
        super().assignTarget(target, value)
        if isinstance(target, ast.Name):
            probes.show(self, target.id, EventKind.ASSIGNMENT)

    def visit_For(self, node: ast.For) -> None:
        self._bound[id(node.body)] = [getattr(node.target, "id", "")], EventKind.ASSIGNMENT
        if isinstance(node.iter, ast.Call) and self.visit(node.iter.func) is scopes.parallel:
            scopes.build_parallel_loop(self, node, super().visit_For)
        else:
            self._loops.append(node)
            super().visit_For(node)
            self._loops.pop()

    def visit_With(self, node: ast.With) -> None:
        call = node.items[0].context_expr
        if isinstance(call, ast.Call) and self.visit(call.func) is scopes.scope:
            scopes.build_scope(self, node, call)
        else:
            super().visit_With(node)

    def visit_BoolOp(self, node: ast.BoolOp) -> Any:
        if len(node.values) > 2:
            constructs.note(self.builder, "chained-boolean")
        return super().visit_BoolOp(node)

    def visit_ListComp(self, node: ast.ListComp) -> Any:
        constructs.note(self.builder, "later-triton", "a list comprehension")
        return super().visit_ListComp(node)

    def visit_Subscript(self, node: ast.Subscript) -> Any:
        variable = self.lscope.get(getattr(node.value, "id", ""))
        if isinstance(variable, core.tuple) and any(isinstance(e, core.tensor) for e in variable):
            constructs.note(self.builder, "tuple-index")
        return super().visit_Subscript(node)

    def visit_Call(self, node: ast.Call) -> Any:
        if getattr(node.func, "id", "") == "breakpoint" and "breakpoint" not in self.gscope:
            return probes.add_breakpoint(self, [getattr(e.target, "id", "") for e in self._loops])
        if any(isinstance(argument, ast.Starred) for argument in node.args):
            constructs.note(self.builder, "later-triton", "`*` before an argument")
        return super().visit_Call(node)

    def call_Function(self, node: ast.AST, fn: Any, args: list[Any], kws: dict[str, Any]) -> Any:
        if self._loops and isinstance(node, ast.Call):
            unrolled.mark_negative_index(self, self._loops, node, fn)
        function = getattr(fn, "__func__", fn)
        with_self = args if function is fn else [fn.__self__, *args]
        constructs.note_call(self.builder, function, with_self, kws)
        if replacement := replacement_for(function):
            fn, args = replacement, with_self
        return super().call_Function(node, fn, args, kws)

    def call_JitFunction(self, *args: Any, **keywords: Any) -> Any:
        try:
            return super().call_JitFunction(*args, **keywords)
        except CompilationError as error:
            # Scripts look for the reason in the outermost message, where the fork repeats it.
            if error.error_message is None and isinstance(error.__cause__, CompilationError):
                error.error_message = error.__cause__.error_message
                error.message = error._format_message()
            raise

    def _is_constexpr_global(self, name: str) -> bool:
        """Kernels may name the extensions' classes, as they may those of triton.language."""
        module = getattr(self.gscope.get(name), "__module__", None) or ""
        return (
            module.startswith("npud.frontend.")
            or annotated_globals.is_constexpr(self.gscope, name)
            or bool(super()._is_constexpr_global(name))
        )

    def _maybe_set_loc_to_name(self, value: Any, name: str) -> None:
        if isinstance(value, Value):
            value.name_once(name)
        elif isinstance(value, core.base_value):
            for handle in stock.flatten_values_to_ir([value]):
                handle.name_once(name)


def _pass_descriptors_as_pointers(kernel: Function, builder: Builder) -> None:
    """A launch gives a descriptor as its base, shape and strides; the kernel puts it together."""
    entry = kernel.get_body(0)
    builder.set_insertion_point_to_start(entry)
    for index, parameter in enumerate(entry.arguments):
        if parameter.type.text.startswith("!tt.tensordesc"):
            block = parameter.type.pointee
            entry.arguments[index] = Value(types.pointer(block.element), parameter.location)
            operands = entry.arguments[index : index + 1 + 2 * len(block.shape)]
            zero_padding = attributes.integer(1)
            descriptor = builder.value(
                "tt.make_tensor_descriptor", operands, parameter.type, padding=zero_padding
            )
            descriptor.set_attr("is_parameter", attributes.boolean(True))
            parameter.replace_all_uses_with(descriptor)
    kernel.reset_type(
        types.FunctionType([each.type for each in entry.arguments], kernel.type.results)
    )
    kernel.finalize()


def _new_generator(cls: type, context: object, *args: Any, **keywords: Any) -> object:
    return object.__new__(NpuCodeGenerator if context in _npu_contexts else cls)


def _allow_any_extents(check: Callable[[Sequence[int]], int]) -> Callable[[Sequence[int]], int]:
    def validate_block_shape(shape: Sequence[int]) -> int:
        if not _is_building_for_npu.get():
            return check(shape)
        count = 1
        for axis, extent in enumerate(shape):
            if not isinstance(extent, int):
                raise TypeError(
                    f"Shape element {axis} must have type `constexpr[int]`, got {type(extent)}"
                )
            if extent < 1:
                raise ValueError(f"Shape element {axis} must be positive, got {extent}")
            count *= extent
        if count > TRITON_MAX_TENSOR_NUMEL:
            raise ValueError(
                f"numel ({count}) exceeds triton maximum tensor numel ({TRITON_MAX_TENSOR_NUMEL})"
            )
        return count

    return validate_block_shape


def install() -> None:
    stock.CodeGenerator.__new__ = staticmethod(_new_generator)
    core.validate_block_shape = _allow_any_extents(core.validate_block_shape)
