"""`with scope(...)` and `for ... in parallel(...)`, which the code generator hands over."""

import ast
import copy
from collections.abc import Callable
from typing import Any

from triton.compiler import code_generator as stock
from triton.language import core

from npud.frontend.ir import attributes
from npud.frontend.language.builtin import plain


class parallel(core.range):
    """A range whose iterations are independent, so both vector cores may share them."""

    def __init__(
        self,
        arg1: Any,
        arg2: Any = None,
        step: Any = None,
        num_stages: Any = None,
        loop_unroll_factor: Any = None,
        bind_sub_block: bool = False,
    ) -> None:
        super().__init__(arg1, arg2, step, num_stages, loop_unroll_factor)


class scope:
    """Places the statements of a `with` block on the cube core or on the vector cores."""

    def __init__(
        self,
        core_mode: str | None = None,
        noinline: bool = True,
        disable_auto_sync: bool = False,
        **others: object,
    ) -> None:
        if core_mode not in (None, "cube", "vector"):
            raise ValueError(f'core_mode must be "cube" or "vector", got {core_mode}')
        self.attributes = {name: attributes.from_python(value) for name, value in others.items()}
        if core_mode:
            self.attributes["hivm.tcore_type"] = f"#hivm.tcore_type<{core_mode.upper()}>"
        if noinline:
            self.attributes["noinline"] = attributes.UNIT
        if disable_auto_sync:
            self.attributes["hivm.disable_auto_sync"] = attributes.boolean(True)


def build_parallel_loop(
    generator: Any, node: ast.For, build_loop: Callable[[ast.For], None]
) -> None:
    """Triton builds loops only over its own `range`, so it is shown one."""
    loop, call = copy.copy(node), copy.copy(node.iter)
    assert isinstance(call, ast.Call)
    generator.gscope["parallel range"] = core.range  # under a name that no kernel can use
    call.func = ast.Name("parallel range", ast.Load())
    call.args = call.args[:5]
    call.keywords = [keyword for keyword in call.keywords if keyword.arg != "bind_sub_block"]
    loop.iter = call
    build_loop(loop)
    generator.builder.get_insertion_block().ops[-1].set_attr("hivm.parallel_loop", attributes.UNIT)


def build_scope(generator: Any, node: ast.With, call: ast.Call) -> None:
    """The op's results are the variables that its body assigns."""
    if len(node.items) > 1:
        raise ValueError("a scope needs a `with` statement of its own")
    if stock.ContainsReturnChecker(generator.gscope).visit(node):
        raise ValueError("a scope cannot hold a `return` statement")
    arguments = [plain(generator.visit(argument)) for argument in call.args]
    keywords = {name: plain(value) for name, value in map(generator.visit, call.keywords)}

    builder = generator.builder
    op = builder.emit("scope.scope")
    op.attributes = scope(*arguments, **keywords).attributes
    with stock.enter_sub_region(generator) as (outer, _):
        builder.create_block_with_parent(op.add_region(), [])
        generator.visit_compound_statement(node.body)
        assigned = {
            name: value
            for name, value in generator.local_defs.items()
            if isinstance(value, core.base_value)
        }
        for name in assigned.keys() & outer.keys():
            generator._verify_loop_carried_variable(name, assigned[name], outer[name])
        handles = stock.flatten_values_to_ir(assigned.values())
        builder.emit("scope.return", handles)

    op.set_result_types(handle.type for handle in handles)
    results = stock.unflatten_ir_values(op.results, [value.type for value in assigned.values()])
    for name, result in zip(assigned, results, strict=True):
        generator.set_value(name, result)
