"""Tests on ranks. Ties are judged on the numbers as typed."""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np
from pydantic import Field

from planlock.core.errors import counted
from planlock.core.quantities import (
    TYPICAL,
    Kind,
    Quantity,
)
from planlock.core.results import Estimate, Statistic
from planlock.methods.base import Finding, Test
from planlock.methods.capabilities import (
    HasFloor,
)
from planlock.methods.designs import Design
from planlock.stats import rank_distributions
from planlock.stats.distributions import transformed, wilson, z_critical
from planlock.stats.numeric import crossing, ranks, tie_correction, tie_width
from planlock.stats.pairwise import PairwiseSums
from planlock.stats.question import Question, Tails
from planlock.stats.rank_distributions import Exact, Normal
from planlock.stats.sample import Array, Sample

ExactLimit = Annotated[int, Field(ge=0, le=1000)]
SHIFT = Quantity("shift", "Hodges-Lehmann shift", Kind.DIFFERENCE, in_units=True, subject=TYPICAL)
PSEUDOMEDIAN = Quantity("pseudomedian", "pseudomedian", Kind.DIFFERENCE, in_units=True, subject=TYPICAL)
CLIFFS_DELTA = Quantity("cliffs_delta", "Cliff's delta", Kind.DIFFERENCE, "Cliff's δ", bounded=True)
RANK_BISERIAL = Quantity("rank_biserial", "rank-biserial correlation", Kind.DIFFERENCE, "*r*_{rb}", bounded=True)


def rank_finding(
    label: str, estimate: Estimate, effect: Estimate, statistic: Statistic, null: Exact | Normal, question: Question
) -> Finding:
    extremes = null.extremes()
    found = Finding(estimate, effect, statistic, question.side(null.tails(statistic.value)))
    if not extremes:
        return found._replace(method=f"{label} (normal approximation)")
    return found._replace(p_floor=question.side(extremes), method=f"exact {label}")


def u_statistic(first: Array, second: Array, shift: float = 0.0) -> tuple[float, Array]:
    """How often the first group, less `shift`, is the higher; and the ties."""
    pooled = np.concatenate([first, second])
    scales = np.abs(pooled) + abs(shift)
    pooled[: len(first)] -= shift
    ranked, ties = ranks(pooled, scales)
    return float(ranked[: len(first)].sum()) - len(first) * (len(first) + 1) / 2, ties


def cliffs_delta(auc: float, n1: int, n2: int, question: Question) -> Estimate:
    """With Newcombe's score interval for the AUC, which keeps its width when the groups do not overlap."""

    def z(area: float) -> float:
        spread = 1 + ((n1 + n2) / 2 - 1) * ((1 - area) / (2 - area) + area / (1 + area))
        return (area - auc) / math.sqrt(max(area * (1 - area) * spread / (n1 * n2), 1e-300))

    def interval(level: float) -> tuple[float, float]:
        reach = z_critical(level)
        low, high = crossing(lambda area: z(area) + reach, 0, auc), crossing(lambda area: z(area) - reach, auc, 1)
        return 2 * low - 1, 2 * high - 1

    return question.estimate(CLIFFS_DELTA, 2 * auc - 1, interval)


class MannWhitney(Test, HasFloor):
    """Does one group tend to have the higher values? Exact given the ties, up to `exact_up_to` units in both groups
    together. Gives the Hodges-Lehmann shift with Moses's interval, and Cliff's delta (with the AUC) with Newcombe's.

    Source: Mann and Whitney (1947). In R, `coin::wilcox_test`."""

    name: str = "mann_whitney"
    exact_up_to: ExactLimit = 100
    label = "Mann-Whitney test"
    null = "{outcome} for {first} is distributed as for {second}, shifted by {null}"
    designs = (Design.TWO,)
    gives = SHIFT, CLIFFS_DELTA
    lacks = ("se",)
    honours = ("null_value",)

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(1)
        first, second = sample.ys
        n1, n2 = len(first), len(second)
        u, ties = u_statistic(first, second, question.null)
        auc = (u_statistic(first, second)[0] if question.null else u) / (n1 * n2)
        shifts = PairwiseSums(first, -second)

        def interval(level: float) -> list[float]:
            return shifts.without(self.distribution(np.ones(n1 + n2, dtype=int), n1).critical(level))

        estimate, effect = question.estimate(SHIFT, shifts.median(), interval), cliffs_delta(auc, n1, n2, question)
        statistic = Statistic(name="U", value=u)
        found = rank_finding(self.label, estimate, effect, statistic, self.distribution(ties, n1), question)
        found = found._replace(bound=question.bound(interval), details={"auc": auc})
        if len(ties) == n1 + n2:
            return found
        if estimate.ci and estimate.ci[0] == estimate.ci[1]:
            reason = "the values are so often tied that the shift's interval has no width: read Cliff's delta"
            found = found._replace(reason=reason)
        return found.noting({"floor_basis": f"groups of {n1:,} and {n2:,} with these ties"})

    def distribution(self, ties: Array, n1: int) -> Exact | Normal:
        n = int(ties.sum())
        if n <= self.exact_up_to:
            return rank_distributions.rank_sum(tuple(ties.tolist()), n1)
        pairs = n1 * (n - n1)
        variance = pairs / 12 * (n + 1 - tie_correction(ties) / (n * (n - 1))) if len(ties) > 1 else 0.0
        return Normal(pairs / 2, variance)

    def smallest_p(self, sizes: Sequence[int], question: Question) -> float:
        chance = 1 / math.comb(sum(sizes), sizes[0]) if sum(sizes) <= self.exact_up_to else 0.0
        return float(question.side(Tails(chance, chance)))


def _with_zeros(differences: Array, ranked: Array, zeros: int, question: Question) -> tuple[Estimate, Estimate]:
    """The pseudomedian and the rank-biserial correlation of all pairs. Zeros take the lowest ranks (Pratt 1959)."""
    halves = (np.append(differences, np.zeros(zeros)) + question.null) / 2
    pseudomedian = PairwiseSums(halves, halves, triangle=True).median()
    correlation = float(np.sign(differences) @ (ranked + zeros)) / (len(halves) * (len(halves) + 1) / 2)
    return question.estimate(PSEUDOMEDIAN, pseudomedian, None), question.estimate(RANK_BISERIAL, correlation, None)


class Wilcoxon(Test, HasFloor):
    """Do the differences within pairs, or one sample's values, lie to one side of `null_value`? Zero differences
    are dropped; exact given the ties, up to `exact_up_to` others. Gives their pseudomedian with Tukey's interval, and
    the rank-biserial correlation with a score interval. A smallest effect is judged with the zeros.

    Source: Wilcoxon (1945). In R, `coin::wilcoxsign_test`."""

    name: str = "wilcoxon"
    exact_up_to: ExactLimit = 100
    label = "Wilcoxon signed-rank test"
    null = "the differences in {outcome} within pairs, {first} minus {second}, are symmetric about {null}"
    designs = Design.PAIRS, Design.ONE
    gives = PSEUDOMEDIAN, RANK_BISERIAL
    lacks = ("se",)
    honours = ("null_value",)

    def null_template(self, design: Design) -> str:
        return self.null if design is Design.PAIRS else "{outcome} is symmetric about {null}"

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(1)
        differences = sample.differences - question.null
        scales = np.abs(sample.ys).max(axis=0) + abs(question.null)
        kept = np.abs(differences) > tie_width(scales)
        differences, n = differences[kept], int(kept.sum())
        if not n:
            estimate = question.estimate(PSEUDOMEDIAN, question.null, None)
            effect = question.estimate(RANK_BISERIAL, 0.0, None)
            reason = "every difference is zero, which leaves nothing to rank"
            return Finding(estimate, effect, Statistic(name="V", value=0), 1.0, 1.0, reason=reason)
        ranked, ties = ranks(np.abs(differences), scales[kept])
        positive, total = float(ranked[differences > 0].sum()), n * (n + 1) / 2
        halves = (differences + question.null) / 2
        averages = PairwiseSums(halves, halves, triangle=True)

        def interval(level: float) -> list[float]:
            return averages.without(self._distribution(np.ones(n, dtype=int)).critical(level))

        share = wilson(positive / total, total**2 / float(np.square(ranked).sum()))
        effect = question.estimate(RANK_BISERIAL, 2 * positive / total - 1, transformed(share, lambda end: 2 * end - 1))
        estimate, statistic = (
            question.estimate(PSEUDOMEDIAN, averages.median(), interval),
            Statistic(name="V", value=positive),
        )
        found = rank_finding(self.label, estimate, effect, statistic, self._distribution(ties), question)
        zeros = len(kept) - n
        found = found._replace(bound=question.bound(interval), details={"zero_differences": zeros})
        if not zeros:
            return found
        found = found._replace(magnitude=_with_zeros(differences, ranked, zeros, question))
        return found.noting({"floor_basis": counted(n, "non-zero difference")})

    def _distribution(self, ties: Array) -> Exact | Normal:
        n = int(ties.sum())
        if n <= self.exact_up_to:
            return rank_distributions.signed_rank(tuple(ties.tolist()))
        return Normal(n * (n + 1) / 4, n * (n + 1) * (2 * n + 1) / 24 - tie_correction(ties) / 48)

    def smallest_p(self, sizes: Sequence[int], question: Question) -> float:
        chance = 0.5 ** sizes[0] if sizes[0] <= self.exact_up_to else 0.0
        return float(question.side(Tails(chance, chance)))
