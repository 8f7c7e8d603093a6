"""Stands in for Huawei's torch_npu, unless that is installed.

This is one file where the real one is a package, so neither's installation overwrites the other.
"""

import importlib.util
import sys

from npud import autoload, compatibility

if (spec := compatibility.real_torch_npu()) and spec.loader:
    sys.modules[__name__] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[__name__])
else:
    autoload.load_for_torch_npu()
    sys.modules[__name__] = importlib.import_module("npud.vendor.torch_npu")
