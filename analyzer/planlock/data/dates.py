"""Dates and times as people type them. A time that names its zone becomes UTC; one that names none stays as typed."""

import contextlib
import re
from collections.abc import Iterable
from datetime import UTC, datetime

from dateutil import parser

DAY_AND_MONTH = re.compile(r"(\d{1,2})([/.-]) ?(\d{1,2})\2 ?\d{2,4}\b")


class AmbiguousDate(Exception):
    def __init__(self, text: str) -> None:
        self.text = text


def _day_first(texts: Iterable[str]) -> bool:
    """Dots mean day first wherever they are used; otherwise some day must be past the 12th."""
    orders, doubtful = set(), None
    for text in texts:
        if parts := DAY_AND_MONTH.match(text):
            first, second = int(parts[1]), int(parts[3])
            if max(first, second) > 12 or parts[2] == ".":
                orders.add(second <= 12)
            elif first != second:
                doubtful = doubtful or text
    if doubtful and len(orders) != 1:
        raise AmbiguousDate(doubtful)
    return True in orders


def _parse(text: str, pattern: str | None, day_first: bool) -> datetime | None:
    if pattern:
        with contextlib.suppress(ValueError):
            return datetime.strptime(text, pattern)
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(text)  # how a workbook or Parquet gives its dates, whatever `format` says
    if pattern or re.fullmatch(r"[-+\d.,]*", text) and not DAY_AND_MONTH.match(text):  # noqa: RUF021
        return None
    with contextlib.suppress(ValueError, OverflowError):
        # What the text leaves out would come from the default, so two defaults must agree.
        first = day_first and bool(DAY_AND_MONTH.match(text))
        one, other = (parser.parse(text, default=datetime(2000 + n, n, n), dayfirst=first) for n in (1, 3))
        return one if one == other else None
    return None


def parse_dates(texts: list[str], pattern: str | None) -> tuple[list[datetime | None], bool]:
    """The times, and whether any of them named a zone."""
    day_first = not pattern and _day_first(texts)
    times = [_parse(text, pattern, day_first) for text in texts]
    zoned = any(time and time.tzinfo for time in times)
    return [time.astimezone(UTC).replace(tzinfo=None) if time and time.tzinfo else time for time in times], zoned
