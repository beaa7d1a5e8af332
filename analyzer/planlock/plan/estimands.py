"""Holds `by`, `compare`, `at` and `scale` to a model, and gives each of its comparisons an estimand."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence

from planlock.core.errors import suggestion
from planlock.methods.capabilities import HasEstimands, Standardises
from planlock.plan.hypothesis import Compare, Hypothesis
from planlock.plan.steps import Catalog, Misfit
from planlock.stats.estimand import SPREAD, Estimand, Form

MOST_CELLS = 2000


def cells_of(by: Sequence[str], columns: Catalog) -> list[tuple[str, ...]]:
    """The last column changes fastest."""
    if math.prod(len(columns[name].groups) for name in by) > MOST_CELLS:
        raise Misfit("by", f"These factors cross to more than the limit of {MOST_CELLS:,} cells.")
    return list(itertools.product(*(columns[name].groups for name in by)))


def estimand_of(
    hypothesis: Hypothesis, columns: Catalog, pair: Sequence[str], term: str | None, at: Mapping[str, str]
) -> Estimand:
    by, response = hypothesis.by, hypothesis.scale == "response"
    at = {name: at[name] for name in sorted(hypothesis.at)}
    if not hypothesis.compare:
        return Estimand(Form.SLOPE, by, at, response=response)
    if term is None:
        return Estimand(Form.PAIR, by, at, [(level,) for level in pair], (1.0, -1.0), response)
    weights = hypothesis.compare.contrasts[term]
    assert isinstance(weights, tuple)
    return Estimand(Form.CONTRAST, by, at, cells_of(by, columns), weights, response)


def with_weights(given: Compare, by: Sequence[str], columns: Catalog) -> Compare:
    """Each contrast as a weight for every cell."""
    if given.pairs or given.levels or given.each_vs or given.all_pairs:
        raise Misfit("compare", "Give contrasts or pairs, and not both. A pair is a contrast with weights 1 and -1.")
    cells = [", ".join(cell) for cell in cells_of(by, columns)]
    contrasts = {}
    for name, weights in sorted(given.contrasts.items()):
        key = f"compare.contrasts.{name}"
        listed = _by_place(key, weights, cells) if isinstance(weights, dict) else weights
        if len(listed) != len(cells):
            order = "; ".join(cells[:12])
            raise Misfit(key, f"A contrast has a weight for each of the {len(cells)} levels, in this order: {order}.")
        if not any(listed):
            raise Misfit(key, "Every weight of this contrast is 0.")
        contrasts[name] = listed
    return Compare(contrasts=dict(contrasts))


def _by_place(key: str, weights: Mapping[str, float], cells: Sequence[str]) -> tuple[float, ...]:
    places = {cell.replace(", ", ","): index for index, cell in enumerate(cells)}
    listed = [0.0] * len(cells)
    for name, weight in weights.items():
        if (place := places.pop(",".join(map(str.strip, name.split(","))), None)) is None:
            raise Misfit(key, f"'{name}' is no level of this contrast, or is named twice. {suggestion(name, cells)}")
        listed[place] = weight
    return tuple(listed)


def misfits(hypothesis: Hypothesis, columns: Catalog) -> Iterator[Misfit]:
    if not hypothesis.contrasting:
        given = {"at": hypothesis.at, "scale": hypothesis.scale != "link"}
        for key in (key for key, value in given.items() if value):
            yield Misfit(key, f"{key} belongs to a model with by, whose marginal means it compares. Remove it.")
        return
    for test in hypothesis.tests:
        if not isinstance(test, HasEstimands):
            continue
        for key, names in ("by", hypothesis.by), ("at", hypothesis.at):
            for name in (name for name in names if name not in test.variables()):
                yield Misfit(key, f"{name} is no predictor of this model. {suggestion(name, test.variables())}")
        if hypothesis.scale == "response" and not isinstance(test, Standardises):
            yield Misfit("scale", f"scale: response is for logistic_model and count_model, and this is {test.name}.")
        contrasts = hypothesis.compare.contrasts if hypothesis.compare else {}
        for name, weights in contrasts.items():
            if isinstance(weights, tuple) and not test.has_means() and abs(sum(weights)) > 1e-9:
                yield Misfit(f"compare.contrasts.{name}", f"{test.name} has no baseline, so weights must add up to 0.")
    yield from _unfit_values(hypothesis, columns)


def _unfit_values(hypothesis: Hypothesis, columns: Catalog) -> Iterator[Misfit]:
    for name, values in hypothesis.at.items():
        if name in (*hypothesis.by, *hypothesis.slices):
            yield Misfit("at", f"{name} can be in only one of by, for_each and at.")
        elif name in columns and (why := _unfit(name, values, columns[name].groups)):
            yield Misfit(f"at.{name}", why)


def _unfit(name: str, values: Sequence[str], levels: Sequence[str]) -> str | None:
    if not values:
        return "Give a value, or a list of them."
    for value in values:
        if levels and value not in levels:
            return f"'{value}' is not a level of {name}. {suggestion(value, levels)}"
        if not levels and value not in SPREAD and not _is_number(value):
            return f"'{value}' is no value of {name}. Write a number, mean, mean - sd or mean + sd."
    return None


def _is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text))
    except ValueError:
        return False
