"""Corrects each family. A comparison that could not be computed keeps its place, with p = 1."""

from collections.abc import Mapping, Sequence

import numpy as np

from planlock.analysis.decide import is_opposite
from planlock.analysis.stages import Inferred
from planlock.methods.base import Finding
from planlock.methods.capabilities import PermutesJointly
from planlock.plan import comparisons
from planlock.plan.schema import Plan
from planlock.stats.corrections import CORRECTIONS, fixed_sequence
from planlock.stats.sample import Array


def adjusted(plan: Plan, inferred: Mapping[str, Sequence[Inferred]]) -> dict[str, list[float]]:
    """The adjusted p of each comparison, for the hypotheses that are in a family."""
    by_hypothesis: dict[str, list[float]] = {}
    for name, family in plan.families.items():
        order = plan.members(name)
        if inferred.keys() & order:
            sizes = [comparisons.size(plan.hypotheses[key]) for key in order]
            # A hypothesis that was not tested has no comparisons here, and keeps their places.
            members = [
                each for key, size in zip(order, sizes, strict=True) for each in inferred.get(key, [None] * size)
            ]
            starts = np.cumsum(sizes)[:-1]
            if family.correction == "fixed_sequence":
                p = _in_sequence(members, starts, [plan.hypotheses[key].require == "all" for key in order])
            elif family.correction == "max_t":
                p = _by_permutation(members)
            else:
                p = CORRECTIONS[family.correction].adjust(_p_values(members))
            by_hypothesis |= {key: part.tolist() for key, part in zip(order, np.split(p, starts), strict=True)}
    return by_hypothesis


def _p_values(members: Sequence[Inferred | None]) -> Array:
    findings = (member and member.found for member in members)
    return np.array([(found.p_corrected or found.p) if isinstance(found, Finding) else 1.0 for found in findings])


def _in_sequence(members: Sequence[Inferred | None], starts: Array, needs_all: Sequence[bool]) -> Array:
    """A result against its predicted direction keeps its own p, and counts as p = 1 for the hypotheses after it."""
    own = _p_values(members)
    passed_on = np.where([bool(member and is_opposite(member)) for member in members], 1.0, own)
    earlier = list(zip(np.split(passed_on, starts), needs_all, strict=True))
    steps = enumerate(zip(np.split(own, starts), needs_all, strict=True))
    return np.concatenate([fixed_sequence([*earlier[:place], step])[-len(step[0]) :] for place, step in steps])


def _by_permutation(members: Sequence[Inferred | None]) -> Array:
    from planlock.stats.resampling.max_t import step_down

    p = _p_values(members)
    permuted = {
        index: member.test.family_member(member.sample, member.question)
        for index, member in enumerate(members)
        if member and isinstance(member.found, Finding) and isinstance(member.test, PermutesJointly)
    }
    if permuted:
        places = list(permuted)
        with np.errstate(all="ignore"):  # a rearrangement without a value counts for nothing
            shared = step_down(list(permuted.values()), next(filter(None, members)).question)
        absent = len(members) - len(places)  # these get Bonferroni's share
        p[places] = np.minimum(1.0, np.maximum(shared, p[places]) + absent * p[places])
    return p
