"""From a finding and its adjusted p to a verdict."""

import math
from collections.abc import Sequence

import numpy as np

from planlock.analysis import facts
from planlock.analysis.stages import Inferred, Judged
from planlock.core.quantities import Kind
from planlock.core.results import passes
from planlock.methods.base import Finding
from planlock.methods.registry import quantity
from planlock.plan.conditions import CRITERION_COLUMNS
from planlock.plan.hypothesis import Hypothesis, SmallestEffect
from planlock.stats.question import Question
from planlock.stats.sample import Undefined

CHECK_ALPHA = 0.05
SIGNS = {"greater": 1, "less": -1}


def decided(members: Sequence[Inferred], p_adjusted: Sequence[float] | None, *, more_looks: bool) -> list[Judged]:
    """`p_adjusted` is None for a hypothesis that is in no family."""
    adjusted = [None] * len(members) if p_adjusted is None else p_adjusted
    if criterion := members[0].sampler.hypothesis.criterion:
        held = facts.holds(criterion, CRITERION_COLUMNS, list(map(facts.of_comparison, members, adjusted)))
        judged = [_by_criterion(*each, more_looks) for each in zip(members, adjusted, held, strict=True)]
    else:
        judged = [_by_p(member, p, more_looks) for member, p in zip(members, adjusted, strict=True)]
    return list(map(_as_first_decided, judged))


def _as_first_decided(member: Judged) -> Judged:
    if isinstance(member.found, Finding) and (earlier := member.found.details.get("decided")):
        return member._replace(verdict=earlier["verdict"])
    return member


def _by_criterion(member: Inferred, p_adjusted: float | None, holds: bool | None, more_looks: bool) -> Judged:
    role = member.sampler.hypothesis.role
    if isinstance(member.found, Undefined):
        return Judged(*member, None, "not_computed")
    if holds is None:
        return Judged(*member, p_adjusted, "not_computed")
    if role == "check":
        return Judged(*member, None, "passed" if holds else "failed")
    # Only a boundary allows for looking early. Without its crossing, a criterion waits for the last look.
    crossed = "p_nominal" in member.found.details and passes(member.found.p, member.question.alpha)
    if more_looks and not (holds and crossed):
        return Judged(*member, p_adjusted, "continue")
    return Judged(*member, p_adjusted, "supported" if holds else "not_supported")


def _by_p(member: Inferred, p_adjusted: float | None, more_looks: bool) -> Judged:
    hypothesis, found = member.sampler.hypothesis, member.found
    if isinstance(found, Undefined):
        return Judged(*member, None, "not_computed")
    if hypothesis.role == "estimate":
        return Judged(*member, None, "estimated")
    if not found.has_p:
        lacking = Undefined(f"the script gave no p for {member.sample.term}, and the plan has no criterion")
        return Judged(*member._replace(found=lacking), None, "not_computed")
    if hypothesis.role == "check":
        return Judged(*member, None, "failed" if passes(found.p, CHECK_ALPHA) else "passed")
    p_adjusted = p_adjusted or found.p_corrected
    deciding_p = p_adjusted or found.p
    met = passes(deciding_p, member.question.alpha) and found.criterion
    if met and hypothesis.direction in SIGNS:
        agreement = SIGNS[hypothesis.direction] * _sign(found, member.question, deciding_p)
        if agreement < 0:
            return Judged(*member, p_adjusted, "opposite")
        met = agreement > 0
    if hypothesis.smallest_effect:
        large_enough = _large_enough(hypothesis, hypothesis.smallest_effect, found)
        member = member._replace(found=found.noting({"large_enough": large_enough}))
        met = met and large_enough
    if met:
        return Judged(*member, p_adjusted, "supported")
    return Judged(*member, p_adjusted, "continue" if more_looks else "not_supported")


def is_opposite(member: Inferred) -> bool:
    """Whether it is significant on its own, and against the direction predicted."""
    return _by_p(member, None, more_looks=False).verdict == "opposite"


def _sign(found: Finding, question: Question, deciding_p: float) -> float:
    """Of a significant result: at the first look that crossed its boundary, where looks were planned."""
    value = found.sign or found.estimate.value
    looks = (look for look in found.details.get("looks", ()) if look)
    if crossed := next((look for look in looks if passes(look["p"] * deciding_p / found.p, question.alpha)), None):
        value = crossed["estimate"]
    distance = (value or 0.0) - quantity(found.estimate.name).no_effect(question.null)
    if not distance and found.effect.value is not None:  # ties can hold a shift on the null
        distance = found.effect.value - quantity(found.effect.name).no_effect(0.0)
    return float(np.sign(distance))


def _large_enough(hypothesis: Hypothesis, smallest: SmallestEffect, found: Finding) -> bool:
    estimate, effect = found.magnitude or (found.estimate, found.effect)
    measured, least = (effect, smallest.effect) if smallest.effect else (estimate, smallest.estimate or 0.0)
    if measured.value is None:
        return quantity(measured.name).kind is not Kind.COEFFICIENT or bool(
            found.sign
        )  # it is infinite, or else absent
    measure = quantity(measured.name)
    if measure.kind is Kind.RATIO:
        distance = math.log(measured.value) if measured.value else -math.inf
        least = abs(math.log(least))
    else:
        null = hypothesis.null_value if measured.name == estimate.name else None
        distance = measured.value - measure.no_effect(null or 0.0)
    direction = SIGNS.get(hypothesis.side or "") if measure.signed else None
    return (distance * direction if direction else abs(distance)) >= least * (1 - 1e-9)
