"""From an estimand to the weights of a fit's coefficients, and to the marginal means that it compares."""

from collections.abc import Iterator, Mapping
from itertools import compress

import numpy as np

from planlock.core.quantities import Quantity
from planlock.core.summaries import MarginalMean
from planlock.fitting.coding import Factor
from planlock.fitting.fit import Contrast, Fit
from planlock.methods.base import Finding
from planlock.methods.models.findings import wald_finding
from planlock.methods.models.links import CONTRAST, Link, Means
from planlock.stats.distributions import wald
from planlock.stats.estimand import Estimand, Form
from planlock.stats.question import Question, finite
from planlock.stats.sample import Array


def quantity_of(estimand: Estimand, link: Link) -> Quantity:
    if estimand.form is Form.CONTRAST:
        return CONTRAST
    if estimand.response and link.means:
        return link.means.difference
    return link.slope if estimand.form is Form.SLOPE else link.pair


def null_of(estimand: Estimand, link: Link) -> str:
    """As a test's `null` is written."""
    if estimand.form is Form.CONTRAST:
        return "the contrast {term} in the model of {outcome} is {null}"
    between = "for one more unit of {term}" if estimand.form is Form.SLOPE else "of {first} against {second}"
    return f"the {quantity_of(estimand, link).words} {between} in the model of {{outcome}} is {{null}}"


def among_present(estimand: Estimand, fit: Fit) -> Estimand:
    """Without the cells that have neither weight nor rows."""
    absent = {
        (name, level)
        for point in estimand.points()
        for name, level in point.items()
        if isinstance(factor := fit.coding.variables[name], Factor) and level not in factor.levels
    }
    kept = [
        bool(weight) or absent.isdisjoint(point.items())
        for weight, point in zip(estimand.weights, estimand.points(), strict=True)
    ]
    return estimand._replace(cells=list(compress(estimand.cells, kept)), weights=list(compress(estimand.weights, kept)))


def weights_of(estimand: Estimand, fit: Fit) -> Array:
    if estimand.form is Form.SLOPE:
        return fit.coding.slope(estimand.by[0], estimand.at)
    return np.asarray(np.array(estimand.weights) @ [fit.coding.point(point) for point in estimand.points()])


def marginal_means(estimand: Estimand, fit: Fit, means: Means, question: Question) -> Iterator[MarginalMean]:
    for cell, point in zip(estimand.cells, estimand.points(), strict=True):
        yield marginal_mean(point, fit, means, question).model_copy(update={"group": ", ".join(cell)})


def marginal_mean(point: Mapping[str, str], fit: Fit, means: Means, question: Question) -> MarginalMean:
    """Its interval is made where the model is linear, and transformed back."""
    value, se, df = fit.contrast(fit.coding.point(point))
    low, high = map(means.value, wald(value, se, df)(question.level))
    return _mean(tuple(point.values()), means.value(value), se * means.derivative(value), low, high)


def _mean(cell: tuple[str, ...], value: float, se: float, low: float, high: float) -> MarginalMean:
    return MarginalMean(group=", ".join(cell), value=finite(value), se=finite(se), ci=(finite(low), finite(high)))


def standardised(estimand: Estimand, fit: Fit, link: Link, columns: Mapping[str, Array], question: Question) -> Finding:
    """Compares the predictions, averaged over the analysed rows, with errors by the delta method."""
    assert link.means
    if estimand.form is Form.SLOPE:
        [by] = estimand.by
        designs = (fit.coding.matrix({**columns, by: columns[by] + step}, fit.rows, estimand.at) for step in (1, 0))
    else:
        designs = (fit.coding.matrix(columns, fit.rows, point) for point in estimand.points())
    values, gradients = [], []
    for design in designs:
        linear = design @ fit.coefficients
        values.append(float(link.means.value(linear).mean()))
        gradients.append(link.means.derivative(linear) @ design / fit.rows)

    def combined(weights: Array) -> Contrast:
        return fit.contrast(weights @ gradients)._replace(value=float(weights @ values))

    found = wald_finding(quantity_of(estimand, link), combined(np.array(estimand.weights or (1, -1))), None, question)
    averages = zip(estimand.cells, map(combined, np.eye(len(values))), strict=False)
    means = [_mean(cell, mean.value, mean.se, *wald(*mean)(question.level)) for cell, mean in averages]
    return found._replace(marginal_means=tuple(means))
