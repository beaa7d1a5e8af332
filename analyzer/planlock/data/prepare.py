"""Carries out the steps of `prepare`, and keeps the account of every row."""

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Self

import numpy as np
import polars as pl

from planlock.core.errors import DataError, counted, listing
from planlock.core.summaries import FlowStep
from planlock.data.cells import SHADOW
from planlock.data.dataset import Dataset
from planlock.plan.data_schema import Aggregate, Column, Derived, Join, Scale, Step, Unpivot
from planlock.plan.dtypes import DTYPES
from planlock.plan.steps import Catalog, columns_after
from planlock.stats.sample import Array

ROW = "\x01row"
# Describes each row that the plan has no place for; null for the rest.
Strays = Callable[[pl.DataFrame], pl.Series | None]


def undeclared_levels(frame: pl.DataFrame) -> pl.Series | None:
    shadows = [name for name in frame.columns if name.startswith(SHADOW)]
    if not shadows:
        return None
    return frame.select(pl.coalesce(f"{name[1:]} = " + frame[name] for name in shadows)).to_series()


def unit_codes(frame: pl.DataFrame, unit: Sequence[str]) -> Array:
    """Numbers the units from 0 in the order of their names; -1 where a part of the name is missing."""
    codes = np.zeros(frame.height, dtype=np.int64)
    for index, name in enumerate(unit):
        ranks = frame[name].to_physical().rank("dense").fill_null(0).to_numpy()
        ranks = np.subtract(ranks, 1, dtype=np.int64)
        if index:
            ranks = np.where((codes < 0) | (ranks < 0), -1, codes * (ranks.max(initial=0) + 1) + ranks)
            ranks = np.unique(np.append(ranks, -1), return_inverse=True)[1][:-1] - 1
        codes = ranks
    return codes


class Prepared:
    """A table on its way through the steps. Each step changes it in place: `branch` first to keep the old one."""

    def __init__(
        self, frame: pl.DataFrame, columns: Catalog, unit: Sequence[str], data: Dataset | None, by: str | None = None
    ) -> None:
        self.frame = frame
        self.columns = columns
        self.unit = tuple(unit)
        self.data = data
        self.by = by
        self.flow: tuple[FlowStep, ...] = ()
        self.excluded: tuple[pl.DataFrame, ...] = ()  # by the plan's own rules
        # Left out against the plan: the step, and each row described.
        self.strays: tuple[tuple[str, pl.Series], ...] = ()
        self.unaggregated: tuple[pl.DataFrame, ...] = ()
        self.near_miss: str | None = None  # a refusal, where a join missed an id that is only spelt otherwise
        self.cache: dict[Any, Any] = {}  # of what was derived from this very frame

    def branch(self, unit: Sequence[str] | None = None) -> Self:
        other = copy.copy(self)
        other.flow = ()
        other.strays = ()
        other.unit = self.unit if unit is None else tuple(unit)
        return other

    def codes(self, names: Sequence[str]) -> Array:
        key = ("codes", *names)
        if key not in self.cache:
            self.cache[key] = unit_codes(self.frame, names)
        return np.asarray(self.cache[key])

    def units(self) -> int:
        known = self.unit and set(self.unit) <= set(self.frame.columns)
        return int(self.codes(self.unit).max(initial=-1)) + 1 if known else self.frame.height

    def note(self, step: str, note: str | None = None, alpha: float | None = None) -> None:
        rows, units = self.frame.height, self.units()
        within = {}
        if self.by and self.by in self.frame.columns and len(levels := self.columns[self.by].levels or ()) <= 12:
            within = {level: (self.frame[self.by] == level).fill_null(False) for level in levels}
        groups = {level: int(held.sum()) for level, held in within.items()}
        group_units = {level: self._units_among(held) for level, held in within.items() if units != rows}
        self.flow += (
            FlowStep(step=step, rows=rows, units=units, note=note, groups=groups, group_units=group_units, alpha=alpha),
        )

    def _units_among(self, rows: pl.Series) -> int:
        return int(np.count_nonzero(np.bincount(self.codes(self.unit)[rows.to_numpy()] + 1)[1:]))

    def note_reading(self, disowned: Mapping[str, pl.DataFrame]) -> None:
        """The first steps of the flow. `disowned` are the rows that were read, and are no observations."""
        observations = self.frame
        others = list(disowned.values())
        steps = [("read", None), *(("disowned", why) for why in disowned)]
        for index, (step, why) in enumerate(steps):
            rest = others[index:]
            self.replace(pl.concat([observations, *rest], how="diagonal_relaxed") if rest else observations)
            self.note(step, why)
        self.excluded += tuple(others)

    def replace(self, frame: pl.DataFrame) -> None:
        self.frame = frame
        self.cache = {}

    def exclude(self, rows: pl.Series, step: str, note: str) -> None:
        if rows.any():
            self.excluded += (self.frame.filter(rows),)
            self.replace(self.frame.filter(~rows))
        self.note(step, note)

    def run(self, steps: Sequence[Step], strays: Mapping[str, Strays] | None = None) -> None:
        """Applies the steps. Strays are left out before any step sees them, unless the plan's rules exclude them."""
        finders = {"undeclared_levels": undeclared_levels, **(strays or {})}
        for index, step in enumerate(steps):
            if not index or steps[index - 1].kind != "exclude" or step.aggregate:
                self._leave_out(finders, steps[index:])
            self._apply(step)
        self._leave_out(finders, [])

    def survivors(self, steps: Sequence[Step]) -> pl.Series:
        """Which rows the steps keep, as far as rows can be followed."""
        trial = self.branch(unit=())
        trial.by = None
        trial.replace(self.frame.with_row_index(ROW))
        for step in steps:
            if step.aggregate:
                break
            trial._apply(step)
        return pl.Series(np.isin(np.arange(self.frame.height), trial.frame[ROW].to_numpy()))

    def _leave_out(self, finders: Mapping[str, Strays], steps: Sequence[Step]) -> None:
        for name, finder in finders.items():
            described = finder(self.frame)
            if described is not None and described.count():
                rows = described.is_not_null() & self.survivors(steps)
                if rows.any():
                    self.strays += ((name, described.filter(rows)),)
                    self.replace(self.frame.filter(~rows))
                    self.note(name)

    def evaluate(self, text: str, by: Sequence[str] = ()) -> pl.Series:
        """A value for each row or, with `by`, for each group in order of appearance."""
        from planlock.data.evaluate import evaluate  # a plan without expressions runs without sqlglot

        return evaluate(text, self.frame, self.columns, by)

    def condition(self, text: str) -> pl.Series:
        """Whether the condition holds in each row; false where it is unknown."""
        return self.evaluate(text).cast(pl.Boolean).fill_null(False)

    def _apply(self, step: Step) -> None:
        after = columns_after(step, self.columns)
        if step.exclude:
            return self.exclude(self.condition(step.exclude), "exclude", step.reason or step.exclude)
        note = None
        alpha = None
        if step.derive:
            stale = [SHADOW + name for name in step.derive]
            derived = self._computed(step.derive, after)
            frame = self.frame.drop(stale, strict=False).with_columns(derived)
            note = listing(sorted(step.derive))
        elif step.scale:
            frame, alpha = self._scaled(step.scale)
            note = step.scale.label or step.scale.name
        elif step.unpivot:
            frame = self._unpivoted(step.unpivot)
            note = listing(step.unpivot.columns, 4)
        elif step.aggregate:
            note = " and ".join(step.aggregate.by) + self._skipped(step.expressions)
            frame = self._aggregated(step.aggregate, after)
        elif step.join:
            frame = self._joined(step.join)
            added = [name for name in after if name not in self.columns]
            unmatched = frame.filter(pl.all_horizontal(pl.col(added).is_null())).height if added else 0
            note = listing(step.join.path)
            if unmatched:
                note += f", with no values for {counted(unmatched, 'row')}"
        self.columns = after
        self.replace(frame)
        return self.note(step.kind, step.reason or note, alpha)

    def _computed(self, values: Mapping[str, Derived], after: Catalog, by: Sequence[str] = ()) -> list[pl.Series]:
        columns = []
        for name, derived in sorted(values.items()):
            columns += _stored(self.evaluate(derived.sql, by).alias(name), after[name])
        return columns

    def _scaled(self, scale: Scale) -> tuple[pl.DataFrame, float | None]:
        """The table with the scale's column, and Cronbach's alpha where it exists."""
        items = np.array(self.frame.select(scale.items).cast(pl.Float64).to_numpy())
        for index in map(scale.items.index, scale.reverse):
            items[:, index] = sum(self.columns[scale.items[index]].range or (0, 1)) - items[:, index]
        answered = np.isfinite(items).sum(axis=1)
        k = len(scale.items)
        alpha = None
        means = np.where(answered >= (scale.min_items or k), np.nansum(items, axis=1) / np.maximum(answered, 1), np.nan)
        complete = items[answered == k]
        if k > 1 and len(complete) > 1 and (total := complete.sum(axis=1).var()) > 1e-20:
            alpha = float(k / (k - 1) * (1 - complete.var(axis=0).sum() / total))
        return self.frame.with_columns(pl.Series(scale.name, means, nan_to_null=True)), alpha

    def _unpivoted(self, unpivot: Unpivot) -> pl.DataFrame:
        stacked = [*unpivot.columns, *(SHADOW + name for name in unpivot.columns)]
        kept = self.frame.drop(stacked, strict=False).columns
        long = self.frame.unpivot(list(unpivot.columns), index=kept, variable_name=SHADOW, value_name=ROW + SHADOW)
        names = long[SHADOW].cast(pl.Enum(unpivot.columns)).alias(unpivot.names_to)
        return long.drop(SHADOW).rename({ROW + SHADOW: unpivot.values_to}).with_columns(names)

    def _skipped(self, expressions: Sequence[str]) -> str:
        """Words for the missing values that these aggregates pass over."""
        from planlock.plan.expressions import columns_in

        read = sorted({name for sql in expressions for name in columns_in(sql, self.columns)})
        missing = {name: self.frame[name].null_count() for name in read}
        gaps = [f"{count:,} of {name}" for name, count in missing.items() if count]
        return f", without missing values ({listing(gaps)})" if gaps else ""

    def _aggregated(self, aggregate: Aggregate, after: Catalog) -> pl.DataFrame:
        self.unaggregated += (self.frame,)
        keys = self.frame.select(aggregate.by).unique(maintain_order=True)
        return keys.with_columns(self._computed(aggregate.values, after, aggregate.by))

    def _joined(self, join: Join) -> pl.DataFrame:
        assert self.data
        table = next(table for joined_by, table in self.data.joined if joined_by == join).frame
        keys = {
            f"{ROW}{index}": pl.col(name).cast(DTYPES["number" if table[name].dtype.is_numeric() else "text"])
            for index, name in enumerate(join.by)
        }
        right = (
            table.with_columns(**keys)
            .drop(*join.by, *(SHADOW + name for name in join.by), strict=False)
            .drop_nulls(list(keys))
        )
        repeated = right.select(list(keys)).is_duplicated()
        if repeated.any():
            key = listing(right.filter(repeated).select(list(keys)).row(0))
            raise DataError(
                f"{listing(join.path)} has several rows for {listing(join.by)} {key}. A join needs one row for each."
            )
        left = self.frame.with_columns(**keys)
        self.near_miss = self.near_miss or _near_miss(join, left.select(list(keys)), right.select(list(keys)))
        return left.join(right, on=list(keys), how="left", maintain_order="left").drop(list(keys))


def _near_miss(join: Join, left: pl.DataFrame, right: pl.DataFrame) -> str | None:
    """Spreadsheets drop leading zeros, and people type ids in either case."""

    def unmatched(own: pl.DataFrame, other: pl.DataFrame) -> pl.DataFrame:
        plain = pl.concat_str(pl.all().cast(pl.String).str.to_lowercase().str.strip_chars_start("0"), separator="\0")
        alone = own.unique(maintain_order=True).join(other, on=own.columns, how="anti")
        return alone.select(plain=plain, typed=pl.concat_str(pl.all().cast(pl.String), separator=", "))

    twins = unmatched(left, right).join(unmatched(right, left), on="plain")
    if twins.is_empty():
        return None
    _, ours, theirs = twins.sort("typed").row(0)
    return (
        f"The data have {listing(join.by)} {ours}, and {listing(join.path)} has {theirs}, so the join would miss it. "
        "If they are one, spell them alike in the files; if not, rename one."
    )


def _stored(values: pl.Series, column: Column) -> list[pl.Series]:
    if not column.levels:
        return [values.cast(pl.Int8 if column.type == "binary" else DTYPES[column.type])]
    typed = values.cast(pl.Enum(column.levels), strict=False)
    undeclared = values.set(typed.is_not_null(), None).alias(SHADOW + values.name)
    return [typed, undeclared] if undeclared.count() else [typed]
