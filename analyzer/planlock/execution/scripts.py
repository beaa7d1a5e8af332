"""Runs a locked script on a table, among copies of its code, and keeps its log from view until a record exists."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from planlock.core.errors import CodeError
from planlock.core.results import SCRIPT_FAILED
from planlock.execution.processes import execute
from planlock.methods.script import Call, Script
from planlock.stats.sample import Undefined

MOST_WRITTEN = 100_000_000  # bytes, of its log and of its table
KEPT_LOG, KEPT_VERSIONS, VERSION_SECONDS = 100_000, 2000, 20


@dataclass
class Scripts:
    """Equal calls are made once."""

    folder: Path  # of the plan
    versions: dict[str, str] = field(default_factory=dict)
    logs: list[bytes] = field(default_factory=list)  # the end of each call's
    _answers: dict[tuple[object, ...], bytes | Undefined] = field(default_factory=dict)

    def require(self, script: Script) -> None:
        for file in script.code:
            if not (self.folder / file).is_file():
                raise CodeError(
                    f"{file} is part of the plan's code, and is not there (relative to the plan). Restore it."
                )
        if not (script.runs_own_program or shutil.which(script.command[0])):
            raise CodeError(f"{script.command[0]} runs the plan's script, and is not installed here. Nothing was run.")

    def __call__(self, script: Script, call: Call) -> bytes:
        """The table that it wrote. Raises Undefined where it failed."""
        if (key := (script.command, script.code, script.timeout, call)) not in self._answers:
            try:
                self._answers[key] = self._run(script, call)
            except Undefined as why:
                self._answers[key] = why
        if isinstance(answer := self._answers[key], Undefined):
            raise answer
        return answer

    def _run(self, script: Script, call: Call) -> bytes:
        variables = {"PLANLOCK_SEED": str(call.seed), "PLANLOCK_LEVEL": f"{call.level:.15g}"}
        environment = os.environ | variables | {"PLANLOCK_OUTCOME": call.outcome}
        with _scratch() as (root, log):
            work, source, target = root / "code", root / "rows.csv", root / "results.csv"
            for file in script.code:
                (work / file).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(self.folder / file, work / file)
            source.write_bytes(call.table)

            def flooding() -> str | None:
                written = max(os.fstat(log.fileno()).st_size, target.stat().st_size if target.exists() else 0)
                return f"it wrote more than {MOST_WRITTEN // 10**6} MB" if written > MOST_WRITTEN else None

            program = str(work / script.command[0]) if script.runs_own_program else script.command[0]
            command = [program, *script.command[1:], str(source), str(target)]
            _, problem = execute(command, work, log, script.timeout, environment=environment, reason_to_stop=flooding)
            problem = problem or flooding()
            log.seek(max(0, os.fstat(log.fileno()).st_size - KEPT_LOG))
            self.logs.append(log.read(KEPT_LOG))
            self._note_versions(script, work / "versions.txt")
            if problem or not target.is_file():
                raise Undefined(f"{SCRIPT_FAILED}: {problem or 'it wrote no table'}")
            return target.read_bytes()

    def _note_versions(self, script: Script, written: Path) -> None:
        program = Path(script.command[0]).name
        if not (script.runs_own_program or f"{program}:" in self.versions):
            with _scratch() as (root, log):
                ended = execute([script.command[0], "--version"], root, log, VERSION_SECONDS)
                log.seek(0)
                lines = log.read(KEPT_VERSIONS).decode(errors="replace").splitlines()[1:]  # after the command itself
            self.versions[f"{program}:"] = lines[0].strip() if lines and not ended.problem else "an unknown version"
        if written.is_file():
            with written.open(encoding="utf-8", errors="replace") as file:
                lines = file.read(KEPT_VERSIONS).splitlines()
            self.versions[f"for {script.code[0]}:"] = ", ".join(filter(None, map(str.strip, lines)))


@contextmanager
def _scratch() -> Iterator[tuple[Path, IO[bytes]]]:
    """A private folder, and a log that has no name by which it could be read."""
    with (
        tempfile.TemporaryDirectory(prefix="planlock-", ignore_cleanup_errors=True) as root,
        tempfile.TemporaryFile(buffering=0) as log,
    ):
        yield Path(root), log
