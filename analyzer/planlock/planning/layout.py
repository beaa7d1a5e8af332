"""The shape of the table that a plan expects: how many units, and which factors vary between or within them."""

import math
from dataclasses import dataclass, replace
from typing import Self

from planlock.plan.schema import Hypothesis, Plan
from planlock.plan.steps import Catalog, columns_after_all

ROWS_PER_GROUP = 6  # for a mixed model or clusters, whose rows the plan does not count


@dataclass(frozen=True)
class Layout:
    columns: Catalog
    unit: tuple[str, ...]
    between: tuple[str, ...]
    within: tuple[str, ...]
    units: int
    repeats: int = 1  # rows of a unit in each cell

    @classmethod
    def of(cls, plan: Plan) -> Self:
        columns, hypotheses = columns_after_all(plan.data.prepare, plan.data.columns), list(plan.hypotheses.values())
        unit = tuple(
            name for name in plan.data.unit or next((one.unit for one in hypotheses if one.unit), ()) if name in columns
        )
        outcomes = {name for one in hypotheses if one.role != "check" for name in one.outcome}
        predictors = [
            name for one in hypotheses for term in one.test.tested_terms() for name in one.test.term_columns(term)
        ]
        named = [*(name for one in hypotheses for name in (*one.by, *one.slices, *one.strata)), *unit, *predictors]
        factors = [
            name
            for name in dict.fromkeys(named)
            if name in columns and columns[name].groups and name not in outcomes and name != "seed"
        ]

        independent = {name for one in hypotheses if not one.design.matched for name in one.by}
        paired = {
            name for one in hypotheses if one.design.matched for name in (*one.by, *(set(one.slices) - independent))
        }
        repeated = any(
            unit and {one.test.grouping_column(), *one.cluster} >= set(unit) and not one.design.matched
            for one in hypotheses
        )
        every_seed_everywhere = bool(plan.sample.seeds) and "seed" in unit
        inner = {*paired, *(factors if every_seed_everywhere else ()), *(set(predictors) if repeated else ())} - set(
            unit
        )
        within = tuple(name for name in factors if name in inner)
        layout = cls(columns, unit, tuple(name for name in factors if name not in inner), within, 0)
        return replace(
            layout, units=layout._planned_units(plan), repeats=ROWS_PER_GROUP if repeated and not within else 1
        )

    def cells(self, factors: tuple[str, ...]) -> int:
        return math.prod(len(self.columns[name].groups) for name in factors)

    def share(self, hypothesis: Hypothesis) -> int:
        """Among how many groups and slices of this hypothesis the units are divided."""
        return self.cells(tuple(name for name in self.between if name in (*hypothesis.by, *hypothesis.slices)))

    def _planned_units(self, plan: Plan) -> int:
        sample = plan.sample
        if total := (sample.looks[-1] if sample.looks else sample.n[0] if sample.n else None):
            return total if plan.data.unit else max(1, total // self.cells(self.within))
        if sample.per_group:
            return sample.per_group[0] * max(map(self.share, plan.hypotheses.values()))
        return (
            len(sample.seeds) * self.cells(self.between)
            if sample.seeds
            else sample.collected[0]
            if sample.collected
            else 0
        )

    def group_size(self, hypothesis: Hypothesis) -> int:
        return max(1, self.units // self.share(hypothesis))

    def with_group_size(self, hypothesis: Hypothesis, size: int) -> Self:
        return replace(self, units=size * self.share(hypothesis))

    @property
    def rows(self) -> int:
        return self.units * self.cells(self.within) * self.repeats
