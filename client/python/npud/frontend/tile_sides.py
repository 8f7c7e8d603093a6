"""Whether a tile's side only cuts an axis into pieces, so that its size cannot change a result.

That holds if the kernel sees `program_id * side + arange(0, side)` only as a whole. Two builds with
different sides are evaluated in step, with random numbers for all that is unknown. One element is
reached by a later program in the first, and by a later lane in the second. Every tile that
is not just a part of a sum or a product then has to come out the same in both.
"""

import operator
import random
import re
from collections import defaultdict
from collections.abc import Collection

from npud.frontend.ir.nodes import Operation, Value

_Pair = tuple[int, int]

_ARITHMETIC = {
    "arith.addi": operator.add,
    "arith.muli": operator.mul,
    "arith.subi": operator.sub,
    "tt.addptr": operator.add,
}
_SAME_NUMBER = {
    "arith.bitcast",
    "arith.extsi",
    "arith.extui",
    "arith.trunci",
    "tt.broadcast",
    "tt.expand_dims",
    "tt.splat",
}


def _number_of(constant: Operation) -> int:
    text = re.split("[>:]", constant.properties["value"].removeprefix("dense<"))[0].strip()
    return int(text) if re.fullmatch(r"-?\d+", text) else hash(text)


def _source_of(value: Value) -> Value:
    while value.op and value.op.name in _SAME_NUMBER:
        value = value.op.operands[0]
    return value


def _computing_ops(module: Operation) -> list[Operation]:
    """Without the broadcasts, which a side of 1 does not need."""
    return [op for op in module.walk() if op.name not in _SAME_NUMBER]


class _Evaluation:
    def __init__(self, side: int, axes: Collection[int]) -> None:
        generator = random.Random(0)
        self._side, self._axes, self._program = side, axes, generator.getrandbits(32)
        self._pairs = defaultdict[Value, _Pair](lambda: (generator.getrandbits(32),) * 2)

    def _pair_of(self, value: Value) -> _Pair:
        return self._pairs[_source_of(value)]

    def _result_of(self, old: Operation, new: Operation) -> _Pair | None:
        operands = [*map(self._pair_of, old.operands)]
        if old.name in _ARITHMETIC:
            first, second = map(_ARITHMETIC[old.name], *operands)
            return first, second
        if old.name == "arith.constant":
            return _number_of(old), _number_of(new)
        if old.name == "tt.get_program_id" and int(old.properties["axis"].split()[0]) in self._axes:
            return self._program, 0
        if old.name == "tt.make_range" and old.properties != new.properties:
            lane, _ = self._pairs[old.results[0]]
            return lane, lane + self._program * self._side
        if old.name.startswith(("arith.", "math.")) and not old.results[0].type.shape:
            first, second = map(hash, zip(*operands, strict=True))
            return first, second
        return None

    def agrees_at(self, old: Operation, new: Operation) -> bool:
        if old.name != new.name:
            return False
        if result := self._result_of(old, new):
            self._pairs[old.results[0]] = result
            return True
        if old.name == "scf.for":
            self._pairs[old.get_induction_var()] = self._pair_of(old.operands[0])
        tiles = (self._pair_of(each) for each in old.operands if each.type.shape)
        return all(first == second for first, second in tiles)


def is_only_a_cut(before: Operation, after: Operation, side: int, axes: Collection[int]) -> bool:
    """`side` is its size in the module `before`, and `axes` are those of the grid that it cuts."""
    evaluation, old, new = _Evaluation(side, axes), _computing_ops(before), _computing_ops(after)
    return len(old) == len(new) and all(map(evaluation.agrees_at, old, new))
