"""What Triton's compile and launch path does differently when the target is an NPU."""

import functools
from collections.abc import Callable
from typing import Any

import triton
from triton.compiler import compiler, errors
from triton.runtime import jit

from npud import client, settings
from npud.backend import plans
from npud.backend.compiler import BINARY_STAGE, NpuBackend
from npud.frontend.errors import MLIRCompilationError

COMPILE_ONLY = settings.Setting("TRITON_COMPILE_ONLY")
_READ_WHEN_COMPILING = (
    COMPILE_ONLY,
    settings.ALL_BLOCKS_PARALLEL,
    settings.DEFECT,
    settings.MEMORY_DISPLAY,
    settings.PERMISSIVE,
    settings.PRINT_UB_BITS,
)


def _cache_key(stock: Callable[..., str]) -> Callable[..., str]:
    # Triton's key hashes its whole native library, which takes a second and plays no part here.
    @functools.wraps(stock)
    def get_cache_key(source: Any, backend: Any, options: Any, env_vars: dict[str, str]) -> str:
        if not isinstance(backend, NpuBackend):
            return stock(source, backend, options, env_vars)
        parts = triton.__version__, source.hash(), backend.hash(), options.hash()
        return f"{'-'.join(parts)}-{sorted(env_vars.items())}-{_place(source)}"

    return get_cache_key


def _launch_key(stock: Callable[..., str]) -> Callable[..., str]:
    """A script may turn a switch on or off between two launches of one kernel."""

    @functools.wraps(stock)
    def compute_cache_key(*arguments: Any) -> str:
        key = stock(*arguments)
        for setting in _READ_WHEN_COMPILING:
            if value := setting.text():
                key += f" {setting.name}={value}"
        return key

    return compute_cache_key


def _place(source: Any) -> str:
    """Messages cite the user's file, so the same kernel in another file is another entry."""
    function = getattr(getattr(source, "fn", None), "fn", None)
    return function.__code__.co_filename if function else ""


def _pack_args(stock: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(stock)
    def pack_args(self: Any, backend: Any, keywords: dict[str, Any], *rest: Any) -> Any:
        if not isinstance(backend, NpuBackend):
            return stock(self, backend, keywords, *rest)
        # With the kernel's arguments taken out, npud can check that all the rest are options.
        given = {name: value for name, value in keywords.items() if name not in self.arg_names}
        stream = given.pop("stream", None)  # which stock Triton refuses
        options, *packed = stock(self, backend, given, *rest)
        options.stream = getattr(stream, "npu_stream", stream)
        return options, *packed

    return pack_args


def _missing_stage(stock: Callable[[Any, str], Any]) -> Callable[[Any, str], Any]:
    @functools.wraps(stock)
    def missing(stages: Any, name: str) -> Any:
        if BINARY_STAGE in stages:
            raise KeyError(f"npud has no {name!r} stage: it runs asm['ttir'] directly")
        return stock(stages, name)

    return missing


def _load_kernel(stock: Callable[[Any], None]) -> Callable[[Any], None]:
    @functools.wraps(stock)
    def load_kernel(kernel: Any) -> None:
        if kernel.module is None and BINARY_STAGE in kernel.asm and COMPILE_ONLY.is_on():
            metadata = kernel.metadata
            name, soc = f"{metadata.name}.ttir", metadata.arch
            plans.announce(
                client.compile(kernel.asm[BINARY_STAGE], name, soc, metadata.npu_options)
            )
            kernel._run = lambda *arguments: None
        else:
            stock(kernel)

    return load_kernel


def install() -> None:
    errors.MLIRCompilationError = triton.compiler.MLIRCompilationError = MLIRCompilationError
    compiler.get_cache_key = _cache_key(compiler.get_cache_key)
    compiler.AsmDict.__missing__ = _missing_stage(compiler.AsmDict.__missing__)
    jit.compute_cache_key = _launch_key(jit.compute_cache_key)
    jit.JITFunction._pack_args = _pack_args(jit.JITFunction._pack_args)
    compiler.CompiledKernel._init_handles = _load_kernel(compiler.CompiledKernel._init_handles)
