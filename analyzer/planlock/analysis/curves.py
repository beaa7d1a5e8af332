"""The Kaplan-Meier curves of a comparison of times to an event."""

import math
from collections.abc import Iterator

import numpy as np

from planlock.analysis.samples import Sampler
from planlock.core.summaries import LEAST_DESCRIBED, Curve
from planlock.stats import survival
from planlock.stats.sample import Array, Sample

STEPS_PER_TICK = 20
MOST_CURVES = 6


def by_group(sampler: Sampler, sample: Sample) -> dict[str, tuple[Array, Array]]:
    """Each group's times, and whether they ended in the event. Nothing, where the outcome is no such time."""
    event, by = sampler.hypothesis.test.process().event, sampler.table.by
    if not (event and by):
        return {}
    if sample.names:
        return {name: (group.y, group.columns[event]) for name, group in zip(sample.names, sample.groups, strict=True)}
    [whole], column = sample.groups, sampler.table.columns[by]
    rows = {
        level: whole.columns[by] == (code if column.levels else int(level)) for code, level in enumerate(column.groups)
    }
    return {level: (whole.y[held], whole.columns[event][held]) for level, held in rows.items() if held.any()}


def of(sampler: Sampler, sample: Sample) -> Iterator[Curve]:
    groups = by_group(sampler, sample)
    if not 0 < len(groups) <= MOST_CURVES or min(len(times) for times, _ in groups.values()) < LEAST_DESCRIBED:
        return
    ticks = _ticks(max(float(times.max()) for times, _ in groups.values()))
    for name, (times, event) in groups.items():
        moments = _steps(np.sort(times[event == 1]), ticks[1] / STEPS_PER_TICK, float(times.max()))
        event_times, surviving = survival.kaplan_meier(times, event)
        yield Curve(
            group=name,
            n=len(times),
            events=int(event.sum()),
            median=survival.median(times, event),
            times=tuple(moments),
            surviving=tuple(np.append(1.0, surviving)[np.searchsorted(event_times, moments, "right")].tolist()),
            ticks=tuple(ticks),
            at_risk=tuple(survival.at_risk(times, np.array(ticks)).tolist()),
        )


def _ticks(longest: float) -> list[float]:
    """At most eight round times, from 0."""
    power = 10.0 ** math.floor(math.log10((longest or 1) / 7))
    gap = next(power * round_number for round_number in (1, 2, 3, 5, 10) if longest / (power * round_number) <= 7)
    return [float(f"{gap * place:.12g}") for place in range(max(2, int(longest / gap) + 1))]


def _steps(event_times: Array, gap: float, longest: float) -> list[float]:
    """Multiples of the gap with several events between them, and the end of the follow-up."""
    grid = (np.arange(1, math.ceil(longest / gap) + 1) * gap).tolist()
    moments, passed = [], 0
    for moment, events in zip(grid, np.searchsorted(event_times, grid, "right").tolist(), strict=True):
        left = len(event_times) - events
        if (events - passed >= LEAST_DESCRIBED and not 0 < left < LEAST_DESCRIBED) or moment == grid[-1]:
            moments.append(moment)
            passed = events
    return moments
