"""Logistic regression."""

import math
from collections.abc import Callable
from functools import cache
from typing import Literal

import numpy as np
import scipy

from planlock.core.fields import BINARY
from planlock.core.quantities import COHEN_W, LOG_ODDS_RATIO, ODDS_RATIO
from planlock.core.results import Statistic
from planlock.fitting.fit import Contrast, Fit
from planlock.fitting.logistic import logistic
from planlock.methods.base import Finding
from planlock.methods.models.base import Model
from planlock.methods.proportions import METHODS
from planlock.methods.tables import chi_square_finding
from planlock.stats.distributions import normal_tails, transformed, wald, z_critical
from planlock.stats.question import Interval, Question
from planlock.stats.sample import Array, Sample, Undefined


class LogisticModel(Model):
    """Do the odds of the outcome depend on a term, given the other `predictors`? `method` picks the test, and the
    interval that inverts it: the profile interval for `likelihood_ratio`. Gives the log odds ratio and the odds ratio;
    a factor of several levels gets a joint chi-square and Cohen's w."""

    name: str = "logistic_model"
    method: Literal["wald", "likelihood_ratio", "score"] = "wald"
    label = "logistic model"
    null = "the log odds ratio of {term} in the model of {outcome} is {null}"
    gives = LOG_ODDS_RATIO, ODDS_RATIO, COHEN_W
    outcome_types = BINARY
    iterative = True

    def method_name(self, question: Question) -> str:
        return f"{self.label} ({METHODS[self.method]} test)"

    def fit(self, sample: Sample, question: Question) -> Fit:
        [group] = sample.groups
        return logistic(self.coding(sample), group.columns, group.y)

    def _chi_square(self, fit: Fit, contrasts: Array, null: float) -> float:
        assert fit.likelihood
        return (
            fit.likelihood.score(contrasts, null) if self.method == "score" else fit.likelihood.ratio(contrasts, null)
        )

    def joint(self, fit: Fit, contrasts: Array, sample: Sample, question: Question) -> Finding:
        chi_square = fit.chi_square(contrasts) if self.method == "wald" else self._chi_square(fit, contrasts, 0.0)
        return chi_square_finding(COHEN_W, chi_square, len(contrasts), fit.rows, question)

    def single(self, fit: Fit, weights: Array, sample: Sample, question: Question) -> Finding:
        contrast = fit.contrast(weights)
        value = contrast.value

        def z(null: float) -> float:
            if self.method == "wald":
                return (value - null) / contrast.se
            return math.copysign(math.sqrt(self._chi_square(fit, weights[None], null)), value - null)

        interval = wald(value, contrast.se) if self.method == "wald" else inverted(z, contrast)
        return Finding(
            question.estimate(LOG_ODDS_RATIO, value, interval, contrast.se),
            question.estimate(ODDS_RATIO, np.exp(value), transformed(interval, np.exp)),
            Statistic(name="z", value=z(float(question.tested_null(value)))),
            question.p(lambda null: normal_tails(z(null))),
            bound=question.bound(interval),
        )


def inverted(z: Callable[[float], float], contrast: Contrast) -> Interval:
    """The values that a test does not reject. An end is unbounded where no fit reaches it."""

    def end(side: int, critical: float) -> float:
        def excess(errors: float) -> float:
            return abs(z(contrast.value + side * errors * contrast.se)) - critical

        inside = 0.0
        try:
            for outside in critical * 1.25 ** np.arange(-3, 20):
                if excess(outside) > 0:
                    return contrast.value + side * contrast.se * float(scipy.optimize.brentq(excess, inside, outside))
                inside = outside
        except Undefined:
            pass
        return side * math.inf

    return cache(lambda level: (end(-1, z_critical(level)), end(1, z_critical(level))))
