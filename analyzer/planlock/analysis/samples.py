"""Picks the rows of each comparison: complete, paired by unit and never by position, and never a unit twice."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from planlock.core.errors import DataError, listing
from planlock.core.release import FIRST_RELEASE, RELEASE
from planlock.data.cells import as_text
from planlock.data.prepare import Prepared
from planlock.methods.capabilities import Balanced, External
from planlock.methods.designs import Design
from planlock.plan.comparisons import Planned
from planlock.plan.estimands import estimand_of
from planlock.plan.hypothesis import Hypothesis
from planlock.stats.numeric import combined_codes
from planlock.stats.sample import Array, Group, Sample

Rows = Array | slice
Cell = tuple[str, ...]  # a level of each column in `for_each` and then in `by`


class Values(NamedTuple):
    array: Array  # numbers, or codes into `levels`
    known: Array | None  # None where nothing is missing
    levels: Sequence[str] | None


@dataclass(slots=True)
class Selection:
    cells: Sequence[Cell]
    present: Sequence[Rows]  # in each group
    used: Sequence[Rows]  # those with every value, and a partner where they need one; in the order of their units
    n: tuple[int, ...]


def size(rows: Rows) -> int:
    return int(rows.stop - rows.start) if isinstance(rows, slice) else len(rows)


def indices(rows: Rows) -> Array:
    return np.arange(rows.start, rows.stop) if isinstance(rows, slice) else rows


def values_of(table: Prepared, name: str) -> Values:
    if (key := ("values", name)) not in table.cache:
        column, declared = table.frame.get_column(name), table.columns[name]
        known = column.is_not_null().to_numpy() if column.has_nulls() else None
        if declared.levels:
            table.cache[key] = Values(column.to_physical().fill_null(0).to_numpy(), known, declared.levels)
        elif declared.type in ("id", "text"):
            table.cache[key] = Values(table.codes([name]), known, column.drop_nulls().unique().sort().to_list())
        elif declared.type == "datetime":
            table.cache[key] = Values(column.to_physical().to_numpy() / 1e6, known, None)
        else:
            table.cache[key] = Values(column.to_numpy().astype(float, copy=False), known, None)
    found: Values = table.cache[key]
    return found


def _one_to_one(first: Array, second: Array) -> bool:
    pairs = np.unique(np.column_stack([first, second]), axis=0)
    return len(pairs) == len(np.unique(first)) == len(np.unique(second))


class Sampler:
    """Serves all the comparisons of one hypothesis, from its own table."""

    def __init__(
        self, name: str, hypothesis: Hypothesis, table: Prepared, *, name_units: bool = False, release: str = RELEASE
    ) -> None:
        self.release = release
        self.name, self.hypothesis, self.table, self.name_units = name, hypothesis, table, name_units
        self.factors = [*hypothesis.slices, *hypothesis.parted_by]
        self.matched, self.unit = hypothesis.design.matched, hypothesis.unit or ()
        self.needed = {name: values_of(table, name) for test in hypothesis.tests for _, name, _ in test.needs()}
        self.units, self.clusters, self.strata = (
            table.codes(names) if names else None for names in (self.unit, hypothesis.cluster, hypothesis.strata)
        )
        masks = [values.known for values in self.needed.values() if values.known is not None]
        masks += [
            codes >= 0
            for codes in (self.units, self.clusters, self.strata)
            if codes is not None and codes.min(initial=0) < 0
        ]
        self.external = isinstance(hypothesis.test, External)
        self.known: Array | None = np.logical_and.reduce(masks) if masks and not self.external else None
        self._selections: dict[Any, Selection] = {}
        self._samples: dict[Any, Sample] = {}

    @cached_property
    def cells(self) -> dict[Cell | None, Rows]:
        """The rows of each cell; under None, those whose group is missing."""
        height = self.table.frame.height
        if not self.factors or not height:
            return {(): slice(0, height)}
        levels = [self.table.columns[name].groups for name in self.factors]
        shape = list(map(len, levels))
        code = np.zeros(height, dtype=np.min_scalar_type(-int(np.prod(shape, dtype=float)) - 1))
        columns = [values_of(self.table, name) for name in self.factors]
        for column, count in zip(columns, shape, strict=True):
            code *= count
            np.add(code, column.array if column.levels else column.array == 0, out=code, casting="unsafe")
        for known in (column.known for column in columns if column.known is not None):
            code[~known] = -1
        order = np.argsort(code, kind="stable") if (code[1:] < code[:-1]).any() else None
        code = code if order is None else code[order]
        edges = [0, *(np.flatnonzero(code[1:] != code[:-1]) + 1).tolist(), height]
        cells: dict[Cell | None, Rows] = {}
        for start, stop in itertools.pairwise(edges):
            place = np.unravel_index(code[start], shape) if code[start] >= 0 else None
            cell = place and tuple(names[index] for names, index in zip(levels, place, strict=True))
            cells[cell] = slice(start, stop) if order is None else order[start:stop]
        return cells

    @property
    def ungrouped(self) -> Rows:
        """The rows whose group or slice is missing."""
        return self.cells.get(None, slice(0, 0))

    def expected_levels(self, name: str) -> tuple[str, ...]:
        """The declared levels, less those that the plan's own rules remove altogether."""
        gone = {
            level for frame in self.table.excluded if name in frame.columns for level in as_text(frame[name].unique())
        }
        gone -= set(as_text(self.table.frame[name].unique())) if gone else set()
        return tuple(level for level in self.table.columns[name].groups if level not in gone)

    @cached_property
    def _predictor_levels(self) -> dict[str, Sequence[str]]:
        return {name: self.expected_levels(name) for name in self.needed if self.table.columns[name].levels}

    def group_levels(self, planned: Planned) -> Mapping[str, Sequence[str]]:
        by = self.hypothesis.parted_by
        if len(by) == 1 and not self.hypothesis.corrects_itself:
            return {by[0]: planned.groups}
        asked = set(planned.groups)
        kept = {name: {*self.expected_levels(name), *asked} for name in by}
        return {name: [level for level in self.table.columns[name].groups if level in kept[name]] for name in by}

    def selection(self, planned: Planned) -> Selection:
        known = None if self.external else values_of(self.table, planned.outcome).known
        whole = self.hypothesis.contrasting or (self.hypothesis.corrects_itself and not self.table.excluded)
        in_slice = [planned.slice[name] for name in self.hypothesis.slices]
        key = *in_slice, () if whole else planned.groups, known is not None and planned.outcome
        if key not in self._selections:
            masks = [mask for mask in (known, self.known) if mask is not None]
            known = np.logical_and.reduce(masks) if masks else None
            cells = [(*in_slice, *levels) for levels in itertools.product(*self.group_levels(planned).values())]
            present = [self.cells.get(cell, slice(0, 0)) for cell in cells]
            complete = present if known is None else [indices(rows)[known[rows]] for rows in present]
            for cell, rows in zip(cells, complete, strict=True):
                self._require_one_row_per_occasion(cell, rows)
            self._selections[key] = Selection(cells, present, *self._by_unit(cells, self._balanced(complete)))
        return self._selections[key]

    def _require_one_row_per_occasion(self, cell: Cell, rows: Rows) -> None:
        process = self.hypothesis.test.process()
        if not process.occasions:
            return
        names = *process.groupings, *process.occasions
        codes = combined_codes([self.needed[name].array[rows] for name in names])
        if len(repeats := np.flatnonzero(np.bincount(codes)[codes] > 1)):
            raise DataError(
                f"{self.name}: there are several rows for {self._named(names, int(indices(rows)[repeats[0]]))}"
                f"{f' in {listing(cell)}' if cell else ''}, and {self.hypothesis.test.name} takes one. If one is a "
                "slip, remove it. Otherwise amend the plan: combine them with an `aggregate` step, or use mixed_model."
            )

    def _named(self, columns: Sequence[str], row: int) -> str:
        return listing(f"{name} {as_text(self.table.frame[name][row : row + 1])[0]}" for name in columns)

    def _balanced(self, groups: Sequence[Rows]) -> Sequence[Rows]:
        if not isinstance(test := self.hypothesis.test, Balanced):
            return groups
        columns = [{name: values.array[rows] for name, values in self.needed.items()} for rows in groups]
        return [indices(rows)[kept] for rows, kept in zip(groups, test.complete_rows(columns), strict=True)]

    def _by_unit(self, cells: Sequence[Cell], groups: Sequence[Rows]) -> tuple[Sequence[Rows], tuple[int, ...]]:
        if (units := self.units) is None:
            return groups, tuple(map(size, groups))
        ordered, counts = [], []
        for cell, rows in zip(cells, groups, strict=True):
            if (np.diff(units[rows]) < 0).any():
                rows = indices(rows)[np.argsort(units[rows], kind="stable")]
            repeats = np.flatnonzero(np.diff(units[rows]) == 0)
            if len(repeats) and not self._allows_repeats(rows):
                raise self._repeated(cell, int(indices(rows)[repeats[0]]))
            ordered.append(rows)
            counts.append(size(rows) - len(repeats))
        if self.matched and not all(np.array_equal(units[ordered[0]], units[rows]) for rows in ordered[1:]):
            distinct, held = np.unique(np.concatenate([units[rows] for rows in ordered]), return_counts=True)
            common = distinct[held == len(ordered)]
            return [indices(rows)[np.isin(units[rows], common)] for rows in ordered], (len(common),) * len(ordered)
        return ordered, tuple(counts)

    def _allows_repeats(self, rows: Rows) -> bool:
        """Whether the test takes account of a unit's having several of these rows."""
        if self.matched or self.external:
            return self.external
        groupings = self.hypothesis.test.process().groupings
        if self.hypothesis.cluster or (groupings and self.release == FIRST_RELEASE):
            return True
        assert self.units is not None
        modelled = set(self.unit) <= {*groupings, *self.factors} and bool(groupings)
        groups = [self.needed[name].array[rows] for name in groupings]
        groups += [combined_codes(groups)] if self.hypothesis.test.process().nests else []
        return modelled or any(_one_to_one(self.units[rows], group) for group in groups)

    def _repeated(self, cell: Cell, row: int) -> DataError:
        unit = self._named(self.unit, row)
        if self.matched:
            other = "add the column that tells them apart to `unit` and name the `cluster`"
        elif self.hypothesis.test.process().groupings:
            other = f"make {' and '.join(self.unit)} the model's `groups`"
        else:
            other = "name the `cluster` in a test that honours it"
        return DataError(
            f"{self.name}: {unit} has several rows{f' in {listing(cell)}' if cell else ''}, and repeated rows are not "
            "independent. If one is a slip, remove it. Otherwise amend the plan: combine them with an `aggregate` "
            f"step, or {other}."
        )

    def sample(self, planned: Planned, selection: Selection) -> Sample:
        """Comparisons that differ only in their term or pair share their arrays, and so can share a fit."""
        shares = planned.term or self.hypothesis.corrects_itself or self.hypothesis.contrasting
        if not shares or (key := (id(selection), planned.outcome)) not in self._samples:
            whole = self._gather(planned, selection)
            if not shares:
                return whole
            self._samples[key] = whole
        whole = self._samples[key]
        if self.hypothesis.contrasting:
            estimand = estimand_of(self.hypothesis, self.table.columns, planned.groups, planned.term, planned.slice)
            return replace(whole, term=planned.term or "", estimand=estimand)
        pair = (0, 1) if planned.term else (whole.names.index(planned.groups[0]), whole.names.index(planned.groups[1]))
        return replace(whole, pair=pair, term=planned.term or "")

    def _gather(self, planned: Planned, selection: Selection) -> Sample:
        outcome, names = values_of(self.table, planned.outcome), self._unit_names if self.name_units else None
        groups = [
            Group(
                outcome.array[rows],
                {name: values.array[rows] for name, values in self.needed.items()},
                *(None if codes is None else codes[rows] for codes in (names, self.clusters, self.strata)),
            )
            for rows in selection.used
        ]
        levels = {
            name: values.levels
            for name, values in (*self.needed.items(), (planned.outcome, outcome))
            if values.levels is not None
        }
        if self.external:
            [rows] = selection.used
            described = Group(groups[0].y if outcome.known is None else groups[0].y[outcome.known[rows]])
            return Sample([described], planned.outcome, table=self._as_csv(planned.outcome, rows))
        if self.hypothesis.design is Design.ONE:
            binary = [name for name in self.needed if self.table.columns[name].type == "binary"]
            return Sample(groups, planned.outcome, levels=levels, factors=self._predictor_levels, binary=binary)
        labels = tuple(" / ".join(cell[len(planned.slice) :]) for cell in selection.cells)
        return Sample(groups, planned.outcome, labels, self.matched, levels, self.group_levels(planned))

    def _as_csv(self, outcome: str, rows: Rows) -> bytes:
        """In an order that these values alone decide."""
        inputs = (name for test in self.hypothesis.tests if isinstance(test, External) for name in test.columns())
        names = list(dict.fromkeys([*self.unit, outcome, *inputs]))
        table = self.table.frame.select(names)[indices(rows)].sort(names, nulls_last=True)
        # Readers skip a blank line, which is what a missing value would be in a table of one column.
        return table.write_csv(null_value='""' if len(names) == 1 else "").encode()

    @cached_property
    def _unit_names(self) -> Array:
        """Names that hold across the tables of several hypotheses."""
        frame = self.table.frame
        cells = pl.concat_str(
            (as_text(frame[name]).fill_null("") for name in self.unit or sorted(frame.columns)), separator="\x00"
        )
        names = pl.select(name=cells)
        # With no unit a row is named by its values, and equal rows are numbered.
        number = pl.lit("") if self.unit else pl.int_range(pl.len()).over("name").cast(pl.String)
        return names.select(pl.col("name") + "\x00" + number).to_series().to_numpy()
