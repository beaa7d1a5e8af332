"""Comparing the means of several groups."""

import itertools
import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, Self

import numpy as np
import scipy
from pydantic import Field

from planlock.core.errors import series
from planlock.core.fields import NUMERIC, Names, Types
from planlock.core.quantities import COHEN_D, MEAN_DIFFERENCE, PARTIAL_ETA_SQUARED, Kind, Quantity
from planlock.core.results import Statistic
from planlock.fitting.fit import Fit, JointTest
from planlock.fitting.least_squares import factorial
from planlock.fitting.terms import crossed, split_term
from planlock.methods.base import OMNIBUS, Finding, Naming, Objection, Test
from planlock.methods.capabilities import CrossesFactors, HasTerms, PowerFormula, SimultaneousPairs
from planlock.methods.designs import Design, Setting
from planlock.methods.means import Summary, standardised
from planlock.methods.models.base import Fitted, unknown_terms
from planlock.methods.models.findings import eta_squared, f_finding
from planlock.stats.distributions import t_tails
from planlock.stats.numeric import moments
from planlock.stats.power import Assumption, f_power
from planlock.stats.question import Question
from planlock.stats.sample import Sample, Undefined

ETA_SQUARED = Quantity("eta_squared", "eta squared", Kind.OMNIBUS, "η^{2}", bounded=True)


class Anova(Fitted, HasTerms, CrossesFactors, PowerFormula):
    """Do the means differ across the levels of one or more factors, given any `covariates`? Each of `terms` (by
    default every factor and interaction) is one comparison, on sums of squares of `ss_type`. Gives partial eta
    squared, with the interval that inverts the noncentral F, and the adjusted means.

    Source: Fox and Weisberg (2019). In R, `car::Anova`."""

    name: str = "anova"
    terms: Names | None = None
    covariates: Names = ()
    ss_type: Annotated[int, Field(ge=2, le=3)] = 3
    label = "analysis of variance"
    null = "the mean of {outcome} does not depend on {term}"
    designs = (Design.SEVERAL,)
    alternatives = OMNIBUS
    gives = (PARTIAL_ETA_SQUARED,)

    def method_name(self, question: Question) -> str:
        return "analysis of covariance" if self.covariates else self.label

    def particulars(self, name: Naming) -> str:
        parts = []
        if self.covariates:
            parts.append(f"adjustment for {series(map(name, self.covariates))}")
        terms = self.tested_terms()
        if len(terms) > 1 or any(":" in term for term in terms) or self.ss_type == 2:
            parts.append(f"type {'I' * self.ss_type} sums of squares")
        return " and ".join(parts)

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        return (("covariates", name, NUMERIC) for name in self.covariates)

    def objections(self, setting: Setting) -> Iterator[Objection]:
        terms = crossed([(name,) for name in setting.by]) + [(name,) for name in self.covariates]
        yield from unknown_terms(self.terms or (), terms)
        if any("+" in term for term in self.terms or ()):
            yield "test.terms", "A sum of terms is tested by linear_model."
        if set(self.covariates) & {*setting.outcomes, *setting.by}:
            yield "test.covariates", "A covariate cannot be the outcome or a factor too."

    def completed(self, setting: Setting) -> Self:
        every = tuple(map(":".join, crossed([(name,) for name in setting.by])))
        return self.model_copy(update={"terms": self.terms or every})

    def tested_terms(self) -> tuple[str, ...]:
        return self.terms or ()

    def fit(self, sample: Sample, question: Question) -> Fit:
        sample.require(1)
        return factorial(sample.groups, sample.factors, self.covariates)

    def infer(self, fit: Fit, sample: Sample, question: Question) -> Finding:
        coding, tested = fit.coding, frozenset(split_term(sample.term))
        # Type II credits a term with what it adds to those that do not contain it.
        higher = [term for term in coding.spans if term > tested and self.ss_type == 2]
        explained = fit.chi_square(coding.picking(tested, *higher))
        if higher:
            explained = max(0.0, explained - fit.chi_square(coding.picking(*higher)))
        df = len(coding.spans[tested])
        test = JointTest(explained / df, df, fit.degrees.joint(coding.picking(tested))[1])
        cells = (
            dict(zip(sample.factors, levels, strict=True)) for levels in itertools.product(*sample.factors.values())
        )
        means = [float(coding.point(cell) @ fit.coefficients) for cell in cells]
        found = f_finding(test, eta_squared(test, question))._replace(fit=fit)
        return found.noting({"adjusted_means": dict(zip(sample.names, means, strict=True))})

    def power(self, assumed: Assumption) -> float | None:
        if assumed.effect is None or self.covariates or len(self.terms or ()) > 1:
            return None
        total = assumed.n * assumed.groups
        return f_power(total * assumed.effect**2, assumed.groups - 1, total - assumed.groups, assumed.alpha)


class WelchAnova(Test):
    """Do the means of several groups differ, where their spreads may too? Gives the plain eta squared, with the
    interval of the classical F.

    Source: Welch (1951). In R, `oneway.test`."""

    name: str = "welch_anova"
    label = "Welch's analysis of variance"
    null = "the mean of {outcome} is the same at every level of {by}"
    designs = (Design.SEVERAL,)
    alternatives = OMNIBUS
    gives = (ETA_SQUARED,)

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(2)
        sizes, means, variances = np.array([(len(values), *moments(values)) for values in sample.ys]).T
        if not variances.any():
            raise Undefined("the values do not vary within any group")
        if not variances.all():
            raise Undefined(f"the values of group {sample.names[int(variances.argmin())]} do not vary")
        k, weights, means = len(sizes), sizes / variances, means - means[0]
        imbalance = float(((1 - weights / weights.sum()) ** 2 / (sizes - 1)).sum()) / (k * k - 1)
        f = float(weights @ (means - np.average(means, weights=weights)) ** 2) / (k - 1) / (1 + 2 * (k - 2) * imbalance)
        error_df = float(sizes.sum() - k)
        error = float((sizes - 1) @ variances) / error_df
        classical = float(sizes @ (means - np.average(means, weights=sizes)) ** 2) / (k - 1) / error
        size = eta_squared(JointTest(classical, k - 1, error_df), question, ETA_SQUARED)
        return f_finding(JointTest(f, k - 1, 1 / (3 * imbalance)), size)


@lru_cache(maxsize=256)
def _range_quantile(level: float, groups: int, df: float) -> float:
    return float(scipy.stats.studentized_range.ppf(level, groups, df))


class TukeyHsd(Fitted, SimultaneousPairs):
    """Which pairs of several means differ? Corrects over all levels of `by` itself, so it needs a family of its own
    with `correction: none`. Gives each difference with its simultaneous interval, and Cohen's d on the pooled error.

    Source: Tukey (1953); Kramer (1956). In R, `TukeyHSD`."""

    name: str = "tukey_hsd"
    label = "Tukey's range test"
    null = "the mean of {outcome} is the same for {first} and {second}"
    designs = (Design.SEVERAL,)
    alternatives = OMNIBUS
    gives = MEAN_DIFFERENCE, COHEN_D
    iterative = True

    def fit(self, sample: Sample, question: Question) -> Fit:
        sample.require(1)
        return factorial(sample.groups, sample.factors)

    def infer(self, fit: Fit, sample: Sample, question: Question) -> Finding:
        assert fit.residual
        [(by, levels)] = sample.factors.items()
        first, second = (fit.coding.point({by: levels[index]}) for index in sample.pair)
        gap, se, df = fit.contrast(first - second)
        k = len(levels)
        q, p = abs(gap) / se * math.sqrt(2), question.side(t_tails(gap / se, df))

        def interval(level: float) -> tuple[float, float]:
            reach = _range_quantile(level, k, df) * se / math.sqrt(2)
            return gap - reach, gap + reach

        # Far out the integral is rounding error, and Bonferroni's bound is the truer number.
        bonferroni = p * math.comb(k, 2)
        corrected = bonferroni if bonferroni < 1e-10 else float(scipy.stats.studentized_range.sf(q, k, df))
        return Finding(
            question.estimate(MEAN_DIFFERENCE, gap, interval, se),
            standardised(COHEN_D, [Summary(gap, se, df, math.sqrt(fit.residual.variance))], question)[0],
            Statistic(name="q", value=q, df=(k, df)),
            p,
            details={"own_correction": f"Tukey-adjusted over all {math.comb(k, 2):,} pairs"},
            p_corrected=min(max(corrected, p), bonferroni),
        )
