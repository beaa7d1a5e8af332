"""Order statistics of all pairwise sums, without forming them: the Hodges-Lehmann estimates in n log n."""

from collections.abc import Sequence

import numpy as np

from planlock.stats.numeric import EPSILON
from planlock.stats.sample import Array

FEW = 50_000  # so many sums are simply written out
PROBES = 16_384


class PairwiseSums:
    """The sums x[i] + y[j]: all of them, or with `triangle` those where j >= i."""

    def __init__(self, x: Array, y: Array, *, triangle: bool = False) -> None:
        # x falls so that the thresholds searched for in y rise, which is several times faster.
        self.x, self.y = np.sort(x)[::-1], np.sort(y)
        self.first = np.arange(len(x))[::-1] if triangle else np.zeros(len(x), dtype=np.intp)
        self.count = int((len(y) - self.first).sum())

    def median(self) -> float:
        return sum(self.at([(self.count - 1) // 2, self.count // 2])) / 2

    def without(self, outermost: int) -> list[float]:
        """The range that is left when so many sums are cut from each end; unbounded if that is negative."""
        return self.at([outermost, self.count - 1 - outermost]) if outermost >= 0 else [-np.inf, np.inf]

    def at(self, positions: Sequence[int]) -> list[float]:
        everything = np.full(len(self.x), len(self.y))
        found = self._select(self.x, self.first, everything, sorted(set(positions)), 0)
        return [found[position] for position in positions]

    def _select(self, x: Array, low: Array, high: Array, wanted: list[int], below: int) -> dict[int, float]:
        """Each x has its candidates in y[low:high], and `below` sums are known to be smaller than them all."""
        alive = high > low
        x, low, high = x[alive], low[alive], high[alive]
        ends = np.cumsum(high - low)
        total = int(ends[-1])
        probes = np.arange(total) if total <= FEW else np.linspace(0, total - 1, PROBES).astype(np.int64)
        rows = np.searchsorted(ends, probes, side="right")
        values = np.sort(x[rows] + self.y[high[rows] - (ends[rows] - probes)])
        if total <= FEW:
            return {position: float(values[position - below]) for position in wanted}

        # A pivot just past the wanted position, towards the middle, discards the larger part for certain.
        share = (wanted[0] - below) / total
        pivot = float(values[int((share + np.copysign(0.01, 0.5 - share)) * (PROBES - 1))])
        slack = 4 * EPSILON * (abs(pivot) + np.abs(x))
        less = np.searchsorted(self.y, pivot - x - slack, side="left").clip(low, high)
        most = np.searchsorted(self.y, pivot - x + slack, side="right").clip(low, high)
        start, stop = below + int((less - low).sum()), below + int((most - low).sum())
        found = dict.fromkeys(wanted, pivot)
        if before := [position for position in wanted if position < start]:
            found |= self._select(x, low, less, before, below)
        if after := [position for position in wanted if position >= stop]:
            found |= self._select(x, most, high, after, stop)
        return found
