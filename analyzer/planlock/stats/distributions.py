"""Tails, critical values and noncentral intervals, on scipy.special."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import scipy

from planlock.stats.question import Interval, Tails
from planlock.stats.sample import Array
from planlock.stats.threads import in_threads

FAR = 1e4  # beyond this noncentrality the exact inversions are slow or fail, and the normal limit is as good


def normal_tails(z: Any) -> Tails:
    return Tails(scipy.special.ndtr(z), scipy.special.ndtr(-z))


def t_tails(t: Any, df: Any) -> Tails:
    """`df` may be infinite."""
    return Tails(scipy.special.stdtr(df, t), scipy.special.stdtr(df, -t))


def z_critical(level: float) -> float:
    return -float(scipy.special.ndtri((1 - level) / 2))


def wald(value: Any, se: Any, df: Any = math.inf) -> Callable[[float], Any]:
    """The interval of so many standard errors either side."""

    def interval(level: float) -> tuple[Any, Any]:
        reach = np.where(np.isinf(df), z_critical(level), -scipy.special.stdtrit(df, (1 - level) / 2)) * se
        return value - reach, value + reach

    return interval


def transformed(interval: Interval, function: Callable[[Any], Any]) -> Interval:
    return lambda level: [float(function(end)) for end in interval(level)]


def wilson(share: float, n: float) -> Interval:
    def interval(level: float) -> tuple[float, float]:
        z = z_critical(level)
        centre, reach = share + z * z / (2 * n), z * math.sqrt(share * (1 - share) / n + (z / n) ** 2 / 4)
        low, high = (centre - reach) / (1 + z * z / n), (centre + reach) / (1 + z * z / n)
        return low if share > 0 else 0.0, high if share < 1 else 1.0

    return interval


def clopper_pearson(successes: int, n: int) -> Interval:
    def interval(level: float) -> tuple[float, float]:
        tail, failures = (1 - level) / 2, n - successes
        low = scipy.special.betaincinv(successes, failures + 1, tail) if successes else 0.0
        return low, scipy.special.betainccinv(successes + 1, failures, tail) if failures else 1.0

    return interval


def binomial_tails(successes: Any, n: Any, chance: float) -> Tails:
    """The chances of at most, and of at least, so many. scipy gives the limits where a parameter is 0."""
    failures = n - successes
    less = scipy.special.betaincc(successes + 1, failures, chance)
    return Tails(less, scipy.special.betainc(successes, failures + 1, chance))


def t_noncentrality(t: Array, df: Array, level: float) -> Array:
    """The interval for the noncentrality of each t, as two rows."""
    tail, size = (1 - level) / 2, np.abs(t)
    chances = np.array([[1 - tail], [tail]])
    # The limit for a large t or df: the spread of the numerator and of the denominator, added in quadrature.
    stretch = np.nan_to_num(np.sqrt(scipy.special.chdtri(df, chances) / df) - 1)
    ends = size + np.array([[-1], [1]]) * np.hypot(z_critical(level), size * stretch)
    near = (size < 200) & (df < 1e6)
    invert = scipy.special.nctdtrinc
    exact = in_threads(lambda chance: invert(df[near], chance, size[near]), [1 - tail, tail], worthwhile=len(t) > 200)
    ends[:, near] = np.where(np.abs(exact) < FAR, exact, ends[:, near])
    return np.asarray(np.where(t < 0, -ends[::-1], ends))


def chi_square_noncentrality(statistic: float, df: float, error_df: float = math.inf) -> Interval:
    """For a chi-square or, given `error_df`, for an F multiplied by its `df`."""

    def end(chance: float) -> float:
        if statistic > FAR + df:
            stretch = scipy.special.chdtri(error_df, chance) / error_df - 1 if math.isfinite(error_df) else 0.0
            z = -scipy.special.ndtri(chance)
            reach = math.copysign(math.hypot(z * math.sqrt(4 * statistic - 2 * df), statistic * stretch), z)
            return max(0.0, statistic - df + reach)
        if math.isinf(error_df) or error_df > 1e7:
            below = scipy.special.chdtr(df, statistic)
            return float(scipy.special.chndtrinc(statistic, df, chance)) if below > chance else 0.0
        if scipy.special.fdtr(df, error_df, statistic / df) <= chance:
            return 0.0
        return float(scipy.optimize.brentq(short_of, 0, 100 * (statistic + df + 10), args=(chance,)))

    def short_of(noncentrality: float, chance: float) -> float:
        return chance - float(np.nan_to_num(scipy.special.ncfdtr(df, error_df, noncentrality, statistic / df)))

    return lambda level: (end((1 + level) / 2), end((1 - level) / 2))


def variance_share(f: float, df: float, error_df: float) -> Interval:
    """Smithson's interval for a (partial) eta squared."""
    noncentrality = chi_square_noncentrality(f * df, df, error_df)
    return transformed(noncentrality, lambda end: end / (end + df + error_df + 1))


def satterthwaite(parts: Sequence[tuple[float, float]]) -> float:
    """The degrees of freedom of a sum of variances, each given with its own."""
    total = sum(variance for variance, _ in parts)
    return 1 / sum((variance / total) ** 2 / df for variance, df in parts)
