"""The deviations that follow from a plan and a table alone."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import polars as pl

from planlock.analysis.losses import Loss
from planlock.analysis.samples import Cell, Rows, Sampler, indices, size
from planlock.analysis.stages import Judged
from planlock.analysis.table import SEED, progress, seed_numbers
from planlock.core.deviations import Deviation
from planlock.core.errors import counted, listing
from planlock.core.results import Comparison
from planlock.data.cells import as_text
from planlock.data.prepare import Prepared
from planlock.methods.base import Finding
from planlock.plan.dependencies import foreseen_checks
from planlock.plan.schema import Plan
from planlock.stats.sample import Array


def find(
    plan: Plan,
    table: Prepared,
    judged: Mapping[str, Sequence[Judged]],
    seeds: Sequence[int],
    lost: Mapping[str, Sequence[Loss]],
    *,
    private: bool,
) -> Iterator[Deviation]:
    """Nothing is quoted from `private` data."""
    if unplanned := strays(table, judged, "undeclared_levels"):
        described = unquoted_levels(unplanned) if private else quoted_levels(unplanned)
        actual = f"Rows with an undeclared level were left out: {described}."
        yield Deviation.of("levels_unplanned", unplanned, "Only the declared levels.", actual)
    if unplanned := strays(table, judged, "unplanned_seeds"):
        actual = f"Rows with other seeds were left out: {listing((what for what, _ in unplanned), 20)}."
        yield Deviation.of("seeds_unplanned", unplanned, f"Seeds {listing(seeds, 20)}.", actual)
    yield from _sample_size(plan, table, judged)
    if seeds:
        yield from _seeds_missing(judged, seeds)
    foreseen = foreseen_checks(plan)
    for name, members in judged.items():
        if not plan.data.missing:
            yield from _missing_values(name, members, lost[name])
        yield from _units_shared(name, members, bool(seeds))
        yield from _without_result(name, members)
        if name not in foreseen:
            yield from _failed_check(name, members)


def _title(member: Judged) -> str:
    planned = member.planned
    return ", ".join(
        filter(None, [planned.outcome, " vs ".join(planned.groups), planned.term, *planned.slice.values()])
    )


def _distinct(members: Sequence[Judged]) -> list[Judged]:
    """One comparison for each selection of rows."""
    return list({id(member.selection): member for member in reversed(members)}.values())[::-1]


def strays(table: Prepared, judged: Mapping[str, Sequence[Judged]], step: str) -> list[tuple[str, int]]:
    """What this step left out against the plan, with the rows of each."""
    tables = [table, *(members[0].sampler.table for members in judged.values())]
    parts = [rows.alias("what") for source in tables for name, rows in source.strays if name == step]
    return pl.concat(parts).value_counts().sort("what").rows() if parts else []


def quoted_levels(unplanned: Sequence[tuple[str, int]]) -> str:
    return listing((f"{what[:60]} ({counted(rows, 'row')})" for what, rows in unplanned), 5)


def unquoted_levels(unplanned: Sequence[tuple[str, int]]) -> str:
    by_column: Counter[str] = Counter()
    for what, rows in unplanned:
        by_column[what.partition(" = ")[0]] += rows
    return listing(f"{counted(rows, 'row')} in {column}" for column, rows in by_column.items())


def _span(bounds: tuple[int, int]) -> str:
    return counted(bounds[1], "unit") if bounds[0] == bounds[1] else f"{bounds[0]:,} to {bounds[1]:,} units"


def _misses(bounds: tuple[int, int], actual: int, *, sequential: bool) -> bool:
    """A sequential test's n is the most that it may need."""
    return actual > bounds[1] or (actual < bounds[0] and not sequential)


def _sample_size(plan: Plan, table: Prepared, judged: Mapping[str, Sequence[Judged]]) -> Iterator[Deviation]:
    sample, units = plan.sample, table.units()
    if sample.looks:
        if progress(plan, table) < sample.last_look:
            return
        if sample.n and sample.n[1] <= sample.last_look and not sample.events:
            units = sample.last_look
    tests = [members for name, members in judged.items() if plan.hypotheses[name].decides]
    sequential = bool(tests) and all(members[0].sampler.hypothesis.arrival_column for members in tests)
    collected = min(step.units for step in table.flow if step.step in ("read", "disowned"))
    for key, bounds, actual in ("n", sample.n, units), ("collected", sample.collected, collected):
        if bounds and _misses(bounds, actual, sequential=sequential):
            planned = f"{_span(bounds)} {'collected' if key == 'collected' else 'after preparation'}."
            yield Deviation.of("sample_size", [key, bounds, actual], planned, f"{counted(actual, 'unit')}.")
    if sample.per_group:
        yield from _group_sizes(sample.per_group, tests, sequential=sequential)


def _group_sizes(
    bounds: tuple[int, int], tests: Sequence[Sequence[Judged]], *, sequential: bool
) -> Iterator[Deviation]:
    def missed(units: dict[Cell, int]) -> dict[str, int]:
        named = {", ".join(cell) or "the sample": held for cell, held in units.items()}
        return {cell: held for cell, held in named.items() if _misses(bounds, held, sequential=sequential)}

    off: dict[str, int] = {}
    affected = []
    for members in [members for members in tests if members[0].sampler.hypothesis.by] or tests:
        for member in _distinct(members):
            readings = (missed(held) for held in _units_in_groups(member))
            if (plainest := next(readings)) and all(readings):
                off |= plainest
                affected.append(member.sampler.name)
    if off:
        actual = listing(f"{held:,} in {cell}" for cell, held in off.items())
        facts = ["per_group", bounds, off]
        yield Deviation.of("sample_size", facts, f"{_span(bounds)} in each group.", f"{actual}.", affected)


def _units_in_groups(member: Judged) -> Iterator[dict[Cell, int]]:
    """Each way of reading "group" here, the plainest first. In a model, any factor may be meant."""
    sampler, selection, hypothesis = member.sampler, member.selection, member.sampler.hypothesis

    def units(rows: Rows) -> int:
        return size(rows) if sampler.units is None else len(np.unique(sampler.units[rows]))

    def parted(by: Sequence[str]) -> dict[Cell, int]:
        rows = indices(selection.present[0])
        labels = [as_text(sampler.table.frame[name]).to_numpy()[rows] for name in by]
        cells = itertools.product(*map(sampler.expected_levels, by))
        inside = {
            cell: np.logical_and.reduce([column == level for column, level in zip(labels, cell, strict=True)])
            for cell in cells
        }
        return {(*selection.cells[0], *cell): units(rows[mask]) for cell, mask in inside.items()}

    if hypothesis.contrasting and hypothesis.compare:
        yield parted(hypothesis.by)
    yield dict(zip(selection.cells, map(units, selection.present), strict=True))
    factors = [name for name in hypothesis.test.process().predictors if sampler.table.columns[name].groups]
    for count in 1, 2, 3:
        yield from map(parted, itertools.combinations(factors[:8], count))


def _in_cell(frame: pl.DataFrame, sampler: Sampler, cell: Cell) -> pl.DataFrame:
    """As far as the frame has the cell's columns: one from before an unpivot or after an aggregate may lack some."""
    for name, level in zip(sampler.factors, cell, strict=True):
        frame = frame.filter(as_text(frame[name]) == level) if name in frame.columns else frame
    return frame


def _lacks(missing: Mapping[str, Sequence[int]]) -> Iterator[str]:
    """A run that failed is missing in each of its slices, and is named once."""
    alike: dict[tuple[str, str], list[str]] = {}
    for cell, absent in missing.items():
        alike.setdefault((cell.rpartition(", ")[2], listing(absent, 20)), []).append(cell)
    for (group, seeds), cells in alike.items():
        if len(cells) > 2:
            yield f"{group} lacks {seeds} ({listing(cell.rpartition(', ')[0] or 'overall' for cell in cells)})"
        else:
            yield from (listing([f"{cell} lacks {seeds}"]) for cell in cells)


def _seeds_missing(judged: Mapping[str, Sequence[Judged]], seeds: Sequence[int]) -> Iterator[Deviation]:
    missing: dict[str, list[int]] = {}
    affected = []
    for name, members in judged.items():
        sampler = members[0].sampler
        table = sampler.table
        numbers = seed_numbers(table.frame).to_numpy() if SEED in table.frame.columns else None
        earlier = [frame for frame in table.unaggregated if SEED in frame.columns][-1:]
        for member in _distinct(members):
            for cell, rows in zip(member.selection.cells, member.selection.present, strict=True):
                absent = set(seeds).difference([] if numbers is None else numbers[rows].tolist())
                for frame in (*table.excluded, *(earlier if numbers is None else [])):
                    if absent and SEED in frame.columns:
                        absent.difference_update(seed_numbers(_in_cell(frame, sampler, cell)))
                if absent:
                    label = ", ".join(cell) or "the sample"
                    missing[label] = sorted(absent.union(missing.get(label, [])))
                    affected.append(name)
    if missing:
        lacks = list(_lacks(missing))
        actual = "; ".join(lacks[:8]) + (f"; and {len(lacks) - 8:,} more" if lacks[8:] else "")
        yield Deviation.of(
            "seeds_missing", missing, f"Seeds {listing(seeds, 20)} in every group.", f"{actual}.", affected
        )


def _unexcused(member: Judged) -> Array:
    """The dropped rows, but for those whose partner the plan's own rules excluded."""
    sampler, selection = member.sampler, member.selection
    if sum(map(size, selection.present)) == sum(map(size, selection.used)):
        return np.zeros(0, dtype=np.int64)
    present, used = (np.concatenate(list(map(indices, rows))) for rows in (selection.present, selection.used))
    dropped: Array = np.setdiff1d(present, used)
    if sampler.matched:
        unit = list(sampler.unit)
        rows = sampler.table.frame.select(pl.col(unit).cast(pl.String))[dropped].with_columns(
            pl.Series("\x01", dropped)
        )
        for frame in (frame for frame in sampler.table.excluded if set(unit) <= set(frame.columns)):
            for cell in selection.cells:
                rows = rows.join(
                    _in_cell(frame, sampler, cell).select(pl.col(unit).cast(pl.String)), on=unit, how="anti"
                )
        dropped = rows["\x01"].to_numpy()
    return dropped


def _missing_values(name: str, members: Sequence[Judged], lost: Sequence[Loss]) -> Iterator[Deviation]:
    counts = {_title(member): len(rows) for member in _distinct(members) if len(rows := _unexcused(member))}
    sampler = members[0].sampler
    if ungrouped := size(sampler.ungrouped):
        counts[f"no value of {listing(sampler.factors)}"] = ungrouped
    if counts:
        actual = f"Incomplete rows were dropped from {name}: {listing(lost, 6)}."
        yield Deviation.of("missing_values", [name, counts], "No missing values.", actual, [name])


def _units_shared(name: str, members: Sequence[Judged], seeded: bool) -> Iterator[Deviation]:
    sampler = members[0].sampler
    hypothesis = sampler.hypothesis
    by_seed = seeded and set(sampler.unit) <= {SEED, *sampler.factors, *hypothesis.strata}
    modelled = hypothesis.cluster or hypothesis.test.process().groupings
    if sampler.units is None or sampler.matched or not hypothesis.parted_by or by_seed or modelled:
        return
    shared = {}
    for member in _distinct(members):
        held = np.concatenate([sampler.units[rows] for rows in member.selection.used])
        if repeated := int((np.unique(held, return_counts=True)[1] > 1).sum()):
            shared[_title(member)] = repeated
    if shared:
        actual = (
            f"The same units are in more than one group of {name}: "
            f"{listing((f'{n:,} ({title})' for title, n in shared.items()), 5)}."
        )
        yield Deviation.of("units_shared", [name, shared], "Independent groups.", actual, [name])


def _without_result(name: str, members: Sequence[Judged]) -> Iterator[Deviation]:
    absent = {
        _title(member): "its criterion is unknown" if isinstance(member.found, Finding) else str(member.found)
        for member in members
        if member.verdict == "not_computed"
    }
    if absent:
        actual = f"No result for {listing((f'{title} ({why})' for title, why in absent.items()), 3)}."
        planned = f"{counted(len(members), 'comparison')} in {name}."
        yield Deviation.of("not_computed", [name, sorted(absent)], planned, actual, [name])


def of_subgroups(comparisons: Sequence[Comparison]) -> Iterator[Deviation]:
    for test in comparisons:
        if test.role == "subgroup" and test.verdict == "not_computed":
            planned = f"A test that {test.hypothesis} is the same at every level of {test.term}."
            facts = [test.hypothesis, "subgroups", test.term]
            yield Deviation.of("not_computed", facts, planned, f"No result ({test.reason}).", [test.hypothesis])


def _failed_check(name: str, members: Sequence[Judged]) -> Iterator[Deviation]:
    failed = {
        _title(member): f"{member.found.p:.3g}"
        for member in members
        if member.verdict == "failed" and isinstance(member.found, Finding)
    }
    if failed:
        actual = f"The check {name} rejected this for {listing(failed, 5)}."
        yield Deviation.of("check_failed", [name, failed], members[0].sampler.hypothesis.claim, actual, [name])
