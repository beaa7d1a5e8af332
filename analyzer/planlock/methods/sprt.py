"""Wald's sequential probability ratio test."""

import math
from collections.abc import Iterator

import numpy as np

from planlock.core.fields import Probability, Text, Types
from planlock.core.results import Statistic
from planlock.methods.base import ONE_SIDED, Finding, Objection
from planlock.methods.proportions import OneProportion, one_proportion
from planlock.stats.distributions import clopper_pearson
from planlock.stats.inputs import Question, Sample, Setting


class Sprt(OneProportion):
    """Is a proportion `p1` rather than `null_value`, judged as outcomes arrive by `order_by`? Stops at the first
    crossing of m/alpha or `beta`/(1 - alpha); outcomes that arrive together are judged together. Its p holds at any
    stopping time. Gives the proportion at the stop, with a Clopper-Pearson interval that ignores the stopping."""

    name: str = "sprt"
    p1: Probability
    beta: Probability = 0.2
    order_by: Text
    label = "sequential probability ratio test"
    alternatives = ONE_SIDED

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        yield "order_by", self.order_by, ("number", "datetime")

    def particulars(self) -> str:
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

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(1)
        [group] = sample.groups
        order = np.argsort(group.columns[self.order_by], kind="stable")
        judged = np.flatnonzero(np.diff(group.columns[self.order_by][order], append=np.inf)) + 1
        successes = group.y[order].cumsum()[judged - 1]
        win, loss = math.log(self.p1 / question.null), math.log((1 - self.p1) / (1 - question.null))
        path = successes * win + (judged - successes) * loss
        lower, upper = math.log(self.beta / (1 - question.alpha)), math.log(question.family_size / question.alpha)
        crossed = np.flatnonzero((path >= upper) | (path <= lower))
        stop = int(crossed[0]) if len(crossed) else len(path) - 1
        n, decision = int(judged[stop]), "reject" if path[stop] >= upper else "accept" if len(crossed) else "continue"
        interval = clopper_pearson(int(successes[stop]), n)
        return Finding(
            *one_proportion(successes[stop] / n, interval, question),
            Statistic(name="log_likelihood_ratio", value=path[stop]),
            math.exp(-max(0.0, path[: stop + 1].max())),
            bound=question.bound(interval),
            details={"decision": decision, "stopped_at": n if len(crossed) else None, "boundaries": [lower, upper]},
            n=(n,),
            unfinished=decision == "continue",
            path=(judged[: stop + 1], path[: stop + 1]),
        )
