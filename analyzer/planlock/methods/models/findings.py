"""The findings that every model shares: a test of one coefficient, and a joint test of several."""

import numpy as np
import scipy

from planlock.core.results import Estimate, Statistic
from planlock.methods.base import Finding
from planlock.methods.means import t_or_z
from planlock.stats.distributions import t_tails, variance_share, wald
from planlock.stats.inputs import Array, Question, Undefined


def coefficient_finding(name: str, value: float, se: float, df: float, effect: Estimate, question: Question) -> Finding:
    interval = wald(value, se, df)
    return Finding(
        question.estimate(name, value, interval, se),
        effect,
        t_or_z(float((value - question.tested_null(value)) / se), df),
        question.p(lambda null: t_tails((value - null) / se, df)),
        bound=question.bound(interval),
    )


def wald_statistic(coefficients: Array, covariance: Array) -> float:
    errors = np.sqrt(np.diag(covariance))
    correlations = covariance / np.outer(errors, errors)
    if not np.isfinite(correlations).all() or np.linalg.eigvalsh(correlations)[0] < 1e-12:
        raise Undefined("the term's covariance is singular, as with fewer clusters than coefficients")
    return float(coefficients / errors @ np.linalg.solve(correlations, coefficients / errors))


def eta_squared(
    f: float, df: float, error_df: float, question: Question, name: str = "partial_eta_squared"
) -> Estimate:
    return question.estimate(name, f * df / (f * df + error_df), variance_share(f, df, error_df))


def f_finding(f: float, df: float, error_df: float, size: Estimate) -> Finding:
    return Finding(size, size, Statistic(name="F", value=f, df=(df, error_df)), scipy.special.fdtrc(df, error_df, f))
