"""Where a study lives: its plan's file, its repository and its lock."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from planlock.core.errors import PlanError, UsageError
from planlock.core.records import FOLDER, Lock, Run
from planlock.core.release import RELEASE
from planlock.history.chain import History
from planlock.plan.defaults import CURRENT, Defaults
from planlock.plan.load import checked, read_source
from planlock.plan.schema import Plan, as_name
from planlock.plan.source import Source
from planlock.study.repository import Repository, shown

Progress = Callable[[str, float, float], None]  # what is being done, how much of it is, and how much there is


@dataclass
class Workspace:
    """One plan's file as it is now. Made afresh for each command, so that nothing here goes stale."""

    path: Path
    repository: Repository
    progress: Progress | None = None
    _readings: dict[str, Plan | PlanError] = field(default_factory=dict)  # by lock

    @property
    def folder(self) -> Path:
        return self.path.parent

    @property
    def shown(self) -> str:
        return shown(self.path)

    @cached_property
    def source(self) -> Source:
        return read_source(self.path, self.shown)

    @cached_property
    def name(self) -> str:
        """The plan's name: its `name` key, or else the name of its file."""
        with contextlib.suppress(PlanError):
            if isinstance(self.source.content, dict) and isinstance(self.source.content.get("name"), str):
                return str(self.source.content["name"]).strip()
        return as_name(self.path.stem)

    def plan(self, history: History | None = None) -> Plan:
        """The file as the next lock would hold it: tests that are locked already keep their defaults."""
        if history is None:
            recorded = (self.repository.root / FOLDER / self.name).is_dir()
            history = self.repository.survey().whole_history() if recorded else History([])
        locks = history.locks(self.name)
        defaults = Defaults(RELEASE, history.defaults(locks[-1]).locked) if locks else CURRENT
        return checked(self.source, self.name, defaults)

    @property
    def order(self) -> tuple[str, ...]:
        """Of the hypotheses in the file of a valid plan."""
        return tuple(name.strip() for name in self.source.content["hypotheses"])

    def plan_under(self, history: History, lock: Lock) -> Plan | PlanError:
        """The file as it is compared with a lock, or why it is no plan."""
        if lock.hash not in self._readings:
            try:
                self._readings[lock.hash] = checked(self.source, lock.plan, history.defaults(lock))
            except PlanError as error:
                self._readings[lock.hash] = error
        return self._readings[lock.hash]

    def matches(self, history: History, lock: Lock) -> bool:
        """Whether the file is this lock's plan."""
        return self.plan_under(history, lock) == history.plan(lock)

    def locked_name(self, history: History) -> str | None:
        """The name under which this file is locked, or None.

        It is found by the name in the file; where that was edited, by the file's place; where the file was renamed,
        by its content.
        """
        if history.locks(self.name) and self.path.is_file():
            return self.name
        latest = history.latest_locks()
        place = self.repository.relative(self.path)
        orphans = (lock for lock in latest if not (self.repository.root / lock.path).exists())
        own = [lock for lock in latest if lock.path == place] or [
            lock for lock in orphans if self.matches(history, lock)
        ]
        return max(own, key=lambda lock: lock.sequence).plan if own else None

    def lock(self, history: History) -> Lock:
        name = self.locked_name(history)
        if not name:
            self.plan(history)
            raise UsageError(f"{self.shown} is not locked. Lock it before the data arrive: planlock lock {self.shown}")
        lock = history.locks(name)[-1]
        self.require_own(lock)
        return lock

    def require_own(self, lock: Lock) -> None:
        """Refuses a lock that belongs to another file. A plan may move, but two files cannot share a name."""
        other = Workspace(self.repository.root / lock.path, self.repository)
        two_files = self.path.is_file() and other.path.is_file() and not other.path.samefile(self.path)
        if two_files and other.name == lock.plan:
            raise UsageError(f"The name '{lock.plan}' belongs to {other.shown}. Give {self.shown} a `name` of its own.")

    def repeat_value(self, plan: Plan, given: str | None) -> str:
        """The value of `repeat_for`, or "" for an ordinary plan."""
        if plan.data.repeat_for and not given:
            raise UsageError(f"This plan repeats for each {plan.data.repeat_for}. Say which, with --for VALUE.")
        if given and not plan.data.repeat_for:
            raise UsageError("--for is for a plan with data.repeat_for, and this one has none. Leave it out.")
        return given or ""

    def latest_run(self, history: History, given: str | None) -> Run:
        lock = self.lock(history)
        values = history.values(lock.plan)
        value = values[0] if not given and len(values) == 1 else self.repeat_value(history.plan(lock), given)
        run = history.latest_run(lock.plan, value)
        if not run:
            target = f"{self.shown} --for {value}" if value else self.shown
            raise UsageError(f"This plan has not been run yet. Once the data are in: planlock run {target}")
        return run

    def advancing(self, what: str, total: float) -> Callable[[float], None]:
        done = 0.0

        def advance(amount: float) -> None:
            nonlocal done
            done += amount
            if self.progress:
                self.progress(what, done, total)

        return advance


def workspaces(repository: Repository) -> Iterator[Workspace]:
    return (Workspace(path, repository) for path in repository.plan_files())


def log_folder(workspace: Workspace, plan: str) -> Path:
    """Made if need be, and ignored by git."""
    folder = workspace.repository.root / FOLDER / ".logs" / plan
    folder.mkdir(parents=True, exist_ok=True)
    (folder.parent / ".gitignore").write_text("*\n")
    return folder
