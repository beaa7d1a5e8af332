"""One hypothesis in a report: its claim, how it was tested, and its results in prose or in a table."""

from collections.abc import Iterator, Sequence

from planlock.core.errors import counted
from planlock.core.results import Comparison
from planlock.plan.conditions import in_words
from planlock.report import numbers
from planlock.report.document import Document
from planlock.report.tables import main
from planlock.report.tables.comparisons import comparisons_table
from planlock.report.text import Rich, Trusted, Words, bracketed, capital, join, say, sentence, series
from planlock.report.topic import MOST_IN_PROSE, Topic
from planlock.report.wording import methods, verdicts
from planlock.report.wording.comparisons import describe
from planlock.report.wording.estimates import name_of

MOST_BESIDE_MAIN = 12  # rows of a table of comparisons that stays in the section beside a main table
MOST_NAMED = 4
ROLES = {"check": " (check)", "estimate": " (estimate)"}


def write(
    document: Document, topic: Topic, marks: Words = "", figures: Sequence[Rich] = (), previous: Topic | None = None
) -> None:
    """`marks` names the deviations that touch it, `figures` cite its own, and `previous` was told before it."""
    hypothesis = topic.hypothesis
    role = f" (sensitivity analysis of {hypothesis.of})" if hypothesis.of else ROLES.get(hypothesis.role, "")
    claim = say("**{id}{role}: {claim}**", id=topic.id, role=role, claim=sentence(hypothesis.claim))
    if topic.verdict == "not_tested":
        condition = in_words(hypothesis.only_if or "", topic.undirected_ids)
        template = "We had planned this test only if {condition}. That was not established, so it was not tested."
        document.paragraph(claim, say(template, condition=condition))
        return
    tabled = topic.tabled
    aside = document.appendix or document
    means = main.table(document if tabled or topic.style.tables_first else aside, topic, tabled=tabled)
    if tabled:
        crowded = means and len(topic.comparisons) > MOST_BESIDE_MAIN
        cited = comparisons_table(aside if crowded else document, topic)
        results = list(_summary(topic, join([means, cited], " and ")))
    else:
        results = [describe(topic, comparison) for comparison in topic.comparisons]
    pictures = [each for each in ("" if tabled else means, *figures) if each]
    shown = say("See {them}.", them=series(pictures)) if pictures else ""
    document.paragraph(claim, *methods.of(topic, previous), *results, verdicts.of_hypothesis(topic), shown, marks)


def _summary(topic: Topic, cited: Rich) -> Iterator[Words]:
    computed = topic.computed
    yield _tally(topic, cited)
    if len(computed) > 1 and topic.on_one_scale:
        yield _exceptions(topic)
        yield _range(topic)
    else:
        yield from _leading(topic)
    if absent := len(topic.comparisons) - len(computed):
        yield Trusted(f"{capital(counted(absent, 'comparison'))} could not be computed.")


def _tally(topic: Topic, cited: Rich) -> Rich:
    hypothesis, verdicts_of = topic.hypothesis, [comparison.verdict for comparison in topic.comparisons]
    good, size = verdicts_of.count("supported") + verdicts_of.count("passed"), len(verdicts_of)
    if hypothesis.role == "estimate" and not hypothesis.criterion:
        return say("We made {size} estimates{cited}.", size=numbers.count(size), cited=bracketed(cited))
    every = "both" if size == 2 else "all"
    some = {0: "neither" if size == 2 else "none", size: every}.get(good, f"{good:,}")
    said = say("Of the {size} comparisons, {some} ", size=numbers.count(size), some=Trusted(some))
    parts: list[Words] = [said, Trusted(_achievement(topic, "was" if good < 2 else "were"))]
    if opposite := verdicts_of.count("opposite"):
        parts.append(
            Trusted(f", and {opposite:,} {'was' if opposite == 1 else 'were'} significant in the opposite direction")
        )
    return join([*parts, bracketed(cited), Trusted(".")], "")


def _achievement(topic: Topic, were: str) -> str:
    hypothesis = topic.hypothesis
    if hypothesis.role == "check":
        return "passed"
    if hypothesis.criterion:
        return "met the criterion"
    if hypothesis.margin or topic.guards:
        return f"showed {'equivalence' if hypothesis.margin else 'non-inferiority'}"
    said = f"{were} statistically significant"
    said += " in the predicted direction" if hypothesis.side else ""
    said += " after adjustment" if topic.adjustment(topic.comparisons[0]) else ""
    return said + (" and large enough" if hypothesis.smallest_effect else "")


def _exceptions(topic: Topic) -> Words:
    """Names the few that went otherwise than the rest."""
    met = [each for each in topic.computed if each.verdict in ("supported", "passed")]
    unmet = [each for each in topic.computed if each.verdict in ("not_supported", "failed", "opposite", "continue")]
    if not (met and unmet):
        return ""
    few, template = (
        (unmet, "The exception{s} {were} {titles}.") if len(unmet) < len(met) else (met, "{These} {were} {titles}.")
    )
    if len(few) > MOST_NAMED:
        return ""
    words = ("s", "were", "These") if len(few) > 1 else ("", "was", "This")
    titles = join((topic.title(each) + (" (opposite)" if each.verdict == "opposite" else "") for each in few), "; ")
    return say(template, titles=titles, **dict(zip(("s", "were", "These"), map(Trusted, words), strict=True)))


def _range(topic: Topic) -> Words:
    computed = topic.computed
    ordered = sorted(computed, key=lambda comparison: (comparison.estimate and comparison.estimate.value) or 0.0)
    low, high = (_extreme(topic, comparison) for comparison in (ordered[0], ordered[-1]))
    order = f" ({topic.order})" if topic.order and "first" not in topic.order.split() else ""
    said = say(
        "The {name}{order} ranged from {low} to {high}.", name=name_of(computed[0]), order=order, low=low, high=high
    )
    assert computed[0].estimate
    if not (topic.hypothesis.margin or topic.guards):
        return said
    return join(
        [said, say("The margin was {it}.", it=verdicts.margin(topic, computed[0].estimate, topic.scale(computed)))]
    )


def _extreme(topic: Topic, comparison: Comparison) -> Rich:
    assert comparison.estimate
    scale = topic.scale(topic.computed)
    interval = scale.labelled_interval(comparison.estimate)
    return join([scale.amount(comparison.estimate.value), bracketed(interval, topic.title(comparison))], "")


def _leading(topic: Topic) -> Iterator[Words]:
    """Estimates that share no scale have no range, so a few stand for them: the findings, or else the first."""
    findings = [each for each in topic.computed if each.verdict in ("supported", "opposite", "failed")]
    if len(findings) > MOST_IN_PROSE:
        yield Trusted(f"The first {MOST_IN_PROSE} of these findings follow.")
    yield from (describe(topic, each) for each in findings[:MOST_IN_PROSE] or topic.computed[:1])
