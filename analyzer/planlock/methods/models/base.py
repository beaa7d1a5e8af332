"""What models share: one fit for all of its estimands, and predictors with their terms."""

import itertools
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar, Self

from pydantic import field_validator

from planlock.core.details import Details
from planlock.core.errors import suggestion
from planlock.core.fields import Names, Text, Types, added
from planlock.fitting.coding import Coding, Factor
from planlock.fitting.fit import Fit
from planlock.fitting.terms import Term, parse_predictors, split_term, variables_of
from planlock.methods.base import ALL_ALTERNATIVES, Finding, Objection, Test
from planlock.methods.capabilities import HasTerms
from planlock.methods.designs import Design, Process, Setting
from planlock.stats.question import Question
from planlock.stats.sample import Array, Sample, Undefined

PREDICTOR: Types = ("number", "binary", "category")


def unknown_terms(tested: Sequence[str], terms: Sequence[Term]) -> Iterator[Objection]:
    known, seen = {frozenset(term) for term in terms}, set()
    for name in tested:
        if (term := frozenset(split_term(name))) not in known:
            yield "test.terms", f"'{name}' is not in the model. {suggestion(name, map(':'.join, terms))}"
        elif term in seen:
            yield "test.terms", f"'{name}' is listed twice. List it once."
        seen.add(term)


class Fitted(Test):
    """Fits once for all the comparisons that have the same rows."""

    @abstractmethod
    def fit(self, sample: Sample, question: Question) -> Fit: ...

    @abstractmethod
    def infer(self, fit: Fit, sample: Sample, question: Question) -> Finding:
        """The finding for the sample's term or pair."""

    def compute(self, sample: Sample, question: Question) -> Finding:
        return self.infer(self.fit(sample, question), sample, question)

    def compute_all(self, samples: Sequence[Sample], question: Question) -> list[Finding | Undefined]:
        alike = (list(sharing) for _, sharing in itertools.groupby(samples, lambda sample: id(sample.groups)))
        return [found for sharing in alike for found in self._from_one_fit(sharing, question)]

    def _from_one_fit(self, samples: Sequence[Sample], question: Question) -> Iterator[Finding | Undefined]:
        try:
            fit = self.fit(samples[0], question)
        except Undefined as why:
            yield from [why] * len(samples)
            return
        for sample in samples:
            try:
                yield self.infer(fit, sample, question)
            except Undefined as why:
                yield why


class Model(Fitted, HasTerms):
    """A subclass supplies `fit`, and what a single contrast and a joint test of several give."""

    predictors: Text
    terms: Names | None = None
    centre: bool = added(True, neutral=False)
    null = "the coefficient of {term} in the model of {outcome} is {null}"
    designs = (Design.ONE,)
    alternatives = ALL_ALTERNATIVES
    honours: ClassVar[tuple[str, ...]] = ("null_value",)

    @field_validator("predictors")
    @classmethod
    def _tidy(cls, text: str) -> str:
        return " + ".join(map(":".join, parse_predictors(text)))

    @abstractmethod
    def single(self, fit: Fit, weights: Array, sample: Sample, question: Question) -> Finding: ...

    @abstractmethod
    def joint(self, fit: Fit, contrasts: Array, sample: Sample, question: Question) -> Finding: ...

    def particulars(self) -> str:
        return f"the predictors {self.predictors.replace(':', ' × ')}"

    def model_terms(self) -> list[Term]:
        return parse_predictors(self.predictors)

    def variables(self) -> list[str]:
        return variables_of(self.model_terms())

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        return (("predictors", name, PREDICTOR) for name in self.variables())

    def completed(self, setting: Setting) -> Self:
        return self.model_copy(update={"terms": self.tested_terms()})

    def tested_terms(self) -> tuple[str, ...]:
        return self.terms or tuple(map(":".join, self.model_terms()))

    def joint_terms(self, levels: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
        many = {name for name, groups in levels.items() if len(groups) > 2}
        return tuple(term for term in self.tested_terms() if many.intersection(split_term(term)))

    def without(self, column: str) -> Self:
        """The model within one level of the column, where no term of it can be fitted."""
        kept = (term for term in self.model_terms() if column not in term)
        return self.model_copy(update={"predictors": " + ".join(map(":".join, kept))})

    def process(self) -> Process:
        return Process(predictors=tuple(self.variables()), effects=tuple(map(split_term, self.tested_terms())))

    def objections(self, setting: Setting) -> Iterator[Objection]:
        yield from unknown_terms(self.tested_terms(), self.model_terms())
        yield from _without_lower_terms(self.model_terms(), setting)
        if set(setting.outcomes) & set(self.variables()):
            yield "test.predictors", "The outcome cannot predict itself. Remove it from the predictors."
        joint = self.joint_terms(setting.levels)
        if joint and (setting.alternative != "two_sided" or setting.null):
            key = "null_value" if setting.alternative == "two_sided" else "alternative"
            yield key, f"{joint[0]} has several degrees of freedom, so its test is joint and has no direction."

    def coding(self, sample: Sample, terms: Sequence[Term] | None = None) -> Coding:
        """Of the model's own terms, or of others on the same rows."""
        sample.require(2)
        interacting = variables_of(term for term in self.model_terms() if len(term) > 1)
        return Coding.of(
            self.model_terms() if terms is None else terms,
            sample.groups[0].columns,
            sample.levels,
            binary=sample.binary,
            centred=interacting if self.centre else (),
        )

    def infer(self, fit: Fit, sample: Sample, question: Question) -> Finding:
        term = split_term(sample.term)
        for name in term:
            if isinstance(factor := fit.coding.variables[name], Factor):
                _require_levels(name, factor, sample.factors.get(name, ()))
        contrasts = fit.coding.picking(term)
        if len(contrasts) > 1:
            found = self.joint(fit, contrasts, sample, question)
        else:
            found = self.single(fit, contrasts[0], sample, question)
        return found.noting(self._meaning(fit.coding, term))

    def _meaning(self, coding: Coding, term: Term) -> Details:
        """Which level minus which a coefficient is, and where it holds."""
        details: Details = {}
        factors = {name: variable for name, variable in coding.variables.items() if isinstance(variable, Factor)}
        if pairs := {name: list(factors[name].levels) for name in term if name in factors and factors[name].width == 1}:
            details["levels"] = pairs
        higher = variables_of(other for other in coding.terms if set(other) > set(term))
        partners = [name for name in higher if name not in term]
        if averaged := [name for name in partners if self.centre or name in factors]:
            details["averaged"] = averaged
        if at_zero := [name for name in partners if name not in averaged]:
            details["at_zero"] = at_zero
        return details


def _require_levels(name: str, factor: Factor, planned: Sequence[str]) -> None:
    if empty := [level for level in planned if level not in factor.levels]:
        raise Undefined(f"level {empty[0]} of {name} has no observations")


def _without_lower_terms(terms: Sequence[Term], setting: Setting) -> Iterator[Objection]:
    """Without its lower term, a factor's coding would force that term's average effect to zero."""
    present = {frozenset(), *map(frozenset, terms)}
    for term in terms:
        for factor in (name for name in term if setting.types[name] == "category"):
            lower = [name for name in term if name != factor]
            if frozenset(lower) not in present:
                fix = f"Write {' * '.join(term)}."
                yield "test.predictors", f"{':'.join(term)} needs {':'.join(lower)} beside it. {fix}"
