"""Freed blocks that are kept for reuse. Fresh pages cost several times what an operator does."""

from collections import deque
from typing import NamedTuple

SMALLEST_BYTES = 4 << 10  # less shares its page with others
BUDGET_BYTES = 512 << 20
MOST_BLOCKS = 256


class Block(NamedTuple):
    address: int
    size: int


class Spares:
    """Keeps only sizes that were wanted again after a free, so a one-off goes straight back."""

    def __init__(self) -> None:
        self.bytes = 0
        self._blocks: list[Block] = []  # oldest first
        self._freed_sizes: deque[int] = deque(maxlen=64)
        self._recurring_sizes: deque[int] = deque(maxlen=64)

    def take(self, size: int) -> int | None:
        """The size must be exact, since kernels are held to their allocations."""
        if size < SMALLEST_BYTES:
            return None
        for block in self._blocks[::-1]:
            if block.size == size and self._remove(block):
                return block.address
        if size in self._freed_sizes and size not in self._recurring_sizes:
            self._recurring_sizes.append(size)
        return None

    def offer(self, block: Block) -> list[Block]:
        """Gives the blocks that must now be freed."""
        if not SMALLEST_BYTES <= block.size <= BUDGET_BYTES:
            return [block]
        if block.size not in self._recurring_sizes:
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

    def _remove(self, block: Block) -> bool:
        """It may have gone: the garbage collector can free a tensor in the middle of a search."""
        try:
            self._blocks.remove(block)
        except ValueError:
            return False
        self.bytes -= block.size
        return True
