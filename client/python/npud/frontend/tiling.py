"""Candidate tile sizes for `autotune(configs=[])`, read from how a kernel uses its parameters."""

import ast
import itertools
from collections.abc import Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

# Elements in one tile: from a few vector instructions' worth to all that could fit in UB.
_TILE_SIZES = (256, 1024, 4096, 16384)
# Of square tiles, which a transpose or a dot needs since more than one axis should be long.
_SQUARE_SIDES = (64, 128)


class Role(Enum):
    SPLIT = auto()  # how much of its axis one program takes
    STEP = auto()  # how much of it one turn of a loop takes
    WHOLE = auto()  # neither, so one tile has to cover the axis


class Parameter(NamedTuple):
    name: str
    role: Role
    axis: str | None  # the argument that holds the axis's length
    size: int | None = None  # if the launch gives it, so that the others must leave it room
    is_bounded: bool = False  # the kernel stops at the axis's end, so it need not divide that


def _names(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


def _calls(node: ast.AST, *functions: str) -> Iterator[ast.Call]:
    for each in ast.walk(node):
        if isinstance(each, ast.Call) and ast.unparse(each.func).split(".")[-1] in functions:
            yield each


def _pairs(target: ast.AST, value: ast.AST) -> Iterator[tuple[ast.AST, ast.AST]]:
    """`a, b = x, y` is two assignments."""
    if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
        return zip(target.elts, value.elts, strict=False)
    return iter([(target, value)])


class _Kernel:
    def __init__(self, tree: ast.AST) -> None:
        self._tree = tree
        self._definitions: list[tuple[set[str], ast.AST]] = []
        for node in ast.walk(tree):
            if isinstance(node, ast.Assign):
                for target, value in _pairs(node.targets[0], node.value):
                    self._definitions.append((_names(target), value))
            elif isinstance(node, (ast.AnnAssign, ast.AugAssign)) and node.value:
                self._definitions.append((_names(node.target), node.value))
            elif isinstance(node, ast.For):
                self._definitions.append((_names(node.target), node.iter))

    def _generations(self, name: str) -> Iterator[set[str]]:
        """The name, then the variables made from it, then those made from them."""
        seen, latest = set(), {name}
        while latest:
            yield latest
            seen |= latest
            users = (targets for targets, value in self._definitions if _names(value) & latest)
            latest = set().union(*users) - seen

    def _factors_of(self, name: str) -> Iterator[ast.AST]:
        """All that the name multiplies."""
        for node in ast.walk(self._tree):
            if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
                for one, other in itertools.permutations([node.left, node.right]):
                    if ast.unparse(one) == name:
                        yield other

    def ids_times(self, name: str) -> Iterator[ast.Call]:
        """The calls of `program_id` whose results the name multiplies."""
        for factor in self._factors_of(name):
            yield from self._ids_in(factor)

    def _ids_in(self, node: ast.AST) -> Iterator[ast.Call]:
        yield from _calls(node, "program_id")
        for targets, value in self._definitions:
            if targets & _names(node) and not isinstance(value, ast.BinOp):
                yield from _calls(value, "program_id")

    def is_pitch(self, name: str) -> bool:
        """Whether it multiplies a tile of indexes, as the length of a row does."""
        ranges = (targets for targets, value in self._definitions if any(_calls(value, "arange")))
        indexes = set().union(*ranges)
        return any(
            _names(factor) & indexes or any(_calls(factor, "arange"))
            for factor in self._factors_of(name)
        )

    def role(self, name: str) -> Role:
        if any(self.ids_times(name)):
            return Role.SPLIT
        derived = set().union(*itertools.islice(self._generations(name), 2))
        for loop in _calls(self._tree, "range", "static_range"):
            if _names(loop) & derived:
                return Role.STEP
        return Role.WHOLE

    def axis(self, name: str, lengths: Sequence[str]) -> str | None:
        """The length that is compared with, or divided by, the name or its nearest descendant."""
        meetings = [_names(node) for node in ast.walk(self._tree) if isinstance(node, ast.Compare)]
        meetings += map(_names, _calls(self._tree, "range", "cdiv", "min", "minimum"))
        for generation in self._generations(name):
            for names, length in itertools.product(meetings, lengths):
                if length in names and names & generation:
                    return length
        return None


def find_parameters(
    tree: ast.AST, names: Sequence[str], axes: Mapping[str, str], hints: Mapping[str, Any]
) -> list[Parameter]:
    """`axes` maps the names that hints use for axes to the arguments that hold their lengths."""
    for key in ("split_params", "tiling_params"):
        if unknown := set(hints.get(key) or ()) - set(axes):
            raise ValueError(f"{key} names the axes {sorted(unknown)}, which `key` lacks")
    hinted = {
        name: Parameter(name, role, axes[axis])
        for key, role in (("split_params", Role.SPLIT), ("tiling_params", Role.STEP))
        for axis, name in (hints.get(key) or {}).items()
    }
    kernel, lengths = _Kernel(tree), list(axes.values())
    found = []
    for name in names:
        axis = kernel.axis(name, lengths)
        parameter = hinted.get(name) or Parameter(name, kernel.role(name), axis)
        found.append(parameter._replace(is_bounded=axis is not None))
    return found


def find_given(
    tree: ast.AST, constants: Mapping[str, Any], axes: Mapping[str, str]
) -> list[Parameter]:
    """Those of the launch's own constexprs that are a side of a tile."""
    sides = {ast.unparse(bound) for call in _calls(tree, "arange") for bound in call.args}
    names = [name for name, size in constants.items() if name in sides and isinstance(size, int)]
    found = find_parameters(tree, names, axes, {})
    return [each._replace(size=max(constants[each.name], 1)) for each in found]


def is_whole_row(tree: ast.AST, side: Parameter) -> bool:
    """Such a side is a size of the data, and not a choice."""
    return side.role is Role.WHOLE or _Kernel(tree).is_pitch(side.name)


def find_grid_axes(tree: ast.AST, name: str) -> set[int]:
    """Those along which each program takes as much as the constexpr says."""
    calls = _Kernel(tree).ids_times(name)
    given = (each for call in calls for each in ast.walk(call) if isinstance(each, ast.Constant))
    return {axis.value for axis in given if isinstance(axis.value, int)}


def _power_of_two_from(number: int) -> int:
    return 1 << max(number - 1, 0).bit_length()


def _tiling(
    parameters: Sequence[Parameter],
    arguments: Mapping[str, Any],
    cores: int,
    tile_size: int,
    is_square: bool = False,
) -> dict[str, int]:
    """A square tile has `tile_size` elements along each side, rather than in all."""

    def length(parameter: Parameter) -> int:
        if parameter.axis is None and parameter.role is Role.WHOLE:
            raise ValueError(f"autotune cannot tell what {parameter.name} tiles: give it configs")
        return int(arguments[parameter.axis]) if parameter.axis else tile_size

    sizes = {p.name: p.size or _power_of_two_from(length(p)) for p in parameters}
    steps = {p.axis: p.name for p in parameters if p.role is Role.STEP}
    outer = [p for p in parameters if p.role is Role.SPLIT and p.axis in steps and not p.size]
    tile = [p for p in parameters if p not in outer]

    def is_free(parameter: Parameter) -> bool:
        return parameter.role is not Role.WHOLE and not parameter.size

    # Sides that cannot shrink come first, then the innermost, which is taken to be declared last.
    room = tile_size
    for parameter in sorted(reversed(tile), key=is_free):
        if is_free(parameter):
            sizes[parameter.name] = min(sizes[parameter.name], room)
        if not is_square:
            room = max(room // sizes[parameter.name], 1)
    for parameter in outer:
        share = max(-(-length(parameter) // cores), 1)
        share = share if parameter.is_bounded else _power_of_two_from(share)
        step = sizes[steps[parameter.axis]]
        sizes[parameter.name] = -(-share // step) * step
    return {p.name: sizes[p.name] for p in parameters if not p.size}


def candidates(
    parameters: Sequence[Parameter], arguments: Mapping[str, Any], cores: int
) -> list[dict[str, int]]:
    """Sides are powers of two, and a program's share is a whole number of its loop's steps."""
    tilings = [_tiling(parameters, arguments, cores, size) for size in _TILE_SIZES]
    if len({p.axis for p in parameters if p.role is not Role.WHOLE and not p.size}) > 1:
        tilings += [_tiling(parameters, arguments, cores, side, True) for side in _SQUARE_SIDES]
    return [tiling for at, tiling in enumerate(tilings) if tiling not in tilings[:at]]
