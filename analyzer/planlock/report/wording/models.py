"""What a model's result says beside its estimate: marginal means, events, paths."""

from collections.abc import Iterator

from planlock.core.results import Comparison, Estimate
from planlock.methods.designs import Response
from planlock.report import numbers
from planlock.report.document import Rich, Trusted, Words, say, series
from planlock.report.numbers import NumberFormat
from planlock.report.topic import Topic

MOST_MEANS = 8


def notes(topic: Topic, comparison: Comparison) -> Iterator[Words]:
    details = comparison.details
    if 0 < len(comparison.marginal_means) <= MOST_MEANS:
        yield _marginal_means(topic, comparison)
    if events := details.get("events"):
        groups = [f" for {name}" for name in topic.groups(comparison)] if len(events) > 1 else [""]
        each = [f"{count:,} in {n:,}{group}" for count, n, group in zip(events, comparison.n, groups, strict=True)]
        yield say("The events numbered {each}.", each=series(each))
    if medians := details.get("medians"):
        yield _medians(topic, comparison, medians)
    if "wins" in details and not details["wins"] + details["ties"] + details["losses"]:
        yield Trusted("The two never met.")
    elif "wins" in details:
        first, second = topic.groups(comparison)
        record = Trusted(f"won {details['wins']:,}, tied {details['ties']:,} and lost {details['losses']:,}")
        yield say(
            "In their own contests, {first} {record} against {second}.", first=first, record=record, second=second
        )
    if "direct" in details:
        paths = {name: numbers.significant(details[name]) for name in ("a", "b", "direct", "total")}
        yield say(
            "The paths were *a* = {a} and *b* = {b}; the direct effect was {direct}, and the total {total}.", **paths
        )
    if change := details.get("r2_change"):
        yield say("It added {change} to *R*^{2}.", change=numbers.fixed(change, 3, bounded=True))
    if epsilon := details.get("epsilon"):
        yield say("The degrees of freedom are corrected by ε = {it}.", it=numbers.fixed(epsilon, 2, bounded=True))


def _marginal_means(topic: Topic, comparison: Comparison) -> Rich:
    assert comparison.estimate
    test = topic.hypothesis.test
    is_chance = comparison.binary or test.process().response is Response.SUCCESSES
    name = "proportion" if is_chance else "mean"
    means = [
        Estimate(name=name, value=mean.value, ci=mean.ci, level=comparison.estimate.level)
        for mean in comparison.marginal_means
    ]
    scale = NumberFormat.of(means, units=topic.columns[comparison.outcome].units)
    groups = [topic.level(topic.hypothesis.by[0], mean.group) for mean in comparison.marginal_means]
    each = [
        say("{cell} for {group}", cell=scale.with_units(scale.cell(mean)), group=group)
        for mean, group in zip(means, groups, strict=True)
    ]
    what = "average predictions" if topic.hypothesis.scale == "response" else "estimated marginal means"
    return say("The {what} were {each}.", what=Trusted(what), each=series(each))


def _medians(topic: Topic, comparison: Comparison, medians: list[float | None]) -> Rich:
    each = [
        say(
            "{median} for {group}",
            median=Trusted("not reached") if median is None else numbers.significant(median),
            group=group,
        )
        for median, group in zip(medians, topic.groups(comparison), strict=True)
    ]
    return say(
        "The Kaplan-Meier median of {outcome} was {each}.", outcome=topic.label(comparison.outcome), each=series(each)
    )
