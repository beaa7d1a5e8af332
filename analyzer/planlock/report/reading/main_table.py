"""Finds a hypothesis's main table in a paper, and holds its rows against the record."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from planlock.report.reading.manuscript import BREAK, CELL, ROW
from planlock.report.reading.matching import Status
from planlock.report.reading.printed import DIGITS, Printed, numbers_in
from planlock.report.tables import main
from planlock.report.tables.grid import Cell, Grid, Task
from planlock.report.topic import Topic

Cells = dict[tuple[str, Task], Cell]
WITH_SPREAD = re.compile(rf"(?<![\w.])(-?{DIGITS}) ?%? ?\(?± ?({DIGITS})")
MARKS = re.compile(r"(?<=\d)[A-Za-z,†‡]+(?!\d)")
PROSE = re.compile(r"[^\W\d]{4}|[=<\[]")
LABEL_WITHIN = 200  # characters
NEAR = 3  # rows, on either side, that a row is held against
MOST_MEANS = 100


class Row(NamedTuple):
    line: int
    text: str
    block: int  # which table or paragraph it is in


def rows_of(text: str) -> list[Row]:
    """Of all its tables. In a PDF, any line with a decimal may be one."""
    rows: list[Row] = []
    line = 0
    for block, content in enumerate(text.split(BREAK)):
        for row in content.split(ROW):
            if CELL in row:
                leading_space = row[: len(row) - len(row.lstrip(" \n"))]
                rows.append(Row(line + leading_space.count("\n"), row, block))
            else:
                rows += (Row(number, own, block) for number, own in enumerate(row.split("\n"), line))
            line += row.count("\n")
    return [row for row in rows if re.search(r"\.\d", row.text)]


class Reading(NamedTuple):
    """A row, beside the cells that its name asks for."""

    row: Row
    cells: Cells
    means: list[Printed]  # its numbers with decimals, without their spreads
    held: set[tuple[str, Task]]
    average: float | None
    wordless: bool  # after its name; in a PDF, any line of prose may seem a row

    @property
    def is_own(self) -> bool:
        """Whether it has enough of its cells to be surely a row of this table."""
        return 2 * len(self.held) > len(self.cells) or (self.is_wrong and 2 * len(self.held) == len(self.cells))

    @property
    def is_wrong(self) -> bool:
        """Whether it has a mean with a spread for each cell, and yet lacks one."""
        return len(WITH_SPREAD.findall(self.row.text)) == len(self.cells) > len(self.held)

    @property
    def columns(self) -> set[str | Task]:
        """The tasks that it has values of; the systems, if it is a task's row."""
        of_one_system = len({system for system, _ in self.cells}) == 1
        return {task if of_one_system else system for system, task in self.held}

    @property
    def has_average(self) -> bool:
        return len(self.means) > len(self.held) and any(_shows(mean, self.average) for mean in self.means)

    def falls_short_of(self, other: "Reading") -> bool:
        """Whether a row of the same table and length has a column right, and this one has not."""
        alike = self.row.block == other.row.block and len(self.means) == len(other.means)
        if not (alike and (CELL in self.row.text or (self.wordless and other.wordless))):
            return False
        return bool(other.columns - self.columns) or (other.has_average and not self.has_average and bool(self.average))


def judged(rows: Sequence[Row], topic: Topic) -> list[tuple[Row, Status]]:
    """Its rows, if the paper has half of its cells. Columns that no row has right are the authors' own."""
    if not main.applies(topic, tabled=len(topic.comparisons) > 2) or not (grid := Grid.of(topic)).cells:
        return []
    readings = dict(_labelled(rows, grid))
    own = {place: reading for place, reading in readings.items() if reading.is_own}
    shown = {cell for reading in own.values() for cell in reading.held}
    if 2 * len(shown) < len(grid.cells):
        return []
    found: dict[int, Status] = {}
    for place, reading in own.items():
        near = (own[other] for other in range(place - NEAR, place + NEAR + 1) if other in own)
        if not (reading.is_wrong or any(map(reading.falls_short_of, near))):
            found[place] = "matches"
    # Where the paper has a system's row right, another under its name is a variant, or from other work.
    right = {cell for place in found for cell in own[place].held}
    for place in own.keys() - found.keys():
        if not right >= own[place].cells.keys():
            found[place] = "differs"
    # A row with too few values right is the table's own if it adjoins it, and the paper has its cells nowhere else.
    doubtful = [place for place, reading in readings.items() if place not in own and shown.isdisjoint(reading.cells)]
    for place in (*doubtful, *reversed(doubtful)):
        reading, beside = readings[place], [readings[other] for other in (place - 1, place + 1) if other in found]
        adjoins = any(other.row.block == reading.row.block for other in beside)
        if (adjoins and reading.is_wrong) or any(map(reading.falls_short_of, beside)):
            found[place] = "differs"
    return [(rows[place], found[place]) for place in sorted(found)]


def _labelled(rows: Sequence[Row], grid: Grid) -> Iterator[tuple[int, Reading]]:
    """Each row that names a system or a task, after its place."""
    by_label: dict[str, Cells] = {}
    for (system, task), cell in grid.cells.items():
        for label in system, task.slice or grid.topic.label(task.outcome):
            by_label.setdefault(label.casefold(), {})[system, task] = cell
    averages = {system.casefold(): value for system, value in grid.averages.items()}
    longest_first = sorted(by_label, key=len, reverse=True)
    labels = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")
    for place, row in enumerate(rows):
        if named := labels.search(row.text[:LABEL_WITHIN].casefold()):
            cells, rest = by_label[named[0]], WITH_SPREAD.sub(r"\1 ", row.text[named.end() :])
            means = [number for number in numbers_in(MARKS.sub("", rest)) if not number.whole][:MOST_MEANS]
            yield place, Reading(row, cells, means, _held(cells, means), averages.get(named[0]), not PROSE.search(rest))


def _shows(printed: Printed, value: float | None) -> bool:
    """As it is, as a percentage, or as the share of which it is one."""
    return value is not None and (printed.shows(value) or printed.shows(value / 100))


def _held(cells: Cells, means: Sequence[Printed]) -> set[tuple[str, Task]]:
    """Each number stands for one cell."""
    held = set()
    for mean in means:
        if key := next((key for key, cell in cells.items() if key not in held and _shows(mean, cell.value)), None):
            held.add(key)
    return held
