"""A launch's options. npud holds their table and checks them; Triton reads the few named here."""

import hashlib
from collections.abc import Mapping
from typing import Any

from npud import settings

FP8_TYPES = ("fp8e5", "fp8e4b15", "fp8e4nv", "fp8e4b8", "fp8e5b16")

# What Triton's own code reads, with triton-ascend's defaults.
_DEFAULTS: dict[str, object] = {
    "debug": False,
    "num_warps": 32,
    "num_ctas": 1,
    "num_stages": 1,
    "stream": None,
    "extern_libs": None,
    "enable_fp_fusion": True,
    "sanitize_overflow": True,
    "supported_fp8_dtypes": FP8_TYPES,
    "deprecated_fp8_dot_operand_dtypes": (),
    "default_dot_input_precision": "ieee",
    "allowed_dot_input_precisions": ("ieee", "hf32"),
    "max_num_imprecise_acc_default": 0,
    "launch_cooperative_grid": False,
}

# Options that mean nothing to npud's compiler.
_CLIENT_ONLY = frozenset(
    {
        "stream",
        "instrumentation_mode",
        "ir_override",
        "deprecated_fp8_dot_operand_dtypes",
        "launch_cooperative_grid",
    }
)

# Options that the environment can turn on.
_SWITCHES = {
    "all_blocks_parallel": settings.ALL_BLOCKS_PARALLEL,
    "permissive": settings.PERMISSIVE,
    "memory_display": settings.MEMORY_DISPLAY,
}

# Off for TTIR, which keeps to Triton's definitions. A script was written for a board.
_AS_ON_A_BOARD = ("argmax_by_position", "print_as_lists", "unbounded_descriptors")

# Each of these asks for SIMT mode.
_SIMT_CHOICES = {"compile_mode": "simt_only", "parallel_mode": "simt", "force_simt_only": True}


def is_950(soc: str) -> bool:
    """Whether the chip is of the family that was first called 910_95."""
    return soc.startswith(("Ascend910_95", "Ascend950"))


class Options:
    """Triton takes `__dict__` for the accepted keywords, and copies it into the metadata."""

    arch: str

    def __init__(self, **given: Any) -> None:
        for name, choice in _SIMT_CHOICES.items():
            if given.get(name) == choice:
                raise NotImplementedError(f"npud does not simulate SIMT mode ({name}={choice!r})")
        vars(self).update(_DEFAULTS)
        vars(self).update({name: True for name, switch in _SWITCHES.items() if switch.is_on()})
        vars(self).update(dict.fromkeys(_AS_ON_A_BOARD, True))
        if defect := settings.DEFECT.text():
            self.defect = defect
        vars(self).update(given)

    def hash(self) -> str:
        return hashlib.sha256(repr(sorted(vars(self).items())).encode()).hexdigest()

    def for_npud(self) -> Mapping[str, str]:
        """Those that differ from the defaults. The chip is named apart from the options."""
        return {
            name: str(value)
            for name, value in vars(self).items()
            if name != "arch"
            and name not in _CLIENT_ONLY
            and (name not in _DEFAULTS or value != _DEFAULTS[name])
        }
