"""Asks the real compiler. Runs in an environment with ascendnpu-ir and triton-ascend from PyPI.

Each line of input is a TTIR file, a chip and any options, as NAME=VALUE. Each line of output is a
verdict, the bits required, and how often the compiler tried again. Without CANN the compiler stops
where it would call hivmc, which is after it has planned memory. records.py lists the verdicts.

With the option `ask=front_end` the verdict is instead "same" or "differs": whether the source of
later front ends treats the kernel as the one that can be run does. With `ask=sync` it is the number
of set_flag, pipe_barrier and sync_block_set ops, with slashes between.
"""

import os
import re
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from triton._C.libtriton import ir, passes

PACKAGES = Path(sysconfig.get_path("purelib"))
PROGRAMS = PACKAGES / "ascendnpuir/bin"
TIMEOUT_SECONDS = 90

# The back end's flag for each option of a launch whose name it does not simply take.
FLAGS = {
    "multibuffer": "enable-auto-multi-buffer",
    "all_blocks_parallel": "enable-auto-blockify-loop",
    "inject_barrier_all": "enable-hivm-inject-barrier-all-sync",
    "inject_block_all": "enable-hivm-inject-block-all-sync",
}

# What a later Triton prints, and this one has no place for.
LATER_PROPERTIES = re.compile(r"<\{(op_bundle_sizes = array<i32>|padding = 1 : i32)\}>")
SYNC_OPS = ("set_flag", "pipe_barrier", "sync_block_set")


def optimised(path: str) -> str:
    context = ir.context()
    ir.load_dialects(context)
    with tempfile.NamedTemporaryFile("w", suffix=".ttir") as file:
        file.write(LATER_PROPERTIES.sub("", Path(path).read_text()))
        file.flush()
        module = ir.parse_mlir_module(file.name, context)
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


def adapted(path: str, is_950: bool, analyses_selects: str) -> str:
    chip = f"compile-on-910-95={is_950}"
    command = [
        str(PACKAGES / "triton/backends/ascend/triton-adapter-opt"),
        f"--discrete-mask-access-conversion={chip}",
        "--triton-to-annotation",
        f"--triton-to-unstructure={chip}",
        "--triton-to-hivm",
        "--triton-to-hfusion",
        "--triton-to-llvm",
        "--bubble-up-operation",
        f"--triton-to-linalg=global-kernel=false named-ops=True {chip} "
        f"enable-select-analysis={analyses_selects}",
    ]
    result = subprocess.run(
        command, input=optimised(path), capture_output=True, text=True, timeout=TIMEOUT_SECONDS
    )
    # This front end takes the attribute out. Later ones leave it, and the 950's back end reads it.
    return result.stdout if is_950 else re.sub(r', mix_mode = "\w*"', "", result.stdout)


def later_front_ends_differ(linalg: str) -> bool:
    """They transpose an access whose contiguous axis is not last, and insert slices only at 0.

    They also make an atomic a plain store, which the two vector cores of a dot's kernel can share.
    """
    if "GenericAtomicRMW" in linalg and re.search(r"linalg\.(batch_)?matmul", linalg):
        return True
    for sizes, strides in re.findall(r"sizes: \[(.*?)\], strides: \[(.*?)\]", linalg):
        axes = zip(sizes.split(", "), strides.split(", "), strict=True)
        is_unit = [stride in ("1", "%c1") for size, stride in axes if size != "1"]
        if any(is_unit) and not is_unit[-1]:
            return True
    inserts = re.findall(r"insert_slice %extracted_slice\w* into %\w+\[(.*?)\]", linalg)
    return any(set(offsets.split(", ")) != {"0"} for offsets in inserts)


def run_back_end(command: list[str], linalg: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.mlir").write_text(linalg)
        return subprocess.run(
            command,
            cwd=folder,
            env=os.environ | {"PATH": str(PROGRAMS)},  # where it looks for the 950's back end
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=TIMEOUT_SECONDS,
        ).stdout


def run_compiler(path: str, soc: str, *assignments: str) -> str:
    """Returns what the back end printed, or nothing if the adapter refused the kernel."""
    is_950 = soc.startswith(("Ascend910_95", "Ascend950"))
    options = {"multibuffer": str(not is_950), "enable_auto_bind_sub_block": "True"}
    options |= dict(each.split("=") for each in assignments)
    linalg = adapted(path, is_950, options.pop("enable_select_analysis", "True"))
    question = options.pop("ask", "")
    if not linalg or question == "front_end":
        return linalg
    command = [
        str(PROGRAMS / "bishengir-compile"),
        "kernel.mlir",
        f"--target={soc}",
        "--enable-hfusion-compile=true",
        "--enable-hivm-compile=true",
        "--enable-triton-kernel-compile=true",
        "--mlir-disable-threading",
        *(
            f"--{FLAGS.get(name, name.replace('_', '-'))}={value}"
            for name, value in options.items()
        ),
        *(["--mlir-print-ir-after=hivm-enable-multi-buffer"] if question == "sync" else []),
        *("-o", "kernel"),
    ]
    # Outside tuning mode, a missing hivmc makes all but one back end start again, five times.
    # That is also how the one for the 950 tries again after an overflow.
    printed = run_back_end([*command, "--enable-tuning-mode=true"], linalg)
    return run_back_end(command, linalg) if is_950 and "hivmc-a5" not in printed else printed


def verdict(printed: str) -> str:
    """A compile that gets as far as hivmc looks for it. Older ones also do so as they start."""
    retries = printed.count("and retrying compilation")
    if not printed:
        return "unadapted 0 0"
    # npud names each library function, where the real front end spells some out in other ops.
    if "failed to legalize operation 'linalg.map'" in printed:
        return "unknown 0 0"
    if "External hivmc run fails" in printed or printed.count("Cannot find hivmc") > printed.count(
        "Failed to run `hivmc"
    ):
        return f"fits 0 {retries}"
    overflows = re.findall(r"error: (\w+) overflow, requires (\d+) bits", printed)
    return f"{' '.join(overflows[-1])} {retries}" if overflows else "failed 0 0"


def answer(question: list[str]) -> str:
    printed = run_compiler(*question)
    if "ask=front_end" in question:
        return f"{'differs' if later_front_ends_differ(printed) else 'same'} 0 0"
    if "ask=sync" in question and verdict(printed).startswith("fits"):
        last = printed.rpartition("and retrying compilation")[2]
        return "/".join(str(last.count(f"hivm.hir.{op}[")) for op in SYNC_OPS) + " 0 0"
    return verdict(printed)


if __name__ == "__main__":
    for line in sys.stdin:
        try:
            print(answer(line.split()), flush=True)
        except (RuntimeError, subprocess.TimeoutExpired):
            print("unknown 0 0", flush=True)
