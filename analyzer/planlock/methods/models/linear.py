"""Least squares, with classical, robust, clustered or bootstrapped errors."""

from collections.abc import Iterator
from typing import Any, Literal

from pydantic import SerializationInfo, field_serializer, field_validator

from planlock.core.fields import HASHED
from planlock.core.quantities import COEFFICIENT, PARTIAL_ETA_SQUARED
from planlock.core.results import Estimate
from planlock.fitting import sandwich
from planlock.fitting.fit import Fit, JointTest
from planlock.fitting.least_squares import least_squares
from planlock.methods.base import Finding, Objection
from planlock.methods.capabilities import Resamples
from planlock.methods.designs import Setting
from planlock.methods.models.findings import eta_squared, f_finding, wald_finding
from planlock.methods.models.links import IDENTITY
from planlock.methods.models.regression import Regression, cluster_objections
from planlock.stats.distributions import chi_square_noncentrality, transformed
from planlock.stats.question import Question
from planlock.stats.sample import Array, Sample

ERRORS = {
    "hc3": "HC3 errors",
    "cr2": "clustered errors (CR2)",
    "cr1": "clustered errors (CR1)",
    "bootstrap": "bootstrapped errors",
}


class LinearModel(Regression, Resamples):
    """Does the outcome depend on a term, given the other `predictors`? `se` picks the errors. `cluster` is `cr2`: Bell
    and McCaffrey's (2002), with Satterthwaite's degrees of freedom and the HTZ test; `cr1` is Stata's form. Both take
    the hypothesis's clusters. Gives the coefficient with its t interval, or a joint F for a factor of several levels,
    and partial eta squared.

    Source: Chambers (1992). In R, `lm`."""

    name: str = "linear_model"
    se: Literal["classical", "hc3", "cluster", "cr2", "cr1", "bootstrap"] = "classical"
    label = "linear model"
    gives = (*IDENTITY.quantities, PARTIAL_ETA_SQUARED)
    honours = "null_value", "cluster"

    @field_validator("se")
    @classmethod
    def _spelt_out(cls, se: str) -> str:
        return "cr2" if se == "cluster" else se

    @field_serializer("se")
    def _as_first_hashed(self, se: str, info: SerializationInfo) -> Any:
        """CR1 was once the only clustered form, and its hash does not move."""
        return "cluster" if se == "cr1" and info.context == HASHED else se

    def method_name(self, question: Question) -> str:
        return f"{self.label} with {ERRORS[self.se]}" if self.se in ERRORS else self.label

    def resamples(self) -> bool:
        return self.se == "bootstrap"

    def objections(self, setting: Setting) -> Iterator[Objection]:
        yield from super().objections(setting)
        if self.se != "bootstrap":
            yield from cluster_objections(self.se, setting, clustered=self.se in ("cr1", "cr2"))

    def fit(self, sample: Sample, question: Question) -> Fit:
        [group] = sample.groups
        solved = least_squares(self.coding(sample), group.columns, group.y)
        if self.se == "bootstrap":
            return sandwich.bootstrapped(solved, group, question)
        if group.cluster is not None:
            return sandwich.cr1(solved, group.cluster) if self.se == "cr1" else sandwich.cr2(solved, group.cluster)
        return sandwich.hc3(solved) if self.se == "hc3" else solved.fit

    def single(self, fit: Fit, weights: Array, sample: Sample, question: Question) -> Finding:
        contrast = fit.contrast(weights)
        return wald_finding(COEFFICIENT, contrast, _share(fit, weights[None], sample, question), question)

    def joint(self, fit: Fit, contrasts: Array, sample: Sample, question: Question) -> Finding:
        assert fit.residual
        found = f_finding(fit.joint(contrasts), _share(fit, contrasts, sample, question))
        explained = fit.chi_square(contrasts, fit.residual.covariance) * fit.residual.variance
        return found.noting({"r2_change": explained / fit.residual.total})


def _share(fit: Fit, contrasts: Array, sample: Sample, question: Question) -> Estimate:
    """Partial eta squared, from the classical sums of squares. With clusters, its interval follows their errors."""
    assert fit.residual
    df, residual_df = len(contrasts), fit.residual.df
    explained = fit.chi_square(contrasts, fit.residual.covariance)
    if sample.groups[0].cluster is None:
        return eta_squared(JointTest(explained / df, df, residual_df), question)
    clustered = fit.joint(contrasts)
    design_effect = explained / (clustered.f * df) if clustered.f else 1.0

    def share(noncentrality: float) -> float:
        return noncentrality * design_effect / (noncentrality * design_effect + df + residual_df + 1)

    interval = transformed(chi_square_noncentrality(clustered.f * df, df, clustered.error_df), share)
    return question.estimate(PARTIAL_ETA_SQUARED, explained / (explained + residual_df), interval)
