"""The prose for one comparison: its groups; its estimate with the evidence; what qualifies it; and the verdict."""

from collections.abc import Iterator

from planlock.core.results import Comparison
from planlock.report.text import Rich, Trusted, Words, closed, join, say
from planlock.report.topic import Topic
from planlock.report.wording import estimates, evidence, groups, looks, notes, verdicts


def describe(topic: Topic, comparison: Comparison) -> Rich:
    if not comparison.estimate:
        what = topic.title(comparison) if len(topic.comparisons) > 1 else topic.label(comparison.outcome)
        why = notes.in_words(topic, comparison.reason or "")
        return say("The result for {what} could not be computed: {why}.", what=what, why=why)
    return join([*_results(topic, comparison), *verdicts.of(topic, comparison), *notes.of(topic, comparison)])


def whole(topic: Topic, comparison: Comparison) -> Rich:
    """Its numbers alone, to follow an author's own words."""
    assert comparison.estimate
    figures = list(evidence.of(topic, comparison))
    if estimates.follows_its_test(topic, comparison):
        return join(figures, "; " if topic.style.medical else ", ")
    return topic.style.backed(topic.scale([comparison]).amount(comparison.estimate.value), figures)


def _results(topic: Topic, comparison: Comparison) -> Iterator[Words]:
    """With looks, the one that decided leads."""
    where = _where(topic, comparison)
    latest = looks.latest(topic, comparison)
    ending = verdicts.ending(topic, comparison)
    if earlier := looks.deciding(topic, comparison):
        yield closed(join([where, say("the boundary was crossed at {look}", look=earlier.place)], ", "))
        if earlier.comparison:
            yield _estimate(topic, earlier.comparison, Trusted("there"), ending)
        where = ending = ""
    lead = join([where, latest and say("at {look}", look=latest)], ", ")
    description, directed = groups.clause(topic, comparison)
    if not description:
        yield _estimate(topic, comparison, lead, ending)
        return
    yield closed(join([lead, description], ", "))
    yield _estimate(topic, comparison, "", ending, described=True, directed=directed)


def _where(topic: Topic, comparison: Comparison) -> Words:
    subset = topic.subset(comparison)
    return join([subset and say("for {subset}", subset=subset), *topic.at(comparison)], ", ")


def _estimate(topic: Topic, comparison: Comparison, lead: Words, ending: Words = "", **told: bool) -> Rich:
    assert comparison.estimate
    said = estimates.clause(estimates.Stated(topic, comparison, comparison.estimate, topic.scale([comparison]), **told))
    return closed(join([lead, topic.style.backed(said, evidence.of(topic, comparison)), ending], ", "))
