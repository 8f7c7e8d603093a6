"""libnpuclient, as Python objects. Knows nothing of PyTorch or Triton."""

from npud.client.connection import Connection, connection, current_soc
from npud.client.errors import Finding, FindingWarning, NpuError
from npud.client.kernel import Kernel, Launch, Parameter, compile
from npud.client.library import version

__all__ = [
    "Connection",
    "Finding",
    "FindingWarning",
    "Kernel",
    "Launch",
    "NpuError",
    "Parameter",
    "compile",
    "connection",
    "current_soc",
    "version",
]
