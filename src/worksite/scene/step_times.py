"""How long steps take, kept in a fixed space however long the run."""

import math
from itertools import accumulate

from worksite.units import MS_PER_S, PER_CENT

_SHORTEST, _LONGEST = 1e-7, 120.0  # s
_BINS_PER_E = 200  # so a bin is 0.5% wide
_BINS = 1 + int(_BINS_PER_E * math.log1p(_LONGEST / _SHORTEST))


class StepTimes:
    def __init__(self) -> None:
        self.steps = 0
        self.total = self.longest = 0.0  # s
        self._bins = [0] * _BINS

    def add(self, seconds: float, steps: int = 1) -> None:
        """Of several steps in one call, the kth slowest took 1/k of its time at most, and so it counts."""
        self.steps += steps
        self.total += seconds
        if seconds > self.longest:
            self.longest = seconds
        bins, share = self._bins, min(seconds, _LONGEST) / _SHORTEST
        for rank in range(1, steps + 1):
            bins[int(_BINS_PER_E * math.log1p(share / rank))] += 1

    def percentile(self, percent: float) -> float:
        wanted = self.steps * percent / PER_CENT
        place = next(place for place, below in enumerate(accumulate(self._bins)) if below >= wanted)
        return min(_SHORTEST * math.expm1((place + 0.5) / _BINS_PER_E), self.longest)

    def milliseconds(self) -> dict[str, float]:
        mean = self.total / self.steps if self.steps else math.nan
        seconds = {"mean": mean, "p99": self.percentile(99), "max": self.longest}
        return {name: MS_PER_S * time for name, time in seconds.items()}
