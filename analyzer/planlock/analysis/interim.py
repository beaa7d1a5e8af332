"""Planned looks: the latest look's findings, with the sequential p of all the looks so far."""

import sys
from collections.abc import Sequence
from dataclasses import replace

import scipy

from planlock.analysis.infer import infer
from planlock.analysis.samples import Sampler
from planlock.analysis.stages import Context, Inferred
from planlock.core.details import InterimLook
from planlock.methods.base import Finding
from planlock.stats.looks import Schedule
from planlock.stats.question import Question
from planlock.stats.sample import Undefined


def over_looks(samplers: Sequence[Sampler], schedule: Schedule, question: Question, context: Context) -> list[Inferred]:
    """`samplers` are of the table at each look so far."""
    quiet = replace(context, advance=lambda share: None)
    at_looks = []
    for sampler, level in zip(samplers, _repeated_levels(schedule, question), strict=False):
        watched = context if sampler is samplers[-1] else quiet
        at_looks.append(infer(sampler, replace(question, level=level, advance=watched.advance), watched))
    return [
        members[-1]._replace(found=_sequential([member.found for member in members], schedule, question.level))
        for members in zip(*at_looks, strict=True)
    ]


def _repeated_levels(schedule: Schedule, question: Question) -> list[float]:
    """Of each look's interval, which takes that look's boundary (Jennison and Turnbull 1989)."""
    missed = 1 - question.level
    if question.margin:
        boundaries = replace(schedule, sides=1).boundaries(missed / 2)
    else:
        boundaries = replace(schedule, sides=2).boundaries(missed)
    return [min(1 - 2 * float(scipy.special.ndtr(-boundary)), 1 - 1e-15) for boundary in boundaries]


def _sequential(findings: Sequence[Finding | Undefined], schedule: Schedule, level: float) -> Finding | Undefined:
    if isinstance(latest := findings[-1], Undefined):
        return latest
    nominal = [found.p if isinstance(found, Finding) else None for found in findings]
    looks = [_interim(found, schedule, look) for look, found in enumerate(findings)]
    latest = latest.noting({"p_nominal": latest.p, "p_at_looks": nominal, "look": len(findings), "looks": looks})
    return latest._replace(
        estimate=latest.estimate.model_copy(update={"level": level}),
        effect=latest.effect.model_copy(update={"level": level}),
        p=min(look["p"] for look in looks if look),
        p_floor=None,
        bound=None,
        unfinished=len(findings) < len(schedule.fractions),
    )


def _interim(found: Finding | Undefined, schedule: Schedule, look: int) -> InterimLook | None:
    if isinstance(found, Undefined):
        return None
    p = max(schedule.p(look, found.p), sys.float_info.min)
    return {"estimate": found.estimate.value, "ci": list(found.estimate.ci) if found.estimate.ci else None, "p": p}
