"""The null distributions of rank statistics: exact given the ties, or normal."""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy

from planlock.stats.distributions import z_critical
from planlock.stats.inputs import Array, Tails


@dataclass(frozen=True)
class Exact:
    """`chances[i]` is the chance that the statistic is i / 2."""

    chances: Array

    def tails(self, statistic: float) -> Tails:
        index = round(2 * statistic)
        return Tails(min(1.0, self.chances[: index + 1].sum()), min(1.0, self.chances[index:].sum()))

    def extremes(self) -> Tails:
        possible = self.chances[self.chances > 0]
        return Tails(possible[0], possible[-1])

    def critical(self, level: float) -> int:
        """The largest whole value at or below which lies no more than one tail; -1 if there is none."""
        return (int(np.searchsorted(self.chances.cumsum(), (1 - level) / 2 * (1 + 1e-12), side="right")) - 1) // 2


@dataclass(frozen=True)
class Normal:
    """With the continuity correction."""

    mean: float
    variance: float

    def tails(self, statistic: float) -> Tails:
        if self.variance <= 0:
            return Tails(1.0, 1.0)
        gap, sd = statistic - self.mean, math.sqrt(self.variance)
        return Tails(scipy.special.ndtr((gap + 0.5) / sd), scipy.special.ndtr((0.5 - gap) / sd))

    def extremes(self) -> None:
        return None

    def critical(self, level: float) -> int:
        return math.floor(self.mean - 0.5 - z_critical(level) * math.sqrt(self.variance))


def _doubled_ranks(ties: tuple[int, ...]) -> list[int]:
    sizes = np.array(ties, dtype=int)
    return list(np.repeat(2 * sizes.cumsum() - sizes + 1, sizes).tolist())


@lru_cache(maxsize=256)
def signed_rank(ties: tuple[int, ...]) -> Exact:
    """The sum of the positive ranks, when each sign is a coin toss."""
    ranks = _doubled_ranks(ties)
    chances = np.zeros(sum(ranks) + 1)
    chances[0], reached = 1.0, 1
    for rank in ranks:
        chances[:reached] /= 2
        chances[rank : rank + reached] += chances[:reached].copy()
        reached += rank
    return Exact(chances)


@lru_cache(maxsize=256)
def rank_sum(ties: tuple[int, ...], n1: int) -> Exact:
    """Mann and Whitney's U of `n1` units, drawn at random from ranks with these ties."""
    n2 = sum(ties) - n1
    if n1 > n2:
        return Exact(rank_sum(ties, n2).chances[::-1])
    # ways[k][2u]: the ways to give the first group k of the units so far, with U = u among them.
    ways, seen = {0: np.ones(1)}, 0
    for size in ties:
        grown: dict[int, Array] = {}
        for held, counts in ways.items():
            for taken in range(max(0, seen + size - n2 - held), min(size, n1 - held) + 1):
                now, shift = held + taken, taken * (2 * (seen - held) + size - taken)
                if now not in grown:
                    grown[now] = np.zeros(2 * now * (seen + size - now) + 1)
                grown[now][shift : shift + len(counts)] += counts * float(math.comb(size, taken))
        ways, seen = grown, seen + size
    return Exact(ways[n1] / ways[n1].sum())
