"""What models share: one fit for all of its estimands, and predictors with their terms."""

import itertools
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import ClassVar, Self

import numpy as np

from planlock.core.errors import suggestion
from planlock.core.fields import Names
from planlock.core.summaries import MarginalMean
from planlock.fitting.coding import Factor
from planlock.fitting.fit import Fit
from planlock.fitting.terms import Term, split_sum, variables_of
from planlock.methods.base import ALL_ALTERNATIVES, Finding, Objection, Test
from planlock.methods.capabilities import HasEstimands, HasFit, HasTerms
from planlock.methods.designs import Design, Process, Setting
from planlock.methods.models import estimands
from planlock.methods.models.links import IDENTITY, Link
from planlock.stats.estimand import Estimand, Form
from planlock.stats.question import Question
from planlock.stats.sample import Array, Sample, Undefined


def unknown_terms(tested: Sequence[str], terms: Sequence[Term]) -> Iterator[Objection]:
    known, seen = {frozenset(term) for term in terms}, set()
    for name in tested:
        term = frozenset(map(frozenset, split_sum(name)))
        if not term <= known:
            yield "test.terms", f"'{name}' is not in the model. {suggestion(name, map(':'.join, terms))}"
        elif term in seen or len(term) < len(split_sum(name)):
            yield "test.terms", f"'{name}' is listed twice. List it once."
        seen.add(term)


class Fitted(Test, HasFit):
    """Fits once for all the comparisons that have the same rows."""

    @abstractmethod
    def fit(self, sample: Sample, question: Question) -> Fit: ...

    @abstractmethod
    def infer(self, fit: Fit, sample: Sample, question: Question) -> Finding:
        """The finding for the sample's term or pair."""

    @property
    def link(self) -> Link:
        return IDENTITY

    def marginal_mean(self, fit: Fit, cell: Mapping[str, str], question: Question) -> MarginalMean | None:
        try:
            with np.errstate(all="ignore"):
                return self.link.means and estimands.marginal_mean(cell, fit, self.link.means, question)
        except Undefined:
            return None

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


class Model(Fitted, HasTerms, HasEstimands):
    """Answers for its terms or, with `by`, for estimands. A subclass supplies its terms, `fit`, and their findings."""

    terms: Names | None = None
    null = "the coefficient of {term} in the model of {outcome} is {null}"
    designs = (Design.ONE,)
    alternatives = ALL_ALTERNATIVES
    honours: ClassVar[tuple[str, ...]] = ("null_value",)

    @abstractmethod
    def model_terms(self) -> list[Term]: ...

    @abstractmethod
    def single(self, fit: Fit, weights: Array, sample: Sample, question: Question) -> Finding:
        """The finding for one weighted sum of the coefficients."""

    @abstractmethod
    def of_term(self, fit: Fit, sample: Sample, question: Question) -> Finding: ...

    def has_means(self) -> bool:
        return self.link.means is not None

    def null_template(self, design: Design) -> str:
        return self.null.replace("coefficient", self.link.slope.words)

    def estimand_null(self, estimand: Estimand) -> str:
        return estimands.null_of(estimand, self.link)

    def variables(self) -> list[str]:
        return variables_of(self.model_terms())

    def completed(self, setting: Setting) -> Self:
        return self if setting.by else self.model_copy(update={"terms": self.tested_terms()})

    def tested_terms(self) -> tuple[str, ...]:
        return self.terms or tuple(map(":".join, self.model_terms()))

    def process(self) -> Process:
        effects = tuple(part for term in self.tested_terms() for part in split_sum(term))
        return Process(predictors=tuple(self.variables()), effects=effects)

    def objections(self, setting: Setting) -> Iterator[Objection]:
        yield from unknown_terms(self.tested_terms(), self.model_terms())
        if set(setting.outcomes) & set(self.variables()):
            key = next(key for key, name, _ in self.needs() if name in setting.outcomes)
            yield f"test.{key}", "The outcome cannot predict itself. Remove it from the predictors."
        if setting.by and self.terms:
            yield "test.terms", "With by, the comparisons are those of marginal means. Remove terms, or by."
        joint = () if setting.by else self.joint_terms(setting.levels)
        if joint and (setting.alternative != "two_sided" or setting.null):
            key = "null_value" if setting.alternative == "two_sided" else "alternative"
            yield key, f"The test of {joint[0]} is joint, and has no direction. For one, compare its levels with by."

    def infer(self, fit: Fit, sample: Sample, question: Question) -> Finding:
        if sample.estimand:
            return self._of_estimand(sample.estimand, fit, sample, question)._replace(fit=fit)
        for term in split_sum(sample.term):
            _require_several_clusters(sample, term)
            for name in term:
                _require_levels(fit, name, sample.factors.get(name, ()))
        return self.of_term(fit, sample, question)._replace(fit=fit)

    def _of_estimand(self, estimand: Estimand, fit: Fit, sample: Sample, question: Question) -> Finding:
        estimand = estimands.among_present(estimand, fit)
        _require_several_clusters(sample, estimand.columns)
        for point in estimand.points() or [dict(estimand.at)]:
            for name, value in point.items():
                _require_levels(fit, name, [value])
        if estimand.response:
            return estimands.standardised(estimand, fit, self.link, sample.groups[0].columns, question)
        found = self.single(fit, estimands.weights_of(estimand, fit), sample, question)
        estimate = found.estimate.model_copy(update={"name": estimands.quantity_of(estimand, self.link).name})
        found = found._replace(estimate=estimate)
        if self.link.ratio and estimand.form is Form.CONTRAST:  # with any weights, it is no ratio of two groups
            found = found._replace(effect=estimate)
        if self.link.means:
            means = estimands.marginal_means(estimand, fit, self.link.means, question)
            found = found._replace(marginal_means=tuple(means))
        partners = variables_of(term for term in self.model_terms() if set(term) > set(estimand.by))
        averaged = [name for name in partners if name not in estimand.columns]
        return found.noting({"averaged": averaged} if averaged else {})


def _require_levels(fit: Fit, name: str, planned: Sequence[str]) -> None:
    factor = fit.coding.variables[name]
    if isinstance(factor, Factor) and (empty := [level for level in planned if level not in factor.levels]):
        raise Undefined(f"level {empty[0]} of {name} has no observations")


def _require_several_clusters(sample: Sample, columns: tuple[str, ...]) -> None:
    """Where a level, or a cell of an interaction, lies in one cluster, nothing shows how such clusters vary."""
    [group] = sample.groups
    if group.cluster is None:
        return
    factors = [name for name in columns if name in sample.levels or len(np.unique(group.columns[name])) == 2]
    if not factors:
        return
    cells = np.column_stack([group.columns[name] for name in factors])
    occupied = np.unique(np.column_stack([cells, group.cluster]), axis=0)
    if np.unique(occupied[:, :-1], axis=0, return_counts=True)[1].min() < 2:
        raise Undefined(f"a level of {' × '.join(factors)} lies in one cluster, so it has no clustered error")
