"""Writes refusals.csv: where the real toolchains give up on each case of ops.py and shapes.py.

    record.py COMPILERS [PATTERN] > refusals.csv

COMPILERS has a Python environment for each toolchain, under its name, with triton-ascend 3.2.0,
that toolchain's ascendnpu-ir and PyYAML. Cases that all of them compile are left out.
"""

import csv
import os
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

TOOLCHAINS = ("cann-8.5", "cann-9.0", "cann-9.1")
SOC = "Ascend910B3"


def real_stage(function, signature, path):
    import oracle
    from records import OWN_DEFAULTS
    from triton._C.libtriton import ir
    from triton.backends import backends
    from triton.backends.compiler import GPUTarget
    from triton.compiler import ASTSource

    if os.fork() == 0:  # A failure can abort the process.
        try:
            backend, context = backends["ascend"].compiler(GPUTarget("npu", SOC, 0)), ir.context()
            ir.load_dialects(context)
            helpers = backend.get_codegen_implementation(), backend.get_module_map()
            source = ASTSource(function, signature, {})
            path.write_text(str(source.make_ir(backend.parse_options({}), *helpers, context)))
            path.write_text(oracle.optimised(str(path)))
            os._exit(0)
        finally:
            os._exit(1)
    if os.wait()[1]:
        return "front end"
    printed = oracle.run_compiler(
        str(path), SOC, *OWN_DEFAULTS.get((Path(sys.prefix).name, SOC), [])
    )
    if not printed or "unregistered dialect" in printed:  # The adapter left an op as it was.
        return "adapter"
    return "back end" if oracle.verdict(printed).startswith("failed") else ""


def write_stages(pattern, output):
    """Runs in one toolchain's environment."""
    sys.path.append(str(Path(__file__).parents[1] / "verdicts"))
    import kernels

    with tempfile.TemporaryDirectory() as folder, open(output, "w") as file:
        for (name, type_), case in kernels.load(Path(folder)).items():
            if re.search(pattern, name):
                stage = real_stage(*case, Path(folder, "kernel.ttir"))
                print(name, type_, stage, sep=",", file=file, flush=True)


def main(compilers, pattern=""):
    stages = defaultdict(list)
    for toolchain in TOOLCHAINS:
        with tempfile.NamedTemporaryFile("r") as file:
            command = [Path(compilers, toolchain, "bin/python"), __file__, "-", pattern, file.name]
            subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
            for name, type_, stage in csv.reader(file):
                stages[name, type_].append(stage)

    types = defaultdict(list)
    for (name, type_), row in stages.items():
        if any(row):
            types[(name, *row)].append(type_)
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["case", "types", *TOOLCHAINS])
    writer.writerows([name, " ".join(each), *row] for (name, *row), each in types.items())


if __name__ == "__main__":
    if sys.argv[1] == "-":
        write_stages(*sys.argv[2:])
    else:
        main(*sys.argv[1:])
