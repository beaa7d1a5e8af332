"""Linear mixed models."""

import math
from collections.abc import Iterator

import numpy as np

from planlock.core.fields import LABELS, Names, Text, Types
from planlock.fitting.reml import RemlFit
from planlock.methods.base import Finding, Objection
from planlock.methods.models.findings import coefficient_finding, eta_squared, f_finding, wald_statistic
from planlock.methods.models.terms import PREDICTOR, DesignMatrix, Model, coded_columns, orthonormal, split_term
from planlock.stats.distributions import wald
from planlock.stats.inputs import Array, Question, Sample, Setting, Undefined
from planlock.stats.numeric import moments


class MixedModel(Model):
    """Does the outcome depend on a term, where rows come in `groups` with their own intercepts and `slopes`? REML with
    Satterthwaite's degrees of freedom. Gives the coefficient with its t interval, and the same in standard deviations
    of the outcome and of numeric predictors; a factor of several levels gets a joint F and partial eta squared."""

    name: str = "mixed_model"
    groups: Text
    slopes: Names = ()
    label = "linear mixed model (REML, Satterthwaite's degrees of freedom)"
    iterative = True

    def particulars(self) -> str:
        slopes = f" and slopes of {', '.join(self.slopes)}" * bool(self.slopes)
        return f"{super().particulars()}, with random intercepts{slopes} for each {self.groups}"

    def _slope_variables(self) -> list[str]:
        return list(dict.fromkeys(name for slope in self.slopes for name in split_term(slope)))

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        yield from super().needs()
        yield "groups", self.groups, LABELS
        yield from (("slopes", name, PREDICTOR) for name in self._slope_variables())

    def grouping_column(self) -> str:
        return self.groups

    def objections(self, setting: Setting) -> Iterator[Objection]:
        yield from super().objections(setting)
        if self.groups in self.variables():
            yield "test.groups", "The groups cannot be a predictor too. Remove them from the predictors."

    def compute(self, sample: Sample, question: Question) -> Finding:
        if "fit" not in sample.shared:
            sample.shared["fit"] = self._fit(sample)
        design, back, sd, fit = sample.shared["fit"]
        [group], contrasts = sample.groups, back[self.tested_span(sample, design)]
        values, covariance, df = contrasts @ fit.coefficients, contrasts @ fit.covariance @ contrasts.T, len(contrasts)
        if df > 1:
            f, error_df = wald_statistic(values, covariance) / df, fit.joint_df(contrasts)
            found = f_finding(f, df, error_df, eta_squared(f, df, error_df, question))
        else:
            value, se, error_df = values.item(), math.sqrt(covariance.item()), fit.df(contrasts[0])
            numeric = [name for name in split_term(sample.term) if name not in sample.levels]
            scale = math.prod(float(group.columns[name].std(ddof=1)) for name in numeric) / sd
            effect = question.estimate(
                "standardised_coefficient", value * scale, wald(value * scale, se * scale, error_df)
            )
            found = coefficient_finding("coefficient", value, se, error_df, effect, question)
        found.details = {"observations": len(group.y), "groups": len(fit.zz), "singular_fit": fit.singular}
        return found

    def _fit(self, sample: Sample) -> tuple[DesignMatrix, Array, float, RemlFit]:
        design, [group] = self.design_matrix(sample), sample.groups
        n, (mean, variance) = len(group.y), moments(group.y)
        names, index = np.unique(group.columns[self.groups], return_inverse=True)
        random = DesignMatrix.of(list(map(split_term, self.slopes)), coded_columns(sample, self._slope_variables()), n)
        if not variance:
            raise Undefined("every value is the same")
        if len(names) < 2:
            raise Undefined(f"{self.groups} has only one group")
        if n <= len(names) * random.x.shape[1]:
            raise Undefined(f"there are too few rows for each {self.groups} to tell its effects from the error")
        # On orthonormal columns the optimum is well conditioned whatever the predictors' units.
        (basis, back), sd = orthonormal(design.x), math.sqrt(variance)
        try:
            fit = RemlFit(basis, orthonormal(random.x)[0] * math.sqrt(n), (group.y - mean) / sd, index)
        except np.linalg.LinAlgError as error:
            raise Undefined("the fit did not converge") from error
        return design, back * sd, sd, fit
