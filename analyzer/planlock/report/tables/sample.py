"""The tables of the sample: its flow, and its descriptives."""

import itertools
from collections.abc import Sequence

from planlock.core.summaries import Descriptives
from planlock.report import numbers
from planlock.report.document import Block, Column, Document, Trusted, Words, say
from planlock.report.flow import REMOVING, Flow, step_words
from planlock.report.topic import Topic

MOST_GROUP_COLUMNS = 4


def flow_table(document: Document, flow: Flow) -> tuple[Words, list[Block]]:
    steps = flow.steps
    groups = next((list(step.groups) for step in reversed(steps) if step.groups), [])
    groups = groups if len(groups) <= MOST_GROUP_COLUMNS else []
    removed = [
        numbers.count(before.rows - step.rows) if step.step in REMOVING else ""
        for before, step in itertools.pairwise([steps[0], *steps])
    ]
    columns: list[Column] = [
        (Trusted("Step"), list(map(step_words, steps))),
        (Trusted("Rows removed"), removed),
        (Trusted("Rows left"), [numbers.count(step.rows) for step in steps]),
        *(
            (name, [numbers.count(step.groups[name]) if name in step.groups else "" for step in steps])
            for name in groups
        ),
        (
            Trusted(f"{flow.noun.capitalize()}s left"),
            [numbers.count(step.units) if step.units else "" for step in steps],
        ),
    ]
    note = []
    if groups:
        note.append("Each group's column counts its rows left.")
        if any(step.groups and sum(step.groups.values()) != step.rows for step in steps):
            note.append("The other rows belong to no declared group.")
    caption = f"From the rows read to those {f'analysed in {flow.hypothesis}' if flow.hypothesis else 'prepared'}."
    return document.table(caption, columns, Trusted(" ".join(note)), name="flow")


def _rounded(described: Descriptives) -> Descriptives:
    """The same values, added in another order, are the same row."""
    return Descriptives.model_validate({name: value and float(f"{value:.12g}") for name, value in described})


def descriptives_table(document: Document, topics: Sequence[Topic]) -> tuple[Words, list[Block]]:
    rows: dict[tuple[str, str, Descriptives], tuple[str, bool]] = {}
    for topic in topics:
        for comparison in topic.comparisons:
            groups = topic.groups(comparison) if len(comparison.groups) == len(comparison.descriptives) else [""]
            for group, described in zip(groups, comparison.descriptives, strict=False):  # none, if not tested
                place = ", ".join(filter(None, [topic.subset(comparison), group])) or "all"
                rows.setdefault(
                    (topic.label(comparison.outcome), place, _rounded(described)), (topic.id, comparison.binary)
                )
    spreads: dict[str, list[float]] = {}
    for outcome, _, described in rows:
        spreads.setdefault(outcome, []).append(described.sd or abs(described.mean or 0) / 10)
    decimals = {outcome: numbers.decimals_for(max(values)) for outcome, values in spreads.items()}

    def column(field: str) -> list[Words]:
        values = ((outcome, getattr(described, field), binary) for (outcome, _, described), (_, binary) in rows.items())
        return [
            "" if value is None or binary else numbers.fixed(value, decimals[outcome])
            for outcome, value, binary in values
        ]

    repeated, grouped = len({key[:2] for key in rows}) < len(rows), any(key[1] != "all" for key in rows)
    of = f" of {next(iter(spreads))}" if len(spreads) == 1 else ""
    rates = [
        Trusted(numbers.fixed(100 * key[2].mean, 1) + "%") if binary and key[2].mean is not None else ""
        for key, (_, binary) in rows.items()
    ]
    columns: list[Column] = [
        (Trusted("Outcome"), [outcome if len(spreads) > 1 or not grouped else "" for outcome, _, _ in rows]),
        (Trusted("Group"), [place if grouped else "" for _, place, _ in rows]),
        (Trusted("In"), [name if repeated else "" for name, _ in rows.values()]),
        (say("*n*"), [numbers.count(described.n) for _, _, described in rows]),
        (say("*M*"), column("mean")),
        (say("*SD*"), column("sd")),
        (say("*Mdn*"), column("median")),
        (Trusted("Rate"), rates),
    ]
    return document.table(f"Descriptive statistics{of}.", columns, text=(0, 1, 2))
