"""Computes every comparison of a plan, corrects each family, and gives the verdicts."""

import math
import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import scipy

from planlock.analysis.samples import Sampler, Selection, values_of
from planlock.analysis.table import at_each_look, narrowed
from planlock.core.quantities import quantity
from planlock.core.results import Verdict, passes
from planlock.data.prepare import Prepared
from planlock.methods.base import Finding, Test
from planlock.plan import comparisons
from planlock.plan.comparisons import Planned
from planlock.plan.schema import Family, Hypothesis, Plan
from planlock.stats.corrections import CORRECTIONS
from planlock.stats.inputs import Array, Question, Sample, Undefined
from planlock.stats.looks import Schedule

CHECK_ALPHA, SMALL_COUNT = 0.05, 5
OUT_OF_REACH = "the values are too large or too small to compute with: rescale them in a derive step"
FALLBACK_REASONS = {"small_expected_counts": "an expected count was below 5"}


@dataclass(frozen=True)
class Context:
    """What an analysis is given beside its plan and table."""

    functions: Mapping[str, Callable[..., Any]] = field(default_factory=dict)  # the user's own, by reference
    tables: Mapping[str, Prepared] = field(default_factory=dict)  # made up for single hypotheses, in a rehearsal
    intervals: bool = True
    advance: Callable[[float], None] = lambda share: None  # in comparisons


@dataclass(slots=True)
class Judged:
    sampler: Sampler
    planned: Planned
    selection: Selection
    sample: Sample
    test: Test
    question: Question
    found: Finding | Undefined
    p_adjusted: float | None = None
    verdict: Verdict = "not_computed"


def judge(plan: Plan, table: Prepared, context: Context) -> dict[str, list[Judged]]:
    """The comparisons of each hypothesis."""
    shared, sizes = at_each_look(plan, table), comparisons.family_sizes(plan)
    judged = {}
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")  # whatever matters is found in the numbers and given as a reason
        for name, hypothesis in plan.hypotheses.items():
            question = comparisons.question(plan, hypothesis, sizes[hypothesis.family or ""])
            question = replace(question, intervals=context.intervals, advance=context.advance)
            tables = at_each_look(plan, context.tables[name]) if name in context.tables else shared
            if plan.sample.spending and hypothesis.role == "test":
                judged[name] = _over_looks(plan, name, tables, question, context)
            else:
                judged[name] = _compute(plan, name, tables[-1], question, context)
        for name, family in plan.families.items():
            order = family.order or [key for key, one in plan.hypotheses.items() if one.family == name]
            _correct(family, [one for key in order for one in judged[key]])
    more_looks = len(shared) < len(plan.sample.looks)
    for name, members in judged.items():
        for one in members:
            one.verdict = _verdict(plan.hypotheses[name], one, more_looks)
    return judged


def _compute(plan: Plan, name: str, table: Prepared, question: Question, context: Context) -> list[Judged]:
    hypothesis = plan.hypotheses[name]
    family = plan.families.get(hypothesis.family or "")
    sampler = Sampler(
        name, hypothesis, narrowed(table, hypothesis), name_units=bool(family and family.correction == "max_t")
    )
    planned = list(comparisons.expand(hypothesis))
    selections = [sampler.selection(one) for one in planned]
    samples = [sampler.sample(*pair) for pair in zip(planned, selections, strict=True)]

    def asked_of(test: Test) -> Question:
        reference = test.code_reference()
        return replace(question, function=context.functions.get(reference)) if reference else question

    test, asked = hypothesis.test, asked_of(hypothesis.test)
    usable = {outcome: _within_reach(values_of(sampler.table, outcome).array) for outcome in hypothesis.outcome}
    computed = iter(test.compute_all([sample for sample in samples if usable[sample.outcome]], asked))
    findings = (_sound(next(computed)) if usable[one.outcome] else Undefined(OUT_OF_REACH) for one in planned)
    judged = [
        Judged(sampler, one, selection, sample, test, asked, found)
        for one, selection, sample, found in zip(planned, selections, samples, findings, strict=True)
    ]
    if fallback := hypothesis.fallback:
        for one in judged:
            if usable[one.planned.outcome] and (why := _fallback_reason(fallback.when, one)):
                one.test, one.question = fallback.test, asked_of(fallback.test)
                one.found = _sound(fallback.test.attempt(replace(one.sample, shared={}), one.question))
                if isinstance(one.found, Finding):
                    one.found.details["fallback"] = {"from": test.method_name(), "because": why}
    if not test.resamples():
        context.advance(len(judged))
    return judged


def _within_reach(values: Array) -> bool:
    """Whether the values can be squared."""
    size = max(float(np.fmax.reduce(values, initial=0)), -float(np.fmin.reduce(values, initial=0)))
    return not size or 1e-70 < size < 1e70


def _sound(found: Finding | Undefined) -> Finding | Undefined:
    """The last guard against NaN and p = 0."""
    if isinstance(found, Undefined):
        return found
    if (
        math.isnan(found.p)
        or found.estimate.value is None
        or (found.statistic and not math.isfinite(found.statistic.value))
    ):
        return Undefined("the values are too extreme to compute with")
    found.p = min(1.0, max(float(found.p), sys.float_info.min))
    if not found.reason and found.estimate.ci == (None, None):
        found.reason = "so few units cannot bound the interval at this level"
    if not found.reason and found.effect.value is None:
        found.reason = "the effect size has no finite value"
    if found.p_floor is not None:
        found.p_floor = min(found.p, max(float(found.p_floor), sys.float_info.min))
    return found


def _fallback_reason(when: str, one: Judged) -> str | None:
    if when == "not_computable":
        return str(one.found) if isinstance(one.found, Undefined) else None
    if not all(one.selection.n):
        return None
    smallest = one.test.smallest_expected_count(one.sample, one.question)
    return FALLBACK_REASONS[when] if smallest is not None and smallest < SMALL_COUNT - 1e-9 else None


def _over_looks(
    plan: Plan, name: str, tables: Sequence[Prepared], question: Question, context: Context
) -> list[Judged]:
    """The latest look's findings, with the sequential p of all the looks so far."""
    looks, last = plan.sample.looks, len(tables) - 1
    assert plan.sample.spending
    schedule = Schedule(
        tuple(units / looks[-1] for units in looks),
        plan.sample.spending,
        2 if question.alternative == "two_sided" else 1,
    )
    # The interval is a repeated one: it takes this look's boundary for its own level.
    for_interval = replace(schedule, sides=1 if question.margin else 2)
    boundary = for_interval.boundaries((1 - question.level) / (2 if question.margin else 1))[last]
    widened = replace(question, level=min(1 - 2 * float(scipy.special.ndtr(-boundary)), 1 - 1e-15))
    quiet = replace(context, advance=lambda share: None)
    earlier = [
        _compute(plan, name, table, replace(question, intervals=False, advance=quiet.advance), quiet)
        for table in tables[:-1]
    ]
    judged = _compute(plan, name, tables[-1], widened, context)
    for index, one in enumerate(judged):
        if isinstance(found := one.found, Finding):
            every = [*(look[index].found for look in earlier), found]
            nominal = [each.p if isinstance(each, Finding) else None for each in every]
            found.details |= {"p_nominal": found.p, "p_at_looks": nominal, "look": last + 1}
            found.p = max(
                min(schedule.p(look, p) for look, p in enumerate(nominal) if p is not None), sys.float_info.min
            )
            found.estimate, found.effect = (
                q.model_copy(update={"level": question.level}) for q in (found.estimate, found.effect)
            )
            found.p_floor, found.bound, found.unfinished = None, None, last + 1 < len(looks)
    return judged


def _correct(family: Family, members: Sequence[Judged]) -> None:
    """A comparison that could not be computed keeps its place, with p = 1."""
    computed = [(one, one.found) for one in members if isinstance(one.found, Finding)]
    if not computed:
        return
    if family.correction == "max_t":
        from planlock.stats.resampling.max_t import step_down

        shared = step_down(
            [one.test.family_member(one.sample, one.question) for one, _ in computed], members[0].question
        )
        for (_, found), p in zip(computed, shared, strict=True):
            # The comparisons that are absent get Bonferroni's share.
            found.p_corrected = min(1.0, max(p, found.p) + (len(members) - len(computed)) * found.p)
    p_values = [1.0 if isinstance(one.found, Undefined) else one.found.p_corrected or one.found.p for one in members]
    for one, adjusted in zip(members, CORRECTIONS[family.correction].adjust(np.array(p_values)).tolist(), strict=True):
        one.p_adjusted = adjusted if isinstance(one.found, Finding) else None


def _verdict(hypothesis: Hypothesis, one: Judged, more_looks: bool) -> Verdict:
    if isinstance(found := one.found, Undefined):
        return "not_computed"
    if hypothesis.role == "estimate":
        return "estimated"
    if one.p_adjusted is None:
        return "failed" if passes(found.p, CHECK_ALPHA) else "passed"
    if hypothesis.smallest_effect:
        found.details["large_enough"] = _large_enough(hypothesis, found)
    if passes(one.p_adjusted, one.question.alpha) and found.criterion and found.details.get("large_enough", True):
        return "supported"
    return "continue" if more_looks else "not_supported"


def _large_enough(hypothesis: Hypothesis, found: Finding) -> bool:
    smallest = hypothesis.smallest_effect
    assert smallest
    measured, least = (found.effect, smallest.effect) if smallest.effect else (found.estimate, smallest.estimate or 0.0)
    if measured.value is None:
        return True  # it is infinite
    kind, distance = quantity(measured.name), measured.value
    if kind.ratio:
        distance, least = math.log(distance) if distance else -math.inf, abs(math.log(least))
    elif measured.name == found.estimate.name:
        distance -= hypothesis.null_value or 0.0
    direction = {"greater": 1, "less": -1}.get(hypothesis.alternative) if kind.signed else None
    return (distance * direction if direction else abs(distance)) >= least * (1 - 1e-9)
