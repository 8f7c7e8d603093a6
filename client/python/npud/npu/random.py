"""Seeds and states of the devices' default generators."""

from collections.abc import Iterable

import torch

from npud.device.generators import defaults as default_generators
from npud.device.selection import device_count, index_of

__all__ = [
    "default_generators",
    "get_rng_state",
    "get_rng_state_all",
    "initial_seed",
    "manual_seed",
    "manual_seed_all",
    "seed",
    "seed_all",
    "set_rng_state",
    "set_rng_state_all",
]


def manual_seed(seed: int) -> None:
    default_generators[index_of()].manual_seed(int(seed))


def manual_seed_all(seed: int) -> None:
    default_generators.seed_all(int(seed))


def seed() -> None:
    default_generators[index_of()].seed()


def seed_all() -> None:
    manual_seed_all(default_generators[index_of()].seed())


def initial_seed() -> int:
    return int(default_generators[index_of()].initial_seed())


def get_rng_state(device: torch.types.Device = None) -> torch.Tensor:
    return default_generators[index_of(device)].get_state()


def set_rng_state(new_state: torch.Tensor, device: torch.types.Device = None) -> None:
    default_generators[index_of(device)].set_state(new_state)


def get_rng_state_all() -> list[torch.Tensor]:
    return [get_rng_state(device) for device in range(device_count())]


def set_rng_state_all(new_states: Iterable[torch.Tensor]) -> None:
    for device, state in enumerate(new_states):
        set_rng_state(state, device)
