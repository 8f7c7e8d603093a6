"""torch_npu.npu.mstx. Its ranges choose the launches of `npuctl profile --mstx=on`."""

import contextlib
import itertools
from collections.abc import Iterator

from npud.backend import clock

_ids = itertools.count(1)


def mark(message: str, stream: object = None, domain: str = "default") -> None:
    """A mark has no launch in it, and so chooses none."""


def range_start(message: str, stream: object = None, domain: str = "default") -> int:
    range_id = next(_ids)
    clock.enter_range(range_id, message)
    return range_id


def range_end(range_id: int, domain: str = "default") -> None:
    clock.leave_range(range_id)


@contextlib.contextmanager
def mstx_range(msg: str, stream: object = None, domain: str = "default") -> Iterator[None]:
    """Also a decorator."""
    range_id = range_start(msg)
    try:
        yield
    finally:
        range_end(range_id)
