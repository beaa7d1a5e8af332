"""The bootstrap distribution of a statistic or a difference, and the intervals and p-values that it gives."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import scipy

from planlock.stats.question import Question, Tails
from planlock.stats.resampling.blocks import Blocks
from planlock.stats.resampling.engine import replicate
from planlock.stats.resampling.schemes import CELLS, Bootstrap
from planlock.stats.resampling.statistics import Measure
from planlock.stats.resampling.systems import Systems, totals
from planlock.stats.sample import Array, Undefined

JACKKNIFE_CELLS = 1 << 24
LEAST_POOLED = 4  # rows, on average, that are equal


def _totalling(features: Any, units: int) -> Callable[[Array], Array]:
    """Every draw has all the units, so a last column of ones, as a mean has, need not be added up."""
    if isinstance(features, np.ndarray) and features.shape[1] == 2 and (features[:, 1] == 1).all():
        return lambda weights: np.column_stack([totals(weights, features[:, :1]), np.full(len(weights), units)])
    return lambda weights: totals(weights, features)


@dataclass(frozen=True)
class Resampler:
    """The blocks to draw, and each group's statistic on them."""

    blocks: Blocks
    measures: Sequence[Measure]
    smaller: tuple[int, int]  # the blocks and the strata of the group that has fewer

    @classmethod
    def of(cls, systems: Systems) -> Self:
        group, cluster, strata = systems.membership(), systems.joined(systems.clusters), systems.joined(systems.strata)
        # Groups are drawn apart, unless a cluster holds rows of both.
        if (
            not systems.matched
            and len(systems.inputs) == 2
            and not (systems.clusters and np.isin(systems.clusters[0], systems.clusters[1]).any())
        ):
            strata = group if strata is None else strata + group * (strata.max() + 1)
        keys = systems.keys()
        blocks = Blocks.of(keys if systems.matched else [group, *keys], cluster, strata)
        measures, sizes = [], []
        for index, columns in enumerate(systems.inputs):
            rows = blocks.members if systems.matched else blocks.members[group[blocks.members] == index]
            measures.append(systems.bind(columns if systems.matched else keys, rows, blocks.index[rows], len(blocks)))
            held = blocks.counts * (np.bincount(blocks.index[rows], minlength=len(blocks)) > 0)
            sizes.append((int(held.sum()), int(np.count_nonzero(blocks.per_stratum(held)))))
        return cls(blocks, measures, min(sizes))

    def values(self) -> list[float]:
        whole = self.blocks.counts[None].astype(float)
        return [float(measure.value(totals(whole, measure.features))[0]) for measure in self.measures]

    def gap(self, each_totals: Sequence[Array]) -> Any:
        values = [measure.value(sums) for measure, sums in zip(self.measures, each_totals, strict=True)]
        return values[0] - values[1] if len(values) == 2 else values[0]

    @property
    def width(self) -> int:
        return max(int(measure.features.shape[1]) for measure in self.measures)

    def draws(self, question: Question, share: float) -> Array:
        features = [measure.features for measure in self.measures]
        # Counts add up exactly in any order, so the weights of equal rows are added once for both groups.
        alike, counting = self.blocks.alike, not any(isinstance(each, np.ndarray) for each in features)
        pooled = counting and len(alike) <= len(self.blocks) / LEAST_POOLED
        features = [each[alike] for each in features] if pooled else features
        totalling = [_totalling(each, self.blocks.units) for each in features]

        def statistic(weights: Array) -> Any:
            weights = np.add.reduceat(weights, alike, axis=1) if pooled else weights
            return self.gap([total(weights) for total in totalling])

        return replicate(Bootstrap(self.blocks), statistic, question, width=self.width, share=share)

    def acceleration(self, tolerance: float) -> float:
        """From the jackknife; NaN where it never varies. Where that would be quadratic, evenly spaced blocks serve."""
        blocks, whole = self.blocks, self.blocks.counts[None].astype(float)
        chosen = np.arange(0, len(blocks), max(1, len(blocks) // max(200, JACKKNIFE_CELLS // self.width)))
        each = [(totals(whole, measure.features), measure.features) for measure in self.measures]
        parts = np.array_split(chosen, math.ceil(len(chosen) / max(1, CELLS // self.width)))
        left_out = np.concatenate([self.gap([full - features[part] for full, features in each]) for part in parts])
        stratum = blocks.per_block(np.arange(len(blocks.edges) - 1))[chosen]
        size, weight = blocks.per_stratum(blocks.counts)[stratum], blocks.counts[chosen] * len(blocks) / len(chosen)
        centre = (np.bincount(stratum, weight * left_out) / np.bincount(stratum, weight))[stratum]
        influence = (size - 1) / size * (centre - left_out)
        if not np.abs(influence).max() > tolerance:
            return math.nan
        return float(weight @ influence**3 / (6 * (weight @ influence**2) ** 1.5))


@dataclass(frozen=True)
class BootstrapDistribution:
    """Every method works on the lower tail; `mirrored` serves the upper measure."""

    draws: Array  # sorted
    tolerance: float
    widening: tuple[int, int] | None  # Hesterberg's n and H
    bias: float = 0.0
    acceleration: float = 0.0

    def mirrored(self) -> Self:
        return replace(self, draws=-self.draws[::-1], bias=-self.bias, acceleration=-self.acceleration)

    def corrected(self, estimate: float, acceleration: float) -> Self | None:
        """BCa, or None where it is undefined."""
        below = sum(np.searchsorted(self.draws, [estimate - self.tolerance, estimate + self.tolerance]))
        bias = float(scipy.special.ndtri(below / 2 / len(self.draws)))
        return replace(self, bias=bias, acceleration=acceleration) if math.isfinite(bias + acceleration) else None

    def interval(self, level: float) -> tuple[float, float]:
        return self._end((1 - level) / 2), -self.mirrored()._end((1 - level) / 2)

    def tails(self, null: float) -> Tails:
        return Tails(self.mirrored()._level(-null), self._level(null))

    def floors(self) -> Tails:
        return Tails(self.mirrored()._level(-math.inf), self._level(-math.inf))

    def _end(self, tail: float) -> float:
        """Unbounded where there are too few draws to reach so far out."""
        z = scipy.special.ndtri(tail)
        if self.widening:
            n, strata = self.widening
            z = math.sqrt(n / (n - strata)) * scipy.special.stdtrit(n - strata, tail)
        if (stretch := 1 - self.acceleration * (self.bias + z)) <= 0:
            return -math.inf
        rank = math.floor(scipy.special.ndtr(self.bias + (self.bias + z) / stretch) * (len(self.draws) + 1) + 1e-9)
        return float(self.draws[min(rank, len(self.draws)) - 1]) if rank else -math.inf

    def _level(self, null: float) -> float:
        """The tail level at which `_end` just passes the null."""
        share = (int(np.searchsorted(self.draws, null + self.tolerance, side="right")) + 1) / (len(self.draws) + 1)
        if share == 1 or not (self.widening or self.bias or self.acceleration):
            return share
        w = scipy.special.ndtri(share) - self.bias
        z = w / max(1 + self.acceleration * w, 0.01) - self.bias
        if self.widening:
            n, strata = self.widening
            return float(scipy.special.stdtr(n - strata, z / math.sqrt(n / (n - strata))))
        return float(scipy.special.ndtr(z))


def distribution(
    resampler: Resampler, draws: Array, tolerance: float, *, expand: bool, lacking: str
) -> BootstrapDistribution:
    n, strata = resampler.smaller
    if n <= strata:
        raise Undefined(
            "each stratum holds only one unit or cluster" if strata > 1 else "a group has only one unit or cluster"
        )
    if not np.isfinite(draws).all():
        raise Undefined(f"{np.count_nonzero(~np.isfinite(draws)):,} resamples have {lacking}")
    if np.ptp(draws) <= tolerance:
        raise Undefined("the bootstrap never varies")
    return BootstrapDistribution(np.sort(draws), tolerance, resampler.smaller if expand else None)
