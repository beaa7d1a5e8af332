"""Logistic regression, on statsmodels."""

import math
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from planlock.fitting.coding import Coding, orthonormal
from planlock.fitting.fit import Fit, FixedDegrees, wald_statistic
from planlock.stats.sample import Array, Undefined


def logistic(coding: Coding, columns: Mapping[str, Array], y: Array) -> Fit:
    if y.min() == y.max():
        raise Undefined("every outcome is the same")
    basis, to_coefficients = orthonormal(coding.matrix(columns, len(y)))
    basis, to_coefficients = basis * math.sqrt(len(y)), to_coefficients * math.sqrt(len(y))
    best = _maximised(basis, y)
    covariance = to_coefficients @ best.cov_params() @ to_coefficients.T
    likelihood = _Likelihood(basis, to_coefficients, y, best)
    return Fit(coding, to_coefficients @ best.params, covariance, FixedDegrees(), len(y), likelihood=likelihood)


def _separated(basis: Array, y: Array) -> bool:
    """Whether some direction puts no outcome on its wrong side and some on their right one."""
    signed = np.unique(basis * (2 * y - 1)[:, None], axis=0)
    best = scipy.optimize.linprog(-signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(len(signed)), bounds=(-1, 1))
    return bool(best.success and -best.fun > 1e-5)


def _maximised(basis: Array, y: Array, offset: Array | None = None) -> Any:
    from statsmodels.discrete.discrete_model import Logit
    from statsmodels.tools.sm_exceptions import ModelWarning

    model = Logit(y, basis, offset=offset, check_rank=False)
    try:
        with warnings.catch_warnings(category=ModelWarning, action="ignore"):  # each is a reason below
            best = model.fit(disp=False, maxiter=60, tol=1e-10)
            if offset is not None and not best.mle_retvals["converged"]:  # far from the optimum, Newton overshoots
                best = model.fit(model.fit(method="bfgs", disp=False, maxiter=500).params, disp=False, tol=1e-10)
    except np.linalg.LinAlgError:
        best = None
    converged = best is not None and np.abs(model.score(best.params)).max() < 1e-8 * len(y)
    doubtful = not (converged and best.mle_retvals["converged"]) or np.abs(basis @ best.params).max() > 20
    if doubtful and _separated(basis, y):
        raise Undefined("the predictors separate the outcomes, so no finite estimate exists")
    if not converged:
        raise Undefined("the fit did not converge")
    return best


@dataclass(frozen=True)
class _Likelihood:
    basis: Array
    to_coefficients: Array
    y: Array
    best: Any

    def ratio(self, contrasts: Array, value: float) -> float:
        signed = (2 * self.y - 1) * self._log_odds_at(contrasts, value)
        return max(0.0, 2 * float(self.best.llf - scipy.special.log_expit(signed).sum()))

    def score(self, contrasts: Array, value: float) -> float:
        fitted = scipy.special.expit(self._log_odds_at(contrasts, value))
        information = self.basis.T * (fitted * (1 - fitted)) @ self.basis
        return wald_statistic(self.basis.T @ (self.y - fitted), information)

    def _log_odds_at(self, contrasts: Array, value: float) -> Array:
        """Of the likeliest fit in which the contrasts have this value."""
        held = contrasts @ self.to_coefficients
        covariance = self.best.cov_params() @ held.T
        start = self.best.params + covariance @ np.linalg.solve(held @ covariance, value - held @ self.best.params)
        free = self.basis @ np.linalg.svd(held)[2][len(held) :].T
        offset = self.basis @ start
        return np.asarray(offset + free @ _maximised(free, self.y, offset).params)
