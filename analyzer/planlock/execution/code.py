"""A user's own code: its hashes, and the one place where it is loaded."""

import importlib.util
import sys
import traceback
import types
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from planlock.core.digest import text_digest
from planlock.core.errors import CodeError, listing
from planlock.methods.capabilities import External
from planlock.plan.schema import Plan

if TYPE_CHECKING:
    from planlock.execution.scripts import Scripts


def hashes(folder: Path, files: Iterable[str]) -> dict[str, str | None]:
    """The hash of each file; None for one that is not there."""
    return {file: text_digest((folder / file).read_bytes()) if (folder / file).is_file() else None for file in files}


@dataclass(frozen=True)
class Loaded:
    """What a plan's tests call, by its reference."""

    functions: Mapping[str, Callable[..., Any]]
    scripts: "Scripts | None" = None

    @property
    def versions(self) -> dict[str, str]:
        return self.scripts.versions if self.scripts else {}

    @property
    def log(self) -> bytes:
        return b"\n".join(self.scripts.logs) if self.scripts else b""


def load(plan: Plan, folder: Path) -> Loaded:
    """Refuses before anything is computed, where a file or a program is missing."""
    if not (tests := plan.coded_tests()):
        return Loaded({})
    from planlock.execution.scripts import Scripts
    from planlock.methods.script import Script

    scripts, functions = Scripts(folder), dict[str, Callable[..., Any]]()
    for reference, test in tests:
        if isinstance(test, Script):
            scripts.require(test)
            functions[reference] = scripts
        elif reference not in functions:
            _forget([folder / file for file in test.code_files()])
            functions[reference] = _function(folder, *reference.rsplit(":", 1))
    return Loaded(functions, scripts)


def require_listed_imports(plan: Plan, folder: Path) -> None:
    for _, test in plan.coded_tests():
        if not isinstance(test, External):
            from planlock.execution.imports import unlisted

            file, *listed = test.code_files()
            if helpers := unlisted(folder, file, listed):
                raise CodeError(
                    f"{file} imports {listing(helpers)}, which the lock would not cover. Add "
                    f"code: [{', '.join([*listed, *helpers])}] to the test."
                )


def _forget(paths: Sequence[Path]) -> None:
    """A helper must run as it is now, and not as Python kept it."""
    files = {str(path) for path in paths}
    for name in [
        name for name, module in sys.modules.copy().items() if getattr(module, "__dict__", {}).get("__file__") in files
    ]:
        del sys.modules[name]
    for path in (path for path in paths if path.suffix == ".py"):
        Path(importlib.util.cache_from_source(str(path))).unlink(missing_ok=True)
    importlib.invalidate_caches()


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
