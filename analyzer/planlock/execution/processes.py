"""Runs one command without a shell, within its time, and leaves no process of it behind when it is cut short."""

import contextlib
import shutil
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import IO, NamedTuple

import psutil


class Ended(NamedTuple):
    status: int | None  # where it gave one
    problem: str | None


def execute(
    command: Sequence[str],
    folder: Path,
    log: IO[bytes],
    timeout: float | None,
    *,
    environment: Mapping[str, str] | None = None,
    started: Callable[[int], object] = lambda pid: None,
    reason_to_stop: Callable[[], str | None] = lambda: None,
) -> Ended:
    log.write(f"$ {subprocess.list2cmdline(command)}\n".encode())
    try:
        process = subprocess.Popen(
            [_located(command[0], folder), *command[1:]],
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    except OSError as error:
        return Ended(None, f"it could not start ({error.strerror})")
    waiter = threading.Thread(target=process.wait)  # wakes at once, where polling would lag
    begun = time.monotonic()
    waiter.start()
    try:
        started(process.pid)
        while waiter.is_alive():
            if timeout is not None and time.monotonic() - begun > timeout:
                return Ended(None, f"it passed the time limit of {timeout:g} s")
            if problem := reason_to_stop():
                return Ended(None, problem)
            waiter.join(0.1)
    finally:
        if process.returncode is None:
            kill(process.pid)
        waiter.join()
    return Ended(process.returncode, f"it exited with {process.returncode}" if process.returncode else None)


def _located(program: str, folder: Path) -> str:
    """Windows would look beside Python's own program first, and never in the command's folder."""
    if Path(program).name != program:
        return str(folder / program)
    return shutil.which(program) or program


def kill(pid: int) -> None:
    """With all that it started."""
    with contextlib.suppress(psutil.Error):
        parent = psutil.Process(pid)
        for process in [parent, *parent.children(recursive=True)]:
            with contextlib.suppress(psutil.Error):
                process.kill()
