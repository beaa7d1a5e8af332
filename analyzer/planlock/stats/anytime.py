"""A confidence sequence for an estimate that is asymptotically normal (Waudby-Smith et al. 2024, Theorem 2.2)."""

import math
from dataclasses import dataclass
from typing import Self

LEAST_MONITORED = 100  # units, under which the normal approximation is not trusted


@dataclass(frozen=True)
class Mixture:
    """Robbins's (1970) normal mixture. `ratio` is its variance over that of the estimate."""

    ratio: float

    @classmethod
    def at(cls, units: int, horizon: int, missed: float) -> Self:
        """Tuned to give its narrowest interval at the horizon."""
        tuning = -2 * math.log(missed) + math.log(1 - 2 * math.log(missed))
        return cls(tuning * units / horizon)

    def p(self, z: float) -> float:
        """Two-sided."""
        return min(1.0, math.sqrt(1 + self.ratio) * math.exp(-z * z * self.ratio / (2 * (1 + self.ratio))))

    def reach(self, missed: float) -> float:
        """Half of the interval's width, in standard errors."""
        return math.sqrt((1 + self.ratio) / self.ratio * (math.log1p(self.ratio) - 2 * math.log(missed)))
