"""Freed blocks that are kept for reuse. Fresh pages cost several times what an operator does."""

from collections import Counter, deque
from typing import NamedTuple

SMALLEST_BYTES = 4 << 10  # less shares its page with others
BUDGET_BYTES = 512 << 20
MOST_BLOCKS = 256
SMALLEST_TO_CUT_BYTES = 256 << 10
FREES_THAT_MAKE_A_HABIT = 16


class Block(NamedTuple):
    address: int
    size: int


class Spares:
    """A one-off goes straight back.

    A size is kept if it was wanted again after a free, or if many of its magnitude were freed.
    """

    def __init__(self) -> None:
        self.bytes = 0
        self._blocks: list[Block] = []  # oldest first
        self._freed_sizes: deque[int] = deque(maxlen=64)
        self._recurring_sizes: deque[int] = deque(maxlen=64)
        self._frees_by_magnitude = Counter[int]()

    def take(self, size: int) -> Block | None:
        """The closest fit. A larger block must be cut, as kernels are held to their allocations."""
        if size < SMALLEST_BYTES:
            return None
        most = 2 * size if size >= SMALLEST_TO_CUT_BYTES else size
        fitting = [block for block in self._blocks[::-1] if size <= block.size <= most]
        for block in sorted(fitting, key=lambda each: each.size):
            if self._remove(block):
                return block
        if size in self._freed_sizes and size not in self._recurring_sizes:
            self._recurring_sizes.append(size)
        return None

    def offer(self, block: Block) -> list[Block]:
        """Gives the blocks that must now be freed."""
        if not SMALLEST_BYTES <= block.size <= BUDGET_BYTES:
            return [block]
        self._frees_by_magnitude[block.size.bit_length()] += 1
        if block.size not in self._recurring_sizes and not self._is_habitual(block.size):
            self._freed_sizes.append(block.size)
            return [block]
        self._blocks.append(block)
        self.bytes += block.size
        if len(self._blocks) > MOST_BLOCKS:
            return self.shrink_to(min(self.bytes - 1, BUDGET_BYTES))
        return self.shrink_to(BUDGET_BYTES)

    def shrink_to(self, budget: float) -> list[Block]:
        """Gives the blocks that must now be freed."""
        if self.bytes <= budget:
            return []
        return [block for block in self._blocks[:] if self.bytes > budget and self._remove(block)]

    def _is_habitual(self, size: int) -> bool:
        frees = self._frees_by_magnitude[size.bit_length()]
        return size >= SMALLEST_TO_CUT_BYTES and frees > FREES_THAT_MAKE_A_HABIT

    def _remove(self, block: Block) -> bool:
        """It may have gone: the garbage collector can free a tensor in the middle of a search."""
        try:
            self._blocks.remove(block)
        except ValueError:
            return False
        self.bytes -= block.size
        return True
