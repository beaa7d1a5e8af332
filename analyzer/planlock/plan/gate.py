"""What `run --gate` rests on, and whether it is open."""

import re
from collections.abc import Sequence

from planlock.core.results import Analysis
from planlock.plan import conditions
from planlock.plan.decision_rules import with_columns
from planlock.plan.dependencies import foreseen_checks
from planlock.plan.schema import ConclusionLine, Plan

P_VALUES = "p", "p_adjusted"
SMALL_P = re.compile(r"\.p(_adjusted)?\s*<")
ONLY_SMALL_P = re.compile(r"\s*p(_adjusted)?\s*<=?\s*[\w.]+\s*")


def _gated(plan: Plan) -> dict[str, tuple[ConclusionLine, ...]]:
    return {name: lines for name, lines in plan.conclusions.items() if any(line.gate for line in lines)}


def is_open(plan: Plan, analysis: Analysis) -> bool:
    verdicts = {hypothesis.id: hypothesis.verdict for hypothesis in analysis.hypotheses}
    if any(verdicts[name] == "failed" for name in verdicts.keys() - foreseen_checks(plan)):
        return False
    if gated := _gated(plan):
        drawn = {conclusion.id: conclusion.then for conclusion in analysis.conclusions}
        return all(any(line.gate and line.then == drawn[name] for line in lines) for name, lines in gated.items())
    return all(verdicts[name] == "supported" for name, hypothesis in plan.hypotheses.items() if hypothesis.decides)


def without_direction(plan: Plan) -> list[str]:
    """The hypotheses that would be supported by a result of either sign, and do not say so."""
    if not any(hypothesis.undirected for hypothesis in plan.hypotheses.values()):
        return []
    return [
        name
        for name, (hypothesis, columns) in with_columns(plan).items()
        if hypothesis.undirected and not all(conditions.is_joint(hypothesis, columns))
    ]


def rests_on(plan: Plan) -> set[str]:
    """The hypotheses whose being supported can open it."""
    if not (gated := _gated(plan)):
        return {name for name, hypothesis in plan.hypotheses.items() if hypothesis.decides}
    deciding = []
    for lines in gated.values():
        last = max(index for index, line in enumerate(lines) if line.gate)
        deciding += [line.when for line in lines[: last + 1] if line.when]
    supporting, seen = set(), set()
    for text in deciding:  # which grows by the conditions that those rest on in turn
        for reference in conditions.parsed(text).references:
            if reference.name in conditions.OF_VERDICTS:
                supporting.add(reference.hypothesis)
            if reference.hypothesis not in seen:
                seen.add(reference.hypothesis)
                deciding += filter(None, [plan.hypotheses[reference.hypothesis].only_if])
    return supporting | _by_p_alone(deciding, [line.when for lines in gated.values() for line in lines if line.gate])


def _by_p_alone(deciding: Sequence[str], opening: Sequence[str | None]) -> set[str]:
    """The hypotheses whose small p opens it, and of which nothing else is asked."""
    asked = [reference for text in deciding for reference in conditions.parsed(text).references]
    small = (text for text in opening if text and SMALL_P.search(text))
    named = {reference.hypothesis for text in small for reference in conditions.parsed(text).references}
    return named - {reference.hypothesis for reference in asked if reference.name not in P_VALUES}


def on_either_sign(plan: Plan) -> list[str]:
    """The hypotheses by which a result that is significantly worse would open it."""
    by_p = (
        name
        for name, (hypothesis, columns) in with_columns(plan).items()
        if ONLY_SMALL_P.fullmatch(hypothesis.criterion or "")
        and hypothesis.model_copy(update={"criterion": None}).undirected
        and not all(conditions.is_joint(hypothesis, columns))
    )
    return sorted(rests_on(plan).intersection([*without_direction(plan), *by_p]))
