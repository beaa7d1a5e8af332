"""What git shows about the order of locks and data. Its dates prove nothing, so only ancestry is asked."""

import posixpath
import re
from collections.abc import Sequence
from pathlib import Path

from planlock.data.paths import Pattern
from planlock.ledger.git import Git, lines
from planlock.ledger.survey import EVERY_REF


def tips(git: Git) -> list[str]:
    """The commit at the tip of every ref."""
    return sorted(set(git.run("rev-list", "--no-walk", *EVERY_REF).split()))


def behind(git: Git, commits: Sequence[str], files: Sequence[Path]) -> list[Path]:
    """The files whose content is in the history of these commits, under any name."""
    files = [file for file in files if file.stat().st_size]
    if not (files and commits):
        return []
    blobs = git.run("hash-object", "--stdin-paths", given=lines(map(str, files))).split()
    known = set(git.existing(blobs))
    if not (known and (commits := git.existing(commits))):
        return []
    reachable = set(git.run("rev-list", "--objects", "--no-object-names", "--stdin", given=lines(commits)).split())
    return [file for file, blob in zip(files, blobs, strict=True) if blob in reachable]


def first_commits(
    git: Git, folder: Path, patterns: Sequence[Pattern], *, every_ref: bool
) -> dict[str, tuple[str, dict[str, str]]]:
    """For each file that the patterns ever matched: the commit that added it, and the fields in its name."""
    base, found = folder.relative_to(git.root).as_posix(), {}
    for pattern in patterns:
        literal = (
            posixpath.dirname(re.split(r"[{*?]", pattern.text)[0]) if set("{*?") & set(pattern.text) else pattern.text
        )
        start = posixpath.normpath(posixpath.join(base, literal))
        if start.split("/")[0] == "..":
            continue
        for commit, change, _, file in git.log(EVERY_REF if every_ref else ["HEAD"], [f":(literal){start}"]):
            name = posixpath.normpath(posixpath.join(literal, posixpath.relpath(file, start)))
            hidden = any(part.startswith(".") for part in posixpath.relpath(file, start).split("/") if part != ".")
            if change == "A" and name not in found and not hidden and (fields := pattern.fields(name)) is not None:
                found[name] = commit, fields
    return found


def descendants(git: Git, commit: str | None) -> set[str]:
    return set(git.run("rev-list", "--ancestry-path", f"{commit}..HEAD").split()) if commit else set()
