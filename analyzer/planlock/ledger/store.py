"""Writes the record. A record is safe once it is under refs/planlock/; its file and its commit follow."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

from filelock import FileLock
from pydantic_core import to_json

from planlock.core.errors import RepositoryError, listing
from planlock.core.files import write_whole
from planlock.core.records import FOLDER, Record, Restoration, content_hash
from planlock.history.chain import History, Kind
from planlock.ledger import commits
from planlock.ledger.git import Git, lines
from planlock.ledger.survey import REFS, Stored, Survey, survey

LOOKS = "run", "exploration", "collection", "declaration", "search"  # whose removal is a deviation


class Ledger:
    """The record, open for writing. Get one only through `writing`."""

    def __init__(self, git: Git, surveyed: Survey, warn: Callable[[str], None]) -> None:
        self.git = git
        self.surveyed = surveyed
        self.warn = warn
        self.history: History = surveyed.whole_history()
        self.head = git.resolve("HEAD")
        self._repaired: set[str] = set()
        self.subject = "restore records"

    def sealed(self, draft: Kind) -> tuple[Kind, Stored]:
        heads = self.history.heads()
        content: dict[str, Any] = {"format": draft.format, "kind": draft.kind, "hash": ""}
        content |= draft.model_dump(mode="json", exclude_defaults=True)
        content |= {
            "sequence": max((record.sequence for record in heads), default=0) + 1,
            "after": sorted(record.hash for record in heads),
            "at": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
            "commit": self.head,
        }
        content["hash"] = content_hash(content)
        seal = {key: content[key] for key in ("sequence", "at", "commit", "hash")}
        seal["after"] = tuple(content["after"])
        record = draft.model_copy(update=seal)
        return record, Stored(record, record.file, to_json(content, indent=1) + b"\n")

    def append(self, draft: Kind) -> Kind:
        record, stored = self.sealed(draft)
        try:
            blob = self.git.run("hash-object", "-w", "--stdin", given=stored.text)
            self.git.run("update-ref", REFS + record.hash, blob)
        except (RepositoryError, OSError) as error:
            raise RepositoryError(
                f"The record cannot be stored, so nothing is shown ({error}). Is the disk full?"
            ) from None
        self.surveyed.kept[record.hash] = blob
        self.history.add(record)
        article = "an" if record.kind[0] in "ae" else "a"
        self.subject = f"record {article} {record.kind} of {record.plan}"
        try:
            self._place(stored)
        except OSError as error:
            self.warn(
                f"The record is safe in git, but {record.file} could not be written ({error.strerror}). The next "
                "command will retry."
            )
        return record

    def append_with_files(self, draft: Kind, files: Sequence[str], subject: str) -> Kind:
        """Appends a lock, which counts only if it can be committed together with its plan."""
        record, stored = self.sealed(draft)
        self._place(stored)
        try:
            self.commit(subject, files)
        except (RepositoryError, OSError) as error:
            (self.git.root / stored.file).unlink()
            del self.surveyed.present[record.hash]
            with contextlib.suppress(OSError):
                os.removedirs((self.git.root / stored.file).parent)
            raise RepositoryError(f"Nothing was locked, because it cannot be committed: {error}") from None
        self.history.add(record)
        self.keep()
        return record

    def bring_back(self, absent: Iterable[Stored]) -> None:
        damaged = {record.file for record in self.surveyed.unreadable}
        for stored in absent:
            if stored.file in damaged:
                self.warn(f"{stored.file} was damaged or edited, and has been restored from git.")
                self._repaired.add(stored.file)
            self._place(stored)
            self.history.add(stored.record)

    def keep(self) -> None:
        """Puts under a ref the records that came by a clone or a merge."""
        new = {name: stored.file for name, stored in self.surveyed.present.items() if name not in self.surveyed.kept}
        if not new:
            return
        blobs = self.git.run("hash-object", "-w", "--no-filters", "--stdin-paths", given=lines(new.values())).split()
        for stale in (self.git.common_folder / REFS).glob("*.lock"):  # left by a kill
            if stale.stem in new:
                stale.unlink(missing_ok=True)
        self.surveyed.kept |= dict(zip(new, blobs, strict=True))
        updates = (f"update {REFS}{name} {self.surveyed.kept[name]}" for name in new)
        self.git.run("update-ref", "--stdin", given=lines(updates))

    def uncommitted(self) -> list[str]:
        listed = self.git.run("ls-tree", "-r", "-z", "--name-only", "HEAD", "--", FOLDER) if self.head else ""
        committed = set(listed.split("\0")) - self._repaired
        return [stored.file for stored in self.surveyed.present.values() if stored.file not in committed]

    def commit(self, subject: str | None = None, users_files: Sequence[str] = ()) -> None:
        self.head = self.git.resolve("HEAD")
        if pending := self.uncommitted():
            commits.commit(self.git, pending, f"planlock: {subject or self.subject}", users_files)
            self.head = self.git.resolve("HEAD")
            self._repaired = set()

    def commit_or_warn(self) -> None:
        try:
            self.commit()
        except (RepositoryError, OSError) as error:
            self.warn(f"The record is safe, but not committed yet; the next command will retry. {error}")

    def _place(self, stored: Stored) -> None:
        write_whole(self.git.root / stored.file, stored.text)
        self.surveyed.present[stored.record.hash] = stored

    def _recover(self) -> None:
        if newer := [record for record in self.history.unreadable if record.newer]:
            raise RepositoryError(f"{newer[0].file} {newer[0].why}. Upgrade planlock, so that it is counted.")
        warn_of_unreadable(self.history, self.warn)
        self.bring_back([*self.surveyed.lost.values(), *self.surveyed.strays.values()])
        self.keep()
        restorations = (record for record in self.history.by_hash.values() if isinstance(record, Restoration))
        noted = {record_hash for restoration in restorations for record_hash in restoration.removed}
        removed: dict[str, list[Record]] = {}
        for record in self.history.by_hash.values():
            if record.hash[:12] in self.surveyed.deleted and record.kind in LOOKS and record.hash not in noted:
                removed.setdefault(record.plan, []).append(record)
        for name, records in removed.items():
            self.warn(
                f"A commit deleted {listing(record.file for record in records)}. What it held is restored and counted."
            )
            self.append(Restoration(plan=name, removed=tuple(sorted(record.hash for record in records))))


def warn_of_unreadable(history: History, warn: Callable[[str], None]) -> None:
    for record in history.unreadable:
        fix = "Upgrade planlock." if record.newer else "Restore it from another clone."
        warn(f"{record.file} {record.why}, so the counts may be too low. {fix}")


@contextlib.contextmanager
def writing(git: Git, warn: Callable[[str], None]) -> Iterator[Ledger]:
    """One command at a time, on a work tree that has every known record; commits what is new at the end."""
    commits.require_outside_own_hook()
    with FileLock(git.common_folder / "planlock-turn"):
        ledger = Ledger(git, survey(git.root, git), warn)
        ledger._recover()
        yield ledger
        ledger.commit_or_warn()
