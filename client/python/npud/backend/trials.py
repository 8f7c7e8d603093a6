"""Simulates a launch again with another grid, other constexprs or other options.

A trial runs on the shapes of the tensors alone, as on the meta device, so it cannot change them.
"""

import functools
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from triton.compiler import ASTSource
from triton.errors import TritonError

from npud import client, settings
from npud.backend import absent, arguments, sources
from npud.frontend import rebuild, tile_sides, tiling
from npud.frontend.ir.nodes import Operation
from npud.frontend.ir.types import Type

Grid = tuple[int, int, int]
Sizes = Mapping[str, int]

# Each of these works along one axis of its first operand. A dot does so along the last.
_AXIS_PROPERTIES = {
    "tt.reduce": "axis",
    "tt.scan": "axis",
    "tt.gather": "axis",
    "ascend.flip": "dim",
    "ascend.sort": "dim",
}


class _Outcome(NamedTuple):
    us: float
    touched_bytes: int
    findings: set[str]


def _combined_lengths(module: Operation) -> Iterator[int]:
    """Of each axis along which an op combines or moves elements."""
    for op in module.walk():
        if op.name in _AXIS_PROPERTIES:
            axis = int(op.properties[_AXIS_PROPERTIES[op.name]].split()[0])
            yield op.operands[0].type.shape[axis]
        elif op.name in ("tt.dot", "tt.dot_scaled", "tt.histogram"):
            yield op.operands[0].type.shape[-1]


def _element_bytes(tile: Type) -> int:
    """The first number in a type's name is its width, as in `f8E5M2`."""
    return int(re.findall(r"\d+", tile.element.text)[0]) // 8


def _is_elementwise(module: Operation) -> bool:
    """Nothing passes from one element to another, nor from one trip to the next."""
    loops = (op for op in module.walk() if op.name in ("scf.for", "scf.while"))
    return not any(_combined_lengths(module)) and not any(loop.results for loop in loops)


class Trials:
    """Of one launch that has ended well. Nothing is worked out before it is asked for."""

    def __init__(
        self,
        source: Any,
        metadata: Any,
        kernel: client.Kernel,
        device: int,
        grid: Grid,
        given: Sequence[Any],
    ) -> None:
        self.kernel, self.grid = kernel, grid
        self._source, self._metadata, self._device, self._given = source, metadata, device, given
        self._modules: dict[frozenset[tuple[str, int]], Operation] = {}

    @functools.cached_property
    def _constants(self) -> Sizes:
        if not isinstance(self._source, ASTSource):
            return {}
        function = self._source.fn
        return {
            function.arg_names[path[0]]: value
            for path, value in self._source.constants.items()
            if len(path) == 1 and type(value) is int and function.params[path[0]].is_constexpr
        }

    def _with_role(self, role: tiling.Role, are_sides: bool) -> Sizes:
        if not self._constants:
            return {}
        tree = self._source.fn.parse()
        sides = {side.name for side in tiling.find_given(tree, self._constants, {})}
        names = [
            name
            for name, size in self._constants.items()
            if size > 0 and (name in sides) == are_sides
        ]
        found = tiling.find_parameters(tree, names, {}, {})
        return {each.name: self._constants[each.name] for each in found if each.role is role}

    @functools.cached_property
    def program_sides(self) -> Sizes:
        """The constexprs that are a side of a tile, and say how much one program takes."""
        return self._with_role(tiling.Role.SPLIT, are_sides=True)

    @functools.cached_property
    def trip_sides(self) -> Sizes:
        """Those that say how much one trip of a loop takes."""
        return self._with_role(tiling.Role.STEP, are_sides=True)

    @functools.cached_property
    def shares(self) -> Sizes:
        """All that cut the work among programs. Beside a reduction, one may be a row's length."""
        looped = self._with_role(tiling.Role.SPLIT, are_sides=False)
        is_safe = looped and _is_elementwise(self._module_with({}))
        return {**self.program_sides, **looped} if is_safe else self.program_sides

    def axes_cut_by(self, share: str) -> set[int]:
        return tiling.find_grid_axes(self._source.fn.parse(), share)

    def follows_grid(self) -> bool:
        """Whether the kernel asks for the number of programs, and so may work with any."""
        return b"tt.get_num_programs" in self.kernel.ir

    def compiled_with_options(self, **options: object) -> client.Kernel | None:
        return self._compile(self.kernel.ir, options)

    def can_take(self, sizes: Sizes) -> bool:
        """Not if that would change the results, as another head size or length of a row does."""
        steps = {name: size for name, size in sizes.items() if name in self.trip_sides}
        sides = sizes.keys() & self.program_sides.keys()
        try:
            if not all(self._is_only_a_cut(name, sizes[name]) for name in sides):
                return False
            lengths = [*_combined_lengths(self._module_with(sizes))]
            return not lengths or lengths == [*_combined_lengths(self._module_with(steps))]
        except TritonError:
            return False

    def _is_only_a_cut(self, side: str, size: int) -> bool:
        modules = self._module_with({}), self._module_with({side: size})
        return tile_sides.is_only_a_cut(*modules, self.program_sides[side], self.axes_cut_by(side))

    def compiled_with_sizes(self, sizes: Sizes) -> client.Kernel | None:
        if not self.can_take(sizes):
            return None
        return self._compile(str(self._module_with(sizes)).encode(), {})

    def row_bytes(self, source: str, sizes: Sizes) -> list[int]:
        """The last axis of each tile that this line loads or stores. The sizes have to be taken."""
        _, line = sources.split(source)
        return [
            tile.shape[-1] * _element_bytes(tile)
            for op in self._module_with(sizes).walk()
            if op.name in ("tt.load", "tt.store") and op.location.line == line
            if (tile := (op.results or op.operands[1:])[0].type).shape
        ]

    def gain_of(self, kernel: client.Kernel, grid: Grid) -> float | None:
        """The share of the time that is saved, on a cold L2. None unless it does the same job."""
        before = self._unchanged
        after = before and self._run(kernel, grid)
        if not before or not after:
            return None
        if after.touched_bytes != before.touched_bytes or after.findings - before.findings:
            return None
        return 1 - after.us / before.us

    def are_possible(self) -> bool:
        """They are not if loaded values steer the kernel."""
        return self._unchanged is not None

    @functools.cached_property
    def _unchanged(self) -> _Outcome | None:
        # An address that comes as a number would lead a trial to real memory.
        is_safe = b"tt.int_to_ptr" not in self.kernel.ir and all(
            arguments.tensor_behind(argument) is not None or not argument
            for argument, parameter in zip(self._given, self.kernel.parameters, strict=True)
            if parameter.is_pointer
        )
        return self._run(self.kernel, self.grid) if is_safe else None

    def _module_with(self, sizes: Sizes) -> Operation:
        if (key := frozenset(sizes.items())) not in self._modules:
            old = self._source
            source = ASTSource(old.fn, old.signature, {**old.constants, **sizes}, old.attrs)
            self._modules[key] = rebuild.module_of(source, self._metadata)
        return self._modules[key]

    def _compile(self, ir: bytes, options: Mapping[str, object]) -> client.Kernel | None:
        options = {**self._metadata.npu_options, **options}
        try:
            return sources.compile_kernel(ir, {**self._metadata._asdict(), "npu_options": options})
        except client.NpuError:
            return None

    def _run(self, kernel: client.Kernel, grid: Grid) -> _Outcome | None:
        tensors = {
            index: tensor
            for index, argument in enumerate(self._given)
            if (tensor := arguments.tensor_behind(argument)) is not None
        }
        values = [
            absent.address_of(tensors[index]) if index in tensors else argument or 0
            for index, argument in enumerate(self._given)
        ]
        try:
            launch = client.Launch(kernel)
            launch.configure(self._device, False, settings.TIMEOUT.number(), retry=False)
            launch.set_measuring(True, client.Profiling.NEVER)
            launch.keep_l2()
            absent.describe(launch, tensors.items())
            launch.run(grid, values)
        except client.NpuError:
            return None
        said = (*kernel.findings, *launch.findings())
        findings = {each.rule for each in said if each.kind == client.FindingKind.WARNING}
        return _Outcome(launch.device_us(), launch.touched_bytes(), findings)
