"""Dates and times as people type them. A time that names its zone becomes UTC; one that names none stays as typed."""

import contextlib
import re
from collections.abc import Iterable
from datetime import UTC, datetime

from dateutil import parser

DAY_AND_MONTH = re.compile(r"(\d{1,2})([/.-]) ?(\d{1,2})\2 ?\d{2,4}\b")
NAME = r"(?<=[\d ])(?!OCT|SAT|SEPT)(?P<name>Z|[A-Z]{2,4}T|UTC|MSK)"
ZONE = re.compile(NAME + r"(?P<offset> ?[-+]\d{1,2}(?::?\d\d)?)?(?: \([^()]*\))?(?!\w)")
# The names that mean one offset. CST, IST, BST and their like do not.
OFFSETS = {"Z": 0, "UTC": 0, "GMT": 0, "EST": -5, "EDT": -4, "MDT": -6, "PDT": -7, "CET": 1, "CEST": 2, "JST": 9}
UNCLEAR_YEARS = range(2040, 2069)  # `%y` would put 40 to 68 here


class AmbiguousDateError(Exception):
    def __init__(self, text: str, why: str, fix: str) -> None:
        self.text = text
        self.why = why
        self.fix = fix


def parse_dates(texts: list[str], pattern: str | None) -> tuple[list[datetime | None], bool]:
    """The times, and whether any of them named a zone."""
    day_first = not pattern and _day_first(texts)
    times = [_parse(text, pattern, day_first) for text in texts]
    zoned = any(time and time.tzinfo for time in times)
    return [time.astimezone(UTC).replace(tzinfo=None) if time and time.tzinfo else time for time in times], zoned


def _day_first(texts: Iterable[str]) -> bool:
    """Whether the day comes before the month. Dots mean that it does; otherwise some day must be past the 12th."""
    orders = set()
    doubtful = None
    for text in texts:
        if parts := DAY_AND_MONTH.match(text):
            first = int(parts[1])
            second = int(parts[3])
            if max(first, second) > 12 or parts[2] == ".":
                orders.add(second <= 12)
            elif first != second:
                doubtful = doubtful or text
    if doubtful and len(orders) != 1:
        fix = "Give the column a `format`: '%d/%m/%Y' for day first, or '%m/%d/%Y'"
        raise AmbiguousDateError(doubtful, "its day and month could be swapped", fix)
    return True in orders


def _parse(text: str, pattern: str | None, day_first: bool) -> datetime | None:
    if pattern and (time := _by_pattern(text, pattern)):
        return time
    with contextlib.suppress(ValueError):
        return datetime.fromisoformat(text)  # how a workbook or Parquet gives its dates, whatever `format` says
    numeric = DAY_AND_MONTH.match(text)
    if pattern or (re.fullmatch(r"[-+\d.,]*", text) and not numeric):
        return None
    with contextlib.suppress(ValueError, OverflowError):
        # What the text leaves out would come from the default, so two defaults must agree.
        first, second = (
            parser.parse(_with_offset(text), default=datetime(2000 + n, n, n), dayfirst=day_first and bool(numeric))
            for n in (1, 3)
        )
        if first == second and f"{first.year:04}" not in text:
            fix = "Write it with four, or give the column a `format` such as '%d/%m/%y'"
            raise AmbiguousDateError(text, "its year has two digits", fix)
        return first if first == second else None
    return None


def _by_pattern(text: str, pattern: str) -> datetime | None:
    with contextlib.suppress(ValueError):
        named = "%Z" in pattern  # which Python would take only for the machine's own zone
        time = datetime.strptime(_with_offset(text) if named else text, re.sub("%Z(%z)?", "%z", pattern))
        if "%y" in pattern and time.year in UNCLEAR_YEARS:
            raise AmbiguousDateError(text, "its year could be of either century", "Write it with four digits")
        return time
    return None


def _with_offset(text: str) -> str:
    """The text with a number for its zone. dateutil would turn the sign of GMT-5, and know only the machine's names."""

    def offset(zone: re.Match[str]) -> str:
        if zone["offset"]:
            sign, hours, minutes = re.findall(r"([-+])(\d{1,2}?):?(\d\d)?$", zone["offset"])[0]
            return f"{sign}{int(hours):02}{minutes or '00'}"
        if zone["name"] not in OFFSETS:
            fix = "Write its offset in its place, such as -06:00"
            raise AmbiguousDateError(text, f"{zone['name']} is not the name of one zone everywhere", fix)
        return f"{OFFSETS[zone['name']]:+03}00"

    return ZONE.sub(offset, text, count=1)
