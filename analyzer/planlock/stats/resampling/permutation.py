"""Permutation distributions: swapped pairs and shuffled labels."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from planlock.stats.inputs import Array, Question, Tails, Undefined
from planlock.stats.resampling.blocks import Blocks, sum_by
from planlock.stats.resampling.engine import replicate
from planlock.stats.resampling.schemes import Shuffle, Swap, swap_arrangements
from planlock.stats.resampling.statistics import welch_t
from planlock.stats.resampling.systems import Systems, totals

T_TOLERANCE = 1e-9


@dataclass(frozen=True)
class Permutation:
    scheme: Swap | Shuffle
    statistic: Callable[[Array], Any]
    assignment: Array  # the weights that were observed
    tolerance: float
    width: int = 0
    studentized: bool = False
    root_squares: float | None = None  # of the blocks' contributions to a mean of pairs

    @property
    def observed(self) -> float:
        return float(self.statistic(self.assignment[None])[0])

    def test(self, question: Question, share: float, *, backwards: bool, lacking: str) -> tuple[float, float]:
        """The p, and the smallest that it could have been."""
        sign, exact = -1 if backwards else 1, bool(self.scheme.arrangements)
        draws, observed = (
            sign * replicate(self.scheme, self.statistic, question, width=self.width, share=share),
            sign * self.observed,
        )
        if np.isnan(draws).any():
            raise Undefined(f"some rearrangements leave a group with {lacking}")
        absolute = self.studentized and not question.one_sided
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

    def gap(swaps: Array) -> Any:
        traded = totals(swaps, trade)
        return measure.value(start + traded) - measure.value(other - traded)

    scale = systems.pooled()[0] if systems.noise else measure.value(np.vstack([start, other]))
    root = math.sqrt(blocks.counts @ trade[:, 0] ** 2) / n if of_means else None
    scheme = Swap(blocks, swap_arrangements(blocks.units, most))
    return Permutation(scheme, gap, np.zeros(count), systems.tolerance(scale), trade.shape[1], root_squares=root)


def shuffled_labels(systems: Systems, most: int, *, of_means: bool, merge: bool = True) -> Permutation:
    pooled, first = systems.pooled(), systems.membership() == 0
    blocks = Blocks.of(pooled, systems.joined(systems.clusters), systems.joined(systems.strata), merge)
    rows, block = blocks.members, blocks.index[blocks.members]
    sizes = np.bincount(block)
    assignment = np.bincount(blocks.index, first) / sizes
    if (assignment % 1).any():
        raise Undefined("a cluster holds rows of both groups, so it cannot be dealt to one: make it a stratum instead")
    if min(assignment.sum(), blocks.units - assignment.sum()) < 2 and (of_means or systems.clusters):
        raise Undefined("a group has only one unit or cluster")
    scheme, whole = Shuffle(blocks, assignment, most), blocks.counts[None].astype(float)
    if scheme.arrangements == 1:
        raise Undefined("no stratum holds both groups, so there is nothing to shuffle")
    if of_means:
        features, t = welch_t(sum_by(block, pooled[0][rows, None], len(blocks))[:, 0] / sizes)
        tolerance = T_TOLERANCE + systems.noise * math.sqrt(blocks.units) / max(float(features[:, 1].std()), 1e-300)
        everything = whole @ features
        return Permutation(
            scheme,
            lambda dealt: t(own := totals(dealt, features), everything - own),
            assignment,
            tolerance,
            studentized=True,
        )
    measure = systems.bind(pooled, rows, block, len(blocks))
    everything = totals(whole, measure.features)

    def gap(dealt: Array) -> Any:
        own = totals(dealt, measure.features)
        return measure.value(own) - measure.value(everything - own)

    scale = pooled[0] if systems.noise else measure.value(everything)
    return Permutation(scheme, gap, assignment, systems.tolerance(scale), measure.features.shape[1])
