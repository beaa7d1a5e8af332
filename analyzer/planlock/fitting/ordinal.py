"""The proportional odds model. statsmodels takes its derivatives by differences, which is slow."""

from collections.abc import Mapping

import numpy as np
import scipy

from planlock.fitting import separation
from planlock.fitting.coding import Coding, standard_basis
from planlock.fitting.fit import NO_CONVERGENCE, Fit, without_intercept
from planlock.stats.sample import Array, Undefined

MOST_LEVELS = 30
LEAST_CHANCE = (
    1e-100  # of a row, where a step has crossed two thresholds: the loss stays finite, and the step is undone
)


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
    likelihood = _Likelihood(x, rank)
    start = np.append(np.zeros(x.shape[1]), scipy.special.logit(np.bincount(rank).cumsum()[:-1] / len(rank)))
    options = {"gtol": 1e-10 * len(rank), "maxiter": 200}
    best = scipy.optimize.minimize(
        likelihood.loss, start, method="trust-exact", jac=True, hess=likelihood.information, options=options
    ).x
    information = likelihood.information(best)
    if not (np.abs(likelihood.loss(best)[1]).max() < 1e-6 * len(rank) and np.linalg.eigvalsh(information)[0] > 0):
        return None
    return best, np.linalg.inv(information)


class _Likelihood:
    """A row's chance is that of lying below the threshold above it, less that of lying below the one below."""

    def __init__(self, x: Array, rank: Array) -> None:
        self.top, self.bottom = rank == rank.max(), rank == 0
        thresholds = np.eye(rank.max() + 1, rank.max())  # the last row stands for no threshold
        self.upper, self.lower = np.hstack([-x, thresholds[rank]]), np.hstack([-x, thresholds[rank - 1]])

    def _at(self, parameters: Array) -> tuple[Array, Array, Array, Array]:
        """The chances below either threshold, each row's own, and the gradient of its logarithm."""
        high = np.where(self.top, 1, scipy.special.expit(self.upper @ parameters))
        low = np.where(self.bottom, 0, scipy.special.expit(self.lower @ parameters))
        chance = np.maximum(high - low, LEAST_CHANCE)
        scores = self.upper * (high * (1 - high) / chance)[:, None] - self.lower * (low * (1 - low) / chance)[:, None]
        return high, low, chance, scores

    def loss(self, parameters: Array) -> tuple[float, Array]:
        """Minus the log likelihood, with its gradient."""
        _, _, chance, scores = self._at(parameters)
        return -float(np.log(chance).sum()), -scores.sum(axis=0)

    def information(self, parameters: Array) -> Array:
        high, low, chance, scores = self._at(parameters)
        above, below = (share * (1 - share) * (1 - 2 * share) / chance for share in (high, low))
        return np.asarray(scores.T @ scores - (self.upper.T * above) @ self.upper + (self.lower.T * below) @ self.lower)


def _gains(x: Array, rank: Array) -> Array:
    """A row gains as the threshold above it rises, and as the one below it falls."""
    thresholds = np.eye(rank.max())
    below_top, above_bottom = rank < rank.max(), rank > 0
    upper = np.hstack([-x[below_top], thresholds[rank[below_top]]])
    lower = np.hstack([x[above_bottom], -thresholds[rank[above_bottom] - 1]])
    return np.vstack([upper, lower])
