"""How a result holds up: in its subgroups, and under its sensitivity analyses."""

from collections.abc import Sequence

from planlock.core.results import Comparison
from planlock.report import numbers
from planlock.report.document import Column, Document, Drawing, Figure
from planlock.report.tables.comparisons import floor_note, p_cell, verdict_cell
from planlock.report.text import Rich, Trusted, Words, bracketed, capital, closed, join, say
from planlock.report.topic import Topic
from planlock.report.wording.estimates import name_of
from planlock.report.wording.evidence import sample_size


def subgroups(document: Document, topic: Topic) -> None:
    tests = [comparison for comparison in topic.subgroups if comparison.role == "subgroup"]
    levels = [comparison for comparison in topic.subgroups if comparison.role == "estimate"]
    if not levels:
        return
    rows = [*topic.comparisons, *levels]
    shown = [row for row in rows if row.estimate]
    cells = [_cell(topic, shown, row) for row in rows]
    header = say("{name} [CI]", name=capital(name_of(shown[0]))) if shown else Trusted("Estimate")
    columns: list[Column] = [
        (Trusted("Subgroup"), [topic.subgroup(row) for row in rows]),
        (say("*n*"), [numbers.count(sample_size(topic, row)) for row in rows]),
        (header, cells),
    ]
    note = f"Estimates are {topic.order}. " if topic.order else ""
    note += "The subgroups' intervals are not adjusted for multiplicity."
    levels_used = [numbers.percent(row.estimate.level) for row in shown if row.estimate]
    if len(set(levels_used)) > 1:
        note += f" They are at {levels_used[-1]}, and the overall one is at {levels_used[0]}."
    elif levels_used:
        note += f" All are at {levels_used[0]}."
    if topic.looks or topic.horizon:
        note += " Only the overall one allows for the looks."
    cited = [document.table(f"{topic.id} in its planned subgroups.", columns, note, name=f"{topic.file}-subgroups")]
    if len(shown) > 1 and shown[0] is rows[0]:
        caption = "{name} for {outcome} ({id}), overall and in each planned subgroup. The dashed line marks the null."
        words = say(caption, name=capital(name_of(shown[0])), outcome=topic.label(shown[0].outcome), id=topic.id)
        cited.append(document.figure(Figure(Drawing.SUBGROUPS, words, shown)))
    template = "We also estimated the {name} within the planned subgroups{cited}."
    opening = say(template, name=name_of(shown[0]) if shown else "effect", cited=bracketed(join(cited, " and ")))
    document.paragraph(opening, *(_heterogeneity(topic, test) for test in tests))


def _cell(topic: Topic, alike: Sequence[Comparison], row: Comparison) -> Words:
    if not row.estimate:
        return verdict_cell(row)
    scale = topic.scale(alike)
    return scale.with_units(scale.cell(row.estimate))


def _heterogeneity(topic: Topic, test: Comparison) -> Rich:
    column = topic.label(test.term or "")
    if not (test.statistic and test.p):
        return say("Whether it differs by {column} could not be tested: {why}.", column=column, why=test.reason or "")
    finding = (
        "The estimate differed" if test.verdict == "differs" else "There was no evidence that the estimate differed"
    )
    figures = (
        say("Cochran's {it}", it=numbers.statistic(test.statistic)),
        numbers.p_equals(test.p),
        Trusted("unadjusted"),
    )
    return closed(topic.style.backed(f"{finding} by {column}", figures))


def side_by_side(document: Document, topic: Topic, variants: Sequence[Topic]) -> None:
    """A hypothesis beside its sensitivity analyses."""
    rows = [(each, comparison) for each in (topic, *variants) for comparison in each.comparisons]
    several = any(len(each.comparisons) > 1 for each in (topic, *variants))
    columns: list[Column] = [
        (Trusted("Analysis"), [f"{each.id}: {each.title(row)}" if several else each.id for each, row in rows]),
        (Trusted("Method"), [row.method for _, row in rows]),
        (say("*n*"), [numbers.count(sample_size(each, row)) if row.n else "" for each, row in rows]),
        (Trusted("Measure"), [join([name_of(row), each.order], ", ") if row.estimate else "" for each, row in rows]),
        (Trusted("Estimate [CI]"), [_cell(each, [row], row) for each, row in rows]),
        (say("*p*"), [p_cell(row, each.alpha) for each, row in rows]),
        (Trusted("Result"), [verdict_cell(row) for _, row in rows]),
    ]
    allowing = (
        "allows for the looks, and is not adjusted otherwise" if topic.looks or topic.horizon else "is unadjusted"
    )
    note = say(f"*p* {allowing}. A sensitivity analysis does not change the verdict on its hypothesis.")
    caption = f"{topic.id} and its sensitivity analyses."
    note = join([note, floor_note([row for _, row in rows])])
    cited = document.table(caption, columns, note, text=(0, 1, 3, 6), name=f"{topic.file}-sensitivity")
    document.paragraph(say("{cited} compares {id} with its sensitivity analyses.", cited=cited, id=topic.id))
