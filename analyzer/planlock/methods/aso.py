"""Almost stochastic order (del Barrio et al. 2018; Dror et al. 2019)."""

from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import scipy
from pydantic import Field

from planlock.core.quantities import (
    Kind,
    Quantity,
)
from planlock.core.results import Statistic
from planlock.methods.base import ONE_SIDED, Finding, Test
from planlock.methods.capabilities import (
    HasFloor,
    Resamples,
)
from planlock.methods.designs import Design
from planlock.methods.ranks import CLIFFS_DELTA, MannWhitney
from planlock.stats.distributions import transformed, wald
from planlock.stats.numeric import TIE, magnitude
from planlock.stats.question import Question
from planlock.stats.resampling.blocks import Blocks, counted
from planlock.stats.resampling.engine import replicate
from planlock.stats.resampling.schemes import Bootstrap
from planlock.stats.sample import Array, Sample

VIOLATION_RATIO = Quantity("violation_ratio", "violation ratio", Kind.DISTANCE, bounded=True)
LEAST_RUNS = 5


class AlmostStochasticOrder(Test, Resamples, HasFloor):
    """Is one system's distribution of scores almost entirely above the other's? Support needs both eps_min (the
    violation ratio plus z(1 - alpha/m) bootstrap standard deviations) below `threshold`, and the adjusted p of a
    one-sided Mann-Whitney test: alone, eps_min does not control errors. Needs five runs a side. Gives the violation
    ratio with a normal bootstrap interval, and Cliff's delta.

    Source: Dror, Shlomov and Reichart (2019)."""

    name: str = "aso"
    threshold: Annotated[float, Field(gt=0, le=0.5)] = 0.2
    label = "almost stochastic order test with a Mann-Whitney p"
    null = "{outcome} has the same distribution for {first} and {second}"
    designs = (Design.TWO,)
    gives = VIOLATION_RATIO, CLIFFS_DELTA
    alternatives = ONE_SIDED

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(LEAST_RUNS)
        upper, lower = sample.ys[:: 1 if question.alternative == "greater" else -1]
        n1, n2, pooled = len(upper), len(lower), np.concatenate([upper, lower])
        blocks = Blocks.of([pooled], None, np.repeat([0, 1], [n1, n2]))
        # Both quantile functions are steps, so the integral is a sum over the pieces between their breaks.
        breaks = np.union1d(np.arange(n1 + 1) * n2, np.arange(n2 + 1) * n1)
        widths, first, second = np.diff(breaks) / (n1 * n2), breaks[:-1] // n2, n1 + breaks[:-1] // n1
        values, noise = pooled[blocks.members], (TIE * magnitude(pooled)) ** 2

        def violation_ratio(weights: Array) -> Any:
            # The value at each rank is the first whose running count passes it.
            ends = weights.astype(np.int32).cumsum(axis=1, dtype=np.int32)
            passed = counted(ends, np.ones_like(ends), n1 + n2 + 1)[:, :-1].cumsum(axis=1, dtype=np.intp)
            ordered = values.take(passed)
            gaps = ordered.take(first, axis=1) - ordered.take(second, axis=1)
            distance = np.square(gaps) @ widths
            return np.where(distance > noise, np.square(np.minimum(gaps, 0)) @ widths / distance, 0.5)

        ratio = float(violation_ratio(blocks.counts[None])[0])
        sd = float(replicate(Bootstrap(blocks), violation_ratio, question, width=n1 + n2).std(ddof=1))
        eps_min = min(1.0, ratio - float(scipy.special.ndtri(question.alpha / question.family_size)) * sd)
        ranks = MannWhitney().compute(sample, question)
        return Finding(
            question.estimate(VIOLATION_RATIO, ratio, transformed(wald(ratio, sd), lambda end: np.clip(end, 0, 1)), sd),
            ranks.effect,
            Statistic(name="eps_min", value=eps_min),
            ranks.p,
            ranks.p_floor,
            details={"threshold": self.threshold, "draws": question.draws},
            criterion=eps_min < self.threshold,
        )

    def smallest_p(self, sizes: Sequence[int], question: Question) -> float:
        return MannWhitney().smallest_p(sizes, question) if min(sizes) >= LEAST_RUNS else 1.0
