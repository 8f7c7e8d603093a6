"""torch.npu, which is also torch_npu.npu."""

from types import SimpleNamespace

from npud.npu import amp, memory, mstx, random, streams, utils
from npud.npu.amp import *
from npud.npu.memory import *
from npud.npu.random import *
from npud.npu.streams import *
from npud.npu.utils import *
from npud.npu.utils import _is_in_bad_fork as _is_in_bad_fork
from npud.npu.utils import _lazy_init as _lazy_init

SUBMODULES = ("amp", "memory", "mstx", "random", "streams", "utils")

# Permissions to compute less precisely, which PyTorch's operators here never use.
matmul = SimpleNamespace(allow_hf32=False)
conv = SimpleNamespace(allow_hf32=True)
config = SimpleNamespace(allow_internal_format=False)
