"""One job of `collect`, as a worker runs it. Workers share the file system, and write no records."""

import contextlib
import json
import shutil
import socket
from dataclasses import dataclass
from pathlib import Path

import psutil

from planlock.core.records import Attempt
from planlock.execution.outputs import output_hash
from planlock.execution.processes import Ended, execute, kill


@dataclass(frozen=True)
class Job:
    path: str  # of its output, relative to the plan
    command: tuple[str, ...]
    folder: Path
    log: Path
    stop: Path  # exists once the client wants every job to end
    timeout: float | None

    @property
    def marker(self) -> Path:
        """The file that names the job's process while it runs."""
        return self.log.with_suffix(".running")

    def clear(self) -> bool:
        """Ends what an earlier attempt left running, and moves its output aside. True if one was cut short."""
        with contextlib.suppress(OSError, ValueError, psutil.Error):
            host, pid, born = json.loads(self.marker.read_text())
            if host == socket.gethostname() and abs(psutil.Process(pid).create_time() - born) < 2:
                kill(pid)
                psutil.Process(pid).wait(1)  # Windows cannot move a file that it still holds
        output = self.folder / self.path
        if output.exists():
            aside = self.log.with_suffix(".partial")
            shutil.rmtree(aside, ignore_errors=True)
            aside.unlink(missing_ok=True)
            shutil.move(output, aside)
        cut_short = self.marker.exists()
        self.marker.unlink(missing_ok=True)
        return cut_short

    def run(self) -> list[Attempt]:
        """Its attempt, after a lost one if a cluster has handed the job on from a worker that died."""
        attempts = []
        cut_short = self.clear()
        if cut_short:
            attempts.append(Attempt(path=self.path, status=None, problem="its worker was lost"))
        output = self.folder / self.path
        output.parent.mkdir(parents=True, exist_ok=True)
        status, problem = self._execute()
        written = None if problem else output_hash(output)
        if not written:
            problem = problem or "it wrote no file"
            self.clear()
        self.marker.unlink(missing_ok=True)
        attempts.append(Attempt(path=self.path, status=status, problem=problem, output=written))
        return attempts

    def _execute(self) -> Ended:
        def mark(pid: int) -> None:
            with contextlib.suppress(psutil.Error):  # it has ended already
                self.marker.write_text(json.dumps([socket.gethostname(), pid, psutil.Process(pid).create_time()]))

        def interrupted() -> str | None:
            return "it was interrupted" if self.stop.exists() else None

        with self.log.open("ab", buffering=0) as log:
            return execute(self.command, self.folder, log, self.timeout, started=mark, reason_to_stop=interrupted)
