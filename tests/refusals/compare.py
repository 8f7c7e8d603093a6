"""Compares npud with refusals.csv. As a script it takes every case, and lists the disagreements.

The record is of triton-ascend 3.2.0 in front of each back end. That is all of cann-8.5. For the
later toolchains only the back end is theirs, so a case that never reached it says nothing.
"""

import csv
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

import kernels
import npud
import triton
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource
from triton.compiler.errors import MLIRCompilationError

TOOLCHAINS = ("cann-8.5", "cann-9.0", "cann-9.1")
TARGET = GPUTarget("npu", "Ascend910B3", 0)

# Their front ends have Triton's own sort and flip, and not the chip's.
NOT_AS_RECORDED = ("sort_", "flip_")


def read_record():
    """Gives {(case, type): {toolchain: the stage that failed}}."""
    with Path(__file__).with_name("refusals.csv").open() as file:
        rows = list(csv.DictReader(file))
    return {(row["case"], type_): row for row in rows for type_ in row["types"].split()}


def npuds_answer(function, signature, toolchain):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            source = ASTSource(function, signature)
            triton.compile(source, target=TARGET, options={"toolchain": toolchain})
        except (triton.CompilationError, MLIRCompilationError):
            return "error"
    findings = [str(each.message) for each in caught if each.category is npud.FindingWarning]
    return "doubt" if any("may-be-refused" in each for each in findings) else "ok"


def outcome(name, stage, answer, toolchain):
    """None if the record cannot judge the answer."""
    is_recorded = toolchain == TOOLCHAINS[0]
    if not is_recorded and (stage not in ("", "back end") or name.startswith(NOT_AS_RECORDED)):
        return None
    if stage:
        return {"error": "refused", "doubt": "warned of", "ok": "missed"}[answer]
    return "falsely refused" if answer == "error" else "passed"


def compare(cases):
    """Yields a case, a toolchain and the outcome."""
    record = read_record()
    for key, (function, signature) in cases.items():
        for toolchain in TOOLCHAINS:
            stage = record.get(key, {}).get(toolchain, "")
            if outcome(key[0], stage, "ok", toolchain):
                answer = npuds_answer(function, signature, toolchain)
                yield key, toolchain, outcome(key[0], stage, answer, toolchain)


def main(prefix=""):
    counts = {toolchain: Counter() for toolchain in TOOLCHAINS}
    with tempfile.TemporaryDirectory() as folder:
        cases = kernels.load(Path(folder))
        chosen = {key: case for key, case in cases.items() if key[0].startswith(prefix)}
        for key, toolchain, result in compare(chosen):
            counts[toolchain][result] += 1
            if result in ("missed", "falsely refused"):
                print(toolchain, result, *key, flush=True)
    for toolchain, count in counts.items():
        print(toolchain, dict(count))
    return any(count["falsely refused"] or count["missed"] for count in counts.values())


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
