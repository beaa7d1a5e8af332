"""The check `paper`: gathers what is on record, and holds each paper against it."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

from planlock.core.records import Declaration, Exploration, Run
from planlock.history import checks, results
from planlock.history.chain import History
from planlock.history.checks import Check, PaperResult
from planlock.history.counting import tally
from planlock.history.results import Dossier
from planlock.report import topics, values
from planlock.report.formats import latex
from planlock.report.reading.manuscript import Sources
from planlock.report.reading.matching import OnRecord
from planlock.report.reading.paper import Paper, omission
from planlock.report.reading.recorded import Entry, entries
from planlock.report.style import APA
from planlock.report.topic import Topic
from planlock.study.repository import Repository, shown


def check_papers(paths: Sequence[Path], history: History, latest: Sequence[Run]) -> tuple[Check, list[PaperResult]]:
    """`latest` are the runs whose hypotheses the papers must report."""
    dossiers = [results.dossier_of(history, run) for run in latest]

    @cache
    def cited() -> Mapping[str, str]:
        return {key: latex.inline(value) for dossier in dossiers for key, value in values.of(dossier, APA).items()}

    sources = [Sources(Repository(path.parent).root.resolve(), cited) for path in paths]
    papers = [Paper(path, own, cache(shown)) for path, own in zip(paths, sources, strict=True)]
    declarations = (record for record in history.by_hash.values() if isinstance(record, Declaration))
    record = OnRecord(list(_entries(history, dossiers)), [p for each in declarations for p in each.p_values])
    found = [result for paper in papers for result in paper.results(record)]
    for alike in _by_hypothesis(dossiers):
        rows = [row for topic in alike for paper in papers for row in paper.main_table(topic)]
        omissions = [omitted for topic in alike if (omitted := omission(topic, papers))]
        if rows:
            found += rows
        elif len(omissions) == len(alike):
            found.append(omissions[0])
    status, detail = checks.paper(found, [name for own in sources for name in own.skipped])
    return Check(check="paper", status=status, detail=detail), found


def _by_hypothesis(dossiers: Sequence[Dossier]) -> list[list[Topic]]:
    """A standing plan has a hypothesis once for each of its values, and a paper may tell any of them."""
    grouped: dict[tuple[str | None, str], list[Topic]] = {}
    for dossier in dossiers:
        for topic in topics.planned(dossier):
            grouped.setdefault((dossier.plan.name, topic.id), []).append(topic)
    return list(grouped.values())


def _entries(history: History, dossiers: Sequence[Dossier]) -> Iterator[Entry]:
    """Of every look in the repository."""
    for dossier in dossiers:
        yield from entries(dossier.results, latest=True)
    told = {dossier.run.hash for dossier in dossiers if dossier.run}
    for name in history.by_plan:
        latest = history.latest_runs(name)
        for run in history.of(name, Run):
            if run.hash not in told and history.lock_of(run):
                yield from entries(results.of_run(history, run) if run in latest else results.as_recorded(history, run))
        explorations = list(filter(history.lock_of, history.of(name, Exploration)))
        counted = {run.value: tally(history, name, run) for run in latest if explorations}
        for exploration in explorations:
            yield from entries(results.of_exploration(history, exploration, counted.get(exploration.value)))
