"""Builds a launched kernel's IR again for npud's own use, past Triton's caches and hooks."""

import contextvars
from typing import Any

from triton._C.libtriton import ir
from triton.compiler import ASTSource, make_backend

from npud import client
from npud.frontend.ir.module import Module

is_under_way = contextvars.ContextVar("rebuild_is_under_way", default=False)


def module_of(source: ASTSource, metadata: Any) -> Module:
    backend = make_backend(metadata.target)
    known = {*client.launch_options(), "arch"}
    options = backend.parse_options({k: v for k, v in metadata._asdict().items() if k in known})
    context = ir.context()
    backend.load_dialects(context)
    functions, modules = backend.get_codegen_implementation(options), backend.get_module_map()
    token = is_under_way.set(True)
    try:
        module: Module = source.make_ir(metadata.target, options, functions, modules, context)
    finally:
        is_under_way.reset(token)
    return module
