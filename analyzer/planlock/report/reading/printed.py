"""The numbers in a line of text, each known only to the digits printed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

import numpy as np

NUMBER = r"(?<![\w.])−?(?:(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?|\.\d+)(?:e[−+]?\d{1,3})?(?!\w|\.\d)"
INTERVAL = re.compile(rf"\[({NUMBER}|−∞)%?, ({NUMBER}|∞)%?\]")
STATISTIC = re.compile(rf"(?<!\w)(?:t|F|z|q|H|U|V|χ2)(?:\(([^()]*)\))? = ({NUMBER})")
P_VALUE = re.compile(rf"(?<!\w)p ([=<>]) ({NUMBER})")


@dataclass(frozen=True)
class Printed:
    text: str
    value: float
    reach: float  # half of its last digit

    @classmethod
    def of(cls, text: str) -> Self:
        number = Decimal(text.replace("−", "-").replace(",", ""))
        last_digit = 10.0 ** min(300, int(number.as_tuple().exponent))
        return cls(text, float(number), last_digit / 2 + 1e-9 * last_digit + 1e-14 * abs(float(number)))

    @property
    def whole(self) -> bool:
        return self.text.replace(",", "").isdigit()

    def shows(self, value: float | None) -> bool:
        """As it is, or as a percentage."""
        return value is not None and min(abs(value - self.value), abs(100 * value - self.value)) <= self.reach


def numbers_in(line: str) -> Iterator[Printed]:
    return (Printed.of(text) for text in re.findall(NUMBER, line))


class Index:
    """Values, to be found by how they print."""

    def __init__(self, values: Iterable[float]) -> None:
        listed = np.fromiter(values, dtype=float)
        self._order = np.argsort(listed)
        self._sorted = listed[self._order]

    def places(self, printed: Printed) -> list[int]:
        """Where the values stand that it can show."""
        ends = np.array([printed.value - printed.reach, printed.value + printed.reach])
        spans = np.searchsorted(self._sorted, [ends, ends / 100]).tolist()
        return [place for start, stop in spans for place in self._order[start:stop].tolist()]

    def holds(self, printed: Printed) -> bool:
        ends = np.array([printed.value - printed.reach, printed.value + printed.reach])
        return bool(np.diff(np.searchsorted(self._sorted, [ends, ends / 100])).any())
