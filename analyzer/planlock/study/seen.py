"""What a look at the data must put on record: their fingerprints, their age, and whether they changed."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from planlock.core.digest import path_key
from planlock.core.errors import UsageError, listing
from planlock.core.records import Collection, Lock, Look, Run, Seen
from planlock.data import arrival, growth
from planlock.data.dataset import Dataset
from planlock.data.load import as_read_by
from planlock.history import standing
from planlock.history.chain import History
from planlock.history.deviations import last_attempts
from planlock.plan.lineage import lookup_tables
from planlock.study.age import Age
from planlock.study.analyse import Analysed
from planlock.study.workspace import Workspace


def uncollected(workspace: Workspace, recorded: Sequence[Collection], files: Iterable[Path]) -> list[Path]:
    """The files that no job wrote. A job's output is newer than its lock, even if a pilot wrote the same bytes."""
    outputs = {
        workspace.folder / attempt.path for collection in recorded for attempt in collection.finished if attempt.output
    }
    return [file for file in files if outputs.isdisjoint([file, *file.parents])]


def require_whole_files(workspace: Workspace, history: History, lock: Lock, value: str) -> None:
    attempts = last_attempts(history.collections(lock.plan, value))
    if cut := [path for path, attempt in attempts.items() if attempt is None and (workspace.folder / path).exists()]:
        raise UsageError(
            f"{listing(cut, 3)} may be partial: its job is running, or was killed. Finish it first: planlock collect "
            f"{workspace.shown}"
        )


def by_hashed_path(workspace: Workspace, files: Mapping[Path, str]) -> dict[str, str]:
    """The files' hashes by the hash of each path, as a record has them: a path may hold a unit's id."""
    return {path_key(workspace.repository.relative(path)): content for path, content in files.items()}


def describe(workspace: Workspace, history: History, lock: Lock, value: str, data: Dataset, analysed: Analysed) -> Seen:
    plan = history.plan(lock)
    files = by_hashed_path(workspace, data.files)
    lookups = lookup_tables(plan)
    serving = {path: content for join, table in data.joined if join in lookups for path, content in table.files.items()}
    only_serving = by_hashed_path(workspace, serving).keys() - by_hashed_path(workspace, data.main.files).keys()
    seen = Seen(values=data.values, files=files, lookups=tuple(sorted(only_serving)), committed=not analysed.private)
    earlier = (look.data for look in history.looks(lock.plan, value) if look.data)
    # Judged when the values are first seen: a clone or a copy has other file times.
    if known := next((then for then in earlier if then.values == data.values or then.files == files), None):
        return seen.model_copy(update={"predates": known.predates, "old_joins": known.old_joins})
    if plan.data.all_existed:
        return seen
    age = Age(workspace, history, lock, value, data)
    dated = arrival.dated(plan.data, workspace.folder, data.main.files)
    unvouched = uncollected(workspace, history.collections(lock.plan, value), dated)
    predates = next(age.signs(unvouched, analysed.tested_outcomes()), None)
    return seen.model_copy(update={"predates": predates, "old_joins": tuple(age.old_joins)})


def against_earlier(
    workspace: Workspace, history: History, lock: Lock, value: str, data: Dataset
) -> tuple[list[Look], list[Run]]:
    """The earlier looks that saw other values, and the runs that these data only continue."""
    plan = history.plan(lock)
    if not (looks := history.looks(lock.plan, value)):
        return [], []
    seen = Seen(values=data.values, files=by_hashed_path(workspace, data.files))
    finished = {run.data.values for run in looks if isinstance(run, Run) and run.data and not run.analysis.unfinished}
    readings: dict[str, Dataset | None] = {lock.hash: data}
    outcomes: dict[tuple[str, str], str] = {}
    same_files = [seen.files, *(look.data.files for look in looks if look.data and look.data.values == seen.values)]

    def compare(look: Look, then: Seen) -> str:
        # A corrected release may read the same bytes otherwise.
        if then.values == seen.values or then.files in same_files:
            return "same"
        version = history.plan(history.lock_of(look) or lock)
        if look.lock not in readings:
            readings[look.lock] = as_read_by(version, plan, workspace.folder, value)
        now = readings[look.lock]
        if not now:
            return "same" if sorted(then.files.values()) == sorted(seen.files.values()) else "changed"
        if now.values == then.values:
            return "same"
        if then.values in finished:
            return "changed"
        return "grown" if version.sample.events or growth.as_seen(version, now, then) else "changed"

    for look in looks:
        if look.data and (look.lock, look.data.values) not in outcomes:
            outcomes[look.lock, look.data.values] = compare(look, look.data)
    judged = [(look, outcomes[look.lock, look.data.values]) for look in looks if look.data]

    def is_continued(run: Run, outcome: str) -> bool:
        """Under an amended plan, a look at events is not taken again, even on the same data."""
        if run.lock == lock.hash:
            return outcome == "grown"
        return outcome != "changed" and standing.carries_over(run, history.plan(history.lock_of(run) or lock), plan)

    continued = [look for look, outcome in judged if isinstance(look, Run) and is_continued(look, outcome)]
    return [look for look, outcome in judged if outcome == "changed"], continued
