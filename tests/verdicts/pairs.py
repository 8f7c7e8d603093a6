"""Kernels at particular sizes, and the real compiler's verdicts on them."""

import csv
from collections.abc import Mapping
from dataclasses import astuple, dataclass, fields
from pathlib import Path
from typing import Any

import torch_npu  # noqa: F401 - gives Triton its Ascend language

# isort: split
import cube_kernels
import dotless_kernels
from triton._C.libtriton import ir
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource, make_backend

RECORD = Path(__file__).with_name("verdicts.csv")
SOC = "Ascend910B3"
KERNELS = {
    name: kernel
    for module in (dotless_kernels, cube_kernels)
    for name, kernel in vars(module).items()
    if "index" in getattr(kernel, "arg_names", ())
}


def make_ttir(kernel: Any, types: dict[str, str], constants: Mapping[str, object]) -> str:
    signature = {name: types.get(name, "constexpr") for name in kernel.arg_names}
    source = ASTSource(kernel, signature, dict(constants))
    target = GPUTarget("npu", SOC, 0)
    backend, context = make_backend(target), ir.context()
    options = backend.parse_options({})
    backend.load_dialects(context)
    codegen = backend.get_codegen_implementation(options)
    return str(source.make_ir(target, options, codegen, backend.get_module_map(), context))


@dataclass
class Pair:
    kernel: str
    dtype: str
    m: int
    n: int
    k: int
    half: str  # "fit" for the pairs that the planner was fitted to, else "report"
    verdict: str = ""  # "fits", or the memory that overflows
    requires: int = 0  # in bits

    def ttir(self) -> str:
        kernel = KERNELS[self.kernel]
        sizes = dict(zip(kernel.arg_names[5:], (self.m, self.n, self.k), strict=False))
        signature = dict.fromkeys("xyz", f"*{self.dtype}") | {"index": "*i32", "n": "i32"}
        return make_ttir(kernel, signature, sizes)


def read() -> list[Pair]:
    _comment, _heading, *rows = csv.reader(RECORD.read_text().splitlines())
    return [
        Pair(kernel, dtype, int(m), int(n), int(k), half, verdict, int(requires))
        for kernel, dtype, m, n, k, half, verdict, requires in rows
    ]


def write(pairs: list[Pair], comment: str) -> None:
    with RECORD.open("w") as file:
        file.write(f"# {comment}\n")
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(field.name for field in fields(Pair))
        writer.writerows(map(astuple, pairs))
