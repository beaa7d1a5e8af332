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
        """The records of the work tree and these others. A whole copy among them makes up for a damaged file."""
        copies = [stored for group in (self.present, *others) for stored in group.values()]
        whole = {stored.record.hash[:12] for stored in copies}
        unreadable = [record for record in self.unreadable if not others or hash_start(record.file) not in whole]
        return History((stored.record for stored in copies), unreadable)

    def as_given(self) -> History:
        """The records of the work tree, for a reviewer: an altered one as it stands, git's copy for an LFS pointer."""
        pointers = {hash_start(unread.file) for unread in self.unreadable if unread.why == POINTER}
        records = [stored.record for stored in self.present.values()]
        records += [stored.record for name, stored in self.lost.items() if name[:12] in pointers]
        for unread in self.unreadable:
            if unread.altered and unread.altered.hash not in self.present:
                records.append(unread.altered)
        known = {record.hash[:12] for record in records}
        return History(records, (unread for unread in self.unreadable if hash_start(unread.file) not in known))

    def whole_history(self) -> History:
        return self.history(self.lost, self.strays)


def hash_start(file: str) -> str | None:
    match = NAMED_HASH.search(file)
    return match[1] if match else None


def _blob_id(text: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%s" % (len(text), text), usedforsecurity=False).hexdigest()


def survey(root: Path, git: Git | None, *, recheck: bool = False) -> Survey:
    """Where each record is. Without `recheck`, a file with the very bytes that are under a ref is not hashed again."""
    surveyed = Survey()
    with ThreadPoolExecutor(1) as pool:  # git walks the history while the files are parsed
        log = pool.submit(git.log, ["HEAD"], [FOLDER]) if git else None
        if git:
            listed = git.run("for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", REFS).splitlines()
            surveyed.kept = dict(map(str.split, listed))
        checked = set() if recheck else set(surveyed.kept.values())
        for path in sorted((root / FOLDER).rglob("[!.]*.json")):
            file = path.relative_to(root).as_posix()
            text = path.read_bytes()
            record = parse_record(file, text, trusted=_blob_id(text) in checked)
            if isinstance(record, Unreadable):
                surveyed.unreadable.append(
                    Unreadable(file=file, why=POINTER) if text.startswith(LFS_POINTER) else record
                )
            else:
                surveyed.present.setdefault(record.hash, Stored(record, file, text))
        changes = log.result() if log else []
    if git:
        for commit, change, _, file in changes:
            start = hash_start(file)
            if start and change == "D":
                surveyed.deleted.add(start)
            elif start:
                surveyed.added.setdefault(start, commit)
        surveyed.lost = _absent(git, changes, surveyed, surveyed.present)
        unknown = [
            (blob, f"{REFS}{name}")
            for name, blob in surveyed.kept.items()
            if name not in surveyed.present and name not in surveyed.lost
        ]
        surveyed.strays = _read(git, unknown, surveyed)
    return surveyed


def count_displaced_as_present(git: Git, surveyed: Survey) -> None:
    """Nobody removed the records that a sparse checkout leaves out, or that moved with their study to a subfolder."""
    listed = set(git.run("ls-files", "-t", "-z", "--", FOLDER, f"*/{FOLDER}/*").split("\0"))
    nested = {entry[entry.rindex(FOLDER) :]: git.root / entry[2:] for entry in listed if f"/{FOLDER}/" in entry}
    for name, stored in list(surveyed.lost.items()):
        moved = stored.file in nested and nested[stored.file].is_file()
        if moved or f"S {stored.file}" in listed:
            surveyed.present[name] = surveyed.lost.pop(name)


def on_other_refs(git: Git, surveyed: Survey) -> dict[str, Stored]:
    revisions = list(EVERY_REF)
    if git.resolve("HEAD"):
        revisions += ["--not", "HEAD"]
    changes = git.log(revisions, [FOLDER])
    return _absent(git, changes, surveyed, [*surveyed.present, *surveyed.lost, *surveyed.strays])


def _absent(
    git: Git, changes: Sequence[tuple[str, str, str, str]], surveyed: Survey, known: Iterable[str]
) -> dict[str, Stored]:
    starts = {None, *(record_hash[:12] for record_hash in known)}
    files = {blob: file for _, _, blob, file in changes if hash_start(file) not in starts}
    return _read(git, list(files.items()), surveyed)


def _read(git: Git, blobs: Sequence[tuple[str, str]], surveyed: Survey) -> dict[str, Stored]:
    records = {}
    failures = []
    for (_, file), text in zip(blobs, git.blobs([blob for blob, _ in blobs]), strict=True):
        record = parse_record(file, text or b"")
        if isinstance(record, Unreadable):
            failures.append(record)
        elif record.hash not in records:
            records[record.hash] = Stored(record, record.file, text or b"")
    accounted: set[str | None] = {record_hash[:12] for record_hash in records}
    accounted.update(hash_start(unread.file) for unread in surveyed.unreadable)
    accounted.discard(None)
    new_failures = {failure.file: failure for failure in failures if hash_start(failure.file) not in accounted}
    surveyed.unreadable += new_failures.values()
    return records
