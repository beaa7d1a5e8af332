"""The change in a mean or a ratio of means, as A/B tests report it."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from planlock.core.fields import NUMERIC, Text, Types
from planlock.core.quantities import MEAN_DIFFERENCE, Kind, Quantity
from planlock.core.results import Estimate
from planlock.fitting.fit import Contrast
from planlock.methods.base import ALL_ALTERNATIVES, Finding, Objection, Test
from planlock.methods.designs import Design, Process, Setting
from planlock.methods.models.findings import wald_finding
from planlock.stats.distributions import satterthwaite, transformed, wald
from planlock.stats.numeric import magnitude, moments
from planlock.stats.question import Question
from planlock.stats.sample import Array, Sample, Undefined

RATIO_DIFFERENCE = replace(
    MEAN_DIFFERENCE, name="ratio_difference", words="difference in ratios", in_units=False, subject="{metric}"
)
RELATIVE_CHANGE = Quantity("relative_change", "relative change", Kind.COEFFICIENT, share=True)


class _Linearised(NamedTuple):
    value: float
    terms: Array  # one for each unit, which vary as the value does


def _ratio(numerator: Array, denominator: Array | None) -> _Linearised:
    """By the delta method (Deng et al. 2018)."""
    if denominator is None:
        return _Linearised(float(numerator.mean()), numerator)
    if not (per_unit := float(denominator.mean())):
        raise Undefined("a ratio's denominator adds up to 0")
    value = float(numerator.mean()) / per_unit
    return _Linearised(value, (numerator - value * denominator) / per_unit)


def _welch(errors: Sequence[float], sizes: Sequence[int]) -> tuple[float, float]:
    """The standard error of a difference, and its degrees of freedom, from the squared errors of its parts."""
    return math.sqrt(sum(errors)), satterthwaite([(error, n - 1) for error, n in zip(errors, sizes, strict=True)])


class Lift(Test):
    """Does a mean, or with `per` a ratio of means such as spend for each visit, differ between two groups? `covariate`
    and `per_covariate` are the same columns from before the experiment, which narrow the interval (CUPED; Deng et al.
    2013). Gives the difference with Welch's t, and the relative change of the first group over the second, with its
    interval from the logarithm."""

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

    def particulars(self) -> str:
        before = " per ".join(filter(None, [self.covariate, self.per_covariate]))
        return f"{before} from before the experiment, to adjust each group's value (CUPED)" if before else ""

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

    def _adjusted(self, sample: Sample) -> list[_Linearised]:
        """Each group's value, had its covariate been that of both groups together."""

        def ratios(numerators: Sequence[Array], per: str | None) -> list[_Linearised]:
            denominators = [group.columns[per] for group in sample.groups] if per else []
            whole = _ratio(np.concatenate(numerators), np.concatenate(denominators) if per else None)
            return [whole, *itertools.starmap(_ratio, itertools.zip_longest(numerators, denominators))]

        outcome, *outcomes = ratios(sample.ys, self.per)
        if not self.covariate:
            return outcomes
        before, *befores = ratios([group.columns[self.covariate] for group in sample.groups], self.per_covariate)
        mean, variance = moments(before.terms)
        slope = float((before.terms - mean) @ outcome.terms) / (len(before.terms) - 1) / variance if variance else 0.0
        return [
            _Linearised(now.value - slope * (then.value - before.value), now.terms - slope * then.terms)
            for now, then in zip(outcomes, befores, strict=True)
        ]

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(2)
        groups, sizes = self._adjusted(sample), list(map(len, sample.ys))
        values = [group.value for group in groups]
        size = max(magnitude(*(group.terms for group in groups)), *map(abs, values))
        errors = [moments(group.terms, size)[1] / n for group, n in zip(groups, sizes, strict=True)]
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
