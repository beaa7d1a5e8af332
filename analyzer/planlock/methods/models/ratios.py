"""The findings of models whose coefficients are the logarithms of ratios."""

import math
from collections.abc import Callable
from functools import cache
from typing import Literal

import numpy as np
import scipy

from planlock.core.quantities import COHEN_W
from planlock.core.results import Statistic
from planlock.fitting.fit import Contrast, Fit
from planlock.methods.base import Finding
from planlock.methods.models.links import Link
from planlock.methods.tables import chi_square_finding
from planlock.stats.distributions import normal_tails, transformed, wald, z_critical
from planlock.stats.question import Interval, Question
from planlock.stats.sample import Array, Undefined

Method = Literal["wald", "likelihood_ratio", "score"]


def _chi_square(fit: Fit, contrasts: Array, null: float, method: Method) -> float:
    assert fit.likelihood
    return fit.likelihood.score(contrasts, null) if method == "score" else fit.likelihood.ratio(contrasts, null)


def joint_finding(fit: Fit, contrasts: Array, question: Question, method: Method = "wald") -> Finding:
    chi_square = fit.chi_square(contrasts) if method == "wald" else _chi_square(fit, contrasts, 0.0, method)
    return chi_square_finding(COHEN_W, chi_square, len(contrasts), fit.rows, question)


def ratio_finding(link: Link, fit: Fit, weights: Array, question: Question, method: Method = "wald") -> Finding:
    assert link.ratio
    contrast = fit.contrast(weights)
    value = contrast.value

    def z(null: float) -> float:
        if method == "wald":
            return (value - null) / contrast.se
        return math.copysign(math.sqrt(_chi_square(fit, weights[None], null, method)), value - null)

    interval = wald(value, contrast.se) if method == "wald" else inverted(z, contrast)
    return Finding(
        question.estimate(link.slope, value, interval, contrast.se),
        question.estimate(link.ratio, np.exp(value), transformed(interval, np.exp)),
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
