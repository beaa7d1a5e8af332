"""Who is at risk at each time, and what follows from that alone."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from planlock.stats.resampling.blocks import sum_by
from planlock.stats.sample import Array, Undefined


@dataclass(frozen=True)
class RiskSets:
    """Rows are taken in `order`: by stratum, and within it by time. Each stratum's distinct times are numbered on."""

    order: Array
    time: Array  # each row's number
    event: Array  # whether it ends in one
    events: Array  # at each time
    first: Array  # for each time, the first of its stratum
    end: Array  # and one past the last

    @classmethod
    def of(cls, times: Array, event: Array, strata: Array | None = None) -> Self:
        if (times < 0).any():
            raise Undefined("some times are negative")
        if not event.any():
            raise Undefined("there are no events")
        strata = np.zeros(len(times)) if strata is None else strata
        order = np.lexsort((times, strata))
        times, strata, event = times[order], strata[order], event[order] == 1
        # Times that differ by a rounding error are tied.
        starts = np.append(True, (np.diff(times) > 1e-12 * times[1:]) | (strata[1:] != strata[:-1]))
        time, stratum = starts.cumsum() - 1, strata[starts]
        first, end = np.searchsorted(stratum, stratum, "left"), np.searchsorted(stratum, stratum, "right")
        return cls(order, time, event, np.bincount(time, event), first, end)

    def per_time(self, values: Array) -> Array:
        """The totals of the rows that end at each time."""
        return np.asarray(sum_by(self.time, values, len(self.events)))

    def at_risk(self, values: Array) -> Array:
        """The totals of the rows that last at least until each time."""
        later = np.pad(self.per_time(values)[::-1].cumsum(axis=0)[::-1], [(0, 1), (0, 0)])
        return np.asarray(later[:-1] - later[self.end])

    def so_far(self, per_time: Array) -> Array:
        """The totals up to and with each time."""
        earlier = np.pad(per_time.cumsum(axis=0), [(1, 0), (0, 0)])
        return np.asarray(earlier[1:] - earlier[self.first])


def log_rank(sets: RiskSets, in_first: Array) -> float:
    """Mantel's z: the first group's events less those expected of it, over their standard deviation."""
    in_first = in_first[sets.order]
    everyone, first = sets.at_risk(np.column_stack([np.ones(len(in_first)), in_first])).T
    share, events = first / everyone, sets.events
    variance = float((events * share * (1 - share) * (everyone - events) / np.maximum(everyone - 1, 1)).sum())
    if not variance > 0:
        raise Undefined("no event happened while both groups had someone who outlived it")
    return float(in_first[sets.event].sum() - events @ share) / math.sqrt(variance)


def at_risk(times: Array, moments: Array) -> Array:
    return np.asarray(len(times) - np.searchsorted(np.sort(times), moments))


def kaplan_meier(times: Array, event: Array) -> tuple[Array, Array]:
    """The times of events, and the share that survives each."""
    event_times, events = np.unique(times[event == 1], return_counts=True)
    return event_times, np.cumprod(1 - events / at_risk(times, event_times))


def median(times: Array, event: Array) -> float | None:
    """Of the Kaplan-Meier curve; None where it stays above a half. Where it rests on a half, the middle of that."""
    event_times, surviving = kaplan_meier(times, event)
    reached, passed = event_times[surviving < 0.5 + 1e-9], event_times[surviving < 0.5 - 1e-9]
    if not len(reached):
        return None
    return float(reached[0] + (passed[0] if len(passed) else times.max())) / 2
