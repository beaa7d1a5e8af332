"""Every refusal that planlock makes. Each message names the cause and the next step."""

import importlib
from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any


class PlanlockError(Exception):
    """A refusal. The command line prints it and exits with 2."""


class UsageError(PlanlockError):
    """The request does not fit the study's state or its own arguments."""


class PlanError(PlanlockError):
    """The plan is not valid."""


class DataError(PlanlockError):
    """The data cannot be read as the plan declares them."""


class NoDataError(DataError):
    """The data are not at hand."""


class CodeError(PlanlockError):
    """A user's own code failed."""


class RepositoryError(PlanlockError):
    """Git, or the record in it, is in the way."""


class MissingExtraError(PlanlockError):
    """An optional part is not installed."""


def optional(module: str, extra: str, purpose: str) -> Any:
    """Import a module that one of planlock's extras brings."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        package = module.partition(".")[0].replace("_", "-")
        raise MissingExtraError(
            f"{purpose} needs planlock[{extra}], which is not installed. Install it with: pip install {package}"
        ) from error


def listing(items: Iterable[object], most: int = 8) -> str:
    """Items separated by commas, cut short where there are many."""
    names = [str(item) for item in items]
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + rest


def series(items: Iterable[str]) -> str:
    """a, b and c."""
    *first, last = [*items] or [""]
    return f"{', '.join(first)} and {last}" if first else last


def counted(number: int, noun: str) -> str:
    ending = "" if number == 1 else "s"
    return f"{number:,} {noun}{ending}"


def suggestion(given: str, choices: Iterable[str]) -> str:
    """The nearest choice as a question, or else the choices."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if near := get_close_matches(given.casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[near[0]]}'?"
    return f"Choose from: {listing(by_folded.values(), 40)}." if by_folded else "There is none to choose from."
