"""The clause that states an estimate, chosen by its kind."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from planlock.core.errors import listing
from planlock.core.quantities import Kind, Quantity
from planlock.core.results import Comparison, Estimate
from planlock.methods.models.base import Model
from planlock.methods.registry import quantity
from planlock.report import numbers
from planlock.report.document import Rich, Trusted, Words, join, rate_of, say
from planlock.report.numbers import NumberFormat
from planlock.report.topic import Topic


@dataclass(frozen=True)
class _Stated:
    """One estimate, with the words for its parts."""

    topic: Topic
    comparison: Comparison
    estimate: Estimate
    scale: NumberFormat

    @property
    def measure(self) -> Quantity:
        return quantity(self.estimate.name)

    def say(self, template: str, **values: Words) -> Rich:
        """The template may use {outcome}, {name}, {amount} and {symbol}, and of two groups {first} and {second}."""
        topic, measure, number = self.topic, self.measure, self.scale.number(self.estimate.value)
        first, second = topic.groups(self.comparison) if self.of_two_groups else ("", "")
        parts: dict[str, Words] = {
            "outcome": topic.label(self.comparison.outcome),
            "name": Trusted(measure.words),
            "amount": self.scale.with_units(number),
            "symbol": say(measure.symbol + " = {value}", value=number) if measure.symbol else number,
            "first": first,
            "second": second,
        }
        return say(template, **parts | values)

    @property
    def of_two_groups(self) -> bool:
        return len(self.comparison.groups) == 2

    @property
    def subject(self) -> Rich:
        """What was measured, such as "mean score" or "rate of clicks"."""
        template = self.measure.subject or "{outcome}"
        if self.comparison.binary and self.measure.in_units and template == "mean {outcome}":
            template = "{rate}"
        rate = rate_of(self.topic.label(self.comparison.outcome))
        return self.say(template, rate=rate, metric=self.comparison.details.get("metric", ""))

    def groups_with_values(self) -> dict[str, Words]:
        """`first` and `second`, each with its own value where that is what was compared."""
        comparison, scale = self.comparison, self.scale
        values = comparison.details.get("values")
        if values is None and comparison.binary and self.measure.subject in ("{rate}", "mean {outcome}"):
            values = [group.mean for group in comparison.descriptives]
        if not values or None in values:
            return {}
        each = replace(scale, suffix="%" if scale.factor == 100 else "")
        names = zip(("first", "second"), self.topic.groups(comparison), values, strict=True)
        return {key: say("{name} ({value})", name=name, value=each.number(value)) for key, name, value in names}

    @property
    def size(self) -> Words:
        """The n of one sample, in brackets."""
        if not self.comparison.n:
            return ""
        return say(
            " (*n* = {n})", n=numbers.count(self.comparison.n[0] - self.comparison.details.get("zero_differences", 0))
        )


def _level(stated: _Stated) -> Rich:
    subject = stated.subject if stated.measure.subject else stated.say("{name} of {outcome}")
    return stated.say("the {subject} was {amount}{n}", subject=subject, n=stated.size)


def _difference(stated: _Stated) -> Rich:
    if stated.topic.hypothesis.contrasting:
        return _of_model(stated)
    if not stated.of_two_groups:
        return stated.say("the {name} {outcome} was {amount}{n}", n=stated.size)
    scale, topic, value = stated.scale, stated.topic, stated.estimate.value or 0.0
    # Against a margin, the sign is not the finding.
    if topic.guards or topic.hypothesis.margin or scale.number(value) == scale.number(0):
        template = "the difference in {subject}, {first} minus {second}, was {amount}"
    elif value > 0:
        template = "the {subject} was {amount} higher for {first} than for {second}"
    else:
        template = "the {subject} was lower for {first} than for {second}, a difference of {amount}"
    if not stated.measure.name.endswith("difference"):
        template += " ({name})"
    return stated.say(template, subject=stated.subject, **stated.groups_with_values())


def _of_model(stated: _Stated) -> Rich:
    """A difference of two marginal means, or of average predictions one unit apart."""
    topic = stated.topic
    between = f"for one more unit of {topic.term(stated.comparison.term)}"
    if stated.of_two_groups:
        between = " minus ".join(topic.groups(stated.comparison))
    between = ", ".join(filter(None, [between, holding(topic, stated.comparison)]))
    return stated.say("in the model of {outcome}, the {name}, {between}, was {amount}", between=between)


def _contrast(stated: _Stated) -> Rich:
    topic, comparison = stated.topic, stated.comparison
    assert topic.hypothesis.compare and comparison.term
    weights = [numbers.exact(float(weight)) for weight in topic.hypothesis.compare.contrasts[comparison.term]]
    test = topic.hypothesis.test
    on_logs = isinstance(test, Model) and test.link.ratio and topic.hypothesis.scale == "link"
    where = ["on the logarithmic scale" if on_logs else "", holding(topic, comparison)]
    return stated.say(
        "in the model of {outcome}, the contrast {term} (weights {weights} over {by}){where} was {symbol}",
        term=comparison.term,
        weights=join(weights, ", "),
        by=" × ".join(map(topic.label, topic.hypothesis.by)),
        where=f", {' and '.join(filter(None, where))}," if any(where) else "",
    )


def _of_script(stated: _Stated) -> Rich:
    return stated.say("for {outcome}, the {name} of {term} was {amount}", term=stated.comparison.term or "")


def _mediated(stated: _Stated) -> Rich:
    treatment, mediator = map(stated.topic.label, stated.topic.hypothesis.test.process().mediated or ("", ""))
    for pair in stated.comparison.details.get("levels", {}).values():
        treatment += f" ({' minus '.join(pair)})"
    template = "the {name} of {treatment} on {outcome} through {mediator} was {symbol}"
    return stated.say(template, treatment=treatment, mediator=mediator)


def _ratio(stated: _Stated) -> Rich:
    if not stated.of_two_groups:
        return _coefficient(stated) if stated.comparison.term else stated.say("the {name} of {outcome} was {amount}")
    return stated.say("the {subject} for {first} was {amount} times that for {second} ({name})", subject=stated.subject)


def _share_of_pairs(stated: _Stated) -> Rich:
    return stated.say("of the pairs that differed in {outcome}, {amount} had {first} above {second}")


def _coefficient(stated: _Stated) -> Rich:
    topic, comparison = stated.topic, stated.comparison
    term = " against ".join(topic.groups(comparison)) if stated.of_two_groups else topic.term(comparison.term)
    if stated.estimate.value is None:
        return stated.say("in the model of {outcome}, the {name} of {term} had no finite estimate", term=term)
    if contrast := topic.contrast(comparison):
        term += f" ({contrast})"
    if where := holding(topic, comparison):
        term += f", {where},"
    return stated.say("in the model of {outcome}, the {name} of {term} was {symbol}", term=term)


def holding(topic: Topic, comparison: Comparison) -> str:
    """Where a lower-order term holds, in a model with interactions."""
    averaged = comparison.details.get("averaged", ())
    numeric = [column for column in averaged if column in topic.columns and topic.columns[column].type == "number"]
    factors = [topic.label(column) for column in averaged if column not in numeric]
    parts = [f"averaged over {' and '.join(factors)}"] if factors else []
    parts += [f"at the mean {topic.label(column)}" for column in numeric]
    parts += [f"where {topic.label(column)} is 0" for column in comparison.details.get("at_zero", ())]
    return " and ".join(parts)


def _association(stated: _Stated) -> Rich:
    other = stated.topic.label(stated.topic.hypothesis.test.process().correlated or "")
    return stated.say("the {name} of {outcome} with {other} was {symbol}", other=other)


def _distance(stated: _Stated) -> Rich:
    if stated.of_two_groups:
        return stated.say("for {outcome} under {first} and {second}, the {name} was {symbol}")
    return stated.say("the departure of {outcome} from its planned distribution was {symbol}")


def _omnibus(stated: _Stated) -> Rich:
    topic, comparison = stated.topic, stated.comparison
    term = comparison.term or ":".join(topic.hypothesis.by)
    if not term:
        return _distance(stated)
    factor = f"the interaction {topic.term(term)}" if ":" in term and "+" not in term else topic.term(term)
    factor = f"{factor.replace(' + ', ' and ')} together" if "+" in term else factor
    if term in topic.hypothesis.by and len(topic.hypothesis.by) > 1:
        factor = f"the main effect of {factor}"
    if where := holding(topic, comparison):
        factor += f", {where},"
    if len(topic.hypothesis.by) > 1:
        return stated.say("for {outcome}, {factor} had the size {symbol}", factor=factor)
    return stated.say(
        "the size of the association of {it} with {factor} was {symbol}", it=stated.subject, factor=factor
    )


CLAUSES: dict[Kind, Callable[[_Stated], Rich]] = {
    Kind.LEVEL: _level,
    Kind.DIFFERENCE: _difference,
    Kind.RATIO: _ratio,
    Kind.SHARE_OF_PAIRS: _share_of_pairs,
    Kind.COEFFICIENT: _coefficient,
    Kind.CONTRAST: _contrast,
    Kind.MEDIATED: _mediated,
    Kind.ASSOCIATION: _association,
    Kind.DISTANCE: _distance,
    Kind.OMNIBUS: _omnibus,
}


def _scope(topic: Topic, comparison: Comparison) -> Words:
    """What the estimate is over, where that is not simply the rows."""
    hypothesis, zeros = topic.hypothesis, comparison.details.get("zero_differences", 0)
    if zeros and zeros < comparison.n[0]:
        some = f"{comparison.n[0] - zeros:,} of {comparison.n[0]:,}"
        if comparison.groups:
            return Trusted(f"among the {some} pairs that differed")
        return Trusted(f"among the {some} {topic.unit_noun}s that differed from {numbers.exact(topic.null)}")
    match comparison.details.get("averaged_over"):
        case "strata":
            return f"within each {listing(map(topic.label, hypothesis.strata))}"
        case "clusters":
            return f"counting each {listing(map(topic.label, hypothesis.cluster))} once"
    return ""


def opening(topic: Topic, comparison: Comparison, estimate: Estimate) -> Iterator[Words]:
    """The clauses that open a result, the first in lower case: the estimate, and its interval."""
    scale, kind = topic.scale([comparison]), quantity(estimate.name).kind
    yield _scope(topic, comparison)
    yield (_of_script if topic.scripted else CLAUSES[kind])(_Stated(topic, comparison, estimate, scale))
    yield scale.labelled_interval(estimate)
    if kind in (Kind.COEFFICIENT, Kind.CONTRAST) and estimate.se:
        yield say("*SE* = {se}", se=scale.number(estimate.se))


def name_of(comparison: Comparison) -> str:
    """What its estimate is called, such as "mean difference"."""
    assert comparison.estimate
    measure = quantity(comparison.estimate.name)
    if comparison.binary and measure.subject == "mean {outcome}":
        return "difference in proportions" if comparison.groups else "proportion"
    return re.sub("statistic|quantile", lambda word: comparison.details.get("metric", word[0]), measure.words)
