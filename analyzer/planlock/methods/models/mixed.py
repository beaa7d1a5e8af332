"""Linear mixed models."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator

from planlock.core.fields import LABELS, Text, Types, distinct, expand_ranges
from planlock.core.quantities import COEFFICIENT, PARTIAL_ETA_SQUARED, Kind, Quantity
from planlock.fitting.coding import Number
from planlock.fitting.fit import Fit
from planlock.fitting.random_effects import default_slopes
from planlock.fitting.reml import mixed
from planlock.fitting.terms import Term, split_term, variables_of
from planlock.methods.base import Finding, Objection
from planlock.methods.capabilities import HasRandomEffects
from planlock.methods.designs import Process, Setting
from planlock.methods.models.base import PREDICTOR, Model
from planlock.methods.models.findings import eta_squared, f_finding, wald_finding
from planlock.stats.distributions import wald
from planlock.stats.question import Question
from planlock.stats.sample import Array, Sample

STANDARDISED = Quantity("standardised_coefficient", "standardised coefficient", Kind.COEFFICIENT, "β")


def _auto_or_names(given: Any) -> Any:
    return given if given == "auto" else distinct(tuple(map(str, expand_ranges(given))))


class MixedModel(Model, HasRandomEffects):
    """Does the outcome depend on a term, where rows come in `groups` with their own intercepts and slopes? By default
    each tested term that varies within the groups has a slope (Barr et al. 2013); `slopes: []` leaves them out. REML
    with Satterthwaite's degrees of freedom. Gives the coefficient with its t interval, and the same in standard
    deviations of the outcome and of numeric predictors; a factor of several levels gets a joint F and partial eta
    squared."""

    name: str = "mixed_model"
    groups: Text
    slopes: Annotated[Literal["auto"] | tuple[Text, ...], BeforeValidator(_auto_or_names)] = "auto"
    label = "linear mixed model (REML, Satterthwaite's degrees of freedom)"
    gives = COEFFICIENT, STANDARDISED, PARTIAL_ETA_SQUARED
    iterative = True

    def _listed_slopes(self) -> list[Term]:
        return [] if self.slopes == "auto" else list(map(split_term, self.slopes))

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        yield from super().needs()
        yield "groups", self.groups, LABELS
        yield from (("slopes", name, PREDICTOR) for name in variables_of(self._listed_slopes()))

    def process(self) -> Process:
        return replace(super().process(), groupings=(self.groups,), slopes=tuple(variables_of(self._listed_slopes())))

    def objections(self, setting: Setting) -> Iterator[Objection]:
        yield from super().objections(setting)
        if self.groups in self.variables():
            yield "test.groups", "The groups cannot be a predictor too. Remove them from the predictors."

    def fit(self, sample: Sample, question: Question) -> Fit:
        [group], coding = sample.groups, self.coding(sample)
        slopes = self._listed_slopes()
        if self.slopes == "auto":
            index = np.unique(group.columns[self.groups], return_inverse=True)[1]
            slopes = default_slopes(coding, list(map(split_term, self.tested_terms())), group.columns, index)
        return mixed(coding, self.coding(sample, slopes), group.columns, group.y, self.groups)

    def infer(self, fit: Fit, sample: Sample, question: Question) -> Finding:
        assert fit.random
        structure, groups, singular = fit.random
        found = super().infer(fit, sample, question)._replace(variant=structure if self.slopes == "auto" else "")
        return found.noting({"observations": fit.rows, "groups": groups, "random": structure, "singular_fit": singular})

    def joint(self, fit: Fit, contrasts: Array, sample: Sample, question: Question) -> Finding:
        test = fit.joint(contrasts)
        return f_finding(test, eta_squared(test, question))

    def single(self, fit: Fit, weights: Array, sample: Sample, question: Question) -> Finding:
        contrast = fit.contrast(weights)
        variables = (fit.coding.variables[name] for name in split_term(sample.term))
        scale = math.prod(variable.sd for variable in variables if isinstance(variable, Number))
        scale /= float(sample.groups[0].y.std(ddof=1))
        interval = wald(contrast.value * scale, contrast.se * scale, contrast.df)
        effect = question.estimate(STANDARDISED, contrast.value * scale, interval)
        return wald_finding(COEFFICIENT, contrast, effect, question)
