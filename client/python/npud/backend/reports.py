"""Brings what a launch had to say to the user: prints, warnings, and the line at fault."""

import linecache
import math
import sys
import warnings
from collections.abc import Iterable

from npud import client, settings

_already_said: set[tuple[object, ...]] = set()


def _is_news(*subject: object) -> bool:
    is_new = subject not in _already_said
    _already_said.add(subject)
    return is_new


def _locate(kernel: client.Kernel, source: str | None) -> tuple[str, int]:
    path, _, line = (source or "").rpartition(":")
    return (path, int(line)) if line.isdigit() else (kernel.ir_name, 0)


def add_source_line(error: client.NpuError, kernel: client.Kernel) -> None:
    path, line = _locate(kernel, error.source)
    if text := linecache.getline(path, line).strip():
        error.add_note(f'  File "{path}", line {line}, in kernel {kernel.name}\n    {text}')


def deliver(launch: client.Launch) -> None:
    if settings.DEVICE_PRINT.is_on():
        sys.stdout.write(launch.output())
    warn(launch.kernel, launch.findings())


def warn(kernel: client.Kernel, findings: Iterable[client.Finding]) -> None:
    for finding in findings:
        if finding.kind != client.FindingKind.ESTIMATE:
            warn_at(kernel.name, *_locate(kernel, finding.source), finding)


def warn_at(kernel: str, path: str, line: int, finding: client.Finding, subject: str = "") -> None:
    """Speaks once of each rule, line and subject."""
    silenced = settings.SILENCE.text().replace(",", " ").split()
    is_advice = finding.kind != client.FindingKind.WARNING
    if finding.rule in silenced or (is_advice and "all" in silenced):
        return
    if _is_news(kernel, path, line, finding.rule, subject):
        category = client.AdviceWarning if is_advice else client.FindingWarning
        message = f"{finding.rule} in {kernel}: {finding.message}"
        warnings.warn_explicit(message, category, path, line)


def warn_of_large_grid(kernel: client.Kernel, grid: tuple[int, int, int]) -> None:
    chip, programs = client.chip(kernel.soc), math.prod(grid)
    cores = chip.vector_cores if kernel.core_type == "aiv" else chip.cube_cores
    if programs > cores and _is_news(kernel.name, "grid"):
        print(f"WARNING: {kernel.name} has a grid of {programs} programs for {cores} cores")
