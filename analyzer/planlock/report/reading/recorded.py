"""The numbers that a paper may print for a comparison on record."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import scipy

from planlock.core.quantities import Kind
from planlock.core.results import Comparison, Estimate, Results
from planlock.methods.registry import quantity

LARGEST_LOGARITHM = 700


class Triple(NamedTuple):
    """An estimate, and the ends of its interval. None is unbounded."""

    value: float | None
    low: float | None
    high: float | None

    def inverse(self) -> "Triple":
        """The same ratio, the other way round."""
        value, high, low = (1 / ratio if ratio else None for ratio in self)
        return Triple(value, low or 0.0, high)

    def exponentiated(self) -> "Triple":
        return Triple(*(None if log is None else math.exp(min(log, LARGEST_LOGARITHM)) for log in self))


class Entry(NamedTuple):
    """A comparison on record, or a model's marginal means."""

    hypothesis: str
    comparison: Comparison | None
    triples: Sequence[Triple]
    reports: bool = False  # whether a paper that has it has reported its hypothesis's latest result
    p_then: Sequence[float] = ()  # where it is of an earlier look


def entries(results: Results, *, latest: bool = False) -> Iterator[Entry]:
    for comparison in results.comparisons:
        name = comparison.hypothesis
        reports = latest and not comparison.subgroup
        yield Entry(name, comparison, _triples(comparison), reports)
        yield from (Entry(name, comparison, triples, reports, p) for triples, p in _earlier_looks(comparison))
        if comparison.marginal_means:
            yield Entry(name, None, [Triple(mean.value, *mean.ci) for mean in comparison.marginal_means])
    for fit in results.fits:
        cells = (cell for cells in fit.means.values() for cell in cells)
        yield Entry(fit.hypothesis, None, [Triple(cell.value, *cell.ci) for cell in cells if cell.ci])


def _earlier_looks(comparison: Comparison) -> Iterator[tuple[list[Triple], list[float]]]:
    """What each found, and the p that may stand beside it."""
    details, overall = comparison.details, [comparison.p, comparison.p_adjusted, *comparison.deciding_p]
    planned = zip(details.get("looks", ())[:-1], details.get("p_at_looks", ()), strict=False)
    for look, nominal in *planned, (details.get("decided"), None):
        if look and look["ci"]:
            triples = [Triple(look["estimate"], *look["ci"])]
            if comparison.estimate and comparison.estimate.name.startswith("log_"):
                triples += [triples[0].exponentiated(), triples[0].exponentiated().inverse()]
            yield triples, list(filter(None, [look["p"], nominal, *overall]))


def _triples(comparison: Comparison) -> list[Triple]:
    """Its estimate and effect size, and each ratio the other way round."""
    details, estimate = comparison.details, comparison.estimate
    plain: list[Triple] = []
    ratios: list[Triple] = []
    for own in estimate, comparison.effect:
        if own and own.ci:
            (ratios if quantity(own.name).kind is Kind.RATIO else plain).append(Triple(own.value, *own.ci))
    if "risk_ratio_ci" in details:
        ratios.append(Triple(details["risk_ratio"], *details["risk_ratio_ci"]))
    others = []
    if "p_nominal" in details and estimate and estimate.value is not None and estimate.se:
        others.append(Triple(estimate.value, *_nominal(comparison, estimate)))
    if estimate and (bound := details.get("one_sided_bound")) is not None:
        others += [Triple(estimate.value, bound, None), Triple(estimate.value, None, bound)]
    if estimate and estimate.name.startswith("log_"):
        ratios += [other.exponentiated() for other in others]
    return list(dict.fromkeys([*plain, *others, *ratios, *(ratio.inverse() for ratio in ratios)]))


def _nominal(comparison: Comparison, estimate: Estimate) -> tuple[float, float]:
    """The interval that ignores the looks, as papers often give beside the repeated one."""
    statistic = comparison.statistic
    df = statistic.df[0] if statistic and statistic.name == "t" and statistic.df else math.inf
    reach = (estimate.se or 0.0) * float(scipy.special.stdtrit(df, (1 + estimate.level) / 2))
    return (estimate.value or 0.0) - reach, (estimate.value or 0.0) + reach


def statistics(comparison: Comparison) -> Iterator[tuple[str, float, tuple[float, ...]]]:
    """The name, value and df of its own, and of those that other programs would print for the same test."""
    estimate, statistic = comparison.estimate, comparison.statistic
    if estimate and estimate.value is not None and quantity(estimate.name).kind is Kind.ASSOCIATION:
        yield "r", estimate.value, (comparison.n[0] - 2,)
    if not statistic:
        return
    yield statistic.name, statistic.value, statistic.df
    if statistic.name == "t":
        yield "F", statistic.value**2, (1, *statistic.df)
    elif statistic.name == "z":
        yield "chi_square", statistic.value**2, (1,)
    elif statistic.name == "U" and len(comparison.n) == 2:
        yield "U", math.prod(comparison.n) - statistic.value, ()
    elif statistic.name == "V":
        pairs = comparison.n[0] - comparison.details.get("zero_differences", 0)
        yield "V", pairs * (pairs + 1) / 2 - statistic.value, ()


def p_values(comparison: Comparison) -> list[float]:
    """The plain one and each adjusted one, at its latest look."""
    own_look = [look["p"] for look in comparison.details.get("looks", ())[-1:] if look]
    adjusted = comparison.p_adjusted, comparison.p_history, *comparison.deciding_p
    every = comparison.p, comparison.details.get("p_nominal"), *own_look, *adjusted
    return list(dict.fromkeys(p for p in every if p is not None))
