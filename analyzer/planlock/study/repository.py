"""The repository around a folder, the plans in it, and how its paths are shown."""

import contextlib
import os
import re
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from planlock.core.errors import RepositoryError, UsageError, listing
from planlock.core.records import FOLDER
from planlock.ledger import store
from planlock.ledger.git import Git
from planlock.ledger.survey import Survey, survey

PLAN_START = re.compile(rb"""(?m)^[\s{\xef\xbb\xbf]*["']?planlock["']?\s*:\s*["']?\d""")


class PlanlockWarning(UserWarning):
    """Something that the user should know, though the command went on."""


def default_warn(message: str) -> None:
    warnings.warn(message, PlanlockWarning, stacklevel=2)


@dataclass
class Repository:
    """The repository around a folder. A copy without git can be read, and not written."""

    folder: Path
    warn: Callable[[str], None] = default_warn
    offline: bool = False

    @cached_property
    def root(self) -> Path:
        marked = (
            folder
            for folder in (self.folder, *self.folder.parents)
            if (folder / ".git").exists() or (folder / FOLDER).is_dir()
        )
        return next(marked, self.folder)

    @cached_property
    def git(self) -> Git:
        if not (self.root / ".git").exists():
            if (self.root / FOLDER).is_dir() and any((above / ".git").exists() for above in self.root.parents):
                raise RepositoryError(
                    f"{shown(self.root / FOLDER)} is not at the top of its git repository, as after a subtree merge. "
                    "It can be verified there. To go on with the study, move it and reports/ to the top with `git mv`."
                )
            raise RepositoryError(
                "planlock keeps its record in a git repository, and this folder is in none. Run `git init` first."
            )
        return Git(self.root, offline=self.offline)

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
        plans = self.plan_files()
        if len(plans) == 1:
            return plans[0]
        if plans:
            raise UsageError(f"There are several plans here. Name one: {listing(map(shown, plans))}.")
        raise UsageError("There is no plan here. Name its file, or start one with `planlock init`.")


def _is_plan(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(PLAN_START.search(file.read(1 << 21).replace(b"\x00", b"").removeprefix(b"\xff\xfe")))


def shown(path: Path) -> str:
    """The path as the user would type it: relative, unless it is far from the current folder."""
    with contextlib.suppress(ValueError):
        near = os.path.relpath(path)
        if not near.startswith(os.path.join("..", "..", "..")):  # noqa: PTH118
            return Path(near).as_posix()
    return path.as_posix()
