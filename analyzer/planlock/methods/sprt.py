"""Wald's sequential probability ratio test."""

import math
from collections.abc import Iterator

import numpy as np

from planlock.core.details import Details
from planlock.core.fields import Probability, Text, Types
from planlock.core.results import Statistic
from planlock.methods.base import ONE_SIDED, Finding, Naming, Objection
from planlock.methods.capabilities import (
    Sequential,
)
from planlock.methods.designs import Setting
from planlock.methods.proportions import OneProportion, one_proportion
from planlock.stats.distributions import clopper_pearson
from planlock.stats.question import Question
from planlock.stats.sample import Array, Sample


class Sprt(OneProportion, Sequential):
    """Is a proportion `p1` rather than `null_value`, judged as outcomes arrive by `order_by`? Stops at the first
    crossing of m/alpha or `beta`/(1 - alpha); outcomes that arrive together are judged together. Its p holds at any
    stopping time. Gives the proportion at the stop, with a Clopper-Pearson interval that ignores the stopping.

    Source: Wald (1945)."""

    name: str = "sprt"
    p1: Probability
    beta: Probability = 0.2
    order_by: Text
    label = "sequential probability ratio test"
    alternatives = ONE_SIDED

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        yield "order_by", self.order_by, ("number", "datetime")

    def particulars(self, name: Naming) -> str:
        return f"the alternative proportion {self.p1:g} and a type II error rate of {self.beta:g}"

    def arrival_column(self) -> str:
        return self.order_by

    def objections(self, setting: Setting) -> Iterator[Objection]:
        yield from super().objections(setting)
        above = setting.alternative == "greater"
        if self.p1 == setting.null or (self.p1 > setting.null) != above:
            side = "above" if above else "below"
            yield (
                "test.p1",
                f"With alternative: {setting.alternative}, p1 must lie {side} null_value ({setting.null:g}).",
            )

    def _tallies(self, sample: Sample) -> tuple[Array, Array]:
        """The units and the successes so far, after each arrival."""
        [group] = sample.groups
        order = np.argsort(group.columns[self.order_by], kind="stable")
        units = np.flatnonzero(np.diff(group.columns[self.order_by][order], append=np.inf)) + 1
        return units, group.y[order].cumsum()[units - 1]

    def path(self, sample: Sample, null: float) -> tuple[Array, Array]:
        units, successes = self._tallies(sample)
        win, loss = math.log(self.p1 / null), math.log((1 - self.p1) / (1 - null))
        return units, successes * win + (units - successes) * loss

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(1)
        units, path = self.path(sample, question.null)
        lower, upper = math.log(self.beta / (1 - question.alpha)), math.log(question.family_size / question.alpha)
        crossed = np.flatnonzero((path >= upper) | (path <= lower))
        stop = int(crossed[0]) if len(crossed) else len(path) - 1
        n, successes = int(units[stop]), int(self._tallies(sample)[1][stop])
        details: Details = {"decision": "continue", "stopped_at": None, "boundaries": [lower, upper]}
        if len(crossed):
            details |= {"decision": "reject" if path[stop] >= upper else "accept", "stopped_at": n}
        interval = clopper_pearson(successes, n)
        return Finding(
            *one_proportion(successes / n, interval, question),
            Statistic(name="log_likelihood_ratio", value=path[stop]),
            math.exp(-max(0.0, path[: stop + 1].max())),
            bound=question.bound(interval),
            details=details,
            n=(n,),
            unfinished=not len(crossed),
        )
