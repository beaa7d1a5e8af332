"""Regression of binary outcomes, counts and ordered levels."""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar, Literal

import numpy as np

from planlock.core.fields import BINARY, Text, Types, added
from planlock.core.quantities import COHEN_W
from planlock.fitting.fit import Fit
from planlock.fitting.generalised import generalised
from planlock.fitting.ordinal import ordinal
from planlock.methods.base import Finding, Naming, Objection
from planlock.methods.capabilities import Standardises
from planlock.methods.designs import Process, Response, Setting
from planlock.methods.models import links, ratios
from planlock.methods.models.regression import Regression, cluster_objections
from planlock.methods.proportions import METHODS
from planlock.stats.question import Question
from planlock.stats.sample import Array, Sample, Undefined


class RatioModel(Regression):
    """A model whose coefficients are log ratios, with z for one and chi-square for several."""

    iterative = True

    @property
    def tested_by(self) -> ratios.Method:
        return "wald"

    def single(self, fit: Fit, weights: Array, sample: Sample, question: Question) -> Finding:
        return ratios.ratio_finding(self.link, fit, weights, question, self.tested_by)

    def joint(self, fit: Fit, contrasts: Array, sample: Sample, question: Question) -> Finding:
        return ratios.joint_finding(fit, contrasts, question, self.tested_by)


class GeneralisedModel(RatioModel, Standardises):
    method: ratios.Method = "wald"

    @property
    def tested_by(self) -> ratios.Method:
        return self.method

    def objections(self, setting: Setting) -> Iterator[Objection]:
        yield from super().objections(setting)
        if setting.response and self.method != "wald":
            yield "test.method", "scale: response takes its errors from the delta method. Write method: wald."


class LogisticModel(GeneralisedModel):
    """Do the odds of the outcome depend on a term, given the other `predictors`? `method` picks the test, and the
    interval that inverts it: the profile interval for `likelihood_ratio`. `se: hc0` gives robust errors, and `cluster`
    those times G / (G - 1) for the hypothesis's G clusters; both use z, which needs some 40 clusters. Gives the log
    odds ratio and the odds ratio; a factor of several levels gets a joint chi-square and Cohen's w.

    Source: McCullagh and Nelder (1989). In R, `glm`."""

    name: str = "logistic_model"
    se: Literal["classical", "hc0", "cluster"] = added("classical")
    label = "logistic model"
    gives = (*links.LOGIT.quantities, COHEN_W)
    honours = "null_value", "cluster"
    outcome_types = BINARY

    @property
    def link(self) -> links.Link:
        return links.LOGIT

    def method_name(self, question: Question) -> str:
        errors = {"hc0": " with HC0 errors", "cluster": " with clustered errors"}.get(self.se, "")
        return f"{self.label}{errors} ({METHODS[self.method]} test)"

    def objections(self, setting: Setting) -> Iterator[Objection]:
        yield from super().objections(setting)
        yield from cluster_objections(self.se, setting, clustered=self.se == "cluster")
        if self.se != "classical" and self.method != "wald":
            yield "test.method", f"Only Wald's test can use se: {self.se}. Write method: wald."

    def fit(self, sample: Sample, question: Question) -> Fit:
        [group] = sample.groups
        solved = generalised(self.coding(sample), group.columns, group.y, "binomial")
        return solved.fit if self.se == "classical" else solved.robust(group.cluster)


class CountModel(GeneralisedModel):
    """Does the rate of a count depend on a term, given the other `predictors`? `exposure` is the time or size over
    which each was counted; marginal means are for one unit of it. `family: poisson` holds only where counts vary no
    more than their mean, so the default is `negative_binomial`, whose errors and tests take theta as known. Gives the
    log rate ratio and the rate ratio; a factor of several levels gets a joint chi-square and Cohen's w.

    Source: Venables and Ripley (2002). In R, `MASS::glm.nb`."""

    name: str = "count_model"
    family: Literal["negative_binomial", "poisson"] = "negative_binomial"
    exposure: Text | None = None
    label = "count model"
    gives = (*links.LOG.quantities, COHEN_W)
    outcome_types: ClassVar[Types] = ("number",)

    @property
    def link(self) -> links.Link:
        return links.LOG

    def method_name(self, question: Question) -> str:
        return f"{'Poisson' if self.family == 'poisson' else 'negative binomial'} model ({METHODS[self.method]} test)"

    def particulars(self, name: Naming) -> str:
        return super().particulars(name) + (f", and {name(self.exposure)} as the exposure" if self.exposure else "")

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        yield from super().needs()
        if self.exposure:
            yield "exposure", self.exposure, ("number",)

    def process(self) -> Process:
        response = Response.COUNT if self.family == "poisson" else Response.OVERDISPERSED_COUNT
        return replace(super().process(), response=response, extent=self.exposure)

    def fit(self, sample: Sample, question: Question) -> Fit:
        [group], coding = sample.groups, self.coding(sample)
        exposure = group.columns[self.exposure] if self.exposure else np.ones(len(group.y))
        if (exposure <= 0).any():
            raise Undefined(f"some rows have no positive {self.exposure}")
        return generalised(coding, group.columns, group.y, self.family, np.log(exposure)).fit


class OrdinalModel(RatioModel):
    """Do the odds of a higher level depend on a term, given the other `predictors`? The proportional odds model,
    of a category in its declared order or of a number with at most 30 values. Gives the log odds
    ratio, which is positive for higher levels, and the odds ratio; a factor of several levels gets a joint chi-square
    and Cohen's w.

    Source: McCullagh (1980). In R, `ordinal::clm`."""

    name: str = "ordinal_model"
    label = "proportional odds model (Wald test)"
    gives = (*links.CUMULATIVE_LOGIT.quantities, COHEN_W)
    outcome_types: ClassVar[Types] = ("category", "number")

    @property
    def link(self) -> links.Link:
        return links.CUMULATIVE_LOGIT

    def particulars(self, name: Naming) -> str:
        return f"{super().particulars(name)}, for the odds of a higher level"

    def process(self) -> Process:
        return replace(super().process(), response=Response.ORDERED)

    def fit(self, sample: Sample, question: Question) -> Fit:
        [group] = sample.groups
        return ordinal(self.coding(sample), group.columns, group.y)
