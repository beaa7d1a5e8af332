"""What a test is given: a sample, and the question that the plan puts to it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from planlock.core.fields import Alternative, ColumnType
from planlock.core.results import Estimate

Array = NDArray[Any]
Interval = Callable[[float], Sequence[float]]  # from a level to its two ends


class Undefined(Exception):
    """The statistic does not exist for these data. The message says why."""


class Design(Enum):
    ONE = "one sample"
    TWO = "two independent groups"
    PAIRS = "pairs"
    SEVERAL = "several groups"
    MATCHED = "several matched groups"

    @property
    def matched(self) -> bool:
        return self in (Design.PAIRS, Design.MATCHED)


class Tails(NamedTuple):
    """The p-values of the two one-sided alternatives."""

    less: Any
    greater: Any


@dataclass(slots=True)
class Group:
    """Complete rows of one group. Columns that are not numbers hold codes into `Sample.levels`."""

    y: Array
    columns: Mapping[str, Array] = field(default_factory=dict)
    unit: Array | None = None
    cluster: Array | None = None
    strata: Array | None = None


@dataclass(slots=True)
class Sample:
    """The values of one comparison. In a matched design, row i of every group is the same unit."""

    groups: Sequence[Group]
    outcome: str = "y"
    names: tuple[str, ...] = ()
    matched: bool = False
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    factors: Mapping[str, Sequence[str]] = field(default_factory=dict)  # the planned levels of `by`, or of predictors
    pair: tuple[int, int] = (0, 1)  # the groups to report, for a test that needs the others too
    term: str = ""
    shared: dict[str, Any] = field(default_factory=dict)  # a fit that the terms of one model have in common

    @property
    def ys(self) -> list[Array]:
        return [group.y for group in self.groups]

    @property
    def differences(self) -> Array:
        """The first group minus the second, pair by pair; one sample's own values."""
        return self.groups[0].y - self.groups[1].y if self.matched else self.groups[0].y

    def require(self, least: int) -> None:
        for index, group in enumerate(self.groups):
            if (size := len(group.y)) < least:
                who = f"group {self.names[index]}" if self.names and not self.matched else "the sample"
                what = "complete pairs" if self.matched else "observations"
                if not size:
                    raise Undefined(f"{who} has no {what}")
                raise Undefined(f"{who} has too few {what} ({size}, where the test needs {least})")


def finite(value: float | None) -> float | None:
    return float(value) + 0.0 if value is not None and math.isfinite(value) else None


def _ignore(share: float) -> None:
    """Stands in where nobody watches progress."""


@dataclass(frozen=True, slots=True)
class Question:
    alternative: Alternative = "two_sided"
    null: float = 0.0
    margin: tuple[float, float] | None = None
    level: float = 0.95
    alpha: float = 0.05
    family_size: int = 1
    seed: int = 0
    draws: int = 9999
    function: Callable[..., Any] | None = None  # the user's own statistic
    intervals: bool = True  # False where only verdicts are wanted, as in a simulation
    advance: Callable[[float], None] = _ignore  # told of each share of a comparison that is done

    @property
    def one_sided(self) -> bool:
        return self.alternative in ("greater", "less")

    def p(self, tails_at: Callable[[float], Tails]) -> Any:
        """The p of this alternative, from a test of any null value."""
        if self.margin:
            return np.maximum(tails_at(self.margin[0]).greater, tails_at(self.margin[1]).less)
        return self.side(tails_at(self.null))

    def side(self, tails: Tails) -> Any:
        if self.one_sided:
            return tails.greater if self.alternative == "greater" else tails.less
        return np.minimum(1.0, 2 * np.minimum(*tails))

    def tested_null(self, estimate: Any) -> Any:
        """The value that the statistic is measured from: the nearer margin, in a test of equivalence."""
        if self.margin:
            return np.where(estimate < sum(self.margin) / 2, *self.margin)
        return self.null

    def estimate(self, name: str, value: float, interval: Interval | None, se: float | None = None) -> Estimate:
        return self.quantity(name, value, interval(self.level) if interval and self.intervals else None, se)

    def quantity(self, name: str, value: float, ends: Sequence[float] | None, se: float | None = None) -> Estimate:
        known = ends is not None and not (math.isnan(ends[0]) or math.isnan(ends[1]))
        ci = (finite(ends[0]), finite(ends[1])) if known and ends is not None else None
        return Estimate(name=name, value=finite(value), ci=ci, level=self.level, se=finite(se))

    def bound(self, interval: Callable[[float], Any]) -> Any:
        """The one-sided confidence bound, where the question is one-sided."""
        if not (self.one_sided and self.intervals and self.level > 0.5):
            return None
        return interval(2 * self.level - 1)[self.alternative == "less"]


@dataclass(frozen=True)
class Setting:
    """What a test may know of its hypothesis before there are data."""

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
class NullModel:
    """What a test's null says of the outcome beyond its location, for making up data."""

    sd: float | None = None
    shares: Mapping[str, float] | None = None
    quantile: Callable[[Array], Any] | None = None


@dataclass(frozen=True)
class Assumption:
    """The state of the world that power is computed for. `n` is in each group, or pairs."""

    n: float
    alpha: float
    alternative: Alternative = "two_sided"
    effect: float | None = None
    proportions: tuple[float, ...] | None = None
    groups: int = 2
    categories: int = 2
    null: float | None = None  # in the effect's units
    margin: tuple[float, float] | None = None

    @property
    def tail(self) -> float:
        return self.alpha / 2 if self.alternative == "two_sided" else self.alpha

    def power(self, distance: float, beyond: Callable[[float], float]) -> float:
        """Power from `beyond`: the chance of passing the upper critical value when the truth lies so far above."""
        if self.margin:
            return max(0.0, beyond(distance - self.margin[0]) + beyond(self.margin[1] - distance) - 1)
        distance -= self.null or 0.0
        sides = {"greater": [distance], "less": [-distance]}.get(self.alternative, [distance, -distance])
        return min(1.0, sum(map(beyond, sides)))
