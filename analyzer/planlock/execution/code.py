"""A user's own code: its hashes, and the one place where it is loaded."""

import sys
import traceback
import types
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from planlock.core.digest import text_digest
from planlock.core.errors import CodeError
from planlock.plan.schema import Plan


def hashes(folder: Path, files: Iterable[str]) -> dict[str, str | None]:
    """The hash of each file; None for one that is not there."""
    return {file: text_digest((folder / file).read_bytes()) if (folder / file).is_file() else None for file in files}


def functions(plan: Plan, folder: Path) -> dict[str, Callable[..., Any]]:
    return {reference: _function(folder, *reference.rsplit(":", 1)) for reference in plan.code_references()}


def _function(folder: Path, file: str, name: str) -> Callable[..., float]:
    path = folder / file
    if not path.is_file():
        raise CodeError(f"{file} holds the plan's statistic, and is not there (relative to the plan). Restore it.")
    module = types.ModuleType(f"planlock_user_{path.stem}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    sys.path.insert(0, str(path.parent))  # as when it is run as a script
    try:
        exec(compile(path.read_bytes(), str(path), "exec"), module.__dict__)
    except (Exception, SystemExit) as error:
        raise _failure(file, path, error) from error
    finally:
        sys.path.remove(str(path.parent))
    if not callable(function := getattr(module, name, None)):
        raise CodeError(f"{file} has no function called {name}. Add it, or correct the plan's statistic.")

    def guarded(*columns: Any) -> float:
        try:
            value = function(*columns)
        except (Exception, SystemExit) as error:
            raise _failure(file, path, error) from error
        try:
            return float(value)
        except (TypeError, ValueError):
            raise CodeError(f"{file}: {name} must return one number, and returned a {type(value).__name__}.") from None

    return guarded


def _failure(file: str, path: Path, error: BaseException) -> CodeError:
    frames = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
    line = frames[-1] if frames else getattr(error, "lineno", None)
    place = f"{file}, line {line}" if line else file
    return CodeError(f"{place}: {type(error).__name__}: {error}. Nothing was recorded.")
