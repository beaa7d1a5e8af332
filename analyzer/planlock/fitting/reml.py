"""Restricted maximum likelihood for one grouping factor, with Satterthwaite's degrees of freedom.

Satterthwaite's method needs the REML criterion and its curvature, which statsmodels does not expose. With the
criterion at hand on each group's sums of products, scipy finds its optimum at a cost that grows only with the groups.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from planlock.fitting.coding import Coding, orthonormal
from planlock.fitting.fit import Fit, RandomEffects
from planlock.fitting.random_effects import notation
from planlock.stats.numeric import moments
from planlock.stats.resampling.blocks import sum_by
from planlock.stats.sample import Array, Undefined


def _derivative(function: Callable[[Array], Any], at: Array) -> Array:
    """By complex steps, which are free of the cancellation that differences suffer."""
    return np.array([np.imag(function(at + 1e-30j * step)) * 1e30 for step in np.eye(len(at))])


def _curvature(function: Callable[[Array], Any], at: Array) -> Array:
    steps = np.diag(1e-5 * np.maximum(np.abs(at), 0.1))
    rows = np.array([(_derivative(function, at + s) - _derivative(function, at - s)) / (2 * s.sum()) for s in steps])
    return np.asarray((rows + rows.T) / 2)


def _log_determinant(matrices: Array) -> Any:
    sign, size = np.linalg.slogdet(matrices)
    return np.sum(size + np.log(sign))


class RemlFit:
    """`theta` is the Cholesky factor of the random effects' covariance, relative to the residual's."""

    def __init__(self, x: Array, z: Array, y: Array, group: Array) -> None:
        both, count = np.column_stack([x, y]), int(group.max()) + 1
        self.q, self.residual_df = z.shape[1], x.shape[0] - x.shape[1]
        self.zz = np.stack([sum_by(group, z * column[:, None], count) for column in z.T], axis=1)
        self.zb = np.stack([sum_by(group, both * column[:, None], count) for column in z.T], axis=1)
        self.bb = both.T @ both

        theta = self._optimum()
        information, self.coefficients, squares, _ = self._solve(theta)
        self.covariance = squares / self.residual_df * np.linalg.inv(information)
        self.singular = bool(np.abs(np.diag(self._factor(theta))).min() < 1e-4)
        parameters = np.append(theta, np.sqrt(squares / self.residual_df))
        self._slopes = _derivative(lambda at: at[-1] ** 2 * np.linalg.inv(self._solve(at[:-1])[0]), parameters)
        values, vectors = np.linalg.eigh(_curvature(self._deviance, parameters))
        kept = values > 1e-8  # at a boundary some directions are flat
        self._parameter_covariance = 2 * (vectors[:, kept] / values[kept]) @ vectors[:, kept].T

    def single(self, contrast: Array) -> float:
        gradient = contrast @ self._slopes @ contrast
        return float(
            2 * (contrast @ self.covariance @ contrast) ** 2 / (gradient @ self._parameter_covariance @ gradient)
        )

    def joint_df(self, contrasts: Array) -> float:
        """Fai and Cornelius's combination of the degrees of freedom of independent contrasts."""
        directions = np.linalg.eigh(contrasts @ self.covariance @ contrasts.T)[1].T @ contrasts
        each = np.array([self.single(direction) for direction in directions])
        if np.ptp(each) < 1e-6 or each.min() <= 2:
            return float(each.mean()) if np.ptp(each) < 1e-6 else 2.0
        expected = float((each / (each - 2)).sum())
        return 2 * expected / (expected - len(each))

    def _factor(self, theta: Array) -> Array:
        factor = np.zeros((self.q, self.q), dtype=theta.dtype)
        factor[np.tril_indices(self.q)] = theta
        return factor

    def _solve(self, theta: Array) -> tuple[Array, Array, Any, Any]:
        """The fixed effects' information and values, the residual sum of squares, and the log determinants."""
        factor = self._factor(theta)
        inner, side = np.eye(self.q) + factor.T @ self.zz @ factor, factor.T @ self.zb
        width = side.shape[2]
        left = self.bb - side.reshape(-1, width).T @ np.linalg.solve(inner, side).reshape(-1, width)
        coefficients = np.linalg.solve(left[:-1, :-1], left[:-1, -1])
        squares = left[-1, -1] - left[-1, :-1] @ coefficients
        return left[:-1, :-1], coefficients, squares, _log_determinant(inner) + _log_determinant(left[:-1, :-1])

    def _deviance(self, parameters: Array) -> Any:
        _, _, squares, determinants = self._solve(parameters[:-1])
        return determinants + squares / parameters[-1] ** 2 + 2 * self.residual_df * np.log(parameters[-1])

    def _profiled(self, theta: Array) -> Any:
        _, _, squares, determinants = self._solve(theta)
        return (determinants + self.residual_df * np.log(squares)) / len(self.zz)

    def _optimum(self) -> Array:
        """The best of several starts, polished by Newton's steps and confirmed by its gradient and curvature."""

        def gradient(theta: Array) -> Array:
            return _derivative(self._profiled, theta)

        identity = np.eye(self.q)[np.tril_indices(self.q)]
        tries = [scipy.optimize.minimize(self._profiled, identity * size, jac=gradient) for size in (0.2, 1.0, 5.0)]
        theta: Array = min(tries, key=lambda found: np.nan_to_num(found.fun, nan=np.inf)).x
        if np.abs(theta).max() > 1e5 or not self._solve(theta)[2] > 1e-10 * self.bb[-1, -1]:
            raise Undefined("the model fits exactly within the groups, which leaves no error to test against")
        for _ in range(3):
            curvature = _curvature(self._profiled, theta)
            polished = theta - np.linalg.pinv(curvature, rcond=1e-9) @ gradient(theta)
            theta = polished if self._profiled(polished) <= self._profiled(theta) + 1e-10 else theta
        if not (np.abs(gradient(theta)).max() < 1e-4 and np.linalg.eigvalsh(curvature)[0] > -1e-4):
            raise Undefined("the fit did not converge")
        return theta


@dataclass(frozen=True)
class _Satterthwaite:
    fit: RemlFit
    to_coefficients: Array

    def single(self, contrast: Array) -> float:
        return self.fit.single(contrast @ self.to_coefficients)

    def joint(self, contrasts: Array) -> tuple[float, float]:
        return 1.0, self.fit.joint_df(contrasts @ self.to_coefficients)


def mixed(coding: Coding, random: Coding, columns: Mapping[str, Array], y: Array, grouping: str) -> Fit:
    """`random` codes the effects that vary over the groups."""
    names, group = np.unique(columns[grouping], return_inverse=True)
    mean, variance = moments(y)
    if not variance:
        raise Undefined("every value is the same")
    if len(names) < 2:
        raise Undefined(f"{grouping} has only one group")
    if len(y) <= len(names) * random.width:
        raise Undefined(f"there are too few rows for each {grouping} to tell its effects from the error")
    # On orthonormal columns the optimum is well conditioned whatever the predictors' units.
    basis, to_coefficients = orthonormal(coding.matrix(columns, len(y)))
    effects = orthonormal(random.matrix(columns, len(y)))[0] * math.sqrt(len(y))
    try:
        found = RemlFit(basis, effects, (y - mean) / math.sqrt(variance), group)
    except np.linalg.LinAlgError as error:
        raise Undefined("the fit did not converge") from error
    to_coefficients *= math.sqrt(variance)
    coefficients = to_coefficients @ found.coefficients
    coefficients[0] += mean
    return Fit(
        coding,
        coefficients,
        to_coefficients @ found.covariance @ to_coefficients.T,
        _Satterthwaite(found, to_coefficients),
        len(y),
        random=RandomEffects(notation(random.terms, grouping), len(names), found.singular),
    )
