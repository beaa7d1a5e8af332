"""A report's folder, and the manifest that tells planlock's files from those that someone edited."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from pydantic import ValidationError

from planlock.data.paths import as_segment
from planlock.errors import UsageError, listing
from planlock.history.chain import History
from planlock.history.counting import tally
from planlock.ledger.store import write_whole
from planlock.model.deviations import Frozen
from planlock.model.digest import digest, text_digest
from planlock.model.records import Run
from planlock.model.release import RELEASE
from planlock.study.workspace import Workspace, shown

MANIFEST = ".rendered"


class Manifest(Frozen):
    release: str = RELEASE
    basis: str = ""  # the records that the text came from
    drawn: str = ""  # the run that the figures came from
    with_data: bool = False
    formats: tuple[str, ...] = ()
    files: dict[str, str] = {}


def basis(history: History, run: Run) -> str:
    names = [run.plan, *tally(history, run.plan, run).sharing]
    return digest(sorted(record.hash for name in names for record in history.by_plan[name]))[:16]


@dataclass(frozen=True)
class ReportFolder:
    path: Path

    @classmethod
    def of(cls, space: Workspace, run: Run) -> Self:
        return cls(space.repository.root / "reports" / run.plan / as_segment(run.value))

    def manifest(self) -> Manifest:
        with contextlib.suppress(OSError, ValidationError):
            return Manifest.model_validate_json((self.path / MANIFEST).read_bytes())
        return Manifest()

    def read(self, name: str) -> bytes | None:
        inside = (self.path / name).resolve().is_relative_to(self.path.resolve())  # a manifest can come from anyone
        return (self.path / name).read_bytes() if inside and (self.path / name).is_file() else None

    def write(self, files: Mapping[str, bytes], manifest: Manifest, *, force: bool) -> list[Path]:
        """Takes files that are all rendered already, so that a failure in rendering leaves the earlier ones whole."""
        earlier, hashes = self.manifest().files, {name: text_digest(content) for name, content in files.items()}
        now = {name: text_digest(content) for name in {*files, *earlier} if (content := self.read(name)) is not None}
        edited = [
            name
            for name in files
            if now.get(name) not in (None, earlier.get(name), hashes[name]) and not name.startswith("figures/")
        ]
        if edited and not force:
            raise UsageError(
                f"{listing(shown(self.path / name) for name in edited)} was edited by hand, so nothing was written. "
                "Copy your edits elsewhere, and then replace it with --force."
            )
        for name, content in files.items():
            if now.get(name) != hashes[name]:
                write_whole(self.path / name, content)
        for name in earlier.keys() - files.keys():
            if now.get(name) == earlier[name]:
                (self.path / name).unlink()
        listed = manifest.model_copy(update={"files": dict(sorted(hashes.items()))})
        if listed != self.manifest():
            write_whole(self.path / MANIFEST, listed.model_dump_json(indent=1).encode() + b"\n")
        return [self.path / name for name in files]
