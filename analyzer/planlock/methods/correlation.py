"""Pearson's and Spearman's correlations."""

import itertools
import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
import scipy
from pydantic import Field

from planlock.core.fields import NUMERIC, Text, Types
from planlock.core.results import Statistic
from planlock.methods.base import Finding, Objection, Test
from planlock.stats.distributions import t_tails, transformed, wald
from planlock.stats.inputs import Array, Assumption, Design, Question, Sample, Setting, Tails, Undefined
from planlock.stats.numeric import moments, ranks

EXACT_UNITS = 9
PERFECT = 1 - 1e-14


def correlation(x: Array, y: Array) -> float:
    (mean_x, variance_x), (mean_y, variance_y) = moments(x), moments(y)
    if not (variance_x and variance_y):
        raise Undefined("one of the two columns does not vary")
    r = float(((x - mean_x) * (y - mean_y)).sum()) / (len(x) - 1) / math.sqrt(variance_x) / math.sqrt(variance_y)
    return r if abs(r) < PERFECT else math.copysign(1.0, r)


def correlation_finding(name: str, r: float, n: int, variance: float, question: Question) -> Finding:
    """`variance` is that of Fisher's z, times n - 3."""
    if abs(r) == 1:
        size = question.estimate(name, r, None)
        return Finding(size, size, None, math.nan, reason="a perfect correlation has no interval")
    interval = transformed(wald(math.atanh(r), math.sqrt(variance / (n - 3)) if n > 3 else math.inf), math.tanh)
    size, t = question.estimate(name, r, interval), r * math.sqrt((n - 2) / ((1 - r) * (1 + r)))
    statistic = Statistic(name="t", value=t, df=(n - 2,))
    return Finding(size, size, statistic, question.side(t_tails(t, n - 2)), bound=question.bound(interval))


class Correlation(Test):
    with_: Text = Field(alias="with")
    designs = (Design.ONE,)
    largest_effect = 1.0

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        yield "with", self.with_, NUMERIC

    def objections(self, setting: Setting) -> Iterator[Objection]:
        if self.with_ in setting.outcomes:
            yield "test.with", "This is the outcome itself. Name another column."

    def term_columns(self, term: str) -> tuple[str, ...]:
        return (self.with_,)


class Pearson(Correlation):
    """Is the outcome linearly related to the column `with`? Gives r, with the interval from Fisher's z."""

    name: str = "pearson"
    label = "Pearson correlation"
    null = "{outcome} and {with} are uncorrelated"

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(3)
        [group] = sample.groups
        if abs(r := correlation(group.columns[self.with_], group.y)) == 1:
            raise Undefined("the points lie exactly on a line")
        return correlation_finding("pearson_r", r, len(group.y), 1.0, question)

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


@cache
def _orderings(n: int) -> Array:
    return np.array(list(itertools.permutations(range(n))), dtype=np.int8)


class Spearman(Correlation):
    """Does the outcome rise or fall with the column `with`? Exact up to 9 units. Gives rho, with Bonett and Wright's
    interval."""

    name: str = "spearman"
    label = "Spearman correlation"
    null = "the ranks of {outcome} and {with} are unrelated"

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(3)
        [group] = sample.groups
        (x, ties), (y, _), n = ranks(group.columns[self.with_]), ranks(group.y), len(group.y)
        rho = correlation(x, y)
        found = correlation_finding("spearman_rho", rho, n, 1 + rho**2 / 2, question)
        if n <= EXACT_UNITS:
            sums, observed = y[_orderings(n)] @ x, x @ y  # quarters, so no rounding error
            found.p = question.side(Tails((sums <= observed).mean(), (sums >= observed).mean()))
            found.p_floor = question.side(Tails((sums == sums.min()).mean(), (sums == sums.max()).mean()))
        elif abs(rho) == 1:  # t is infinite, and the exact chance is simple
            chance = math.exp(scipy.special.gammaln(ties + 1).sum() - math.lgamma(n + 1))
            found.p = question.side(Tails(1.0, chance) if rho > 0 else Tails(chance, 1.0))
        else:
            return found
        found.statistic, found.method = None, f"{self.label} with an exact test"
        return found

    def smallest_p(self, sizes: Sequence[int], question: Question) -> float:
        chance = 1 / math.factorial(sizes[0]) if sizes[0] <= EXACT_UNITS else 0.0
        return float(question.side(Tails(chance, chance)))
