"""What a result says beside its estimate: medians, paths and cell means; how it was reached; what to beware of."""

import math
from collections.abc import Iterator

from planlock.core.results import Comparison
from planlock.methods.models.base import Fitted
from planlock.report import numbers
from planlock.report.text import Rich, Trusted, Words, closed, definite, join, say, series
from planlock.report.topic import Topic
from planlock.report.wording import groups

SMALL_COUNT = 5
MOST_SIMPLE_EFFECTS = 4
ENDINGS = {
    "reject": "crossed its upper boundary and stopped",
    "accept": "crossed its lower boundary and stopped",
    "continue": "had crossed neither boundary",
}


def in_words(topic: Topic, reason: str) -> str:
    return reason.replace(" units", f" {topic.noun.plural}").replace(" unit ", f" {topic.noun.singular} ")


def fallback(comparison: Comparison) -> str:
    step = comparison.details["fallback"]
    if step["from"] == comparison.method:
        return f"as planned, we then used a fallback, because {step['because']}"
    return f"as planned, {definite(comparison.method)} replaced {definite(step['from'])}, because {step['because']}"


def all_fell_back(topic: Topic) -> bool:
    """Whether every comparison did so in the same way, which is then told once, with the method."""
    ways = {fallback(each) if "fallback" in each.details else "" for each in topic.computed}
    return len(ways) == 1 and "" not in ways


def cautions(topic: Topic, comparison: Comparison) -> Iterator[str]:
    """Clauses that a table's note takes too."""
    details = comparison.details
    if "fallback" in details and not all_fell_back(topic):
        yield fallback(comparison)
    if "run_sds" in details and None in details["run_sds"]:
        single = (name for name, sd in zip(topic.groups(comparison), details["run_sds"], strict=True) if sd is None)
        yield f"the interval leaves out the variation between runs of {' and '.join(single)}, with one run"
    if comparison.reason:
        yield in_words(topic, comparison.reason)
    if comparison.p is not None and details.get("smallest_expected_count", SMALL_COUNT) < SMALL_COUNT - 1e-9:
        if "p_from" in details:
            yield f"an expected count was too small to approximate, so {definite(comparison.method)} gave the p"
        else:
            yield f"an expected count was under {SMALL_COUNT}, where the approximation is rough"


def of(topic: Topic, comparison: Comparison) -> Iterator[Words]:
    details = comparison.details
    yield simple_effects(topic, comparison)
    yield _medians(topic, comparison)
    if "wins" in details:
        yield _contests(topic, comparison)
    if "direct" in details:
        scale = topic.scale([comparison])
        paths = {name: scale.number(details[name]) for name in ("a", "b", "direct", "total")}
        yield say(
            "The paths were *a* = {a} and *b* = {b}; the direct effect was {direct}, and the total {total}.", **paths
        )
    if change := details.get("r2_change"):
        yield say("It added {change} to *R*^{2}.", change=numbers.fixed(change, 3, bounded=True))
    if decision := details.get("decision"):
        yield f"The test {ENDINGS[decision]} after {topic.noun.counted(comparison.n[0])}."
    yield from map(closed, cautions(topic, comparison))


def simple_effects(topic: Topic, comparison: Comparison) -> Words:
    """The direction of a significant interaction of two factors, one of which has two levels."""
    fit, factors = topic.fit(comparison), (comparison.term or "").split(":")
    if not (fit and comparison.estimate and len(factors) == 2 and topic.rejects(comparison)):
        return ""
    term = next((term for term in fit.means if set(term.split(":")) == set(factors)), "")
    cells = [cell for cell in fit.means.get(term, ()) if cell.value is not None]
    levels = [list(dict.fromkeys(cell.levels[place] for cell in cells)) for place in (0, 1)]
    inner = next((place for place in (0, 1) if len(levels[place]) == 2), None)
    test = topic.hypothesis.test
    on_ratios = isinstance(test, Fitted) and test.link.ratio  # differences of means need not then agree with it
    if inner is None or on_ratios or len(levels[1 - inner]) > MOST_SIMPLE_EFFECTS or len(cells) < len(fit.means[term]):
        return ""
    means = {(cell.levels[inner], cell.levels[1 - inner]): cell.value or 0.0 for cell in cells}
    scale, names = groups.means_format(topic, comparison, [cell.se for cell in cells]), term.split(":")
    first, second = levels[inner]
    gaps = {topic.level(names[1 - inner], at): means[first, at] - means[second, at] for at in levels[1 - inner]}
    order = " minus ".join(topic.level(names[inner], level) for level in levels[inner])
    effect = say("The effect of {factor} ({order})", factor=topic.label(names[inner]), order=order)
    if len(gaps) == 2 and math.prod(gaps.values()) > 0:
        by_size = sorted(gaps, key=lambda level: abs(gaps[level]))
        smaller, larger = (say("{level} ({gap})", level=level, gap=scale.amount(gaps[level])) for level in by_size)
        return say(
            "{effect} was larger for {larger} than for {smaller}.", effect=effect, larger=larger, smaller=smaller
        )
    each = [say("{gap} for {level}", gap=scale.amount(gap), level=level) for level, gap in gaps.items()]
    return say("{effect} was {each}.", effect=effect, each=series(each))


def _medians(topic: Topic, comparison: Comparison) -> Words:
    medians = {curve.group: curve.median for curve in groups.curves_of(topic, comparison)}
    if "medians" in comparison.details:
        medians = dict(zip(comparison.groups, comparison.details["medians"], strict=True))
    if not any(medians.values()):
        return ""
    units, by = topic.columns[comparison.outcome].units or "", topic.hypothesis.grouping(topic.columns) or ""
    decimals = numbers.decimals_for(min(filter(None, medians.values())) / 10, 0)
    each = [
        say(
            "{median} for {group}",
            median=Trusted("not reached") if median is None else join([numbers.fixed(median, decimals), units]),
            group=topic.level(by, group),
        )
        for group, median in medians.items()
    ]
    return say("Median {outcome} was {each}.", outcome=topic.label(comparison.outcome), each=series(each))


def _contests(topic: Topic, comparison: Comparison) -> Rich:
    details = comparison.details
    if not details["wins"] + details["ties"] + details["losses"]:
        return say("The two never met.")
    first, second = topic.groups(comparison)
    record = Trusted(f"won {details['wins']:,}, tied {details['ties']:,} and lost {details['losses']:,}")
    return say("In their own contests, {first} {record} against {second}.", first=first, record=record, second=second)
