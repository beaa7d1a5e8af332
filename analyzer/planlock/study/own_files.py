"""Single files that planlock writes where the user says. What it did not write is replaced only by force."""

from pathlib import Path

from planlock.core.digest import text_digest
from planlock.core.errors import UsageError
from planlock.core.files import write_whole
from planlock.study.repository import Repository, shown

WRITTEN = "planlock-written"  # in git's own folder: the hashes of the documents that this clone exported


def write_document(repository: Repository, path: Path, content: bytes, *, force: bool) -> None:
    git = repository.git_if_any
    notes = git.common_folder / WRITTEN if git else None
    written = notes.read_text().split() if notes and notes.is_file() else []
    if path.exists() and not force and text_digest(path.read_bytes()) not in (*written, text_digest(content)):
        raise _not_own(path)
    if notes:
        write_whole(notes, "\n".join([*written[-1000:], text_digest(content)]).encode())
    write_whole(path, content)


def write_figure(path: Path, content: bytes, *, force: bool) -> None:
    from planlock.report.figures.canvas import MAKER

    if path.exists() and not force and MAKER.encode() not in path.read_bytes():
        raise _not_own(path)
    write_whole(path, content)


def _not_own(path: Path) -> UsageError:
    return UsageError(
        f"{shown(path)} exists, and is not as planlock wrote it. Name another file, or replace it with --force."
    )
