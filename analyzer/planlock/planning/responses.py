"""Draws the outcomes whose effects are log ratios: counts, ordered levels and times to an event."""

import math

import numpy as np
import scipy

from planlock.methods.designs import Process, Response
from planlock.plan.data_schema import Column
from planlock.plan.expectation import Expectation
from planlock.stats.sample import Array

# Where `expect` does not say.
MEAN_COUNT, THETA, EVENTS, ORDERED_LEVELS, TRIALS = 2.0, 2.0, 0.7, 5, 10


def draw(
    random: np.random.Generator,
    linear: Array,
    process: Process,
    column: Column,
    expect: Expectation,
    made: dict[str, Array],
) -> Array:
    """`linear` is each row's log ratio to the baseline. A time's event is written into `made`."""
    extent = made[process.extent] if process.extent else np.ones(len(linear))
    match process.response:
        case Response.SUCCESSES:
            chance = scipy.special.expit(scipy.special.logit(min(expect.mean or 0.5, 0.999)) + linear)
            return np.asarray(random.binomial(extent.astype(int), chance))
        case Response.ORDERED:
            return _ordered(random.logistic(linear), column)
        case Response.TIME:
            times = random.exponential(np.exp(-linear))
            end = float(np.quantile(times, expect.events or EVENTS))
            made[process.event or ""] = (times <= end).astype(np.int8)
            return np.asarray(np.minimum(times, end) * (column.range[1] / end if column.range else 1.0))
    mean = expect.mean or MEAN_COUNT
    rate = mean * extent * np.exp(linear)
    excess = expect.sd**2 / mean**2 - 1 / mean if isinstance(expect.sd, float) else None
    if excess is None and process.response is Response.OVERDISPERSED_COUNT:
        excess = 1 / THETA
    if excess and excess > 0:
        rate = rate * random.gamma(1 / excess, excess, len(rate))
    return np.asarray(random.poisson(np.minimum(rate, 1e15)))


def _ordered(latent: Array, column: Column) -> Array:
    """At the baseline, the levels are equally likely."""
    low, high = column.range or (1, ORDERED_LEVELS)
    count = len(column.levels) if column.levels else max(2, min(math.floor(high - low) + 1, 11))
    rank = np.searchsorted(scipy.special.logit(np.arange(1, count) / count), latent)
    return rank if column.levels else rank + low
