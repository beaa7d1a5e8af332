"""The flow from what was read to what was analysed for the primary outcome."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from planlock.core.results import Results
from planlock.core.summaries import FlowStep
from planlock.plan.schema import Plan
from planlock.report import nouns
from planlock.report.nouns import OBSERVATIONS, Noun
from planlock.report.topic import Topic
from planlock.report.wording import rules

REASONS = {
    "disowned": "{}",
    "exclude": "{}",
    "undeclared_levels": "an unplanned level",
    "unplanned_seeds": "an unplanned seed",
    "where": "did not meet the condition that {}",
    "missing": "missing {}",
    "missing_outcome": "missing {}",
    "unpaired": "an incomplete set",
    "unused": "not part of {}",
    "later": "arrived after the look that was analysed",
}
RESHAPINGS = {"aggregate": "Combined", "unpivot": "Stacked"}
MOST_GROUPS = 4


class Count(NamedTuple):
    units: int | None  # unknown where the record has only rows
    rows: int

    def less(self, other: "Count") -> "Count":
        known = self.units is not None and other.units is not None
        return Count((self.units or 0) - (other.units or 0) if known else None, self.rows - other.rows)


def count_of(step: FlowStep, group: str | None = None) -> Count | None:
    if group is None:
        return Count(step.units or None, step.rows)
    if group not in step.groups:
        return None
    return Count(
        step.group_units.get(group, step.groups[group] if step.units == step.rows else None), step.groups[group]
    )


class Stage(NamedTuple):
    """One step, with what it left."""

    before: FlowStep
    after: FlowStep
    reason: str  # why it removed rows; empty for a step that removes none

    def removed(self, group: str | None = None) -> Count | None:
        before, after = count_of(self.before, group), count_of(self.after, group)
        return before.less(after) if before and after else None


@dataclass(frozen=True)
class Flow:
    """The plan's own steps, and then those of one hypothesis."""

    steps: Sequence[FlowStep]
    hypothesis: str | None
    noun: Noun  # for its units
    prepared: int  # how many of the steps are the plan's
    label: Callable[[str], str]
    start: str  # what its first count is called
    unexplained: Sequence[str]  # the rules that were given no reason, as their steps have them

    @classmethod
    def of(cls, plan: Plan, results: Results, topics: Sequence[Topic]) -> "Flow":
        """Through the primary outcome's first test or, if that loses nothing, through the first that does."""
        tested = [topic for topic in topics if topic.verdict != "not_tested"]
        tested.sort(key=lambda topic: (topic.hypothesis.role != "test", not topic.hypothesis.decides))
        tested.sort(key=lambda topic: plan.primary_outcome not in topic.hypothesis.outcome)
        flows = [cls.through(plan, results, topic) for topic in tested] or [cls.through(plan, results, None)]
        return flows[0] if flows[0].losses else next((flow for flow in flows if flow.lacks_values), flows[0])

    @classmethod
    def through(cls, plan: Plan, results: Results, topic: Topic | None) -> "Flow":
        steps = [*results.flow, *(_own_steps(plan, topic, results.flow[-1]) if topic else ())]
        columns = {**plan.data.columns, **(topic.columns if topic else {})}

        def label(name: str) -> str:
            return (columns[name].label or name) if name in columns else name

        unexplained = [step.exclude for step in plan.steps() if step.exclude and not step.reason]
        noun = nouns.of_unit(plan, plan.data.unit)
        start = "Enrolled" if topic and topic.style.medical else "In the data"
        return cls(steps, topic.id if topic else None, noun, len(results.flow), label, start, unexplained)

    @cached_property
    def stages(self) -> list[Stage]:
        return [Stage(before, after, self._reason(after)) for before, after in itertools.pairwise(self.steps)]

    def _reason(self, step: FlowStep) -> str:
        note = step.note or ""
        if step.step == "where" or (step.step == "exclude" and note in self.unexplained):
            note = rules.condition(note, self.label)
        return REASONS.get(step.step, "").format(self.label(note))

    @cached_property
    def losses(self) -> list[Stage]:
        return [stage for stage in self.stages if stage.reason and stage.after.rows < stage.before.rows]

    @property
    def lacks_values(self) -> bool:
        return any(stage.after.step in ("missing", "missing_outcome", "unpaired") for stage in self.losses)

    @cached_property
    def nested(self) -> bool:
        """Whether some units have several rows."""
        return any(step.units not in (0, step.rows) for step in self.steps)

    @cached_property
    def groups(self) -> list[str]:
        """Those that part the units among them."""
        last = next((step for step in reversed(self.steps) if step.groups), None)
        if not last or len(last.groups) > MOST_GROUPS or sum(last.group_units.values()) > (last.units or last.rows):
            return []
        return list(last.groups)

    def size(self, count: Count) -> str:
        """Such as "20 observations from 10 seeds"."""
        if not self.nested:
            return self.noun.counted(count.rows)
        if not count.units or count.units == count.rows:
            return (self.noun if count.units else OBSERVATIONS).counted(count.rows)
        return f"{OBSERVATIONS.counted(count.rows)} from {self.noun.counted(count.units)}"

    def lost(self, stage: Stage, group: str | None = None) -> str:
        """What the step removed; nothing, where that is not known of this group."""
        before, count = count_of(stage.before, group), stage.removed(group)
        if not (before and count):
            return ""
        if not (self.nested and count.units and before.units):
            return self.size(count)
        if count.rows * before.units == count.units * before.rows:  # just their share of the rows
            return self.noun.counted(count.units)
        return f"{OBSERVATIONS.counted(count.rows)}, including all those of {self.noun.counted(count.units)}"


def _own_steps(plan: Plan, topic: Topic, prepared: FlowStep) -> list[FlowStep]:
    outcomes = topic.hypothesis.outcome
    outcome = plan.primary_outcome if plan.primary_outcome in outcomes else outcomes[0]
    # Pairs that are broken are counted over all outcomes together.
    own = [
        step
        for step in topic.judged.flow
        if not (step.step == "missing_outcome" and step.note != outcome)
        and not (step.step == "unpaired" and len(outcomes) > 1)
    ]
    return [*own, *_unused(topic, outcome, own[-1] if own else prepared)]


def _unused(topic: Topic, outcome: str, last: FlowStep) -> Iterator[FlowStep]:
    """What is left in no comparison: other groups and slices, or units past a planned look. Its units are unknown."""
    if topic.scripted:  # it was handed every row, and which it used is not known
        return
    used: dict[tuple[str, ...], int] = {}
    for comparison in (comparison for comparison in topic.comparisons if comparison.outcome == outcome):
        parted = len(comparison.groups) == len(comparison.descriptives)
        names = comparison.groups if parted else map(str, range(len(comparison.descriptives)))
        for name, described in zip(names, comparison.descriptives, strict=True):
            cell = name, *(comparison.slice[column] for column in topic.hypothesis.slices)
            used[cell] = max(used.get(cell, 0), described.n)
    if (rows := sum(used.values())) < last.rows:
        groups = {group: sum(n for cell, n in used.items() if cell[0] == group) for group in last.groups}
        groups = groups if sum(groups.values()) == rows else {}
        past_a_look = topic.looks and not topic.counts_events and last.units > topic.looks[0]
        step = "later" if past_a_look and last.units not in topic.looks else "unused"
        yield FlowStep(step=step, rows=rows, units=rows if last.units == last.rows else 0, note=topic.id, groups=groups)
