"""Repeated-measures analysis of variance."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Literal, Self

import numpy as np

from planlock.core.errors import series
from planlock.core.fields import ANY_TYPE, DISCRETE, Names, Types
from planlock.core.quantities import COEFFICIENT, PARTIAL_ETA_SQUARED
from planlock.fitting.coding import Factor
from planlock.fitting.fit import Fit, JointTest
from planlock.fitting.random_effects import varies_within
from planlock.fitting.repeated import RepeatedFit, greenhouse_geisser, huynh_feldt, repeated
from planlock.fitting.terms import Term, crossed, split_term
from planlock.methods.base import Finding, Naming, Objection
from planlock.methods.capabilities import Balanced
from planlock.methods.designs import Design, Process, Setting
from planlock.methods.models import links
from planlock.methods.models.base import Model
from planlock.methods.models.findings import eta_squared, f_finding, wald_finding
from planlock.stats.numeric import combined_codes
from planlock.stats.question import Question
from planlock.stats.sample import Array, Sample, Undefined

MOST_CELLS = 500
CORRECTIONS = {"greenhouse_geisser": "Greenhouse-Geisser", "huynh_feldt": "Huynh-Feldt"}


class RmAnova(Model, Balanced):
    """Do the means differ across factors that vary `within` each unit, and any that vary `between` units? Each unit has
    one row in each cell, and one that lacks a cell is missing. Each of `terms` (by default every factor and
    interaction) is one comparison, on type III sums of squares, with its degrees of freedom corrected by `sphericity`.
    Gives partial eta squared. With `by`, contrasts come from the multivariate model, which needs no sphericity.

    Source: Greenhouse and Geisser (1959). In R, `afex::aov_ez`."""

    name: str = "rm_anova"
    within: Names
    between: Names = ()
    subject: Names = ()  # by default the unit, less these factors
    sphericity: Literal["greenhouse_geisser", "huynh_feldt", "none"] = "greenhouse_geisser"
    label = "repeated-measures analysis of variance"
    null = "the mean of {outcome} does not depend on {term}"
    gives = (*links.IDENTITY.quantities, PARTIAL_ETA_SQUARED)

    def null_template(self, design: Design) -> str:
        return self.null

    def model_terms(self) -> list[Term]:
        return crossed([(name,) for name in (*self.between, *self.within)])

    def joint_terms(self, levels: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
        return self.tested_terms()

    def without(self, column: str) -> Self:
        kept = {key: tuple(name for name in getattr(self, key) if name != column) for key in ("within", "between")}
        return self.model_copy(update=kept)

    def particulars(self, name: Naming) -> str:
        factors = f"{series(map(name, self.within))} within subjects"
        factors += f" and {series(map(name, self.between))} between them" if self.between else ""
        if not self.terms:
            return f"{factors}, and contrasts from the multivariate model"
        correction = "no correction for sphericity"
        if self.sphericity in CORRECTIONS:
            correction = f"the {CORRECTIONS[self.sphericity]} correction wherever a factor has over two levels"
        return f"{factors} (type III sums of squares; {correction})"

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        yield from (("within", name, DISCRETE) for name in self.within)
        yield from (("between", name, DISCRETE) for name in self.between)
        yield from (("subject", name, ANY_TYPE) for name in self.subject)

    def process(self) -> Process:
        return replace(super().process(), groupings=self.subject, occasions=self.within)

    def _subject(self, setting: Setting) -> tuple[str, ...]:
        return self.subject or tuple(name for name in setting.unit if name not in self.within)

    def completed(self, setting: Setting) -> Self:
        return super().completed(setting).model_copy(update={"subject": self._subject(setting)})

    def objections(self, setting: Setting) -> Iterator[Objection]:
        yield from super().objections(setting)
        if not self.within or set(self.within) & set(self.between):
            yield "test.within", "Name at least one factor here, and none that is in between too."
        if not self._subject(setting):
            yield "test", "rm_anova matches rows by their unit. Add unit: COLUMN to data, or to this hypothesis."
        if any("+" in term for term in self.tested_terms()):
            yield "test.terms", "Each term has its own error here, so a sum of them has no test."
        if math.prod(len(setting.levels[name]) for name in self.variables()) > MOST_CELLS:
            yield "test.within", f"These factors cross to more than the limit of {MOST_CELLS} cells."

    def complete_rows(self, groups: Sequence[Mapping[str, Array]]) -> list[Array]:
        [columns] = groups
        subject, cell = (combined_codes([columns[name] for name in names]) for names in (self.subject, self.within))
        cells = int(cell.max(initial=0)) + 1
        return [np.bincount(np.unique(subject * cells + cell) // cells)[subject] == cells]

    def fit(self, sample: Sample, question: Question) -> Fit:
        [group] = sample.groups
        if not len(group.y):
            raise Undefined("no unit has a row in every cell")
        subject = combined_codes([group.columns[name] for name in self.subject])
        if changing := [name for name in self.between if varies_within(group.columns[name], subject)]:
            raise Undefined(f"{changing[0]} is planned to vary between units, and it varies within one")
        names = self.variables()
        codes = {name: group.columns[name] for name in names}
        codes |= {name: (codes[name] == 0).astype(int) for name in names if name in sample.binary}
        factors = {name: Factor.of(name, codes[name], sample.levels.get(name, ("1", "0"))) for name in names}
        return repeated(factors, self.within, codes, subject, group.y)

    def single(self, fit: Fit, weights: Array, sample: Sample, question: Question) -> Finding:
        assert isinstance(fit, RepeatedFit)
        noise = max(fit.noise, 1e-13 * float(np.trace(fit.errors))) * float(weights @ fit.unit_covariance @ weights)
        if weights @ fit.covariance @ weights <= noise:
            raise Undefined("the units do not differ in this contrast, which leaves no error to test against")
        contrast = fit.contrast(weights)
        size = eta_squared(JointTest((contrast.value / contrast.se) ** 2, 1, contrast.df), question)
        return wald_finding(COEFFICIENT, contrast, size, question)

    def of_term(self, fit: Fit, sample: Sample, question: Question) -> Finding:
        assert isinstance(fit, RepeatedFit)
        term = split_term(sample.term)
        (f, df, error_df), errors = fit.univariate(term), fit.errors_of(term)
        corrects = len(errors) > 1 and self.sphericity != "none"
        epsilon = greenhouse_geisser(errors) if corrects else 1.0
        if corrects and self.sphericity == "huynh_feldt":
            epsilon = huynh_feldt(errors, fit.error_df)
        test = JointTest(f, df * epsilon, error_df * epsilon)
        return f_finding(test, eta_squared(test, question)).noting({"epsilon": epsilon} if corrects else {})
