"""The one way through an analysis: select, infer, correct, decide. Each step returns new values."""

from collections.abc import Sequence
from dataclasses import replace

from planlock.analysis.correct import adjusted
from planlock.analysis.decide import decided
from planlock.analysis.infer import infer
from planlock.analysis.interim import over_looks
from planlock.analysis.stages import Context, Inferred, Judged
from planlock.analysis.table import at_each_look
from planlock.data.prepare import Prepared
from planlock.plan import comparisons
from planlock.plan.schema import Plan


def judge(plan: Plan, table: Prepared, context: Context) -> dict[str, list[Judged]]:
    """The comparisons of each hypothesis, with their verdicts."""
    looks, sizes = at_each_look(plan, table), comparisons.family_sizes(plan)
    inferred = {
        name: _inferred(plan, name, looks, sizes[hypothesis.family or ""], context)
        for name, hypothesis in plan.hypotheses.items()
    }
    p_adjusted = adjusted(plan, inferred)
    more_looks = len(looks) < len(plan.sample.looks)
    return {name: decided(members, p_adjusted.get(name), more_looks=more_looks) for name, members in inferred.items()}


def _inferred(plan: Plan, name: str, looks: Sequence[Prepared], family_size: int, context: Context) -> list[Inferred]:
    hypothesis = plan.hypotheses[name]
    question = comparisons.question(plan, hypothesis, family_size)
    question = replace(question, intervals=context.intervals, advance=context.advance)
    tables = at_each_look(plan, context.tables[name]) if name in context.tables else looks
    if plan.sample.spending and hypothesis.role == "test":
        return over_looks(plan, name, tables, question, context)
    return infer(plan, name, tables[-1], question, context)
