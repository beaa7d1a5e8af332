"""Mixed models, on glmm. No other module knows that engine.

It is given columns of unit size under names of our own, so that its optimum is well conditioned whatever the
predictors' units, and no text of a user's reaches its formula.
"""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from planlock.core.errors import optional
from planlock.fitting import separation
from planlock.fitting.coding import Coding, standard_basis
from planlock.fitting.fit import NO_CONVERGENCE, Fit, FixedDegrees, RandomEffects
from planlock.fitting.generalised import require_counts
from planlock.fitting.random_effects import RandomTerm, notation
from planlock.fitting.terms import Term
from planlock.stats.numeric import moments
from planlock.stats.sample import Array, Undefined

Family = Literal["gaussian", "binomial", "poisson"]
SINGULAR_VISITS = "the covariance over visits is nearly singular, or its spreads differ too much to be fitted"
EXACT_FIT = "the model fits exactly within the groups, which leaves no error to test against"


@dataclass(frozen=True)
class Grouping:
    slopes: Sequence[Term]  # among the model's terms: the engine takes no other
    columns: tuple[str, ...]
    index: Array  # each row's group, from 0

    @property
    def name(self) -> str:
        return ":".join(self.columns)

    @property
    def count(self) -> int:
        return int(self.index.max()) + 1

    def places(self, coding: Coding) -> list[int]:
        """The columns of the design that vary over its groups, after the intercept."""
        if absent := [slope for slope in self.slopes if frozenset(slope) not in coding.spans]:
            raise Undefined(f"{':'.join(absent[0])} has a random slope, and is no predictor")
        return [place for slope in self.slopes for place in coding.spans[frozenset(slope)]]


@dataclass(frozen=True)
class _Satterthwaite:
    found: Any
    to_coefficients: Array

    def single(self, contrast: Array) -> float:
        return self.joint(contrast[None])[1]

    def joint(self, contrasts: Array) -> tuple[float, float]:
        weights = contrasts @ self.to_coefficients
        [df] = self.found.contrast_test(weights / np.abs(weights).max())["DenDF"]
        if not df > 0:
            raise Undefined("the fit gives no degrees of freedom")
        return 1.0, float(df)


def _at_limit(found: Any) -> bool:
    """Whether a random effect's spread reached 1,000 times the residual's, where the engine stops."""
    return any(note["kind"] == "variance_at_limit" for note in found.diagnostics["notes"])


def _unpacked(triangle: Sequence[float], size: int) -> Array:
    upper = np.zeros((size, size))
    upper[np.triu_indices(size)] = triangle
    return upper + np.triu(upper, 1).T


def _basis_keeping(x: Array, kept: Sequence[int]) -> tuple[Array, Array]:
    """The `kept` columns are only centred and scaled, so that a grouping's slopes span what they did."""
    order = [0, *kept, *(place for place in range(1, x.shape[1]) if place not in kept)]
    back = np.argsort(order)
    basis, to_coefficients = (part[:, back] for part in standard_basis(x[:, order]))
    to_coefficients = to_coefficients[back]
    for place in kept:
        mean, sd = x[:, place].mean(), x[:, place].std()
        basis[:, place] = (x[:, place] - mean) / sd
        to_coefficients[:, place] = 0
        to_coefficients[[0, place], place] = -mean / sd, 1 / sd
    return basis, to_coefficients


class _Design:
    """The columns as the engine gets them, and the way back to the user's."""

    def __init__(self, coding: Coding, groupings: Sequence[Grouping], columns: Mapping[str, Array]) -> None:
        self.coding, self.groupings, self.rows = coding, groupings, len(groupings[0].index)
        for grouping in groupings:
            if grouping.count < 2:
                raise Undefined(f"{grouping.name} has only one group")
        sloped = sorted({place for grouping in groupings for place in grouping.places(coding)})
        self.basis, self.to_coefficients = _basis_keeping(coding.matrix(columns, self.rows), sloped)

    def fitted(self, response: Mapping[str, Array], family: Family) -> Any:
        glmm = optional("glmm", "mixed", "A mixed model")
        table = {f"x{place}": np.ascontiguousarray(self.basis[:, place]) for place in range(1, self.coding.width)}
        parts = list(table)
        for index, grouping in enumerate(self.groupings):
            table[f"g{index}"] = grouping.index
            parts.append(f"(1{''.join(f' + x{place}' for place in grouping.places(self.coding))} | g{index})")
        left = f"cbind({', '.join(response)})" if len(response) > 1 else next(iter(response))
        with warnings.catch_warnings(category=glmm.DiagnosticWarning, action="ignore"):  # `fit` reads the diagnostics
            return glmm.fit({**table, **response}, f"{left} ~ {' + '.join(parts)}", family, anova_test="Wald")

    def fit(self, found: Any, scale: float = 1.0) -> Fit:
        """`scale` is the outcome's unit in the engine."""
        if not (found.converged and np.isfinite(found.vcov).all()):
            raise Undefined(NO_CONVERGENCE)
        if _at_limit(found):
            raise Undefined("the groups differ so much more than their rows that no finite variance fits")
        to_coefficients = self.to_coefficients * scale
        structure = notation([RandomTerm(each.slopes, each.columns) for each in self.groupings])
        random = RandomEffects(structure, self.groupings[0].count, bool(found.singular), self._variances(found, scale))
        covariance = to_coefficients @ found.vcov @ to_coefficients.T
        return Fit(self.coding, to_coefficients @ found.beta, covariance, FixedDegrees(), self.rows, random=random)

    def _variances(self, found: Any, scale: float) -> dict[str, dict[str, float]]:
        variances = {}
        for grouping, packed in zip(self.groupings, found.varcorr, strict=True):
            places = [0, *grouping.places(self.coding)]
            to_effects = self.to_coefficients[np.ix_(places, places)]
            covariance = to_effects @ _unpacked(packed, len(places)) @ to_effects.T * scale**2
            names = (self.coding.names[place] for place in places)
            variances[grouping.name] = dict(zip(names, np.diag(covariance).tolist(), strict=True))
        return variances


def linear_mixed(coding: Coding, groupings: Sequence[Grouping], columns: Mapping[str, Array], y: Array) -> Fit:
    """By REML, with Satterthwaite's degrees of freedom."""
    return _linear(_Design(coding, groupings, columns), y, EXACT_FIT)[0]


def unstructured(coding: Coding, visits: Grouping, columns: Mapping[str, Array], y: Array) -> Fit:
    """Any covariance over visits is that of a random effect for each, plus a residual variance that is small enough."""
    design = _Design(coding, [visits], columns)
    fit, found = _linear(design, y, SINGULAR_VISITS)
    effects = np.unique(design.basis[:, [0, *visits.places(coding)]].round(12), axis=0)
    covariance = effects @ _unpacked(found.varcorr[0], effects.shape[1]) @ effects.T
    covariance += found.dispersion * np.eye(len(effects))
    sds = np.sqrt(np.diag(covariance))
    if np.linalg.eigvalsh(covariance / np.outer(sds, sds))[0] < 1e-3:  # there the degrees of freedom come out too high
        raise Undefined(SINGULAR_VISITS)
    return replace(fit, random=None)


def _linear(design: _Design, y: Array, at_limit: str) -> tuple[Fit, Any]:
    mean, variance = moments(y)
    if not variance:
        raise Undefined("every value is the same")
    scale = math.sqrt(variance)
    found = design.fitted({"y": (y - mean) / scale}, "gaussian")
    if _at_limit(found):
        raise Undefined(at_limit)
    fit = design.fit(found, scale)
    fit.coefficients[0] += mean
    assert fit.random
    random = fit.random._replace(variances=fit.random.variances | {"residual": {"error": found.dispersion * variance}})
    return replace(fit, degrees=_Satterthwaite(found, design.to_coefficients), random=random), found


def generalised_mixed(
    coding: Coding, groupings: Sequence[Grouping], columns: Mapping[str, Array], y: Array, trials: Array | None
) -> Fit:
    """By Laplace's approximation: binomial where there are `trials`, and otherwise Poisson."""
    most = math.inf if trials is None else trials
    require_counts(y, most)
    design = _Design(coding, groupings, columns)
    if trials is None:
        found = design.fitted({"y": y}, "poisson")
    else:
        found = design.fitted({"y": y} if (trials == 1).all() else {"y": y, "misses": trials - y}, "binomial")
    if not found.converged or separation.is_doubtful(found.vcov, design.basis @ found.beta):
        separation.require_overlap(separation.gains_of(design.basis, y, most))
    return design.fit(found)
