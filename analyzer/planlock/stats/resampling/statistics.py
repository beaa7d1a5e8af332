"""The statistics that can be resampled, each as features of the rows and a function of their weighted totals."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import scipy

from planlock.core.fields import BINARY, LABELS, NUMERIC, Types
from planlock.core.quantities import MEAN, Kind, Quantity
from planlock.stats.sample import Array


@dataclass(frozen=True)
class Measure:
    features: Any  # a dense or sparse matrix with a row for each row of the data
    value: Callable[[Array], Any]  # from a row of totals for each draw to a value for each; NaN where there is none


def _indicators(columns: Array, width: int) -> Any:
    rows = len(columns)
    return scipy.sparse.csr_array((np.ones(rows), columns, np.arange(rows + 1)), (rows, width))


def _running(totals: Array) -> Array:
    """Weights are whole, and whole numbers add up ten times sooner."""
    return totals.astype(np.int64).cumsum(axis=1)


def mean(values: Array) -> Measure:
    return Measure(np.column_stack([values, np.ones(len(values))]), lambda totals: totals[:, 0] / totals[:, 1])


def weighted_mean(values: Array, weights: Array) -> Measure:
    return Measure(np.column_stack([values * weights, weights]), lambda totals: totals[:, 0] / totals[:, 1])


def welch_t(values: Array) -> tuple[Array, Callable[[Array, Array], Any]]:
    """The features, and t from the totals of two groups."""
    centred = values - values.mean()
    noise = 1e-12 * float(np.square(centred).max())

    def t(first: Array, second: Array) -> Any:
        means, errors = [], noise * 1e-6 + 1e-300  # keeps t finite, and tied, where neither group varies
        for count, total, squares in first.T, second.T:
            means.append(total / count)
            variance = (squares - total * total / count) / (count - 1)
            errors += np.where(variance > noise, variance, 0) / count
        return (means[0] - means[1]) / np.sqrt(errors)

    return np.column_stack([np.ones(len(values)), centred, centred**2]), t


def _trimmed(values: Array, cut: Callable[[Array], Any]) -> Measure:
    distinct, position = np.unique(values, return_inverse=True)
    gaps = np.diff(distinct)

    def value(totals: Array) -> Any:
        cumulative = _running(totals)
        n = cumulative[:, -1:]
        dropped = cut(n)
        # Each gap between neighbours counts once for every kept value that lies above it.
        above = np.clip(n - dropped - cumulative[:, :-1], 0, n - 2 * dropped)
        return np.where(n[:, 0] > 0, distinct[0] + above @ gaps / (n - 2 * dropped)[:, 0], np.nan)

    return Measure(_indicators(position, len(distinct)), value)


def quantile(q: float, values: Array) -> Measure:
    """R's type 7: between the two ordered values that lie around the share q of the way from first to last."""
    distinct, position = np.unique(values, return_inverse=True)
    gaps = np.diff(distinct)

    def value(totals: Array) -> Any:
        cumulative = _running(totals)
        n = cumulative[:, -1:]
        passed = np.clip(q * (n - 1) + 1 - cumulative[:, :-1], 0, 1)  # of each gap
        return np.where(n[:, 0] > 0, distinct[0] + passed @ gaps, np.nan)

    return Measure(_indicators(position, len(distinct)), value)


def accuracy(predicted: Array, truth: Array) -> Measure:
    return mean(predicted == truth)


def f1(predicted: Array, truth: Array) -> Measure:
    return Measure(
        np.column_stack([2 * predicted * truth, predicted + truth]), lambda totals: totals[:, 0] / totals[:, 1]
    )


def _of_confusion(predicted: Array, truth: Array, score: Callable[[Array, Array, Array], Any]) -> Measure:
    """`score` is given how often each class is predicted, is true, and is both."""
    classes, codes = np.unique(np.concatenate([predicted, truth]), return_inverse=True)
    (said, true), k = codes.reshape(2, -1), len(classes)
    cells, cell = np.unique(said * k + true, return_inverse=True)
    said, true = np.divmod(cells, k)
    hits = np.where(said == true, true, k)  # misses go to a column that is dropped
    margins = scipy.sparse.hstack([_indicators(said, k), _indicators(true, k), _indicators(hits, k + 1)]).tocsr()
    margins = margins.toarray() if k <= 20 else margins

    def value(confusion: Array) -> Any:
        return score(*np.split((confusion @ margins)[:, :-1], 3, axis=1))

    return Measure(_indicators(cell, len(cells)), value)


def _averaged_f1(predicted: Array, truth: Array, *, weighted: bool) -> Measure:
    """Over the classes that are true or predicted in the resample, as scikit-learn has it."""

    def score(called: Array, present: Array, right: Array) -> Any:
        weights = present if weighted else called + present > 0
        return (weights * 2 * right / np.maximum(called + present, 1)).sum(axis=1) / weights.sum(axis=1)

    return _of_confusion(predicted, truth, score)


def kappa(predicted: Array, truth: Array) -> Measure:
    """Cohen's (1960), unweighted."""

    def score(called: Array, present: Array, right: Array) -> Any:
        n, by_chance = called.sum(axis=1), (called * present).sum(axis=1)
        return (n * right.sum(axis=1) - by_chance) / (n * n - by_chance)

    return _of_confusion(predicted, truth, score)


def auc(scores: Array, truth: Array) -> Measure:
    positive = truth == 1
    (highs, high), (lows, low) = (np.unique(scores[rows], return_inverse=True) for rows in (positive, ~positive))
    column = np.empty(len(scores), dtype=np.intp)
    column[positive], column[~positive] = high, len(highs) + 1 + low  # an empty column starts the running total
    below, up_to = np.searchsorted(lows, highs, side="left"), np.searchsorted(lows, highs, side="right")
    tied = np.flatnonzero(below < up_to)

    def value(totals: Array) -> Any:
        positives, negatives = totals[:, : len(highs)], _running(totals[:, len(highs) :])
        wins = np.vecdot(positives, negatives.take(below, axis=1).astype(float))
        wins += np.vecdot(positives[:, tied], negatives[:, up_to[tied]] - negatives[:, below[tied]]) / 2
        return wins / (positives.sum(axis=1) * negatives[:, -1])

    return Measure(_indicators(column, len(highs) + 1 + len(lows)), value)


def custom(function: Callable[..., Any], *inputs: Array) -> Measure:
    def value(totals: Array) -> Array:
        picks = (np.repeat(np.arange(len(row)), row) for row in totals.astype(np.intp))
        return np.array([function(*(column[rows] for column in inputs)) if len(rows) else np.nan for rows in picks])

    return Measure(_indicators(np.arange(len(inputs[0])), len(inputs[0])), value)


@dataclass(frozen=True)
class Metric:
    quantity: Quantity
    measure: Callable[..., Measure]
    outcomes: Types = NUMERIC
    truths: Types = ()  # the types of `truth`; none for a statistic of the outcome alone
    lacking: str = "no observations"  # what a sample has, where the statistic has no value


def _location(name: str, words: str) -> Quantity:
    return Quantity(name, words, Kind.LEVEL, in_units=True, subject=f"{words} {{outcome}}")


def _score(name: str, words: str) -> Quantity:
    return Quantity(name, words, Kind.LEVEL, bounded=True, subject=words)


ACCURACY = Quantity("accuracy", "accuracy", Kind.LEVEL, share=True, subject="accuracy")
METRICS = {
    "mean": Metric(MEAN, mean),
    "median": Metric(_location("median", "median"), partial(_trimmed, cut=lambda n: (n - 1) // 2)),
    "iqm": Metric(_location("iqm", "interquartile mean"), partial(_trimmed, cut=lambda n: n // 4)),
    "quantile": Metric(
        Quantity("quantile", "quantile", Kind.LEVEL, in_units=True, subject="{metric} of {outcome}"), quantile
    ),
    "kappa": Metric(_score("kappa", "kappa"), kappa, LABELS, LABELS, "only one class"),
    "accuracy": Metric(ACCURACY, accuracy, LABELS, LABELS),
    "f1": Metric(_score("f1", "F1"), f1, BINARY, BINARY, "no true or predicted positive"),
    "macro_f1": Metric(_score("macro_f1", "macro-F1"), partial(_averaged_f1, weighted=False), LABELS, LABELS),
    "weighted_f1": Metric(_score("weighted_f1", "weighted F1"), partial(_averaged_f1, weighted=True), LABELS, LABELS),
    "auc": Metric(_score("auc", "AUC"), auc, NUMERIC, BINARY, "only one class"),
}
