"""The flow from the rows that were read to those analysed for the primary outcome."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from planlock.core.errors import counted
from planlock.core.results import Results
from planlock.core.summaries import FlowStep
from planlock.plan.schema import Plan
from planlock.report.topic import Topic, unit_noun

STEPS = {
    "read": "Read",
    "disowned": "Left out: {}",
    "exclude": "Excluded: {}",
    "undeclared_levels": "Left out: an undeclared level",
    "unplanned_seeds": "Left out: an unplanned seed",
    "derive": "Derived {}",
    "scale": "Scored {}",
    "unpivot": "Stacked {}",
    "aggregate": "Combined by {}",
    "join": "Joined {}",
    "where": "Left out: did not meet {}",
    "missing": "Left out: lacked {}",
    "missing_outcome": "Left out: lacked {}",
    "unpaired": "Left out: lacked a partner",
    "unused": "Left out: not used by {}",
}
LOSSES = "missing", "missing_outcome", "unpaired"
REMOVING = "disowned", "exclude", "where", "undeclared_levels", "unplanned_seeds", "unused", *LOSSES


def step_words(step: FlowStep) -> str:
    return STEPS[step.step].format(step.note or "")


@dataclass(frozen=True)
class Flow:
    """The plan's own steps, and then those of the first hypothesis that tests the primary outcome."""

    steps: Sequence[FlowStep]
    hypothesis: str | None
    noun: str  # for its units
    prepared: int  # how many of the steps are the plan's

    @classmethod
    def of(cls, plan: Plan, results: Results, topics: Sequence[Topic]) -> "Flow":
        noun, outcome = unit_noun(plan.data.unit), plan.primary_outcome
        candidates = [
            topic for topic in topics if outcome in topic.hypothesis.outcome and topic.verdict != "not_tested"
        ]
        if not candidates:
            return cls(results.flow, None, noun, len(results.flow))
        topic = min(candidates, key=lambda topic: not topic.hypothesis.decides)
        own = next(hypothesis.flow for hypothesis in results.hypotheses if hypothesis.id == topic.id)
        several = len(topic.hypothesis.outcome) > 1
        others = [step for step in own if step.step == "missing_outcome" and step.note != outcome]
        # Pairs that are broken are counted over all outcomes together.
        others += [step for step in own if several and step.step == "unpaired"]
        steps = [*results.flow, *(step for step in own if step not in others)]
        return cls([*steps, *_unused(topic, outcome, steps[-1])], topic.id, noun, len(results.flow))

    @property
    def loses_rows(self) -> bool:
        return any(step.step in REMOVING and step.rows < before.rows for before, step in itertools.pairwise(self.steps))

    def size(self, step: FlowStep, separator: str = " from ") -> str:
        rows = counted(step.rows, "row")
        return rows if step.units in (0, step.rows) else rows + separator + counted(step.units, self.noun)


def _unused(topic: Topic, outcome: str, last: FlowStep) -> Iterator[FlowStep]:
    """What is left in no comparison: other groups and slices, or units past a planned look. Its units are unknown."""
    if topic.scripted:  # it was handed every row, and which it used is not known
        return
    used: dict[tuple[str, ...], int] = {}
    for comparison in (comparison for comparison in topic.comparisons if comparison.outcome == outcome):
        names = comparison.groups if len(comparison.groups) == len(comparison.descriptives) else [""]
        for name, described in zip(names, comparison.descriptives, strict=True):
            cell = name, *(comparison.slice[column] for column in topic.hypothesis.slices)
            used[cell] = max(used.get(cell, 0), described.n)
    if (rows := sum(used.values())) < last.rows:
        groups = {group: sum(n for cell, n in used.items() if cell[0] == group) for group in last.groups}
        groups = groups if sum(groups.values()) == rows else {}
        yield FlowStep(step="unused", rows=rows, units=0, note=topic.id, groups=groups)
