"""The tables of the sample: its flow, its preparation, its baseline and its descriptives."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from planlock.core.summaries import Baseline, Descriptives, FlowStep
from planlock.plan.data_schema import Column as Declared
from planlock.plan.steps import Catalog
from planlock.report import numbers
from planlock.report.document import Column, Document
from planlock.report.flow import RESHAPINGS, Count, Flow, count_of
from planlock.report.nouns import Noun
from planlock.report.text import Rich, Trusted, Words, capital, say
from planlock.report.topic import Topic
from planlock.report.wording.groups import observed_groups

STEPS = {
    "read": "Read",
    "disowned": "Left out: {}",
    "exclude": "Excluded: {}",
    "undeclared_levels": "Left out: an undeclared level",
    "unplanned_seeds": "Left out: an unplanned seed",
    "derive": "Derived {}",
    "scale": "Scored {}",
    "unpivot": "Stacked {}",
    "aggregate": "Combined by {}",
    "join": "Joined {}",
    "where": "Kept where {}",
    "missing": "Left out: lacked {}",
    "missing_outcome": "Left out of its own comparisons: lacked {}",
    "unpaired": "Left out: lacked a partner",
}


def flow_table(document: Document, flow: Flow) -> Rich:
    """As CONSORT asks: by group, with the reason for each loss."""
    rows: list[tuple[str, Callable[[str | None], Count | None]]] = [(flow.start, partial(count_of, flow.steps[0]))]
    for stage in flow.stages:
        if stage.reason and (stage in flow.losses or stage.after.step == "exclude"):
            rows.append((f"Excluded: {stage.reason}", stage.removed))
        elif stage.after.rows != stage.before.rows:
            rows.append((RESHAPINGS.get(stage.after.step, "Left"), partial(count_of, stage.after)))
        elif stage.after.groups and not stage.before.groups and flow.groups:
            rows.append(("By group", partial(count_of, stage.after)))
    rows.append(("Analysed", partial(count_of, flow.steps[-1])))

    def cell(count: Count | None) -> Words:
        if not count or not flow.nested:
            return numbers.count(count.rows) if count else ""
        return Trusted(f"{'—' if count.units is None else numbers.count(count.units)} ({count.rows:,})")

    columns: list[Column] = [("", [title for title, _ in rows])]
    columns += [(capital(group), [cell(counts(group)) for _, counts in rows]) for group in flow.groups]
    totals, note = [total for _, counts in rows if (total := counts(None))], ""
    if flow.groups:
        columns.append((Trusted("Total"), list(map(cell, totals))))
        note = f"Cells count {flow.noun.plural}, and in brackets their observations. " if flow.nested else ""
    else:
        columns.append(
            (capital(flow.noun.plural), ["" if units is None else numbers.count(units) for units, _ in totals])
        )
        columns.append(
            (Trusted("Observations"), [numbers.count(total.rows) if flow.nested else "" for total in totals])
        )
    if flow.groups and any(step.groups and sum(step.groups.values()) != step.rows for step in flow.steps):
        note += "The total includes some that belong to no planned group."
    analysis = f"the analysis of {flow.hypothesis}" if flow.hypothesis else "the prepared data"
    return document.table(f"Flow of {flow.noun.plural} to {analysis}.", columns, note.strip(), name="flow")


def preparation_table(document: Document, prepared: Sequence[FlowStep], topics: Sequence[Topic]) -> Rich:
    """Every step, as the record has it."""
    rows = [("all", step) for step in prepared] + [(topic.id, step) for topic in topics for step in topic.judged.flow]
    groups = [", ".join(f"{name} {count:,}" for name, count in step.groups.items()) for _, step in rows]
    columns: list[Column] = [
        (Trusted("For"), [name if len(rows) > len(prepared) else "" for name, _ in rows]),
        (Trusted("Step"), [STEPS[step.step].format(step.note or "") for _, step in rows]),
        (Trusted("Rows left"), [numbers.count(step.rows) for _, step in rows]),
        (Trusted("Distinct cases"), [numbers.count(step.units) for _, step in rows]),
        (Trusted("Rows by group"), groups),
    ]
    return document.table(Trusted("Every step of the data's preparation."), columns, text=(0, 1, 4), name="preparation")


def baseline_table(document: Document, baseline: Sequence[Baseline], columns: Catalog, noun: Noun) -> Rich:
    titles: list[Words] = []
    rows: list[list[Words]] = []
    for name, listed in itertools.groupby(baseline, lambda entry: entry.column):
        entries, column = list(listed), columns[name]
        for title, cells in _baseline_rows(capital(column.label or name), column, entries):
            titles.append(title)
            rows.append(cells)
    groups = [entry for entry in baseline if entry.column == baseline[0].column]
    headers = (
        say(
            "{group} (*n* = {n})",
            group=capital(entry.group or "all"),
            n=numbers.count(entry.described.n + entry.missing),
        )
        for entry in groups
    )
    table: list[Column] = [(Trusted("Characteristic"), titles), *zip(headers, zip(*rows, strict=True), strict=True)]
    note = say("Values are *M* (*SD*) or *n* (%), among those with a value.")
    return document.table(f"Characteristics of the {noun.plural}, after exclusions.", table, note, name="baseline")


def _baseline_rows(label: str, column: Declared, entries: Sequence[Baseline]) -> Iterator[tuple[Words, list[Words]]]:
    if column.type == "number":
        decimals = numbers.decimals_for(max(entry.described.sd or 0 for entry in entries), 1)
        yield (
            f"{label}, {column.units}" if column.units else label,
            [_mean(each.described, decimals) for each in entries],
        )
    for level in column.groups[: 1 if column.type == "binary" else None]:
        yield label if column.type == "binary" else f"{label}: {level}", [_share(each, level) for each in entries]
    if any(entry.missing for entry in entries):
        yield f"{label}: missing", [numbers.count(entry.missing) for entry in entries]


def _mean(described: Descriptives, decimals: int) -> Words:
    if described.mean is None or described.sd is None:
        return Trusted("—")
    return Trusted(f"{numbers.fixed(described.mean, decimals)} ({numbers.fixed(described.sd, decimals)})")


def _share(entry: Baseline, level: str) -> Words:
    if level not in entry.levels or not entry.described.n:
        return Trusted("—")
    return Trusted(f"{entry.levels[level]:,} ({numbers.fixed(100 * entry.levels[level] / entry.described.n, 1)}%)")


def _rounded(described: Descriptives) -> Descriptives:
    """The same values, added in another order, are the same row."""
    return Descriptives.model_validate({name: value and float(f"{value:.12g}") for name, value in described})


def descriptives_table(document: Document, topics: Sequence[Topic]) -> Rich:
    rows: dict[tuple[str, str, Descriptives], tuple[str, bool]] = {}
    for topic in topics:
        for comparison in topic.comparisons:
            by = topic.hypothesis.grouping(topic.columns) or ""
            for level, described in observed_groups(topic, comparison):
                group = "" if level == "all" else topic.level(by, level)
                place = ", ".join(filter(None, [topic.subset(comparison), group])) or "all"
                rows.setdefault(
                    (topic.label(comparison.outcome), place, _rounded(described)), (topic.id, comparison.binary)
                )
    if not rows:
        return ()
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
    return document.table(f"Descriptive statistics{of}.", columns, text=(0, 1, 2), name="descriptives")
