"""What a plan asks of a comparison: its alternative, its null, and the level of its interval."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from planlock.core.fields import Alternative
from planlock.core.quantities import Quantity
from planlock.core.results import Estimate

DEFAULT_DRAWS = 9999
Interval = Callable[[float], Sequence[float]]  # from a level to its two ends


class Tails(NamedTuple):
    """The p-values of the two one-sided alternatives."""

    less: Any
    greater: Any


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
    draws: int = DEFAULT_DRAWS
    function: Callable[..., Any] | None = None  # the user's own statistic
    intervals: bool = True  # False where only verdicts are wanted, as in a simulation
    advance: Callable[[float], None] = _ignore  # is given each share of a comparison that is done

    @property
    def one_sided(self) -> bool:
        return self.alternative in ("greater", "less")

    @property
    def stream(self) -> str:
        """The seed and the draws; empty while they are the defaults."""
        return "" if (self.seed, self.draws) == (0, DEFAULT_DRAWS) else f"{self.seed} {self.draws}"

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

    def estimate(
        self, quantity: Quantity, value: float, interval: Interval | None, se: float | None = None
    ) -> Estimate:
        """The estimate with its interval at the planned level."""
        ends = interval(self.level) if interval and self.intervals else None
        return self.between(quantity, value, ends, se)

    def between(
        self, quantity: Quantity, value: float, ends: Sequence[float] | None, se: float | None = None
    ) -> Estimate:
        """The estimate with an interval that is known already."""
        ci = None
        if ends is not None and not (math.isnan(ends[0]) or math.isnan(ends[1])):
            ci = finite(ends[0]), finite(ends[1])
        return Estimate(name=quantity.name, value=finite(value), ci=ci, level=self.level, se=finite(se))

    def bound(self, interval: Callable[[float], Any]) -> Any:
        """The one-sided confidence bound, where the question is one-sided."""
        if not (self.one_sided and self.intervals and self.level > 0.5):
            return None
        return interval(2 * self.level - 1)[self.alternative == "less"]
