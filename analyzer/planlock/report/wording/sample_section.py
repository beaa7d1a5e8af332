"""The Sample part of a report: the flow from rows read to units analysed, and the descriptives."""

import itertools
from collections.abc import Sequence

from planlock.core.errors import counted, listing
from planlock.core.results import Descriptives, FlowStep, Results
from planlock.report import numbers
from planlock.report.document import Block, Document, Figure, Trusted, Words, join, say, sentence
from planlock.report.topic import Topic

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
}
REMOVING = "disowned", "exclude", "where", "undeclared_levels", "unplanned_seeds"
LOSSES = "missing", "missing_outcome", "unpaired"
MOST_GROUP_COLUMNS, MOST_STEPS = 4, 8


def step_words(step: FlowStep) -> str:
    return STEPS.get(step.step, "{}").format(step.note or "")


def _size(step: FlowStep) -> str:
    return counted(step.rows, "row") + f" from {counted(step.units, 'unit')}" * (step.units != step.rows)


def write(document: Document, results: Results, topics: Sequence[Topic], rationale: str | None) -> None:
    document.heading(Trusted("Sample"))
    flow, why = (
        results.flow,
        say("The planned size was chosen as follows: {why}", why=sentence(rationale)) if rationale else "",
    )
    opening = Trusted(f"The data held {_size(flow[0])}.")
    alphas = [
        say(
            "Cronbach's α of {scale} was {alpha}.",
            scale=step.note or "",
            alpha=numbers.fixed(step.alpha, 2, bounded=True),
        )
        for step in flow
        if step.alpha is not None
    ]
    lead: list[Words] = []
    if any(step.step in REMOVING or step.rows != flow[0].rows for step in flow):
        cited, blocks = _flow_table(document, flow)
        document.paragraph(
            opening, say("Preparation left {size} ({cited}).", size=Trusted(_size(flow[-1])), cited=cited), *alphas, why
        )
        document.blocks += blocks
        if any(step.step in REMOVING and step.rows < before.rows for before, step in itertools.pairwise(flow)):
            caption = "The flow of the data from the rows read to those analysed, with the rows that each rule removed."
            document.figure(Figure("", "", "flow", say(caption)))
    else:
        lead = [opening, Trusted("None was excluded." if _all_used(results) else ""), *alphas, why]
    by_flow: dict[str, list[str]] = {}
    for hypothesis in results.hypotheses:
        if hypothesis.flow:
            by_flow.setdefault(_own_steps(flow[-1], hypothesis.flow), []).append(hypothesis.id)
    own = [f"For {listing(names)}, {steps}." for steps, names in by_flow.items()]
    # An older record has no steps for its losses.
    named = {one.id for one in results.hypotheses if any(step.step in LOSSES for step in one.flow)}
    dropped = [
        f"{counted(most, 'row')} in {topic.id}"
        for topic in topics
        if topic.id not in named and (most := max(one.dropped for one in topic.comparisons))
    ]
    incomplete = f"Rows that lacked a value or a partner were dropped: at most {listing(dropped)}." if dropped else ""
    cited, blocks = _descriptives(document, topics)
    document.paragraph(*lead, *own, incomplete, say("{cited} describes the units analysed.", cited=cited))
    document.blocks += blocks


def _all_used(results: Results) -> bool:
    last = results.flow[-1]
    steps = [step for hypothesis in results.hypotheses for step in hypothesis.flow]
    ungrouped = bool(last.groups) and sum(last.groups.values()) < last.rows
    removed = any(step.step in (*REMOVING, *LOSSES) and step.rows != last.rows for step in steps)
    skipped = any("without missing values" in (step.note or "") for step in (*results.flow, *steps))
    return not (ungrouped or removed or skipped or any(comparison.dropped for comparison in results.comparisons))


def _own_steps(start: FlowStep, steps: Sequence[FlowStep]) -> str:
    """What one hypothesis did to the prepared table, and what that left."""
    parts, before = [], start
    for step in steps:
        parts.append(_own_step(step, counted(before.rows - step.rows, "row")))
        before = before if step.step == "missing_outcome" else step
    if len(parts) > MOST_STEPS:
        parts = [*parts[:MOST_STEPS], f"there were {len(parts) - MOST_STEPS:,} more steps"]
    if any(step.step == "missing_outcome" for step in steps):
        return "; ".join(parts)  # each outcome has its own rows left
    groups = ", ".join(f"{name} {rows:,}" for name, rows in before.groups.items())
    return f"{'; '.join(parts)}, which left {_size(before)}" + (f" ({groups})" if groups else "")


def _own_step(step: FlowStep, removed: str) -> str:
    match step.step:
        case "where":
            return f"{removed} did not meet the condition {step.note}"
        case "exclude":
            return f"a rule excluded {removed} ({step.note})"
        case "undeclared_levels":
            return f"{removed} had an undeclared level"
        case "missing" | "missing_outcome" | "unpaired":
            return f"{removed} lacked {step.note or 'a partner'}"
    words = step_words(step)
    return f"a step {words[0].lower()}{words[1:]}"


def _flow_table(document: Document, flow: Sequence[FlowStep]) -> tuple[Words, list[Block]]:
    groups = list(flow[-1].groups) if len(flow[-1].groups) <= MOST_GROUP_COLUMNS else []
    removed = [
        numbers.count(before.rows - step.rows) if step.step in REMOVING else ""
        for before, step in zip([flow[0], *flow], flow, strict=False)
    ]
    columns: list[tuple[Words, Sequence[Words]]] = [
        (Trusted("Step"), list(map(step_words, flow))),
        (Trusted("Rows removed"), removed),
        (Trusted("Rows left"), [numbers.count(step.rows) for step in flow]),
        *(
            (group, [numbers.count(step.groups[group]) if group in step.groups else "" for step in flow])
            for group in groups
        ),
        (Trusted("Units left"), [numbers.count(step.units) for step in flow]),
    ]
    stray = any(step.groups and sum(step.groups.values()) != step.rows for step in flow)
    note = join(
        [
            Trusted("Each group's column counts its rows left." * bool(groups)),
            Trusted("The other rows belong to no declared group." * (stray and bool(groups))),
        ]
    )
    return document.table(Trusted("From the rows read to the units analysed."), columns, note)


def _rounded(described: Descriptives) -> Descriptives:
    """The same values, added in another order, are the same row."""
    return Descriptives.model_validate({name: value and float(f"{value:.12g}") for name, value in described})


def _descriptives(document: Document, topics: Sequence[Topic]) -> tuple[Words, list[Block]]:
    rows: dict[tuple[str, str, Descriptives], tuple[str, bool]] = {}
    for topic in topics:
        for one in topic.comparisons:
            groups = topic.groups(one) if len(one.groups) == len(one.descriptives) else [""]
            for group, described in zip(groups, one.descriptives, strict=True):
                place = ", ".join(filter(None, [topic.slice(one), group])) or "all"
                rows.setdefault((topic.label(one.outcome), place, _rounded(described)), (topic.id, one.binary))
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
    of = f" of {next(iter(spreads))}" * (len(spreads) == 1)
    rates = [
        Trusted(numbers.fixed(100 * key[2].mean, 1) + "%") if binary and key[2].mean is not None else ""
        for key, (_, binary) in rows.items()
    ]
    columns: list[tuple[Words, Sequence[Words]]] = [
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
