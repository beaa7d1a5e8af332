"""The one way through an analysis: select, infer, correct, decide. Each step returns new values."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from planlock.analysis import facts
from planlock.analysis.anytime import at_any_time
from planlock.analysis.correct import adjusted
from planlock.analysis.decide import decided
from planlock.analysis.infer import infer
from planlock.analysis.interim import in_follow_up, over_looks
from planlock.analysis.samples import Sampler
from planlock.analysis.stages import Context, Inferred, Judged
from planlock.analysis.table import at_each_look, narrowed, progress
from planlock.data.prepare import Prepared
from planlock.plan import comparisons
from planlock.plan.dependencies import Dependencies
from planlock.plan.schema import Plan


def judge(plan: Plan, table: Prepared, context: Context) -> dict[str, list[Judged]]:
    """The comparisons of each hypothesis, with their verdicts. One whose `only_if` does not hold is left out."""
    looks, sizes = at_each_look(plan, table), comparisons.family_sizes(plan)
    dependencies = Dependencies(plan)
    if plan.sample.looks:
        context = replace(context, progress=context.progress or progress(plan, table))
    more_looks = (context.progress or 0) < plan.sample.last_look
    inferred: dict[str, list[Inferred]] = {}

    def holds(asker: str, condition: str) -> bool:
        def outcome(name: str) -> Sequence[Judged]:
            visible = inferred.keys() & dependencies.adjusted_with(name, asker)
            return _judged(plan, {other: inferred[other] for other in visible}, more_looks).get(name, ())

        return bool(facts.condition_holds(plan, condition, outcome, unfinished=more_looks))

    for name in dependencies.order():
        hypothesis = plan.hypotheses[name]
        held = {condition for condition in hypothesis.conditions.values() if holds(name, condition)}
        if hypothesis.only_if is None or hypothesis.only_if in held:
            own = replace(context, held=held)
            inferred[name] = _inferred(plan, name, looks, sizes[hypothesis.family or ""], own)
    return _judged(plan, inferred, more_looks)


def _inferred(plan: Plan, name: str, looks: Sequence[Prepared], family_size: int, context: Context) -> list[Inferred]:
    hypothesis = plan.hypotheses[name]
    question = comparisons.question(plan, hypothesis, family_size)
    question = replace(question, intervals=context.intervals, advance=context.advance)
    jointly = bool(hypothesis.family and plan.families[hypothesis.family].correction == "max_t")

    def select(table: Prepared) -> Sampler:
        return Sampler(name, hypothesis, narrowed(table, hypothesis), name_units=jointly, release=context.release)

    tables = at_each_look(plan, context.tables[name]) if name in context.tables else looks
    if not plan.allows_for_looks(hypothesis):
        return infer(select(tables[-1]), question, context)
    if plan.sample.horizon:
        return at_any_time(plan, select(tables[-1]), tables[-1].units(), question, context)
    if plan.sample.events or hypothesis.test.process().event:
        return in_follow_up(plan.sample, select(tables[-1]), question, context)
    return over_looks(list(map(select, tables)), plan.sample.schedule(question.alternative), question, context)


def _judged(plan: Plan, inferred: Mapping[str, Sequence[Inferred]], more_looks: bool) -> dict[str, list[Judged]]:
    """In the plan's order. The members of a family that are not given enter it with p = 1."""
    p_adjusted = adjusted(plan, inferred)
    names = (name for name in plan.hypotheses if name in inferred)
    return {name: decided(inferred[name], p_adjusted.get(name), more_looks=more_looks) for name in names}
