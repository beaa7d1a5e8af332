"""One job of `collect`, as a worker runs it. Workers share the file system, and write no records."""

import contextlib
import json
import shutil
import socket
import subprocess
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from planlock.core.digest import digest, text_digest
from planlock.core.records import Attempt


def output_hash(path: Path) -> str | None:
    """Of a job's file, or of its folder where the format reads folders. None where it holds nothing."""
    if path.is_dir():
        visible = (one for one in path.rglob("[!.]*") if one.is_file())
        inside = {one.relative_to(path).as_posix(): found for one in visible if (found := output_hash(one))}
        return digest(inside) if inside else None
    return text_digest(content) if path.is_file() and (content := path.read_bytes()) else None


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
        """Names the process while it runs."""
        return self.log.with_suffix(".running")

    def clear(self) -> bool:
        """Ends what an earlier attempt left running, and moves its output aside. True if one was cut short."""
        with contextlib.suppress(OSError, ValueError, psutil.Error):
            host, pid, born = json.loads(self.marker.read_text())
            if host == socket.gethostname() and abs(psutil.Process(pid).create_time() - born) < 2:
                _kill(pid)
        if (output := self.folder / self.path).exists():
            shutil.rmtree(aside := self.log.with_suffix(".partial"), ignore_errors=True)
            aside.unlink(missing_ok=True)
            shutil.move(output, aside)
        cut_short = self.marker.exists()
        self.marker.unlink(missing_ok=True)
        return cut_short

    def run(self) -> list[Attempt]:
        """Its attempt, after a lost one if a cluster has handed the job on from a worker that died."""
        lost = [Attempt(path=self.path, status=None, problem="its worker was lost")] * self.clear()
        (output := self.folder / self.path).parent.mkdir(parents=True, exist_ok=True)
        status, problem = self._execute()
        if not (written := None if problem else output_hash(output)):
            problem = problem or "it wrote no file"
            self.clear()
        self.marker.unlink(missing_ok=True)
        return [*lost, Attempt(path=self.path, status=status, problem=problem, output=written)]

    def _execute(self) -> tuple[int | None, str | None]:
        with self.log.open("ab", buffering=0) as log:
            log.write(f"$ {subprocess.list2cmdline(self.command)}\n".encode())
            try:
                process = subprocess.Popen(
                    self.command, cwd=self.folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log
                )
            except OSError as error:
                return None, f"it could not start ({error.strerror})"
        self.marker.write_text(
            json.dumps([socket.gethostname(), process.pid, psutil.Process(process.pid).create_time()])
        )
        waiter, started = (
            threading.Thread(target=process.wait),
            time.monotonic(),
        )  # wakes at once, where polling would lag
        waiter.start()
        while waiter.is_alive():
            waiter.join(0.1)
            late = self.timeout is not None and time.monotonic() - started > self.timeout
            if waiter.is_alive() and (late or self.stop.exists()):
                _kill(process.pid)
                waiter.join()
                return None, f"it passed the time limit of {self.timeout:g} s" if late else "it was interrupted"
        return process.returncode, f"it exited with {process.returncode}" if process.returncode else None


def _kill(pid: int) -> None:
    with contextlib.suppress(psutil.Error):
        for process in [parent := psutil.Process(pid), *parent.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                process.kill()
