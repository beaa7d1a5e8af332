"""From `a * b + c` to terms, and from terms to a design matrix."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import ClassVar, Self

import numpy as np
from pydantic import field_validator

from planlock.core.errors import suggestion
from planlock.core.fields import Names, Text, Types, expand_ranges
from planlock.methods.base import ALL_ALTERNATIVES, Objection, Test
from planlock.stats.inputs import Array, Design, Sample, Setting, Undefined

Term = tuple[str, ...]
PREDICTOR: Types = ("number", "binary", "category")
MOST_TERMS = 1000


def split_term(text: str) -> Term:
    return tuple(dict.fromkeys(name.strip() for name in text.split(":")))


def crossed(parts: Sequence[Term]) -> list[Term]:
    """Every main effect and interaction of the parts."""
    if 2 ** len(parts) > MOST_TERMS:
        raise ValueError(f"The model is past the limit of {MOST_TERMS:,} terms.")
    subsets = (itertools.combinations(parts, size) for size in range(1, len(parts) + 1))
    return [tuple(dict.fromkeys(itertools.chain(*subset))) for subset in itertools.chain(*subsets)]


def parse_predictors(text: str) -> list[Term]:
    if stray := re.search(r"[()~^/|=]", text):
        raise ValueError(
            f"'{stray[0]}' has no place here: join column names with +, * and : only. Transform columns in a derive "
            "step; a mixed model's random effects are its groups and slopes."
        )
    terms: dict[frozenset[str], Term] = {}
    for summand in expand_ranges(text.split("+")):
        for term in crossed([split_term(part) for part in summand.split("*")]):
            if "" in term:
                raise ValueError("A column name is missing beside a +, * or :.")
            terms.setdefault(frozenset(term), term)
    if len(terms) > MOST_TERMS:
        raise ValueError(f"The model is past the limit of {MOST_TERMS:,} terms.")
    return list(terms.values())


def unknown_terms(tested: Sequence[str], terms: Sequence[Term]) -> Iterator[Objection]:
    known, seen = {frozenset(term) for term in terms}, set()
    for name in tested:
        if (term := frozenset(split_term(name))) not in known:
            yield "test.terms", f"'{name}' is not in the model. {suggestion(name, map(':'.join, terms))}"
        elif term in seen:
            yield "test.terms", f"'{name}' is listed twice. List it once."
        seen.add(term)


def contrasts(levels: int) -> Array:
    """Sums to zero, and makes each coefficient the first level minus another."""
    return 1 / levels - np.eye(levels)[:, 1:]


@dataclass(frozen=True)
class DesignMatrix:
    """The intercept comes first."""

    x: Array
    spans: Mapping[frozenset[str], range]

    @classmethod
    def of(cls, terms: Sequence[Term], coded: Mapping[str, Array], rows: int) -> Self:
        """`coded` holds each variable as a matrix with a column for each of its degrees of freedom."""
        blocks, spans, start = [np.ones((rows, 1))], {}, 1
        for term in terms:
            block = reduce(lambda a, b: (a[:, :, None] * b[:, None, :]).reshape(rows, -1), (coded[v] for v in term))
            blocks.append(block)
            spans[frozenset(term)] = range(start, start := start + block.shape[1])
        return cls(np.hstack(blocks), spans)

    def span(self, term: str) -> range:
        return self.spans[frozenset(split_term(term))]


def coded_columns(sample: Sample, names: Sequence[str]) -> dict[str, Array]:
    """Levels that do not occur are left out of a factor."""
    coded = {}
    for name in names:
        values = sample.groups[0].columns[name]
        if name not in sample.levels:
            coded[name] = values[:, None]
            continue
        present = np.bincount(values) > 0
        if present.sum() < 2:
            raise Undefined(f"{name} has only one level")
        coded[name] = contrasts(int(present.sum()))[(present.cumsum() - 1)[values]]
    return coded


def orthonormal(x: Array) -> tuple[Array, Array]:
    """A well-conditioned basis for the columns, and the matrix that turns its coefficients into theirs."""
    if len(x) <= x.shape[1]:
        raise Undefined("there are no more observations than coefficients")
    centring = np.eye(x.shape[1])
    centring[0, 1:] = -x[:, 1:].mean(axis=0)
    centred = x + np.append(0.0, centring[0, 1:])
    basis, triangle = np.linalg.qr(centred)
    left = np.abs(np.diag(triangle))
    if (left <= 1e-9 * np.linalg.norm(centred, axis=0) + 1e-14 * np.linalg.norm(x, axis=0)).any():
        raise Undefined("the predictors are collinear, or one of them does not vary")
    return basis, centring @ np.linalg.inv(triangle)


class Model(Test):
    predictors: Text
    terms: Names | None = None
    null = "the coefficient of {term} in the model of {outcome} is {null}"
    designs = (Design.ONE,)
    alternatives = ALL_ALTERNATIVES
    honours: ClassVar[tuple[str, ...]] = ("null_value",)

    @field_validator("predictors")
    @classmethod
    def _tidy(cls, text: str) -> str:
        return " + ".join(map(":".join, parse_predictors(text)))

    def particulars(self) -> str:
        return f"the predictors {self.predictors.replace(':', ' × ')}"

    def variables(self) -> list[str]:
        return list(dict.fromkeys(itertools.chain(*parse_predictors(self.predictors))))

    def needs(self) -> Iterator[tuple[str, str, Types]]:
        return (("predictors", name, PREDICTOR) for name in self.variables())

    def completed(self, setting: Setting) -> Self:
        return self.model_copy(update={"terms": self.tested_terms()})

    def tested_terms(self) -> tuple[str, ...]:
        return self.terms or tuple(map(":".join, parse_predictors(self.predictors)))

    def term_columns(self, term: str) -> tuple[str, ...]:
        return split_term(term)

    def objections(self, setting: Setting) -> Iterator[Objection]:
        yield from unknown_terms(self.tested_terms(), parse_predictors(self.predictors))
        terms = parse_predictors(self.predictors)
        present = {frozenset(), *map(frozenset, terms)}
        for term, factor in ((one, name) for one in terms for name in one if setting.types[name] == "category"):
            # Without the lower term, coding to sum to zero would force its mean effect to zero.
            if frozenset(lower := [name for name in term if name != factor]) not in present:
                yield (
                    "test.predictors",
                    f"{':'.join(term)} needs {':'.join(lower)} beside it. Write {' * '.join(term)}.",
                )
        if set(setting.outcomes) & set(self.variables()):
            yield "test.predictors", "The outcome cannot predict itself. Remove it from the predictors."
        joint = [t for t in self.tested_terms() if any(len(setting.levels.get(v, ())) > 2 for v in split_term(t))]
        if joint and (setting.alternative != "two_sided" or setting.null):
            key = "null_value" if setting.alternative == "two_sided" else "alternative"
            yield key, f"{joint[0]} has several degrees of freedom, so its test is joint and has no direction."

    def design_matrix(self, sample: Sample) -> DesignMatrix:
        sample.require(2)
        coded = coded_columns(sample, self.variables())
        return DesignMatrix.of(parse_predictors(self.predictors), coded, len(sample.groups[0].y))

    def tested_span(self, sample: Sample, design: DesignMatrix) -> range:
        for name in split_term(sample.term):
            if name in sample.factors:
                seen = {sample.levels[name][code] for code in np.unique(sample.groups[0].columns[name])}
                if empty := [level for level in sample.factors[name] if level not in seen]:
                    raise Undefined(f"level {empty[0]} of {name} has no observations")
        return design.span(sample.term)
