"""Rates by CPU time, which other programs on the machine disturb far less than wall time."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

REPEATS = 5

#: Does a small piece of work, and says how many of each thing it did.
Work = Callable[[], dict[str, int]]


@dataclass(frozen=True)
class Rate:
    """Things a CPU second: the median of some repeats, and the slowest and the fastest of them."""

    median: float
    low: float
    high: float

    @classmethod
    def of(cls, repeats: Sequence[float]) -> "Rate":
        return cls(statistics.median(repeats), min(repeats), max(repeats))


def measure(work: Work, seconds: float) -> dict[str, Rate]:
    """Spend about `seconds` on `work`, after one call off the clock in which it can compile."""
    names = list(work())
    repeats = [_repeat(work, names, seconds / REPEATS) for _ in range(REPEATS)]
    return {name: Rate.of([repeat[name] for repeat in repeats]) for name in names}


def _repeat(work: Work, names: list[str], seconds: float) -> dict[str, float]:
    totals, began = dict.fromkeys(names, 0), time.process_time()
    while True:
        for name, count in work().items():
            totals[name] += count
        if (spent := time.process_time() - began) > seconds:
            return {name: total / spent for name, total in totals.items()}
