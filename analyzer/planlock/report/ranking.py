"""Mean ranks, for a hypothesis that compares all pairs of its systems over benchmarks."""

import statistics

from planlock.report.tables.grid import Grid
from planlock.report.topic import Topic

MOST_RANKED = 30


def mean_ranks(topic: Topic) -> dict[str, float]:
    """1 is the best or, where the plan does not say what is better, the highest. The benchmarks are units or slices."""
    systems = topic.hypothesis.all_pairs_of
    if not (2 < len(systems) <= MOST_RANKED and len(topic.hypothesis.outcome) == 1 and topic.hypothesis.is_judged):
        return {}
    ranks = topic.judged.mean_ranks or _over_slices(topic)
    turned = topic.columns[topic.hypothesis.outcome[0]].better == "lower"
    return {system: len(ranks) + 1 - rank if turned else rank for system, rank in ranks.items()}


def apart(topic: Topic, *, surely: bool = False) -> set[frozenset[str]]:
    """The pairs that differ somewhere. One that could not be compared is not shown to be alike either."""
    differing = (each for each in topic.comparisons if topic.rejects(each) or not (each.estimate or surely))
    return {frozenset(each.groups) for each in differing}


def _over_slices(topic: Topic) -> dict[str, float]:
    grid = Grid.of(topic)
    whole = [task for task in grid.tasks if all((system, task) in grid.cells for system in grid.systems)]
    if len(whole) < 3 or not topic.hypothesis.for_each:
        return {}

    def rank(system: str, values: dict[str, float]) -> float:
        own = values[system]
        return sum(value > own for value in values.values()) + (list(values.values()).count(own) + 1) / 2

    scores = [{system: grid.cells[system, task].value for system in grid.systems} for task in whole]
    return {system: statistics.fmean(rank(system, values) for values in scores) for system in grid.systems}
