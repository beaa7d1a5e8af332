"""Whether a likelihood rises without end in some direction, so that no finite estimate exists."""

import numpy as np
import scipy

from planlock.stats.sample import Array, Undefined

SEPARATED = "the predictors separate the outcomes, so no finite estimate exists"


def is_doubtful(covariance: Array, linear: Array) -> bool:
    """Whether a fit on columns of unit size looks as one does that stopped on its way to infinity."""
    return not (np.abs(np.diag(covariance)).max() < 25 and np.ptp(linear) < 10)


def require_overlap(gains: Array) -> None:
    """Each row of `gains` is a direction in which one observation grows likelier (Albert and Anderson 1984)."""
    gains = np.unique(gains, axis=0)
    best = scipy.optimize.linprog(-gains.sum(axis=0), A_ub=-gains, b_ub=np.zeros(len(gains)), bounds=(-1, 1))
    if best.success and -best.fun > 1e-5:
        raise Undefined(SEPARATED)


def gains_of(basis: Array, y: Array, most: Array | float) -> Array:
    """For counts that run from 0 to `most`. One between the ends loses in both directions."""
    return np.vstack([basis[y > 0], -basis[y < most]])
