"""Planned looks: the latest look's findings, with the sequential p of all the looks so far."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

import scipy

from planlock.analysis.infer import infer
from planlock.analysis.samples import Sampler
from planlock.analysis.stages import Context, Inferred
from planlock.core.details import InterimLook
from planlock.methods.base import Finding
from planlock.plan.schema import SamplePlan
from planlock.stats.looks import Schedule
from planlock.stats.question import Question
from planlock.stats.sample import Undefined

Value = TypeVar("Value")


def over_looks(samplers: Sequence[Sampler], schedule: Schedule, question: Question, context: Context) -> list[Inferred]:
    """`samplers` are of the table at each look so far."""
    quiet = replace(context, advance=lambda share: None)
    at_looks = []
    for sampler, level in zip(samplers, _repeated_levels(schedule, question), strict=False):
        watched = context if sampler is samplers[-1] else quiet
        at_looks.append(infer(sampler, replace(question, level=level, advance=watched.advance), watched))
    compared = []
    for *earlier, latest in zip(*at_looks, strict=True):
        before = [_interim(member.found, schedule, look) for look, member in enumerate(earlier)]
        nominal = [member.found.p if isinstance(member.found, Finding) else None for member in earlier]
        compared.append(latest._replace(found=_sequential(latest.found, before, nominal, schedule, question.level)))
    return compared


def in_follow_up(sample: SamplePlan, sampler: Sampler, question: Question, context: Context) -> list[Inferred]:
    """Follow-up changes the rows that earlier looks saw, so those are as the record has them, or were not taken."""
    assert context.progress
    schedule = sample.schedule(question.alternative)
    passed = sum(size <= context.progress for size in sample.planned_looks) - 1
    level = _repeated_levels(schedule, question)[passed]
    members = []
    for place, member in enumerate(infer(sampler, replace(question, level=level), context)):
        taken = context.taken.get((sampler.name, place), {})
        before, nominal = _padded(taken.get("looks", []), passed), _padded(taken.get("p_at_looks", []), passed)
        found = _sequential(member.found, before, nominal, schedule, question.level)
        if sample.events and isinstance(found, Finding):
            events = _padded(taken.get("events_at_looks", []), passed)
            found = found.noting({"events_at_looks": [*events, context.progress]})
        members.append(member._replace(found=found))
    return members


def _padded(recorded: Sequence[Value | None], looks: int) -> list[Value | None]:
    """None stands for a look that was not taken."""
    return [*recorded, *[None] * looks][:looks]


def _repeated_levels(schedule: Schedule, question: Question) -> list[float]:
    """Of each look's interval, which takes that look's boundary (Jennison and Turnbull 1989)."""
    missed = 1 - question.level
    if question.margin:
        boundaries = replace(schedule, sides=1).boundaries(missed / 2)
    else:
        boundaries = replace(schedule, sides=2).boundaries(missed)
    return [min(1 - 2 * float(scipy.special.ndtr(-boundary)), 1 - 1e-15) for boundary in boundaries]


def _sequential(
    latest: Finding | Undefined,
    before: Sequence[InterimLook | None],
    nominal: Sequence[float | None],
    schedule: Schedule,
    level: float,
) -> Finding | Undefined:
    """`before` and `nominal` are what the earlier looks found, and their plain p."""
    if isinstance(latest, Undefined):
        return latest
    looks = [*before, _interim(latest, schedule, len(before))]
    latest = latest.noting(
        {"p_nominal": latest.p, "p_at_looks": [*nominal, latest.p], "look": len(looks), "looks": looks}
    )
    return latest._replace(
        estimate=latest.estimate.model_copy(update={"level": level}),
        effect=latest.effect.model_copy(update={"level": level}),
        p=min(look["p"] for look in looks if look),
        p_floor=None,
        bound=None,
        unfinished=len(looks) < len(schedule.fractions),
    )


def _interim(found: Finding | Undefined, schedule: Schedule, look: int) -> InterimLook | None:
    if isinstance(found, Undefined):
        return None
    p = max(schedule.p(look, found.p), sys.float_info.min)
    return {"estimate": found.estimate.value, "ci": list(found.estimate.ci) if found.estimate.ci else None, "p": p}
