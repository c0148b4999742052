"""Timing several sides of a comparison on a machine whose speed drifts."""

import math
import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

# So few that all sides meet the same load, and so many that most find their server awake.
TURN = 5


class Trial(NamedTuple):
    """Only `work` is timed. It must give `expected`."""

    work: Callable[[], object]
    expected: object


def medians(sides: Sequence[Iterator[Trial]], count: float) -> list[float]:
    """Each side's median in milliseconds. The sides take turns, and each goes first in turn."""
    times: list[list[float]] = [[] for _ in sides]
    for turn in range(math.ceil(count / TURN)):
        for place in range(len(sides)):
            at = (turn + place) % len(sides)
            times[at] += [_milliseconds(next(sides[at])) for _ in range(TURN)]
    return [statistics.median(taken) for taken in times]


def _milliseconds(trial: Trial) -> float:
    started = time.perf_counter()
    found = trial.work()
    taken = time.perf_counter() - started
    if found != trial.expected:
        raise AssertionError(f"A trial gave {found!r}, not {trial.expected!r}.")
    return 1000 * taken
