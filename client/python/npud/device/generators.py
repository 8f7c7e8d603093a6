"""Random numbers on the device. They come from CPU generators, apart from the CPU's own."""

import contextlib
from collections.abc import Iterator
from typing import Any

import torch
from torch._C import Generator as _CpuGenerator

from npud.device.selection import index_of


class _AnyGenerator(type):
    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, _CpuGenerator)


class _DeviceGenerator(_CpuGenerator):
    device: torch.device | None = None  # hides the base's property, which says "cpu"


class Generator(_CpuGenerator, metaclass=_AnyGenerator):
    """Replaces torch.Generator, which cannot be made for a device that is defined in Python."""

    def __new__(cls, device: Any = "cpu") -> Any:
        if torch.device(device).type != "npu":
            made = _CpuGenerator if cls is Generator else cls  # a script may have a subclass
            return _CpuGenerator.__new__(made, device)  # type: ignore[call-arg, unused-ignore]
        generator = _DeviceGenerator()
        generator.device = torch.device("npu", index_of(device))
        return generator


class _Defaults(dict[int, Any]):
    """Each device's default generator, made when first needed."""

    seed: int | None = None

    def __missing__(self, device: int) -> Any:
        self[device] = Generator(torch.device("npu", device))
        return self[device].manual_seed(torch.initial_seed() if self.seed is None else self.seed)

    def seed_all(self, seed: int) -> None:
        self.seed = seed
        for generator in self.values():
            generator.manual_seed(seed)


defaults = _Defaults()


@contextlib.contextmanager
def drawing_from(device: int) -> Iterator[None]:
    """For operators that take no generator, and so draw from the CPU's default."""
    saved = torch.default_generator.get_state()
    torch.default_generator.set_state(defaults[device].get_state())
    try:
        yield
    finally:
        defaults[device].set_state(torch.default_generator.get_state())
        torch.default_generator.set_state(saved)
