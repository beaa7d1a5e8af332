"""The main table of a hypothesis: its systems or groups, by its benchmarks or outcomes."""

import math
import string
from collections.abc import Iterator, Sequence

from planlock.plan.data_schema import Column as Declared
from planlock.report import numbers
from planlock.report.document import Column, Document
from planlock.report.tables.grid import Grid, Task, is_scored
from planlock.report.text import Rich, Trusted, Words, capital, join, plain, rate_of, rich, say
from planlock.report.topic import Topic
from planlock.report.wording.groups import subject_of

MOST_COLUMNS = 7


def applies(topic: Topic, *, tabled: bool) -> bool:
    hypothesis = topic.hypothesis
    grouped = len(hypothesis.by) == 1 and bool(topic.columns.get(hypothesis.by[0], Declared(type="text")).groups)
    return grouped and (tabled or bool(hypothesis.for_each) or len(hypothesis.outcome) > 1)


def table(document: Document, topic: Topic, *, tabled: bool) -> Rich:
    """How to cite it; nothing, where the hypothesis has none."""
    if not applies(topic, tabled=tabled) or not (grid := Grid.of(topic)).cells:
        return ()
    marks = _Marks(grid)
    body = [[_cell(grid, system, task, marks) for task in grid.tasks] for system in grid.systems]
    systems: list[Words] = [marks.named(system) for system in grid.systems]
    tasks: list[Words] = [join([grid.task_name(task), marks.of_task(task)], "") for task in grid.tasks]
    if grid.averages:
        body = [[*row, _average(grid, system)] for row, system in zip(body, grid.systems, strict=True)]
        tasks.append(Trusted("Average"))
    corner, across, down = capital(topic.label(topic.hypothesis.by[0])), tasks, systems
    by_outcomes = len(grid.outcomes) > 1 and not topic.style.tables_first
    if len(tasks) > max(len(systems), MOST_COLUMNS) or (by_outcomes and len(systems) <= MOST_COLUMNS):
        corner, across, down, body = "", systems, tasks, list(map(list, zip(*body, strict=True)))
    cited = []
    for start in range(0, len(across), MOST_COLUMNS):
        places = range(len(across))[start : start + MOST_COLUMNS]
        columns: list[Column] = [(corner, down), *((across[place], [row[place] for row in body]) for place in places)]
        target = document.appendix if start and document.appendix else document
        cited.append(target.table(_caption(grid), columns, join(_notes(grid, marks)), name=topic.file))
    return join([cited[0], cited[-1]], " to ") if len(cited) > 2 else join(cited, "; ")


def _is_best(value: float, among: Sequence[float], better: str | None) -> bool:
    return bool(better) and len(among) > 1 and math.isclose(value, max(among) if better == "higher" else min(among))


def _cell(grid: Grid, system: str, task: Task, marks: "_Marks") -> Words:
    if not (cell := grid.cells.get((system, task))):
        return Trusted("—")
    decimals = grid.decimals[task.outcome]
    rivals = [grid.cells[other, task].value for other in grid.systems if (other, task) in grid.cells]
    best = _is_best(cell.value, rivals, grid.outcomes[task.outcome].better)
    spread = "" if cell.spread is None else Trusted(f" ± {numbers.fixed(cell.spread, decimals)}")
    return join([rich(numbers.fixed(cell.value, decimals), "bold" if best else ""), spread, marks.of(system, task)], "")


def _average(grid: Grid, system: str) -> Words:
    if system not in grid.averages:
        return Trusted("—")
    value, outcome = grid.averages[system], grid.tasks[0].outcome
    best = _is_best(value, list(grid.averages.values()), grid.outcomes[outcome].better)
    return rich(numbers.fixed(value, grid.decimals[outcome]), "bold" if best else "")


def _caption(grid: Grid) -> Rich:
    topic, first = grid.topic, grid.topic.computed[0]
    outcome = topic.label(first.outcome)
    what = rate_of(outcome) if first.binary else outcome
    if len(grid.outcomes) > 1:
        what = "results"
    elif is_scored(first):
        what = plain(subject_of(topic, first))
    units = "%" if first.binary else grid.outcomes[first.outcome].units
    what += f" ({units})" if units and len(grid.outcomes) == 1 else ""
    by = " and ".join(map(topic.label, [*topic.hypothesis.by, *topic.hypothesis.repeated_over]))
    return say("{what} by {by} ({id}){spread}.", what=capital(what), by=by, id=topic.id, spread=_spread_words(grid))


def _spread_words(grid: Grid) -> str:
    topic, first = grid.topic, grid.topic.computed[0]
    if first.marginal_means:
        return ": estimated mean ± standard error"
    if all(cell.spread is None for cell in grid.cells.values()):
        return ""
    if "run_sds" in first.details:
        runs = sorted({n for comparison in topic.computed for n in comparison.n})
        span = f"{runs[0]:,} to {runs[-1]:,}" if len(runs) > 1 else f"{runs[0]:,}"
        return f": mean ± standard deviation over {span} runs"
    sizes = {cell.n for cell in grid.cells.values()}
    over = topic.noun.counted(sizes.pop()) if len(sizes) == 1 else topic.noun.plural
    kinds = {column.type == "binary" for column in grid.outcomes.values()}
    names = {False: "mean ± standard deviation", True: "percentage ± standard error"}
    return f": {', or '.join(names[kind] for kind in sorted(kinds))} over {over}"


def _notes(grid: Grid, marks: "_Marks") -> Iterator[Words]:
    if betters := {column.better for column in grid.outcomes.values() if column.better}:
        yield Trusted(f"The best is in bold{f' ({betters.pop()} is better)' if len(betters) == 1 else ''}.")
    if grid.averages:
        yield Trusted("The average is unweighted.")
    yield marks.note()
    yield marks.opposite_note()


def _is_ahead(grid: Grid, task: Task, system: str, other: str) -> bool:
    """Whether its value is the better one or, unless the plan says of every outcome what that is, the higher."""
    if not {(system, task), (other, task)} <= grid.cells.keys():
        return False
    turned = all(column.better for column in grid.outcomes.values()) and grid.outcomes[task.outcome].better == "lower"
    return (grid.cells[system, task].value > grid.cells[other, task].value) != turned


class _Marks:
    """For each supported comparison: a dagger, where all share one system, and otherwise the other system's letter.

    One that went against its direction has a double dagger, or the capital letter.
    """

    def __init__(self, grid: Grid) -> None:
        self.grid, topic = grid, grid.topic
        pairs = [set(comparison.groups) for comparison in topic.comparisons if topic.pairs]
        shared = set.intersection(*pairs) if pairs else set()
        self.anchor = next((system for system in reversed(topic.comparisons[0].groups) if system in shared), None)
        self.letters = {} if self.anchor else dict(zip(grid.systems, _letters(), strict=False))
        self.behind = "worse" if all(column.better for column in grid.outcomes.values()) else "lower"
        self.marks: dict[tuple[str, Task], list[str]] = {}
        for comparison in topic.comparisons:
            if comparison.verdict in ("supported", "opposite") and (topic.pairs or not comparison.marginal_means):
                first, second = comparison.groups if topic.pairs else ("", "")
                marked, other = (second, first) if first == self.anchor else (first, second)
                task = Task(comparison.outcome, topic.slice(comparison))
                if topic.pairs and not self.anchor and _is_ahead(grid, task, other, marked):
                    marked, other = other, marked
                mark = self.letters.get(other, "†")
                if comparison.verdict == "opposite":
                    mark = mark.upper().replace("†", "‡")
                self.marks.setdefault((marked, task), []).append(mark)

    def named(self, system: str) -> Words:
        lettered = self.grid.topic.pairs and system in self.letters and self.marks
        return join([Trusted(f"({self.letters[system]})") if lettered else "", self.grid.system_name(system)])

    def of(self, system: str, task: Task) -> Words:
        return rich(Trusted(",".join(self.marks.get((system, task), ()))), "sup")

    def of_task(self, task: Task) -> Words:
        return self.of("", task)

    def note(self) -> Words:
        topic = self.grid.topic
        if not any(comparison.verdict == "supported" for comparison in topic.comparisons) or not self.marks:
            return ""
        plain_test = not (topic.hypothesis.criterion or topic.hypothesis.margin or topic.guards)
        how = "is significant" + (", in the predicted direction" if topic.hypothesis.side else "")
        how = how if plain_test else f"supports {topic.id}"
        how += f" ({adjustment})" if (adjustment := topic.adjustment(topic.comparisons[0])) else ""
        if not topic.pairs:
            return say("^{†}The comparison of all groups {how}.", how=how)
        if self.anchor:
            return say("^{†}The comparison with {anchor} {how}.", anchor=self.grid.system_name(self.anchor), how=how)
        return f"A letter names a row or column with a {self.behind} value, where the comparison {how}."

    def opposite_note(self) -> Words:
        if not any(comparison.verdict == "opposite" for comparison in self.grid.topic.comparisons):
            return ""
        how = Trusted("is significant in the direction opposite to that predicted")
        if self.anchor:
            return say("^{‡}The comparison with {anchor} {how}.", anchor=self.grid.system_name(self.anchor), how=how)
        return say(f"A capital letter names one with a {self.behind} value, where the comparison {{how}}.", how=how)


def _letters() -> Iterator[str]:
    for length in range(1, 100):
        yield from (letter * length for letter in string.ascii_lowercase)
