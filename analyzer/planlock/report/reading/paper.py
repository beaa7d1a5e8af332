"""Every result in a paper, held against the record; and the hypotheses that the paper leaves out."""

import bisect
import re
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from planlock.core.errors import UsageError
from planlock.history.checks import PaperResult
from planlock.report.reading import claims, finished, latex, main_table, markdown, tables
from planlock.report.reading.manuscript import CELL, Line, Sources
from planlock.report.reading.matching import OnRecord, Status, Verdict, contradicts
from planlock.report.reading.printed import Printed, normalised, numbers_in
from planlock.report.reading.recorded import Entry
from planlock.report.topic import Topic

READERS: dict[str, Callable[[Path, Sources], list[Line]]] = {
    **dict.fromkeys([".md", ".markdown", ".qmd", ".rmd", ".txt", ".text"], markdown.read),
    **dict.fromkeys([".tex", ".ltx", ".latex"], latex.read),
    **dict.fromkeys([".html", ".htm"], finished.read_html),
    ".docx": finished.read_word,
    ".pdf": finished.read_pdf,
}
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
                if verdict.status == "differs" and claims.is_coarse_citation(self.text, claim):
                    verdict = Verdict("unrecorded")
                entries = sorted(verdict.entries, key=lambda entry: not entry.reports)
                # A result that differs is named as that, and not as omitted too.
                self.reported.update(id(entry.comparison) for entry in entries if entry.reports)
                line = bisect.bisect_left(self.line_ends, claim.start)
                hypothesis = entries[0].hypothesis if entries else None
                yield self._result(verdict.status, self.text[claim.start : claim.end], line, hypothesis)
                if entries and isinstance(claim, claims.ReportedTest):
                    yield from self._strange_figures(claim, entries)

    def _strange_figures(self, test: claims.ReportedTest, entries: Sequence[Entry]) -> Iterator[PaperResult]:
        """Another coding or formula may give another b or d, so these accuse nobody."""
        for figure in claims.beside(self.text, test):
            if contradicts(entries, figure["name"], Printed.of(figure["number"])):
                line = bisect.bisect_left(self.line_ends, figure.start())
                yield self._result("unrecorded", figure[0], line, entries[0].hypothesis)

    @cached_property
    def _rows(self) -> list[main_table.Row]:
        return main_table.rows_of(self.printed)

    def main_table(self, topic: Topic) -> list[PaperResult]:
        found = main_table.judged(self._rows, topic)
        return [self._result(status, row.text, row.line, topic.id) for row, status in found]

    def states(self, value: float) -> bool:
        """Whether a number of three digits or more is this one."""
        printed = (number for number in numbers_in(self.printed) if len(number.text.strip("-0.")) > 2)
        return any(number.unsigned.shows(abs(value)) for number in printed)


def omission(topic: Topic, papers: Sequence[Paper]) -> PaperResult | None:
    """A check that passed need not be told. An estimate without an interval or a p is told by its value."""
    own = [comparison for comparison in topic.recorded if comparison.estimate]
    if not own or topic.verdict == "passed" or any(id(each) in paper.reported for each in own for paper in papers):
        return None
    bare = (each.estimate.value for each in own if each.estimate and not each.estimate.ci and each.p is None)
    if any(paper.states(value) for value in bare if value for paper in papers):
        return None
    return PaperResult(status="omitted", text=topic.hypothesis.claim, hypothesis=topic.id)
