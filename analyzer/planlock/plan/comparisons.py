"""The comparisons that a checked plan makes. Their number follows from the plan alone."""

import itertools
import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from planlock.plan.hypothesis import Hypothesis
from planlock.plan.schema import Plan
from planlock.stats.question import DEFAULT_DRAWS, Question


class Planned(NamedTuple):
    outcome: str
    slice: dict[str, str]
    groups: tuple[str, ...]
    term: str | None


def _group_sets(hypothesis: Hypothesis) -> tuple[tuple[str, ...], ...]:
    compare = hypothesis.compare
    return (compare.pairs or (compare.levels,)) if compare else ((),)


def parts(planned: Planned) -> set[str]:
    """What a condition may pick it by: its outcome, groups, term and levels."""
    pair = [" vs ".join(planned.groups)] if len(planned.groups) == 2 else []
    return {planned.outcome, *planned.groups, *pair, *filter(None, [planned.term]), *planned.slice.values()}


def size(hypothesis: Hypothesis) -> int:
    slices = math.prod(map(len, hypothesis.repeated_over.values()))
    return len(hypothesis.outcome) * slices * len(_group_sets(hypothesis)) * max(1, len(hypothesis.terms))


def expand(hypothesis: Hypothesis) -> Iterator[Planned]:
    slices, terms = hypothesis.repeated_over, hypothesis.terms or (None,)
    for outcome, levels in itertools.product(hypothesis.outcome, itertools.product(*slices.values())):
        for groups, term in itertools.product(_group_sets(hypothesis), terms):
            yield Planned(outcome, dict(zip(slices, levels, strict=True)), groups, term)


def family_sizes(plan: Plan) -> Counter[str]:
    sizes: Counter[str] = Counter()
    for hypothesis in plan.hypotheses.values():
        if hypothesis.family:
            sizes[hypothesis.family] += size(hypothesis)
    return sizes


def counted(plan: Plan) -> int:
    """The planned comparisons: all that is judged, and a test for each column of subgroups."""
    judged = sum(size(hypothesis) for hypothesis in plan.hypotheses.values() if hypothesis.is_judged)
    return judged + sum(len(hypothesis.subgroups) for hypothesis in plan.hypotheses.values())


def question(plan: Plan, hypothesis: Hypothesis, family_size: int) -> Question:
    """What the plan asks of each comparison of this hypothesis."""
    family = plan.family_of(hypothesis)
    alpha = family.alpha if family else 0.05
    missed = 2 * alpha if hypothesis.margin else 1 - plan.confidence
    widened = family_size if family and hypothesis.family and family.intervals == "simultaneous" else 1
    return Question(
        alternative=hypothesis.alternative,
        null=hypothesis.null_value or 0.0,
        margin=hypothesis.bounds,
        level=round(1 - missed / widened, 15),
        alpha=alpha,
        family_size=family_size or 1,
        seed=plan.resampling.seed,
        draws=plan.resampling.draws or DEFAULT_DRAWS,
    )
