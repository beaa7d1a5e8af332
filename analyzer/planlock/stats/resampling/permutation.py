"""Permutation distributions: swapped pairs and shuffled labels."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from planlock.stats.question import Question, Tails
from planlock.stats.resampling.blocks import Blocks
from planlock.stats.resampling.engine import replicate
from planlock.stats.resampling.schemes import Shuffle, Swap, swap_arrangements
from planlock.stats.resampling.statistics import welch_t
from planlock.stats.resampling.systems import SHARED_CLUSTER, Systems, totals
from planlock.stats.sample import Array, Undefined

T_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Permutation:
    scheme: Swap | Shuffle
    statistic: Callable[[Array], Any]
    assignment: Array  # the weights that were observed
    tolerance: float
    width: int = 0
    studentized: bool = False
    absolute: bool = False  # two-sided, it is judged by its size; otherwise the smaller tail is doubled
    lopsided: bool = False  # strata or clusters may make one tail much the longer
    root_squares: float | None = None  # of the blocks' contributions to a mean of pairs

    @property
    def observed(self) -> float:
        return float(self.statistic(self.assignment[None])[0])

    def test(self, question: Question, share: float, *, backwards: bool, lacking: str) -> tuple[float, float]:
        """The p, and the smallest that it could have been."""
        sign, exact = -1 if backwards else 1, bool(self.scheme.arrangements)
        draws = sign * replicate(self.scheme, self.statistic, question, width=self.width, share=share)
        observed = sign * self.observed
        if np.isnan(draws).any():
            raise Undefined(f"some rearrangements leave a group with {lacking}")
        absolute = self.absolute and not question.one_sided
        if absolute:
            draws, observed = np.abs(draws), abs(observed)

        def p(low: float, high: float) -> float:
            less, greater = draws <= low + self.slack(low), draws >= high - self.slack(high)
            tails = Tails(
                *((np.count_nonzero(side) + 1 - exact) / (len(draws) + 1 - exact) for side in (less, greater))
            )
            return float(tails.greater if absolute else question.side(tails))

        if np.ptp(draws) <= self.slack(observed) or exact:
            return p(observed, observed), min(p(observed, observed), p(draws.min(), draws.max()))
        return p(observed, observed), (1 if absolute or question.one_sided else 2) / (len(draws) + 1)

    def slack(self, value: float) -> float:
        return self.tolerance * max(1.0, abs(value)) if self.studentized else self.tolerance


def swapped_pairs(systems: Systems, most: int, *, of_means: bool, merge: bool = True) -> Permutation:
    n, cluster = len(systems.inputs[0][0]), systems.joined(systems.clusters)
    blocks = Blocks.of(systems.keys(), cluster, merge=merge and not swap_arrangements(n, most))
    if blocks.units < 2 and cluster is not None:
        raise Undefined("there is only one cluster")
    rows, block, count = blocks.members, blocks.index[blocks.members], len(blocks)
    measure = systems.bind(systems.pooled(), np.append(rows, rows + n), np.append(block, block + count), 2 * count)
    first, second, whole = measure.features[:count], measure.features[count:], blocks.counts[None].astype(float)
    start, other, trade = totals(whole, first), totals(whole, second), second - first

    moving = trade[:, :1] if of_means and not trade[:, 1].any() else trade  # a swap seldom changes a mean's count

    def gap(swaps: Array) -> Any:
        traded = np.zeros((len(swaps), trade.shape[1]))
        traded[:, : moving.shape[1]] = totals(swaps, moving)
        return measure.value(start + traded) - measure.value(other - traded)

    scale = systems.pooled()[0] if systems.noise else measure.value(np.vstack([start, other]))
    root = math.sqrt(blocks.counts @ trade[:, 0] ** 2) / n if of_means else None
    scheme = Swap(blocks, swap_arrangements(blocks.units, most))
    return Permutation(scheme, gap, np.zeros(count), systems.tolerance(scale), trade.shape[1], root_squares=root)


def shuffled_labels(systems: Systems, most: int, *, of_means: bool, plain: bool, merge: bool = True) -> Permutation:
    """A `plain` design has neither strata nor clusters."""
    pooled, first = systems.pooled(), systems.membership() == 0
    pooled = pooled[:1] if of_means else pooled  # a row's weight goes with its label, and not with its value
    blocks = Blocks.of(pooled, systems.joined(systems.clusters), systems.joined(systems.strata), merge)
    rows, block = blocks.members, blocks.index[blocks.members]
    assignment = np.bincount(blocks.index, first) / np.bincount(block)
    if (assignment % 1).any():
        raise Undefined(SHARED_CLUSTER)
    if min(assignment.sum(), blocks.units - assignment.sum()) < 2 and (of_means or systems.clusters):
        raise Undefined("a group has only one unit or cluster")
    scheme = Shuffle(blocks, assignment, most)
    if scheme.arrangements == 1:
        raise Undefined("no stratum holds both groups, so there is nothing to shuffle")
    if of_means and systems.strata:
        return _within_strata(scheme, pooled[0][rows], assignment, systems)
    if of_means:
        return replace(_studentized(scheme, pooled[0][rows], assignment, systems), absolute=plain, lopsided=not plain)
    measure = systems.bind(pooled, rows, block, len(blocks))
    everything = totals(blocks.counts[None].astype(float), measure.features)

    def gap(dealt: Array) -> Any:
        own = totals(dealt, measure.features)
        return measure.value(own) - measure.value(everything - own)

    tolerance = systems.tolerance(pooled[0] if systems.noise else measure.value(everything))
    return Permutation(scheme, gap, assignment, tolerance, measure.features.shape[1], lopsided=not plain)


def _studentized(scheme: Shuffle, values: Array, assignment: Array, systems: Systems) -> Permutation:
    """Of Welch's t, which keeps its level where the groups differ in spread (Janssen 1997)."""
    features, t = welch_t(values)
    everything = scheme.blocks.counts[None].astype(float) @ features

    def statistic(dealt: Array) -> Any:
        own = totals(dealt, features)
        return t(own, everything - own)

    noise = systems.noise * math.sqrt(scheme.blocks.units) / max(float(features[:, 1].std()), 1e-300)
    return Permutation(scheme, statistic, assignment, T_TOLERANCE + noise, studentized=True)


def _within_strata(scheme: Shuffle, values: Array, assignment: Array, systems: Systems) -> Permutation:
    """Of the difference in means, with strata weighing n1 n2 / n."""
    blocks = scheme.blocks
    sizes, chosen = blocks.per_stratum(blocks.counts), blocks.per_stratum(assignment)
    centred = values - blocks.per_block(blocks.per_stratum(values * blocks.counts) / sizes)
    contributions = centred / (chosen * (sizes - chosen) / sizes).sum()
    tolerance = 4 * systems.noise + 1e-12 * float(np.abs(centred).max())
    return Permutation(scheme, lambda dealt: dealt @ contributions, assignment, tolerance, lopsided=True)
