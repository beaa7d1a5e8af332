"""What is resampled: rows or whole clusters, in an order that their values alone decide."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import scipy

from planlock.stats.sample import Array, Undefined

# Few distinct rows are drawn as counts. These two numbers decide which stream a result comes from: never change them.
MOST_MERGED, LEAST_REPEATS = 256, 16


def sum_by(index: Array, matrix: Any, count: int) -> Any:
    """The rows of a dense or sparse matrix, added up by index."""
    if isinstance(matrix, np.ndarray):
        return np.array([np.bincount(index, column, count) for column in matrix.T]).T
    members = scipy.sparse.csr_array((np.ones(len(index)), (index, np.arange(len(index)))), (count, len(index)))
    return members @ matrix


def counted(places: Array, amounts: Array, width: int) -> Array:
    """For each row, its amounts added up by their places.

    A sparse matrix adds up its repeated entries, and unlike bincount it lets other threads run meanwhile.
    """
    rows = np.arange(0, places.size + 1, places.shape[1], dtype=places.dtype)
    return np.asarray(scipy.sparse.csr_array((amounts.ravel(), places.ravel(), rows), (len(places), width)).toarray())


@dataclass(frozen=True)
class Blocks:
    index: Array  # the block of each row
    members: Array  # the rows that make up the blocks: one for each block where equal rows were merged
    counts: Array  # how many units each block stands for
    edges: Array  # where each stratum starts among the blocks, and where the last one ends
    alike: Array  # where each run of blocks with equal values starts

    @classmethod
    def of(cls, keys: Sequence[Array], cluster: Array | None, strata: Array | None = None, merge: bool = True) -> Self:
        strata = np.zeros(len(keys[0]), dtype=np.int8) if strata is None else strata
        order = np.lexsort([*reversed(keys), strata])
        if cluster is None:
            differs = np.logical_or.reduce([np.diff(key[order]) != 0 for key in (*keys, strata)])
            starts = np.flatnonzero(np.append(True, differs))
            if not (merge and len(starts) <= min(MOST_MERGED, len(order) // LEAST_REPEATS)):
                alike, starts = starts, np.arange(len(order))
            else:
                alike = np.arange(len(starts))
            counts, index = np.diff(starts, append=len(order)), np.empty(len(order), dtype=np.intp)
            index[order] = np.repeat(np.arange(len(starts)), counts)
            members = leaders = order[starts]
        else:
            # Clusters stand in the order of their lowest rows, so that renaming them changes nothing.
            _, first, inverse = np.unique(cluster[order], return_index=True, return_inverse=True)
            index, members, leaders = np.empty(len(order), dtype=np.intp), order, order[np.sort(first)]
            index[order], counts = np.argsort(np.argsort(first))[inverse], np.ones(len(first), dtype=np.int64)
            alike = np.arange(len(first))
            if (strata[leaders][index] != strata).any():
                raise Undefined("a cluster lies in more than one stratum")
        changes = np.flatnonzero(np.diff(strata[leaders])) + 1
        return cls(index, members, counts, np.concatenate([[0], changes, [len(counts)]]), alike)

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def units(self) -> int:
        return int(self.counts.sum())

    @property
    def merged(self) -> bool:
        return self.units > len(self)

    @property
    def strata(self) -> list[slice]:
        return [slice(*pair) for pair in zip(self.edges[:-1].tolist(), self.edges[1:].tolist(), strict=True)]

    def per_stratum(self, values: Array) -> Array:
        return np.add.reduceat(values, self.edges[:-1])

    def per_block(self, values: Array) -> Array:
        return np.repeat(values, np.diff(self.edges))

    def features(self, of_rows: Array) -> Any:
        return sum_by(self.index[self.members], of_rows[self.members], len(self))
