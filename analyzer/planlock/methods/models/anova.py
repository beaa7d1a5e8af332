"""Comparing the means of several groups."""

import itertools
import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Annotated, Any, Self

import numpy as np
import scipy
from pydantic import Field

from planlock.core.fields import NUMERIC, Names, Types
from planlock.core.results import Statistic
from planlock.methods.base import OMNIBUS, Finding, Objection, Test
from planlock.methods.means import Summary, standardised
from planlock.methods.models.findings import eta_squared, f_finding
from planlock.methods.models.terms import DesignMatrix, contrasts, crossed, split_term, unknown_terms
from planlock.stats.distributions import f_power, t_tails
from planlock.stats.inputs import Array, Assumption, Design, Question, Sample, Setting, Undefined
from planlock.stats.numeric import EPSILON, magnitude, moments


def group_moments(sample: Sample) -> tuple[Array, Array, Array]:
    """Sizes, means and variances; computed once for all pairs of the groups."""
    if "moments" not in sample.shared:
        sample.require(1)
        sample.shared["moments"] = np.array([(len(values), *moments(values)) for values in sample.ys]).T
    sizes, means, variances = sample.shared["moments"]
    if not variances.any():
        raise Undefined("the values do not vary within any group")
    return sizes, means, variances


def pooled_error(sizes: Array, variances: Array) -> tuple[float, float]:
    df = float(sizes.sum() - len(sizes))
    return float((sizes - 1) @ variances) / df, df


def residual_squares(x: Array, y: Array) -> float:
    basis, triangle = np.linalg.qr(x)
    if (np.abs(np.diag(triangle)) <= 1e-9 * np.linalg.norm(x, axis=0)).any():
        raise Undefined("a covariate is constant, or collinear with the other terms")
    return float(np.square(y - basis @ (basis.T @ y)).sum())


class Anova(Test):
    """Do the means differ across the levels of one or more factors, given any `covariates`? Each of `terms` (by
    default every factor and interaction) is one comparison, on sums of squares of `ss_type`. Gives partial eta
    squared, with the interval that inverts the noncentral F, and the adjusted means."""

    name: str = "anova"
    terms: Names | None = None
    covariates: Names = ()
    ss_type: Annotated[int, Field(ge=2, le=3)] = 3
    label = "analysis of variance"
    null = "the mean of {outcome} does not depend on {term}"
    designs = (Design.SEVERAL,)
    alternatives = OMNIBUS
    crosses_factors = True

    def method_name(self) -> str:
        return "analysis of covariance" if self.covariates else self.label

    def particulars(self) -> str:
        parts = [f"the covariates {', '.join(self.covariates)}"] * bool(self.covariates)
        factorial = any(":" in term for term in self.tested_terms()) or len(self.tested_terms()) > 1
        return " and ".join(parts + [f"type {'I' * self.ss_type} sums of squares"] * (factorial or self.ss_type == 2))

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        return (("covariates", name, NUMERIC) for name in self.covariates)

    def objections(self, setting: Setting) -> Iterator[Objection]:
        terms = crossed([(name,) for name in setting.by]) + [(name,) for name in self.covariates]
        yield from unknown_terms(self.terms or (), terms)
        if set(self.covariates) & {*setting.outcomes, *setting.by}:
            yield "test.covariates", "A covariate cannot be the outcome or a factor too."

    def completed(self, setting: Setting) -> Self:
        every = tuple(map(":".join, crossed([(name,) for name in setting.by])))
        return self.model_copy(update={"terms": self.terms or every})

    def tested_terms(self) -> tuple[str, ...]:
        return self.terms or ()

    def compute(self, sample: Sample, question: Question) -> Finding:
        if "fit" not in sample.shared:
            sample.shared["fit"] = self._reduce(sample)
        design, y, error_df, adjusted = sample.shared["fit"]
        tested = frozenset(split_term(sample.term))
        error = residual_squares(design.x, y)
        if math.sqrt(error / error_df) <= 16 * EPSILON * magnitude(*sample.ys):
            raise Undefined("the values do not vary within the groups")

        def squares_without(terms: list[frozenset[str]]) -> float:
            columns = list(itertools.chain(*(design.spans[term] for term in terms)))
            return residual_squares(np.delete(design.x, columns, axis=1), y) if terms else error

        above = [term for term in design.spans if term > tested and self.ss_type == 2]
        explained, df = squares_without([*above, tested]) - squares_without(above), len(design.spans[tested])
        f = max(0.0, explained) / df / (error / error_df)
        found = f_finding(f, df, error_df, eta_squared(f, df, error_df, question))
        found.details = {"adjusted_means": dict(zip(sample.names, adjusted.tolist(), strict=True))}
        return found

    def _reduce(self, sample: Sample) -> tuple[DesignMatrix, Array, int, Array]:
        """The same least-squares problem on a row for each cell and a few for the variation within the cells."""
        sample.require(1)
        cells = [np.column_stack([*(g.columns[name] for name in self.covariates), g.y]) for g in sample.groups]
        sizes, origin = np.array([len(cell) for cell in cells]), cells[0][0]
        if (error_df := int(sizes.sum()) - len(cells) - len(self.covariates)) < 1:
            raise Undefined("there are too few observations to estimate the error")
        means = np.array([(cell - origin).mean(axis=0) for cell in cells])
        within: Any = np.linalg.qr(
            np.vstack([cell - origin - mean for cell, mean in zip(cells, means, strict=True)]), "r"
        )
        centred = means - sizes @ means / sizes.sum()

        shape = [len(levels) for levels in sample.factors.values()]
        codes = zip(sample.factors, shape, np.indices(shape).reshape(len(shape), -1), strict=True)
        coded = {name: contrasts(size)[code] for name, size, code in codes}
        coded |= {name: centred[:, [index]] for index, name in enumerate(self.covariates)}
        terms = crossed([(name,) for name in sample.factors]) + [(name,) for name in self.covariates]
        design = DesignMatrix.of(terms, coded, len(cells))
        between = np.column_stack([design.x, centred[:, -1]]) * np.sqrt(sizes)[:, None]
        rows = np.vstack([between, np.pad(within, [(0, 0), (len(cells), 0)])])
        slopes = np.linalg.lstsq(within[:, :-1], within[:, -1])[0]
        adjusted = origin[-1] + means[:, -1] - centred[:, :-1] @ slopes
        return DesignMatrix(rows[:, :-1], design.spans), rows[:, -1], error_df, adjusted

    def power(self, assumed: Assumption) -> float | None:
        if assumed.effect is None or self.covariates or len(self.terms or ()) > 1:
            return None
        total = assumed.n * assumed.groups
        return f_power(total * assumed.effect**2, assumed.groups - 1, total - assumed.groups, assumed.alpha)


class WelchAnova(Test):
    """Do the means of several groups differ, where their spreads may too? Gives the plain eta squared, with the
    interval of the classical F."""

    name: str = "welch_anova"
    label = "Welch's analysis of variance"
    null = "the mean of {outcome} is the same at every level of {by}"
    designs = (Design.SEVERAL,)
    alternatives = OMNIBUS

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(2)
        sizes, means, variances = group_moments(sample)
        if not variances.all():
            raise Undefined(f"the values of group {sample.names[int(variances.argmin())]} do not vary")
        k, weights, means = len(sizes), sizes / variances, means - means[0]
        imbalance = float(((1 - weights / weights.sum()) ** 2 / (sizes - 1)).sum()) / (k * k - 1)
        f = float(weights @ (means - np.average(means, weights=weights)) ** 2) / (k - 1) / (1 + 2 * (k - 2) * imbalance)
        error, error_df = pooled_error(sizes, variances)
        classical = float(sizes @ (means - np.average(means, weights=sizes)) ** 2) / (k - 1) / error
        return f_finding(
            f, k - 1, 1 / (3 * imbalance), eta_squared(classical, k - 1, error_df, question, "eta_squared")
        )


@lru_cache(maxsize=256)
def _range_quantile(level: float, groups: int, df: float) -> float:
    return float(scipy.stats.studentized_range.ppf(level, groups, df))


class TukeyHsd(Test):
    """Which pairs of several means differ? Corrects over all levels of `by` itself, so it needs a family of its own
    with `correction: none`. Gives each difference with its simultaneous interval, and Cohen's d on the pooled error."""

    name: str = "tukey_hsd"
    label = "Tukey's range test"
    null = "the mean of {outcome} is the same for {first} and {second}"
    designs = (Design.SEVERAL,)
    alternatives = OMNIBUS
    corrects_itself = True
    iterative = True

    def compute(self, sample: Sample, question: Question) -> Finding:
        sizes, means, variances = group_moments(sample)
        (error, df), (first, second), k = pooled_error(sizes, variances), sample.pair, len(sizes)
        gap, se = float(means[first] - means[second]), math.sqrt(error * (1 / sizes[first] + 1 / sizes[second]))
        q, p = abs(gap) / se * math.sqrt(2), question.side(t_tails(gap / se, df))

        def interval(level: float) -> tuple[float, float]:
            reach = _range_quantile(level, k, df) * se / math.sqrt(2)
            return gap - reach, gap + reach

        # Far out the integral is rounding error, and Bonferroni's bound is the truer number.
        bonferroni = p * math.comb(k, 2)
        corrected = bonferroni if bonferroni < 1e-10 else float(scipy.stats.studentized_range.sf(q, k, df))
        return Finding(
            question.estimate("mean_difference", gap, interval, se),
            standardised("cohen_d", [Summary(gap, se, df, math.sqrt(error))], question)[0],
            Statistic(name="q", value=q, df=(k, df)),
            p,
            details={"own_correction": f"Tukey-adjusted over all {math.comb(k, 2):,} pairs"},
            p_corrected=min(max(corrected, p), bonferroni),
        )
