"""A report's folder, and the manifest that tells planlock's files from those that someone edited."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from pydantic import ValidationError

from planlock.core.deviations import Frozen
from planlock.core.digest import LFS_POINTER, digest, text_digest
from planlock.core.errors import UsageError, listing
from planlock.core.files import write_whole
from planlock.core.records import Run
from planlock.core.release import RELEASE
from planlock.data.paths import as_segment
from planlock.history.chain import History
from planlock.history.counting import tally
from planlock.study.repository import shown
from planlock.study.workspace import Workspace

MANIFEST = ".rendered"


class Manifest(Frozen):
    release: str = ""
    basis: str = ""  # the records that the text came from; empty for a rehearsal
    drawn: str = ""  # the run that the figures came from
    with_data: bool = False
    formats: tuple[str, ...] = ()
    style: Literal["apa", "ml", "clinical"] = "apa"
    columns: Literal[1, 2] = 1
    files: dict[str, str] = {}
    writing: dict[str, str] = {}  # the files on their way, so that a report that is cut short is not taken for edited

    def has(self, name: str, content: bytes) -> bool:
        """Whether planlock wrote this."""
        return text_digest(content) in (self.files.get(name), self.writing.get(name))


def is_pointer(content: bytes) -> bool:
    return content.startswith(LFS_POINTER)


def basis(history: History, run: Run) -> str:
    names = [run.plan, *tally(history, run.plan, run).sharing]
    return digest(sorted(record.hash for name in names for record in history.by_plan[name]))[:16]


@dataclass(frozen=True)
class ReportFolder:
    path: Path

    @classmethod
    def of(cls, workspace: Workspace, run: Run) -> Self:
        return cls(workspace.repository.root / "reports" / run.plan / as_segment(run.value))

    def manifest(self) -> Manifest:
        with contextlib.suppress(OSError, ValidationError):
            return Manifest.model_validate_json((self.path / MANIFEST).read_bytes())
        return Manifest()

    def read(self, name: str) -> bytes | None:
        inside = (self.path / name).resolve().is_relative_to(self.path.resolve())  # a manifest can come from anyone
        return (self.path / name).read_bytes() if inside and (self.path / name).is_file() else None

    def write(self, files: Mapping[str, bytes], manifest: Manifest, *, force: bool) -> list[Path]:
        """Takes files that are all rendered already, so that a failure in rendering leaves the earlier ones whole."""
        earlier = self.manifest()
        names = {*files, *earlier.files, *earlier.writing}
        present = {name: content for name in sorted(names) if (content := self.read(name)) is not None}
        own = {name: text_digest(content) for name, content in present.items() if earlier.has(name, content)}
        hashes = {name: text_digest(files[name]) for name in sorted(files)}
        stale = [name for name in files if name not in present or text_digest(present[name]) != hashes[name]]
        foreign = [name for name in stale if name in present and name not in own and not is_pointer(present[name])]
        if foreign and not force:
            raise UsageError(
                f"{listing(shown(self.path / name) for name in foreign)} was edited by hand, or is not planlock's, so "
                "nothing was written. Copy it elsewhere, and then replace it with --force."
            )
        if stale:
            self._note(earlier.model_copy(update={"files": own, "writing": hashes, "drawn": ""}))
        for name in stale:
            write_whole(self.path / name, files[name])
        for name in own.keys() - files.keys():
            (self.path / name).unlink()
        self._note(manifest.model_copy(update={"release": RELEASE, "files": hashes}))
        return [self.path / name for name in files]

    def _note(self, manifest: Manifest) -> None:
        if manifest != self.manifest():
            write_whole(self.path / MANIFEST, manifest.model_dump_json(indent=1).encode() + b"\n")
