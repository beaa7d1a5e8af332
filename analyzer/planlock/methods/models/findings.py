"""The findings that every model shares: of one contrast, and of a joint test of several."""

import scipy

from planlock.core.quantities import PARTIAL_ETA_SQUARED, Quantity
from planlock.core.results import Estimate, Statistic
from planlock.fitting.fit import Contrast, JointTest
from planlock.methods.base import Finding
from planlock.methods.means import t_or_z
from planlock.stats.distributions import t_tails, variance_share, wald
from planlock.stats.question import Question


def wald_finding(quantity: Quantity, contrast: Contrast, effect: Estimate | None, question: Question) -> Finding:
    """Without an `effect`, the estimate is its own."""
    value, se, df = contrast
    interval = wald(value, se, df)
    estimate = question.estimate(quantity, value, interval, se)
    return Finding(
        estimate,
        effect or estimate,
        t_or_z(float((value - question.tested_null(value)) / se), df),
        question.p(lambda null: t_tails((value - null) / se, df)),
        bound=question.bound(interval),
    )


def eta_squared(test: JointTest, question: Question, quantity: Quantity = PARTIAL_ETA_SQUARED) -> Estimate:
    f, df, error_df = test
    return question.estimate(quantity, f * df / (f * df + error_df), variance_share(f, df, error_df))


def f_finding(test: JointTest, size: Estimate) -> Finding:
    f, df, error_df = test
    return Finding(size, size, Statistic(name="F", value=f, df=(df, error_df)), scipy.special.fdtrc(df, error_df, f))
