"""Brings what a launch had to say to the user: prints and warnings."""

import math
import sys
import warnings
from collections.abc import Callable, Iterable

from npud import client, settings
from npud.backend import clock, observers, sources

_TryOut = Callable[[client.Finding], client.Finding | None]

_already_said: set[tuple[object, ...]] = set()


def _is_news(*subject: object) -> bool:
    is_new = subject not in _already_said
    _already_said.add(subject)
    return is_new


def findings_of(kernel: client.Kernel) -> list[client.Finding]:
    return [each for each in kernel.findings if each.kind == client.FindingKind.WARNING]


def advice_of(kernel: client.Kernel) -> list[client.Finding]:
    return [each for each in kernel.findings if each.kind == client.FindingKind.ADVICE]


def deliver(launch: client.Launch, defined_at: str, try_out: _TryOut) -> None:
    """The compiler's findings hold for each launch, so they come with the launch's own."""
    if settings.DEVICE_PRINT.is_on():
        sys.stdout.write(launch.output())
    warn(launch.kernel, [*findings_of(launch.kernel), *launch.findings()], defined_at, try_out)


def warn(
    kernel: client.Kernel,
    findings: Iterable[client.Finding],
    defined_at: str,
    try_out: _TryOut = lambda finding: finding,
) -> None:
    """`try_out` is spared what the user would not see."""
    for finding in findings:
        path, line = sources.split(sources.users_source(finding.source, defined_at))
        is_said = (kernel.name, path, line, finding.rule, "") in _already_said
        if tried := finding if is_said or client.is_silenced(finding.rule) else try_out(finding):
            warn_at(kernel.name, path, line, tried)


def warn_at(kernel: str, path: str, line: int, finding: client.Finding, subject: str = "") -> None:
    """Gives a finding every time, and advice once for each rule, line and subject."""
    is_advice = finding.kind != client.FindingKind.WARNING
    if client.is_silenced(finding.rule):
        return
    _tell_observers(kernel, finding._replace(source=f"{path}:{line}"))
    if not is_advice or _is_news(kernel, path, line, finding.rule, subject):
        category = client.AdviceWarning if is_advice else client.FindingWarning
        message = f"{finding.rule} in {kernel}: {finding.message}"
        warnings.warn_explicit(message, category, path, line)


def _tell_observers(kernel: str, finding: client.Finding) -> None:
    if not clock.conditions.is_trial:
        for observer in observers.active:
            observer.on_finding(kernel, finding)


def warn_of_stream_race(message: bytes) -> bool:
    """For an operator, whose C++ calls this and so can take no exception. False is an error."""
    if client.is_silenced("stream-race"):
        return True
    _tell_observers("", client.Finding("stream-race", None, message.decode()))
    if settings.STRICT.is_on():
        return False
    try:
        warnings.warn(f"stream-race: {message.decode()}", client.FindingWarning, stacklevel=2)
    except client.FindingWarning:
        return False
    return True


def warn_of_large_grid(kernel: client.Kernel, grid: tuple[int, int, int]) -> None:
    cores, programs = client.chip(kernel.soc).cores_for(kernel.core_type), math.prod(grid)
    if programs > cores and _is_news(kernel.name, "grid"):
        print(f"WARNING: {kernel.name} has a grid of {programs} programs for {cores} cores")
