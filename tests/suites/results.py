"""What became of each case, and the report on them."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

PASSED = "passed"
FAILED = "failed"
SKIPPED = "skipped"
TIMED_OUT = "timed out"
OVER_MEMORY = "over memory"
NOT_RUN = "not run"  # its file's time was up
OUTCOMES = (PASSED, FAILED, SKIPPED, TIMED_OUT, OVER_MEMORY, NOT_RUN)


class Result(NamedTuple):
    case: str
    outcome: str
    reason: str = ""


def tally(results: Iterable[Result]) -> str:
    counts = Counter(result.outcome for result in results)
    parts = [f"{counts[outcome]} {outcome}" for outcome in OUTCOMES if counts[outcome]]
    return ", ".join(parts) or "no cases"


def commonest_failures(results: Iterable[Result], limit: int = 30) -> list[str]:
    reasons = Counter(result.reason[:160] for result in results if result.outcome == FAILED)
    return [f"{count:6}  {reason}" for reason, count in reasons.most_common(limit)]
