"""The Sample part of a report: the flow from rows read to units analysed, and the descriptives."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from planlock.core.errors import counted, listing
from planlock.core.results import Results
from planlock.core.summaries import FlowStep
from planlock.report import numbers
from planlock.report.document import Document, Drawing, Figure, Trusted, Words, say, sentence
from planlock.report.flow import LOSSES, REMOVING, Flow, step_words
from planlock.report.tables.sample import descriptives_table, flow_table
from planlock.report.topic import Topic

MOST_STEPS = 8


def write(document: Document, results: Results, topics: Sequence[Topic], flow: Flow, rationale: str | None) -> None:
    document.heading(Trusted("Sample"))
    read, prepared = results.flow[0], results.flow[-1]
    lead: list[Words] = [Trusted(f"The data held {flow.size(read)}.")]
    closing: list[Words] = [
        say(
            "Cronbach's α of {scale} was {alpha}.",
            scale=step.note or "",
            alpha=numbers.fixed(step.alpha, 2, bounded=True),
        )
        for step in results.flow
        if step.alpha is not None
    ]
    if rationale:
        closing.append(say("The planned size was chosen as follows: {why}", why=sentence(rationale)))
    if flow.loses_rows or any(step.step in REMOVING or step.rows != read.rows for step in results.flow):
        cited, blocks = flow_table(document, flow)
        left = say("Preparation left {size}.", size=Trusted(flow.size(prepared))) if len(results.flow) > 1 else ""
        document.paragraph(*lead, left, say("{cited} follows them.", cited=cited), *closing)
        document.blocks += blocks
        if flow.loses_rows:
            caption = "The flow of the data from the rows read, with the rows that each step removed."
            document.figure(Figure(Drawing.FLOW, say(caption)))
        lead = []
    else:
        lead += [Trusted("None was excluded." if _all_used(results) else ""), *closing]
    cited, blocks = descriptives_table(document, topics)
    described = say("{cited} describes the {noun}s analysed.", cited=cited, noun=Trusted(flow.noun))
    document.paragraph(*lead, *_by_hypothesis(results, topics, flow), described)
    document.blocks += blocks


def _by_hypothesis(results: Results, topics: Sequence[Topic], flow: Flow) -> Iterator[str]:
    """What each did to the prepared table."""
    by_steps: dict[str, list[str]] = {}
    for hypothesis, topic in zip(results.hypotheses, topics, strict=True):
        if hypothesis.flow:
            own = replace(flow, noun=topic.unit_noun)
            by_steps.setdefault(_own_steps(results.flow[-1], hypothesis.flow, own), []).append(hypothesis.id)
    yield from (f"For {listing(names)}, {steps}." for steps, names in by_steps.items())
    # An older record has no steps for its losses.
    named = {hypothesis.id for hypothesis in results.hypotheses if any(step.step in LOSSES for step in hypothesis.flow)}
    most = {topic.id: max(comparison.dropped for comparison in topic.comparisons) for topic in topics}
    if dropped := [f"{counted(rows, 'row')} in {name}" for name, rows in most.items() if rows and name not in named]:
        yield f"Rows that lacked a value or a partner were dropped: at most {listing(dropped)}."


def _all_used(results: Results) -> bool:
    last = results.flow[-1]
    steps = [step for hypothesis in results.hypotheses for step in hypothesis.flow]
    ungrouped = bool(last.groups) and sum(last.groups.values()) < last.rows
    removed = any(step.step in REMOVING and step.rows != last.rows for step in steps)
    skipped = any("without missing values" in (step.note or "") for step in (*results.flow, *steps))
    return not (ungrouped or removed or skipped or any(comparison.dropped for comparison in results.comparisons))


def _own_steps(start: FlowStep, steps: Sequence[FlowStep], flow: Flow) -> str:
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
    return f"{'; '.join(parts)}, which left {flow.size(before)}" + (f" ({groups})" if groups else "")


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
