"""The value of each system or group of a hypothesis, on each of its benchmarks or outcomes."""

import math
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from planlock.core.results import Comparison
from planlock.core.summaries import Descriptives
from planlock.methods.registry import quantity
from planlock.plan.data_schema import Column as Declared
from planlock.report import numbers
from planlock.report.text import capital
from planlock.report.topic import Topic


class Task(NamedTuple):
    """What a system is measured on."""

    outcome: str
    slice: str


class Cell(NamedTuple):
    value: float
    spread: float | None
    n: int


@dataclass(frozen=True)
class Grid:
    topic: Topic
    cells: dict[tuple[str, Task], Cell]  # by system and task; shares are percentages

    @classmethod
    def of(cls, topic: Topic) -> "Grid":
        cells: dict[tuple[str, Task], Cell] = {}
        for comparison in topic.computed:
            task = Task(comparison.outcome, topic.slice(comparison))
            for system, cell in _cells(topic, comparison):
                # Where pairs are incomplete, a system is described by its fullest comparison.
                cells[system, task] = max(cells.get((system, task), cell), cell, key=lambda each: each.n)
        return cls(topic, cells)

    @cached_property
    def systems(self) -> list[str]:
        present = {system for system, _ in self.cells}
        return [level for level in self.topic.columns[self.topic.hypothesis.by[0]].groups if level in present]

    @cached_property
    def tasks(self) -> list[Task]:
        return list(dict.fromkeys(task for _, task in self.cells))

    @cached_property
    def outcomes(self) -> dict[str, Declared]:
        return {task.outcome: self.topic.columns[task.outcome] for task in self.tasks}

    def system_name(self, system: str) -> str:
        return self.topic.level(self.topic.hypothesis.by[0], system)

    def task_name(self, task: Task) -> str:
        column, named = self.outcomes[task.outcome], len(self.outcomes) > 1 or not task.slice
        units = "%" if column.type == "binary" else column.units
        outcome = capital(self.topic.label(task.outcome)) + (f" ({units})" if units else "")
        return ", ".join(filter(None, [outcome if named else "", task.slice]))

    @cached_property
    def averages(self) -> dict[str, float]:
        """Over the tasks, where they are measured alike, for the systems that have them all."""
        kinds = {(column.type, column.units, column.better, column.range) for column in self.outcomes.values()}
        described = any(kind[0] == "binary" or any(kind[1:]) for kind in kinds)
        if (
            len(self.tasks) < 2
            or len(kinds) > 1
            or self.topic.hypothesis.at
            or not (described or len(self.outcomes) == 1)
        ):
            return {}
        whole = (system for system in self.systems if all((system, task) in self.cells for task in self.tasks))
        return {system: statistics.fmean(self.cells[system, task].value for task in self.tasks) for system in whole}

    @cached_property
    def decimals(self) -> dict[str, int]:
        """By outcome."""
        spreads: dict[str, list[float]] = {}
        for (_, task), cell in self.cells.items():
            spreads.setdefault(task.outcome, []).append(cell.spread or abs(cell.value) / 50)
        return {outcome: numbers.decimals_for(statistics.median(each), 1) for outcome, each in spreads.items()}


def _cells(topic: Topic, comparison: Comparison) -> Iterator[tuple[str, Cell]]:
    assert comparison.estimate
    factor = 100 if comparison.binary or quantity(comparison.estimate.name).share else 1
    if comparison.marginal_means:
        for mean in (mean for mean in comparison.marginal_means if mean.value is not None):
            yield mean.group, Cell(factor * (mean.value or 0.0), mean.se and factor * mean.se, 0)
    elif len(comparison.groups) == len(comparison.descriptives):
        for place, (system, group) in enumerate(zip(comparison.groups, comparison.descriptives, strict=True)):
            if is_scored(comparison) and (score := comparison.details["values"][place]) is not None:
                yield system, Cell(factor * score, None, group.n)
            elif group.mean is not None and not is_scored(comparison):
                spread = _spread(comparison, group, place)
                yield system, Cell(factor * group.mean, spread and factor * spread, group.n)


def is_scored(comparison: Comparison) -> bool:
    """Whether its groups have values of their own, such as F1, that are not their means."""
    values = comparison.details.get("values")
    means = (group.mean for group in comparison.descriptives)
    return bool(values) and not all(math.isclose(a or 0, b or 0) for a, b in zip(values or (), means, strict=True))


def _spread(comparison: Comparison, group: Descriptives, place: int) -> float | None:
    if "run_sds" in comparison.details:
        return comparison.details["run_sds"][place]
    return math.sqrt((group.mean or 0) * (1 - (group.mean or 0)) / group.n) if comparison.binary else group.sd
