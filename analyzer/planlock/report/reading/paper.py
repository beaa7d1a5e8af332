"""Every result in a paper, held against the record; and the hypotheses that the paper leaves out."""

import bisect
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from planlock.core.errors import UsageError
from planlock.history.checks import PaperResult
from planlock.report.reading import claims, finished, latex, markdown, tables
from planlock.report.reading.manuscript import BREAK, CELL, ROW, Line, Sources
from planlock.report.reading.matching import OnRecord, Status
from planlock.report.reading.printed import DIGITS, Printed, normalised, numbers_in
from planlock.report.tables import main
from planlock.report.tables.grid import Cell, Grid, Task
from planlock.report.topic import Topic

Cells = dict[tuple[str, Task], Cell]
READERS: dict[str, Callable[[Path, Sources], list[Line]]] = {
    **dict.fromkeys([".md", ".markdown", ".qmd", ".rmd", ".txt", ".text"], markdown.read),
    **dict.fromkeys([".tex", ".ltx", ".latex"], latex.read),
    **dict.fromkeys([".html", ".htm"], finished.read_html),
    ".docx": finished.read_word,
    ".pdf": finished.read_pdf,
}
WITH_SPREAD = re.compile(rf"(?<![\w.])(-?{DIGITS}) ?%? ?\(?± ?({DIGITS})")
MOST_RESULTS = 10_000  # beyond those of the record
RESULTS_OF_ONE = 6  # a comparison's estimate, effect size and statistic, in prose and in a table
LONGEST_QUOTE = 200


class Paper:
    def __init__(self, path: Path, sources: Sources, shown: Callable[[Path], str]) -> None:
        if path.suffix.lower() not in READERS:
            raise UsageError(f"{shown(path)} is of no kind that planlock reads: {', '.join(READERS)}.")
        self.lines, self.shown = READERS[path.suffix.lower()](path, sources), shown
        self.printed = normalised("\n".join(line.text for line in self.lines))
        self.text = tables.labelled(self.printed)
        self.line_ends = [found.start() for found in re.finditer("\n", self.text)]
        self.reported: set[int] = set()  # the ids of the comparisons of which it has a result

    def _result(self, status: Status, text: str, line: int, hypothesis: str | None) -> PaperResult:
        file, number, _ = self.lines[min(line, len(self.lines) - 1)]
        quoted = " ".join(text.replace(CELL, ", ").split()).replace(" ,", ",")[-LONGEST_QUOTE:]
        return PaperResult(status=status, text=quoted, file=self.shown(file), line=number, hypothesis=hypothesis)

    def results(self, record: OnRecord) -> Iterator[PaperResult]:
        most = MOST_RESULTS + RESULTS_OF_ONE * record.size
        if len(found := claims.find(self.text, most)) > most:
            raise UsageError(f"The paper has more than the limit of {most:,} results.")
        for claim in sorted(found, key=lambda claim: claim.start):
            if verdict := record.judge(claim):
                entries = sorted(verdict.entries, key=lambda entry: not entry.reports)
                # A result that differs is named as that, and not as omitted too.
                self.reported.update(id(entry.comparison) for entry in entries if entry.reports)
                line = bisect.bisect_left(self.line_ends, claim.start)
                hypothesis = entries[0].hypothesis if entries else None
                yield self._result(verdict.status, self.text[claim.start : claim.end], line, hypothesis)

    @cached_property
    def rows(self) -> list[tuple[int, str]]:
        """Of its tables, each after its line. In a PDF, any line with a decimal may be one."""
        rows: list[tuple[int, str]] = []
        line = 0
        for row in re.split(f"[{BREAK}{ROW}]", self.printed):
            if CELL in row:
                leading_space = row[: len(row) - len(row.lstrip(" \n"))]
                rows.append((line + leading_space.count("\n"), row))
            else:
                rows += zip(itertools.count(line), row.split("\n"))
            line += row.count("\n")
        return [(line, row) for line, row in rows if re.search(r"\.\d", row)]

    def main_table(self, topic: Topic) -> list[PaperResult]:
        """Its rows, if the paper has most of its cells. Whatever else a row holds is the authors' own."""
        if not main.applies(topic, tabled=len(topic.comparisons) > 2) or not (grid := Grid.of(topic)).cells:
            return []
        by_label: dict[str, Cells] = {}
        for (system, task), cell in grid.cells.items():
            for label in system, task.slice or topic.label(task.outcome):
                by_label.setdefault(label.casefold(), {})[system, task] = cell
        longest_first = sorted(by_label, key=len, reverse=True)
        labels = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, longest_first))})(?!\w)")
        shown: set[tuple[str, Task]] = set()
        results = []
        for line, row in self.rows:
            if not (found := labels.search(row[:LONGEST_QUOTE].casefold())):
                continue
            cells = by_label[found[0]]
            held = _held(cells, row[found.end() :])
            drifted = 2 * len(held) >= len(cells) and _drifted(cells, row)
            if drifted or 2 * len(held) > len(cells):
                shown |= held
                results.append(self._result("differs" if drifted else "matches", row, line, topic.id))
        return results if 2 * len(shown) > len(grid.cells) else []

    def states(self, value: float) -> bool:
        """Whether a number of three digits or more is this one."""
        printed = (number for number in numbers_in(self.printed) if len(number.text.strip("-0.")) > 2)
        return any(number.unsigned.shows(abs(value)) for number in printed)


def _shows(printed: Printed, value: float | None) -> bool:
    """As it is, as a percentage, or as the share of which it is one."""
    return value is not None and (printed.shows(value) or printed.shows(value / 100))


def _held(cells: Cells, row: str) -> set[tuple[str, Task]]:
    printed = [number for number in numbers_in(re.sub(r"(?<=\d)[a-z,†]+(?!\d)", "", row)) if not number.whole]
    return {key for key, cell in cells.items() if any(_shows(number, cell.value) for number in printed)}


def _drifted(cells: Cells, row: str) -> bool:
    """Whether a row with just the table's cells has one that is not the record's."""
    means = [Printed.of(mean) for mean, _ in WITH_SPREAD.findall(row)]
    strange = [mean for mean in means if not any(_shows(mean, cell.value) for cell in cells.values())]
    return len(means) == len(cells) and bool(strange)


def omission(topic: Topic, papers: Sequence[Paper]) -> PaperResult | None:
    """A check that passed need not be told. An estimate without an interval or a p is told by its value."""
    own = [comparison for comparison in topic.recorded if comparison.estimate]
    if not own or topic.verdict == "passed" or any(id(each) in paper.reported for each in own for paper in papers):
        return None
    bare = (each.estimate.value for each in own if each.estimate and not each.estimate.ci and each.p is None)
    if any(paper.states(value) for value in bare if value for paper in papers):
        return None
    return PaperResult(status="omitted", text=topic.hypothesis.claim, hypothesis=topic.id)
