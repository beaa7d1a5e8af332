"""What every command shares: refusals without a traceback, JSON or text, progress, and the exit status."""

import contextlib
import json
import sys
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, TypeVar

import typer

from planlock.cli.output import REFUSED, printing, warn, write
from planlock.core.errors import PlanlockError

if TYPE_CHECKING:
    from pydantic import BaseModel

    from planlock.history.checks import Verification
    from planlock.study.facade import PathLike, Study

UNEXPLAINED = 3
FAILED = 4
UNVERIFIABLE = 5
GATE_CLOSED = 6
INTERRUPTED = 130
PATIENCE = 2.0  # seconds before a progress bar appears
Answer = TypeVar("Answer")
Printable = TypeVar("Printable", bound="BaseModel")


@contextlib.contextmanager
def _progress() -> Iterator[Callable[[str, float, float], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), transient=True)
    started = time.monotonic()
    task = bar.add_task("")

    def update(what: str, done: float, total: float) -> None:
        bar.update(task, description=what, completed=done, total=total)
        if time.monotonic() - started > PATIENCE:
            bar.start()

    try:
        yield update
    finally:
        if bar.live.is_started:
            bar.stop()


def call(plan: "PathLike | None", as_json: bool, verb: Callable[["Study"], Answer]) -> Answer:
    """Calls the verb on the study. Whatever a user's code prints goes to standard error."""
    from planlock.study.facade import Study

    try:
        with _progress() as progress, contextlib.redirect_stdout(sys.stderr):
            return verb(Study(plan, warn=warn, progress=progress))
    except (PlanlockError, OSError, UnicodeEncodeError) as error:
        message = _refusal(error)
        print(f"Error: {message}", file=sys.stderr)
        if as_json:
            with printing():
                write(json.dumps({"error": message}))
        raise typer.Exit(REFUSED) from None
    except KeyboardInterrupt:
        print("Interrupted. Whatever was recorded is safe; run the command again to go on.", file=sys.stderr)
        raise typer.Exit(INTERRUPTED) from None


def _refusal(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"{error.filename or 'A file'} cannot be used: {error.strerror or error}."
    if isinstance(error, UnicodeEncodeError):
        encoding = sys.getfilesystemencoding()
        return f"This locale ({encoding}) cannot hold a name or a text. Set PYTHONUTF8=1, and try again."
    return str(error)


def finish(answer: Printable, as_json: bool, view: Callable[[Printable], None], status: int = 0) -> None:
    """Prints the answer, as JSON or through its view, and exits with this status."""
    with printing():
        if as_json:
            write(answer.model_dump_json())
        else:
            view(answer)
    raise typer.Exit(status)


def verify_status(verification: "Verification") -> int:
    outcomes = {check.status for check in verification.checks}
    if "failed" in outcomes:
        return FAILED
    if verification.unexplained:
        return UNEXPLAINED
    return UNVERIFIABLE if "unverifiable" in outcomes else 0
