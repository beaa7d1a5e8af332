"""The numbers in a text, each known only to the digits printed."""

import bisect
import math
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from planlock.core.results import passes
from planlock.stats.sample import Array

DIGITS = r"(?:(?:\d{1,3}(?:,\d{3}){1,6}(?!\d)|\d{1,20})(?:\.\d{1,20})?|\.\d{1,20})(?:[eE][-+]?\d{1,3})?"
NUMBER = rf"(?<![\w.])-?{DIGITS}(?!\w|\.\d)"
SAME = str.maketrans(
    {
        **dict.fromkeys("−‐‑‒﹣－", "-"),  # noqa: RUF001
        **dict.fromkeys("\t\xa0\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a\u202f\u205f", " "),
        **dict.fromkeys("\u200b\u2060\xad\ufffe\x02", ""),
        **dict(zip("≤⩽≥⩾≈＝＜＞𝑝𝑡𝐹𝑧𝑟𝑑𝜒", "<<>>==<>ptFzrdχ", strict=True)),  # noqa: RUF001
        **dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻₀₁₂₃₄₅₆₇₈₉", "0123456789-0123456789", strict=True)),
    }
)
SPELLINGS = [
    (re.compile("  +"), " "),
    (re.compile(r"(?<=\d) ?[×x·⋅*] ?10\^?\(?[-–] ?(\d{1,3})\)?"), r"e-\1"),
    (re.compile(r"(?<=[<=] )10\^?[-–](\d{1,3})\b"), r"1e-\1"),
    (re.compile(r"(?<=\d)·(?=\d)"), "."),  # as the Lancet prints a point
    (re.compile(r"(?<![\d%])(?<![\d%] )–(?=[\d.])|(?<=[–,] )–(?=[\d.])"), "-"),  # a dash that is no range is a minus
    (re.compile(r"(?<=[=\[(,] -) (?=[\d.])|(?<=[\[(]-) (?=[\d.])"), ""),
]
WITH_COMMAS = re.compile(r"\b[pP] ?[=<] ?0?,\d")
DECIMAL_COMMA = re.compile(r"(?P<degrees>\bF ?\(\d+,\d+\))|(?<=[\d =<]),(?=\d)")


def normalised(text: str) -> str:
    """With one spelling for each sign. Its line ends stay."""
    text = text.translate(SAME)
    if WITH_COMMAS.search(text):
        text = DECIMAL_COMMA.sub(lambda found: found["degrees"] or ".", text)
    for spelling, usual in SPELLINGS:
        text = spelling.sub(usual, text)
    return text


class Printed(NamedTuple):
    text: str
    value: float
    reach: float  # half of its last digit

    @classmethod
    def of(cls, text: str) -> "Printed":
        digits = text.replace(",", "").lower().replace("∞", "inf")
        if math.isinf(value := float(digits)):
            return cls(text, math.copysign(1e308, value), 1e300)
        mantissa, _, exponent = digits.partition("e")
        last_digit = 10.0 ** min(300, int(exponent or 0) - len(mantissa.partition(".")[2]))
        return cls(text, value, last_digit / 2 + 1e-9 * last_digit + 1e-14 * abs(value))

    @property
    def whole(self) -> bool:
        return self.text.replace(",", "").lstrip("-").isdigit()

    @property
    def unsigned(self) -> "Printed":
        return self._replace(value=abs(self.value))

    def shows(self, value: float | None) -> bool:
        """As it is, or as a percentage."""
        return value is not None and min(abs(value - self.value), abs(100 * value - self.value)) <= self.reach

    def agrees(self, other: "Printed") -> bool:
        """Whether both could be one number, rounded."""
        return abs(self.value - other.value) <= max(self.reach, other.reach)

    def relates(self, relation: str, p: float) -> bool:
        """Whether "p = this", "p < this" or "p > this" is true."""
        if relation == "=":
            return abs(p - self.value) <= self.reach
        return passes(p, self.value) if relation == "<" else p >= self.value


def numbers_in(line: str) -> Iterator[Printed]:
    return (Printed.of(text) for text in re.findall(NUMBER, line))


class Index:
    """Values, to be found by how they print."""

    def __init__(self, values: Iterable[float]) -> None:
        listed = np.fromiter(values, dtype=float)
        self._order = np.argsort(listed)
        self._sorted = listed[self._order].tolist()

    def at(self, printed: Printed) -> Array:
        """Where the values stand that round to it."""
        start = bisect.bisect_left(self._sorted, printed.value - printed.reach)
        return self._order[start : bisect.bisect_right(self._sorted, printed.value + printed.reach)]

    def places(self, printed: Printed) -> list[int]:
        """The same, and where those stand of which it is the percentage."""
        share = printed._replace(value=printed.value / 100, reach=printed.reach / 100)
        return [*self.at(printed).tolist(), *self.at(share).tolist()]

    def holds(self, printed: Printed) -> bool:
        return bool(self.places(printed))
