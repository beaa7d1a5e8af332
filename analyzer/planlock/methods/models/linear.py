"""Least squares, with classical, robust, clustered or bootstrapped errors."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from planlock.methods.base import Finding, Objection
from planlock.methods.models.findings import coefficient_finding, eta_squared, f_finding, wald_statistic
from planlock.methods.models.terms import DesignMatrix, Model, orthonormal
from planlock.stats.inputs import Array, Question, Sample, Setting, Undefined
from planlock.stats.numeric import EPSILON, magnitude
from planlock.stats.resampling.blocks import Blocks, sum_by
from planlock.stats.resampling.engine import replicate
from planlock.stats.resampling.schemes import Bootstrap

ERRORS = {"hc3": "HC3 errors", "cluster": "clustered errors", "bootstrap": "bootstrapped errors"}


@dataclass(frozen=True)
class Fit:
    design: DesignMatrix
    coefficients: Array
    classical: Array
    covariance: Array
    df: int


class LinearModel(Model):
    """Does the outcome depend on a term, given the other `predictors`? `se` picks the errors; `cluster` takes the
    hypothesis's clusters. Gives the coefficient with its t interval, or a joint F for a factor of several levels, and
    partial eta squared from the classical sums of squares."""

    name: str = "linear_model"
    se: Literal["classical", "hc3", "cluster", "bootstrap"] = "classical"
    label = "linear model"
    honours = "null_value", "cluster"

    def method_name(self) -> str:
        return f"{self.label} with {ERRORS[self.se]}" if self.se in ERRORS else self.label

    def resamples(self) -> bool:
        return self.se == "bootstrap"

    def objections(self, setting: Setting) -> Iterator[Objection]:
        yield from super().objections(setting)
        if self.se == "cluster" and not setting.clustered:
            yield "test.se", "Clustered errors need the hypothesis's cluster. Add cluster: COLUMN."
        if setting.clustered and self.se in ("classical", "hc3"):
            yield "cluster", f"se: {self.se} takes no account of clusters. Write se: cluster in the test."

    def compute(self, sample: Sample, question: Question) -> Finding:
        if "fit" not in sample.shared:
            sample.shared["fit"] = self._fit(sample, question)
        fit: Fit = sample.shared["fit"]
        span = self.tested_span(sample, fit.design)
        values, block, df = fit.coefficients[span], np.ix_(span, span), len(span)
        residual_df = fit.design.x.shape[0] - fit.design.x.shape[1]
        share = eta_squared(wald_statistic(values, fit.classical[block]) / df, df, residual_df, question)
        if (np.diag(fit.covariance[block]) <= 1e-20 * np.diag(fit.classical[block])).any():
            raise Undefined("the term's robust standard error is zero")
        if df > 1:
            return f_finding(wald_statistic(values, fit.covariance[block]) / df, df, fit.df, share)
        se = math.sqrt(fit.covariance[block].item())
        return coefficient_finding("coefficient", values.item(), se, fit.df, share, question)

    def _fit(self, sample: Sample, question: Question) -> Fit:
        design, [group] = self.design_matrix(sample), sample.groups
        basis, to_coefficients = orthonormal(design.x)
        (n, k), centred = basis.shape, group.y - group.y.mean()
        projection = basis.T @ centred
        residuals, df = centred - basis @ projection, n - k
        variance = float(np.square(residuals).sum()) / df
        if math.sqrt(variance) <= 64 * EPSILON * magnitude(group.y):
            raise Undefined("the model fits exactly, which leaves no error to test against")
        if group.cluster is not None:
            clusters, index = np.unique(group.cluster, return_inverse=True)
            if (df := len(clusters) - 1) < 1:
                raise Undefined("there is only one cluster")

        middle = variance * np.eye(k)
        if self.se == "hc3":
            leverage = np.square(basis).sum(axis=1)
            if leverage.max() > 1 - 1e-10:
                raise Undefined("one observation alone decides a coefficient, so HC3 errors do not exist")
            scores = basis * (residuals / (1 - leverage))[:, None]
            middle = scores.T @ scores
        elif self.se == "cluster":
            scores = sum_by(index, basis * residuals[:, None], df + 1)
            middle = scores.T @ scores * (df + 1) / df * (n - 1) / (n - k)
        elif self.se == "bootstrap":
            middle = _bootstrap_covariance(sample, basis, residuals, question)
        classical, covariance = (
            variance * to_coefficients @ to_coefficients.T,
            to_coefficients @ middle @ to_coefficients.T,
        )
        return Fit(design, to_coefficients @ projection, classical, covariance, df)


def _bootstrap_covariance(sample: Sample, basis: Array, residuals: Array, question: Question) -> Array:
    """Each resample's normal equations are sums over its units."""
    [group], k = sample.groups, basis.shape[1]
    blocks = Blocks.of([group.y, *(group.columns[name] for name in sorted(group.columns))], group.cluster)
    products = (basis[:, :, None] * np.column_stack([basis, residuals])[:, None, :]).reshape(len(basis), -1)
    features = blocks.features(products)

    def shifts(weights: Array) -> Array:
        equations = (weights @ features).reshape(-1, k, k + 1)
        if (np.linalg.eigvalsh(equations[:, :, :k])[:, 0] < 1e-10).any():
            raise Undefined("some resamples lack a level or have collinear predictors")
        return np.linalg.solve(equations[:, :, :k], equations[:, :, k:])[:, :, 0]

    return np.cov(replicate(Bootstrap(blocks), shifts, question, width=k * (k + 1)), rowvar=False)
