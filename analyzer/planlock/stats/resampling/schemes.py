"""The three ways to resample. Each gives a row of weights on the blocks for each draw."""

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import ClassVar

import numpy as np

from planlock.stats.resampling import streams
from planlock.stats.resampling.blocks import Blocks, counted
from planlock.stats.sample import Array

CELLS = 1 << 17  # weights at a time: they stay in cache


class Scheme(ABC):
    stream: ClassVar[int]

    def __init__(self, blocks: Blocks, arrangements: int | None = None) -> None:
        self.blocks = blocks
        self.arrangements = arrangements  # their number, where they are all enumerated

    @abstractmethod
    def weights(self, seed: int, draws: range) -> Array: ...

    def _share_out(
        self, seed: int, draws: range, totals: Array, take: Callable[[Array, Array, int, int, int], Array]
    ) -> Array:
        """Split each stratum's total among its merged blocks: the largest gets what the others leave."""
        random, counts = streams.few_words(seed, self.stream, draws, len(self.blocks)), self.blocks.counts
        weights = np.empty((len(self.blocks), len(draws)))
        for stratum, total in zip(self.blocks.strata, totals.tolist(), strict=True):
            *others, largest = stratum.start + np.argsort(counts[stratum], kind="stable")
            left, rest = np.full(len(draws), total), int(counts[stratum].sum())
            for block in others:
                rest -= int(counts[block])
                weights[block] = taken = take(random[block], left, int(counts[block]), rest, total)
                left -= taken
            weights[largest] = left
        return weights.T


class Bootstrap(Scheme):
    """Draws blocks with replacement, within strata."""

    stream = 1

    def __init__(self, blocks: Blocks) -> None:
        super().__init__(blocks)
        self._sizes = blocks.per_block(np.diff(blocks.edges)).astype(np.uint64)
        self._ones = np.ones(CELLS + len(blocks))
        self._starts = blocks.per_block(blocks.edges[:-1])

    def weights(self, seed: int, draws: range) -> Array:
        if self.blocks.merged:
            return self._share_out(
                seed,
                draws,
                self.blocks.per_stratum(self.blocks.counts),
                lambda random, left, own, rest, total: streams.binomial(random, left, own / (own + rest), total),
            )
        n, stratified = len(self.blocks), len(self.blocks.edges) > 2
        halves = streams.words(seed, self.stream, draws, (n + 1) // 2).view("<u4")[:, :n]
        halves = np.multiply(halves, self._sizes if stratified else np.uint64(n), dtype=np.uint64)
        halves >>= np.uint64(32)
        picks = halves.view(np.int64)
        if stratified:
            picks += self._starts
        return counted(picks, self._ones[: picks.size], n)


def swap_arrangements(units: int, most: int) -> int | None:
    return 1 << units if units < most.bit_length() else None


@lru_cache(maxsize=256)  # comparisons of 0/1 scores often have as many pairs of a kind
def _heads(seed: int, draws: range, blocks: int, block: int, coins: int) -> Array:
    random = streams.few_words(seed, Swap.stream, draws, blocks)[block]
    return streams.binomial(random, np.full(len(draws), coins), 0.5, coins).astype(float)


class Swap(Scheme):
    """Tosses a coin for each pair. A weight counts the pairs of a block that trade places."""

    stream = 2

    def weights(self, seed: int, draws: range) -> Array:
        n = len(self.blocks)
        if self.arrangements:
            return np.asarray((np.array(draws)[:, None] >> np.arange(n)) & 1, dtype=float)
        if self.blocks.merged:
            counts = enumerate(self.blocks.counts.tolist())
            return np.array([_heads(seed, draws, n, block, coins) for block, coins in counts]).T
        random = streams.words(seed, self.stream, draws, (n + 63) // 64)
        return np.unpackbits(random.view(np.uint8), axis=1, count=n, bitorder="little").astype(float)

    def from_keys(self, keys: Array) -> Array:
        return np.asarray(keys >> np.uint64(63), dtype=float)


def shuffle_arrangements(sizes: Sequence[int], chosen: Sequence[int], most: int) -> int | None:
    total = 1
    for size, first in zip(sizes, chosen, strict=True):
        if min(first, size - first) > 64 or (total := total * math.comb(size, first)) > most:
            return None
    return total


class Shuffle(Scheme):
    """Deals the blocks out to two groups anew, within strata. A weight counts the units that go to the first."""

    stream = 3

    def __init__(self, blocks: Blocks, observed: Array, most: int) -> None:
        self._chosen, self._sizes = blocks.per_stratum(observed).astype(np.int64), blocks.per_stratum(blocks.counts)
        super().__init__(blocks, shuffle_arrangements(self._sizes.tolist(), self._chosen.tolist(), most))

    def weights(self, seed: int, draws: range) -> Array:
        if self.arrangements:
            return self._enumerated(draws)
        if self.blocks.merged:
            return self._share_out(
                seed,
                draws,
                self._chosen,
                lambda random, left, own, rest, _: streams.hypergeometric(random, left, own, rest),
            )
        return self.from_keys(streams.words(seed, self.stream, draws, len(self.blocks)))

    def from_keys(self, keys: Array) -> Array:
        """The first group takes the blocks with the lowest keys."""
        last = self.blocks.edges[:-1] + self._chosen - 1
        if len(last) == 1:
            return np.asarray(keys <= np.partition(keys, last, axis=1)[:, last], dtype=float)
        stratum, bits = self.blocks.per_block(np.arange(len(last))), len(last).bit_length()
        keys = (keys >> np.uint64(bits)) | (stratum.astype(np.uint64) << np.uint64(64 - bits))
        return np.asarray((keys <= np.sort(keys, axis=1)[:, last[stratum]]) & (self._chosen[stratum] > 0), dtype=float)

    @cached_property
    def _subsets(self) -> list[Array]:
        """For each stratum, every way to pick its smaller group."""
        smaller = np.minimum(self._chosen, self._sizes - self._chosen)
        picks = (itertools.combinations(range(n), k) for n, k in zip(self._sizes, smaller, strict=True))
        return [np.array(list(subsets), dtype=np.intp) for subsets in picks]

    def _enumerated(self, draws: range) -> Array:
        number, parts = np.array(draws), []
        for subsets, size, chosen in zip(self._subsets, self._sizes, self._chosen, strict=True):
            number, digit = np.divmod(number, len(subsets))
            picked = np.zeros((len(draws), size))
            np.put_along_axis(picked, subsets[digit], 1.0, axis=1)
            parts.append(picked if subsets.shape[1] == chosen else 1 - picked)
        return np.add.reduceat(np.hstack(parts), self.blocks.counts.cumsum() - self.blocks.counts, axis=1)
