"""Errors of least squares that do not assume independent rows of equal spread."""

from dataclasses import dataclass

import numpy as np

from planlock.fitting.fit import Fit, FixedDegrees
from planlock.fitting.least_squares import LeastSquares
from planlock.stats.question import Question
from planlock.stats.resampling.blocks import Blocks, sum_by
from planlock.stats.resampling.engine import replicate
from planlock.stats.resampling.schemes import Bootstrap
from planlock.stats.sample import Array, Group, Undefined

WHOLE = 1 - 1e-10  # a leverage from which the fit passes through the rows


def hc3(solved: LeastSquares) -> Fit:
    """MacKinnon and White (1985)."""
    leverage = np.square(solved.basis).sum(axis=1)
    if leverage.max() > WHOLE:
        raise Undefined("one observation alone decides a coefficient, so HC3 errors do not exist")
    scores = solved.basis * (solved.residuals / (1 - leverage))[:, None]
    return solved.with_errors(scores.T @ scores, solved.fit.degrees)


def numbered(cluster: Array) -> tuple[Array, int]:
    """Each row's cluster, from 0, and how many there are."""
    names, index = np.unique(cluster, return_inverse=True)
    if len(names) < 2:
        raise Undefined("there is only one cluster")
    return index, len(names)


def cr1(solved: LeastSquares, cluster: Array) -> Fit:
    """Stata's form: Liang and Zeger's (1986) sandwich, scaled up, on one degree of freedom less than the clusters."""
    index, count = numbered(cluster)
    rows, width = solved.basis.shape
    scores = sum_by(index, solved.basis * solved.residuals[:, None], count)
    scale = count / (count - 1) * (rows - 1) / (rows - width)
    return solved.with_errors(scores.T @ scores * scale, FixedDegrees(count - 1))


def cr2(solved: LeastSquares, cluster: Array) -> Fit:
    """Bell and McCaffrey's (2002) bias-reduced sandwich.

    A cluster's leverages are the eigenvalues of its own sums of products, so no matrix grows with its rows.
    """
    index, count = numbered(cluster)
    basis = solved.basis
    products = np.stack([sum_by(index, basis * column[:, None], count) for column in basis.T], axis=1)
    leverages, directions = np.linalg.eigh(products)
    stretch = np.where(leverages < WHOLE, 1 / np.sqrt(np.maximum(1 - leverages, 1 - WHOLE)), 0.0)
    adjustments = (directions * stretch[:, None, :]) @ directions.transpose(0, 2, 1)
    scores = np.einsum("gij,gj->gi", adjustments, sum_by(index, basis * solved.residuals[:, None], count))
    return solved.with_errors(scores.T @ scores, _ClusterDegrees(solved.to_coefficients, products, adjustments))


@dataclass(frozen=True)
class _ClusterDegrees:
    """Satterthwaite's for one contrast, and the approximate Hotelling's T² (HTZ) of Pustejovsky and Tipton (2018)."""

    to_coefficients: Array
    products: Array  # of the basis, in each cluster
    adjustments: Array

    def single(self, contrast: Array) -> float:
        return self._wishart_df(contrast[None])

    def joint(self, contrasts: Array) -> tuple[float, float]:
        df = self._wishart_df(contrasts)
        if (error_df := df - len(contrasts) + 1) <= 0:
            raise Undefined("there are too few clusters for a joint test of the term")
        return error_df / df, error_df

    def _wishart_df(self, contrasts: Array) -> float:
        """Of the Wishart distribution that has the total variance of the sandwich, under independent errors."""
        adjusted = self.adjustments @ (contrasts @ self.to_coefficients).T
        shared = self.products @ adjusted
        # The covariance of the scores of clusters g and h is own[g] where g = h, and otherwise -shared[g]' shared[h].
        overlap = shared.transpose(0, 2, 1) @ shared
        own = adjusted.transpose(0, 2, 1) @ shared - overlap
        values, vectors = np.linalg.eigh(own.sum(axis=0))
        if values[0] <= 1e-12 * values[-1]:
            raise Undefined("the term's covariance is singular, as with fewer clusters than coefficients")
        whiten = vectors / np.sqrt(values)
        own, overlap, shared = whiten.T @ own @ whiten, whiten.T @ overlap @ whiten, shared @ whiten

        def variance(blocks: Array) -> float:
            return float(np.einsum("gij,gji->", blocks, blocks) + np.square(np.einsum("gii->g", blocks)).sum())

        moments = np.einsum("gai,gbj->aibj", shared, shared, optimize=True)
        all_pairs = float(np.einsum("aibj,ajbi->", moments, moments) + np.square(moments).sum())
        return len(contrasts) * (len(contrasts) + 1) / (variance(own) + all_pairs - variance(overlap))


def bootstrapped(solved: LeastSquares, group: Group, question: Question) -> Fit:
    """The covariance over resamples of rows, or of whole clusters. Each one's normal equations are sums over them."""
    basis, width = solved.basis, solved.basis.shape[1]
    degrees = solved.fit.degrees if group.cluster is None else FixedDegrees(numbered(group.cluster)[1] - 1)
    blocks = Blocks.of([group.y, *(group.columns[name] for name in sorted(group.columns))], group.cluster)
    products = basis[:, :, None] * np.column_stack([basis, solved.residuals])[:, None, :]
    features = blocks.features(products.reshape(len(basis), -1))

    def shifts(weights: Array) -> Array:
        equations = (weights @ features).reshape(-1, width, width + 1)
        if (np.linalg.eigvalsh(equations[:, :, :width])[:, 0] < 1e-10).any():
            raise Undefined("some resamples lack a level or have collinear predictors")
        return np.linalg.solve(equations[:, :, :width], equations[:, :, width:])[:, :, 0]

    draws = replicate(Bootstrap(blocks), shifts, question, width=width * (width + 1))
    return solved.with_errors(np.cov(draws, rowvar=False), degrees)
