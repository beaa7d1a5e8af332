"""A fitted model, whatever its engine, and the inference that follows from it."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from planlock.fitting.coding import Coding
from planlock.stats.sample import Array, Undefined

NO_CONVERGENCE = "the fit did not converge"


class Degrees(Protocol):
    """The error's degrees of freedom. They are infinite where the reference is the normal distribution."""

    def single(self, contrast: Array) -> float: ...

    def joint(self, contrasts: Array) -> tuple[float, float]:
        """The factor by which Wald's F is scaled, and its denominator's degrees of freedom."""


@dataclass(frozen=True)
class FixedDegrees:
    df: float = math.inf

    def single(self, contrast: Array) -> float:
        return self.df

    def joint(self, contrasts: Array) -> tuple[float, float]:
        return 1.0, self.df


class Likelihood(Protocol):
    """Tests by fitting again, with the contrasts held at a value. Each gives a chi-square."""

    def ratio(self, contrasts: Array, value: float) -> float: ...

    def score(self, contrasts: Array, value: float) -> float: ...


class Residual(NamedTuple):
    """Of least squares."""

    variance: float
    df: float
    covariance: Array  # of the coefficients, were the errors independent and alike
    total: float  # the outcome's sum of squares about its mean


class RandomEffects(NamedTuple):
    structure: str  # in lme4's notation
    groups: int  # of the first grouping
    singular: bool
    variances: dict[str, dict[str, float]]  # by grouping and effect


class Contrast(NamedTuple):
    value: float
    se: float
    df: float


class JointTest(NamedTuple):
    f: float
    df: float
    error_df: float


@dataclass(frozen=True)
class Fit:
    """Coefficients are in the user's units, on the scale of the link, and in the order of the coding's columns."""

    coding: Coding
    coefficients: Array
    covariance: Array
    degrees: Degrees
    rows: int
    residual: Residual | None = None
    likelihood: Likelihood | None = None
    random: RandomEffects | None = None
    has_intercept: bool = True  # otherwise a 0 holds its place

    def contrast(self, weights: Array) -> Contrast:
        variance = float(weights @ self.covariance @ weights)
        if self.residual and variance <= 1e-20 * float(weights @ self.residual.covariance @ weights):
            raise Undefined("the term's robust standard error is zero")
        return Contrast(float(weights @ self.coefficients), math.sqrt(variance), self.degrees.single(weights))

    def chi_square(self, contrasts: Array, covariance: Array | None = None) -> float:
        """Wald's, that all of the contrasts are zero."""
        covariance = self.covariance if covariance is None else covariance
        return wald_statistic(contrasts @ self.coefficients, contrasts @ covariance @ contrasts.T)

    def joint(self, contrasts: Array) -> JointTest:
        chi_square = self.chi_square(contrasts)
        scale, error_df = self.degrees.joint(contrasts)
        return JointTest(scale * chi_square / len(contrasts), len(contrasts), error_df)


def without_intercept(coding: Coding, to_coefficients: Array, slopes: Array, covariance: Array, rows: int) -> Fit:
    """From the coefficients of a basis's other columns, in a model whose baseline is not one number."""
    back = np.pad(to_coefficients[1:, 1:], [(1, 0), (0, 0)])
    return Fit(coding, back @ slopes, back @ covariance @ back.T, FixedDegrees(), rows, has_intercept=False)


def wald_statistic(values: Array, covariance: Array) -> float:
    errors = np.sqrt(np.diag(covariance))
    correlations = covariance / np.outer(errors, errors)
    if not np.isfinite(correlations).all() or np.linalg.eigvalsh(correlations)[0] < 1e-12:
        raise Undefined("the term's covariance is singular, as with fewer clusters than coefficients")
    return float(values / errors @ np.linalg.solve(correlations, values / errors))
