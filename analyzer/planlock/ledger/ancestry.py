"""What git shows about the order of locks and data. Its dates prove nothing, so only ancestry is asked."""

import os
import posixpath
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from planlock.core.digest import LFS_POINTER
from planlock.data.arrival import holds_data
from planlock.data.paths import Pattern
from planlock.ledger.git import Git, lines
from planlock.ledger.survey import EVERY_REF

# A tiny file such as {"correct": 1} equals a pilot's by chance, unless it has a long decimal or all others match too.
TINY = 200
FEW_CONTENTS = 4


def tips(git: Git) -> list[str]:
    """The commit at the tip of every ref."""
    return sorted(set(git.run("rev-list", "--no-walk", *EVERY_REF).split()))


def blob_ids(git: Git, files: Sequence[Path]) -> list[str]:
    """What each would be called in git, after the repository's filters."""
    return (
        git.run("hash-object", "--stdin-paths", given=lines(file.as_posix() for file in files)).split() if files else []
    )


def committed(git: Git, files: Sequence[Path]) -> bool:
    """Whether HEAD holds each of these files as it is."""
    names = (Path(os.path.relpath(file, git.root)).as_posix() for file in files)
    held = git.existing(f"HEAD:{name}" for name in names if not name.startswith("../"))
    return len(held) == len(files) and held == blob_ids(git, files)


def behind(git: Git, commits: Sequence[str], files: Sequence[Path]) -> list[Path]:
    """The files whose content is in the history of these commits, under any name, and not by chance."""
    files = [file for file in files if file.stat().st_size]
    if not (files and commits):
        return []
    blobs = dict(zip(files, blob_ids(git, files), strict=True))
    if not (git.partial or git.existing(blobs.values())):
        return []
    commits = git.existing(commits)
    if not commits:
        return []
    listed = git.run("rev-list", "--objects", "--no-object-names", "--missing=print", "--stdin", given=lines(commits))
    reachable = set(listed.replace("?", "").split())  # a partial clone marks so what it has not fetched
    old = [file for file in files if blobs[file] in reachable]
    if len(old) == len(files) and (len(files) == 1 or len(set(blobs.values())) > FEW_CONTENTS):
        return old
    return [file for file in old if file.stat().st_size > TINY or re.search(rb"\.\d{6}", file.read_bytes())]


def first_commits(
    git: Git, folder: Path, patterns: Sequence[Pattern], *, every_ref: bool
) -> dict[str, tuple[str, dict[str, str]]]:
    """For each file that the patterns ever matched: the first commit in which it held data, and its name's fields."""
    base = folder.relative_to(git.root).as_posix()
    added = {}
    for pattern in patterns:
        literal = pattern.text
        if set("{*?") & set(literal):
            literal = posixpath.dirname(re.split(r"[{*?]", literal)[0])
        start = posixpath.normpath(posixpath.join(base, literal))
        if start.split("/")[0] == "..":
            continue
        for commit, change, blob, file in git.log(EVERY_REF if every_ref else ["HEAD"], [f":(literal){start}"]):
            name = posixpath.normpath(posixpath.join(literal, posixpath.relpath(file, start)))
            hidden = any(part.startswith(".") for part in posixpath.relpath(file, start).split("/") if part != ".")
            if change == "D" or name in added or hidden:
                continue
            fields = pattern.fields(name)
            if fields is not None and holds_data(pattern.files, folder, name, partial(_content, git, blob)):
                added[name] = commit, fields
    return added


def _content(git: Git, blob: str) -> bytes:
    return git.blobs([blob])[0] or LFS_POINTER  # what is not here cannot be read


def descendants(git: Git, commit: str | None) -> set[str]:
    return set(git.run("rev-list", "--ancestry-path", f"{commit}..HEAD").split()) if commit else set()
