"""Times to an event, some of them cut short."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np

from planlock.core.fields import BINARY, Text, Types
from planlock.core.quantities import COHEN_W
from planlock.core.results import Statistic
from planlock.fitting.coding import Coding
from planlock.fitting.cox import cox
from planlock.fitting.fit import Fit
from planlock.methods.base import Finding, Naming, Objection, Test
from planlock.methods.capabilities import Monitored
from planlock.methods.designs import Design, Process, Response, Setting
from planlock.methods.models import links
from planlock.methods.models.generalised import RatioModel
from planlock.methods.models.ratios import ratio_finding
from planlock.methods.models.regression import cluster_objections
from planlock.stats import survival
from planlock.stats.distributions import normal_tails
from planlock.stats.question import Question
from planlock.stats.sample import Array, Sample, Undefined

TIME: Types = ("number",)


class CoxModel(RatioModel):
    """Does the hazard depend on a term, given the other `predictors`? The outcome is the time, and `event` is 1 where
    it ended in the event and 0 where it was censored. Each of the `strata` has its own baseline. Efron's ties and
    Wald's test; `se: cluster` gives Lin and Wei's (1989) errors. Gives the log hazard ratio, which is positive where
    the event comes sooner, and the hazard ratio; a factor of several levels gets a joint chi-square and Cohen's w.

    Source: Cox (1972). In R, `survival::coxph`."""

    name: str = "cox_model"
    event: Text
    se: Literal["classical", "cluster"] = "classical"
    label = "Cox model"
    gives = (*links.LOG_HAZARD.quantities, COHEN_W)
    honours = "null_value", "cluster", "strata"
    outcome_types = TIME

    @property
    def link(self) -> links.Link:
        return links.LOG_HAZARD

    def method_name(self, question: Question) -> str:
        return f"{self.label}{' with clustered errors' if self.se == 'cluster' else ''} (Wald test)"

    def particulars(self, name: Naming) -> str:
        return f"{super().particulars(name)}, and {name(self.event)} as the event"

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        yield from super().needs()
        yield "event", self.event, BINARY

    def process(self) -> Process:
        return replace(super().process(), response=Response.TIME, event=self.event)

    def objections(self, setting: Setting) -> Iterator[Objection]:
        yield from super().objections(setting)
        yield from cluster_objections(self.se, setting, clustered=self.se == "cluster")
        if self.event in self.variables():
            yield "test.event", "The event cannot predict itself. Remove it from the predictors."

    def fit(self, sample: Sample, question: Question) -> Fit:
        [group], coding = sample.groups, self.coding(sample)
        sets = survival.RiskSets.of(group.y, group.columns[self.event], group.strata)
        return cox(coding, group.columns, sets, group.cluster)

    def infer(self, fit: Fit, sample: Sample, question: Question) -> Finding:
        events = int(sample.groups[0].columns[self.event].sum())
        return super().infer(fit, sample, question).noting({"events": [events]})


class LogRank(Test, Monitored):
    """Does the event come sooner in one of two groups? The outcome is the time, and `event` is 1 where it ended in the
    event and 0 where it was censored. Honours `strata`. Gives Cox's log hazard ratio and hazard ratio, so `less` means
    that the first group lasts longer, and each group's events and Kaplan-Meier median.

    Source: Mantel (1966). In R, `survival::survdiff`."""

    name: str = "log_rank"
    event: Text
    label = "log-rank test"
    null = "the log hazard ratio of {first} against {second} is {null}"
    designs = (Design.TWO,)
    gives = links.LOG_HAZARD_RATIO, links.HAZARD_RATIO
    honours: ClassVar[tuple[str, ...]] = ("strata",)
    outcome_types = TIME
    iterative = True

    def particulars(self, name: Naming) -> str:
        return f"{name(self.event)} as the event, and Cox's model for the hazard ratio"

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        yield "event", self.event, BINARY

    def process(self) -> Process:
        return Process(response=Response.TIME, event=self.event)

    def objections(self, setting: Setting) -> Iterator[Objection]:
        if self.event in setting.by:
            yield "test.event", "The event cannot define the groups too."

    def compute(self, sample: Sample, question: Question) -> Finding:
        sample.require(1)
        events = [group.columns[self.event] for group in sample.groups]
        strata = [group.strata for group in sample.groups if group.strata is not None]
        sets = survival.RiskSets.of(
            np.concatenate(sample.ys), np.concatenate(events), np.concatenate(strata) if strata else None
        )
        in_first = np.repeat([1.0, 0.0], list(map(len, events)))
        z = survival.log_rank(sets, in_first)
        found = _hazard_ratio(sets, in_first, question)._replace(
            statistic=Statistic(name="chi_square", value=z * z, df=(1,)),
            p=question.side(normal_tails(z)),
            sign=math.copysign(1, z),
        )
        medians = list(map(survival.median, sample.ys, events))
        return found.noting({"medians": medians, "events": [int(each.sum()) for each in events]})


def _hazard_ratio(sets: survival.RiskSets, in_first: Array, question: Question) -> Finding:
    columns = {"first": in_first}
    try:
        fit = cox(Coding.of([("first",)], columns, {}), columns, sets)
    except Undefined:
        estimate, effect = (question.estimate(quantity, math.nan, None) for quantity in LogRank.gives)
        return Finding(estimate, effect, None, 1.0, reason="one group had no event while the other was at risk")
    return ratio_finding(links.LOG_HAZARD, fit, np.array([0.0, 1.0]), question)
