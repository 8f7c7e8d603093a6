"""Triton's driver for npud. Triton imports this early, so PyTorch is imported only when needed."""

from collections.abc import Callable
from typing import Any

import triton
from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase

from npud import autoload, client, compatibility
from npud.backend import clock

_C_TYPES = {"i1": "bool", "u1": "bool", "fp64": "double"}


class Utilities:
    def get_device_properties(self, device: Any = None) -> dict[str, int]:
        # Exactly a board's keys: libraries take any others for the sign of a GPU.
        chip = client.chip()
        return {
            "max_shared_mem": 1,
            "num_aicore": chip.cube_cores,
            "num_vectorcore": chip.vector_cores,
        }

    def get_arch(self) -> str:
        return client.chip().name

    def get_aicore_num(self) -> int:
        return client.chip().cube_cores

    def get_aivector_core_num(self) -> int:
        return client.chip().vector_cores

    def load_binary(
        self, name: str, binary: bytes, shared: int, device: int
    ) -> tuple[bytes, bytes, int, int, int]:
        """A module, a function, registers, spills and threads. The launcher gets the function."""
        return binary, binary, 0, 0, 0


class NpuDriver(DriverBase):
    def __init__(self) -> None:
        if problem := compatibility.triton_problem(triton.__version__):
            raise RuntimeError(problem)
        autoload.require_device()
        import torch

        from npud.backend.launcher import Launcher

        self._torch = torch
        self.utils = Utilities()
        self.launcher_cls = Launcher
        self.get_current_device = torch.npu.current_device
        self.set_current_device = torch.npu.set_device
        self.get_current_stream = torch.npu.streams.current_stream_id

    @classmethod
    def is_active(cls) -> bool:
        """Triton wants exactly one active driver, so beside a GPU this one is not."""
        return not compatibility.board_software() and not _another_is_active()

    def get_current_target(self) -> Any:
        return GPUTarget("npu", client.chip().name, 0)

    def get_active_torch_device(self) -> Any:
        return self._torch.device("npu", self.get_current_device())

    def get_device_interface(self) -> Any:
        return self._torch.npu

    def map_python_to_cpp_type(self, ty: str) -> str:
        if ty.startswith("*"):
            return "void*"
        if ty in _C_TYPES:
            return _C_TYPES[ty]
        return {"i": f"int{ty[1:]}_t", "u": f"uint{ty[1:]}_t"}.get(ty[0], "float")

    def get_benchmarker(self) -> Callable[..., Any]:
        from npud.backend.timing import time_trial

        return time_trial

    def get_empty_cache_for_benchmark(self) -> Any:
        """A token: `clear_cache` needs no memory to empty the simulated L2."""
        return self._torch.empty(1, dtype=self._torch.int32, device="npu")

    def clear_cache(self, cache: Any) -> None:
        clock.conditions.is_cold = True


def _another_is_active() -> bool:
    drivers = (backend.driver for backend in triton.backends.backends.values())
    return any(each is not NpuDriver and each.is_active() for each in drivers)
