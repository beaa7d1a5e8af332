"""Lock an analysis plan in git before the data arrive, run exactly that plan, and get results that verify."""

import importlib
from typing import TYPE_CHECKING, Any

from planlock.core.errors import (
    CodeError,
    DataError,
    MissingExtraError,
    PlanError,
    PlanlockError,
    RepositoryError,
    UsageError,
)
from planlock.core.notebook import Shown
from planlock.core.release import RELEASE

if TYPE_CHECKING:
    from planlock.core.results import Results
    from planlock.study.facade import Study, audit, demo, init, power, schema

__version__ = RELEASE
__all__ = [
    "CodeError",
    "DataError",
    "MissingExtraError",
    "PlanError",
    "PlanlockError",
    "RepositoryError",
    "Results",
    "Study",
    "UsageError",
    "audit",
    "demo",
    "init",
    "power",
    "schema",
]


def _as_on_a_terminal(answer: object) -> str:
    from planlock.cli.notebook import as_text

    return as_text(answer)


Shown.view = _as_on_a_terminal


def __getattr__(name: str) -> Any:
    """The verbs are imported on use, so that `planlock --help` answers at once."""
    if name not in __all__:
        raise AttributeError(f"module 'planlock' has no attribute '{name}'")
    return getattr(
        importlib.import_module("planlock.core.results" if name == "Results" else "planlock.study.facade"), name
    )
