"""The prose for one comparison. The estimate leads; then the test; then what qualifies it, and the verdict."""

from collections.abc import Iterator

from planlock.core.results import Comparison
from planlock.report.document import (
    Rich,
    Trusted,
    Words,
    capital,
    join,
    say,
)
from planlock.report.topic import Topic
from planlock.report.wording import estimates, evidence, looks, models
from planlock.report.wording.notes import notes
from planlock.report.wording.verdicts import verdict


def describe(topic: Topic, comparison: Comparison) -> Rich:
    where = say("**{slice}.**", slice=capital(topic.slice(comparison))) if topic.slice(comparison) else ""
    if not comparison.estimate:
        return join([where, *_absent(topic, comparison)])
    after = [
        *models.notes(topic, comparison),
        *notes(topic, comparison),
        *verdict(topic, comparison, comparison.estimate),
    ]
    return join([where, *_results(topic, comparison), *after])


def _absent(topic: Topic, comparison: Comparison) -> Iterator[Rich]:
    titled = len(topic.comparisons) > 1 and not comparison.slice
    what = topic.title(comparison) if titled else topic.label(comparison.outcome)
    yield say("The result for {what} could not be computed: {why}.", what=what, why=comparison.reason or "")
    if (comparison.family_size or 1) > 1:
        yield say("It keeps its place in its family, with *p* = 1.")


def _results(topic: Topic, comparison: Comparison) -> Iterator[Words]:
    """With planned looks, the one that crossed its boundary leads."""
    if "look" not in comparison.details:
        yield _result(topic, comparison)
        return
    latest = looks.place(topic, comparison.details["look"])
    if crossed := looks.earlier_crossing(topic, comparison):
        yield say("The boundary was crossed at {look}.", look=looks.place(topic, crossed))
        if then := looks.as_at(comparison, crossed):
            yield _result(topic, then, Trusted("there"))
    yield _result(topic, comparison, say("at {look}", look=latest))
    yield Trusted("Each interval uses its look's boundary." if crossed else "The interval uses that look's boundary.")


def _result(topic: Topic, comparison: Comparison, lead: Words = "") -> Rich:
    assert comparison.estimate
    opening = estimates.opening(topic, comparison, comparison.estimate)
    figures = [*evidence.effect_sizes(topic, comparison), *evidence.test(topic, comparison)]
    first, *rest = join([lead, *opening, *figures, evidence.bayes_factor(comparison)], ", ")
    return (first._replace(text=first.text[0].upper() + first.text[1:]), *rest, *say("."))
