"""The rules that span a whole plan, and the defaults that depend on other keys."""

import math
from collections.abc import Iterator, Sequence

from planlock.core.errors import listing
from planlock.core.fields import DISCRETE, ColumnType
from planlock.methods.capabilities import HasTerms, Monitored, PermutesJointly, PermutesSmallSamples
from planlock.plan import comparisons, decision_rules, hypothesis_rules, independence
from planlock.plan.defaults import Defaults
from planlock.plan.hypothesis import Hypothesis
from planlock.plan.schema import MOST_DRAWS, Family, Plan
from planlock.plan.source import Problem
from planlock.plan.steps import Catalog, Misfit, check_files, check_steps, columns_after_all, require_columns
from planlock.stats.corrections import CORRECTIONS
from planlock.stats.question import DEFAULT_DRAWS


def complete(plan: Plan, problems: list[Problem], defaults: Defaults, *, whole: bool = True) -> Plan:
    """The plan with every default written out. `whole` is false where faulty parts were set aside."""
    before = len(problems)
    columns = check_steps(plan.data.prepare, plan.data.columns, ("data",), problems)
    problems += _data_problems(plan, columns)
    if columns is None:
        return plan
    hypotheses = {
        name: hypothesis_rules.complete(plan, hypothesis, columns, ("hypotheses", name), problems)
        for name, hypothesis in plan.hypotheses.items()
    }
    plan = plan.model_copy(update={"hypotheses": hypotheses})
    for name, hypothesis in hypotheses.items():
        if not defaults.predates(independence.SINCE, name, hypothesis.test.name):
            problems += [misfit.at(("hypotheses", name)) for misfit in independence.misfits(hypothesis)]
    if not whole or len(problems) > before:
        return plan
    problems += _plan_problems(plan, columns)
    problems += _family_problems(plan)
    if len(problems) == before:
        problems += decision_rules.problems(plan)
    draws = plan.resampling.draws or _default_draws(plan, defaults)
    return plan.model_copy(update={"resampling": plan.resampling.model_copy(update={"draws": draws})})


def _default_draws(plan: Plan, defaults: Defaults) -> int:
    """Enough for a lone finding to pass its family's correction."""

    def draws(name: str, hypothesis: Hypothesis) -> bool:
        may_permute = isinstance(hypothesis.test, PermutesSmallSamples)
        return hypothesis.resamples or (may_permute and not defaults.predates("0.2.0", name, hypothesis.test.name))

    sizes = comparisons.family_sizes(plan)
    resampled = {hypothesis.family for name, hypothesis in plan.hypotheses.items() if draws(name, hypothesis)}
    needs = [
        math.ceil(round(10 * sizes[name] / family.alpha, 6))
        for name, family in plan.families.items()
        if name in resampled and CORRECTIONS[family.correction].divides_alpha
    ]
    return min(MOST_DRAWS, max([DEFAULT_DRAWS, *needs]))


def _data_problems(plan: Plan, prepared: Catalog | None) -> Iterator[Problem]:
    data, sample = plan.data, plan.sample
    try:
        check_files(data, data.repeat_for)
    except Misfit as misfit:
        yield misfit.at(("data",))
    named: list[tuple[str, Sequence[str | None], Catalog | None, Sequence[ColumnType]]] = [
        ("data.unit", data.unit, prepared, []),
        ("data.describe.by", [data.describe.by] if data.describe else [], prepared, DISCRETE),
        ("data.describe.columns", data.describe.columns if data.describe else (), prepared, ["number", *DISCRETE]),
        ("data.collected_at", [data.collected_at], data.columns, ["datetime"]),
        ("sample.seeds", ["seed" if sample.seeds else None], data.columns, ["id", "number", "category"]),
        ("sample.events", [sample.events], prepared, ["binary"]),
        ("sample.order_by", [sample.order_by], data.columns, ["number", "datetime"]),
    ]
    for key, names, columns, types in named:
        try:
            require_columns(key, filter(None, names if columns else []), columns or {}, types)
        except Misfit as misfit:
            yield misfit.at(())
    if sample.events and all(each.test.process().event != sample.events for each in plan.hypotheses.values()):
        yield Problem(("sample", "events"), "Name the `event` column of a cox_model or a log_rank test of this plan.")
    dropped = prepared is not None and sample.order_by in data.columns and sample.order_by not in prepared
    if dropped and sample.planned_looks:
        yield Problem(("sample", "order_by"), "prepare drops this column. Keep it: add it to aggregate's values.")
    if data.repeat_for and not all(f"{{{data.repeat_for}}}" in path for path in data.path):
        yield Problem(("data", "repeat_for"), f"Every path must hold the placeholder {{{data.repeat_for}}}.")
    if plan.collect:
        yield from _collect_problems(plan, plan.collect.command)


def _collect_problems(plan: Plan, command: Sequence[str]) -> Iterator[Problem]:
    data = plan.data
    if len(data.path) > 1 or set("*?") & set(data.path[0]):
        yield Problem(
            ("data", "path"), "collect needs one path that names each job's file, such as runs/{model}/{seed}.csv."
        )
    for name in data.placeholders:
        listed = name == data.repeat_for or (name == "seed" and plan.sample.seeds)
        if not listed and name in data.columns and not data.columns[name].levels:
            yield Problem(
                ("data", "path"), f"collect cannot tell the values of {{{name}}}. Declare its levels, or plan seeds."
            )
    if plan.sample.seeds and "seed" not in data.placeholders and any("{seed}" in part for part in command):
        yield Problem(("data", "path"), "Every seed would write the same file. Put {seed} in the path.")


def _plan_problems(plan: Plan, columns: Catalog) -> Iterator[Problem]:
    if not plan.hypotheses:
        yield Problem(("hypotheses",), "Add at least one hypothesis.")
    if (total := sum(map(comparisons.size, plan.hypotheses.values()))) > hypothesis_rules.MOST_COMPARISONS:
        yield Problem(
            ("hypotheses",), f"{total:,} comparisons are past the limit of {hypothesis_rules.MOST_COMPARISONS:,}."
        )
    if not any(plan.primary_outcome in hypothesis.outcome for hypothesis in plan.hypotheses.values()):
        try:
            require_columns("primary_outcome", [plan.primary_outcome], {**plan.data.columns, **columns})
        except Misfit as misfit:
            yield misfit.at(())
    for name, hypothesis in plan.hypotheses.items():
        if (arrival := hypothesis.arrival_column) and arrival not in plan.data.columns:
            yield Problem(
                ("hypotheses", name, "test"),
                f"{arrival} tells added units from changed ones, so it must be a column of the file.",
            )
        if plan.sample.looks and hypothesis.role in ("test", "sensitivity"):
            jointly = hypothesis.family and plan.families[hypothesis.family].correction == "max_t"
            if hypothesis.arrival_column or hypothesis.corrects_itself or jointly:
                yield Problem(
                    ("hypotheses", name, "test"), "This test or its correction cannot be combined with planned looks."
                )
            elif plan.sample.horizon and plan.allows_for_looks(hypothesis) and not _can_be_monitored(plan, hypothesis):
                fix = "Take one such as welch_t, two_proportion_z or lift, or plan looks at fixed sizes."
                yield Problem(
                    ("hypotheses", name, "test"), f"Looks at any time need a test with a normal or t statistic. {fix}"
                )


def _can_be_monitored(plan: Plan, hypothesis: Hypothesis) -> bool:
    columns = columns_after_all((*plan.data.prepare, *hypothesis.prepare), plan.data.columns)
    levels = {name: column.groups for name, column in columns.items()}
    joint = (isinstance(test, HasTerms) and test.joint_terms(levels) for test in hypothesis.tests)
    return all(isinstance(test, Monitored) for test in hypothesis.tests) and (hypothesis.contrasting or not any(joint))


def _unsuited(family: Family, hypothesis: Hypothesis, members: int) -> Iterator[Misfit]:
    test = hypothesis.test.name
    if hypothesis.corrects_itself:
        if members > 1 or family.correction != "none" or len(hypothesis.outcome) > 1 or hypothesis.for_each:
            fix = "Give it a family of its own, with correction: none, for one outcome."
            yield Misfit("correction", f"{test} corrects itself. {fix}")
        if family.intervals == "simultaneous":
            yield Misfit("intervals", f"The intervals of {test} are simultaneous already.")
    if family.correction == "max_t" and not all(isinstance(each, PermutesJointly) for each in hypothesis.tests):
        yield Misfit("correction", f"max_t is for permutation tests, and {test} is not one.")


def _family_problems(plan: Plan) -> Iterator[Problem]:
    for name, family in plan.families.items():
        members = {key: hypothesis for key, hypothesis in plan.hypotheses.items() if hypothesis.family == name}
        for hypothesis in members.values():
            yield from (misfit.at(("families", name)) for misfit in _unsuited(family, hypothesis, len(members)))
        if family.correction != "fixed_sequence" and family.order:
            yield Problem(("families", name, "order"), "Only correction: fixed_sequence has an order. Remove it.")
        if family.correction == "fixed_sequence" and set(family.order) != members.keys():
            yield Problem(
                ("families", name, "order"), f"List each hypothesis of the family once, in order: {listing(members)}."
            )
