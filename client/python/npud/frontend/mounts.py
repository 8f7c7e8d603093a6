"""The module paths and names that triton-ascend has and stock Triton lacks."""

import importlib
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import triton.language as tl

from npud import client, settings
from npud.frontend import autotune, libentry
from npud.frontend.ascend import buffers, extension, kernels, libdevice
from npud.frontend.code_generator import claim_context
from npud.frontend.options import Options, is_950

# Before 3.4 the fork kept these in `tl` itself.
_OLD_SPELLINGS = (
    *("compile_hint", "multibuffer", "parallel", "extract_slice", "insert_slice", "get_element"),
    *("sync_block_all", "sync_block_set", "sync_block_wait"),
    *("index_put", "index_select_simd", "gather_out_to_ub", "scatter_ub_to_out"),
)
_TENSOR_METHODS = (
    *("extract_slice", "insert_slice", "get_element", "atan2", "isfinited", "finitef"),
    *("index_put", "index_select_simd", "gather_out_to_ub", "scatter_ub_to_out"),
)


def _do_bench_npu() -> object:
    return importlib.import_module("npud.backend.timing").do_bench_npu


def _utilities() -> object:
    return importlib.import_module("npud.backend.driver").Utilities


def _is_compiling_for_950() -> bool:
    return is_950(client.current_soc())


def _package(path: str) -> ModuleType:
    """The module at the path. Any that is missing is made empty."""
    if path not in sys.modules:
        module = ModuleType(path)
        module.__spec__, module.__path__ = ModuleSpec(path, None, is_package=True), []
        mount(path, module)
    return sys.modules[path]


def mount(path: str, module: ModuleType) -> None:
    parent, _, name = path.rpartition(".")
    setattr(_package(parent), name, module)
    sys.modules[path] = module


def _define(path: str, **members: object) -> None:
    vars(_package(path)).update(members)


def _define_lazily(path: str, **getters: Callable[[], object]) -> None:
    def get(name: str) -> Any:
        if name not in getters:
            raise AttributeError(f"npud's {path} has no {name!r}")
        return getters[name]()

    _define(path, __getattr__=get)


def _install_language() -> None:
    for vendor in ("cann", "ascend"):
        mount(f"triton.language.extra.{vendor}.extension", extension)
        mount(f"triton.language.extra.{vendor}.libdevice", libdevice)
    mount("triton.language.extra.kernels", kernels)
    mount("triton.extension.buffer.language", buffers)

    tl.math.tanh, tl.math.cdiv = libdevice.math_tanh, tl.cdiv
    for name in _OLD_SPELLINGS:
        setattr(tl, name, getattr(extension, name))
    for name in _TENSOR_METHODS:
        setattr(tl.tensor, name, getattr(extension, name))


def _install_host_modules() -> None:
    importlib.import_module("triton.tools")
    mount("triton.runtime.libentry", libentry)
    mount("triton.backends.ascend.runtime.autotuner", autotune)
    _define("triton.backends.ascend.compiler", NPUOptions=Options)
    _define("triton.backends.ascend.utils", get_ascend_arch_from_env=settings.ASCEND_ARCH.text)
    _define_lazily("triton.backends.ascend.driver", NPUUtils=_utilities)
    _define_lazily("triton.backends.ascend.testing", do_bench_npu=_do_bench_npu)
    _define_lazily("triton.tools.get_ascend_devices", is_compile_on_910_95=_is_compiling_for_950)

    # A script that builds IR by itself loads these dialects first, which shows its target.
    _define("triton._C.libtriton.ascend", load_dialects=claim_context)
    _define("triton._C.libtriton.ascend.ir", load_dialects=claim_context)
    _define("triton._C.libtriton.buffer_ir", load_dialects=claim_context)


def install() -> None:
    _install_language()
    _install_host_modules()
