"""triton-ascend's language and compiler interface, on top of stock Triton.

Triton imports this package before its own language exists, so nothing is imported until
`install` is called.
"""

import functools
import sys
from collections.abc import Sequence
from types import ModuleType


@functools.cache
def install() -> None:
    """Adds the fork's names to Triton. Kernels for other targets compile as they did."""
    from npud.frontend import autotune, code_generator, compilation, mounts

    code_generator.install()
    compilation.install()
    autotune.install()
    mounts.install()


class _ImportWatcher:
    """Finds no module. `import triton` asks for triton.testing once the language is complete."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> None:
        if name == "triton.testing":
            # A new list, because Python is walking the old one.
            sys.meta_path = [finder for finder in sys.meta_path if finder is not self]
            install()


def install_when_triton_is_ready() -> None:
    if "triton.testing" in sys.modules:
        install()
    else:
        sys.meta_path.insert(0, _ImportWatcher())
