"""What the results say of each fitted model."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from planlock.analysis.stages import Judged
from planlock.core.results import Coefficient, FittedModel
from planlock.methods.base import Finding
from planlock.stats.question import finite

if TYPE_CHECKING:
    from planlock.fitting.fit import Fit


def of(members: Sequence[Judged]) -> Iterator[FittedModel]:
    """One for each outcome and slice of a hypothesis, where it could be fitted."""
    first: dict[tuple[int, int], tuple[Judged, Fit]] = {}
    for member in members:
        if isinstance(member.found, Finding) and member.found.fit:
            first.setdefault((id(member.sample.groups), id(member.test)), (member, member.found.fit))
    return (_described(member, fit) for member, fit in first.values())


def _described(member: Judged, fit: "Fit") -> FittedModel:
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
        **further,
    )
