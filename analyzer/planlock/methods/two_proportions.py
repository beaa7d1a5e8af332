"""The proportions of two independent groups."""

import math
from collections.abc import Iterator, Sequence
from typing import Annotated

import numpy as np
import scipy
from pydantic import Field

from planlock.core.details import Details
from planlock.core.fields import BINARY, added
from planlock.core.quantities import (
    COHEN_H,
    ODDS_RATIO,
    RISK_DIFFERENCE,
)
from planlock.core.results import Statistic
from planlock.methods.base import ALL_ALTERNATIVES, Finding, Objection, Test
from planlock.methods.capabilities import (
    ExpectsCounts,
    HasFloor,
    Monitored,
    PowerFormula,
)
from planlock.methods.designs import Design, Setting
from planlock.methods.proportions import arcsine, tallies
from planlock.stats.distributions import normal_tails, wald, wilson, z_critical
from planlock.stats.numeric import crossing, is_under
from planlock.stats.power import Assumption, normal_power
from planlock.stats.question import Interval, Question, finite
from planlock.stats.sample import Array, Sample, Undefined

ExactBelow = Annotated[float, Field(ge=0)]


class ProportionDifference(Test):
    null = "the proportion of {outcome} for {first} minus that for {second} is {null}"
    outcome_types = BINARY

    def objections(self, setting: Setting) -> Iterator[Objection]:
        for key, values in ("null_value", [setting.null]), ("margin", setting.margin or []):
            if not all(-1 < value < 1 for value in values):
                yield key, "A difference of proportions lies between -1 and 1. Write 5 percentage points as 0.05."


def newcombe(first: tuple[int, int], second: tuple[int, int]) -> Interval:
    share1, share2 = first[0] / first[1], second[0] / second[1]

    def interval(level: float) -> tuple[float, float]:
        (low1, high1), (low2, high2) = wilson(share1, first[1])(level), wilson(share2, second[1])(level)
        gap = share1 - share2
        return gap - math.hypot(share1 - low1, high2 - share2), gap + math.hypot(high1 - share1, share2 - low2)

    return interval


def restricted_variance(share1: float, n1: float, share2: float, n2: float, gap: float) -> float:
    """Farrington and Manning's variance of a difference, at the likeliest proportions that differ by `gap`."""

    def falling_score(second: float) -> float:
        groups = (share1, second + gap, n1), (share2, second, n2)
        return sum(n * (chance - share) / max(chance * (1 - chance), 1e-300) for share, chance, n in groups)

    pooled = (n1 * share1 + n2 * share2) / (n1 + n2)
    second = crossing(falling_score, max(0.0, -gap), min(1.0, 1 - gap)) if gap else pooled
    return (second + gap) * (1 - second - gap) / n1 + second * (1 - second) / n2


def risk_ratio(first: tuple[int, int], second: tuple[int, int], question: Question) -> Details:
    """With the interval from its logarithm, where both groups have a success."""
    if not (first[0] and second[0]):
        return {}
    ratio = first[0] / first[1] / (second[0] / second[1])
    reach = z_critical(question.level) * math.sqrt(sum(1 / successes - 1 / n for successes, n in (first, second)))
    return {"risk_ratio": ratio, "risk_ratio_ci": [ratio * math.exp(-reach), ratio * math.exp(reach)]}


class TwoProportionZ(ProportionDifference, ExpectsCounts, PowerFormula, Monitored):
    """Do two groups differ in a proportion? The pooled z, which is Farrington and Manning's score test away from
    zero. At zero, Fisher's exact test gives the p where an expected count is under `exact_below`. Gives the
    difference with Newcombe's interval, Cohen's h, and the risk ratio.

    Source: Farrington and Manning (1990); Newcombe (1998). In R, `prop.test(correct = FALSE)`."""

    name: str = "two_proportion_z"
    exact_below: ExactBelow = added(1.0, neutral=0)
    label = "two-proportion z-test"
    gives = RISK_DIFFERENCE, COHEN_H
    designs = (Design.TWO,)
    alternatives = ALL_ALTERNATIVES
    honours = ("null_value",)

    def compute(self, sample: Sample, question: Question) -> Finding:
        first, second = tallies(sample)
        (share1, n1), (share2, n2) = ((successes / n, n) for successes, n in (first, second))

        def z(gap: float) -> float:
            if not (variance := restricted_variance(share1, n1, share2, n2, gap)):
                raise Undefined("every outcome is the same in both groups")
            return (share1 - share2 - gap) / math.sqrt(variance)

        interval, h = newcombe(first, second), arcsine(share1) - arcsine(share2)
        se = math.sqrt(share1 * (1 - share1) / n1 + share2 * (1 - share2) / n2)
        found = Finding(
            question.estimate(RISK_DIFFERENCE, share1 - share2, interval, se),
            question.estimate(COHEN_H, h, wald(h, math.sqrt(1 / n1 + 1 / n2))),
            Statistic(name="z", value=z(float(question.tested_null(share1 - share2)))),
            question.p(lambda gap: normal_tails(z(gap))),
            bound=question.bound(interval),
            details=risk_ratio(first, second, question),
        )
        if question.null or question.margin:
            return found
        smallest = self.smallest_expected_count(sample, question)
        found = found.noting({"smallest_expected_count": smallest})
        return with_fishers_p(found, first, second, question) if is_under(smallest, self.exact_below) else found

    def smallest_expected_count(self, sample: Sample, question: Question) -> float:
        successes, sizes = np.transpose(tallies(sample))
        return float(min(successes.sum(), sizes.sum() - successes.sum()) * sizes.min() / sizes.sum())

    def power(self, assumed: Assumption) -> float | None:
        if not assumed.proportions:
            return None if assumed.effect is None else normal_power(assumed, assumed.effect, math.sqrt(2 / assumed.n))
        (first, second), n = assumed.proportions, assumed.n
        se = math.sqrt((first * (1 - first) + second * (1 - second)) / n)
        null = assumed.margin[0] if assumed.margin else assumed.null or 0.0
        return normal_power(assumed, first - second, se, math.sqrt(restricted_variance(first, n, second, n, null)))


def conditional_odds_ratio(first: tuple[int, int], second: tuple[int, int]) -> tuple[float, Interval]:
    """The likeliest odds ratio given the margins, and its exact interval. scipy's takes minutes on a large table."""
    (seen, n1), (other, n2) = first, second
    total = seen + other
    least, most = max(0, total - n2), min(n1, total)
    reach = 40 + 20 * math.isqrt(min(seen, other, n1 - seen, n2 - other))  # no table further off has any weight
    counts = np.arange(max(least, seen - reach), min(most, seen + reach) + 1)
    ways = -scipy.special.gammaln(np.array([counts, n1 - counts, total - counts, n2 - total + counts]) + 1).sum(axis=0)

    def solve(values: Array, target: float) -> float:
        """The odds ratio under which these values have this mean."""

        def excess(log_ratio: float) -> float:
            logs = ways + (counts - seen) * log_ratio
            weights = np.exp(logs - logs.max())
            return float(weights @ values / weights.sum()) - target

        return math.exp(crossing(excess, -80, 80))

    def interval(level: float) -> tuple[float, float]:
        low = solve(counts >= seen, (1 - level) / 2) if seen > least else 0.0
        return low, solve(-1.0 * (counts <= seen), (level - 1) / 2) if seen < most else math.inf

    if least == most:
        return math.nan, lambda level: (math.nan, math.nan)
    if seen == least:
        return 0.0, interval
    if seen == most:
        return math.inf, interval
    return solve(counts - seen, 0), interval


def _fishers_p(successes: int, total: int, n1: int, n2: int, question: Question) -> float:
    table = [[successes, n1 - successes], [total - successes, n2 - total + successes]]
    return float(scipy.stats.fisher_exact(table, question.alternative.replace("_", "-")).pvalue)


def _fishers_floor(total: int, n1: int, n2: int, question: Question) -> float:
    return min(_fishers_p(extreme, total, n1, n2, question) for extreme in (max(0, total - n2), min(n1, total)))


def with_fishers_p(found: Finding, first: tuple[int, int], second: tuple[int, int], question: Question) -> Finding:
    """`first` and `second` are each group's successes and trials."""
    total, n1, n2 = first[0] + second[0], first[1], second[1]
    exact = found._replace(
        statistic=None,
        p=_fishers_p(first[0], total, n1, n2, question),
        p_floor=_fishers_floor(total, n1, n2, question),
        method=FisherExact.label,
    )
    return exact.noting({"floor_basis": "a table with these totals", "p_from": "exact"})


class FisherExact(ProportionDifference, HasFloor):
    """Do two small groups differ in a proportion? Exact, given the margins. Gives the difference with Newcombe's
    interval, and the conditional odds ratio with its exact interval.

    Source: Fisher (1935). In R, `fisher.test`."""

    name: str = "fisher_exact"
    label = "Fisher's exact test"
    gives = RISK_DIFFERENCE, ODDS_RATIO
    lacks = "se", "statistic"
    designs = (Design.TWO,)

    def compute(self, sample: Sample, question: Question) -> Finding:
        first, second = tallies(sample)
        ratio, ratio_interval = conditional_odds_ratio(first, second)
        interval = newcombe(first, second)
        found = Finding(
            question.estimate(RISK_DIFFERENCE, first[0] / first[1] - second[0] / second[1], interval),
            question.estimate(ODDS_RATIO, ratio, ratio_interval),
            None,
            1.0,
            bound=question.bound(interval),
            details=risk_ratio(first, second, question),
            reason=None if finite(ratio) is not None else "an empty cell leaves the odds ratio without a finite value",
        )
        return with_fishers_p(found, first, second, question)

    def smallest_p(self, sizes: Sequence[int], question: Question) -> float:
        n1, n2 = sizes
        return min(_fishers_floor(total, n1, n2, question) for total in sizes) if n1 + n2 < 100 else 0.0
