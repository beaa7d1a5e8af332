"""Data that grow between planned looks: what a look notes of them, and how they stood when it was taken."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import polars as pl

from planlock.core.records import Seen
from planlock.data.cells import as_text
from planlock.data.dataset import Dataset
from planlock.data.fingerprint import canonical, fingerprint
from planlock.plan.schema import Plan

CELL = "\x01cell"
PLACE = "\x01place"
LATER = "\x01later"
MARK_DIGITS = 12


def arrival_column(plan: Plan) -> str | None:
    named = [plan.sample.order_by, *(hypothesis.arrival_column for hypothesis in plan.hypotheses.values())]
    return next((name for name in named if name in plan.data.columns), None)


def noted(seen: Seen, plan: Plan, data: Dataset) -> Seen:
    """`seen`, with what a later look needs to find these rows again, for a plan that expects more to arrive."""
    arrival = arrival_column(plan)
    if not arrival:
        return seen
    rows = _in_order(plan, data.main.frame, arrival)
    cells = dict(rows[CELL].value_counts().sort(CELL).rows())
    marks = _LastArrivals(plan, rows, arrival, cells).marks()
    used = _with_matched_rows(data).values if data.joined else None
    return seen.model_copy(update={"cells": cells, "last": marks, "used": used})


def as_seen(plan: Plan, data: Dataset, seen: Seen) -> Dataset | None:
    """The data without the rows that came after a look; None unless those that it saw are still as they were."""
    if not (seen.cells and (arrival := arrival_column(plan))):
        return None
    rows = _in_order(plan, data.main.frame, arrival)
    last = _LastArrivals(plan, rows, arrival, seen.cells)
    unmarked = ~pl.Series(last.among(seen.last), dtype=pl.Boolean)
    later = pl.repeat(False, rows.height, eager=True).scatter(last.places, unmarked)
    rows = rows.with_columns(later.alias(LATER)).sort(arrival, LATER, maintain_order=True)
    kept = rows.filter(_place() < _counts(seen.cells)).drop(CELL, LATER)
    kept = kept.drop(column.name for column in kept if column.name not in plan.data.columns and not column.count())
    earlier = replace(data, main=replace(data.main, frame=canonical(kept)))
    if earlier.values == seen.values:
        return earlier
    return earlier if data.joined and _with_matched_rows(earlier).values in (seen.used, seen.values) else None


def _in_order(plan: Plan, frame: pl.DataFrame, arrival: str) -> pl.DataFrame:
    """The rows in order of arrival, with the name of each one's group in the column CELL."""
    factors = {name for hypothesis in plan.hypotheses.values() for name in (*hypothesis.by, *hypothesis.slices)}
    levels = [frame[name].cast(pl.String).fill_null("") for name in sorted(factors) if name in frame.columns]
    named = frame.with_columns(pl.concat_str(pl.lit("rows"), *levels, separator=" / ").alias(CELL))
    return named.sort([arrival, *_unit(plan)], maintain_order=True)


def _unit(plan: Plan) -> list[str]:
    return [name for name in plan.data.unit if name in plan.data.columns]


def _place() -> pl.Expr:
    return pl.int_range(pl.len()).over(CELL)


def _counts(cells: Mapping[str, int]) -> pl.Expr:
    return pl.col(CELL).replace_strict(dict(cells), default=0)


class _LastArrivals:
    """The rows that arrived together with the last counted one of their group. Later rows may tie with these.

    Each gets a mark: a hash of its unit, keyed with the earlier rows and one of the tied ones. So only someone who has
    the data can tell which unit a mark stands for.
    """

    def __init__(self, plan: Plan, rows: pl.DataFrame, arrival: str, cells: Mapping[str, int]) -> None:
        placed = rows.with_columns((_place() < _counts(cells)).alias(PLACE))
        latest = placed.select(pl.col(arrival).filter(pl.col(PLACE)).max().over(CELL)).to_series()
        tied = (rows[arrival] == latest).fill_null(False)
        declared = list(plan.data.columns)
        self.places = tied.arg_true()
        earlier = fingerprint(canonical(rows.filter((rows[arrival] < latest).fill_null(False)).select(declared)))
        self.keys = [earlier + text for text in _joined_text(rows.filter(tied), declared)]
        repeats: Counter[str] = Counter()
        self.names = []
        for name in _joined_text(rows.filter(tied), [CELL, *(_unit(plan) or declared)]):
            repeats[name] += 1
            self.names.append(f"{name}\0{repeats[name]}")

    def marks(self) -> str:
        return "".join(sorted(_mark(self.keys[0], name) for name in self.names))

    def among(self, marks: str) -> list[bool]:
        """Which of the rows have one of these marks."""
        known = {marks[start : start + MARK_DIGITS] for start in range(0, len(marks), MARK_DIGITS)}
        key = next((key for key, name in zip(self.keys, self.names, strict=True) if _mark(key, name) in known), "")
        return [_mark(key, name) in known for name in self.names]


def _joined_text(rows: pl.DataFrame, names: Sequence[str]) -> list[str]:
    parts = [as_text(rows[name]).fill_null("") for name in names]
    return pl.select(pl.concat_str(parts, separator="\0")).to_series().to_list()


def _mark(key: str, name: str) -> str:
    return hashlib.sha256(f"{key}\0{name}".encode()).hexdigest()[:MARK_DIGITS]


def _with_matched_rows(data: Dataset) -> Dataset:
    """Each joined table cut to the rows that the main one refers to, as far as its keys can be followed."""
    sources = [data.main.frame]
    joined = []
    for join, table in data.joined:
        frame = table.frame
        source = next((earlier for earlier in sources if set(join.by) <= set(earlier.columns)), None)
        if source is not None:
            wanted, keys = (pl.DataFrame([as_text(side[name]) for name in join.by]) for side in (source, frame))
            places = keys.with_row_index(PLACE).join(wanted.unique(), on=list(join.by), how="semi")[PLACE]
            frame = frame[places.sort()]
        frame = frame.drop(column.name for column in frame if column.name not in join.columns and not column.count())
        sources.append(frame)
        joined.append((join, replace(table, frame=frame)))
    return replace(data, joined=joined)
