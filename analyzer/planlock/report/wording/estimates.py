"""The clause that states an estimate, chosen by its kind."""

import itertools
import re
from collections.abc import Callable
from dataclasses import dataclass

from planlock.core.errors import series
from planlock.core.quantities import TYPICAL, Kind, Quantity
from planlock.core.results import Comparison, Estimate
from planlock.methods.models.base import Model
from planlock.methods.registry import quantity
from planlock.report import numbers
from planlock.report.numbers import NumberFormat
from planlock.report.text import Rich, Trusted, Words, bracketed, join, say
from planlock.report.topic import Topic
from planlock.report.wording import groups, notes

MOST_ADJUSTED = 4
MOST_CELLS = 6  # of a contrast, that are named


@dataclass(frozen=True)
class Stated:
    """One estimate, with the words for its parts."""

    topic: Topic
    comparison: Comparison
    estimate: Estimate
    scale: NumberFormat
    described: bool = False  # the sentence before it gave its groups and its outcome
    directed: bool = False  # and said which is the higher

    @property
    def measure(self) -> Quantity:
        return quantity(self.estimate.name)

    def say(self, template: str, **values: Words) -> Rich:
        """The template may use {outcome}, {name}, {amount}, {symbol}, {adjusted}, {first} and {second}."""
        measure, number = self.measure, self.scale.number(self.estimate.value)
        first, second = self.pair or ("", "")
        parts: dict[str, Words] = {
            "outcome": self.topic.label(self.comparison.outcome),
            "name": Trusted(measure.words),
            "amount": self.scale.with_units(number),
            "symbol": say(measure.symbol + " = {it}", it=self.scale.with_units(number)) if measure.symbol else number,
            "first": first,
            "second": second,
            "adjusted": f", {how}," if (how := conditions(self.topic, self.comparison)) else "",
        }
        return say(template, **parts | values)

    @property
    def factors(self) -> list[str]:
        """The columns of its term."""
        return [] if self.topic.pairs else (self.comparison.term or "").split(":")

    def levels(self, column: str) -> list[str]:
        """The first and the second, where the column has two."""
        declared = self.topic.columns[column].groups if column in self.topic.columns else ()
        pair = self.comparison.details.get("levels", {}).get(column) or declared
        return [self.topic.level(column, level) for level in pair] if len(pair) == 2 else []

    @property
    def pair(self) -> list[str]:
        if self.topic.pairs or (len(self.comparison.groups) == 2 and not self.comparison.term):
            return self.topic.groups(self.comparison)
        return self.levels(self.factors[0]) if len(self.factors) == 1 else []

    def step(self, column: str) -> str:
        """Such as "each increase of 1 in age (years)"."""
        units = self.topic.columns[column].units if column in self.topic.columns else None
        return f"each increase of 1 in {self.topic.label(column)}" + (f" ({units})" if units else "")


def _level(stated: Stated) -> Rich:
    comparison = stated.comparison
    subject = (
        groups.subject_of(stated.topic, comparison) if stated.measure.subject else stated.say("{name} of {outcome}")
    )
    return stated.say("the {subject} was {amount}{size}", subject=subject, size=_one_sample(stated))


def _one_sample(stated: Stated) -> Words:
    comparison = stated.comparison
    if not comparison.n or not comparison.descriptives:
        return ""
    [whole], n = comparison.descriptives[:1], comparison.n[0] - comparison.details.get("zero_differences", 0)
    if stated.estimate.name == "proportion" and whole.n == n and whole.mean is not None:
        return bracketed(*groups.rate("", whole).further)
    of_mean = stated.estimate.name == "mean" and not comparison.binary
    sd = groups.spread("SD", whole.sd, stated.scale.decimals) if of_mean else ""
    return bracketed(sd, say("*n* = {n}", n=numbers.count(n)), separator=", ")


def _difference(stated: Stated) -> Rich:
    if not stated.pair:
        return (
            _slope(stated)
            if stated.comparison.term
            else stated.say("the {name} of {outcome} was {amount}{n}", n=_one_sample(stated))
        )
    plain = stated.measure.name.endswith("difference") or stated.measure.kind is Kind.COEFFICIENT
    template = "the difference" if plain else "the typical difference"
    if not stated.described:
        template += " in {subject}"
    which = bracketed(
        "" if plain else stated.say("{name}"), "" if stated.directed else stated.say("{first} minus {second}")
    )
    return stated.say(template + "{which}{adjusted} was {amount}", subject=_measured(stated), which=which)


def _measured(stated: Stated) -> Words:
    by_ranks = not stated.measure.name.endswith("difference") and stated.measure.kind is not Kind.COEFFICIENT
    return stated.say("{outcome}") if by_ranks else groups.subject_of(stated.topic, stated.comparison)


def _slope(stated: Stated) -> Rich:
    template = "the change in {outcome} for {step}{adjusted} was "
    return stated.say(
        template + ("{symbol}" if stated.measure.symbol else "{amount}"), step=stated.step(stated.factors[0])
    )


def _coefficient(stated: Stated) -> Rich:
    term = " against ".join(stated.pair) or stated.topic.term(stated.comparison.term)
    if stated.estimate.value is None:
        return stated.say("for {outcome}, the {name} of {term} had no finite estimate", term=term)
    if stated.estimate.name != "coefficient":
        return stated.say("for {outcome}, the {name} of {term}{adjusted} was {symbol}", term=term)
    if len(stated.factors) > 1:
        return _interaction(stated)
    return _difference(stated)


def _interaction(stated: Stated) -> Rich:
    """Which effect is larger where. `first` and `second` order each factor of two levels."""
    if len(stated.factors) > 2:
        orders = [" minus ".join(pair) for name in stated.factors if (pair := stated.levels(name))]
        term = stated.topic.term(stated.comparison.term)
        return stated.say(
            "for {outcome}, the {name} of {term}{orders} was {symbol}", term=term, orders=bracketed(*orders)
        )
    inner, outer = sorted(stated.factors, key=lambda name: bool(stated.levels(name)))
    ratio, number = stated.measure.kind is Kind.RATIO, stated.scale.number(stated.estimate.value)
    if pair := stated.levels(inner):
        template = "the {name} for {a} against {b}" if ratio else "the difference in {outcome} ({a} minus {b})"
        subject = stated.say(template, a=pair[0], b=pair[1])
    else:
        subject = stated.say(
            "the {name} for {step}" if ratio else "the change in {outcome} for {step}", step=stated.step(inner)
        )
    if notes.simple_effects(stated.topic, stated.comparison):  # which follow, and give its direction
        factors = " and ".join(map(stated.topic.label, stated.factors))
        return stated.say("the interaction of {factors} on {outcome} was {symbol}", factors=factors)
    if outside := stated.levels(outer):
        where = {"one": outside[0], "other": outside[1]}
        if ratio:
            return stated.say("{it} was {n} times as large for {one} as for {other}", it=subject, n=number, **where)
        more = Trusted("higher" if (stated.estimate.value or 0) > 0 else "lower")
        if not stated.topic.rejects(stated.comparison):
            return stated.say("{it} for {one}, less that for {other}, was {symbol}", it=subject, **where)
        return stated.say("{it} was {more} for {one} than for {other}, {symbol}", it=subject, more=more, **where)
    change = "was multiplied by {amount}" if ratio else "changed by {symbol}"
    return stated.say("for {step}, {it} " + change, it=subject, step=stated.step(outer))


def _ratio(stated: Stated) -> Rich:
    if len(stated.factors) > 1:
        return _interaction(stated)
    event = stated.topic.hypothesis.test.process().event
    of = "" if stated.described else f" of {stated.topic.label(event or stated.comparison.outcome)}"
    if stated.pair:
        return stated.say("the {name}{of} for {first} against {second}{adjusted} was {amount}", of=of)
    step = f" for {stated.step(stated.factors[0])}" if stated.comparison.term else ""
    return stated.say("the {name}{of}{step}{adjusted} was {amount}", of=of, step=step)


def _contrast(stated: Stated) -> Rich:
    topic, comparison = stated.topic, stated.comparison
    assert topic.hypothesis.compare and comparison.term
    weights = [numbers.exact(float(weight)) for weight in topic.hypothesis.compare.contrasts[comparison.term]]
    cells = itertools.product(*(topic.columns[name].groups for name in topic.hypothesis.by))
    weighed = [
        say("{it} for {cell}", it=it, cell="/".join(cell))
        for it, cell in zip(weights, cells, strict=False)
        if it != "0"
    ]
    test = topic.hypothesis.test
    on_logs = isinstance(test, Model) and test.link.ratio and topic.hypothesis.scale == "link"
    return stated.say(
        "the contrast “{term}” in {outcome} ({by}, weighted {weights}{logs}){adjusted} was {symbol}",
        term=comparison.term.replace("_", " "),
        weights=join(weighed if len(weighed) <= MOST_CELLS else weights, ", "),
        by=" × ".join(map(topic.label, topic.hypothesis.by)),
        logs=Trusted(", on the logarithmic scale" if on_logs else ""),
    )


def _of_script(stated: Stated) -> Rich:
    return stated.say("for {outcome}, the {name} for {term} was {amount}", term=stated.comparison.term or "")


def _mediated(stated: Stated) -> Rich:
    treatment, mediator = map(stated.topic.label, stated.topic.hypothesis.test.process().mediated or ("", ""))
    for pair in stated.comparison.details.get("levels", {}).values():
        treatment += f" ({' minus '.join(pair)})"
    template = "the {name} of {treatment} on {outcome} through {mediator} was {symbol}"
    return stated.say(template, treatment=treatment, mediator=mediator)


def _share_of_pairs(stated: Stated) -> Rich:
    return stated.say("of the pairs that differed in {outcome}, {amount} had {first} above {second}")


def _association(stated: Stated) -> Rich:
    other = stated.topic.label(stated.topic.hypothesis.test.process().correlated or "")
    n = bracketed(say("*n* = {n}", n=numbers.count(stated.comparison.n[0]))) if stated.comparison.n else ""
    return stated.say("the {name} of {outcome} with {other}{n} was {symbol}", other=other, n=n)


def _distance(stated: Stated) -> Rich:
    if stated.pair:
        return stated.say("for {outcome} under {first} and {second}, the {name} was {symbol}")
    return stated.say("the departure of {outcome} from its planned distribution was {symbol}")


def _omnibus(stated: Stated) -> Rich:
    """Its size follows its test, as the figures of evidence."""
    topic, comparison = stated.topic, stated.comparison
    term = comparison.term or ":".join(topic.hypothesis.by)
    measured = stated.say("{outcome}") if stated.measure.subject == TYPICAL else groups.subject_of(topic, comparison)
    factors = series(map(topic.label, re.split(r":|\s*\+\s*", term)))
    if not term:
        effect = stated.say("the departure of {outcome} from its planned distribution")
    elif "+" in term:
        effect = say(
            "the joint effect of {factors} on {it}", factors=topic.term(term).replace(" + ", " and "), it=measured
        )
    elif ":" in term:
        effect = say("the interaction of {factors} on {it}", factors=factors, it=measured)
    else:
        main = Trusted("main effect" if any(":" in other for other in topic.hypothesis.terms) else "effect")
        effect = say("the {main} of {factors} on {it}", main=main, factors=factors, it=measured)
    if comparison.p is None:
        return stated.say("the size of {effect}{adjusted} was {symbol}", effect=effect)
    significant = Trusted("statistically significant" if topic.rejects(comparison) else "not statistically significant")
    return stated.say("{effect}{adjusted} was {significant}", effect=effect, significant=significant)


CLAUSES: dict[Kind, Callable[[Stated], Rich]] = {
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


def clause(stated: Stated) -> Rich:
    """In lower case, without its interval."""
    said = (_of_script if stated.topic.scripted else CLAUSES[stated.measure.kind])(stated)
    return join([_scope(stated.topic, stated.comparison), said], ", ")


def follows_its_test(topic: Topic, comparison: Comparison) -> bool:
    """Whether `clause` leaves the estimate to the evidence."""
    omnibus = comparison.estimate and quantity(comparison.estimate.name).kind is Kind.OMNIBUS
    return bool(omnibus and comparison.p is not None and not topic.scripted)


def holding(topic: Topic, comparison: Comparison) -> str:
    """Where a lower-order term holds, in a model with interactions."""
    averaged = comparison.details.get("averaged", ())
    numeric = [column for column in averaged if column in topic.columns and topic.columns[column].type == "number"]
    factors = [topic.label(column) for column in averaged if column not in numeric]
    parts = [f"averaged over {series(factors)}"] if factors else []
    parts += [f"at the mean {topic.label(column)}" for column in numeric]
    parts += [f"where {topic.label(column)} is 0" for column in comparison.details.get("at_zero", ())]
    return series(parts)


def conditions(topic: Topic, comparison: Comparison) -> str:
    """Where a model's estimate holds, and what it is adjusted for."""
    test = topic.hypothesis.test
    if not isinstance(test, Model):
        return ""
    own = {*re.split(r":|\s*\+\s*", comparison.term or ""), *topic.hypothesis.by}
    partners = {name for term in test.model_terms() if own.intersection(term) for name in term}
    others = [topic.label(name) for name in test.variables() if name not in partners | topic.hypothesis.at.keys()]
    adjusted = f"adjusted for {series(others) if len(others) <= MOST_ADJUSTED else 'the other predictors'}"
    return " and ".join(filter(None, [holding(topic, comparison), adjusted if others else ""]))


def _scope(topic: Topic, comparison: Comparison) -> Words:
    """What the estimate is over, where that is not simply the rows."""
    hypothesis, zeros = topic.hypothesis, comparison.details.get("zero_differences", 0)
    if zeros and zeros < comparison.n[0]:
        some = f"{comparison.n[0] - zeros:,} of {comparison.n[0]:,}"
        if comparison.groups:
            return Trusted(f"among the {some} pairs that differed")
        return f"among the {some} {topic.noun.plural} that differed from {numbers.exact(topic.null)}"
    match comparison.details.get("averaged_over"):
        case "strata":
            return f"within each {series(map(topic.label, hypothesis.strata))}"
        case "clusters":
            return f"counting each {series(map(topic.label, hypothesis.cluster))} once"
    return ""


def name_of(comparison: Comparison) -> str:
    """What its estimate is called, such as "mean difference"."""
    assert comparison.estimate
    measure = quantity(comparison.estimate.name)
    if comparison.binary and measure.subject == "mean {outcome}":
        return "difference in proportions" if comparison.groups else "proportion"
    return re.sub("statistic|quantile", lambda word: comparison.details.get("metric", word[0]), measure.words)
