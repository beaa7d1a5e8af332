"""Chi-square tests of counts."""

import math
from collections.abc import Iterator
from typing import Self

import numpy as np
import scipy

from planlock.core.errors import listing
from planlock.core.fields import DISCRETE, Positive, added
from planlock.core.quantities import (
    COHEN_W,
    Kind,
    Quantity,
)
from planlock.core.results import Statistic
from planlock.methods.base import OMNIBUS, Finding, Naming, Objection, Test
from planlock.methods.capabilities import (
    ExpectsCounts,
    PermutesSmallSamples,
    PowerFormula,
)
from planlock.methods.designs import Design, Process, Setting
from planlock.methods.two_proportions import ExactBelow, with_fishers_p
from planlock.stats.distributions import chi_square_noncentrality, transformed
from planlock.stats.numeric import is_under
from planlock.stats.power import Assumption, chi_square_power
from planlock.stats.question import Question
from planlock.stats.resampling.orderings import permuted_chi_square
from planlock.stats.sample import Array, Sample, Undefined

CRAMERS_V = Quantity("cramers_v", "Cramér's V", Kind.OMNIBUS, "Cramér's *V*", bounded=True)
BINARY_LEVELS = "0", "1"


def count_table(sample: Sample) -> Array:
    """A row for each group and a column for each level of the outcome."""
    sample.require(1)
    width = len(sample.levels.get(sample.outcome, BINARY_LEVELS))
    return np.array([np.bincount(values.astype(np.intp), minlength=width) for values in sample.ys])


def expected_counts(table: Array) -> Array:
    return np.outer(table.sum(axis=1), table.sum(axis=0) / table.sum())


def chi_square_finding(quantity: Quantity, statistic: float, df: int, divisor: float, question: Question) -> Finding:
    """For the effect sizes that are the root of a chi-square over `divisor`."""
    largest = 1.0 if quantity.bounded else math.inf
    interval = transformed(chi_square_noncentrality(statistic, df), lambda end: min(largest, math.sqrt(end / divisor)))
    size = question.estimate(quantity, math.sqrt(statistic / divisor), interval)
    p = scipy.special.chdtrc(df, statistic)
    return Finding(size, size, Statistic(name="chi_square", value=statistic, df=(df,)), p)


class ChiSquareFit(Test, ExpectsCounts, PowerFormula):
    """Do the levels occur in the `expected` shares (equal ones by default)? Gives Cohen's w, with the interval that
    inverts the noncentral chi-square.

    Source: Pearson (1900). In R, `chisq.test`."""

    name: str = "chi_square_fit"
    expected: dict[str, Positive] | None = None
    label = "chi-square test of fit"
    null = "the levels of {outcome} occur in their expected shares"
    designs = (Design.ONE,)
    gives = (COHEN_W,)
    alternatives = OMNIBUS
    outcome_types = DISCRETE

    def objections(self, setting: Setting) -> Iterator[Objection]:
        for outcome in setting.outcomes:
            levels = setting.levels[outcome]
            if len(levels) < 2:
                yield "outcome", f"{outcome} needs at least two levels."
            if self.expected and set(self.expected) != set(levels):
                yield "test.expected", f"Give one share for each level of {outcome}: {listing(levels)}."
        if self.expected and abs(sum(self.expected.values()) - 1) > 0.011:
            yield "test.expected", f"The shares add up to {sum(self.expected.values()):g}. Make them add up to 1."

    def particulars(self, name: Naming) -> str:
        shares = (f"{level} {share:g}" for level, share in sorted((self.expected or {}).items()))
        return f"the expected shares {listing(shares, 12)}" if self.expected else "equal expected shares"

    def completed(self, setting: Setting) -> Self:
        return self.model_copy(update={"expected": None}) if len(set((self.expected or {}).values())) == 1 else self

    def process(self) -> Process:
        return Process(shares=self.expected)

    def _expected(self, sample: Sample) -> Array:
        levels = sample.levels.get(sample.outcome, BINARY_LEVELS)
        shares = np.array([self.expected[level] if self.expected else 1.0 for level in levels])
        return np.asarray(shares / shares.sum() * len(sample.groups[0].y))

    def compute(self, sample: Sample, question: Question) -> Finding:
        [counts], expected = count_table(sample), self._expected(sample)
        statistic = float(((counts - expected) ** 2 / expected).sum())
        found = chi_square_finding(COHEN_W, statistic, len(counts) - 1, counts.sum(), question)
        return found.noting({"smallest_expected_count": float(expected.min())})

    def smallest_expected_count(self, sample: Sample, question: Question) -> float:
        return float(self._expected(sample).min())

    def power(self, assumed: Assumption) -> float | None:
        if assumed.effect is None:
            return None
        df = max(assumed.categories, assumed.groups) - 1
        return chi_square_power(assumed.n * assumed.effect**2, df, assumed.alpha)


class ChiSquare(Test, ExpectsCounts, PermutesSmallSamples, PowerFormula):
    """Is a category independent of the group? Any table; levels that never occur are left out, and `yates` corrects
    a 2 x 2 table. Where an expected count is under `exact_below`, the p is Fisher's for a 2 x 2 table, and by
    permutation for a larger one. Gives Cramér's V, with the interval that inverts the noncentral chi-square.

    Source: Pearson (1900). In R, `chisq.test`."""

    name: str = "chi_square"
    yates: bool = False
    exact_below: ExactBelow = added(1.0, neutral=0)
    label = "chi-square test of independence"
    null = "{outcome} is independent of {by}"
    designs = (Design.SEVERAL,)
    gives = (CRAMERS_V,)
    alternatives = OMNIBUS
    outcome_types = DISCRETE

    def method_name(self, question: Question) -> str:
        return f"{self.label} with Yates's correction" if self.yates else self.label

    def objections(self, setting: Setting) -> Iterator[Objection]:
        if self.yates and any(len(setting.levels[column]) > 2 for column in (*setting.outcomes, *setting.by)):
            yield "test.yates", "Yates's correction is for 2 x 2 tables only. Remove it."

    def compute(self, sample: Sample, question: Question) -> Finding:
        table = count_table(sample)
        table = table[:, table.any(axis=0)]
        if table.shape[1] < 2:
            raise Undefined("every outcome is the same in all groups")
        expected = expected_counts(table)
        gaps, df = np.abs(table - expected), (table.shape[0] - 1) * (table.shape[1] - 1)
        divisor = table.sum() * (min(table.shape) - 1)
        found = chi_square_finding(CRAMERS_V, float((gaps**2 / expected).sum()), df, divisor, question)
        found = found.noting({"smallest_expected_count": float(expected.min())})
        if is_under(float(expected.min()), self.exact_below):
            return self._given_the_margins(found, table, question)
        if self.yates:
            corrected = float((np.maximum(gaps - 0.5, 0) ** 2 / expected).sum())
            statistic = Statistic(name="chi_square", value=corrected, df=(df,))
            return found._replace(statistic=statistic, p=scipy.special.chdtrc(df, corrected))
        return found

    def _given_the_margins(self, found: Finding, table: Array, question: Question) -> Finding:
        if table.shape == (2, 2):
            first, second = ((int(row[1]), int(row.sum())) for row in table)
            return with_fishers_p(found, first, second, question)
        permuted = found._replace(
            p=permuted_chi_square(table, question),
            p_floor=1 / (question.draws + 1),
            method="permutation chi-square test of independence",
            variant=question.stream,
        )
        return permuted.noting({"p_from": "permutation", "floor_basis": f"{question.draws:,} draws"})

    def smallest_expected_count(self, sample: Sample, question: Question) -> float:
        table = count_table(sample)
        seen = table[:, table.any(axis=0)]
        return float(expected_counts(seen).min()) if seen.shape[1] > 1 else 0.0

    def power(self, assumed: Assumption) -> float | None:
        w, groups = assumed.effect, assumed.groups
        if assumed.proportions:
            mean, groups = float(np.mean(assumed.proportions)), len(assumed.proportions)
            w = math.sqrt(np.var(assumed.proportions) / (mean * (1 - mean)))
        if w is None:
            return None
        return chi_square_power(assumed.n * groups * w**2, (groups - 1) * (assumed.categories - 1), assumed.alpha)
