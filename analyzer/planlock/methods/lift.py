"""The change in a mean or a ratio of means, as A/B tests report it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from planlock.core.fields import NUMERIC, Text, Types
from planlock.core.quantities import MEAN_DIFFERENCE, Kind, Quantity
from planlock.core.results import Estimate
from planlock.fitting.fit import Contrast
from planlock.methods.base import ALL_ALTERNATIVES, Finding, Naming, Objection, Test
from planlock.methods.capabilities import Monitored
from planlock.methods.designs import Design, Process, Setting
from planlock.methods.models.findings import wald_finding
from planlock.stats.distributions import satterthwaite, transformed, wald
from planlock.stats.numeric import CHUNK, TIE
from planlock.stats.question import Question
from planlock.stats.sample import Array, Sample, Undefined

RATIO_DIFFERENCE = replace(
    MEAN_DIFFERENCE, name="ratio_difference", words="difference in ratios", in_units=False, subject="{metric}"
)
RELATIVE_CHANGE = Quantity("relative_change", "relative change", Kind.COEFFICIENT, share=True)


class _Totals(NamedTuple):
    """All that the delta method needs of some units' columns."""

    n: int
    means: Array
    products: Array  # the sums of the products of deviations

    @classmethod
    def of(cls, columns: Sequence[Array]) -> "_Totals":
        n, means = len(columns[0]), np.array([column.mean() for column in columns])
        products = np.zeros((len(columns), len(columns)))
        for start in range(0, n, CHUNK):
            deviations = np.array([column[start : start + CHUNK] for column in columns]) - means[:, None]
            products += deviations @ deviations.T
        return cls(n, means, products)

    def pooled(self, other: "_Totals") -> "_Totals":
        n, gap = self.n + other.n, other.means - self.means
        between = np.outer(gap, gap) * self.n * other.n / n
        return _Totals(n, self.means + gap * other.n / n, self.products + other.products + between)

    def ratio(self, numerator: int, denominator: int | None) -> tuple[float, Array]:
        """Of two columns' means, with its gradient in all the means (Deng et al. 2018)."""
        axes = np.eye(len(self.means))
        if denominator is None:
            return float(self.means[numerator]), axes[numerator]
        if not (per_unit := float(self.means[denominator])):
            raise Undefined("a ratio's denominator adds up to 0")
        value = float(self.means[numerator]) / per_unit
        return value, (axes[numerator] - value * axes[denominator]) / per_unit

    def variance(self, gradient: Array) -> float:
        """Of one unit's term. It is exactly 0 where rounding alone would make it up."""
        spreads = np.sqrt(self.products.diagonal() / (self.n - 1))
        noise = TIE * (np.abs(gradient) @ spreads) ** 2 + (TIE * np.abs(gradient) @ np.abs(self.means)) ** 2
        variance = float(gradient @ self.products @ gradient) / (self.n - 1)
        return variance if variance > noise else 0.0


def _welch(errors: Sequence[float], sizes: Sequence[int]) -> tuple[float, float]:
    """The standard error of a difference, and its degrees of freedom, from the squared errors of its parts."""
    return math.sqrt(sum(errors)), satterthwaite([(error, n - 1) for error, n in zip(errors, sizes, strict=True)])


class Lift(Test, Monitored):
    """Does a mean, or with `per` a ratio of means such as spend for each visit, differ between two groups? `covariate`
    and `per_covariate` are the same columns from before the experiment, which narrow the interval (CUPED).
    Gives the difference with Welch's t, and the relative change of the first group over the second, with its
    interval from the logarithm.

    Source: Deng, Xu, Kohavi and Walker (2013)."""

    name: str = "lift"
    per: Text | None = None
    covariate: Text | None = None
    per_covariate: Text | None = None
    label = "Welch's t-test"
    null = "the mean of {outcome} for {first} minus that for {second} is {null}"
    designs = (Design.TWO,)
    alternatives = ALL_ALTERNATIVES
    gives = MEAN_DIFFERENCE, RATIO_DIFFERENCE, RELATIVE_CHANGE
    honours = ("null_value",)

    def method_name(self, question: Question) -> str:
        return "delta method" if self.per else self.label

    def particulars(self, name: Naming) -> str:
        before = " per ".join(map(name, filter(None, [self.covariate, self.per_covariate])))
        return f"adjustment for {before} from before the experiment (CUPED)" if before else ""

    def null_template(self, design: Design) -> str:
        return self.null.replace("mean of {outcome}", "{outcome} per {per}") if self.per else self.null

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        named = {"per": self.per, "covariate": self.covariate, "per_covariate": self.per_covariate}
        return ((option, name, NUMERIC) for option, name in named.items() if name)

    def process(self) -> Process:
        return Process(extent=self.per, extents=tuple(filter(None, [self.per_covariate])))

    def objections(self, setting: Setting) -> Iterator[Objection]:
        if self.per_covariate and not self.covariate:
            yield "test.per_covariate", "It is the denominator of covariate. Add that."
        for option, name, _ in self.needs():
            if name in (*setting.outcomes, *setting.by):
                yield f"test.{option}", "This is the outcome or the group itself. Name another column."

    def _adjusted(self, sample: Sample) -> list[tuple[float, float]]:
        """Each group's value, had its covariate been that of both groups together, with its squared error."""
        names = [name for _, name, _ in self.needs()]
        groups = [_Totals.of([group.y, *(group.columns[name] for name in names)]) for group in sample.groups]
        per, covariate, per_covariate = (
            names.index(name) + 1 if name else None for name in (self.per, self.covariate, self.per_covariate)
        )
        ratios = [group.ratio(0, per) for group in groups]
        if covariate:
            whole = groups[0].pooled(groups[1])
            (_, now), (overall, then) = whole.ratio(0, per), whole.ratio(covariate, per_covariate)
            slope = now @ whole.products @ then / (then @ whole.products @ then) if whole.variance(then) else 0.0
            befores = (group.ratio(covariate, per_covariate) for group in groups)
            ratios = [
                (value - float(slope) * (before - overall), gradient - slope * its_gradient)
                for (value, gradient), (before, its_gradient) in zip(ratios, befores, strict=True)
            ]
        return [
            (value, group.variance(gradient) / group.n) for group, (value, gradient) in zip(groups, ratios, strict=True)
        ]

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(2)
        values, errors = map(list, zip(*self._adjusted(sample), strict=True))
        sizes = list(map(len, sample.ys))
        if not any(errors):
            raise Undefined("the values do not vary within either group")
        difference = Contrast(values[0] - values[1], *_welch(errors, sizes))
        effect = _relative_change(values, errors, sizes, question)
        return wald_finding(RATIO_DIFFERENCE if self.per else MEAN_DIFFERENCE, difference, effect, question)._replace(
            details={"values": list(values), "metric": " per ".join(filter(None, [sample.outcome, self.per]))},
            reason=None if effect.ci or not question.intervals else "a relative change needs two positive values",
        )


def _relative_change(values: list[float], errors: list[float], sizes: list[int], question: Question) -> Estimate:
    if min(values) <= 0:
        return question.estimate(RELATIVE_CHANGE, values[0] / values[1] - 1 if values[1] > 0 else math.nan, None)
    on_logs = _welch([error / value**2 for error, value in zip(errors, values, strict=True)], sizes)
    interval = transformed(wald(math.log(values[0] / values[1]), *on_logs), np.expm1)
    return question.estimate(RELATIVE_CHANGE, values[0] / values[1] - 1, interval)
