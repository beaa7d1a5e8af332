"""Every result as the record has it, with the effect sizes and statistics that the section leaves out."""

from collections.abc import Sequence

from planlock.core.results import Comparison, Estimate
from planlock.methods.registry import quantity
from planlock.report import numbers
from planlock.report.document import Column, Document
from planlock.report.tables.comparisons import floor_note, p_cell, row_title, size_cell
from planlock.report.text import Rich, Trusted, Words, join, say
from planlock.report.topic import Topic

MOST_OF_ONE = 60  # comparisons


def table(document: Document, topics: Sequence[Topic]) -> Rich:
    rows = [(topic, comparison) for topic in topics for comparison in topic.recorded if comparison.estimate]

    def p_values(field: str) -> list[Words]:
        values = ((getattr(comparison, field), topic.alpha) for topic, comparison in rows)
        return ["" if p is None else numbers.p_value(p, alpha) for p, alpha in values]

    columns: list[Column] = [
        (Trusted("Comparison"), [f"{topic.id}: {row_title(topic, row)}" for topic, row in rows]),
        (say("*n*"), [size_cell(topic, row) for topic, row in rows]),
        (Trusted("Estimate [CI]"), [_cell(topic, row, row.estimate) for topic, row in rows]),
        (
            Trusted("Effect size [CI]"),
            [_cell(topic, row, row.effect) if row.effect != row.estimate else "" for topic, row in rows],
        ),
        (Trusted("Statistic"), [numbers.statistic(row.statistic) if row.statistic else "" for _, row in rows]),
        (say("*p*"), [p_cell(row, topic.alpha) for topic, row in rows]),
        (say("*p*_{adj}"), p_values("p_adjusted")),
        (say("*p*_{all}"), p_values("p_history")),
    ]
    note = say(
        "*p*_{adj} is adjusted within its family, and *p*_{all} by Holm's method over every comparison on record."
    )
    sequential = say("*p* allows for the looks.") if any(topic.looks or topic.horizon for topic in topics) else ""
    note = join([sequential, note, floor_note([row for _, row in rows])])
    return document.table(Trusted("All results, in full."), columns, note, name="all") if rows else ()


def _cell(topic: Topic, comparison: Comparison, estimate: Estimate | None) -> Words:
    if not estimate or estimate.value is None:
        return ""
    is_effect = estimate is not comparison.estimate
    measure, scale = quantity(estimate.name), topic.scale([comparison], effects=is_effect)
    name = say((measure.symbol or measure.words) + " = ") if is_effect or measure.symbol else ""
    return join([name, scale.cell(estimate)], "")
