"""Corrects each family. A comparison that could not be computed keeps its place, with p = 1."""

from collections.abc import Mapping, Sequence

import numpy as np

from planlock.analysis.stages import Inferred
from planlock.methods.base import Finding
from planlock.methods.capabilities import PermutesJointly
from planlock.plan.schema import Family, Plan
from planlock.stats.corrections import CORRECTIONS, fixed_sequence
from planlock.stats.sample import Array


def adjusted(plan: Plan, inferred: Mapping[str, Sequence[Inferred]]) -> dict[str, list[float]]:
    """The adjusted p of each comparison, for the hypotheses that are in a family."""
    by_hypothesis: dict[str, list[float]] = {}
    for name, family in plan.families.items():
        order = family.order or [key for key, hypothesis in plan.hypotheses.items() if hypothesis.family == name]
        if order:
            steps = [inferred[key] for key in order]
            parts = np.split(_of_family(family, steps), np.cumsum(list(map(len, steps)))[:-1])
            by_hypothesis |= {key: part.tolist() for key, part in zip(order, parts, strict=True)}
    return by_hypothesis


def _of_family(family: Family, steps: Sequence[Sequence[Inferred]]) -> Array:
    if family.correction == "fixed_sequence":
        return fixed_sequence([(_p_values(step), step[0].sampler.hypothesis.require == "all") for step in steps])
    members = [member for step in steps for member in step]
    if family.correction == "max_t":
        return _by_permutation(members)
    return CORRECTIONS[family.correction].adjust(_p_values(members))


def _p_values(members: Sequence[Inferred]) -> Array:
    findings = (member.found for member in members)
    return np.array([(found.p_corrected or found.p) if isinstance(found, Finding) else 1.0 for found in findings])


def _by_permutation(members: Sequence[Inferred]) -> Array:
    from planlock.stats.resampling.max_t import step_down

    p = _p_values(members)
    permuted = {
        index: member.test.family_member(member.sample, member.question)
        for index, member in enumerate(members)
        if isinstance(member.found, Finding) and isinstance(member.test, PermutesJointly)
    }
    if permuted:
        places = list(permuted)
        with np.errstate(all="ignore"):  # a rearrangement without a value counts for nothing
            shared = step_down(list(permuted.values()), members[0].question)
        absent = len(members) - len(places)  # these get Bonferroni's share
        p[places] = np.minimum(1.0, np.maximum(shared, p[places]) + absent * p[places])
    return p
