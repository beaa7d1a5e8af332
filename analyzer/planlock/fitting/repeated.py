"""The multivariate model of repeated measures: a row of outcomes for each subject, with a mean for each cell."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from planlock.fitting.coding import Coding, Factor
from planlock.fitting.fit import Fit, FixedDegrees, JointTest
from planlock.fitting.terms import Term, crossed
from planlock.stats.numeric import EPSILON, magnitude
from planlock.stats.sample import Array, Undefined


@dataclass(frozen=True, kw_only=True)
class RepeatedFit(Fit):
    within: Coding  # of the cells of one subject
    errors: Array  # the covariance of a subject's outcomes
    unit_covariance: Array  # of the coefficients, were `errors` the identity
    error_df: int
    noise: float = field(repr=False)  # a variance that is only rounding error

    def errors_of(self, term: Term) -> Array:
        """The covariance of the term's orthonormal contrasts within a subject."""
        inner = [name for name in term if name in self.within.variables]
        columns = list(self.within.spans[frozenset(inner)]) if inner else [0]
        contrasts = np.linalg.qr(_cell_rows(self.within)[:, columns])[0]
        errors = contrasts.T @ self.errors @ contrasts
        if np.trace(errors) <= max(self.noise, 1e-13 * np.trace(self.errors)):
            raise Undefined("the subjects do not differ in this effect, which leaves no error to test against")
        return np.asarray(errors)

    def univariate(self, term: Term) -> JointTest:
        """Type III, where sphericity holds."""
        contrasts, errors = self.coding.picking(term), self.errors_of(term)
        mean_square = self.chi_square(contrasts, self.unit_covariance) / len(contrasts)
        return JointTest(mean_square / float(np.diag(errors).mean()), len(contrasts), len(errors) * self.error_df)


def greenhouse_geisser(errors: Array) -> float:
    return float(np.trace(errors) ** 2 / (len(errors) * np.square(errors).sum()))


def huynh_feldt(errors: Array, error_df: int) -> float:
    """With Lecoutre's (1991) correction, and at most 1."""
    effective = len(errors) * greenhouse_geisser(errors)
    if error_df - effective < 1e-9:
        return 1.0 if error_df > 1 else 1 / len(errors)
    return min(1.0, ((error_df + 1) * effective - 2) / (len(errors) * (error_df - effective)))


def _crossing(factors: Mapping[str, Factor]) -> Coding:
    return Coding(crossed([(name,) for name in factors]), factors)


def _shape(factors: Mapping[str, object]) -> list[int]:
    return [len(factor.levels) for factor in factors.values() if isinstance(factor, Factor)]


def _cell_rows(coding: Coding) -> Array:
    """The design with one row for each cell, the last factor changing fastest."""
    shape = _shape(coding.variables)
    places = dict(zip(coding.variables, np.indices(shape).reshape(len(shape), -1), strict=True))
    factors = {name: factor for name, factor in coding.variables.items() if isinstance(factor, Factor)}
    codes = {name: np.searchsorted(factor.places, places[name]) for name, factor in factors.items()}
    return coding.matrix(codes, math.prod(shape))


def _cells(factors: Mapping[str, Factor], columns: Mapping[str, Array], rows: int) -> Array:
    cell = np.zeros(rows, dtype=np.intp)
    for name, factor in factors.items():
        cell = cell * len(factor.levels) + factor.places[columns[name]]
    return cell


def repeated(
    factors: Mapping[str, Factor], within: Sequence[str], columns: Mapping[str, Array], subject: Array, y: Array
) -> RepeatedFit:
    """Subjects are numbered from 0, and each has one row in every cell of `within`. Other factors lie between them."""
    inner = {name: factors[name] for name in within}
    outer = {name: factor for name, factor in factors.items() if name not in inner}
    outcomes = np.empty((int(subject.max()) + 1, math.prod(_shape(inner))))
    if outcomes.size != len(y):
        raise Undefined(f"some combination of {' and '.join(within)} has no observations")
    outcomes[subject, _cells(inner, columns, len(y))] = y - y[0]  # so that a large offset costs no digits
    group = np.empty(len(outcomes), dtype=np.intp)
    group[subject] = _cells(outer, columns, len(y))
    sizes = np.bincount(group, minlength=math.prod(_shape(outer)))
    if not sizes.all():
        raise Undefined(f"some combination of {' and '.join(outer)} has no observations")
    if (error_df := len(outcomes) - len(sizes)) < 1:
        raise Undefined("there are too few subjects to estimate the error")
    means = np.array([outcomes[group == index].mean(axis=0) for index in range(len(sizes))])
    residuals = outcomes - means[group]
    errors = residuals.T @ residuals / error_df

    coding = _crossing(outer | inner)
    from_means = np.linalg.inv(_cell_rows(coding))
    coefficients = from_means @ means.ravel()
    coefficients[0] += y[0]

    def covariance(of_subject: Array) -> Array:
        return np.asarray(from_means @ np.kron(np.diag(1 / sizes), of_subject) @ from_means.T)

    return RepeatedFit(
        coding,
        coefficients,
        covariance(errors),
        FixedDegrees(error_df),
        len(y),
        within=_crossing(inner),
        errors=errors,
        unit_covariance=covariance(np.eye(len(errors))),
        error_df=error_df,
        noise=(64 * EPSILON * magnitude(y)) ** 2,
    )
