"""Whether the range of an outcome already decides a criterion."""

import re

import numpy as np

from planlock.analysis.facts import holds
from planlock.core.quantities import Kind, Quantity
from planlock.methods.resampled import DIFFERENCES, Resampled
from planlock.plan.conditions import CRITERION_COLUMNS
from planlock.plan.expressions import columns_in
from planlock.plan.hypothesis import Hypothesis
from planlock.plan.steps import Catalog

TRIES = 4000
Range = tuple[float, float]


def foregone(hypothesis: Hypothesis, columns: Catalog) -> bool | None:
    """What the criterion gives for every result within the range, if outside it that could change."""
    assert hypothesis.criterion
    ranges = _ranges(hypothesis, columns)
    within = _answers(hypothesis.criterion, ranges)
    return within.pop() if len(within) == 1 and len(_answers(hypothesis.criterion, {})) == 2 else None


def _estimate(hypothesis: Hypothesis) -> Quantity:
    if not isinstance(test := hypothesis.test, Resampled):
        return test.gives[0]
    return DIFFERENCES[test.metric.quantity] if hypothesis.by else test.metric.quantity


def _ranges(hypothesis: Hypothesis, columns: Catalog) -> dict[str, Range]:
    ranges: dict[str, Range] = dict.fromkeys(["p", "p_adjusted"], (0.0, 1.0))
    if hypothesis.contrasting:  # a model's means can lie outside the outcome's range
        return ranges
    measure = _estimate(hypothesis)
    declared = [(0.0, 1.0) if columns[name].type == "binary" else columns[name].range for name in hypothesis.outcome]
    known = [ends for ends in declared if ends]
    if measure.share or measure.bounded:
        low, high = (-1.0 if measure.kind is Kind.ASSOCIATION or "kappa" in measure.name else 0.0), 1.0
    elif measure.in_units and len(known) == len(declared):
        low, high = min(ends[0] for ends in known), max(ends[1] for ends in known)
    else:
        return ranges
    if measure.kind in (Kind.LEVEL, Kind.DIFFERENCE):
        ranges |= dict.fromkeys(["first", "second"], (low, high))
    differs = measure.kind is Kind.DIFFERENCE and hypothesis.by
    return ranges | dict.fromkeys(
        ["estimate", "ci_low", "ci_high"], (low - high, high - low) if differs else (low, high)
    )


def _answers(criterion: str, ranges: dict[str, Range]) -> set[bool]:
    """That it gives at random points: at, beside and far from the numbers that it holds."""
    random = np.random.default_rng(0)
    typed = np.array([0.0, 1.0, *map(float, re.findall(r"(?<![\w.])\d*\.?\d+(?:e-?\d+)?", criterion))])
    landmarks = np.outer(np.append(typed, -typed), [0.5, 1 - 1e-6, 1, 1 + 1e-6, 2, 100]).ravel()
    names, points = sorted(columns_in(criterion, CRITERION_COLUMNS)), []
    for name in names:
        near = random.choice(landmarks, TRIES)
        if name in ranges:
            near = np.where(random.random(TRIES) < 0.5, near.clip(*ranges[name]), random.uniform(*ranges[name], TRIES))
        points.append(near.tolist())
    rows = [dict(zip(names, point, strict=True)) for point in zip(*points, strict=True)]
    answers = holds(criterion, {name: CRITERION_COLUMNS[name] for name in names}, rows)
    return {answer for answer in answers if answer is not None}
