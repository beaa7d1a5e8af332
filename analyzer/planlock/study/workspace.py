"""Where a study lives: its plan's file, its repository and its lock."""

import contextlib
import os
import platform
import re
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from importlib import metadata
from pathlib import Path

from planlock.errors import PlanError, RepositoryError, UsageError, listing
from planlock.history.chain import History
from planlock.ledger import store
from planlock.ledger.git import Git
from planlock.ledger.survey import Survey, survey
from planlock.model.records import FOLDER, Lock, Run
from planlock.model.release import RELEASE
from planlock.plan.load import load
from planlock.plan.schema import Plan, as_name

PACKAGES = "numpy", "scipy", "polars"  # and these, where a run used them:
OCCASIONAL_PACKAGES = "statsmodels", "sacrebleu"
PLAN_START = re.compile(rb"""(?m)^[\s{\xef\xbb\xbf]*["']?planlock["']?\s*:\s*["']?\d""")
Progress = Callable[[str, float, float], None]  # what is being done, how much of it is, and how much there is


class PlanlockWarning(UserWarning):
    """Something that the user should know, though the command went on."""


def default_warn(message: str) -> None:
    warnings.warn(message, PlanlockWarning, stacklevel=2)


def packages() -> dict[str, str]:
    names = [*PACKAGES, *(name for name in OCCASIONAL_PACKAGES if name in sys.modules)]
    versions = {name: getattr(sys.modules.get(name), "__version__", None) or metadata.version(name) for name in names}
    return {"planlock": RELEASE, "python": platform.python_version(), **versions}


@dataclass
class Repository:
    """The repository around a folder. A copy without git can be read, and not written."""

    folder: Path
    warn: Callable[[str], None] = default_warn

    @cached_property
    def root(self) -> Path:
        marked = (
            one for one in (self.folder, *self.folder.parents) if (one / ".git").exists() or (one / FOLDER).is_dir()
        )
        return next(marked, self.folder)

    @cached_property
    def git(self) -> Git:
        if not (self.root / ".git").exists():
            raise RepositoryError(
                "planlock keeps its record in a git repository, and this folder is in none. Run `git init` first."
            )
        return Git(self.root)

    @cached_property
    def git_if_any(self) -> Git | None:
        with contextlib.suppress(RepositoryError):
            return self.git
        return None

    def survey(self, *, recheck: bool = False) -> Survey:
        return survey(self.root, self.git_if_any if (self.root / FOLDER).is_dir() else self.git, recheck=recheck)

    def writing(self) -> contextlib.AbstractContextManager[store.Ledger]:
        return store.writing(self.git, self.warn)

    def relative(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.root)).as_posix()

    def plan_files(self) -> list[Path]:
        if git := self.git_if_any:
            listed = git.run("ls-files", "-z", "--cached", "--others", "--exclude-standard", "--", "*.yaml", "*.yml")
            candidates = {self.root / name for name in listed.split("\0") if name}
        else:
            candidates = set(self.root.glob("**/*.y*ml" if (self.root / FOLDER).is_dir() else "*.y*ml"))
        return [path for path in sorted(candidates) if path.is_file() and _is_plan(path)]

    def only_plan(self) -> Path:
        if len(found := self.plan_files()) == 1:
            return found[0]
        if found:
            raise UsageError(f"There are several plans here. Name one: {listing(map(shown, found))}.")
        raise UsageError("There is no plan here. Name its file, or start one with `planlock init`.")


def _is_plan(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(PLAN_START.search(file.read(1 << 21).replace(b"\x00", b"").removeprefix(b"\xff\xfe")))


def shown(path: Path) -> str:
    """As the user would type it."""
    with contextlib.suppress(ValueError):
        if not (near := os.path.relpath(path)).startswith(os.path.join("..", "..", "..")):  # noqa: PTH118
            return near
    return str(path)


@dataclass
class Workspace:
    """One plan's file as it is now. Made afresh for each command, so that nothing here goes stale."""

    path: Path
    repository: Repository
    progress: Progress | None = None

    @property
    def folder(self) -> Path:
        return self.path.parent

    @property
    def shown(self) -> str:
        return shown(self.path)

    @cached_property
    def _loaded(self) -> Plan | PlanError:
        try:
            return load(self.path, self.shown)
        except PlanError as error:
            return error

    def plan(self) -> Plan:
        if isinstance(self._loaded, PlanError):
            raise self._loaded
        return self._loaded

    def plan_if_valid(self) -> Plan | None:
        return self._loaded if isinstance(self._loaded, Plan) else None

    def locked_name(self, history: History) -> str | None:
        """By the name in the file or, where that was edited or cannot be read, by the file's place."""
        plan, place = self.plan_if_valid(), self.repository.relative(self.path)
        if plan and history.locks(plan.name or ""):
            return plan.name
        locks = [history.locks(name)[-1] for name in history.by_plan if history.locks(name)]
        here = [lock for lock in locks if lock.path == place] or [
            lock for lock in locks if not plan and self.path.is_file() and lock.plan == as_name(self.path.stem)
        ]
        return max(here, key=lambda lock: lock.sequence).plan if here else None

    def lock(self, history: History) -> Lock:
        if not (name := self.locked_name(history)):
            self.plan()
            raise UsageError(f"{self.shown} is not locked. Lock it before the data arrive: planlock lock {self.shown}")
        self.require_own(lock := history.locks(name)[-1])
        return lock

    def require_own(self, lock: Lock) -> None:
        """A plan may move, but two files cannot share a name."""
        if (other := self.repository.root / lock.path) != self.path and self.path.is_file() and other.is_file():
            twin = Workspace(other, self.repository).plan_if_valid()
            if not other.samefile(self.path) and (twin is None or twin.name == lock.plan):
                raise UsageError(
                    f"The name '{lock.plan}' belongs to {shown(other)}. Give {self.shown} a `name` of its own."
                )

    def value(self, plan: Plan, given: str | None) -> str:
        """The value of `repeat_for`, or "" for an ordinary plan."""
        if plan.data.repeat_for and not given:
            raise UsageError(f"This plan repeats for each {plan.data.repeat_for}. Say which, with --for VALUE.")
        if given and not plan.data.repeat_for:
            raise UsageError("--for is for a plan with data.repeat_for, and this one has none. Leave it out.")
        return given or ""

    def latest_run(self, history: History, given: str | None) -> Run:
        lock = self.lock(history)
        values = history.values(lock.plan)
        value = values[0] if not given and len(values) == 1 else self.value(history.plan(lock), given)
        if not (run := history.latest_run(lock.plan, value)):
            raise UsageError(
                f"This plan has not been run yet. Once the data are in: planlock run {self.shown}"
                + f" --for {value}" * bool(value)
            )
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
