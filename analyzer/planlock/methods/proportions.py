"""Tests of one proportion."""

import math
from collections.abc import Iterator, Sequence
from typing import Literal

import scipy

from planlock.core.fields import BINARY
from planlock.core.quantities import (
    COHEN_H,
    PROPORTION,
)
from planlock.core.results import Estimate, Statistic
from planlock.methods.base import Finding, Objection, Test
from planlock.methods.capabilities import (
    ExpectsCounts,
    HasFloor,
    Monitored,
    PowerFormula,
)
from planlock.methods.designs import Design, Setting
from planlock.stats.distributions import binomial_tails, clopper_pearson, normal_tails, transformed, wilson
from planlock.stats.power import Assumption, normal_power
from planlock.stats.question import Interval, Question
from planlock.stats.sample import Sample, Undefined

METHODS = {"wald": "Wald", "likelihood_ratio": "likelihood-ratio", "score": "score"}


def arcsine(share: float) -> float:
    return 2 * math.asin(math.sqrt(share))


def tallies(sample: Sample) -> list[tuple[int, int]]:
    """Successes and trials in each group."""
    sample.require(1)
    return [(int(values.sum()), len(values)) for values in sample.ys]


def one_proportion(share: float, interval: Interval, question: Question) -> tuple[Estimate, Estimate]:
    def cohen_h(value: float) -> float:
        return arcsine(value) - arcsine(question.null)

    effect = question.estimate(COHEN_H, cohen_h(share), transformed(interval, cohen_h))
    return question.estimate(PROPORTION, share, interval), effect


class OneProportion(Test):
    null = "the proportion of {outcome} is {null}"
    designs = (Design.ONE,)
    gives = PROPORTION, COHEN_H
    lacks = ("se",)
    honours = ("null_value",)
    outcome_types = BINARY
    default_null = 0.5

    def objections(self, setting: Setting) -> Iterator[Objection]:
        if not 0 < setting.null < 1:
            yield "null_value", "A proportion lies between 0 and 1. Write 60% as 0.6."


class Binomial(OneProportion, HasFloor):
    """Is a proportion a given value? Exact; two-sided, it sums the outcomes no likelier than the observed one. Gives
    the proportion with its Clopper-Pearson interval, and Cohen's h.

    Source: Clopper and Pearson (1934). In R, `binom.test`."""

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


class Proportion(OneProportion, ExpectsCounts, PowerFormula, Monitored):
    """Is a proportion a given value, in a large sample? `method` picks the score, Wald or likelihood-ratio z. Gives
    the proportion with its Wilson interval, and Cohen's h.

    Source: Wilson (1927). In R, `prop.test(correct = FALSE)`."""

    name: str = "proportion"
    method: Literal["score", "wald", "likelihood_ratio"] = "score"
    label = "test of a proportion"

    def method_name(self, question: Question) -> str:
        return f"{METHODS[self.method]} {self.label}"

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
        found = Finding(*quantities, Statistic(name="z", value=z), p, bound=question.bound(interval))
        return found.noting({"smallest_expected_count": self.smallest_expected_count(sample, question)})

    def unpooled_se(self, sample: Sample, found: Finding) -> float | None:
        [(successes, n)] = tallies(sample)
        return math.sqrt(successes * (n - successes) / n**3)

    def smallest_expected_count(self, sample: Sample, question: Question) -> float:
        return len(sample.groups[0].y) * min(question.null, 1 - question.null)

    def power(self, assumed: Assumption) -> float | None:
        if not assumed.proportions:
            return None if assumed.effect is None else normal_power(assumed, assumed.effect, assumed.n**-0.5)
        share, null = assumed.proportions[0], assumed.null or self.default_null
        se, null_se = (math.sqrt(chance * (1 - chance) / assumed.n) for chance in (share, null))
        return normal_power(assumed, share - (0 if assumed.null else null), se, null_se)
