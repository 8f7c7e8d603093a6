"""Makes `npu` PyTorch's PrivateUse1 device."""

import sys

import torch
from torch.utils import backend_registration

from npud import npu
from npud.device import autocast, operators, patches

# A kernel is unregistered when its library is collected.
_libraries: list[torch.library.Library] = []


def register() -> None:
    if hasattr(torch.Tensor, "npu"):
        del torch.Tensor.npu  # the one that loads the device on first use
    backend_registration._setup_privateuseone_for_python_backend("npu", backend_module=npu)
    torch.utils.generate_methods_for_privateuse1_backend(
        for_tensor=False, for_module=False, for_packed_sequence=False, for_storage=True
    )
    for name in npu.SUBMODULES:
        sys.modules[f"torch.npu.{name}"] = getattr(npu, name)

    aten, every_namespace = (
        torch.library.Library("aten", "IMPL"),
        torch.library.Library("_", "IMPL"),
    )
    _libraries.extend((aten, every_namespace))
    operators.register(aten)
    autocast.register(aten, every_namespace)
    patches.apply()
