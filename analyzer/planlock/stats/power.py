"""Power from the normal, t, chi-square and F distributions."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from planlock.core.fields import Alternative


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


def normal_power(assumed: Assumption, distance: float, se: float, null_se: float | None = None) -> float:
    critical = -scipy.special.ndtri(assumed.tail) * (se if null_se is None else null_se)
    return assumed.power(distance, lambda far: float(scipy.special.ndtr((far - critical) / se)))


def t_power(assumed: Assumption, effect: float, se: float, df: float) -> float:
    critical = -scipy.special.stdtrit(df, assumed.tail)

    def beyond(far: float) -> float:
        below = float(scipy.special.nctdtr(df, far / se, critical))
        return float(far > 0) if math.isnan(below) else 1 - below  # NaN only in the far tails

    return assumed.power(effect, beyond)


def chi_square_power(noncentrality: float, df: float, alpha: float) -> float:
    return 1 - float(scipy.special.chndtr(scipy.special.chdtri(df, alpha), df, noncentrality))


def f_power(noncentrality: float, df: float, error_df: float, alpha: float) -> float:
    critical = scipy.special.fdtri(df, error_df, 1 - alpha)
    return 1 - float(np.nan_to_num(scipy.special.ncfdtr(df, error_df, noncentrality, critical)))
