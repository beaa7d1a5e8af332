"""Least squares, on the rows or on the cells of a factorial design."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from planlock.fitting.coding import Coding, Factor, Number, orthonormal
from planlock.fitting.fit import Degrees, Fit, FixedDegrees, Residual
from planlock.fitting.terms import crossed
from planlock.stats.numeric import EPSILON, magnitude
from planlock.stats.sample import Array, Group, Undefined


@dataclass(frozen=True)
class LeastSquares:
    """The fit with classical errors, and what other errors are made from."""

    fit: Fit
    basis: Array  # orthonormal, for the columns of the design
    to_coefficients: Array  # from those of the basis
    residuals: Array

    def with_errors(self, meat: Array, degrees: Degrees) -> Fit:
        """`meat` is the covariance of the basis's coefficients."""
        covariance = self.to_coefficients @ meat @ self.to_coefficients.T
        return replace(self.fit, covariance=covariance, degrees=degrees)


def least_squares(coding: Coding, columns: Mapping[str, Array], y: Array) -> LeastSquares:
    basis, to_coefficients = orthonormal(coding.matrix(columns, len(y)))
    centred = y - y.mean()  # so that a large offset costs no digits
    projection = basis.T @ centred
    residuals = centred - basis @ projection
    df = len(y) - coding.width
    variance = float(np.square(residuals).sum()) / df
    if math.sqrt(variance) <= 64 * EPSILON * magnitude(y):
        raise Undefined("the model fits exactly, which leaves no error to test against")
    coefficients = to_coefficients @ projection
    coefficients[0] += y.mean()
    fit = _classical(coding, coefficients, to_coefficients, variance, df, len(y), float(centred @ centred))
    return LeastSquares(fit, basis, to_coefficients, residuals)


def _classical(
    coding: Coding, coefficients: Array, root: Array, variance: float, df: int, rows: int, total: float
) -> Fit:
    covariance = variance * root @ root.T
    return Fit(coding, coefficients, covariance, FixedDegrees(df), rows, Residual(variance, df, covariance, total))


def factorial(cells: Sequence[Group], factors: Mapping[str, Sequence[str]], covariates: Sequence[str] = ()) -> Fit:
    """The full factorial model, from a row for each cell and a few for the variation within the cells.

    Its cost does not grow with rows times cells. Covariates are centred.
    """
    values = [np.column_stack([*(cell.columns[name] for name in covariates), cell.y]) for cell in cells]
    sizes = np.array([len(cell.y) for cell in cells])
    rows = int(sizes.sum())
    if (df := rows - len(cells) - len(covariates)) < 1:
        raise Undefined("there are too few observations to estimate the error")
    origin = values[0][0]  # so that a large offset costs no digits
    means = np.array([(cell - origin).mean(axis=0) for cell in values])
    deviations = np.vstack([cell - origin - mean for cell, mean in zip(values, means, strict=True)])
    within: Any = np.linalg.qr(deviations, "r")
    grand = sizes @ means / rows
    sds = np.sqrt((np.square(within).sum(axis=0) + sizes @ (means - grand) ** 2) / (rows - 1))

    shape = [len(levels) for levels in factors.values()]
    columns = dict(zip(factors, np.indices(shape).reshape(len(shape), -1), strict=True))
    variables: dict[str, Factor | Number] = {name: Factor.of(name, columns[name], factors[name]) for name in factors}
    for index, name in enumerate(covariates):
        average = origin[index] + grand[index]
        variables[name] = Number(average, sds[index], origin=average)
        columns[name] = np.full(len(cells), average)
    coding = Coding([*crossed([(name,) for name in factors]), *((name,) for name in covariates)], variables)

    between = np.column_stack([coding.matrix(columns, len(cells))[:, : len(cells)], means - grand])
    reduced = np.vstack([between * np.sqrt(sizes)[:, None], np.pad(within, [(0, 0), (len(cells), 0)])])
    triangle: Any = np.linalg.qr(reduced, "r")
    if (np.abs(np.diag(triangle)) <= 1e-9 * np.linalg.norm(reduced, axis=0))[:-1].any():
        raise Undefined("a covariate is constant, or collinear with the other terms")
    variance = float(triangle[-1, -1]) ** 2 / df
    if math.sqrt(variance) <= 16 * EPSILON * magnitude(*(cell.y for cell in cells)):
        raise Undefined("the values do not vary within the groups")
    root = np.linalg.inv(triangle[:-1, :-1])
    coefficients = root @ triangle[:-1, -1]
    coefficients[0] += origin[-1] + grand[-1]
    return _classical(coding, coefficients, root, variance, df, rows, float(sds[-1] ** 2 * (rows - 1)))
