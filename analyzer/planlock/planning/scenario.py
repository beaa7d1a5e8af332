"""Gives each hypothesis a made-up table that is true to its own design and assumption."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from planlock.analysis.judge import Context, Judged, judge
from planlock.data.prepare import Prepared
from planlock.plan.schema import Hypothesis, Plan
from planlock.planning.layout import Layout
from planlock.planning.simulation import Simulator


def stripped(hypothesis: Hypothesis) -> Hypothesis:
    """Its table is made up as its own steps would leave it."""
    return hypothesis.model_copy(update={"where": None, "prepare": ()}) if hypothesis.prepare else hypothesis


class Scenario:
    """Hypotheses share the plan's table, but for those with steps, a shape or an assumption of their own."""

    def __init__(self, plan: Plan, layout: Layout, *, null: bool) -> None:
        self.plan = plan.model_copy(
            update={"hypotheses": {name: stripped(one) for name, one in plan.hypotheses.items()}}
        )
        self.apart: dict[str, Simulator] = {}
        assumed: dict[object, object] = {}
        for name, one in sorted(plan.hypotheses.items(), key=lambda item: item[1].role != "test"):
            own, stated = layout.alone(plan, one), (one.margin or one.null_value) if null else one.expect
            assumption = (stated, one.compare, one.alternative, one.design) if stated else None
            speaks = one.role == "test" and (stated or null)
            fits = not one.prepare and (set(own.within), own.repeats) == (set(layout.within), layout.repeats)
            contrasts = [(outcome, one.by) for outcome in one.outcome if speaks and fits]
            if not fits or any(assumed.setdefault(contrast, assumption) != assumption for contrast in contrasts):
                self.apart[name] = Simulator(self._with([name]), own, null=null)
        self.shared = Simulator(
            self._with([name for name in plan.hypotheses if name not in self.apart]), layout, null=null
        )

    def _with(self, names: list[str]) -> Plan:
        return self.plan.model_copy(update={"hypotheses": {name: self.plan.hypotheses[name] for name in names}})

    def draw(self, seed: int, repeat: int) -> dict[str | None, pl.DataFrame]:
        """The plan's table under None, and the others by their hypothesis."""
        random = np.random.default_rng([seed, repeat])
        return {None: self.shared.table(random), **{name: one.table(random) for name, one in self.apart.items()}}

    def judge(
        self, frames: Mapping[str | None, pl.DataFrame], *, intervals: bool, peek_at: int | None = None
    ) -> tuple[Prepared, dict[str, list[Judged]]]:
        """A peek sees only the first units, and makes no allowance for any look."""
        plan, unplanned = self.plan, {"looks": (), "spending": None, "order_by": None}
        plan = plan.model_copy(update={"sample": plan.sample.model_copy(update=unplanned)}) if peek_at else plan
        table = self.shared.prepared(frames[None], peek_at)
        own = {name: one.prepared(frames[name], peek_at) for name, one in self.apart.items()}
        return table, judge(plan, table, Context(intervals=intervals, tables=own))
