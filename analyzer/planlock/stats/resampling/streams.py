"""Random words, and counts drawn from them by inverse CDF.

Only +, -, * and / touch the tables, so every machine builds the same ones.
"""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from planlock.stats.sample import Array

BITS = 40  # of a word, used for one count
TABLE_CELLS = 1 << 17


def words(seed: int, stream: int, draws: range, per_draw: int) -> Array:
    """A row of raw 64-bit words for each draw."""
    generator = np.random.PCG64(np.random.SeedSequence([seed, stream]))
    generator.advance(draws.start * per_draw)
    return np.asarray(generator.random_raw((len(draws), per_draw)), dtype="<u8")


@lru_cache(maxsize=4)
def few_words(seed: int, stream: int, draws: range, per_draw: int) -> Array:
    """The same, with a column for each draw. A plan's comparisons share their seed, and so often these."""
    shared = np.ascontiguousarray(words(seed, stream, draws, per_draw).T)
    shared.flags.writeable = False
    return shared


def _search(edges: Array, keys: Array) -> Array:
    """How many edges are at or below each key. Most are read off a guide table, which is quicker than bisecting."""
    shift = (int(edges[-1]) // (2 * len(keys) + 1)).bit_length()
    place: Array = np.bincount((edges >> shift) + 1).cumsum()[keys >> shift]
    unsure = np.flatnonzero(edges[place] <= keys)
    place[unsure] = np.searchsorted(edges, keys[unsure], side="right")
    return place


def _invert(
    random: Array,
    trials: Array,
    share: float,
    most: int,
    least: Callable[[Array], Array],
    ratio: Callable[[Array, Array], Array],
) -> Array:
    """A count for each number of trials. `ratio(n, k)` is P(k + 1) / P(k), and `most` bounds the trials."""
    reach = math.ceil(7 * math.sqrt(most * share * (1 - share))) + 8
    width, uniform = min(2 * reach, most) + 1, (random >> np.uint64(64 - BITS)).astype(np.int64)
    counts, step = np.empty(len(trials), dtype=np.int64), max(1, TABLE_CELLS // width)
    sizes = np.arange(trials.min(), trials.max() + 1)
    for start in range(0, len(sizes), step):
        n = sizes[start : start + step, None]
        lowest = np.maximum((n * share).astype(np.int64) - reach, least(n))
        table = np.ones((len(n), width))
        table[:, 1:] = np.maximum(ratio(n.astype(float), lowest + np.arange(width - 1.0)), 0)
        table = table.cumprod(axis=1).cumsum(axis=1)
        table *= 2.0**BITS / table[:, -1:]
        # Each row of the table is lifted above the one before, so that one search serves them all.
        edges = np.ceil(table).astype(np.int64) + (np.arange(len(n))[:, None] << (BITS + 1))
        chosen = np.flatnonzero((trials >= n[0]) & (trials <= n[-1])) if len(sizes) > step else slice(None)
        row = trials[chosen] - n[0]
        place = _search(edges.ravel(), (row << (BITS + 1)) + uniform[chosen])
        counts[chosen] = (lowest[:, 0] - np.arange(len(n)) * width)[row] + place
    return counts


def binomial(random: Array, trials: Array, chance: float, most: int) -> Array:
    return _invert(
        random, trials, chance, most, np.zeros_like, lambda n, k: (n - k) / (k + 1) * (chance / (1 - chance))
    )


def hypergeometric(random: Array, trials: Array, good: int, bad: int) -> Array:
    """How many good ones are among so many, taken without replacement."""

    def ratio(n: Array, k: Array) -> Array:
        return np.asarray(np.maximum(good - k, 0) / (k + 1) * (n - k) / (bad - n + k + 1))

    return _invert(random, trials, good / (good + bad), good + bad, lambda n: np.maximum(n - bad, 0), ratio)
