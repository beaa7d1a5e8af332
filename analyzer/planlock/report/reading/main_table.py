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
LABEL_WITHIN = 200  # characters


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


def judged(rows: Sequence[Row], topic: Topic) -> list[tuple[Row, Status]]:
    """Its rows, if the paper has half of its cells. Whatever else a row holds is the authors' own."""
    if not main.applies(topic, tabled=len(topic.comparisons) > 2) or not (grid := Grid.of(topic)).cells:
        return []
    found: dict[int, Status] = {}  # by place among the rows
    doubtful: dict[int, Cells] = {}  # rows of the table's shape, with too few of its values to be surely its own
    shown: set[tuple[str, Task]] = set()
    for place, cells, rest in _labelled(rows, grid):
        held, drifted = _held(cells, rest), _drifted(cells, rows[place].text)
        if 2 * len(held) > len(cells) or (drifted and 2 * len(held) == len(cells)):
            shown |= held
            found[place] = "differs" if drifted else "matches"
        elif drifted:
            doubtful[place] = cells
    if 2 * len(shown) < len(grid.cells):
        return []
    # One that adjoins the table is its own, unless the paper has those cells in another row.
    for place in (*sorted(doubtful), *sorted(doubtful, reverse=True)):
        adjoins = any(other in found and rows[other].block == rows[place].block for other in (place - 1, place + 1))
        if adjoins and shown.isdisjoint(doubtful[place]):
            found[place] = "differs"
    return [(rows[place], found[place]) for place in sorted(found)]


def _labelled(rows: Sequence[Row], grid: Grid) -> Iterator[tuple[int, Cells, str]]:
    """Each row that names a system or a task: its place, the cells that it should have, and its text after the name."""
    by_label: dict[str, Cells] = {}
    for (system, task), cell in grid.cells.items():
        for label in system, task.slice or grid.topic.label(task.outcome):
            by_label.setdefault(label.casefold(), {})[system, task] = cell
    longest_first = sorted(by_label, key=len, reverse=True)
    labels = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")
    for place, row in enumerate(rows):
        if named := labels.search(row.text[:LABEL_WITHIN].casefold()):
            yield place, by_label[named[0]], row.text[named.end() :]


def _shows(printed: Printed, value: float | None) -> bool:
    """As it is, as a percentage, or as the share of which it is one."""
    return value is not None and (printed.shows(value) or printed.shows(value / 100))


def _held(cells: Cells, row: str) -> set[tuple[str, Task]]:
    printed = [number for number in numbers_in(MARKS.sub("", row)) if not number.whole]
    return {key for key, cell in cells.items() if any(_shows(number, cell.value) for number in printed)}


def _drifted(cells: Cells, row: str) -> bool:
    """Whether a row with just the table's cells has one that is not the record's."""
    means = [Printed.of(mean) for mean, _ in WITH_SPREAD.findall(row)]
    strange = [mean for mean in means if not any(_shows(mean, cell.value) for cell in cells.values())]
    return len(means) == len(cells) and bool(strange)
