"""What a test declares of its design, and what it may know of its hypothesis before there are data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any

from planlock.core.fields import Alternative, ColumnType
from planlock.stats.sample import Array


class Design(Enum):
    ONE = "one sample"
    TWO = "two independent groups"
    PAIRS = "pairs"
    SEVERAL = "several groups"
    MATCHED = "several matched groups"

    @property
    def matched(self) -> bool:
        return self in (Design.PAIRS, Design.MATCHED)


@dataclass(frozen=True)
class Setting:
    """A hypothesis, as its test sees it."""

    types: Mapping[str, ColumnType]
    levels: Mapping[str, Sequence[str]]
    outcomes: tuple[str, ...]
    by: tuple[str, ...]
    design: Design
    alternative: Alternative
    null: float
    margin: tuple[float, float] | None
    clustered: bool


@dataclass(frozen=True)
class Process:
    """How a test takes its outcome to arise. Power and rehearsals make up their data by this."""

    predictors: tuple[str, ...] = ()
    effects: tuple[tuple[str, ...], ...] = ()  # products of columns, each with the expected effect as its slope
    correlated: str | None = None  # the column with which the expected effect is a correlation
    groupings: tuple[str, ...] = ()  # columns whose rows share their errors
    slopes: tuple[str, ...] = ()  # columns that vary within those groups
    truth: str | None = None  # the column that the outcome predicts

    # What the null says of the outcome, beyond its location.
    sd: float | None = None
    shares: Mapping[str, float] | None = None
    quantile: Callable[[Array], Any] | None = None
