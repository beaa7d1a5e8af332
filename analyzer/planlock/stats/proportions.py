"""One proportion, two independent ones, and a pair of them."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal

import numpy as np
import scipy

from planlock.model.results import Estimate, Statistic
from planlock.stats.base import ALL_ALTERNATIVES, BINARY, Finding, Objection, Test
from planlock.stats.distributions import (
    binomial_tails,
    clopper_pearson,
    normal_power,
    normal_tails,
    transformed,
    wald,
    wilson,
    z_critical,
)
from planlock.stats.inputs import Assumption, Design, Interval, Question, Sample, Setting, Tails, Undefined, finite
from planlock.stats.numeric import crossing


def arcsine(share: float) -> float:
    return 2 * math.asin(math.sqrt(share))


def odds(share: float) -> float:
    return share / (1 - share) if share < 1 else math.inf


def tallies(sample: Sample) -> list[tuple[int, int]]:
    """Successes and trials in each group."""
    sample.require(1)
    return [(int(values.sum()), len(values)) for values in sample.ys]


def one_proportion(share: float, interval: Interval, question: Question) -> tuple[Estimate, Estimate]:
    def cohen_h(value: float) -> float:
        return arcsine(value) - arcsine(question.null)

    effect = question.estimate("cohen_h", cohen_h(share), transformed(interval, cohen_h))
    return question.estimate("proportion", share, interval), effect


class OneProportion(Test):
    null = "the proportion of {outcome} is {null}"
    designs = (Design.ONE,)
    honours = ("null_value",)
    outcome_types = BINARY
    default_null = 0.5

    def objections(self, setting: Setting) -> Iterator[Objection]:
        if not 0 < setting.null < 1:
            yield "null_value", "A proportion lies between 0 and 1. Write 60% as 0.6."


class Binomial(OneProportion):
    """Is a proportion a given value? Exact; two-sided, it sums the outcomes no likelier than the observed one. Gives
    the proportion with its Clopper-Pearson interval, and Cohen's h."""

    name: str = "binomial"
    label = "exact binomial test"

    def compute(self, sample: Sample, question: Question) -> Finding:
        [(successes, n)] = tallies(sample)
        interval = clopper_pearson(successes, n)
        return Finding(
            *one_proportion(successes / n, interval, question),
            Statistic(name="successes", value=successes),
            self._p(successes, n, question),
            self.smallest_p([n], question),
            question.bound(interval),
        )

    def _p(self, successes: int, n: int, question: Question) -> float:
        if question.one_sided or question.null == 0.5:
            return float(question.side(binomial_tails(successes, n, question.null)))
        return float(scipy.stats.binomtest(successes, n, question.null).pvalue)

    def smallest_p(self, sizes: Sequence[int], question: Question) -> float:
        return min(self._p(0, sizes[0], question), self._p(sizes[0], sizes[0], question))


class Proportion(OneProportion):
    """Is a proportion a given value, in a large sample? `method` picks the score, Wald or likelihood-ratio z. Gives
    the proportion with its Wilson interval, and Cohen's h."""

    name: str = "proportion"
    method: Literal["score", "wald", "likelihood_ratio"] = "score"
    label = "test of a proportion"

    def method_name(self) -> str:
        return f"{self.method.replace('_', '-').replace('wald', 'Wald')} {self.label}"

    def compute(self, sample: Sample, question: Question) -> Finding:
        [(successes, n)] = tallies(sample)
        share, null = successes / n, question.null
        if self.method == "likelihood_ratio":
            divergence = scipy.special.rel_entr([share, 1 - share], [null, 1 - null]).sum()
            z = math.copysign(math.sqrt(max(0.0, 2 * n * divergence)), share - null)
        elif self.method == "wald" and successes in (0, n):
            raise Undefined("every outcome is the same, so the Wald standard error is zero")
        else:
            basis = share if self.method == "wald" else null
            z = (share - null) / math.sqrt(basis * (1 - basis) / n)
        interval = wilson(share, n)
        quantities, p = one_proportion(share, interval, question), question.side(normal_tails(z))
        return Finding(*quantities, Statistic(name="z", value=z), p, bound=question.bound(interval))

    def smallest_expected_count(self, sample: Sample, question: Question) -> float:
        return len(sample.groups[0].y) * min(question.null, 1 - question.null)

    def power(self, assumed: Assumption) -> float | None:
        if not assumed.proportions:
            return None if assumed.effect is None else normal_power(assumed, assumed.effect, assumed.n**-0.5)
        share, null = assumed.proportions[0], assumed.null or self.default_null
        se, null_se = (math.sqrt(one * (1 - one) / assumed.n) for one in (share, null))
        return normal_power(assumed, share - (0 if assumed.null else null), se, null_se)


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


def risk_ratio(first: tuple[int, int], second: tuple[int, int], question: Question) -> dict[str, object]:
    """With the interval from its logarithm, where both groups have a success."""
    if not (first[0] and second[0]):
        return {}
    ratio = first[0] / first[1] / (second[0] / second[1])
    reach = z_critical(question.level) * math.sqrt(sum(1 / successes - 1 / n for successes, n in (first, second)))
    return {"risk_ratio": ratio, "risk_ratio_ci": [ratio * math.exp(-reach), ratio * math.exp(reach)]}


class TwoProportionZ(ProportionDifference):
    """Do two groups differ in a proportion? The pooled z, which is Farrington and Manning's score test away from
    zero. Gives the difference with Newcombe's interval, Cohen's h, and the risk ratio."""

    name: str = "two_proportion_z"
    label = "two-proportion z-test"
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
        return Finding(
            question.estimate("risk_difference", share1 - share2, interval, se),
            question.estimate("cohen_h", h, wald(h, math.sqrt(1 / n1 + 1 / n2))),
            Statistic(name="z", value=z(float(question.tested_null(share1 - share2)))),
            question.p(lambda gap: normal_tails(z(gap))),
            bound=question.bound(interval),
            details=risk_ratio(first, second, question),
        )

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


@lru_cache(maxsize=4096)
def _conditional_odds_ratio(table: tuple[tuple[int, int], ...], level: float) -> tuple[float, Sequence[float]]:
    fit = scipy.stats.contingency.odds_ratio(table)
    return fit.statistic, fit.confidence_interval(level)


class FisherExact(ProportionDifference):
    """Do two small groups differ in a proportion? Exact, given the margins. Gives the difference with Newcombe's
    interval, and the conditional odds ratio with its exact interval."""

    name: str = "fisher_exact"
    label = "Fisher's exact test"
    designs = (Design.TWO,)

    def compute(self, sample: Sample, question: Question) -> Finding:
        first, second = tallies(sample)
        table = tuple((successes, n - successes) for successes, n in (first, second))
        if question.intervals:
            ratio, ends = _conditional_odds_ratio(table, question.level)
        else:
            ratio, ends = scipy.stats.contingency.odds_ratio(table).statistic, None
        interval = newcombe(first, second)
        return Finding(
            question.estimate("risk_difference", first[0] / first[1] - second[0] / second[1], interval),
            question.quantity("odds_ratio", ratio, None if math.isnan(ratio) else ends),
            None,
            self._p(first[0], first[0] + second[0], first[1], second[1], question),
            self._floor(first[0] + second[0], first[1], second[1], question),
            question.bound(interval),
            risk_ratio(first, second, question) | {"floor_basis": "a table with these totals"},
            reason=None if finite(ratio) is not None else "an empty cell leaves the odds ratio without a finite value",
        )

    def _p(self, successes: int, total: int, n1: int, n2: int, question: Question) -> float:
        table = [[successes, n1 - successes], [total - successes, n2 - total + successes]]
        return float(scipy.stats.fisher_exact(table, question.alternative.replace("_", "-")).pvalue)

    def _floor(self, total: int, n1: int, n2: int, question: Question) -> float:
        return min(self._p(extreme, total, n1, n2, question) for extreme in (max(0, total - n2), min(n1, total)))

    def smallest_p(self, sizes: Sequence[int], question: Question) -> float:
        n1, n2 = sizes
        return min(self._floor(total, n1, n2, question) for total in sizes) if n1 + n2 < 100 else 0.0


def tango(wins: float, losses: float, n: float, gap: float) -> float:
    """Tango's score statistic for a difference of paired proportions."""
    linear = (2 * n - wins + losses) * gap - wins - losses
    losing = (math.sqrt(max(0.0, linear**2 + 8 * n * losses * gap * (1 - gap))) - linear) / (4 * n)
    excess, variance = wins - losses - n * gap, n * (2 * losing + gap * (1 - gap))
    return excess / math.sqrt(max(variance, 1e-300))


class McNemar(ProportionDifference):
    """Are the same units right more often under one condition than the other? Tests the discordant pairs by
    `method`; away from zero it is Tango's score test. Gives the difference with Tango's interval, and the odds ratio
    of the discordant pairs with its exact interval."""

    name: str = "mcnemar"
    method: Literal["exact", "mid_p", "chi_square"] = "exact"
    label = "McNemar test"
    designs = (Design.PAIRS,)
    alternatives = ALL_ALTERNATIVES
    honours = ("null_value",)

    def method_name(self) -> str:
        return f"{self.method.replace('_', '-')} {self.label}"

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(1)
        differences = sample.differences
        wins, losses, n = int((differences > 0).sum()), int((differences < 0).sum()), len(differences)
        gap, discordant = (wins - losses) / n, wins + losses

        def interval(level: float) -> tuple[float, float]:
            z = z_critical(level)
            low = crossing(lambda end: z - tango(wins, losses, n, end), -1.0, gap)
            return low, crossing(lambda end: -z - tango(wins, losses, n, end), gap, 1.0)

        ratio = transformed(clopper_pearson(wins, discordant), odds) if discordant else None
        found = Finding(
            question.estimate("risk_difference", gap, interval, math.sqrt(max(0, discordant - n * gap**2)) / n),
            question.estimate("odds_ratio", odds(wins / discordant) if discordant else math.nan, ratio),
            None,
            1.0,
            bound=question.bound(interval),
            details={"discordant": [wins, losses]},
            reason=None if losses else "the odds ratio has no finite value without discordant pairs of both kinds",
        )
        if question.null or question.margin:
            found.statistic = Statistic(name="z", value=tango(wins, losses, n, float(question.tested_null(gap))))
            found.p = question.p(lambda null: normal_tails(tango(wins, losses, n, null)))
            found.method = "Tango's score test"
        elif discordant:
            found.p = question.side(self._tails(wins, discordant))
            if self.method == "chi_square":
                found.statistic = Statistic(name="chi_square", value=(wins - losses) ** 2 / discordant, df=(1,))
            else:
                found.p_floor = self.smallest_p([discordant], question)
                found.details["floor_basis"] = f"{discordant:,} discordant pair{'s' * (discordant != 1)}"
        return found

    def _tails(self, wins: int, discordant: int) -> Tails:
        if self.method == "chi_square":
            return normal_tails((2 * wins - discordant) / math.sqrt(discordant))
        tails = binomial_tails(wins, discordant, 0.5)
        if self.method == "exact":
            return tails
        fewer = binomial_tails(wins - 1, discordant, 0.5).less if wins else 0.0
        more = binomial_tails(wins + 1, discordant, 0.5).greater if wins < discordant else 0.0
        return Tails((tails.less + fewer) / 2, (tails.greater + more) / 2)

    def smallest_p(self, sizes: Sequence[int], question: Question) -> float:
        if question.null or question.margin:
            return 0.0
        return float(min(question.side(self._tails(wins, sizes[0])) for wins in (0, sizes[0])))

    def smallest_expected_count(self, sample: Sample, question: Question) -> float:
        return int(np.count_nonzero(sample.differences)) / 2

    def power(self, assumed: Assumption) -> float | None:
        if not assumed.proportions:
            return None
        wins, losses = assumed.proportions
        se = math.sqrt((wins + losses - (wins - losses) ** 2) / assumed.n)
        # Connor's formula.
        return normal_power(assumed, wins - losses, se, math.sqrt((wins + losses) / assumed.n))
