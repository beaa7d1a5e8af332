"""What a look at the data must put on record: their fingerprints, their age, and whether they changed."""

import contextlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, time, timedelta, timezone
from pathlib import Path
from zoneinfo import ZoneInfo

from planlock.data.load import Dataset, load
from planlock.data.prepare import Prepared
from planlock.errors import DataError, UsageError, listing
from planlock.history.chain import History
from planlock.history.deviations import last_attempts
from planlock.ledger import ancestry
from planlock.model.digest import path_key
from planlock.model.records import Collection, Lock, Look, Run, Seen
from planlock.plan.schema import Plan
from planlock.study.workspace import Workspace

GRACE = timedelta(minutes=5)  # for clocks that disagree


def collections(history: History, lock: Lock, value: str) -> list[Collection]:
    return [one for one in history.of(lock.plan, Collection) if one.value == value]


def uncollected(space: Workspace, made: Sequence[Collection], files: Iterable[Path]) -> list[Path]:
    """A job's output is newer than its lock, though a pilot may have written the same bytes."""
    outputs = {space.folder / one.path for collection in made for one in collection.finished if one.output}
    return [file for file in files if outputs.isdisjoint([file, *file.parents])]


def require_whole_files(space: Workspace, history: History, lock: Lock, value: str) -> None:
    attempts = last_attempts(collections(history, lock, value))
    if cut := [path for path, attempt in attempts.items() if attempt is None and (space.folder / path).exists()]:
        raise UsageError(
            f"{listing(cut, 3)} may be partial: its job is running, or was killed. Finish it first: planlock collect "
            f"{space.shown}"
        )


def by_hashed_path(space: Workspace, files: Mapping[Path, str]) -> dict[str, str]:
    """As a record has them: a path may hold a unit's id."""
    return {path_key(space.repository.relative(path)): content for path, content in files.items()}


def describe(space: Workspace, history: History, lock: Lock, value: str, data: Dataset) -> Seen:
    plan, files = history.plan(lock), by_hashed_path(space, data.files)
    earlier = (look.data for look in history.looks(lock.plan, value) if look.data)
    known = next((seen for seen in earlier if seen.values == data.values or seen.files == files), None)
    # Judged when the values are first seen: a clone or a copy has other file times.
    predates = (
        known.predates
        if known
        else None
        if plan.data.existing
        else next(_signs_of_age(space, history, lock, value, data), None)
    )
    return Seen(values=data.values, files=files, cells=data.cells(plan), predates=predates)


def _signs_of_age(space: Workspace, history: History, lock: Lock, value: str, data: Dataset) -> Iterator[str]:
    reference, plan = history.lock_before_data(lock.plan, value), history.plan(lock)
    cutoff, files = datetime.fromisoformat(reference.at) - GRACE, list(data.main.files)
    unvouched = uncollected(space, collections(history, lock, value), files)

    def these(some: list[object]) -> str:
        return "the data file" if len(files) == 1 else f"{len(some):,} of the {len(files):,} data files"

    if old := ancestry.behind(space.repository.git, reference.tips, unvouched):
        yield f"The content of {these(list(old))} was in the repository when version {reference.version} was locked."
    if times := [
        changed for file in unvouched if (changed := datetime.fromtimestamp(file.stat().st_mtime, UTC)) < cutoff
    ]:
        yield f"The last change to {these(list(times))} was at {min(times):%Y-%m-%d %H:%M} UTC, before the lock."
    if plan.data.collected_at and (rows := _rows_before(plan, data, cutoff, reference.utc_offset)):
        yield f"{rows:,} row{'s are' if rows > 1 else ' is'} dated before the lock in {plan.data.collected_at}."


def _rows_before(plan: Plan, data: Dataset, cutoff: datetime, utc_offset: int) -> int:
    """Times that name no zone are in the export's own, or else in that of the machine that locked the plan."""
    name = plan.data.collected_at or ""
    dates, zone = data.main.frame[name], timezone(timedelta(seconds=utc_offset))
    local = cutoff.astimezone(zone)
    with contextlib.suppress(KeyError, ValueError):
        local = cutoff.astimezone(UTC if data.main.zones[name] == "UTC" else ZoneInfo(data.main.zones[name]))
    if (dates.dt.time() == time()).all():  # whole days: that of the lock is not before it
        local = local.replace(hour=0, minute=0, second=0)
    if not (early := (dates < local.replace(tzinfo=None)).fill_null(False)).any():
        return 0
    return int((early & Prepared(data.main.frame, plan.data.columns, (), data).survivors(plan.data.prepare)).sum())


def against_earlier(
    space: Workspace, history: History, lock: Lock, value: str, data: Dataset, seen: Seen
) -> tuple[list[Look], list[Run]]:
    """The earlier looks that saw other values, and the runs that these data only continue."""
    plan, looks = history.plan(lock), history.looks(lock.plan, value)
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
            readings[look.lock] = _as_read_by(version, plan, space, value)
        if not (now := readings[look.lock]):
            return "same" if sorted(then.files.values()) == sorted(seen.files.values()) else "changed"
        if now.values == then.values:
            return "same"
        growing = then.cells and then.values not in finished
        return "grown" if growing and now.earlier(version, then.cells).values == then.values else "changed"

    for look in looks:
        if look.data and (look.lock, look.data.values) not in outcomes:
            outcomes[look.lock, look.data.values] = compare(look, look.data)
    judged = [(look, outcomes[look.lock, look.data.values]) for look in looks if look.data]
    continued = [
        look for look, outcome in judged if outcome == "grown" and isinstance(look, Run) and look.lock == lock.hash
    ]
    return [look for look, outcome in judged if outcome == "changed"], continued


def _as_read_by(version: Plan, current: Plan, space: Workspace, value: str) -> Dataset | None:
    """Today's files, under an earlier version's columns."""
    place = {"path": current.data.path, "format": current.data.format, "sheet": current.data.sheet}
    try:
        return load(version.model_copy(update={"data": version.data.model_copy(update=place)}), space.folder, value)
    except DataError:
        return None
