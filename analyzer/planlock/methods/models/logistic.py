"""Logistic regression, on statsmodels."""

import math
from typing import Any, Literal

import numpy as np
import scipy

from planlock.core.fields import BINARY
from planlock.core.results import Statistic
from planlock.methods.base import Finding
from planlock.methods.models.findings import coefficient_finding, wald_statistic
from planlock.methods.models.terms import Model, orthonormal
from planlock.methods.tables import chi_square_finding
from planlock.stats.distributions import normal_tails, transformed, wald
from planlock.stats.inputs import Array, Question, Sample, Undefined


def _separated(basis: Array, y: Array) -> bool:
    """Whether some direction puts no outcome on its wrong side and some on their right one."""
    signed = np.unique(basis * (2 * y - 1)[:, None], axis=0)
    best = scipy.optimize.linprog(-signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(len(signed)), bounds=(-1, 1))
    return bool(best.success and -best.fun > 1e-5)


def _maximise(basis: Array, y: Array, offset: Array | None = None) -> Any:
    from statsmodels.discrete.discrete_model import Logit

    try:
        fit = Logit(y, basis, offset=offset, check_rank=False).fit(disp=False, maxiter=60, tol=1e-10)
    except np.linalg.LinAlgError:
        fit = None
    converged = fit is not None and np.abs(fit.model.score(fit.params)).max() < 1e-8 * len(y)
    if (not (converged and fit.mle_retvals["converged"]) or np.abs(basis @ fit.params).max() > 20) and _separated(
        basis, y
    ):
        raise Undefined("the predictors separate the outcomes, so no finite estimate exists")
    if not converged:
        raise Undefined("the fit did not converge")
    return fit


class LogisticModel(Model):
    """Do the odds of the outcome depend on a term, given the other `predictors`? `method` picks the test. Gives the
    log odds ratio and the odds ratio with Wald intervals; a factor of several levels gets a joint chi-square and
    Cohen's w."""

    name: str = "logistic_model"
    method: Literal["wald", "likelihood_ratio", "score"] = "wald"
    label = "logistic model"
    null = "the log odds ratio of {term} in the model of {outcome} is {null}"
    outcome_types = BINARY
    iterative = True

    def method_name(self) -> str:
        return f"{self.label} ({self.method.replace('_', '-').replace('wald', 'Wald')} test)"

    def compute(self, sample: Sample, question: Question) -> Finding:
        y = sample.groups[0].y
        if "fit" not in sample.shared:
            design = self.design_matrix(sample)
            if y.min() == y.max():
                raise Undefined("every outcome is the same")
            basis, back = orthonormal(design.x)
            basis, back = basis * math.sqrt(len(y)), back * math.sqrt(len(y))
            sample.shared["fit"] = design, basis, back, _maximise(basis, y)
        design, basis, back, fit = sample.shared["fit"]
        span = self.tested_span(sample, design)
        values, covariance = back[span] @ fit.params, back[span] @ fit.cov_params() @ back[span].T

        def chi_square(null: float) -> float:
            if self.method == "wald":
                return wald_statistic(values - null, covariance)
            others = orthonormal(np.delete(design.x, span, axis=1))[0] * math.sqrt(len(y))
            offset = null * (design.x[:, span[0]] - design.x[:, span[0]].mean())
            restricted = _maximise(others, y, offset)
            if self.method == "likelihood_ratio":
                return max(0.0, 2 * float(fit.llf - restricted.llf))
            fitted = scipy.special.expit(others @ restricted.params + offset)
            return wald_statistic(basis.T @ (y - fitted), basis.T * (fitted * (1 - fitted)) @ basis)

        if len(span) > 1:
            return chi_square_finding("cohen_w", chi_square(0.0), len(span), len(y), question)
        value, se = values.item(), math.sqrt(covariance.item())
        ratio = question.estimate("odds_ratio", np.exp(value), transformed(wald(value, se), np.exp))
        found = coefficient_finding("log_odds_ratio", value, se, math.inf, ratio, question)
        roots = {
            null: math.copysign(math.sqrt(chi_square(null)), value - null)
            for null in question.margin or [question.null]
        }
        found.statistic = Statistic(name="z", value=roots[float(question.tested_null(value))])
        found.p = question.p(lambda null: normal_tails(roots[null]))
        return found
