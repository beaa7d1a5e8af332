"""How columns become a design matrix, and a point among the predictors a row of it."""

import itertools
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from planlock.fitting.terms import Term, variables_of
from planlock.stats.estimand import SPREAD
from planlock.stats.sample import Array, Undefined


@dataclass(frozen=True)
class Factor:
    """Coded to sum to zero, so that each coefficient is the first level minus another."""

    levels: Sequence[str]  # that occur
    places: Array  # among those, of each code in the data

    @classmethod
    def of(cls, name: str, codes: Array, levels: Sequence[str]) -> "Factor":
        present = np.bincount(codes, minlength=len(levels)) > 0
        if present.sum() < 2:
            raise Undefined(f"{name} has only one level")
        return cls(list(itertools.compress(levels, present)), present.cumsum() - 1)

    @property
    def width(self) -> int:
        return len(self.levels) - 1

    @cached_property
    def contrasts(self) -> Array:
        return 1 / len(self.levels) - np.eye(len(self.levels))[:, 1:]

    def labels(self, name: str) -> list[str]:
        return [f"{name} ({self.levels[0]} minus {level})" for level in self.levels[1:]]

    def coded(self, codes: Array) -> Array:
        return np.asarray(self.contrasts[self.places[codes]])

    def at(self, level: str | float | None) -> Array:
        """Without a level, the average over all of them."""
        return np.zeros(self.width) if level is None else self.contrasts[self.levels.index(str(level))]


@dataclass(frozen=True)
class Number:
    average: float  # the mean; for a binary column, halfway between its two values
    sd: float
    origin: float = 0.0
    width = 1

    @classmethod
    def of(cls, values: Array, *, binary: bool = False, centred: bool = False) -> "Number":
        average = 0.5 if binary else float(values.mean())
        return cls(average, float(values.std(ddof=1)), average if centred else 0.0)

    def labels(self, name: str) -> list[str]:
        return [name]

    def coded(self, values: Array) -> Array:
        return np.asarray((values - self.origin)[:, None])

    def at(self, value: str | float | None) -> Array:
        """Without a value, the average."""
        if value is None or value in SPREAD:
            return np.array([self.average - self.origin + SPREAD.get(str(value), 0) * self.sd])
        return np.array([float(value) - self.origin])


def _products(first: Array, second: Array) -> Array:
    """Row by row, each column of the first times each of the second."""
    return np.asarray((first[:, :, None] * second[:, None, :]).reshape(len(first), -1))


@dataclass(frozen=True)
class Coding:
    """The intercept comes first, and then the columns of each term."""

    terms: Sequence[Term]
    variables: Mapping[str, Factor | Number]

    @classmethod
    def of(
        cls,
        terms: Sequence[Term],
        columns: Mapping[str, Array],
        levels: Mapping[str, Sequence[str]],
        *,
        binary: Collection[str] = (),
        centred: Collection[str] = (),
    ) -> "Coding":
        """The columns that have `levels` hold codes into them."""
        variables: dict[str, Factor | Number] = {}
        for name in variables_of(terms):
            if name in levels:
                variables[name] = Factor.of(name, columns[name], levels[name])
            else:
                variables[name] = Number.of(columns[name], binary=name in binary, centred=name in centred)
        return cls(terms, variables)

    @cached_property
    def spans(self) -> dict[frozenset[str], range]:
        """The columns of each term."""
        spans, start = {}, 1
        for term in self.terms:
            width = math.prod(self.variables[name].width for name in term)
            spans[frozenset(term)] = range(start, start + width)
            start += width
        return spans

    @cached_property
    def width(self) -> int:
        return 1 + sum(map(len, self.spans.values()))

    @cached_property
    def names(self) -> list[str]:
        """Of its columns."""
        labels = (itertools.product(*(self.variables[name].labels(name) for name in term)) for term in self.terms)
        return ["intercept", *map(":".join, itertools.chain(*labels))]

    def matrix(self, columns: Mapping[str, Array], rows: int, at: Mapping[str, str] | None = None) -> Array:
        """With `at`, as if every row had these values."""
        coded = {name: variable.coded(columns[name]) for name, variable in self.variables.items()}
        coded |= {name: np.tile(self.variables[name].at(value), (rows, 1)) for name, value in (at or {}).items()}
        return self._assembled(coded, rows)

    def point(self, values: Mapping[str, str | float]) -> Array:
        """The row at these values. Other factors are averaged with equal weights, and numbers stand at their means."""
        return np.asarray(self._assembled(self._at(values), 1)[0])

    def slope(self, name: str, values: Mapping[str, str | float]) -> Array:
        """What one more unit of this number adds to that row."""
        more, less = (self._assembled(self._at(values) | {name: np.full((1, 1), step)}, 1)[0] for step in (1.0, 0.0))
        return np.asarray(more - less)

    def _at(self, values: Mapping[str, str | float]) -> dict[str, Array]:
        return {name: variable.at(values.get(name))[None] for name, variable in self.variables.items()}

    def picking(self, *terms: Collection[str]) -> Array:
        """The contrasts that pick out the coefficients of these terms."""
        columns = [column for term in terms for column in self.spans[frozenset(term)]]
        contrasts = np.zeros((len(columns), self.width))
        contrasts[range(len(columns)), columns] = 1
        return contrasts

    def _assembled(self, coded: Mapping[str, Array], rows: int) -> Array:
        blocks = (reduce(_products, (coded[name] for name in term)) for term in self.terms)
        return np.hstack([np.ones((rows, 1)), *blocks])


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


def standard_basis(x: Array) -> tuple[Array, Array]:
    """The same, with a mean square of 1 in each column and the intercept as it was."""
    basis, to_coefficients = orthonormal(x)
    return basis / basis[0, 0], to_coefficients / basis[0, 0]
