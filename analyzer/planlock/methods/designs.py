"""What a test declares of its design, and what it may know of its hypothesis before there are data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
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
    unit: tuple[str, ...]
    response: bool  # whether its scale is that


class Response(Enum):
    """An outcome that is neither normal nor a plain 0 or 1. Effects on it are log ratios."""

    SUCCESSES = auto()
    COUNT = auto()
    OVERDISPERSED_COUNT = auto()
    ORDERED = auto()
    TIME = auto()


@dataclass(frozen=True)
class Process:
    """How a test takes its outcome to arise. Power and rehearsals make up their data by this."""

    predictors: tuple[str, ...] = ()
    effects: tuple[tuple[str, ...], ...] = ()  # products of columns, each with the expected effect as its slope
    correlated: str | None = None  # the column with which the expected effect is a correlation
    groupings: tuple[str, ...] = ()  # columns whose rows share their errors
    runs: str | None = None  # the first of them, where each of its values meets each item that the others name
    nests: bool = False  # whether they also name a group together
    slopes: tuple[str, ...] = ()  # columns that vary within those groups
    random: str | None = None  # those effects in lme4's notation, where the plan writes them out
    states_slopes: bool = False  # even if there are none: that is a choice only where a cell has several rows
    truth: str | None = None  # the column that the outcome predicts
    occasions: tuple[str, ...] = ()  # factors in each of whose cells a group has at most one row
    mediated: tuple[str, str] | None = None  # a treatment, and the column through which it acts
    response: Response | None = None
    extent: str | None = None  # the column of a count's exposure or trials, or a ratio's denominator
    extents: tuple[str, ...] = ()  # further denominators
    opponent: str | None = None  # the column whose level's effect counts against the outcome
    event: str | None = None  # the column that says whether a time ended in the event

    # What the null says of the outcome, beyond its location.
    sd: float | None = None
    shares: Mapping[str, float] | None = None
    quantile: Callable[[Array], Any] | None = None
