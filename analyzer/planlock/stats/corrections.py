"""Adjusted p-values for a family of comparisons."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from planlock.stats.sample import Array


def _stepwise(p: Array, factors: Array, *, down: bool) -> Array:
    order = np.argsort(p, kind="stable")
    scaled = p[order] * factors
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(scaled) if down else np.minimum.accumulate(scaled[::-1])[::-1]
    return np.minimum(adjusted, 1.0)


def holm(p: Array, size: int | None = None) -> Array:
    """A `size` above len(p) stands for further comparisons with p = 1."""
    return _stepwise(p, (size or len(p)) - np.arange(len(p)), down=True)


def benjamini_hochberg(p: Array, size: int | None = None) -> Array:
    return _stepwise(p, (size or len(p)) / np.arange(1, len(p) + 1), down=False)


def fixed_sequence(steps: Sequence[tuple[Array, bool]]) -> Array:
    """Each step has its p-values, and whether all of them must pass. One that needs only some gets Holm's correction.

    A p is never below one before it, since the sequence goes on only past what was rejected altogether.
    """
    adjusted, highest = [], 0.0
    for p, needs_all in steps:
        adjusted.append(np.maximum(np.maximum.accumulate(p) if needs_all else holm(p), highest))
        highest = float(adjusted[-1].max())
    return np.concatenate(adjusted)


def _benjamini_yekutieli(p: Array) -> Array:
    rank = np.arange(1, len(p) + 1)
    return _stepwise(p, (1 / rank).sum() * len(p) / rank, down=False)


def _hommel(p: Array) -> Any:
    from statsmodels.stats.multitest import multipletests

    return multipletests(p, method="hommel")[1]


def _sidak(p: Array) -> Any:
    with np.errstate(divide="ignore"):
        return -np.expm1(len(p) * np.log1p(-p))


@dataclass(frozen=True)
class Correction:
    label: str
    adjust: Callable[[Array], Array]
    divides_alpha: bool = True  # a lone finding must pass about alpha / m
    false_discovery: bool = False


CORRECTIONS = {
    "holm": Correction("Holm", holm),
    "bonferroni": Correction("Bonferroni", lambda p: np.minimum(p * len(p), 1.0)),
    "hochberg": Correction("Hochberg", lambda p: _stepwise(p, len(p) - np.arange(len(p)), down=False)),
    "hommel": Correction("Hommel", _hommel),
    "sidak": Correction("Šidák", _sidak),
    "fdr_bh": Correction("Benjamini-Hochberg", benjamini_hochberg, false_discovery=True),
    "fdr_by": Correction("Benjamini-Yekutieli", _benjamini_yekutieli, false_discovery=True),
    # Needs the data, so `resampling.max_t` supplies each finding's corrected p, as Tukey's test does.
    "max_t": Correction("Westfall-Young", lambda p: p),
    "fixed_sequence": Correction("fixed-sequence", np.maximum.accumulate, divides_alpha=False),
    "none": Correction("no", lambda p: p, divides_alpha=False),
}
