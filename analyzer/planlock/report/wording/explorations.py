"""The part of a report that gives every exploration on record."""

from collections.abc import Sequence

from planlock.core.results import Comparison
from planlock.history.results import Dossier
from planlock.plan.defaults import spelt_out
from planlock.plan.diff import shown
from planlock.report import numbers
from planlock.report.document import Column, Document
from planlock.report.tables.comparisons import floor_note, p_cell
from planlock.report.text import Trusted, Words, say
from planlock.report.topic import Topic
from planlock.report.wording import hypotheses, rules
from planlock.report.wording.evidence import sample_size

MOST_EXPLORATIONS_IN_PROSE = 6


def _explored_title(topic: Topic, comparison: Comparison) -> str:
    where = f"where {rules.condition(topic.hypothesis.where, topic.label)}" if topic.hypothesis.where else ""
    return ", ".join(
        filter(None, [f"{topic.id}: {topic.title(comparison)}", where, "on a data frame" if topic.on_frame else ""])
    )


def _explored_method(topic: Topic, comparison: Comparison) -> str:
    keys = topic.hypothesis.model_dump(
        mode="json", include={"alternative", "margin", "cluster", "strata"}, exclude_defaults=True
    )
    keys |= {"null": topic.null} if topic.null else {}
    options = spelt_out(topic.hypothesis.test, with_defaults=False)
    options.pop("terms", None)
    return ", ".join([comparison.method, *(f"{key} {shown(value)}" for key, value in (options | keys).items())])


def _explored_estimate(topic: Topic, comparison: Comparison) -> Words:
    return (
        (scale := topic.scale([comparison])).with_units(scale.cell(comparison.estimate))
        if comparison.estimate
        else Trusted("not computed")
    )


def write(document: Document, dossier: Dossier, explored: Sequence[Topic]) -> None:
    if not explored:
        return
    document.heading(Trusted("Exploratory analyses"))
    total = numbers.count(dossier.results.counts.total)
    opening = say(
        "The following analyses were not preregistered, and we report every one that we recorded. We corrected them by "
        "Holm's method over all {total} comparisons on record (*p*_{adj}).",
        total=total,
    )
    if len(explored) <= MOST_EXPLORATIONS_IN_PROSE:
        document.paragraph(opening)
        for topic in explored:
            hypotheses.write(document, topic)
        return
    rows = [(topic, comparison) for topic in explored for comparison in topic.comparisons]
    columns: list[Column] = [
        (Trusted("Comparison"), [_explored_title(topic, comparison) for topic, comparison in rows]),
        (Trusted("Test"), [_explored_method(topic, comparison) for topic, comparison in rows]),
        (say("*n*"), [numbers.count(sample_size(topic, comparison)) for topic, comparison in rows]),
        (Trusted("Estimate [CI]"), [_explored_estimate(topic, comparison) for topic, comparison in rows]),
        (say("*p*"), [p_cell(comparison, topic.alpha) for topic, comparison in rows]),
        (
            say("*p*_{adj}"),
            [
                numbers.p_value(comparison.p_adjusted, topic.alpha) if comparison.p_adjusted else ""
                for topic, comparison in rows
            ],
        ),
    ]
    note = floor_note([comparison for _, comparison in rows])
    cited = document.table(Trusted("Exploratory analyses."), columns, note, text=(0, 1), name="explorations")
    surviving = numbers.count(sum(comparison.verdict == "supported" for _, comparison in rows))
    tally = "Of the {n} in {cited}, {surviving} remained significant after correction."
    document.paragraph(opening, say(tally, n=numbers.count(len(rows)), cited=cited, surviving=surviving))
