"""Which kernels a suite launches, and which of them draw advice."""

from collections.abc import Callable, Mapping
from multiprocessing.connection import Connection

from npud import client
from npud.backend import observers


class _Counter(observers.Observer):
    def __init__(self, parent: Connection) -> None:
        self._parent = parent
        self._sent: set[tuple[str, bool]] = set()

    def _send(self, kernel: str, is_advised: bool) -> None:
        if (kernel, is_advised) not in self._sent:
            self._sent.add((kernel, is_advised))
            self._parent.send(("kernel", (kernel, is_advised)))

    def on_run(self, run: observers.Run) -> None:
        self._send(run.launch.kernel.name, is_advised=False)

    def on_finding(self, kernel: str, finding: client.Finding) -> None:
        if finding.kind == client.FindingKind.ADVICE:
            self._send(kernel, is_advised=True)


def counted(work: Callable[[Connection], None], parent: Connection) -> None:
    with observers.observing(_Counter(parent)):
        work(parent)


def summary(is_advised: Mapping[tuple[str, str], bool]) -> str:
    """The keys are a file and a kernel's name, so a kernel counts in each file that runs it."""
    return f"{sum(is_advised.values())} of {len(is_advised)} kernels drew advice"
