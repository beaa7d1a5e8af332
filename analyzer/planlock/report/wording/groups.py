"""The sentence that describes the groups of a comparison, before it is tested."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from planlock.core.quantities import TYPICAL, Kind
from planlock.core.results import Comparison
from planlock.core.summaries import CellMean, Curve, Descriptives, MarginalMean
from planlock.methods.designs import Response
from planlock.methods.registry import quantity
from planlock.report import numbers
from planlock.report.numbers import NumberFormat
from planlock.report.text import Rich, Trusted, Words, bracketed, join, rate_of, say, series
from planlock.report.topic import Topic

MOST_GROUPS = 5


class Side(NamedTuple):
    """One group."""

    name: str
    value: float
    shown: Trusted  # that value
    symbol: str = ""  # such as *M*
    further: Sequence[Words] = ()


class Description(NamedTuple):
    subject: Words
    sides: Sequence[Side]
    units: str = ""


def clause(topic: Topic, comparison: Comparison) -> tuple[Rich, bool]:
    """In lower case and without its full stop; and whether it says which of two is the higher."""
    if not (described := description(topic, comparison)):
        return (), False
    if word := _direction(topic, comparison, described):
        first, second = map(_with_summary, described.sides)
        template = f"{{subject}} was {word} for {{first}} than for {{second}}"
        return say(template, subject=described.subject, first=first, second=second), True
    each = [
        say("{value} for {name}{more}", value=join([side.shown, described.units]), name=side.name, more=_more(side))
        for side in described.sides
    ]
    return say("{subject} was {each}", subject=described.subject, each=series(each)), False


def _more(side: Side) -> Rich:
    return bracketed(*side.further, separator=", ")


def _with_summary(side: Side) -> Rich:
    own = say(side.symbol + " = {value}", value=side.shown) if side.symbol else side.shown
    return join([side.name, bracketed(own, *side.further, separator=", ")], "")


def _direction(topic: Topic, comparison: Comparison, described: Description) -> str:
    """Only of a finding, and only where these values and its estimate agree. Against a margin, the sign is none."""
    assert comparison.estimate
    if len(described.sides) != 2 or not topic.rejects(comparison) or topic.null or topic.hypothesis.margin:
        return ""
    (first, second), measure = described.sides, quantity(comparison.estimate.name)
    gap = first.value - second.value
    agrees = not measure.signed or ((comparison.estimate.value or 0.0) - topic.no_effect(comparison.estimate)) * gap > 0
    if first.shown == second.shown or not agrees or measure.kind is Kind.DISTANCE or comparison.role == "check":
        return ""
    return "higher" if gap > 0 else "lower"


def description(topic: Topic, comparison: Comparison) -> Description | None:
    if not comparison.estimate or topic.scripted:
        return None
    if topic.hypothesis.test.process().event:
        return _of_events(topic, comparison)
    if topic.fit(comparison) and not (len(topic.hypothesis.parted_by) == 1 and not any(topic.hypothesis.test.needs())):
        return _of_model(topic, comparison)
    if not 1 < len(comparison.groups) == len(comparison.descriptives) <= MOST_GROUPS:
        return None
    names, values = topic.groups(comparison), comparison.details.get("values")
    if values and not _are_the_means(comparison, values):
        return _of_scores(topic, comparison, names, values)
    return _observed(topic, comparison, names, comparison.descriptives)


def _are_the_means(comparison: Comparison, values: Sequence[float | None]) -> bool:
    assert comparison.estimate
    pairs = zip(values, (group.mean for group in comparison.descriptives), strict=True)
    equal = all(value is not None and mean is not None and math.isclose(value, mean) for value, mean in pairs)
    return equal and quantity(comparison.estimate.name).subject == "mean {outcome}"


def subject_of(topic: Topic, comparison: Comparison) -> Rich:
    """What its estimate measures, such as "mean score" or "rate of clicks"."""
    assert comparison.estimate
    measure, outcome = quantity(comparison.estimate.name), topic.label(comparison.outcome)
    template = measure.subject or "{outcome}"
    if comparison.binary and template == "mean {outcome}":
        template = "{rate}"
    metric = " per ".join(map(topic.label, comparison.details.get("metric", "").split(" per ")))
    return say(template, outcome=outcome, rate=rate_of(outcome), metric=metric)


def _of_scores(
    topic: Topic, comparison: Comparison, names: Sequence[str], values: Sequence[float | None]
) -> Description | None:
    scale = topic.scale([comparison])
    each = replace(scale, suffix="%") if scale.factor == 100 else scale
    sides = [
        Side(name, value, each.number(value)) for name, value in zip(names, values, strict=True) if value is not None
    ]
    adjusted = "averaged_over" in comparison.details or getattr(topic.hypothesis.test, "covariate", None)
    subject = say("the adjusted {it}" if adjusted else "the {it}", it=subject_of(topic, comparison))
    units = _units(topic, comparison) if scale.units and not each.suffix else ""
    return Description(subject, sides, units) if len(sides) == len(names) else None


def decimals_of(topic: Topic, comparison: Comparison, spreads: Sequence[float | None]) -> int:
    """Those of its estimate, where that is in the outcome's units too."""
    assert comparison.estimate
    if quantity(comparison.estimate.name).in_units or comparison.estimate.name == "coefficient":
        return topic.scale([comparison]).decimals
    widest = max(filter(None, spreads), default=0.0)
    return numbers.decimals_for(widest, 1 if widest >= 10 else 2)


def _units(topic: Topic, comparison: Comparison) -> str:
    return (topic.columns[comparison.outcome].units or "") if comparison.outcome in topic.columns else ""


def _observed(
    topic: Topic, comparison: Comparison, names: Sequence[str], groups: Sequence[Descriptives]
) -> Description | None:
    assert comparison.estimate
    outcome = topic.label(comparison.outcome)
    if any(group.mean is None for group in groups):
        return None
    if comparison.binary:
        return Description(say("the {rate}", rate=rate_of(outcome)), list(map(rate, names, groups)))
    decimals = decimals_of(topic, comparison, [group.sd for group in groups])
    sizes = comparison.n if "run_sds" in comparison.details else [group.n for group in groups]
    counted = [say("*n* = {n}", n=numbers.count(n)) for n in sizes]
    if quantity(comparison.estimate.name).subject == TYPICAL:
        medians = [group.median or 0.0 for group in groups]
        sides = [
            Side(name, median, numbers.fixed(median, decimals), "*Mdn*", [n])
            for name, median, n in zip(names, medians, counted, strict=True)
        ]
        return Description(say("median {outcome}", outcome=outcome), sides, _units(topic, comparison))
    sds = comparison.details.get("run_sds") or [group.sd for group in groups]
    sides = [
        Side(
            name, group.mean or 0.0, numbers.fixed(group.mean or 0.0, decimals), "*M*", [spread("SD", sd, decimals), n]
        )
        for name, group, sd, n in zip(names, groups, sds, counted, strict=True)
    ]
    return Description(say("mean {outcome}", outcome=outcome), sides, _units(topic, comparison))


def spread(symbol: str, value: float | None, decimals: int) -> Words:
    return "" if value is None else say(f"*{symbol}* = {{value}}", value=numbers.fixed(value, decimals))


def rate(name: str, group: Descriptives) -> Side:
    share = group.mean or 0.0
    decimals = max(1, numbers.decimals_for(100 * min(share, 1 - share), 1)) if group.n > 1000 else 1
    fraction = Trusted(f"{round(share * group.n):,}/{group.n:,}")
    return Side(name, share, Trusted(f"{numbers.fixed(100 * share, decimals)}%"), further=[fraction])


def _factor(topic: Topic, comparison: Comparison) -> str | None:
    """The one column whose levels it compares."""
    names = topic.hypothesis.by if topic.hypothesis.contrasting else (comparison.term or "").split(":")
    return names[0] if len(names) == 1 else None


def observed_groups(topic: Topic, comparison: Comparison) -> list[tuple[str, Descriptives]]:
    """The levels that it compares, or else its one sample."""
    fit, factor = topic.fit(comparison), _factor(topic, comparison)
    if fit and factor in fit.means and not topic.hypothesis.at:
        cells = (cell for cell in fit.means[factor] if not topic.pairs or cell.levels[0] in comparison.groups)
        return [(cell.levels[0], cell.observed) for cell in cells if cell.observed]
    if len(comparison.descriptives) == 1:
        return [("all", comparison.descriptives[0])]
    matching = len(comparison.groups) == len(comparison.descriptives)
    return list(zip(comparison.groups, comparison.descriptives, strict=True)) if matching else []


def _of_model(topic: Topic, comparison: Comparison) -> Description | None:
    """The groups' own values, where the model has one row for each unit; otherwise its marginal means."""
    fit, factor = topic.fit(comparison), _factor(topic, comparison)
    if not (fit and factor and factor in fit.means):
        return None
    cells = {cell.levels[0]: cell for cell in fit.means[factor]}
    levels = comparison.groups if topic.pairs else list(cells)
    if len(levels) > MOST_GROUPS or not cells.keys() >= set(levels):
        return None
    names, process = [topic.level(factor, level) for level in levels], topic.hypothesis.test.process()
    observed = [described for level in levels if (described := cells[level].observed)]
    conditional = topic.hypothesis.at or comparison.details.get("at_zero")
    if not (process.groupings or process.extent or conditional or topic.hypothesis.cluster):
        return _observed(topic, comparison, names, observed)
    if comparison.marginal_means:
        return _estimated(topic, comparison, names, comparison.marginal_means)
    return None if conditional else _estimated(topic, comparison, names, [cells[level] for level in levels])


def means_format(topic: Topic, comparison: Comparison, errors: Sequence[float | None]) -> NumberFormat:
    if comparison.binary or topic.hypothesis.test.process().response is Response.SUCCESSES:
        return NumberFormat(1, factor=100, suffix="%")
    return NumberFormat(decimals_of(topic, comparison, errors), units=_units(topic, comparison))


def _estimated(
    topic: Topic, comparison: Comparison, names: Sequence[str], means: Sequence[MarginalMean | CellMean]
) -> Description | None:
    if len(means) != len(names) or any(mean.value is None for mean in means):
        return None
    scale, outcome = means_format(topic, comparison, [mean.se for mean in means]), topic.label(comparison.outcome)
    sides = [
        Side(name, mean.value or 0.0, scale.number(mean.value), "" if scale.suffix else "*M*", [_error(mean, scale)])
        for name, mean in zip(names, means, strict=True)
    ]
    subject = f"the estimated {rate_of(outcome)}" if scale.suffix else f"estimated mean {outcome}"
    return Description(subject, sides, scale.units)


def _error(mean: MarginalMean | CellMean, scale: NumberFormat) -> Words:
    return "" if mean.se is None else say("*SE* = {se}", se=scale.number(mean.se))


def curves_of(topic: Topic, comparison: Comparison) -> Sequence[Curve]:
    """Those that the record has of this comparison's groups."""
    first = topic.comparisons[0]
    if (comparison.outcome, comparison.slice) != (first.outcome, first.slice) or topic.hypothesis.at:
        return ()
    curves = {curve.group: curve for curve in topic.judged.curves}
    if topic.pairs:
        return [curves[name] for name in comparison.groups] if curves.keys() >= set(comparison.groups) else ()
    return topic.judged.curves if _factor(topic, comparison) == topic.hypothesis.grouping(topic.columns) else ()


def _of_events(topic: Topic, comparison: Comparison) -> Description | None:
    counts = {curve.group: (curve.events, curve.n) for curve in curves_of(topic, comparison)}
    if len(events := comparison.details.get("events", ())) == 2:
        counts = dict(zip(comparison.groups, zip(events, comparison.n, strict=True), strict=True))
    event = topic.label(topic.hypothesis.test.process().event or "")
    by = topic.hypothesis.grouping(topic.columns) or ""
    sides = [rate(topic.level(by, name), Descriptives(n=n, mean=had / n)) for name, (had, n) in counts.items()]
    return Description(say("the proportion with {event}", event=event), sides) if sides else None
