"""The shape of the table that a plan expects: how many units, and which factors vary between or within them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from planlock.plan.expressions import columns_in
from planlock.plan.hypothesis import Hypothesis
from planlock.plan.schema import Plan
from planlock.plan.steps import Catalog, columns_after_all

ROWS_PER_CELL = 6  # where a model needs repeated rows, and `expect` does not count them
CROSSING_GROUPS, RUNS, ITEMS = 24, 5, 100  # likewise


def stacked_factors(plan: Plan, hypothesis: Hypothesis) -> set[str]:
    """An unpivot gives each unit a row for each of its new levels."""
    return {step.unpivot.names_to for step in (*plan.data.prepare, *hypothesis.prepare) if step.unpivot}


def _sized_by_seeds(plan: Plan) -> bool:
    sample = plan.sample
    return bool(sample.seeds) and not (sample.looks or sample.n or sample.per_group)


def _predictors(hypothesis: Hypothesis) -> tuple[str, ...]:
    return hypothesis.test.process().predictors


def _slopes(hypothesis: Hypothesis) -> set[str]:
    return set(hypothesis.test.process().slopes)


def _in_condition(hypothesis: Hypothesis, columns: Catalog) -> list[str]:
    """The columns that its `where` reads, unless its table is made up as its own steps would leave it."""
    return sorted(columns_in(hypothesis.where, columns)) if hypothesis.where and not hypothesis.prepare else []


def _repeats_units(hypothesis: Hypothesis) -> bool:
    grouped = {*hypothesis.test.process().groupings, *hypothesis.cluster}
    return bool(hypothesis.unit) and grouped >= set(hypothesis.unit or ()) and not hypothesis.design.matched


def crossing(hypothesis: Hypothesis) -> dict[str, int]:
    """The groupings that each unit meets several groups of, with their numbers."""
    expect, process = hypothesis.expect, hypothesis.test.process()
    holding = *(hypothesis.unit or ()), *(expect.nested if expect else ())
    others = [name for name in process.groupings if name not in holding]
    counts = expect.groups if expect else {}
    return (
        {name: counts.get(name, CROSSING_GROUPS) for name in others}
        if _repeats_units(hypothesis) and not process.runs
        else {}
    )


def _rows_per_cell(plan: Plan, hypothesis: Hypothesis, cells: int) -> int:
    """By default a unit meets each crossing group once."""
    process = hypothesis.test.process()
    if process.occasions:
        return 1
    if hypothesis.expect and hypothesis.expect.rows:
        return hypothesis.expect.rows
    if crossed := crossing(hypothesis):
        return math.ceil(max(crossed.values()) / cells)
    replicated = process.slopes or (process.states_slopes and not stacked_factors(plan, hypothesis))
    return ROWS_PER_CELL if replicated or cells == 1 else 1


def _over_runs(hypotheses: Sequence[Hypothesis]) -> Hypothesis | None:
    """The first that has each system's runs crossed with its items."""
    return next((hypothesis for hypothesis in hypotheses if hypothesis.test.process().runs), None)


def _runs(plan: Plan, hypothesis: Hypothesis) -> int:
    if plan.sample.seeds:
        return len(plan.sample.seeds)
    return hypothesis.expect.groups.get(hypothesis.test.process().runs or "", RUNS) if hypothesis.expect else RUNS


def _items(plan: Plan, hypothesis: Hypothesis) -> int:
    runs, *items = hypothesis.test.process().groupings
    if hypothesis.expect and items[-1] in hypothesis.expect.groups:
        return hypothesis.expect.groups[items[-1]]
    if plan.sample.n and items[-1] in plan.data.unit:
        return max(2, plan.sample.n[0] // (_runs(plan, hypothesis) if runs in plan.data.unit else 1))
    return ITEMS


def _within(plan: Plan) -> set[str]:
    """The factors of which every unit has every level, as far as the plan tells."""
    hypotheses = plan.hypotheses.values()
    independent = {name for hypothesis in hypotheses if not hypothesis.design.matched for name in hypothesis.parted_by}
    within = {
        name
        for hypothesis in hypotheses
        if hypothesis.design.matched
        for name in (*hypothesis.by, *set(hypothesis.slices) - independent)
    }
    for hypothesis in hypotheses:
        within |= {
            *hypothesis.test.process().occasions,
            *(hypothesis.expect.within if hypothesis.expect else ()),
            *(stacked_factors(plan, hypothesis) if hypothesis.unit else ()),
        }
        within |= _slopes(hypothesis) if _repeats_units(hypothesis) else set()
    for hypothesis in filter(_repeats_units, hypotheses):
        if not (hypothesis.expect and hypothesis.expect.within) and not within.intersection(_predictors(hypothesis)):
            first = (*hypothesis.by, *_predictors(hypothesis))
            within.update([name for name in first if name not in independent][:1])
    return within


@dataclass(frozen=True)
class Layout:
    columns: Catalog
    unit: tuple[str, ...]
    between: tuple[str, ...]
    within: tuple[str, ...]
    repeats: int  # rows of a unit in each cell
    units: int = 0
    runs: int = 0  # where the first column of its unit names runs, which are crossed with the others

    @classmethod
    def of(cls, plan: Plan) -> Self:
        """Of the plan's prepared table."""
        columns = columns_after_all(plan.data.prepare, plan.data.columns)
        layout = cls._shape(plan, list(plan.hypotheses.values()), columns)
        return replace(layout, units=layout._planned_units(plan, list(plan.hypotheses.values())))

    def alone(self, plan: Plan, hypothesis: Hypothesis) -> Self:
        """Of the table that one hypothesis has after its own steps, with no factor that it does not name."""
        own = self._shape(plan, [hypothesis], columns_after_all(hypothesis.prepare, self.columns))
        apart = _sized_by_seeds(plan) or own.runs != self.runs or own.declares_its_units
        return replace(own, units=own._planned_units(plan, [hypothesis]) if apart else self.units)

    def size_is_planned(self, plan: Plan, hypothesis: Hypothesis) -> bool:
        """Whether the plan tells how many units this hypothesis has. Seeds say nothing of how many items there are."""
        unit = set(hypothesis.unit or ())
        if self.declares_its_units:
            return True
        if _sized_by_seeds(plan):
            return all(name == "seed" or name in self.between for name in unit)
        return unit == set(plan.data.unit)

    @classmethod
    def _shape(cls, plan: Plan, hypotheses: Sequence[Hypothesis], columns: Catalog) -> Self:
        named_unit = next((hypothesis.unit for hypothesis in hypotheses if hypothesis.unit), ())
        unit = tuple(name for name in (len(hypotheses) > 1 and plan.data.unit) or named_unit if name in columns)
        if crossed := _over_runs(hypotheses):
            unit = tuple(name for name in crossed.test.process().groupings if name in columns)
        outcomes = {name for hypothesis in hypotheses if hypothesis.role != "check" for name in hypothesis.outcome}
        named = [
            *(
                name
                for hypothesis in hypotheses
                for name in (
                    *hypothesis.by,
                    *hypothesis.slices,
                    *hypothesis.strata,
                    *hypothesis.subgroups,
                    *_predictors(hypothesis),
                    *hypothesis.test.process().occasions,
                )
            ),
            *unit,
        ]
        named += [name for hypothesis in hypotheses for name in _in_condition(hypothesis, columns)]
        factors = [name for name in dict.fromkeys(named) if name in columns and columns[name].groups]
        factors = [name for name in factors if name not in {*outcomes, "seed"}]
        every_seed_everywhere = crossed or (plan.sample.seeds and "seed" in unit)
        inner = set(factors if every_seed_everywhere else _within(plan)) - set(unit)
        within = tuple(name for name in factors if name in inner)
        cells = math.prod(len(columns[name].groups) for name in within)
        repeats = [_rows_per_cell(plan, hypothesis, cells) for hypothesis in filter(_repeats_units, hypotheses)]
        between = tuple(name for name in factors if name not in inner)
        if crossed:
            return cls(columns, unit, between, within, 1, runs=_runs(plan, crossed))
        return cls(columns, unit, between, within, max(repeats, default=1))

    def cells(self, factors: tuple[str, ...]) -> int:
        return math.prod(len(self.columns[name].groups) for name in factors)

    @property
    def declares_its_units(self) -> bool:
        """Whether they are the levels of categories, such as a plan's benchmarks."""
        return bool(self.unit) and set(self.unit) <= set(self.between)

    def share(self, hypothesis: Hypothesis) -> int:
        """Among how many groups and slices of this hypothesis the units are divided."""
        return self.cells(tuple(name for name in self.between if name in (*hypothesis.by, *hypothesis.slices)))

    def _planned_units(self, plan: Plan, hypotheses: Sequence[Hypothesis]) -> int:
        if crossed := _over_runs(hypotheses):
            return self.runs * _items(plan, crossed) * self.cells(self.between)
        if self.declares_its_units:
            return self.cells(self.unit)
        sample = plan.sample
        total = (0 if sample.events else sample.last_look) or (sample.n and sample.n[0])
        if total:
            return total if plan.data.unit else max(1, total // self.cells(self.within))
        if sample.per_group:
            return sample.per_group[0] * max(map(self.share, plan.hypotheses.values()))
        if sample.seeds:
            return len(sample.seeds) * self.cells(self.between)
        return sample.collected[0] if sample.collected else 0

    def group_size(self, hypothesis: Hypothesis) -> int:
        return max(1, self.units // self.share(hypothesis))

    @property
    def rows(self) -> int:
        return self.units * self.cells(self.within) * self.repeats
