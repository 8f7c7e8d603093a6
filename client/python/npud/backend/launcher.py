"""Launches one compiled kernel. This is on the path of every launch, so it does little."""

import functools
import threading
import time
from array import array
from collections.abc import Sequence
from typing import Any

from npud import client, settings
from npud.backend import (
    absent,
    arguments,
    clock,
    cures,
    observers,
    plans,
    recompiles,
    recording,
    reports,
    sources,
)
from npud.backend.trials import Grid, Trials
from npud.device import capture
from npud.device.extension import extension
from npud.tracing import hooks, launches

_READ_WHEN_LAUNCHING = settings.Group(
    settings.GRID_WARNING, settings.NO_RETRY, settings.RECORD, settings.STRICT, settings.TIMEOUT
)


class _PerThread(threading.local):
    launch: client.Launch | None = None
    device = 0
    setup: object = None  # what the launch was last configured from
    record_folder = ""
    warns_of_grid = False


class Launcher:
    def __init__(self, source: Any, metadata: Any) -> None:
        self._source = source
        self._metadata = metadata
        self._kinds = list(source.signature.values())
        self._has_compounds = any(map(arguments.is_compound, self._kinds))
        self._passed = [index for index, kind in enumerate(self._kinds) if kind != "constexpr"]
        self._pointers: list[int] = []
        self._flags: list[int] = []
        self._has_findings = False
        self._thread = _PerThread()
        recompiles.note_compile(source)

    def __call__(
        self,
        x: int,
        y: int,
        z: int,
        stream: int,
        ir: bytes,
        packed_metadata: Any,
        launch_metadata: Any,
        enter_hook: Any,
        exit_hook: Any,
        *args: Any,
    ) -> None:
        device = extension().npud_prepare_launch()
        profiling = clock.profiling()
        launch = self._launch_for(ir, device, profiling)
        if self._has_compounds or len(args) != len(self._kinds):
            given = self._flatten(args)
        else:
            given = [args[index] for index in self._passed]
        values = given.copy()
        tensors = array("Q", [0]) * len(given)
        on_meta = []
        for index in self._pointers:
            values[index] = address = arguments.address_of(given[index], index, device)
            if address < absent.FIRST_ADDRESS:
                tensors[index] = arguments.handle_of(given[index], address)
            elif (tensor := arguments.tensor_behind(given[index])) is not None:
                on_meta.append((index, tensor))
        for index in self._flags:
            values[index] = bool(given[index])

        if capturing := capture.current.capture:
            capturing.record(self, x, y, z, stream, ir, packed_metadata, None, None, None, *args)
            return
        if enter_hook is not None:
            enter_hook(launch_metadata)
        if on_meta:
            absent.describe(launch, on_meta)
        if folder := self._thread.record_folder:
            with recording.record(folder, launch.kernel, (x, y, z), given, values):
                self._run(launch, (x, y, z), given, values, tensors.tobytes())
        else:
            self._run(launch, (x, y, z), given, values, tensors.tobytes())
        clock.count(launch, device, profiling)
        if exit_hook is not None:
            exit_hook(launch_metadata)

    def _flatten(self, args: Sequence[Any]) -> list[Any]:
        if len(args) != len(self._kinds):
            raise TypeError(
                f"{self._metadata.name} takes {len(self._kinds)} arguments ({len(args)} given)"
            )
        return list(arguments.flatten(self._kinds, args))

    def _launch_for(self, ir: bytes, device: int, profiling: client.Profiling) -> client.Launch:
        thread = self._thread
        launch = thread.launch
        if launch is None or launch.kernel.connection.is_inherited:
            launch = thread.launch = client.Launch(self._compile(ir))
            thread.setup = None
        setup = device, clock.conditions.is_cold, profiling, _READ_WHEN_LAUNCHING.state()
        if setup != thread.setup:
            strict, retry = settings.STRICT.is_on(), not settings.NO_RETRY.is_on()
            launch.configure(device, strict, settings.TIMEOUT.number(), retry)
            launch.set_measuring(clock.conditions.is_cold, profiling)
            thread.record_folder = settings.RECORD.text()
            thread.warns_of_grid = settings.GRID_WARNING.is_on()
            thread.device, thread.setup = device, setup
        return launch

    def _compile(self, ir: bytes) -> client.Kernel:
        with plans.for_a_launch():
            kernel = plans.compile_and_announce(ir, self._metadata._asdict())
        self._has_findings = bool(reports.findings_of(kernel))
        self._pointers = [index for index, each in enumerate(kernel.parameters) if each.is_pointer]
        self._flags = [
            index
            for index, each in enumerate(kernel.parameters)
            if each.type == "i1" and not each.is_pointer
        ]
        return kernel

    def _has_values(self, values: Sequence[float]) -> bool:
        return all(values[index] < absent.FIRST_ADDRESS for index in self._pointers)

    def _run(
        self,
        launch: client.Launch,
        grid: Grid,
        given: Sequence[Any],
        values: Sequence[float],
        tensors: bytes,
    ) -> None:
        if self._thread.warns_of_grid:
            reports.warn_of_large_grid(launch.kernel, grid)
        extension().npud_describe_tensors(launch.handle, tensors, len(values))
        started = time.perf_counter()
        try:
            is_watched = launches.active or self._metadata.has_breakpoints
            if is_watched and not clock.conditions.is_trial and self._has_values(values):
                run = functools.partial(launch.run, grid, values)
                hooks.run_traced(launch, self._source, self._metadata, given, run)
            else:
                launch.run(grid, values)
        except client.NpuError as error:
            sources.cite(error, launch.kernel.name, self._metadata.defined_at)
            raise
        else:
            extension().npud_note_launch(launch.handle, tensors, len(values))
        finally:
            for observer in observers.active:
                host_ms = (time.perf_counter() - started) * 1000
                defined_at, is_trial = self._metadata.defined_at, clock.conditions.is_trial
                observer.on_run(observers.Run(launch, grid, given, defined_at, host_ms, is_trial))
            if self._has_findings or launch.has_report():
                device = self._thread.device
                trials = Trials(self._source, self._metadata, launch.kernel, device, grid, given)
                try_out = functools.partial(cures.try_out, trials)
                reports.deliver(launch, self._metadata.defined_at, try_out)
