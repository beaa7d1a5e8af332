"""The table of a hypothesis's model: its coefficients, variances and fit, and its marginal means."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from planlock.core.summaries import FittedModel
from planlock.methods.models.base import Model
from planlock.report import numbers
from planlock.report.document import Column, Document
from planlock.report.text import Rich, Trusted, Words, join, say
from planlock.report.topic import Topic
from planlock.report.wording.groups import means_format


class Row(NamedTuple):
    part: str
    name: Words
    value: Words
    se: Words = ""
    interval: Words = ""


def model_table(document: Document, topic: Topic) -> Rich:
    rows = [
        (fit, row) for fit in topic.fits for row in (*_coefficients(topic, fit), *_fit(topic, fit), *_means(topic, fit))
    ]
    named = len(topic.fits) > 1
    columns: list[Column] = [
        (
            Trusted("Fit"),
            [", ".join([topic.label(fit.outcome), *fit.slice.values()]) if named else "" for fit, _ in rows],
        ),
        (Trusted("Part"), [Trusted(row.part) for _, row in rows]),
        (Trusted("Term"), [row.name for _, row in rows]),
        (Trusted("Estimate"), [row.value for _, row in rows]),
        (say("*SE*"), [row.se for _, row in rows]),
        (Trusted("CI"), [row.interval for _, row in rows]),
    ]
    test = topic.hypothesis.test
    scale = f"Coefficients are {test.link.slope.words}s. " if isinstance(test, Model) and test.link.ratio else ""
    note = join(
        [
            Trusted(f"{scale}Factors are coded to sum to zero. Only the planned comparisons are tested."),
            *(
                say("The random effects are `{it}`.", it=it)
                for it in dict.fromkeys(fit.random for fit in topic.fits)
                if it
            ),
        ]
    )
    of = "" if named else f", of {topic.label(topic.fits[0].outcome)}"
    return document.table(f"The model of {topic.id}{of}.", columns, note, text=(0, 1, 2), name=f"{topic.file}-model")


def _coefficients(topic: Topic, fit: FittedModel) -> Iterator[Row]:
    for term, estimate, se in ((each.term, each.estimate, each.se) for each in fit.coefficients):
        decimals = numbers.decimals_for(se or 0.0)
        parts = (part.partition(" (") for part in term.split(":"))
        name = " × ".join(topic.label(column) + opening + levels for column, opening, levels in parts)
        yield Row("Coefficient", name, *("" if x is None else numbers.fixed(x, decimals) for x in (estimate, se)))


def _fit(topic: Topic, fit: FittedModel) -> Iterator[Row]:
    for grouping, effects in (fit.variances or {}).items():
        for effect, variance in effects.items():
            name = f"{topic.term(grouping)}: {topic.term(effect)}"
            yield Row("Random SD", name, numbers.significant(math.sqrt(max(variance, 0.0))))
    if fit.r2 is not None:
        yield Row("Fit", say("*R*^{2}"), numbers.fixed(fit.r2, 3, bounded=True))
    yield Row("Fit", Trusted("observations"), numbers.count(fit.rows))


def _means(topic: Topic, fit: FittedModel) -> Iterator[Row]:
    first = next((comparison for comparison in topic.computed if topic.fit(comparison) is fit), None)
    for term, cells in fit.means.items() if first else ():
        assert first and first.estimate
        scale = means_format(topic, first, [cell.se for cell in cells])
        for cell in (cell for cell in cells if cell.value is not None):
            name = ", ".join(map(topic.level, term.split(":"), cell.levels))
            interval = scale.interval(first.estimate.model_copy(update={"ci": cell.ci}))
            yield Row("Marginal mean", name, scale.number(cell.value), scale.number(cell.se), interval)
