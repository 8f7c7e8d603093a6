"""How NPU kernels are named in Triton's cache, and written to it."""

import functools
import hashlib
import os
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

import triton
from triton.compiler import compiler
from triton.runtime.cache import FileCacheManager

from npud.backend.compiler import NpuBackend

_compiling: set[str] = set()  # the hashes of keys whose cache manager is about to be made


class _Files(FileCacheManager):
    """Triton's makes and removes a folder for each file, which takes a fifth of a compile."""

    def put(self, data: object, filename: str, binary: bool = True) -> str:
        path = Path(self.cache_dir, filename)
        unfinished = path.with_name(f"tmp.{uuid.uuid4()}")
        unfinished.write_bytes(data if isinstance(data, bytes) else str(data).encode())
        os.replace(unfinished, path)
        return str(path)


def _place(source: Any) -> str:
    """Messages cite the user's file, so the same kernel in another file is another entry."""
    function = getattr(getattr(source, "fn", None), "fn", None)
    return function.__code__.co_filename if function else ""


def _cache_key(stock: Callable[..., str]) -> Callable[..., str]:
    # Triton's key hashes its whole native library, which takes a second and plays no part here.
    @functools.wraps(stock)
    def get_cache_key(source: Any, backend: Any, options: Any, env_vars: dict[str, str]) -> str:
        if not isinstance(backend, NpuBackend):
            return stock(source, backend, options, env_vars)
        parts = triton.__version__, source.hash(), backend.hash(), options.hash()
        key = f"{'-'.join(parts)}-{sorted(env_vars.items())}-{_place(source)}"
        _compiling.add(hashlib.sha256(key.encode()).hexdigest())
        return key

    return get_cache_key


def _cache_manager(stock: Callable[[str], Any]) -> Callable[[str], Any]:
    @functools.wraps(stock)
    def get_cache_manager(key_hash: str) -> Any:
        manager, is_ours = stock(key_hash), key_hash in _compiling
        _compiling.discard(key_hash)
        return _Files(manager.key) if is_ours and type(manager) is FileCacheManager else manager

    return get_cache_manager


def install() -> None:
    compiler.get_cache_key = _cache_key(compiler.get_cache_key)
    compiler.get_cache_manager = _cache_manager(compiler.get_cache_manager)
