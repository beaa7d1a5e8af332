"""The proportional odds model, on statsmodels."""

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from planlock.fitting import separation
from planlock.fitting.coding import Coding, standard_basis
from planlock.fitting.fit import NO_CONVERGENCE, Fit, without_intercept
from planlock.stats.sample import Array, Undefined

MOST_LEVELS = 30  # the curvature is taken by differences, at a cost that grows with their square


def ordinal(coding: Coding, columns: Mapping[str, Array], y: Array) -> Fit:
    levels, rank = np.unique(y, return_inverse=True)
    if len(levels) < 2:
        raise Undefined("every outcome is the same")
    if len(levels) > MOST_LEVELS:
        raise Undefined(f"the outcome has {len(levels):,} values, past the limit of {MOST_LEVELS} ordered levels")
    basis, to_coefficients = standard_basis(coding.matrix(columns, len(y)))
    x, slopes = basis[:, 1:], slice(0, basis.shape[1] - 1)
    found = _maximised(x, rank)
    if found is None or separation.is_doubtful(found[1][slopes, slopes], x @ found[0][slopes]):
        separation.require_overlap(_gains(x, rank))
    if found is None:
        raise Undefined(NO_CONVERGENCE)
    return without_intercept(coding, to_coefficients, found[0][slopes], found[1][slopes, slopes], len(y))


def _maximised(x: Array, rank: Array) -> tuple[Array, Array] | None:
    """The slopes and then the thresholds, with their covariance."""
    from statsmodels.miscmodels.ordinal_model import OrderedModel
    from statsmodels.tools.sm_exceptions import ModelWarning

    model: Any = OrderedModel(rank, x, distr="logit")
    with warnings.catch_warnings(category=ModelWarning, action="ignore"):  # the score below decides
        best = model.fit(method="bfgs", gtol=1e-8, maxiter=500, disp=False, skip_hessian=True).params
    information = -model.hessian(best)
    if not (np.abs(model.score(best)).max() < 1e-6 * len(rank) and np.linalg.eigvalsh(information)[0] > 0):
        return None
    return best, np.linalg.inv(information)


def _gains(x: Array, rank: Array) -> Array:
    """A row gains as the threshold above it rises, and as the one below it falls."""
    thresholds = np.eye(rank.max())
    below_top, above_bottom = rank < rank.max(), rank > 0
    upper = np.hstack([-x[below_top], thresholds[rank[below_top]]])
    lower = np.hstack([x[above_bottom], -thresholds[rank[above_bottom] - 1]])
    return np.vstack([upper, lower])
