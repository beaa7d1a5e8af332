"""From a finding and its adjusted p to a verdict."""

import math
from collections.abc import Sequence

from planlock.analysis.stages import Inferred, Judged
from planlock.core.quantities import Kind
from planlock.core.results import passes
from planlock.methods.base import Finding
from planlock.methods.registry import quantity
from planlock.plan.schema import Hypothesis, SmallestEffect
from planlock.stats.sample import Undefined

CHECK_ALPHA = 0.05


def decided(members: Sequence[Inferred], p_adjusted: Sequence[float] | None, *, more_looks: bool) -> list[Judged]:
    """`p_adjusted` is None for a hypothesis that is in no family."""
    adjusted = [None] * len(members) if p_adjusted is None else p_adjusted
    return [_judged(member, p, more_looks) for member, p in zip(members, adjusted, strict=True)]


def _judged(member: Inferred, p_adjusted: float | None, more_looks: bool) -> Judged:
    hypothesis, found = member.sampler.hypothesis, member.found
    if isinstance(found, Undefined):
        return Judged(*member, None, "not_computed")
    if hypothesis.role == "estimate":
        return Judged(*member, None, "estimated")
    if p_adjusted is None:
        return Judged(*member, None, "failed" if passes(found.p, CHECK_ALPHA) else "passed")
    met = passes(p_adjusted, member.question.alpha) and found.criterion
    if hypothesis.smallest_effect:
        large_enough = _large_enough(hypothesis, hypothesis.smallest_effect, found)
        member = member._replace(found=found.noting({"large_enough": large_enough}))
        met = met and large_enough
    if met:
        return Judged(*member, p_adjusted, "supported")
    return Judged(*member, p_adjusted, "continue" if more_looks else "not_supported")


def _large_enough(hypothesis: Hypothesis, smallest: SmallestEffect, found: Finding) -> bool:
    estimate, effect = found.magnitude or (found.estimate, found.effect)
    measured, least = (effect, smallest.effect) if smallest.effect else (estimate, smallest.estimate or 0.0)
    if measured.value is None:
        return True  # it is infinite
    measure = quantity(measured.name)
    if measure.kind is Kind.RATIO:
        distance = math.log(measured.value) if measured.value else -math.inf
        least = abs(math.log(least))
    else:
        null = hypothesis.null_value if measured.name == estimate.name else None
        distance = measured.value - measure.no_effect(null or 0.0)
    direction = {"greater": 1, "less": -1}.get(hypothesis.alternative) if measure.signed else None
    return (distance * direction if direction else abs(distance)) >= least * (1 - 1e-9)
