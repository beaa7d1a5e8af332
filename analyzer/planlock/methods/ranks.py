"""Tests on ranks. Ties are judged on the numbers as typed."""

import math
from collections.abc import Sequence
from typing import Annotated

import numpy as np
import scipy
from pydantic import Field

from planlock.core.results import Estimate, Statistic
from planlock.methods.base import OMNIBUS, Finding, Test
from planlock.stats import rank_distributions
from planlock.stats.distributions import chi_square_noncentrality, transformed, wilson, z_critical
from planlock.stats.inputs import Array, Design, Question, Sample, Tails, Undefined
from planlock.stats.numeric import crossing, ranks, tie_correction, tie_width
from planlock.stats.pairwise import PairwiseSums
from planlock.stats.rank_distributions import Exact, Normal

ExactLimit = Annotated[int, Field(ge=0, le=1000)]


def rank_finding(
    label: str, estimate: Estimate, effect: Estimate, statistic: Statistic, null: Exact | Normal, question: Question
) -> Finding:
    extremes = null.extremes()
    found = Finding(estimate, effect, statistic, question.side(null.tails(statistic.value)))
    found.p_floor = question.side(extremes) if extremes else None
    found.method = f"exact {label}" if extremes else f"{label} (normal approximation)"
    return found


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

    return question.estimate("cliffs_delta", 2 * auc - 1, interval)


class MannWhitney(Test):
    """Does one group tend to have the higher values? Exact given the ties, up to `exact_up_to` units in both groups
    together. Gives the Hodges-Lehmann shift with Moses's interval, and Cliff's delta (with the AUC) with Newcombe's."""

    name: str = "mann_whitney"
    exact_up_to: ExactLimit = 100
    label = "Mann-Whitney test"
    null = "{outcome} for {first} is distributed as for {second}, shifted by {null}"
    designs = (Design.TWO,)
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

        estimate, effect = question.estimate("shift", shifts.median(), interval), cliffs_delta(auc, n1, n2, question)
        statistic = Statistic(name="U", value=u)
        found = rank_finding(self.label, estimate, effect, statistic, self.distribution(ties, n1), question)
        found.bound, found.details = question.bound(interval), {"auc": auc}
        if len(ties) < n1 + n2:
            found.details["floor_basis"] = f"groups of {n1:,} and {n2:,} with these ties"
            if estimate.ci and estimate.ci[0] == estimate.ci[1]:
                found.reason = "the values are so often tied that the shift's interval has no width: read Cliff's delta"
        return found

    def distribution(self, ties: Array, n1: int) -> Exact | Normal:
        n = int(ties.sum())
        if n <= self.exact_up_to:
            return rank_distributions.rank_sum(tuple(ties.tolist()), n1)
        pairs = n1 * (n - n1)
        return Normal(pairs / 2, pairs / 12 * (n + 1 - tie_correction(ties) / (n * (n - 1))) * (len(ties) > 1))

    def smallest_p(self, sizes: Sequence[int], question: Question) -> float:
        chance = 1 / math.comb(sum(sizes), sizes[0]) if sum(sizes) <= self.exact_up_to else 0.0
        return float(question.side(Tails(chance, chance)))


class Wilcoxon(Test):
    """Do the differences within pairs, or one sample's values, lie to one side of `null_value`? Zero differences
    are dropped; exact given the ties, up to `exact_up_to` others. Gives their pseudomedian with Tukey's interval, and
    the rank-biserial correlation with a score interval."""

    name: str = "wilcoxon"
    exact_up_to: ExactLimit = 100
    label = "Wilcoxon signed-rank test"
    null = "the differences in {outcome} within pairs, {first} minus {second}, are symmetric about {null}"
    designs = Design.PAIRS, Design.ONE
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
            estimate = question.estimate("pseudomedian", question.null, None)
            effect = question.estimate("rank_biserial", 0.0, None)
            reason = "every difference is zero, which leaves nothing to rank"
            return Finding(estimate, effect, Statistic(name="V", value=0), 1.0, 1.0, reason=reason)
        ranked, ties = ranks(np.abs(differences), scales[kept])
        positive, total = float(ranked[differences > 0].sum()), n * (n + 1) / 2
        halves = (differences + question.null) / 2
        averages = PairwiseSums(halves, halves, triangle=True)

        def interval(level: float) -> list[float]:
            return averages.without(self._distribution(np.ones(n, dtype=int)).critical(level))

        share = wilson(positive / total, total**2 / float(np.square(ranked).sum()))
        effect = question.estimate(
            "rank_biserial", 2 * positive / total - 1, transformed(share, lambda end: 2 * end - 1)
        )
        estimate, statistic = (
            question.estimate("pseudomedian", averages.median(), interval),
            Statistic(name="V", value=positive),
        )
        found = rank_finding(self.label, estimate, effect, statistic, self._distribution(ties), question)
        found.bound, found.details = question.bound(interval), {"zero_differences": len(kept) - n}
        if n < len(kept):
            found.details["floor_basis"] = f"{n:,} non-zero difference{'s' * (n != 1)}"
        return found

    def _distribution(self, ties: Array) -> Exact | Normal:
        n = int(ties.sum())
        if n <= self.exact_up_to:
            return rank_distributions.signed_rank(tuple(ties.tolist()))
        return Normal(n * (n + 1) / 4, n * (n + 1) * (2 * n + 1) / 24 - tie_correction(ties) / 48)

    def smallest_p(self, sizes: Sequence[int], question: Question) -> float:
        chance = 0.5 ** sizes[0] if sizes[0] <= self.exact_up_to else 0.0
        return float(question.side(Tails(chance, chance)))


def omnibus_finding(name: str, symbol: str, statistic: float, df: int, most: int, question: Question) -> Finding:
    """For a chi-square on ranks whose effect size is its share of the `most` that it could be."""
    interval = transformed(chi_square_noncentrality(statistic, df), lambda end: min(1.0, end / most))
    size = question.estimate(name, statistic / most, interval)
    return Finding(size, size, Statistic(name=symbol, value=statistic, df=(df,)), scipy.special.chdtrc(df, statistic))


class KruskalWallis(Test):
    """Do some of several groups tend to have higher values? Gives epsilon squared, H/(n - 1), with an approximate
    interval from the noncentral chi-square."""

    name: str = "kruskal_wallis"
    label = "Kruskal-Wallis test"
    null = "{outcome} has the same distribution at every level of {by}"
    designs = (Design.SEVERAL,)
    alternatives = OMNIBUS

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(1)
        ranked, ties = ranks(np.concatenate(sample.ys))
        if len(ties) == 1:
            raise Undefined("every value is the same")
        n, sizes = len(ranked), np.array([len(values) for values in sample.ys])
        ranked -= (n + 1) / 2
        sums = np.add.reduceat(ranked, sizes.cumsum() - sizes)
        h = float((n - 1) * (sums**2 / sizes).sum() / np.square(ranked).sum())
        return omnibus_finding("epsilon_squared", "H", h, len(sizes) - 1, n - 1, question)


class Friedman(Test):
    """Do the same units rank several conditions consistently? Gives Kendall's W, with an approximate interval from
    the noncentral chi-square."""

    name: str = "friedman"
    label = "Friedman test"
    null = "within a unit, every ordering of the levels of {by} by {outcome} is equally likely"
    designs = (Design.MATCHED,)
    alternatives = OMNIBUS

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(2)
        k, n = len(sample.groups), len(sample.groups[0].y)
        overall = ranks(np.concatenate(sample.ys))[0].reshape(k, n)
        # Lifting each unit above the one before lets one ranking serve them all.
        lifted = overall + np.arange(n) * (k * n + 1.0)
        centred = ranks(lifted.ravel(), np.zeros(k * n))[0].reshape(k, n) - np.arange(n) * k - (k + 1) / 2
        if not (spread := float(np.square(centred).sum())):
            raise Undefined("no unit differs between the conditions")
        statistic = (k - 1) * float(np.square(centred.sum(axis=1)).sum()) / spread
        return omnibus_finding("kendalls_w", "chi_square", statistic, k - 1, n * (k - 1), question)
