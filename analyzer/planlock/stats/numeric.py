"""Arithmetic that tells a real difference from rounding error."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from planlock.stats.sample import Array

EPSILON = float(np.finfo(float).eps)
CHUNK = 1 << 16
TIE = 64 * EPSILON  # relative; far below the 14th digit, and above what a few operations lose


def magnitude(*arrays: Array) -> float:
    return max(float(max(values.max(), -values.min())) for values in arrays)


def moments(values: Array, scale: float | None = None) -> tuple[float, float]:
    """Mean and variance. The variance is exactly 0 where the values differ by rounding alone, given `scale`."""
    count = len(values)
    mean = float(np.add.reduce(values)) / count
    squares = 0.0
    for start in range(0, count, CHUNK):  # in cache, and without a second copy of a long column
        deviations = values[start : start + CHUNK] - mean
        deviations *= deviations
        squares += float(np.add.reduce(deviations))
    variance = squares / max(count - 1, 1)
    noise = 8 * EPSILON * (abs(mean) if scale is None else scale)
    return mean, variance if math.sqrt(variance) > noise else 0.0


def tie_width(sizes: Array) -> Array:
    """Whole numbers that differ never tie, for as long as a double holds them all."""
    return np.where(sizes < 2**53, np.minimum(TIE * sizes, 0.5), TIE * sizes)


def ranks(values: Array, scales: Array | None = None) -> tuple[Array, Array]:
    """Midranks, and the size of each run of ties. `scales` are the sizes of the numbers that each value came from."""
    order = np.argsort(values)
    ordered = values[order]
    sizes = np.abs(ordered) if scales is None else scales[order]
    apart = np.diff(ordered) > tie_width(np.maximum(sizes[1:], sizes[:-1]))
    starts = np.flatnonzero(np.concatenate([[True], apart]))
    ties = np.diff(starts, append=len(values))
    ranked = np.empty(len(values))
    ranked[order] = np.repeat(starts + (ties + 1) / 2, ties)
    return ranked, ties


def tie_correction(ties: Array) -> float:
    return float(np.sum(ties.astype(float) ** 3 - ties))


def as_typed(values: Array, scale: float) -> Array:
    """Undo the rounding error of arithmetic on decimals of size `scale`, so that 4.2 - 3.3 is 0.9."""
    known = values[np.isfinite(values)]
    if not len(known):
        return values
    tolerance = min(16 * EPSILON * scale, 1e-9 * magnitude(known))
    for places in range(10 if magnitude(known) < 1e15 else 0):
        # The first few values rule out most precisions without a pass over all of them.
        if all(magnitude(part - part.round(places)) <= tolerance for part in (known[:64], known)):
            return values.round(places) + 0.0
    return values


def crossing(rising: Callable[[float], float], low: float, high: float) -> float:
    """Where a rising function passes zero, by bisection: importing scipy.optimize would cost more than the search."""
    for _ in range(56):
        middle = (low + high) / 2
        low, high = (middle, high) if rising(middle) < 0 else (low, middle)
    return (low + high) / 2


def combined_codes(columns: Sequence[Array]) -> Array:
    """A number from 0 for each distinct combination of the columns' values."""
    codes = np.zeros(len(columns[0]), dtype=np.int64)
    for column in columns:
        distinct, own = np.unique(column, return_inverse=True)
        codes = np.unique(codes * len(distinct) + own, return_inverse=True)[1]
    return codes


def is_under(count: float, limit: float) -> bool:
    """Whatever the count's last bit."""
    return count < limit - 1e-9
