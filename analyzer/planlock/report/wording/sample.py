"""The Sample part of a report: who was there, who was left out and why, and who was analysed."""

from collections.abc import Iterator, Sequence

from planlock.core.errors import listing, series
from planlock.core.results import Results
from planlock.core.summaries import FlowStep
from planlock.plan.schema import Plan
from planlock.plan.steps import columns_after_all
from planlock.report import numbers
from planlock.report.document import Document, Drawing, Figure
from planlock.report.flow import REASONS, Count, Flow, Stage, count_of
from planlock.report.tables.sample import baseline_table, flow_table
from planlock.report.text import Trusted, Words, bracketed, join, say, sentence
from planlock.report.topic import Topic

MOST_LOSSES = 10
MOST_OTHERS = 4


def write(document: Document, plan: Plan, results: Results, topics: Sequence[Topic]) -> None:
    document.heading(Trusted("Sample"))
    flow = Flow.of(plan, results, topics)
    sentences: list[Words] = []
    if plan.sample.rationale:
        sentences.append(say("We chose the sample size as follows: {why}", why=sentence(plan.sample.rationale)))
    sentences.append(say("The data comprised {size}.", size=_size(flow, flow.steps[0])))
    if flow.losses:
        sentences += _losses(document, flow)
    else:
        sentences += ["None was excluded." if _all_used(results) else "", _combined(flow)]
    sentences += _other_losses(plan, results, topics, flow)
    sentences += [
        say(
            "Cronbach's α for {scale} was {alpha}.",
            scale=step.note or "",
            alpha=numbers.fixed(step.alpha, 2, bounded=True),
        )
        for step in results.flow
        if step.alpha is not None
    ]
    if results.baseline:
        cited = baseline_table(
            document, results.baseline, columns_after_all(plan.data.prepare, plan.data.columns), flow.noun
        )
        sentences.append(say("{cited} describes the {noun}.", cited=cited, noun=flow.noun.plural))
    document.paragraph(*sentences)


def _size(flow: Flow, step: FlowStep, cited: Words = "") -> Words:
    whole, parts = count_of(step), [count_of(step, group) for group in flow.groups]
    assert whole
    sizes = [part.units or part.rows for part in parts if part and (part.units or not whole.units)]
    each = ", ".join(f"{group}: {size:,}" for group, size in zip(flow.groups, sizes, strict=False))
    return join([flow.size(whole), bracketed(each if len(sizes) == len(parts) else "", cited)], "")


def _combined(flow: Flow) -> str:
    read, prepared = flow.steps[0], flow.steps[flow.prepared - 1]
    return (
        f"For analysis, they were combined into {flow.size(Count(prepared.units, prepared.rows))}."
        if prepared.rows < read.rows
        else ""
    )


def _reasons(flow: Flow, losses: Sequence[Stage]) -> str:
    each = [f"{flow.lost(stage)} ({stage.reason})" for stage in losses]
    return series(each) if len(each) <= MOST_LOSSES else f"data for {len(each):,} reasons"


def _losses(document: Document, flow: Flow) -> Iterator[Words]:
    shared = [stage for stage in flow.stages[: flow.prepared - 1] if stage in flow.losses]
    own = [stage for stage in flow.losses if stage not in shared]
    if shared:
        yield f"We excluded {_reasons(flow, shared)}."
    if own:
        yield f"The analysis of {flow.hypothesis} {'also ' if shared else ''}left out {_reasons(flow, own)}."
    caption = say("Flow of {noun} to the analysis of {id}.", noun=flow.noun.plural, id=flow.hypothesis or "the plan")
    home = document if flow.groups else document.appendix or document  # without groups, it adds little to the table
    cited = join([flow_table(document, flow), home.figure(Figure(Drawing.FLOW, caption))], " and ")
    yield say("This left {size}.", size=_size(flow, flow.steps[-1], cited))


def _other_losses(plan: Plan, results: Results, topics: Sequence[Topic], told: Flow) -> Iterator[Words]:
    """What the other hypotheses lacked. The rows that one asks for are told with its method."""
    by_reasons: dict[str, list[str]] = {}
    for topic in (topic for topic in topics if topic.verdict != "not_tested"):
        flow = Flow.through(plan, results, topic)
        lacking = [
            stage
            for stage in flow.stages[flow.prepared - 1 :]
            if stage in flow.losses and stage.after.step not in ("where", "unused", "later")
        ]
        reasons = _reasons(flow, lacking)
        # An older record has no steps for its losses, and several outcomes each lose their own.
        if (dropped := max(each.dropped for each in topic.comparisons)) and (
            not reasons or len(topic.hypothesis.outcome) > 1
        ):
            reasons = f"up to {flow.size(Count(None, dropped))} in a comparison (missing values)"
        if reasons and (topic.id != told.hypothesis or len(topic.hypothesis.outcome) > 1):
            by_reasons.setdefault(reasons, []).append(topic.id)
    if len(by_reasons) > MOST_OTHERS:
        yield Trusted("Other analyses left out further data, as the appendix shows.")
        return
    yield from (f"For {listing(names)}, we left out {reasons}." for reasons, names in by_reasons.items())


def _all_used(results: Results) -> bool:
    last = results.flow[-1]
    steps = [step for hypothesis in results.hypotheses for step in hypothesis.flow]
    ungrouped = bool(last.groups) and sum(last.groups.values()) < last.rows
    removed = any(step.step in REASONS and step.rows != last.rows for step in steps)
    skipped = any("without missing values" in (step.note or "") for step in (*results.flow, *steps))
    return not (ungrouped or removed or skipped or any(comparison.dropped for comparison in results.comparisons))
