"""The table of a hypothesis that has many comparisons."""

import itertools
from collections.abc import Iterator, Sequence

from planlock.core.errors import counted, listing
from planlock.core.quantities import Kind
from planlock.core.results import Comparison, Estimate
from planlock.methods.registry import quantity
from planlock.report import numbers
from planlock.report.document import Column, Document
from planlock.report.numbers import floor_matters, p_value
from planlock.report.text import Rich, Trusted, Words, capital, join, say
from planlock.report.topic import Topic
from planlock.report.wording import looks
from planlock.report.wording.estimates import holding, name_of
from planlock.report.wording.evidence import sample_size, telling_effect
from planlock.report.wording.notes import cautions

VERDICTS = {
    "not_supported": "not supported",
    "continue": "undecided",
    "not_computed": "not computed",
    "not_tested": "not tested",
    "estimated": "",
}
ANSWERS = {"supported": "yes", "not_supported": "no"}
MOST_REMARKS = 6


def comparisons_table(document: Document, topic: Topic) -> Rich:
    rows, tested = topic.comparisons, topic.hypothesis.is_judged
    adjustment = topic.adjustment((topic.computed or rows)[0]) if tested else None
    columns: list[Column] = [
        (Trusted("Comparison" if tested else "Estimate of"), [row_title(topic, row) for row in rows]),
        (say("*n*"), [size_cell(topic, row) for row in rows]),
        _quantities(topic, effects=False),
        _quantities(topic, effects=True),
        *_tests(topic, adjusted=bool(adjustment)),
        (say("*BF*_{10}"), [numbers.significant(row.bf10) if row.bf10 else "" for row in rows]),
        _verdicts(topic),
    ]
    caption = f"Results for {topic.id} ({topic.common})." if topic.common else f"Results for {topic.id}."
    note = join([*_legend(topic, adjustment), floor_note(rows), *_remarks(topic)])
    return document.table(caption, columns, note, text=(0, len(columns) - 1), name=f"{topic.file}-comparisons")


def row_title(topic: Topic, comparison: Comparison) -> str:
    contrast = topic.contrast(comparison)
    return f"{topic.title(comparison)} ({contrast})" if contrast else topic.title(comparison)


def size_cell(topic: Topic, comparison: Comparison) -> Trusted:
    if len(comparison.n) == 2 and not topic.hypothesis.design.matched:
        return Trusted("; ".join(map(numbers.count, comparison.n)))
    size = sample_size(topic, comparison)
    zeros = comparison.details.get("zero_differences")
    return Trusted(f"{size - zeros:,} of {size:,}") if zeros else numbers.count(size)


def _scale_key(row: Comparison, *, effects: bool) -> tuple[str, str] | None:
    """Cells with the same key are written alike. An effect size has no units."""
    if not (row.estimate and row.effect):
        return None
    return (row.effect.name, "") if effects else (row.estimate.name, row.outcome)


def _quantities(topic: Topic, *, effects: bool) -> Column:
    """Where the rows hold different quantities, each cell names its own."""
    rows = topic.comparisons
    found = [telling_effect(topic, row) if effects else row.estimate for row in rows]
    if not any(found):
        return "", [""] * len(rows)
    keys = [_scale_key(row, effects=effects) for row in rows]
    alike: dict[tuple[str, str], list[Comparison]] = {}
    for row, key in zip(rows, keys, strict=True):
        if key:
            alike.setdefault(key, []).append(row)
    scales = {key: topic.scale(group, effects=effects) for key, group in alike.items()}
    mixed, first = len({name for name, _ in alike}) > 1, next(filter(None, found))

    def named(estimate: Estimate) -> Words:
        measure = quantity(estimate.name)
        words = measure.words if mixed or effects else name_of(topic.computed[0])
        symbol = measure.symbol if mixed or measure.kind is not Kind.RATIO else ""
        return say(symbol) or capital(words.replace("difference in proportions", "difference"))

    cells = [
        join([named(value) if mixed else "", scales[key].cell(value)], " = ") if value and key else ""
        for value, key in zip(found, keys, strict=True)
    ]
    title = named(first)
    if mixed:
        title = Trusted("Effect size" if effects else "Estimate")
    units = {scale.units for scale in scales.values()}
    title = join([title, units.pop() if len(units) == 1 else ""], ", ")
    return say("{title} [{level} CI]", title=title, level=numbers.percent(first.level)), cells


def p_cell(comparison: Comparison, alpha: float) -> Words:
    if comparison.p is None:
        return ""
    return say("{p}^{a}" if floor_matters(comparison) else "{p}", p=p_value(comparison.p, alpha))


def floor_note(rows: Sequence[Comparison]) -> Words:
    return say("^{a}The smallest *p* that the test could have given.") if any(map(floor_matters, rows)) else ""


def _tests(topic: Topic, *, adjusted: bool) -> Iterator[Column]:
    """Each statistic stands beside the p that it gives."""
    rows, alpha = topic.comparisons, topic.alpha

    def p_values(values: Sequence[float | None]) -> list[Words]:
        return ["" if p is None else p_value(p, alpha) for p in values]

    simultaneous = any("own_correction" in row.details for row in rows)
    if not (topic.style.medical or (simultaneous and topic.exploratory)):
        yield Trusted("Statistic"), [numbers.statistic(row.statistic) if row.statistic else "" for row in rows]
    sequential = topic.looks or topic.horizon
    if sequential:
        yield say("*p*"), p_values([row.details.get("p_nominal") for row in rows])
    if topic.exploratory or not simultaneous:
        yield say("*p*_{seq}" if sequential else "*p*"), [p_cell(row, alpha) for row in rows]
    if adjusted:
        yield say("*p*_{adj}"), p_values([row.p_adjusted for row in rows])


def verdict_cell(comparison: Comparison) -> Trusted:
    """A difference whose sign was not planned is no support for a claim."""
    if comparison.undirected and comparison.verdict in ANSWERS:
        return Trusted("significant" if comparison.verdict == "supported" else "not significant")
    return Trusted(VERDICTS.get(comparison.verdict, comparison.verdict))


def _verdicts(topic: Topic) -> Column:
    cells = [Trusted(ANSWERS.get(row.verdict, verdict_cell(row))) for row in topic.comparisons]
    if topic.exploratory or topic.undirected:
        return Trusted("Significant"), cells
    return Trusted("Supported" if topic.hypothesis.is_judged else "Result"), cells


def _legend(topic: Topic, adjustment: str | None) -> Iterator[Words]:
    rows = topic.comparisons
    if any(row.details.get("zero_differences") for row in rows):
        yield say("*n* counts the non-zero differences, of all; estimates are among those.")
    elif any("run_sds" in row.details for row in rows):
        yield say("*n* counts the runs of each system.")
    elif topic.hypothesis.design.matched:
        yield say("*n* counts {it}.", it=topic.noun.plural)
    elif topic.hypothesis.contrasting:
        yield say("*n* counts the {it} of the whole fit.", it=topic.noun.plural)
    if topic.order:
        yield f"Estimates are {topic.order}."
    if topic.undirected:
        yield Trusted("No direction was planned.")
    if topic.looks or topic.horizon:
        yield say("Estimates and *p* are the latest look's, and *p*_{seq} allows for all looks so far.")
    if adjustment:
        yield say("*p*_{adj} is {how}.", how=Trusted(adjustment))
    over = f"over {topic.noun.plural}, and " if topic.over_seeds else ""
    yield f"Intervals are {over}{'simultaneous' if topic.simultaneous else 'not adjusted'}."


def _remarks(topic: Topic) -> Iterator[str]:
    titles: dict[str, list[str]] = {}
    for row in topic.comparisons:
        remarks = [*cautions(topic, row), holding(topic, row)]
        if crossed := looks.deciding(topic, row):
            remarks.append(_crossing(topic, row, crossed))
        for remark in filter(None, remarks):
            titles.setdefault(remark, []).append(topic.title(row))
    yield from (f"{listing(some, 4)}: {remark}." for remark, some in itertools.islice(titles.items(), MOST_REMARKS))
    if len(titles) > MOST_REMARKS:
        yield f"The record has {counted(len(titles) - MOST_REMARKS, 'further remark')}."


def _crossing(topic: Topic, row: Comparison, look: looks.EarlierLook) -> str:
    then = look.comparison
    where = f", where the estimate was {topic.scale([row]).cell(then.estimate)}" if then else ""
    return f"the boundary was crossed at {look.place}{where}"
