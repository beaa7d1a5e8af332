"""The judgements of `verify`. Each takes records and facts, and returns its verdict with its evidence."""

import itertools
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from planlock.core.deviations import Frozen
from planlock.core.errors import PlanError, listing
from planlock.core.notebook import Shown
from planlock.core.records import Lock, Record, Run
from planlock.core.results import Analysis
from planlock.history import errata
from planlock.history.chain import POINTER, History
from planlock.history.differences import Difference, differences
from planlock.history.errata import Erratum
from planlock.plan.diff import changes, shown
from planlock.plan.schema import Plan

Outcome = Literal["passed", "failed", "unverifiable"]
Judgement = tuple[Outcome, str]
MOST_SHOWN = 6
RERUN = "The authors can record the corrected numbers with `planlock run`, which is no deviation."


class Check(Frozen):
    check: str
    status: Outcome
    detail: str
    plan: str = ""


class PaperResult(Frozen):
    """A result in a paper, or a hypothesis that the paper leaves out."""

    status: Literal["matches", "differs", "omitted", "unrecorded"]
    text: str
    file: str | None = None
    line: int | None = None
    hypothesis: str | None = None


class Verification(Shown, Frozen):
    checks: tuple[Check, ...]
    unexplained: tuple[str, ...] = ()  # ids of deviations
    unreported: tuple[str, ...] = ()  # the folders where a run's report would be, and none is
    paper: tuple[PaperResult, ...] = ()

    @property
    def passed(self) -> bool:
        return all(check.status == "passed" for check in self.checks)


def worst(judgements: Sequence[Judgement]) -> Judgement:
    outcome = min((outcome for outcome, _ in judgements), key=["failed", "unverifiable", "passed"].index)
    return outcome, " ".join(dict.fromkeys(detail for judged, detail in judgements if judged == outcome))


def records(history: History, lost: Sequence[Record], elsewhere: Sequence[Record], *, shallow: bool) -> Judgement:
    """Whether every record is there and whole.

    `lost` are known to the history of HEAD and absent from the work tree; `elsewhere` are on other refs.
    """
    known = {record.file for record in lost}
    damaged = [
        f"{record.file} {record.why}."
        for record in history.unreadable
        if record.why != POINTER and (not record.newer or record.file in known)
    ]
    unread = {record.file for record in history.unreadable}
    gone = [record.file for record in lost if record.file not in unread]
    named = {earlier for record in history.by_hash.values() for earlier in record.after} - history.by_hash.keys()
    for record_hash in sorted(named - {record.hash for record in lost}):
        start = record_hash[:12]
        if not any(start in file for file in unread):
            gone.append(start)
    if damaged or gone:
        faults = damaged[:8]
        if gone:
            faults.append(f"Missing: {listing(gone)}.")
        return "failed", " ".join(faults)
    if history.unreadable:
        return "unverifiable", " ".join(f"{record.file} {record.why}." for record in history.unreadable[:8])
    detail = f"Records that match their hashes: {len(history.by_hash):,}. None is missing"
    detail += " from their chain; without the whole history, a deleted last record would not show." if shallow else "."
    if elsewhere:
        detail += f" On other refs, and not judged: {listing(record.file for record in elsewhere)}."
    return "passed", detail


def plan(history: History, name: str, current: Plan | PlanError, *, stray: bool) -> Judgement:
    """Whether the plan's file is its latest lock.

    `current` is the plan in the file, or why there is none. A `stray` latest lock came here without its plan.
    """
    *earlier, lock = history.locks(name)
    if isinstance(current, PlanError):
        return "failed", str(current)
    if history.contested(name):
        return "unverifiable", f"Two locks share version {lock.version}, and no amendment has settled which holds."
    if stray and any(not changes(history.plan(version), current) for version in earlier):
        return "unverifiable", f"Version {lock.version} was locked elsewhere, and no amendment has settled which holds."
    if edits := changes(history.plan(lock), current):
        fields = listing(f"{change.field} ({shown(change.old)} -> {shown(change.new)})" for change in edits)
        return "failed", f"The file differs from version {lock.version} in {fields}."
    return "passed", f"The file is version {lock.version}, {lock.plan_hash[:12]}."


@dataclass(frozen=True)
class Ancestry:
    """What git shows. `after` has, for a lock's hash, the commits that strictly follow the one that added it."""

    after: Mapping[str, set[str]]
    added: Mapping[str, str]  # the commit that added each record
    data_commits: Sequence[str] | None  # None where some of the data are not committed
    data_behind_lock: Sequence[str]


def order(history: History, run: Run, locked: Plan, facts: Ancestry | str) -> Judgement:
    """Whether git shows the lock before the data and the runs. `facts` may instead be why git cannot tell."""
    if isinstance(facts, str):
        return "unverifiable", facts
    reference = history.lock_before_data(run.plan, run.value)
    disclosed = any(look.data and look.data.predates for look in history.looks(run.plan, run.value))
    if not locked.data.all_existed:
        if facts.data_behind_lock and not disclosed:
            return (
                "failed",
                f"The content of {listing(facts.data_behind_lock)} was in the repository at the lock, and no "
                "run says so.",
            )
        if facts.data_behind_lock:
            return "unverifiable", "The data were in the repository at the lock, as the record itself says."
        if not facts.data_commits:
            return "unverifiable", "The data are not committed, so git cannot show that they came after the lock."
        if not set(facts.data_commits) <= facts.after[reference.hash]:
            return (
                "unverifiable",
                "The lock's commit does not precede the data's, as happens after a squash or a rebase.",
            )
    runs = history.runs(run.plan, run.value)
    if any(facts.added.get(other.hash) not in facts.after.get(other.lock, ()) for other in runs):
        return "unverifiable", "A run is not committed after its lock, as happens after a squash."
    if locked.data.all_existed:
        return "passed", "The lock was committed before the runs; the plan says that the data existed."
    if locked.data.existing:
        return (
            "passed",
            f"The lock was committed before the runs and all data but {listing(locked.data.existing.paths)}.",
        )
    return "passed", "The lock was committed before the data and the runs."


def data(run: Run, locked: Plan, values: str, files: Mapping[str, str]) -> Judgement:
    """Whether the data are those that the run saw. `files` has the hash of each file's bytes, by that of its path."""
    assert run.data
    if values == run.data.values:
        return "passed", f"The data have the values that the run saw, {values[:12]}."
    mismatch = f"The data have the fingerprint {values[:12]}, and the run saw {run.data.values[:12]}."
    if corrections := misread(run, locked, files):
        return "unverifiable", f"{mismatch} The files are the very same. {errata.explanation(run, corrections)} {RERUN}"
    read = len(run.data.files)
    if Counter(files.values()) < Counter(run.data.files.values()):
        return "unverifiable", f"Only {len(files):,} of the {read:,} files that the run read are here."
    if len(files) != read:
        return "failed", f"{mismatch} There are {len(files):,} files, where the run read {read:,}."
    return "failed", mismatch


def misread(run: Run, locked: Plan, files: Mapping[str, str]) -> list[Erratum]:
    """The corrections by which these files may now read otherwise. None, unless their bytes are the run's."""
    assert run.data
    same_bytes = Counter(files.values()) == Counter(run.data.files.values())
    same_places = all(run.data.files.get(path, content) == content for path, content in files.items())
    return errata.of_reading(run, locked) if same_bytes and same_places else []


def refused(run: Run, refusal: str, corrections: Sequence[Erratum]) -> Judgement:
    """The judgement of data that the plan now refuses to read."""
    if corrections:
        return "unverifiable", f"{refusal} {errata.explanation(run, corrections)}"
    return "failed", refusal


def results(run: Run, again: Analysis, locked: Plan, packages: Mapping[str, str], *, reread: bool) -> Judgement:
    """Whether recomputing gives the recorded numbers.

    `reread` is whether a correction has changed the values that the run's files give.
    """
    differing = differences(run.analysis, again, locked)
    if not differing:
        return "passed", f"Comparisons recomputed, with the recorded numbers: {len(again.comparisons):,}."
    if reread:
        return "unverifiable", f"On the data as they are now read, {_first(differing)}. {RERUN}"
    corrections = errata.since(run)
    causes = [
        [erratum for erratum in corrections if difference.explained_by(erratum, run, locked)]
        for difference in differing
    ]
    if all(causes):
        named = errata.explanation(run, itertools.chain(*causes))
        return "unverifiable", f"{named} On recomputing, {_first(differing)}. {RERUN}"
    unexplained = [difference for difference, cause in zip(differing, causes, strict=True) if not cause]
    detail = f"On recomputing, {_first(unexplained)}."
    others = [f"{name} {version}" for name, version in run.packages.items() if packages.get(name, version) != version]
    return "failed", f"{detail} The run used {listing(others)}." if others else detail


def _first(differing: Sequence[Difference]) -> str:
    texts = [difference.text for difference in differing[:MOST_SHOWN]]
    if len(differing) > MOST_SHOWN:
        texts.append(f"and {len(differing) - MOST_SHOWN:,} more")
    return "; ".join(texts)


def paper(results: Sequence[PaperResult], skipped: Sequence[str]) -> Judgement:
    """`skipped` are the parts that the paper names, and that were not read."""
    counts = Counter(result.status for result in results)
    matching = [result for result in results if result.status == "matches"]
    detail = [f"Results that the record has: {counts['matches']:,}."]
    if counts["differs"]:
        detail.append(f"Results that differ from it: {counts['differs']:,}.")
    if omitted := [result.hypothesis for result in results if result.status == "omitted"]:
        detail.append(f"The paper has no result of {listing(omitted)}.")
    if outdated := [name for name in omitted if any(name == each.hypothesis for each in matching)]:
        detail.append(f"What it has of {listing(outdated)} is not the latest run's planned comparison.")
    if counts["unrecorded"]:
        detail.append(
            f"Results in no record: {counts['unrecorded']:,}. They are mistyped, cited from others, or "
            "comparisons that were not counted: `planlock declare --file` counts those, with their p."
        )
    if skipped:
        detail.append(f"Not in the paper's repository, and not read: {listing(dict.fromkeys(skipped))}.")
    if counts["differs"] or omitted:
        return "failed", " ".join(detail)
    return "unverifiable" if counts["unrecorded"] else "passed", " ".join(detail)


def first_edit(name: str, text: str, rendered: str) -> str:
    """Where a report's file first differs from what the record renders to."""
    lines = enumerate(itertools.zip_longest(text.splitlines(), rendered.splitlines(), fillvalue=""), 1)
    number, (has, should) = next(((number, pair) for number, pair in lines if pair[0] != pair[1]), (1, ("", "")))
    start = max(0, len(os.path.commonprefix([has, should])) - 20)  # noqa: RUF071
    shown = slice(start, start + 50)
    return f'{name}, line {number}, has "{has[shown]}" where the record gives "{should[shown]}".'


def lock_intact(lock: Lock, content_hash: str) -> Judgement:
    if content_hash == lock.plan_hash:
        return "passed", ""
    return "failed", f"The plan inside {lock.file} does not have the hash that the lock gives."
