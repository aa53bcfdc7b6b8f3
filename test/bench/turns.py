"""Runs the sides of a comparison in turns, until their spread no longer hides the answer."""
import math
import time
from collections.abc import Callable, Sequence
from statistics import median
from typing import NamedTuple

# One run of one side, which gives a figure.
Trial = Callable[[], float]

FEWEST_ROUNDS = 7


class Estimate(NamedTuple):
    """A median, and half the width of its 90% confidence interval."""

    value: float
    spread: float = 0

    def is_apart_from(self, other: "Estimate") -> bool:
        return self.spread + other.spread < abs(self.value - other.value)

    def times(self, factor: float) -> "Estimate":
        return Estimate(self.value * factor, self.spread * factor)


def estimate(samples: Sequence[float]) -> Estimate:
    """The interval lies between two of the sorted samples, so it assumes no distribution."""
    ordered = sorted(samples)
    outside = max(0, math.floor((len(ordered) - 1 - 1.645 * math.sqrt(len(ordered))) / 2))
    return Estimate(median(ordered), (ordered[-1 - outside] - ordered[outside]) / 2)


def in_turns(trials: Sequence[Trial], is_clear: Callable[[list[Estimate]], bool],
             seconds: float) -> list[Estimate]:
    """Stops after `seconds` even if the answer is not clear, and with 0 after one round."""
    deadline = time.monotonic() + seconds
    rounds = [[trial() for trial in trials]]

    while seconds and (len(rounds) < FEWEST_ROUNDS or time.monotonic() < deadline):
        if len(rounds) >= FEWEST_ROUNDS and is_clear(list(map(estimate, zip(*rounds)))):
            break
        rounds.append([trial() for trial in trials])
    return list(map(estimate, zip(*rounds)))
