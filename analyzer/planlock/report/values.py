"""Every number of the results under a key, such as study.H1.estimate, for a paper to cite."""

from collections.abc import Iterator
from typing import Any

from planlock.core.results import Comparison
from planlock.history.results import Dossier
from planlock.report import numbers, topics
from planlock.report.style import Style
from planlock.report.text import Rich, Trusted, Words, plain
from planlock.report.topic import Topic, as_reported
from planlock.report.topics import slug
from planlock.report.wording.comparisons import whole
from planlock.report.wording.groups import decimals_of, observed_groups, rate


def of(dossier: Dossier, style: Style) -> dict[str, Rich]:
    stem = slug(dossier.results.plan.name)
    return {f"{stem}.{key}": style.restyled(value) for key, value in _keyed(dossier, style) if value}


def _keyed(dossier: Dossier, style: Style) -> Iterator[tuple[str, Words]]:
    results = dossier.results
    yield "hash", results.plan.hash[:12]
    yield "deviations", numbers.count(len(results.deviations))
    yield from ((f"count.{slug(name)}", numbers.count(value)) for name, value in results.counts if name != "elsewhere")
    for place, step in ("read", results.flow[0]), ("analysed", results.flow[-1]):
        yield from ((f"{unit}.{place}", numbers.count(getattr(step, unit))) for unit in ("rows", "units"))
    by_id = {topic.id: topic for topic in topics.planned(dossier, style)}
    planned = (by_id[hypothesis.id] for hypothesis in results.hypotheses)  # keys do not follow the authors' order
    taken: set[str] = set()
    for topic in *planned, *topics.explored(dossier, style):
        for index, comparison in enumerate(topic.recorded, 1):
            key = ".".join(
                filter(None, [slug(topic.id), slug(topic.title(comparison)) if len(topic.recorded) > 1 else ""])
            )
            if key in taken:
                key = f"{key}.{len(taken) + index}".lstrip(".")
            taken.add(key)
            yield from ((f"{key}.{name}".lstrip("."), value) for name, value in _of_comparison(topic, comparison))


def _of_comparison(topic: Topic, comparison: Comparison) -> Iterator[tuple[str, Words]]:
    yield "n", Trusted("; ".join(map(numbers.count, dict.fromkeys(comparison.n))))
    for name, estimate in ("estimate", comparison.estimate), ("effect", comparison.effect):
        if estimate and estimate.value is not None:
            scale = topic.scale([comparison], effects=name == "effect")
            yield name, scale.number(estimate.value)
            if estimate.ci:
                yield f"{name}.ci", scale.interval(estimate)
                yield from zip((f"{name}.low", f"{name}.high"), scale.ends(estimate), strict=True)
    if comparison.statistic:
        yield "statistic", numbers.statistic(comparison.statistic)
    for name, p in ("p", comparison.p), ("p.adjusted", comparison.p_adjusted), ("p.history", comparison.p_history):
        if p:
            yield name, numbers.p_value(p, topic.alpha)
    if comparison.estimate:
        yield "result", whole(topic, as_reported(comparison))
        yield from _of_groups(topic, comparison)


def _of_groups(topic: Topic, comparison: Comparison) -> Iterator[tuple[str, Words]]:
    """The mean of a binary outcome is a percentage."""
    groups = observed_groups(topic, comparison)
    if topic.pairs and len(groups) < 2:  # the mean of all the rows is neither group's
        return
    names = [slug(name) for name, _ in groups]
    if len(set(names) - {""}) < len(names):
        names = [str(place) for place in range(1, len(groups) + 1)]
    decimals = decimals_of(topic, comparison, [group.sd for _, group in groups])
    for name, (_, group) in zip(names, groups, strict=True):
        yield f"group.{name}.n", numbers.count(group.n)
        if group.mean is not None:
            yield (
                f"group.{name}.mean",
                rate("", group).shown if comparison.binary else numbers.fixed(group.mean, decimals),
            )
        if group.sd is not None:
            yield f"group.{name}.sd", numbers.fixed(group.sd, decimals)


def as_json(values: dict[str, Rich]) -> dict[str, float | str]:
    """What is one number is a number, to the digits printed."""
    return {key: plain(value) if key.endswith(".hash") else _number(plain(value)) for key, value in values.items()}


def _number(text: str) -> float | str:
    digits = text.replace("−", "-").replace(",", "").removesuffix("%")
    try:
        return int(digits) if digits.lstrip("-").isdigit() else float(digits)
    except ValueError:
        return text


def nested(values: dict[str, str]) -> dict[str, Any]:
    """At the dots of their keys. One that others extend has its own value under `value`."""
    tree: dict[str, Any] = {}
    for key, value in values.items():
        *parents, last = key.split(".")
        branch = tree
        for parent in parents:
            if not isinstance(branch.setdefault(parent, {}), dict):
                branch[parent] = {"value": branch[parent]}
            branch = branch[parent]
        if isinstance(branch.get(last), dict):
            branch[last]["value"] = value
        else:
            branch[last] = value
    return tree
