"""Pearson's and Spearman's correlations."""

import math
from collections.abc import Iterator, Sequence
from typing import ClassVar

import scipy
from pydantic import Field

from planlock.core.fields import NUMERIC, Text, Types
from planlock.core.quantities import Kind, Quantity
from planlock.core.results import Statistic
from planlock.methods.base import Finding, Objection, Test
from planlock.methods.capabilities import HasFloor, PermutesSmallSamples, PowerFormula
from planlock.methods.designs import Design, Process, Setting
from planlock.stats.distributions import t_tails, transformed, wald
from planlock.stats.numeric import moments, ranks
from planlock.stats.power import Assumption
from planlock.stats.question import Question, Tails
from planlock.stats.rank_distributions import rank_products
from planlock.stats.resampling.orderings import permuted_products
from planlock.stats.sample import Array, Sample, Undefined

PEARSON_R = Quantity("pearson_r", "correlation", Kind.ASSOCIATION, "*r*", bounded=True)
SPEARMAN_RHO = Quantity("spearman_rho", "rank correlation", Kind.ASSOCIATION, "*r*_{s}", bounded=True)
EXACT_UNITS, PERMUTED_UNITS = 12, 29
PERFECT = 1 - 1e-14


def correlation(x: Array, y: Array) -> float:
    (mean_x, variance_x), (mean_y, variance_y) = moments(x), moments(y)
    if not (variance_x and variance_y):
        raise Undefined("one of the two columns does not vary")
    r = float(((x - mean_x) * (y - mean_y)).sum()) / (len(x) - 1) / math.sqrt(variance_x) / math.sqrt(variance_y)
    return r if abs(r) < PERFECT else math.copysign(1.0, r)


def correlation_finding(quantity: Quantity, r: float, n: int, variance: float, question: Question) -> Finding:
    """`variance` is that of Fisher's z, times n - 3."""
    if abs(r) == 1:
        size = question.estimate(quantity, r, None)
        return Finding(size, size, None, math.nan, reason="a perfect correlation has no interval")
    interval = transformed(wald(math.atanh(r), math.sqrt(variance / (n - 3)) if n > 3 else math.inf), math.tanh)
    size, t = question.estimate(quantity, r, interval), r * math.sqrt((n - 2) / ((1 - r) * (1 + r)))
    statistic = Statistic(name="t", value=t, df=(n - 2,))
    return Finding(size, size, statistic, question.side(t_tails(t, n - 2)), bound=question.bound(interval))


class Correlation(Test):
    with_: Text = Field(alias="with")
    designs = (Design.ONE,)

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        yield "with", self.with_, NUMERIC

    def objections(self, setting: Setting) -> Iterator[Objection]:
        if self.with_ in setting.outcomes:
            yield "test.with", "This is the outcome itself. Name another column."

    def process(self) -> Process:
        return Process(correlated=self.with_)


class Pearson(Correlation, PowerFormula):
    """Is the outcome linearly related to the column `with`? Gives r, with the interval from Fisher's z.

    Source: Fisher (1921). In R, `cor.test`."""

    name: str = "pearson"
    label = "Pearson correlation"
    null = "{outcome} and {with} are uncorrelated"
    gives = (PEARSON_R,)
    lacks = ("se",)
    largest_effect: ClassVar[float] = 1.0

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(3)
        [group] = sample.groups
        if abs(r := correlation(group.columns[self.with_], group.y)) == 1:
            raise Undefined("the points lie exactly on a line")
        return correlation_finding(PEARSON_R, r, len(group.y), 1.0, question)

    def power(self, assumed: Assumption) -> float | None:
        r, n = assumed.effect, assumed.n
        if r is None:
            return None
        if abs(r) >= 1 or n <= 3:
            return float(n > 3)
        # Fisher's z with its bias, against the critical r: the formula of R's pwr.r.test.
        t = -scipy.special.stdtrit(n - 2, assumed.tail)
        critical = math.asinh(t / math.sqrt(n - 2))
        z = math.atanh(r) + r / (2 * (n - 1))
        return assumed.power(z, lambda far: float(scipy.special.ndtr((far - critical) * math.sqrt(n - 3))))


class Spearman(Correlation, HasFloor, PermutesSmallSamples):
    """Does the outcome rise or fall with the column `with`? Exact given the ties up to 12 units, and by permutation up
    to 29; two-sided, it doubles the smaller tail. Gives rho, with Bonett and Wright's (2000) interval.

    Source: Spearman (1904). In R, `cor.test`."""

    name: str = "spearman"
    label = "Spearman correlation"
    null = "the ranks of {outcome} and {with} are unrelated"
    gives = (SPEARMAN_RHO,)
    lacks = "se", "statistic"

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(3)
        [group] = sample.groups
        x, x_ties = ranks(group.columns[self.with_])
        y, y_ties = ranks(group.y)
        n, rho = len(x), correlation(x, y)
        found = correlation_finding(SPEARMAN_RHO, rho, n, 1 + rho**2 / 2, question)
        exact = found._replace(statistic=None, method=f"{self.label} with an exact test")
        if n <= EXACT_UNITS:
            null = rank_products(tuple(x_ties.tolist()), tuple(y_ties.tolist()))
            return exact._replace(p=question.side(null.tails(2 * x @ y)), p_floor=question.side(null.extremes()))
        if abs(rho) == 1:  # t is infinite, and the exact chance is simple
            chance = math.exp(scipy.special.gammaln(x_ties + 1).sum() - math.lgamma(n + 1))
            return exact._replace(p=question.side(Tails(1.0, chance) if rho > 0 else Tails(chance, 1.0)))
        if n > PERMUTED_UNITS:
            return found
        permuted = exact._replace(
            p=question.side(permuted_products(x, y, question)),
            p_floor=self.smallest_p([n], question),
            method=f"{self.label} with a permutation test",
            variant=question.stream,
        )
        return permuted.noting({"floor_basis": f"{question.draws:,} draws"})

    def smallest_p(self, sizes: Sequence[int], question: Question) -> float:
        if sizes[0] > PERMUTED_UNITS:
            return 0.0
        chance = 1 / (math.factorial(sizes[0]) if sizes[0] <= EXACT_UNITS else question.draws + 1)
        return float(question.side(Tails(chance, chance)))
