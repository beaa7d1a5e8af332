"""The null distributions of rank statistics: exact given the ties, or normal."""

import itertools
import math
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy

from planlock.stats.distributions import z_critical
from planlock.stats.question import Tails
from planlock.stats.sample import Array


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


@lru_cache(maxsize=256)
def rank_products(first: tuple[int, ...], second: tuple[int, ...]) -> Exact:
    """Twice the sum of products of two sets of ranks with these ties, over every way to pair them."""
    dealt, fixed = sorted([first, second], key=lambda ties: math.prod(size + 1 for size in ties))
    values, weights = sorted(set(_doubled_ranks(dealt))), _doubled_ranks(fixed)
    step = math.gcd(*values) * math.gcd(*weights)
    width = sum(map(math.prod, zip(_doubled_ranks(dealt), weights, strict=True))) // step + 1
    # For what is left of each run of ties: the ways to reach each sum with the others.
    ways = {dealt: np.eye(1, width)[0]}
    for weight in weights:
        grown: dict[tuple[int, ...], Array] = defaultdict(lambda: np.zeros(width))
        for left, counts in ways.items():
            for run in (run for run, size in enumerate(left) if size):
                shift = weight * values[run] // step
                grown[(*left[:run], left[run] - 1, *left[run + 1 :])][shift:] += counts[: width - shift]
        ways = grown
    [counts] = ways.values()
    chances = np.zeros((width - 1) * step + 1)
    chances[::step] = counts / counts.sum()
    return Exact(chances)


def friedman_tail(centred: Array) -> tuple[float, float]:
    """The exact p, and the least that it could be, from a column of centred ranks for each unit."""
    orders = np.array(list(itertools.permutations(range(len(centred)))))
    sums = centred.T[:1]  # the statistic treats the conditions alike, so one unit may stay as it is
    ways: Array = np.ones(1)
    for unit in centred.T[1:]:
        reached = np.sort(sums[:, None, :] + unit[orders], axis=2).reshape(-1, len(centred))
        sums, index = np.unique(reached, axis=0, return_inverse=True)
        ways = np.bincount(index, np.repeat(ways, len(orders)))
    squares, chances = np.square(sums).sum(axis=1), ways / ways.sum()
    observed = np.square(centred.sum(axis=1)).sum()  # in quarters, so there is no rounding error
    return float(chances[squares >= observed].sum()), float(chances[squares == squares.max()].sum())
