"""Asks the real compiler. Runs in an environment with ascendnpu-ir and triton-ascend from PyPI.

Each line of input is a TTIR file, a chip and further flags; each line of output is a verdict and
the bits required. Without CANN the compiler stops where it would call hivmc, which is after it has
planned memory.
"""

import re
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from triton._C.libtriton import ir, passes

PACKAGES = Path(sysconfig.get_path("purelib"))
ADAPTER = [
    str(PACKAGES / "triton/backends/ascend/triton-adapter-opt"),
    "--discrete-mask-access-conversion",
    "--triton-to-annotation",
    "--triton-to-unstructure",
    "--triton-to-hivm",
    "--triton-to-hfusion",
    "--triton-to-llvm",
    "--bubble-up-operation",
    "--triton-to-linalg=global-kernel=false named-ops=True enable-select-analysis=True",
]
COMPILER = [
    str(PACKAGES / "ascendnpuir/bin/bishengir-compile"),
    "--enable-auto-multi-buffer=True",
    "--enable-auto-bind-sub-block=True",
    "--enable-hfusion-compile=true",
    "--enable-hivm-compile=true",
    "--enable-triton-kernel-compile=true",
    "--mlir-disable-threading",
]


def optimised(path: str) -> str:
    context = ir.context()
    ir.load_dialects(context)
    module = ir.parse_mlir_module(path, context)
    manager = ir.pass_manager(context)
    for add in (
        passes.common.add_inliner,
        passes.ttir.add_combine,
        passes.common.add_canonicalizer,
        passes.ttir.add_reorder_broadcast,
        passes.common.add_cse,
        passes.common.add_licm,
        passes.common.add_symbol_dce,
        passes.ttir.add_loop_unroll,
    ):
        add(manager)
    manager.run(module)
    return str(module)


def verdict(path: str, soc: str, *flags: str) -> str:
    linalg = subprocess.run(ADAPTER, input=optimised(path), capture_output=True, text=True).stdout
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.mlir").write_text(re.sub(r', mix_mode = "\w*"', "", linalg))
        command = [*COMPILER, "kernel.mlir", f"--target={soc}", *flags, "-o", "kernel"]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=20)
    if linalg and "External hivmc run fails" in result.stderr:
        return "fits 0"
    overflows = re.findall(r"error: (\w+) overflow, requires (\d+) bits", result.stderr)
    return " ".join(overflows[-1]) if overflows else "failed 0"


if __name__ == "__main__":
    for line in sys.stdin:
        try:
            print(verdict(*line.split()), flush=True)
        except (RuntimeError, subprocess.TimeoutExpired):
            print("failed 0", flush=True)
