"""A sample laid out for resampling: each group's inputs, and the statistic on them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from planlock.stats.numeric import EPSILON, as_typed, magnitude
from planlock.stats.resampling.blocks import counted, sum_by
from planlock.stats.resampling.statistics import Measure, weighted_mean
from planlock.stats.sample import Array, Sample, Undefined

SHARED_CLUSTER = "a cluster holds rows of both groups, so it cannot be dealt to one: make it a stratum instead"


def totals(weights: Array, features: Any) -> Array:
    if isinstance(features, np.ndarray):
        # BLAS is several times quicker at a column alone than at two or three. `@` would keep other threads waiting.
        narrow = features.shape[1] <= 3 and len(features) > 1000
        return np.array([np.dot(weights, column) for column in features.T]).T if narrow else np.dot(weights, features)
    if features.nnz == features.shape[0] > 1000 and _one_in_each_row(features):
        return counted(np.tile(features.indices, (len(weights), 1)), weights, features.shape[1])
    if weights.shape[1] < 4000:
        return np.ascontiguousarray(weights @ features)
    # scipy is quicker at one long vector than at a few side by side.
    transposed = features.T
    return np.array([transposed @ row for row in weights])


def _one_in_each_row(features: Any) -> bool:
    return bool(features.format == "csr" and (np.diff(features.indptr) == 1).all() and (features.data == 1).all())


@dataclass(frozen=True)
class Systems:
    inputs: Sequence[Sequence[Array]]  # of each group; labels stand as codes, which sort
    labels: Sequence[Sequence[str] | None]  # of each input
    measure: Callable[..., Measure]
    matched: bool
    clusters: Sequence[Array] | None
    strata: Sequence[Array] | None
    noise: float = 0.0  # the rounding error in the values themselves

    @classmethod
    def of(cls, sample: Sample, columns: Sequence[str], measure: Callable[..., Measure]) -> Self:
        groups = sample.groups
        inputs = [[group.y if name == sample.outcome else group.columns[name] for name in columns] for group in groups]
        clusters = [group.cluster for group in groups if group.cluster is not None] or None
        strata = [group.strata for group in groups if group.strata is not None] or None
        for kind, codes in ("clusters", clusters), ("strata", strata):
            if sample.matched and codes and not np.array_equal(codes[0], codes[1]):
                raise Undefined(f"the two rows of a pair lie in different {kind}")
        return cls(inputs, [sample.levels.get(name) for name in columns], measure, sample.matched, clusters, strata)

    @property
    def backwards(self) -> bool:
        """The groups are resampled in an order of their own, so that swapping them mirrors the result exactly."""
        marks = [(len(columns[0]), *(np.sort(column).sum() for column in columns)) for columns in self.inputs]
        return bool(marks[0] > marks[-1])

    def swapped(self) -> Self:
        clusters, strata = (codes and codes[::-1] for codes in (self.clusters, self.strata))
        return replace(self, inputs=self.inputs[::-1], clusters=clusters, strata=strata)

    def shifted(self, null: float) -> Self:
        """For a statistic of location: the first group less the null."""
        values = [columns[0] for columns in self.inputs]
        scale = magnitude(*values) + abs(null)
        first = as_typed(values[0] - null, scale) if null else values[0]
        return replace(self, inputs=[[first, *self.inputs[0][1:]], *self.inputs[1:]], noise=4 * EPSILON * scale)

    def as_differences(self) -> Self:
        """For the mean of pairs: the same statistic, with fewer distinct rows and no common offset."""
        [first], [second] = self.inputs
        differences = as_typed(first - second, magnitude(first, second))
        return replace(self, inputs=[[differences], [np.zeros(len(differences))]])

    def as_cluster_means(self) -> Self:
        """For the mean of two independent groups: one value for each cluster."""
        assert self.clusters
        if np.isin(self.clusters[0], self.clusters[1]).any():
            raise Undefined(SHARED_CLUSTER)
        inputs, strata = [], []
        for group, ([values], cluster) in enumerate(zip(self.inputs, self.clusters, strict=True)):
            _, first, index = np.unique(cluster, return_index=True, return_inverse=True)
            order = np.argsort(values)  # so that no sum depends on the order of the rows
            inputs.append([np.bincount(index[order], values[order]) / np.bincount(index)])
            if self.strata:
                strata.append(self.strata[group][first])
                if (strata[-1][index] != self.strata[group]).any():
                    raise Undefined("a cluster lies in more than one stratum")
        return replace(self, inputs=inputs, clusters=None, strata=strata or None)

    def weighted_by_strata(self) -> Self:
        """For the mean of two independent groups: each stratum weighs n1 n2 / n in both, as in a linear model."""
        assert self.strata
        width = 1 + max(int(codes.max()) for codes in self.strata)
        sizes = np.array([np.bincount(codes, minlength=width) for codes in self.strata])
        if not sizes.all(axis=0).any():
            raise Undefined("no stratum holds both groups")
        weights = sizes[::-1] / np.maximum(sizes.sum(axis=0), 1)
        inputs = [[self.inputs[group][0], weights[group][self.strata[group]]] for group in (0, 1)]
        return replace(self, inputs=inputs, labels=[None, None], measure=weighted_mean)

    def centred_in_strata(self) -> Self:
        """After weighting: the same difference, which then does not move with a stratum's share of the rows."""
        assert self.strata
        strata = np.concatenate(self.strata)
        means = np.bincount(strata, self.pooled()[0]) / np.maximum(np.bincount(strata), 1)
        inputs = [
            [values - means[codes], weights] for (values, weights), codes in zip(self.inputs, self.strata, strict=True)
        ]
        return replace(self, inputs=inputs)

    def joined(self, parts: Sequence[Array] | None) -> Array | None:
        """One value for each pair, or for each row of the groups end to end."""
        if parts is None:
            return None
        return parts[0] if self.matched else np.concatenate(parts)

    def pooled(self) -> list[Array]:
        return [np.concatenate(parts) for parts in zip(*self.inputs, strict=True)]

    def keys(self) -> list[Array]:
        return [column for columns in self.inputs for column in columns] if self.matched else self.pooled()

    def membership(self) -> Array:
        return np.repeat(np.arange(len(self.inputs)), [len(columns[0]) for columns in self.inputs])

    def bind(self, columns: Sequence[Array], rows: Array, block: Array, blocks: int) -> Measure:
        """The statistic on some rows, with their features added up by block."""
        decoded = [
            column[rows] if labels is None else np.asarray(labels, dtype=object)[column[rows]]
            for column, labels in zip(columns, self.labels, strict=True)
        ]
        measure = self.measure(*decoded)
        return Measure(sum_by(block, measure.features, blocks), measure.value)

    def tolerance(self, *values: Any) -> float:
        """Within this, two values of the statistic are tied."""
        return self.noise + 1e-12 * max(float(np.abs(value).max()) for value in values)
