"""Cox's model with Efron's ties. Newton's steps are taken here, since statsmodels' take four times as long as R's."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from planlock.fitting.coding import Coding, standard_basis
from planlock.fitting.fit import Fit, without_intercept
from planlock.fitting.sandwich import numbered
from planlock.stats.resampling.blocks import sum_by
from planlock.stats.sample import Array, Undefined
from planlock.stats.survival import RiskSets

MOST_STEPS = 60
UNBOUNDED = "some predictor orders the events perfectly, as when a group has none, so no finite estimate exists"


class _Partial(NamedTuple):
    """The partial likelihood at some coefficients."""

    log_likelihood: float
    information: Array
    scores: Array  # each row's part of the gradient


def _partial(sets: RiskSets, x: Array, coefficients: Array) -> _Partial:
    linear = x @ coefficients
    risk = np.exp(linear - linear.max())[:, None]
    weighted = np.column_stack([risk, risk * x])
    # The kth of d events at one time finds k / d of each of them gone.
    event_time = sets.time[sets.event]
    gone = ((np.arange(len(event_time)) - np.searchsorted(event_time, event_time)) / sets.events[event_time])[:, None]
    totals = sets.at_risk(weighted)[event_time] - gone * sets.per_time(weighted * sets.event[:, None])[event_time]
    means = totals[:, 1:] / totals[:, :1]

    steps = np.column_stack([np.ones(len(means)), means]) / totals[:, :1]
    spared = sum_by(event_time, gone * steps, len(sets.events))[sets.time] * sets.event[:, None]
    exposure = risk * (sets.so_far(sum_by(event_time, steps, len(sets.events)))[sets.time] - spared)
    mean_at_event = sum_by(event_time, means, len(sets.events)) / np.maximum(sets.events, 1)[:, None]
    scores = sets.event[:, None] * (x - mean_at_event[sets.time]) - x * exposure[:, :1] + exposure[:, 1:]
    log_likelihood = float((linear[sets.event] - linear.max() - np.log(totals[:, 0])).sum())
    return _Partial(log_likelihood, (x * exposure[:, :1]).T @ x - means.T @ means, scores)


def _maximised(sets: RiskSets, x: Array) -> tuple[Array, _Partial]:
    coefficients = np.zeros(x.shape[1])
    here = _partial(sets, x, coefficients)
    least = 1e-9 * sets.events.sum()
    if np.linalg.eigvalsh(here.information)[0] < least:
        raise Undefined("a predictor does not vary among those at risk together, as when it is one of the strata")
    step = np.linalg.solve(here.information, here.scores.sum(axis=0))
    for _ in range(MOST_STEPS):
        if np.abs(step).max() < 1e-9:
            return coefficients, here
        there = _partial(sets, x, coefficients + step)
        finite = np.isfinite(there.log_likelihood) and np.isfinite(there.information).all()
        if not (finite and there.log_likelihood >= here.log_likelihood - 1e-10 * abs(here.log_likelihood)):
            step /= 2
            continue
        coefficients, here = coefficients + step, there
        if np.linalg.eigvalsh(here.information)[0] < least:
            break
        step = np.linalg.solve(here.information, here.scores.sum(axis=0))
    raise Undefined(UNBOUNDED)


def cox(coding: Coding, columns: Mapping[str, Array], sets: RiskSets, cluster: Array | None = None) -> Fit:
    """With clusters, the errors are Lin and Wei's (1989)."""
    rows = len(sets.order)
    basis, to_coefficients = standard_basis(coding.matrix(columns, rows))
    coefficients, best = _maximised(sets, basis[sets.order, 1:])
    covariance = np.linalg.inv(best.information)
    if cluster is not None:
        index, count = numbered(cluster[sets.order])
        influence = sum_by(index, best.scores, count) @ covariance
        covariance = influence.T @ influence
    return without_intercept(coding, to_coefficients, coefficients, covariance, rows)
