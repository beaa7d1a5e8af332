"""The table that a plan analyses: prepared, and cut to each planned look."""

from collections.abc import Sequence

import polars as pl

from planlock.core.errors import DataError
from planlock.data.cells import as_text
from planlock.data.dataset import Dataset
from planlock.data.prepare import Prepared, Strays
from planlock.plan.hypothesis import Hypothesis
from planlock.plan.schema import Plan
from planlock.plan.steps import columns_after_all
from planlock.stats.anytime import LEAST_MONITORED

SEED = "seed"


def seed_numbers(frame: pl.DataFrame) -> pl.Series:
    """Seed 7 may be written 07 in a file's name."""
    return as_text(frame[SEED]).cast(pl.Float64, strict=False)


def _unplanned_seeds(seeds: Sequence[int], by: Sequence[str]) -> Strays:
    def describe(frame: pl.DataFrame) -> pl.Series | None:
        if SEED not in frame.columns:
            return None
        planned = seed_numbers(frame).is_in(list(map(float, seeds))).fill_null(False)
        described = as_text(frame[SEED]).fill_null("(none)")
        for name in (name for name in by if name in frame.columns):
            described = described + " in " + as_text(frame[name]).fill_null("(none)")
        return described.set(planned, None)

    return describe


def arms(plan: Plan) -> str | None:
    """The column by whose groups the flow is told: that of the primary outcome's first test."""
    columns = columns_after_all(plan.data.prepare, plan.data.columns)
    hypotheses = sorted(plan.hypotheses.values(), key=lambda each: plan.primary_outcome not in each.outcome)
    named = (hypothesis.grouping(columns) for hypothesis in hypotheses)
    return next(filter(None, [plan.data.describe.by if plan.data.describe else None, *named]), None)


def prepare(plan: Plan, data: Dataset, seeds: Sequence[int]) -> Prepared:
    if data.main.frame.is_empty():
        raise DataError("The data hold no rows, so there is nothing to analyse. Check the files at data.path.")
    by = next((hypothesis.by[0] for hypothesis in plan.hypotheses.values() if hypothesis.by), None)
    table = Prepared(data.main.frame, plan.data.columns, plan.data.unit, data, arms(plan))
    table.note_reading(data.main.disowned)
    table.run(plan.data.prepare, {"unplanned_seeds": _unplanned_seeds(seeds, [by] if by else [])} if seeds else {})
    if table.frame.is_empty():
        last = next(step for step in table.flow if not step.rows)
        example = f" (such as {table.strays[-1][1][0]})" if table.strays else ""
        why = last.note or last.step.replace("_", " ") + example
        raise DataError(
            f"No rows are left to analyse; the last were left out for: {why}. Check the data against the plan."
        )
    if plan.sample.horizon and plan.sample.order_by:
        _require_order(data.main.frame[plan.sample.order_by])
        if table.units() < LEAST_MONITORED:
            raise DataError(f"The data hold {table.units()} units, and a look needs {LEAST_MONITORED}. Run again then.")
    return table


def _require_order(arrivals: pl.Series) -> None:
    if arrivals.has_nulls():
        raise DataError(f"{arrivals.name} orders the data for the looks, and is missing in some rows. Fill it in.")


def narrowed(table: Prepared, hypothesis: Hypothesis) -> Prepared:
    """The table of one hypothesis."""
    own = table.branch(hypothesis.unit)
    own.by = hypothesis.grouping(columns_after_all(hypothesis.prepare, table.columns))
    if hypothesis.where:
        own.exclude(~own.condition(hypothesis.where), "where", hypothesis.where)
    if hypothesis.prepare:
        own.run(hypothesis.prepare)
    return own


def arrival_ranks(table: Prepared, order_by: str) -> pl.Series:
    """For each row, how many units arrived before its own; units that arrived together go by their names."""
    _require_order(table.frame[order_by])
    if not table.unit:
        return table.frame[order_by].rank("max") - 1  # with no names to go by, a tie is never split
    units = pl.DataFrame({"time": table.frame[order_by], "unit": table.codes(table.unit)})
    return units.select(pl.struct(pl.col("time").min().over("unit"), "unit").rank("dense") - 1).to_series()


def first_units(table: Prepared, ranks: pl.Series, units: int) -> Prepared:
    cut = table.branch()
    cut.replace(table.frame.filter(ranks < units))
    if cut.units() != units:
        raise DataError(
            f"Several rows tie in sample.order_by at unit {units:,}, where a look is planned. Give data.unit, or a "
            "finer order."
        )
    return cut


def progress(plan: Plan, table: Prepared) -> int:
    """How many it holds of what the looks count: units, or events."""
    return int(table.frame[plan.sample.events].sum()) if plan.sample.events else table.units()


def at_each_look(plan: Plan, table: Prepared) -> list[Prepared]:
    """The table at each look that the data reach; the whole table, unless looks are planned at numbers of units."""
    planned = plan.sample.planned_looks
    if not (planned and plan.sample.order_by):
        return [table]
    reached = [units for units in planned if units <= table.units()]
    if not reached:
        raise DataError(
            f"The data hold {table.units():,} units, and the first planned look is at {planned[0]:,}. Run again then."
        )
    ranks = arrival_ranks(table, plan.sample.order_by)
    return [first_units(table, ranks, units) for units in reached]
