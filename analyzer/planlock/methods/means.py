"""The t family and its relatives, computed for a whole family of comparisons at once."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import scipy

from planlock.core.fields import Positive, Probability, added
from planlock.core.quantities import (
    COHEN_D,
    COHEN_DZ,
    MEAN,
    MEAN_DIFFERENCE,
    Quantity,
)
from planlock.core.results import Estimate, Statistic
from planlock.methods.base import ALL_ALTERNATIVES, OMNIBUS, Finding, Naming, Objection, Test
from planlock.methods.capabilities import (
    Monitored,
    PowerFormula,
    WeighsEvidence,
)
from planlock.methods.designs import Design, Process, Setting
from planlock.stats.bayes import jzs
from planlock.stats.distributions import satterthwaite, t_noncentrality, t_tails, wald
from planlock.stats.numeric import magnitude, moments
from planlock.stats.power import Assumption, normal_power, t_power
from planlock.stats.question import Question
from planlock.stats.sample import Sample, Undefined


class Summary(NamedTuple):
    estimate: float
    se: float
    df: float
    sd: float  # what the effect size divides by
    origin: float = 0.0  # what the effect size is measured from


def one_sample(sample: Sample, origin: float = 0.0) -> Summary:
    sample.require(2)
    values = sample.differences
    mean, variance = moments(values, magnitude(*sample.ys) if sample.matched else None)
    if not variance:
        raise Undefined("every pair differs by the same amount" if sample.matched else "every value is the same")
    return Summary(mean, math.sqrt(variance / len(values)), len(values) - 1, math.sqrt(variance), origin)


def two_samples(sample: Sample, *, pooled: bool) -> Summary:
    sample.require(1 if pooled else 2)
    first, second = sample.ys
    (mean1, variance1), (mean2, variance2), n1, n2 = moments(first), moments(second), len(first), len(second)
    if not (variance1 or variance2):
        raise Undefined("the values do not vary within either group")
    if pooled:
        variance = ((n1 - 1) * variance1 + (n2 - 1) * variance2) / (n1 + n2 - 2)
        return Summary(mean1 - mean2, math.sqrt(variance / n1 + variance / n2), n1 + n2 - 2, math.sqrt(variance))
    error = variance1 / n1 + variance2 / n2
    df = satterthwaite([(variance1 / n1, n1 - 1), (variance2 / n2, n2 - 1)])
    return Summary(mean1 - mean2, math.sqrt(error), df, math.sqrt((variance1 + variance2) / 2))


def standardised(quantity: Quantity, summaries: Sequence[Summary], question: Question) -> list[Estimate]:
    """Cohen's d for each, with the interval that inverts the noncentral t."""
    estimate, se, df, sd, origin = np.array(summaries).T
    ends = [None] * len(summaries)
    if question.intervals:
        ends = (t_noncentrality((estimate - origin) / se, df, question.level) * se / sd).T.tolist()
    sizes = ((estimate - origin) / sd).tolist()
    return [question.between(quantity, size, interval) for size, interval in zip(sizes, ends, strict=True)]


class MeanTest(Test, PowerFormula, Monitored):
    alternatives = ALL_ALTERNATIVES
    honours = ("null_value",)

    def summarise(self, sample: Sample, question: Question) -> Summary:
        if len(sample.groups) == 1:
            return one_sample(sample, question.null)
        return one_sample(sample) if sample.matched else two_samples(sample, pooled=False)

    def compute(self, sample: Sample, question: Question) -> Finding:
        return self._findings([self.summarise(sample, question)], question)[0]

    def compute_all(self, samples: Sequence[Sample], question: Question) -> list[Finding | Undefined]:
        summaries: list[Summary | Undefined] = []
        for sample in samples:
            try:
                summaries.append(self.summarise(sample, question))
            except Undefined as why:
                summaries.append(why)
        defined = [summary for summary in summaries if isinstance(summary, Summary)]
        findings = iter(self._findings(defined, question) if defined else [])
        return [next(findings) if isinstance(summary, Summary) else summary for summary in summaries]

    def _findings(self, summaries: list[Summary], question: Question) -> list[Finding]:
        quantity, effect_size = self.gives
        estimate, se, df, _, _ = np.array(summaries).T
        interval, nothing = wald(estimate, se, df), [None] * len(summaries)
        bounds = question.bound(interval)
        columns = zip(
            summaries,
            np.transpose(interval(question.level)).tolist() if question.intervals else nothing,
            standardised(effect_size, summaries, question),
            ((estimate - question.tested_null(estimate)) / se).tolist(),
            question.p(lambda null: t_tails((estimate - null) / se, df)).tolist(),
            nothing if bounds is None else bounds.tolist(),
            strict=True,
        )
        return [
            Finding(question.between(quantity, value, ends, se), effect, t_or_z(t, df), p, bound=bound)
            for (value, se, df, _, _), ends, effect, t, p, bound in columns
        ]

    def power(self, assumed: Assumption) -> float | None:
        groups = 2 if Design.TWO in self.designs else 1
        if assumed.effect is None:
            return None
        return t_power(assumed, assumed.effect, math.sqrt(groups / assumed.n), groups * (assumed.n - 1))


class WithPrior(MeanTest, WeighsEvidence):
    """With `prior_scale`, a t-test also gives the JZS Bayes factor."""

    prior_scale: Positive | None = added(None)

    def has_prior(self) -> bool:
        return self.prior_scale is not None

    def particulars(self, name: Naming) -> str:
        return f"a Cauchy prior of scale {self.prior_scale:g} for its Bayes factor" if self.prior_scale else ""

    def objections(self, setting: Setting) -> Iterator[Objection]:
        if self.prior_scale and setting.margin:
            yield "test.prior_scale", "A Bayes factor weighs a point null, and this is a test of equivalence."

    def _findings(self, summaries: list[Summary], question: Question) -> list[Finding]:
        findings = super()._findings(summaries, question)
        if not (scale := self.prior_scale):
            return findings
        factors = (
            jzs((estimate - question.null) / se, df, (sd / se) ** 2, scale, question.alternative)
            for estimate, se, df, sd, _ in summaries
        )
        return [found._replace(bf10=factor) for found, factor in zip(findings, factors, strict=True)]


def t_or_z(value: float, df: float) -> Statistic:
    return Statistic(name="z", value=value) if math.isinf(df) else Statistic(name="t", value=value, df=(df,))


class OneSampleT(WithPrior):
    """Is the mean a given value? Gives the mean with its t interval, and Cohen's d from `null_value`. With
    `prior_scale`, such as 0.707, also the JZS Bayes factor (Rouder et al. 2009).

    Source: Student (1908). In R, `t.test`."""

    name: str = "one_sample_t"
    label = "one-sample t-test"
    null = "the mean of {outcome} is {null}"
    designs = (Design.ONE,)
    gives = MEAN, COHEN_D


class ZTest(MeanTest):
    """Is the mean a given value, where the standard deviation `sigma` is known? Gives the mean with its normal
    interval, and Cohen's d in units of `sigma`.

    Source: Lehmann and Romano (2005)."""

    name: str = "z_test"
    sigma: Positive
    label = "z-test"
    null = OneSampleT.null
    designs = (Design.ONE,)
    gives = MEAN, COHEN_D

    def particulars(self, name: Naming) -> str:
        return f"a known standard deviation of {self.sigma:g}"

    def process(self) -> Process:
        return Process(sd=self.sigma)

    def summarise(self, sample: Sample, question: Question) -> Summary:
        sample.require(1)
        [values] = sample.ys
        return Summary(float(values.mean()), self.sigma / math.sqrt(len(values)), math.inf, self.sigma, question.null)

    def power(self, assumed: Assumption) -> float | None:
        return None if assumed.effect is None else normal_power(assumed, assumed.effect, assumed.n**-0.5)


class NormalLikelihoodRatio(Test):
    """Do the values come from the normal distribution with this mean and this `sigma`? Wilks's test of both at
    once. The mean, its interval and Cohen's d are those of `one_sample_t`.

    Source: Wilks (1938)."""

    name: str = "normal_likelihood_ratio"
    sigma: Positive
    label = "likelihood-ratio test of mean and spread"
    null = "{outcome} is normal with mean {null} and standard deviation {sigma}"
    designs = (Design.ONE,)
    gives = MEAN, COHEN_D
    alternatives = OMNIBUS
    honours = ("null_value",)

    def process(self) -> Process:
        return Process(sd=self.sigma)

    def compute(self, sample: Sample, question: Question) -> Finding:
        summary, n = one_sample(sample), len(sample.groups[0].y)
        spread = (summary.sd / self.sigma) ** 2 * (n - 1) / n
        deviance = n * (spread - 1 - math.log(spread) + ((summary.estimate - question.null) / self.sigma) ** 2)
        statistic = Statistic(name="chi_square", value=deviance, df=(2,))
        return OneSampleT().compute(sample, question)._replace(statistic=statistic, p=scipy.special.chdtrc(2, deviance))


class WelchT(MeanTest):
    """Do two groups differ in their means? Does not assume equal spreads. Gives the difference with its t interval,
    and Cohen's d over the root mean of the two variances.

    Source: Welch (1947). In R, `t.test`."""

    name: str = "welch_t"
    label = "Welch's t-test"
    null = "the mean of {outcome} for {first} minus that for {second} is {null}"
    designs = (Design.TWO,)
    gives = MEAN_DIFFERENCE, COHEN_D


class StudentT(WithPrior):
    """Do two groups of equal spread differ in their means? Gives the difference with its t interval, and the pooled
    Cohen's d. `prior_scale` adds a Bayes factor, as in `one_sample_t`.

    Source: Fisher (1925). In R, `t.test(var.equal = TRUE)`."""

    name: str = "student_t"
    label = "Student's t-test"
    null = WelchT.null
    designs = (Design.TWO,)
    gives = MEAN_DIFFERENCE, COHEN_D

    def summarise(self, sample: Sample, question: Question) -> Summary:
        return two_samples(sample, pooled=True)

    def unpooled_se(self, sample: Sample, found: Finding) -> float | None:
        return two_samples(sample, pooled=False).se if min(map(len, sample.ys)) > 1 else None


class PairedT(WithPrior):
    """Do the same units score differently under two conditions? Gives the mean difference with its t interval, and
    Cohen's dz. `prior_scale` adds a Bayes factor, as in `one_sample_t`.

    Source: Student (1908). In R, `t.test(paired = TRUE)`."""

    name: str = "paired_t"
    label = "paired t-test"
    null = "the mean difference in {outcome} within pairs, {first} minus {second}, is {null}"
    designs = (Design.PAIRS,)
    gives = MEAN_DIFFERENCE, COHEN_DZ


class CorrectedCvT(MeanTest):
    """Do two learners differ over cross-validation folds, which share training data? The paired t-test with Nadeau
    and Bengio's variance, 1/k + f/(1 - f) for the `test_fraction` f.

    Source: Nadeau and Bengio (2003)."""

    name: str = "corrected_cv_t"
    test_fraction: Probability
    label = "paired t-test corrected for cross-validation"
    null = PairedT.null
    designs = (Design.PAIRS,)
    gives = MEAN_DIFFERENCE, COHEN_DZ

    def summarise(self, sample: Sample, question: Question) -> Summary:
        plain = one_sample(sample)
        overlap = self.test_fraction / (1 - self.test_fraction)
        return plain._replace(se=plain.sd * math.sqrt(1 / (plain.df + 1) + overlap))

    def power(self, assumed: Assumption) -> float | None:
        return None
