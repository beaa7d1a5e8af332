"""What describes the data beside their tests: each group, the baseline table, and mean ranks."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from planlock.analysis.samples import Sampler
from planlock.core.summaries import LEAST_DESCRIBED, Baseline, Descriptives
from planlock.data.cells import as_text
from planlock.data.prepare import Prepared
from planlock.plan.comparisons import Planned
from planlock.plan.data_schema import Describe
from planlock.stats.numeric import moments
from planlock.stats.question import finite
from planlock.stats.sample import Array

UNIT = "\x01unit"
MOST_RANKED = 30


def describe(values: Array, kind: str) -> Descriptives:
    if kind not in ("number", "binary") or not len(values):
        return Descriptives(n=len(values))
    with np.errstate(all="ignore"):
        mean, variance = moments(values)
    if kind == "binary" or len(values) < 2:
        return Descriptives(n=len(values), mean=finite(mean))
    central = [(len(values) - 1) // 2, len(values) // 2]
    ordered = values if (values[1:] >= values[:-1]).all() else np.partition(values, central)
    return Descriptives(
        n=len(values), mean=finite(mean), sd=finite(math.sqrt(variance)), median=finite(ordered[central].sum() / 2)
    )


def withheld(described: Descriptives) -> Descriptives:
    """Of private data. A mean and a standard deviation give away the values of one or two."""
    return described if described.n >= LEAST_DESCRIBED else Descriptives(n=described.n)


def baseline(table: Prepared, wanted: Describe, *, private: bool) -> Iterator[Baseline]:
    """Each unit counts once in a group. Where it has several rows there, a number is their mean."""
    units = table.codes(table.unit) if table.unit else np.arange(table.frame.height)
    frame = table.frame.with_columns(pl.Series(UNIT, units)).filter(pl.col(UNIT) >= 0)
    groups = {"": frame}
    if by := wanted.by:
        groups = {level: frame.filter(as_text(frame[by]) == level) for level in table.columns[by].groups}
    for name in wanted.columns:
        for group, rows in groups.items():
            known = rows.select(UNIT, value=rows[name]).drop_nulls()
            described, levels = _among_units(known, table.columns[name].groups)
            if private and described.n < LEAST_DESCRIBED:
                described, levels = withheld(described), {}
            missing = rows[UNIT].n_unique() - described.n
            yield Baseline(column=name, group=group, missing=missing, described=described, levels=levels)


def _among_units(known: pl.DataFrame, levels: Sequence[str]) -> tuple[Descriptives, dict[str, int]]:
    if levels:
        held = as_text(known.unique()["value"])
        return Descriptives(n=known[UNIT].n_unique()), {level: int((held == level).sum()) for level in levels}
    unit = np.unique(known[UNIT].to_numpy(), return_inverse=True)[1]
    return describe(np.bincount(unit, known["value"].to_numpy()) / np.bincount(unit), "number"), {}


def mean_ranks(sampler: Sampler) -> dict[str, float]:
    """Over the units that have every group (Demšar 2006). Ties share their ranks."""
    hypothesis = sampler.hypothesis
    levels = hypothesis.all_pairs_of
    if not (sampler.matched and 2 < len(levels) <= MOST_RANKED) or hypothesis.for_each or len(hypothesis.outcome) > 1:
        return {}
    [outcome] = hypothesis.outcome
    if sampler.table.columns[outcome].type != "number" or any(hypothesis.test.needs()):
        return {}
    planned = Planned(outcome, {}, levels, None)
    values = np.array(sampler.sample(planned, sampler.selection(planned)).ys)
    if values.shape[1] < LEAST_DESCRIBED:
        return {}
    ranks = ((values > own).sum(axis=0) + ((values == own).sum(axis=0) + 1) / 2 for own in values)
    return {level: float(rank.mean()) for level, rank in zip(levels, ranks, strict=True)}
