"""Finds the records: in the work tree, under refs/planlock/, and in history. Only reads."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from planlock.core.digest import LFS_POINTER
from planlock.core.records import FOLDER, Record, Unreadable, parse_record
from planlock.history.chain import POINTER, History
from planlock.ledger.git import Git

REFS = "refs/planlock/"
NAMED_HASH = re.compile(r"-([0-9a-f]{12})\.json$")
EVERY_REF = f"--exclude={REFS}*", "--all"


class Stored(NamedTuple):
    record: Record
    file: str
    text: bytes


@dataclass
class Survey:
    present: dict[str, Stored] = field(default_factory=dict)  # in the work tree, by hash
    unreadable: list[Unreadable] = field(default_factory=list)
    kept: dict[str, str] = field(default_factory=dict)  # under a ref: hash to blob
    added: dict[str, str] = field(default_factory=dict)  # the start of a hash to the first commit that added it
    deleted: set[str] = field(default_factory=set)  # starts of hashes
    lost: dict[str, Stored] = field(default_factory=dict)  # in the history of HEAD, and not in the work tree
    strays: dict[str, Stored] = field(default_factory=dict)  # only under a ref

    def history(self, *others: dict[str, Stored]) -> History:
        """Of the work tree and these others. A damaged file is made up for by a whole copy among them."""
        found = [stored for group in (self.present, *others) for stored in group.values()]
        whole = {stored.record.hash[:12] for stored in found}
        unreadable = [one for one in self.unreadable if not others or hash_start(one.file) not in whole]
        return History((stored.record for stored in found), unreadable)

    def as_given(self) -> History:
        """Of the work tree, for a reviewer: an altered record speaks for itself, and git's copy for an LFS pointer."""
        pointers = {hash_start(one.file) for one in self.unreadable if one.why == POINTER}
        stored = [*self.present.values(), *(one for name, one in self.lost.items() if name[:12] in pointers)]
        altered = [one.altered for one in self.unreadable if one.altered and one.altered.hash not in self.present]
        records = [*(one.record for one in stored), *altered]
        known = {record.hash[:12] for record in records}
        return History(records, (one for one in self.unreadable if hash_start(one.file) not in known))

    def whole_history(self) -> History:
        return self.history(self.lost, self.strays)


def hash_start(file: str) -> str | None:
    return match[1] if (match := NAMED_HASH.search(file)) else None


def _blob_id(text: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(text), text), usedforsecurity=False).hexdigest()


def survey(root: Path, git: Git | None, *, recheck: bool = False) -> Survey:
    """Without `recheck`, a file with the very bytes that are under a ref is not hashed again."""
    found = Survey()
    with ThreadPoolExecutor(1) as pool:  # git walks the history while the files are parsed
        log = pool.submit(git.log, ["HEAD"], [FOLDER]) if git else None
        if git:
            listed = git.run("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", REFS).splitlines()
            found.kept = dict(map(str.split, listed))
        checked = set() if recheck else set(found.kept.values())
        for path in sorted((root / FOLDER).rglob("[!.]*.json")):
            file, text = path.relative_to(root).as_posix(), path.read_bytes()
            record = parse_record(file, text, trusted=_blob_id(text) in checked)
            if isinstance(record, Unreadable):
                found.unreadable.append(Unreadable(file=file, why=POINTER) if text.startswith(LFS_POINTER) else record)
            else:
                found.present.setdefault(record.hash, Stored(record, file, text))
        changes = log.result() if log else []
    if git:
        for commit, change, _, file in changes:
            if (start := hash_start(file)) and change == "D":
                found.deleted.add(start)
            elif start:
                found.added.setdefault(start, commit)
        found.lost = _absent(git, changes, found, found.present)
        unknown = [
            (blob, f"{REFS}{name}")
            for name, blob in found.kept.items()
            if name not in found.present and name not in found.lost
        ]
        found.strays = _read(git, unknown, found)
    return found


def count_displaced_as_present(git: Git, found: Survey) -> None:
    """Nobody removed the records that a sparse checkout leaves out, or that moved with their study to a subfolder."""
    listed = set(git.run("ls-files", "-t", "-z", "--", FOLDER, f"*/{FOLDER}/*").split("\0"))
    nested = {entry[entry.rindex(FOLDER) :]: git.root / entry[2:] for entry in listed if f"/{FOLDER}/" in entry}
    for name, stored in list(found.lost.items()):
        moved = stored.file in nested and nested[stored.file].is_file()
        if moved or f"S {stored.file}" in listed:
            found.present[name] = found.lost.pop(name)


def on_other_refs(git: Git, found: Survey) -> dict[str, Stored]:
    changes = git.log([*EVERY_REF, *(["--not", "HEAD"] if git.resolve("HEAD") else [])], [FOLDER])
    return _absent(git, changes, found, [*found.present, *found.lost, *found.strays])


def _absent(
    git: Git, changes: Sequence[tuple[str, str, str, str]], found: Survey, known: Iterable[str]
) -> dict[str, Stored]:
    starts = {None, *(one[:12] for one in known)}
    return _read(
        git, list({blob: file for _, _, blob, file in changes if hash_start(file) not in starts}.items()), found
    )


def _read(git: Git, blobs: Sequence[tuple[str, str]], found: Survey) -> dict[str, Stored]:
    records, failures = {}, []
    for (_, file), text in zip(blobs, git.blobs([blob for blob, _ in blobs]), strict=True):
        record = parse_record(file, text or b"")
        if isinstance(record, Unreadable):
            failures.append(record)
        elif record.hash not in records:
            records[record.hash] = Stored(record, record.file, text or b"")
    accounted = {*(one[:12] for one in records), *(hash_start(one.file) for one in found.unreadable)} - {None}
    found.unreadable += {one.file: one for one in failures if hash_start(one.file) not in accounted}.values()
    return records
