"""Models of rows that come in groups."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, field_serializer, field_validator, model_validator

from planlock.core.fields import DISCRETE, LABELS, Names, Text, Types, added, distinct, expand_ranges
from planlock.core.quantities import COEFFICIENT, COHEN_W, PARTIAL_ETA_SQUARED, Kind, Quantity
from planlock.fitting.coding import Coding, Number
from planlock.fitting.fit import Fit
from planlock.fitting.mixed import Family, Grouping, generalised_mixed, linear_mixed, unstructured
from planlock.fitting.random_effects import RandomTerm, default_slopes, notation, parse_random, varies_within
from planlock.fitting.terms import Term, split_sum, split_term, variables_of
from planlock.methods.base import Finding, Naming, Objection
from planlock.methods.capabilities import HasRandomEffects
from planlock.methods.designs import Process, Response, Setting
from planlock.methods.models import links, ratios
from planlock.methods.models.findings import eta_squared, f_finding, wald_finding
from planlock.methods.models.regression import PREDICTOR, Regression
from planlock.stats.distributions import wald
from planlock.stats.estimand import Form
from planlock.stats.numeric import combined_codes
from planlock.stats.question import Question
from planlock.stats.sample import Array, Sample, Undefined

STANDARDISED = Quantity("standardised_coefficient", "standardised coefficient", Kind.COEFFICIENT, "β")
LINEAR = (*links.IDENTITY.quantities, STANDARDISED, PARTIAL_ETA_SQUARED)
SATTERTHWAITE = "REML, Satterthwaite's degrees of freedom"


def _auto_or_names(given: Any) -> Any:
    return given if given == "auto" else distinct(tuple(map(str, expand_ranges(given))))


class GroupedModel(Regression):
    iterative = True

    def joint(self, fit: Fit, contrasts: Array, sample: Sample, question: Question) -> Finding:
        if self.link.ratio:
            return ratios.joint_finding(fit, contrasts, question)
        test = fit.joint(contrasts)
        return f_finding(test, eta_squared(test, question))

    def single(self, fit: Fit, weights: Array, sample: Sample, question: Question) -> Finding:
        if self.link.ratio:
            return ratios.ratio_finding(self.link, fit, weights, question)
        contrast = fit.contrast(weights)
        of_means = sample.estimand and sample.estimand.form is not Form.SLOPE
        variables = [] if of_means else [fit.coding.variables[name] for name in split_term(sample.term)]
        scale = math.prod(variable.sd for variable in variables if isinstance(variable, Number))
        scale /= float(sample.groups[0].y.std(ddof=1))
        interval = wald(contrast.value * scale, contrast.se * scale, contrast.df)
        effect = question.estimate(STANDARDISED, contrast.value * scale, interval)
        return wald_finding(COEFFICIENT, contrast, effect, question)


class MixedModel(GroupedModel, HasRandomEffects):
    """Does the outcome depend on a term, where rows come in `groups` (one column or several, crossed or nested) with
    their own intercepts and slopes? By default each tested term that varies within a grouping has a slope there (Barr
    et al. 2013); `slopes: []` leaves them out, and `random` says it all in lme4's notation. `family` is `binomial` for
    a binary outcome or with `trials`, and otherwise `gaussian`: REML with Satterthwaite's degrees of freedom, which
    gives the coefficient and the same in standard deviations of the outcome and of numeric predictors. `binomial` and
    `poisson` use Laplace's approximation and Wald's z, and give what their fixed models do.

    Source: Bates et al. (2015); Kuznetsova et al. (2017). In R, `lmerTest::lmer` or `lme4::glmer`."""

    name: str = "mixed_model"
    groups: Names | None = None
    slopes: Annotated[Literal["auto"] | tuple[Text, ...], BeforeValidator(_auto_or_names)] = "auto"
    random: Text | None = added(None)
    family: Family | None = added(None, neutral="gaussian")
    trials: Text | None = added(None)
    label = "mixed model"
    gives = tuple(dict.fromkeys([*LINEAR, *links.LOGIT.quantities, *links.LOG.quantities, COHEN_W]))

    @field_validator("random")
    @classmethod
    def _tidy_random(cls, text: str | None) -> str | None:
        return text and notation(parse_random(text))

    @field_serializer("groups")
    def _one_alone(self, groups: tuple[str, ...] | None) -> Any:
        """The hashed form has no list where there is one grouping."""
        return groups[0] if groups and len(groups) == 1 else groups

    @model_validator(mode="after")
    def _one_structure(self) -> Self:
        if self.random and (self.groups or self.slopes != "auto"):
            raise ValueError("random stands in place of groups and slopes. Give one or the other.")
        if not (self.random or self.groups):
            raise ValueError("Name the groups, as in groups: [person, item], or give random: (1 | person).")
        return self

    @property
    def link(self) -> links.Link:
        return {"binomial": links.LOGIT, "poisson": links.LOG}.get(self.family or "", links.IDENTITY)

    def method_name(self, question: Question) -> str:
        if not self.link.ratio:
            return f"linear mixed model ({SATTERTHWAITE})"
        return (
            f"{'Poisson' if self.family == 'poisson' else 'logistic'} mixed model (Laplace's approximation, Wald test)"
        )

    def particulars(self, name: Naming) -> str:
        return super().particulars(name) + (f", for successes out of {name(self.trials)}" if self.trials else "")

    def _written(self) -> list[RandomTerm]:
        """Without the slopes that depend on the data."""
        if self.random:
            return parse_random(self.random)
        slopes = [] if self.slopes == "auto" else list(map(split_term, self.slopes))
        return [RandomTerm(slopes, (name,)) for name in self.groups or ()]

    def unfixed_slopes(self) -> list[Term]:
        terms = set(map(frozenset, self.model_terms()))
        return [slope for term in self._written() for slope in term.slopes if frozenset(slope) not in terms]

    def _grouping_columns(self) -> list[str]:
        return variables_of(term.grouping for term in self._written())

    def _slope_columns(self) -> list[str]:
        return variables_of(slope for term in self._written() for slope in term.slopes)

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        yield from super().needs()
        yield from (("random" if self.random else "groups", name, LABELS) for name in self._grouping_columns())
        yield from (("random" if self.random else "slopes", name, PREDICTOR) for name in self._slope_columns())
        if self.trials:
            yield "trials", self.trials, ("number",)

    def process(self) -> Process:
        responses = {"binomial": Response.SUCCESSES, "poisson": Response.COUNT}
        return replace(
            super().process(),
            groupings=tuple(self._grouping_columns()),
            slopes=tuple(self._slope_columns()),
            nests=any(set(term.grouping) == set(self._grouping_columns()) for term in self._written()),
            random=self.random,
            states_slopes=not self.groups or self.slopes != "auto",
            response=responses.get(self.family or ""),
            extent=self.trials,
        )

    def completed(self, setting: Setting) -> Self:
        binomial = self.trials or setting.types[setting.outcomes[0]] == "binary"
        family = self.family or ("binomial" if binomial else "gaussian")
        return super().completed(setting).model_copy(update={"family": family})

    def objections(self, setting: Setting) -> Iterator[Objection]:
        yield from super().objections(setting)
        alone = {term.grouping[0] for term in self._written() if len(term.grouping) == 1}
        if alone & set(self.variables()):
            key = "test.random" if self.random else "test.groups"
            yield key, "The groups cannot be a predictor too. Remove them from the predictors."
        types = {setting.types[name] for name in setting.outcomes}
        if not self.family and len(types) > 1:
            yield "test", "Some outcomes are binary and some are not. Name the family, or part them."
        if self.family == "binomial" and not self.trials and "number" in types:
            yield "test.family", "A binomial outcome is binary, or counts successes. Add trials: COLUMN."
        if self.trials and self.family not in (None, "binomial"):
            yield "test.trials", "Only the binomial family has trials. Remove one of them."

    def _grouping(self, written: RandomTerm, coding: Coding, sample: Sample) -> Grouping:
        columns = sample.groups[0].columns
        index = combined_codes([columns[name] for name in written.grouping])
        slopes: Sequence[Term] = written.slopes
        if self.groups and self.slopes == "auto":
            terms = [part for term in self.tested_terms() for part in split_sum(term)]
            slopes = default_slopes(coding, [sample.estimand.columns] if sample.estimand else terms, columns, index)
        elif self.groups:
            slopes = [slope for slope in slopes if all(varies_within(columns[name], index) for name in slope)]
        return Grouping(slopes, written.grouping, index)

    def fit(self, sample: Sample, question: Question) -> Fit:
        [group], coding = sample.groups, self.coding(sample)
        groupings = [self._grouping(written, coding, sample) for written in self._written()]
        if self.family == "poisson":
            return generalised_mixed(coding, groupings, group.columns, group.y, None)
        if self.family == "binomial":
            trials = group.columns[self.trials] if self.trials else np.ones(len(group.y))
            return generalised_mixed(coding, groupings, group.columns, group.y, trials)
        for grouping in groupings:
            if len(group.y) <= grouping.count * (1 + len(grouping.places(coding))):
                raise Undefined(f"there are too few rows for each {grouping.name} to tell its effects from the error")
        return linear_mixed(coding, groupings, group.columns, group.y)

    def infer(self, fit: Fit, sample: Sample, question: Question) -> Finding:
        assert fit.random
        structure, groups, singular, _ = fit.random
        found = super().infer(fit, sample, question)._replace(variant=structure if self.slopes == "auto" else "")
        return found.noting({"observations": fit.rows, "groups": groups, "random": structure, "singular_fit": singular})


class Mmrm(GroupedModel):
    """Does the outcome depend on a term, where each of the `groups` (a trial's patients) has at most one row at each
    `visit`? The mixed model for repeated measures: any covariance over the visits, by REML with Satterthwaite's degrees
    of freedom. It uses every visit that a patient has. Gives what `mixed_model` does.

    Source: Pinheiro and Bates (2000). In R, `nlme::gls`."""

    name: str = "mmrm"
    groups: Text
    visit: Text
    label = f"mixed model for repeated measures ({SATTERTHWAITE})"
    gives = LINEAR

    def particulars(self, name: Naming) -> str:
        covariance = f"an unstructured covariance over the levels of {name(self.visit)}"
        return f"{super().particulars(name)}, and {covariance}"

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        yield from super().needs()
        yield "groups", self.groups, LABELS
        yield "visit", self.visit, DISCRETE

    def process(self) -> Process:
        return replace(super().process(), groupings=(self.groups,), occasions=(self.visit,))

    def objections(self, setting: Setting) -> Iterator[Objection]:
        yield from super().objections(setting)
        if (self.visit,) not in self.model_terms():
            yield "test.predictors", f"Each visit needs its own mean. Add {self.visit} to the predictors."
        if self.groups in (*self.variables(), self.visit):
            yield "test.groups", "The groups cannot be a predictor or the visit too."

    def fit(self, sample: Sample, question: Question) -> Fit:
        [group], coding = sample.groups, self.coding(sample)
        patient, visit = (combined_codes([group.columns[name]]) for name in (self.groups, self.visit))
        attended = np.zeros((patient.max() + 1, visit.max() + 1))
        attended[patient, visit] = 1
        if (attended.T @ attended).min() < 2 or len(attended) <= attended.shape[1]:
            raise Undefined(f"there are too few rows to estimate the covariance of every two levels of {self.visit}")
        grouping = Grouping([(self.visit,)], (self.groups,), patient)
        return unstructured(coding, grouping, group.columns, group.y)

    def infer(self, fit: Fit, sample: Sample, question: Question) -> Finding:
        return super().infer(fit, sample, question).noting({"observations": fit.rows})
