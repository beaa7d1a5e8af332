"""Logistic, Poisson and negative binomial regression, on statsmodels."""

import contextlib
import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import scipy

from planlock.fitting import separation
from planlock.fitting.coding import Coding, Factor, standard_basis
from planlock.fitting.fit import NO_CONVERGENCE, Fit, FixedDegrees, wald_statistic
from planlock.fitting.sandwich import numbered
from planlock.stats.resampling.blocks import sum_by
from planlock.stats.sample import Array, Undefined

Family = Literal["binomial", "poisson", "negative_binomial"]
LOG_DISPERSIONS = -14.0, 9.0  # of 1 / theta; the first is as good as Poisson's model


def require_counts(y: Array, most: Array | float = math.inf) -> None:
    if (y % 1).any() or (y < 0).any():
        raise Undefined("the outcome is not a count: some values are negative, or not whole")
    if (y > most).any():
        raise Undefined("some rows have more successes than trials")
    if not y.any() or (y == most).all():
        raise Undefined("every outcome is the same")


@dataclass(frozen=True)
class Generalised:
    """The likeliest fit on a basis of the design, and the tests and errors that follow from it."""

    coding: Coding
    basis: Array
    to_coefficients: Array
    best: Any  # statsmodels' result

    @property
    def fit(self) -> Fit:
        return replace(self._with_covariance(self._bread()), likelihood=self)

    def robust(self, cluster: Array | None) -> Fit:
        """HC0, and for G clusters that times G / (G - 1)."""
        scores = self.best.model.score_obs(self.best.params)
        if cluster is not None:
            index, count = numbered(cluster)
            scores = sum_by(index, scores, count) * math.sqrt(count / (count - 1))
        influence = scores @ self._bread()
        return self._with_covariance(influence.T @ influence)

    def ratio(self, contrasts: Array, value: float) -> float:
        return max(0.0, 2 * float(self.best.llf - self.best.model.loglike(self._held(contrasts, value))))

    def score(self, contrasts: Array, value: float) -> float:
        held, model = self._held(contrasts, value), self.best.model
        return wald_statistic(model.score(held), -model.hessian(held, observed=False))

    def _bread(self) -> Array:
        return np.linalg.inv(-self.best.model.hessian(self.best.params, observed=False))

    def _with_covariance(self, covariance: Array) -> Fit:
        covariance = self.to_coefficients @ covariance @ self.to_coefficients.T
        return Fit(self.coding, self.to_coefficients @ self.best.params, covariance, FixedDegrees(), len(self.basis))

    def _held(self, contrasts: Array, value: float) -> Array:
        """The basis's coefficients in the likeliest fit in which the contrasts have this value."""
        held, model = contrasts @ self.to_coefficients, self.best.model
        covariance = self._bread() @ held.T
        start = self.best.params + covariance @ np.linalg.solve(held @ covariance, value - held @ self.best.params)
        free = np.linalg.svd(held)[2][len(held) :].T
        rest = _maximised(self.basis @ free, model.endog, model.family, model.offset + self.basis @ start)
        if rest is None:
            raise Undefined(NO_CONVERGENCE)
        return np.asarray(start + free @ rest.params)


def generalised(
    coding: Coding, columns: Mapping[str, Array], y: Array, family: Family, offset: Array | None = None
) -> Generalised:
    from statsmodels.genmod import families

    most = 1 if family == "binomial" else math.inf
    require_counts(y, most)
    basis, to_coefficients = standard_basis(coding.matrix(columns, len(y)))
    offset = np.zeros(len(y)) if offset is None else offset
    best = _maximised(basis, y, families.Binomial() if family == "binomial" else families.Poisson(), offset)
    if best is None or separation.is_doubtful(
        np.linalg.pinv(np.nan_to_num(-best.model.hessian(best.params))), basis @ best.params
    ):
        separation.require_overlap(separation.gains_of(basis, y, most))
    if best is not None and family == "negative_binomial":
        best = _overdispersed(best)
    if best is None:
        raise Undefined(NO_CONVERGENCE)
    return Generalised(coding, basis, to_coefficients, best)


def contests(players: Sequence[str], first: Array, second: Array, y: Array) -> Generalised:
    """The log odds that the first wins are its strength less the second's. A tie is half a win."""
    from statsmodels.genmod import families

    player = Factor.of("player", np.concatenate([first, second]), players)
    basis = player.coded(first) - player.coded(second)
    if (best := _maximised(basis, y, families.Binomial(), np.zeros(len(y)))) is None:
        raise Undefined(NO_CONVERGENCE)
    return Generalised(Coding([("player",)], {"player": player}), basis, np.eye(player.width + 1)[:, 1:], best)


def _overdispersed(poisson: Any) -> Any:
    """At the likeliest theta. Counts that vary less than Poisson's have that model as their limit."""
    from statsmodels.genmod import families

    model = poisson.model
    if np.square(model.endog - poisson.mu).sum() <= model.endog.sum():
        return poisson

    def at(log_dispersion: float) -> Any:
        family = families.NegativeBinomial(alpha=math.exp(log_dispersion))
        return _maximised(model.exog, model.endog, family, model.offset, poisson.params)

    def loss(log_dispersion: float) -> float:
        found = at(log_dispersion)
        return math.inf if found is None else -float(found.llf)

    return at(scipy.optimize.minimize_scalar(loss, bounds=LOG_DISPERSIONS, options={"xatol": 1e-6}).x)


def _maximised(basis: Array, y: Array, family: Any, offset: Array, near: Array | None = None) -> Any:
    """None where no method reaches a stationary point."""
    from statsmodels.genmod.generalized_linear_model import GLM
    from statsmodels.tools.sm_exceptions import ModelWarning

    model, zeros = GLM(y, basis, family, offset=offset, hasconst=False), np.zeros(basis.shape[1])

    def reweighted(start: Array | None) -> Any:
        return model.fit(start, 100, tol=1e-11, tol_criterion="params", wls_method="qr")

    # Newton's steps are the quickest, and overshoot far from the optimum.
    attempts: list[Callable[[], Any]] = [
        lambda: model.fit(zeros if near is None else near, 25, "newton", tol=1e-10, max_start_irls=0, disp=False),
        lambda: reweighted(None),
        lambda: reweighted(model.fit(zeros, 500, "bfgs", max_start_irls=0, disp=False).params),
    ]
    with warnings.catch_warnings(category=ModelWarning, action="ignore"):  # the score decides
        for attempt in attempts:
            with contextlib.suppress(np.linalg.LinAlgError, ValueError):
                if _is_stationary(best := attempt()):
                    return best
    return None


def _is_stationary(found: Any) -> bool:
    model = found.model
    return bool(np.abs(model.score(found.params)).max() < 1e-8 * (len(model.endog) + model.endog.sum()))
