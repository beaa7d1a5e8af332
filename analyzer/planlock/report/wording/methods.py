"""How a hypothesis was tested, as its authors would say it."""

import re
from collections.abc import Iterator, Sequence

from planlock.core.errors import series
from planlock.core.quantities import Kind
from planlock.fitting.terms import parse_predictors
from planlock.history.standing import events_at_looks
from planlock.methods.designs import Design
from planlock.methods.registry import quantity
from planlock.plan.conditions import in_words
from planlock.plan.schema import Plan
from planlock.report import nouns, numbers
from planlock.report.text import Trusted, Words, closed, indefinite, join, say
from planlock.report.topic import Topic
from planlock.report.wording import notes, rules
from planlock.report.wording.estimates import name_of
from planlock.report.wording.evidence import shows_adjusted, telling_effect
from planlock.stats.corrections import CORRECTIONS

MOST_NAMED = 6
SPENDING = {"obrien_fleming": "O'Brien-Fleming", "pocock": "Pocock"}


def shared(plan: Plan, topics: Sequence[Topic]) -> Iterator[Words]:
    """What holds for all the hypotheses."""
    primary = next((topic for topic in topics if plan.primary_outcome in topic.hypothesis.outcome), None)
    if primary and len({outcome for topic in topics for outcome in topic.hypothesis.outcome}) > 1:
        yield say("The primary outcome was {outcome}.", outcome=primary.label(plan.primary_outcome))
    tested = [topic for topic in topics if topic.hypothesis.family and any(each.p for each in topic.comparisons)]
    alphas, sides = {topic.alpha for topic in tested}, {topic.hypothesis.alternative for topic in topics}
    level = say("α = {alpha}", alpha=numbers.exact(min(alphas), bounded=True)) if len(alphas) == 1 else ""
    if tested and "two_sided" in sides:
        unless = Trusted(" unless stated otherwise" if len(sides) > 1 else "")
        yield closed(join([say("tests were two-sided{unless}", unless=unless), level], ", with "))
    elif level:
        yield say("Tests used {level}.", level=level)
    for name in dict.fromkeys(topic.hypothesis.family for topic in tested):
        yield _family([topic for topic in topics if topic.hypothesis.family == name], with_alpha=not level)
    yield from _looks(plan, tested)
    effects = (telling_effect(topic, each) for topic in topics for each in topic.computed[:1])
    if any(effect and quantity(effect.name).symbol == "β" for effect in effects):
        yield Trusted("Standardised coefficients are given as β.")


def _family(members: Sequence[Topic], *, with_alpha: bool) -> Words:
    first = next((topic for topic in members if topic.computed), members[0])
    family, size = first.family, first.comparisons[0].family_size or 1
    ids = family.order or [topic.id for topic in members]
    named = series(ids) if len(ids) <= MOST_NAMED else f"{len(ids)} hypotheses"
    alpha = say(" at α = {alpha}", alpha=numbers.exact(first.alpha, bounded=True)) if with_alpha else ""
    words: dict[str, Words] = {"ids": named, "alpha": alpha, "size": numbers.count(size)}
    if own := first.comparisons[0].details.get("own_correction"):
        return say("For {ids}, *p*_{adj} is {how}{alpha}, and intervals are simultaneous.", how=own, **words)
    if size == 1:
        return say("We tested {ids}{alpha}.", **words) if alpha else ""
    if family.correction == "none":
        return say("We tested the {size} comparisons of {ids}{alpha} without adjustment.", **words)
    words["intervals"] = Trusted("simultaneous" if first.simultaneous else "not adjusted for multiplicity")
    if family.order:
        words["symbol"] = say(", which *p*_{adj} allows for") if any(map(_prints_adjusted, members)) else ""
        return say("We tested {ids} in this fixed sequence{alpha}{symbol}; intervals are {intervals}.", **words)
    template = (
        "We adjusted *p* values for the {size} comparisons of {ids} by the {name} procedure (*p*_{adj}){alpha}; "
        "intervals are {intervals}."
    )
    return say(template, name=Trusted(CORRECTIONS[family.correction].label), **words)


def _prints_adjusted(topic: Topic) -> bool:
    return topic.tabled or any(shows_adjusted(topic, comparison) for comparison in topic.computed)


def _looks(plan: Plan, tested: Sequence[Topic]) -> Iterator[Words]:
    if not (tested and plan.sample.looks):
        return
    noun = nouns.Noun("events") if plan.sample.events else nouns.of_unit(plan, plan.data.unit)
    if plan.sample.spending:
        sizes = series(f"{units:,}" for units in plan.sample.planned_looks)
        who = "The amended plan has" if any(topic.amended for topic in tested) else "We planned"
        yield f"{who} looks after {sizes} {noun.plural}, with {SPENDING[plan.sample.spending]} spending of α."
        yield _taken(tested)
    else:
        yield f"We monitored the data up to {noun.counted(plan.sample.last_look)}, with a confidence sequence."
    yield say("The sequential *p* (*p*_{seq}) and the intervals (repeated confidence intervals) allow for these looks.")


def _taken(tested: Sequence[Topic]) -> Words:
    events = sorted(events_at_looks(each for topic in tested for each in topic.comparisons))
    return f"We analysed the data at {series(f'{count:,}' for count in events)} events." if events[1:] else ""


def of(topic: Topic, previous: Topic | None) -> Iterator[Words]:
    hypothesis = topic.hypothesis
    if hypothesis.only_if:
        condition = in_words(hypothesis.only_if, topic.undirected_ids)
        yield say("We had planned this test only if {condition}, and that condition was met.", condition=condition)
    if previous and topic.fits and _model(previous) == _model(topic):
        yield Trusted("We used the same model.")
    else:
        yield closed(join([_rows(topic), _test(topic)], ", "))
        yield _replacement(topic)
        yield from _random_effects(topic)
        yield _singular(topic)
    if hypothesis.criterion:
        yield say("The criterion was that {rule}.", rule=rules.criterion(hypothesis.criterion))


def _model(topic: Topic) -> tuple[object, ...]:
    fitted = [(fit.outcome, fit.slice, fit.coefficients, fit.random) for fit in topic.fits]
    return fitted, _rows(topic), _test(topic)


def _singular(topic: Topic) -> Words:
    singular = [each for each in topic.computed if each.details.get("singular_fit")]
    which = "The fit was" if len(singular) == len(topic.computed) else "Some fits were"
    return Trusted(f"{which} singular, with a random variance or correlation at its boundary.") if singular else ""


def _rows(topic: Topic) -> Words:
    where = topic.hypothesis.where
    condition = say("using only the observations where {it}", it=rules.condition(where, topic.label)) if where else ""
    version = Trusted(f"under version {topic.earlier_version} of the plan" if topic.earlier_version else "")
    data = "on an earlier version of the data" if topic.on_earlier_data else ""
    return join([version, Trusted("on data from outside the plan" if topic.on_frame else data), condition], ", ")


def _test(topic: Topic) -> Words:
    hypothesis, shown = topic.hypothesis, topic.computed or topic.comparisons
    planned = (each.details["fallback"]["from"] if "fallback" in each.details else each.method for each in shown)
    methods = " or ".join(map(indefinite, dict.fromkeys(planned)))
    if topic.computed and all(comparison.p is None for comparison in topic.computed) and not topic.scripted:
        how = f" with {methods}" if topic.fits else ""
        how = " by the bootstrap" if hypothesis.resamples else how
        truth = hypothesis.test.process().truth
        what = name_of(topic.computed[0])
        what += f" of {topic.label(topic.computed[0].outcome)} against {topic.label(truth)}" if truth else ""
        return say("we estimated the {what}{how}{over}, without a test", what=what, how=how, over=_over(topic))
    particulars = hypothesis.test.particulars(topic.label)
    if notes.all_fell_back(topic):
        random = hypothesis.test.process().random
        features = ", and ".join(filter(None, [particulars, random and _in_words(topic, random)]))
        return join([say("we had planned {methods}", methods=methods), features and f"with {features}"], ", ")
    one_sided = "one-sided" if topic.tabled else ""  # in prose, each p says so
    sides = {"two_sided": "", "equivalent": "as two one-sided tests"}.get(hypothesis.alternative, one_sided)
    strata = f"stratified by {series(map(topic.label, hypothesis.strata))}" if hypothesis.strata else ""
    used = say("we used {methods}{null}{over}", methods=methods, over=_over(topic), null=_against(topic))
    return join([used, Trusted(sides), particulars and f"with {particulars}", strata], ", ")


def _replacement(topic: Topic) -> Words:
    return closed(notes.fallback(topic.computed[0])) if notes.all_fell_back(topic) else ""


def _over(topic: Topic) -> str:
    """What its intervals are over, where a reader could not tell."""
    hypothesis = topic.hypothesis
    if hypothesis.cluster:
        return f", clustered by {series(map(topic.label, hypothesis.cluster))}"
    if items := sorted({each.details["items"] for each in topic.computed if "items" in each.details}):
        return f" ({items[0]:,} to {items[-1]:,} items)" if items[1:] else f" ({items[0]:,} items)"
    unnamed = topic.noun.plural in ("observations", "cases")
    if unnamed or hypothesis.test.process().groupings or topic.scripted:
        return ""
    return f" over {topic.noun.plural}" if topic.over_seeds or hypothesis.design.matched or hypothesis.resamples else ""


def _against(topic: Topic) -> Words:
    first = next(iter(topic.computed), None)
    if not (first and first.estimate) or topic.guards or topic.hypothesis.margin:
        return ""
    of_level = quantity(first.estimate.name).kind is Kind.LEVEL and topic.hypothesis.design is Design.ONE
    if not (topic.null or (of_level and "null_value" in topic.hypothesis.test.honours)):
        return ""
    scale = topic.scale([first])
    return say(" against {null}", null=scale.with_units(scale.planned(topic.no_effect(first.estimate))))


def _random_effects(topic: Topic) -> Iterator[Words]:
    structures = dict.fromkeys(each.details["random"] for each in topic.computed if "random" in each.details)
    if len(structures) != 1 or topic.hypothesis.test.process().occasions:
        return
    yield f"{'The fallback' if notes.all_fell_back(topic) else 'It'} had {_in_words(topic, next(iter(structures)))}."


def _in_words(topic: Topic, random: str) -> str:
    """From lme4's notation."""
    terms = re.findall(r"\(([^|()]*)\| *([^()]*)\)", random)
    by_slopes: dict[str, list[str]] = {}
    for effects, group in terms:
        written = [effect.strip() for effect in effects.split("+") if effect.strip() not in "01"]
        slopes = series(topic.term(":".join(term)) for term in (parse_predictors("+".join(written)) if written else ()))
        by_slopes.setdefault(slopes, []).append(" and ".join(topic.term(name.strip()) for name in group.split("/")))
    parts = [
        f"intercepts{f' and slopes of {slopes}' if slopes else ''} by {' and by '.join(groups)}"
        for slopes, groups in by_slopes.items()
    ]
    return f"random {', and '.join(parts)}"
