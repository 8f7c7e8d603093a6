"""libnpuclient, as Python objects. Knows nothing of PyTorch or Triton."""

from npud.client.chips import Chip, chip, current_soc
from npud.client.connection import Connection, Device, connection
from npud.client.errors import Finding, FindingWarning, NpuError
from npud.client.kernels import Kernel, Launch, Parameter, compile
from npud.client.library import version

__all__ = [
    "Chip",
    "Connection",
    "Device",
    "Finding",
    "FindingWarning",
    "Kernel",
    "Launch",
    "NpuError",
    "Parameter",
    "chip",
    "compile",
    "connection",
    "current_soc",
    "version",
]
