"""The signs that data are older than their lock."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, timezone
from functools import cached_property
from pathlib import Path
from zoneinfo import ZoneInfo

from planlock.analysis.identity import OutcomeValues
from planlock.core.errors import PlanlockError, counted
from planlock.core.records import Lock, Look
from planlock.data import paths
from planlock.data.dataset import Dataset, TypedTable
from planlock.data.load import Purpose, as_read_by, given_fields, read
from planlock.data.prepare import Prepared
from planlock.history.chain import History
from planlock.ledger import ancestry
from planlock.plan.data_schema import Join
from planlock.plan.lineage import outcome_origins
from planlock.plan.schema import Plan
from planlock.study.workspace import Workspace

GRACE = timedelta(minutes=5)  # for clocks that disagree
UNDATED = datetime(1990, 1, 1, tzinfo=UTC)  # archives give 1970, 1980 or 1985 to a file that has no date


def join_name(path: Sequence[str]) -> str:
    return ", ".join(path)


def joined_so_far(plan: Plan, folder: Path) -> dict[str, tuple[str, ...]]:
    """For a lock: the columns in which each joined file has values already."""
    filled: dict[str, tuple[str, ...]] = {}
    for join in plan.joins():
        if plan.data.repeat_for in join.placeholders:
            continue
        if data_files := paths.find(join, folder, {}):
            columns: list[str] = []
            with contextlib.suppress(PlanlockError):  # a template may lack what is to come
                frame = read(join, data_files, Purpose(lenient=True)).frame
                columns = [name for name in join.columns if frame[name].count()]
            filled[join_name(join.path)] = (*filled.get(join_name(join.path), ()), *columns)
    return {name: columns for name, columns in filled.items() if columns}


def old_outcomes(plan: Plan, joined: Mapping[str, Sequence[str]]) -> Iterator[tuple[str, str]]:
    """Each outcome that comes from these columns of joined files alone, with its file."""
    if not joined:
        return
    for outcome, origins in outcome_origins(plan).items():
        allowed = all(plan.data.may_predate(path) for origin in origins for path in origin.path)
        if not allowed and all(origin.name in joined.get(join_name(origin.path), ()) for origin in origins):
            yield outcome, join_name(min(origins).path)


@dataclass
class Age:
    workspace: Workspace
    history: History
    lock: Lock
    value: str
    data: Dataset

    @cached_property
    def plan(self) -> Plan:
        return self.history.plan(self.lock)

    @cached_property
    def reference(self) -> Lock:
        """The lock that the data must follow."""
        return self.history.lock_before_data(self.lock.plan, self.value)

    @cached_property
    def cutoff(self) -> datetime:
        return datetime.fromisoformat(self.reference.at) - GRACE

    @cached_property
    def old_joins(self) -> dict[str, Sequence[str]]:
        """By path, the columns of joined files that are older than the lock."""
        old = {}
        for join, table in self.data.joined:
            if columns := self._old_columns(join, list(table.files)):
                old[join_name(join.path)] = columns
        return old

    def _old_columns(self, join: Join, files: Sequence[Path]) -> Sequence[str]:
        if self._in_git(files) or self._old_times(files):
            return list(join.columns)
        return self.reference.joined.get(join_name(join.path), ())

    def _in_git(self, files: Sequence[Path]) -> list[Path]:
        return ancestry.behind(self.workspace.repository.git, self.reference.tips, files)

    def _old_times(self, files: Sequence[Path]) -> list[datetime]:
        times = (datetime.fromtimestamp(max(0, file.stat().st_mtime), UTC) for file in files)
        return [changed for changed in times if UNDATED < changed < self.cutoff]

    def signs(self, unvouched: Sequence[Path], outcomes: Mapping[str, OutcomeValues]) -> Iterator[str]:
        """A sentence for each sign. `unvouched` are the files that no job wrote; `outcomes`, those that are tested."""
        locked = f"version {self.reference.version} was locked"
        if old := self._in_git(unvouched):
            yield f"The content of {self._files(len(old))} was in the repository when {locked}."
        if times := self._old_times(unvouched):
            changed = f"{min(times):%Y-%m-%d %H:%M} UTC"
            yield f"The last change to {self._files(len(times))} was at {changed}, before the lock."
        if self.plan.data.collected_at and (rows := self._rows_before(self.plan.data.collected_at)):
            verb = "are" if rows > 1 else "is"
            yield f"{counted(rows, 'row')} {verb} dated before the lock in {self.plan.data.collected_at}."
        for outcome, file in old_outcomes(self.plan, self.old_joins):
            yield f"The outcome {outcome} comes from {file}, which existed when {locked}."
        if look := self._earlier_look(outcomes):
            where = f"{look.plan} for {look.value}" if look.value else look.plan
            yield f"The same values were on record, in an earlier {look.kind} of {where}, when {locked}."

    def _files(self, count: int) -> str:
        total = len(self.data.main.files)
        return "the data file" if total == 1 else f"{count:,} of the {total:,} data files"

    def _rows_before(self, name: str) -> int:
        """How many of the rows that the plan keeps are dated before the lock in this column.

        Times that name no zone are in the export's own, or else in that of the machine that locked the plan.
        """
        main = self._later_rows()
        dates = main.frame[name]
        local = self.cutoff.astimezone(timezone(timedelta(seconds=self.reference.utc_offset)))
        with contextlib.suppress(KeyError, ValueError):
            local = self.cutoff.astimezone(ZoneInfo(main.zones[name]))
        if (dates.dt.time() == time()).all():  # whole days: that of the lock is not before it
            local = local.replace(hour=0, minute=0, second=0)
        early = (dates < local.replace(tzinfo=None)).fill_null(False)
        if not early.any():
            return 0
        table = Prepared(main.frame, self.plan.data.columns, (), self.data)
        return int((early & table.survivors(self.plan.data.prepare)).sum())

    def _later_rows(self) -> TypedTable:
        """Those of the files that may not predate the lock."""
        section = self.plan.data
        if not section.existing:
            return self.data.main
        found = paths.find(section, self.workspace.folder, given_fields(self.plan, self.value))
        later = [file for file in found if not section.may_predate(file.name)]
        return read(section, later, Purpose.of(self.plan)) if later else TypedTable(self.data.main.frame.clear())

    def _earlier_look(self, outcomes: Mapping[str, OutcomeValues]) -> Look | None:
        """A look under another plan or value that saw these outcomes before the lock, in whatever file."""
        own = self.lock.plan, self.value
        known = self.history.known_to(self.reference)
        looks = [look for look in known if isinstance(look, Look) and (look.plan, look.value) != own]
        distinctive = {name for name, outcome in outcomes.items() if looks and outcome.distinctive()}
        if not distinctive:
            return None
        readings: dict[str, str | None] = {}
        for look in looks:
            if look.lock not in readings:
                readings[look.lock] = self._values_under(self.history.lock_of(look))
            if distinctive.intersection(look.outcomes) or (look.data and look.data.values == readings[look.lock]):
                return look
        return None

    @cached_property
    def _outcome_headers(self) -> list[set[str]]:
        return [{origin.header for origin in origins} for origins in outcome_origins(self.plan).values() if origins]

    def _values_under(self, lock: Lock | None) -> str | None:
        """The fingerprint of these files as another plan reads them, if it reads an outcome of this one."""
        if lock is None:
            return None
        other = self.history.plan(lock)
        if (other.data.columns, other.joins()) == (self.plan.data.columns, self.plan.joins()):
            return self.data.values
        headers = {column.from_ or name for files in other.files() for name, column in files.columns.items()}
        if not any(needed <= headers for needed in self._outcome_headers):
            return None
        data = as_read_by(other, self.plan, self.workspace.folder, self.value)
        return data.values if data else None
