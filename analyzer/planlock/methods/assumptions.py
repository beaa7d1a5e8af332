"""Tests of what other tests assume, for planned checks."""

import math
from dataclasses import replace

import numpy as np
import scipy

from planlock.core.quantities import Kind, Quantity
from planlock.core.results import Statistic
from planlock.fitting.least_squares import factorial
from planlock.methods.base import OMNIBUS, Finding, Test
from planlock.methods.designs import Design
from planlock.methods.means import one_sample
from planlock.methods.models.findings import eta_squared, f_finding
from planlock.stats.distributions import wald
from planlock.stats.numeric import as_typed, magnitude, moments
from planlock.stats.question import Question
from planlock.stats.sample import Group, Sample, Undefined

SKEWNESS = Quantity("skewness", "skewness", Kind.LEVEL)
PAIRED_SKEWNESS = replace(SKEWNESS, name="skewness_of_differences", subject="skewness of the differences in {outcome}")
SPREAD_SHARE = Quantity(
    "eta_squared_of_spread", "eta squared", Kind.OMNIBUS, "η^{2}", bounded=True, subject="the spread of {outcome}"
)
MOST_FOR_SHAPIRO = 5000


class ShapiroWilk(Test):
    """Are one sample's values, or the differences within pairs, normal? The W test, for 3 to 5,000 values.
    Gives their skewness, with the interval that it has under normality.

    Source: Royston (1995). In R, `shapiro.test`."""

    name: str = "shapiro_wilk"
    label = "Shapiro-Wilk test"
    null = "{outcome} is normally distributed"
    designs = Design.ONE, Design.PAIRS
    gives = SKEWNESS, PAIRED_SKEWNESS
    alternatives = OMNIBUS

    def null_template(self, design: Design) -> str:
        return "the differences in {outcome} within pairs are normally distributed" if design.matched else self.null

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(3)
        summary, n = one_sample(sample), len(sample.differences)
        if n > MOST_FOR_SHAPIRO:
            raise Undefined(f"the test's p is known only up to {MOST_FOR_SHAPIRO:,} values")
        standardised = (sample.differences - summary.estimate) / summary.sd
        w, p = scipy.stats.shapiro(standardised)
        skewness = float(np.sum(standardised**3)) * n / ((n - 1) * (n - 2))
        se = math.sqrt(6 * n * (n - 1) / ((n - 2) * (n + 1) * (n + 3)))
        estimate = question.estimate(PAIRED_SKEWNESS if sample.matched else SKEWNESS, skewness, wald(skewness, se), se)
        return Finding(estimate, estimate, Statistic(name="W", value=w), p)


class Levene(Test):
    """Do several groups have the same spread? Brown and Forsythe's form: an analysis of variance of the
    distances from each group's median. Gives its eta squared.

    Source: Brown and Forsythe (1974). In R, `car::leveneTest`."""

    name: str = "levene"
    label = "Levene's test about the medians"
    null = "{outcome} has the same spread at every level of {by}"
    designs = (Design.SEVERAL,)
    gives = (SPREAD_SHARE,)
    alternatives = OMNIBUS

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(2)
        scale = magnitude(*sample.ys)
        distances = [Group(as_typed(np.abs(values - np.median(values)), scale)) for values in sample.ys]
        if not any(moments(group.y, scale)[1] for group in distances):
            raise Undefined("the distances from the medians do not vary within the groups")
        fit = factorial(distances, sample.factors)
        test = fit.joint(fit.coding.picking(list(sample.factors)))
        return f_finding(test, eta_squared(test, question, SPREAD_SHARE))
