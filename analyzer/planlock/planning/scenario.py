"""Gives each hypothesis a made-up table that is true to its own design and assumption."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import polars as pl

from planlock.analysis.judge import judge
from planlock.analysis.stages import Context, Judged
from planlock.data.prepare import Prepared
from planlock.plan.expectation import Expectation
from planlock.plan.expressions import columns_in
from planlock.plan.hypothesis import Hypothesis
from planlock.plan.schema import Plan
from planlock.plan.steps import Catalog
from planlock.planning.layout import Layout
from planlock.planning.simulation import Simulator

Functions = Mapping[str, Callable[..., Any]]  # the user's own code, by its reference
NO_CODE: Functions = {}


def stripped(hypothesis: Hypothesis, columns: Catalog) -> Hypothesis:
    """Its table is made up as its own steps would leave it. Made-up numbers would seldom meet a real cut-off."""
    if hypothesis.prepare:
        return hypothesis.model_copy(update={"where": None, "prepare": ()})
    if hypothesis.where and any(columns[name].type == "number" for name in columns_in(hypothesis.where, columns)):
        return hypothesis.model_copy(update={"where": None})
    return hypothesis


def _with_events(plan: Plan, hypothesis: Hypothesis) -> Hypothesis:
    """A study that counts events ends with as many as its last look has."""
    if not plan.sample.events or hypothesis.test.process().event != plan.sample.events:
        return hypothesis
    share = min(1.0, plan.sample.last_look / Layout.of(plan).units)
    expect = (hypothesis.expect or Expectation()).model_copy(update={"events": share})
    return hypothesis.model_copy(update={"expect": expect})


def _draws_otherwise(hypothesis: Hypothesis, plan: Plan) -> bool:
    """Whether the first hypothesis on its outcome takes that to be of another kind."""
    first = next(other for other in plan.hypotheses.values() if set(other.outcome) & set(hypothesis.outcome))
    own, shared = hypothesis.test.process(), first.test.process()
    return (own.response, own.event, own.mediated) != (shared.response, shared.event, shared.mediated)


class Scenario:
    """Hypotheses share the plan's table, but for those with steps, a shape or an assumption of their own."""

    def __init__(self, plan: Plan, layout: Layout, functions: Functions = NO_CODE, *, null: bool) -> None:
        self.functions = functions
        self.plan = plan.model_copy(
            update={
                "hypotheses": {
                    name: _with_events(plan, stripped(hypothesis, layout.columns))
                    for name, hypothesis in plan.hypotheses.items()
                }
            }
        )
        self.apart: dict[str, Simulator] = {}
        assumed: dict[object, object] = {}
        for name, hypothesis in sorted(plan.hypotheses.items(), key=lambda item: not item[1].decides):
            own, stated = (
                layout.alone(plan, hypothesis),
                (hypothesis.margin or hypothesis.null_value) if null else hypothesis.expect,
            )
            assumption = (
                (stated, hypothesis.compare, hypothesis.alternative, hypothesis.side, hypothesis.design)
                if stated
                else None
            )
            speaks = hypothesis.decides and (stated or null)
            fits = not (hypothesis.prepare or _draws_otherwise(hypothesis, plan)) and (
                set(own.within),
                own.repeats,
            ) == (set(layout.within), layout.repeats)
            contrasts = [(outcome, hypothesis.by) for outcome in hypothesis.outcome if speaks and fits]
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
        return {
            None: self.shared.table(random),
            **{name: simulator.table(random) for name, simulator in self.apart.items()},
        }

    def judge(
        self, frames: Mapping[str | None, pl.DataFrame], *, intervals: bool, peek_at: int | None = None
    ) -> tuple[Prepared, dict[str, list[Judged]]]:
        """A peek sees only the first units, and makes no allowance for it, unless looks at any time are planned."""
        plan, unplanned = self.plan, {"looks": (), "spending": None, "order_by": None, "events": None}
        if peek_at and not plan.sample.horizon:
            plan = plan.model_copy(update={"sample": plan.sample.model_copy(update=unplanned)})
        table = self.shared.prepared(frames[None], peek_at)
        own = {name: simulator.prepared(frames[name], peek_at) for name, simulator in self.apart.items()}
        progress = plan.sample.last_look if plan.sample.events else None
        return table, judge(plan, table, Context(self.functions, intervals=intervals, tables=own, progress=progress))
