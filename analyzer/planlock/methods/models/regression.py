"""Models that name their predictors."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Self

from pydantic import field_validator

from planlock.core.details import Details
from planlock.core.errors import series
from planlock.core.fields import Text, Types, added
from planlock.fitting.coding import Coding, Factor
from planlock.fitting.fit import Fit
from planlock.fitting.terms import Term, parse_predictors, split_sum, variables_of
from planlock.methods.base import Finding, Naming, Objection
from planlock.methods.capabilities import Monitored
from planlock.methods.designs import Setting
from planlock.methods.models.base import Model
from planlock.stats.question import Question
from planlock.stats.sample import Array, Sample

PREDICTOR: Types = ("number", "binary", "category")


class Regression(Model, Monitored):
    """A subclass supplies `fit`, and what a single contrast and a joint test of several give."""

    predictors: Text
    centre: bool = added(True, neutral=False)

    @field_validator("predictors")
    @classmethod
    def _tidy(cls, text: str) -> str:
        return " + ".join(map(":".join, parse_predictors(text)))

    @abstractmethod
    def joint(self, fit: Fit, contrasts: Array, sample: Sample, question: Question) -> Finding: ...

    def particulars(self, name: Naming) -> str:
        terms = [" × ".join(map(name, term)) for term in self.model_terms()]
        if len(factors := self.variables()) > 2 and len(terms) == 2 ** len(factors) - 1:
            terms = [*map(name, factors), "all their interactions"]
        return f"{series(terms)} as {'predictors' if len(terms) > 1 else 'the predictor'}"

    def model_terms(self) -> list[Term]:
        return parse_predictors(self.predictors)

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        return (("predictors", name, PREDICTOR) for name in self.variables())

    def joint_terms(self, levels: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
        many = {name for name, groups in levels.items() if len(groups) > 2}
        parts = {term: split_sum(term) for term in self.tested_terms()}
        return tuple(term for term, summed in parts.items() if len(summed) > 1 or many.intersection(summed[0]))

    def without(self, column: str) -> Self:
        kept = (term for term in self.model_terms() if column not in term)
        return self.model_copy(update={"predictors": " + ".join(map(":".join, kept))})

    def objections(self, setting: Setting) -> Iterator[Objection]:
        yield from super().objections(setting)
        yield from _without_lower_terms(self.model_terms(), setting)

    def coding(self, sample: Sample) -> Coding:
        sample.require(2)
        interacting = variables_of(term for term in self.model_terms() if len(term) > 1)
        return Coding.of(
            self.model_terms(),
            sample.groups[0].columns,
            sample.levels,
            binary=sample.binary,
            centred=interacting if self.centre else (),
        )

    def of_term(self, fit: Fit, sample: Sample, question: Question) -> Finding:
        terms = split_sum(sample.term)
        contrasts = fit.coding.picking(*terms)
        if len(contrasts) > 1:
            found = self.joint(fit, contrasts, sample, question)
        else:
            found = self.single(fit, contrasts[0], sample, question)
        return found.noting(self._meaning(fit.coding, terms))

    def _meaning(self, coding: Coding, terms: Sequence[Term]) -> Details:
        """Which level minus which a coefficient is, and where it holds."""
        details: Details = {}
        names = variables_of(terms)
        factors = {name: variable for name, variable in coding.variables.items() if isinstance(variable, Factor)}
        if pairs := {
            name: list(factors[name].levels) for name in names if name in factors and factors[name].width == 1
        }:
            details["levels"] = pairs
        untested = [other for other in coding.terms if set(other) not in map(set, terms)]
        higher = variables_of(other for other in untested if any(set(other) > set(term) for term in terms))
        partners = [name for name in higher if name not in names]
        if averaged := [name for name in partners if self.centre or name in factors]:
            details["averaged"] = averaged
        if at_zero := [name for name in partners if name not in averaged]:
            details["at_zero"] = at_zero
        return details


def cluster_objections(se: str, setting: Setting, *, clustered: bool) -> Iterator[Objection]:
    """`clustered` is whether these errors take account of clusters."""
    if clustered and not setting.clustered:
        yield "test.se", "Clustered errors need the hypothesis's cluster. Add cluster: COLUMN."
    if setting.clustered and not clustered:
        yield "cluster", f"se: {se} takes no account of clusters. Write se: cluster in the test."


def _without_lower_terms(terms: Sequence[Term], setting: Setting) -> Iterator[Objection]:
    """Without its lower term, a factor's coding would force that term's average effect to zero."""
    present = {frozenset(), *map(frozenset, terms)}
    for term in terms:
        for factor in (name for name in term if setting.types[name] == "category"):
            lower = [name for name in term if name != factor]
            if frozenset(lower) not in present:
                fix = f"Write {' * '.join(term)}."
                yield "test.predictors", f"{':'.join(term)} needs {':'.join(lower)} beside it. {fix}"
