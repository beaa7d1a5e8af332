"""In which order hypotheses are computed, where some have conditions on others."""

from collections.abc import Collection, Iterator
from functools import cached_property
from graphlib import TopologicalSorter

from planlock.plan.conditions import Reference, parsed
from planlock.plan.schema import Plan


def every_reference(plan: Plan) -> Iterator[Reference]:
    """In any fallback, `only_if` or conclusion."""
    texts = [text for hypothesis in plan.hypotheses.values() for text in hypothesis.conditions.values()]
    texts += [line.when for lines in plan.conclusions.values() for line in lines if line.when]
    return (reference for text in texts for reference in parsed(text).references)


def foreseen_checks(plan: Plan) -> set[str]:
    """The checks whose failure the plan provides for."""
    named = {reference.hypothesis for reference in every_reference(plan)}
    return {name for name in named if plan.hypotheses[name].role == "check"}


class Dependencies:
    """Raises graphlib's CycleError where a verdict would depend on itself."""

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.named = {
            name: sorted(
                {each.hypothesis for text in hypothesis.conditions.values() for each in parsed(text).references}
            )
            for name, hypothesis in plan.hypotheses.items()
        }

    def order(self) -> list[str]:
        needs = {
            name: [needed for other in others for needed in self.adjusted_with(other, name)]
            for name, others in self.named.items()
        }
        return list(TopologicalSorter(needs).static_order())

    def adjusted_with(self, name: str, asker: str) -> Collection[str]:
        """The hypotheses whose own p-values enter the verdict of `name`, when a condition of `asker` is judged.

        Within a family, the members that are conditional on a later stage enter with p = 1.
        """
        members = self._family(name)
        if asker not in members:
            return members
        return [member for member in members if self._stages[member] <= self._stages[name]]

    def _family(self, name: str) -> list[str]:
        if not (family := self.plan.hypotheses[name].family):
            return [name]
        return [other for other, hypothesis in self.plan.hypotheses.items() if hypothesis.family == family]

    @cached_property
    def _stages(self) -> dict[str, int]:
        """How long a chain of conditions within its family leads to each."""
        stages: dict[str, int] = {}
        for name in TopologicalSorter(self.named).static_order():
            within = [stages[other] for other in self.named[name] if other in self._family(name)]
            stages[name] = 1 + max(within, default=0)
        return stages
