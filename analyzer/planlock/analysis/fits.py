"""What the results say of each fitted model."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from planlock.analysis.descriptives import describe, withheld
from planlock.analysis.stages import Judged
from planlock.core.summaries import LEAST_DESCRIBED, CellMean, Coefficient, FittedModel
from planlock.methods.base import Finding
from planlock.methods.capabilities import HasFit
from planlock.plan.data_schema import BINARY_LEVELS
from planlock.stats.question import finite
from planlock.stats.sample import Array, Sample

if TYPE_CHECKING:
    from planlock.fitting.fit import Fit

MOST_CELLS, MOST_TERMS = 36, 15


def of(members: Sequence[Judged], *, private: bool) -> Iterator[FittedModel]:
    """One for each outcome and slice of a hypothesis, where it could be fitted."""
    first: dict[tuple[int, int], tuple[Judged, Fit]] = {}
    for member in members:
        if isinstance(member.found, Finding) and member.found.fit:
            first.setdefault((id(member.sample.groups), id(member.test)), (member, member.found.fit))
    return (_described(member, fit, private=private) for member, fit in first.values())


def _described(member: Judged, fit: "Fit", *, private: bool) -> FittedModel:
    errors = np.sqrt(np.maximum(np.diag(fit.covariance), 0))
    coefficients = [
        Coefficient(term=term, estimate=finite(value), se=finite(se))
        for term, value, se in zip(fit.coding.names, fit.coefficients, errors, strict=True)
    ]
    further: dict[str, Any] = {}
    if residual := fit.residual:
        further["r2"] = 1 - residual.variance * residual.df / residual.total
    if random := fit.random:
        further |= {"random": random.structure, "variances": random.variances, "singular": random.singular}
    return FittedModel(
        hypothesis=member.sampler.name,
        outcome=member.planned.outcome,
        slice={name: member.planned.slice[name] for name in member.sampler.hypothesis.slices},
        rows=fit.rows,
        coefficients=tuple(coefficients if fit.has_intercept else coefficients[1:]),
        means=_means(member, fit, private=private),
        **further,
    )


def _means(member: Judged, fit: "Fit", *, private: bool) -> dict[str, tuple[CellMean, ...]]:
    """For the terms that are made of factors alone."""
    from planlock.fitting.coding import Factor

    if not isinstance(member.test, HasFit):
        return {}
    levels = {name: variable.levels for name, variable in fit.coding.variables.items() if isinstance(variable, Factor)}
    levels |= {name: BINARY_LEVELS for name in fit.coding.variables if name in member.sample.binary}
    factorial = (term for term in fit.coding.terms if levels.keys() >= set(term))
    small = [term for term in factorial if math.prod(len(levels[name]) for name in term) <= MOST_CELLS]
    means = {}
    for term in small[:MOST_TERMS]:
        cells = (dict(zip(term, cell, strict=True)) for cell in itertools.product(*(levels[name] for name in term)))
        means[":".join(term)] = tuple(_cell_mean(member, fit, cell, private=private) for cell in cells)
    return means


def _cell_mean(member: Judged, fit: "Fit", cell: Mapping[str, str], *, private: bool) -> CellMean:
    assert isinstance(member.test, HasFit)
    column = member.sampler.table.columns[member.planned.outcome]
    observed = describe(_values_in(member.sample, cell), "censored" if member.test.process().event else column.type)
    if private and 0 < observed.n < LEAST_DESCRIBED:  # its estimated mean may be its own
        return CellMean(levels=tuple(cell.values()), observed=withheld(observed))
    described = CellMean(levels=tuple(cell.values()), observed=observed)
    mean = member.test.marginal_mean(fit, cell, member.question)
    return described.model_copy(update={"value": mean.value, "se": mean.se, "ci": mean.ci}) if mean else described


def _values_in(sample: Sample, cell: Mapping[str, str]) -> Array:
    """The outcome's."""
    if sample.names:  # its groups are the cells of all its factors
        every = (
            dict(zip(sample.factors, levels, strict=True)) for levels in itertools.product(*sample.factors.values())
        )
        return np.concatenate([y for y, own in zip(sample.ys, every, strict=True) if own.items() >= cell.items()])
    [group] = sample.groups
    codes = {
        name: sample.levels[name].index(level) if name in sample.levels else int(level) for name, level in cell.items()
    }
    return np.asarray(group.y[np.logical_and.reduce([group.columns[name] == code for name, code in codes.items()])])
