"""The comparisons of a family side by side: their estimates, and their ranked p-values."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Sheet
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from planlock.core.quantities import Kind
from planlock.core.results import Comparison, passes
from planlock.methods.registry import quantity
from planlock.report.document import (
    Figure,
)
from planlock.report.figures.canvas import BLUE, GREY, ORANGE, wrapped
from planlock.report.figures.captions import MOST_LABELS
from planlock.report.figures.subject import Subject, axis_label, interval_ends
from planlock.stats.corrections import CORRECTIONS
from planlock.stats.sample import Array

PLAIN_TICKS = FuncFormatter(lambda value, _: f"{value:g}")
LOWEST_P = 1e-16


def forest(sheet: Sheet, figure: Figure, subject: Subject) -> None:
    effects, axes = figure.of_effects, sheet.subplots()
    pairs = [(row, found) for row in figure.comparisons if (found := row.effect if effects else row.estimate)]
    labelled = len(pairs) <= MOST_LABELS
    if not labelled:
        pairs.sort(key=lambda pair: -(pair[1].value or 0.0))
    rows, shown = [row for row, _ in pairs], [found for _, found in pairs]
    topics = [subject.topics[name] for name in dict.fromkeys(row.hypothesis for row in rows)]
    references = [topic.references(shown[0], effects=effects) for topic in topics]
    nulls = {null for null, _ in references} if rows[0].role != "estimate" else set()
    marks = {mark for _, some in references for mark in some}
    scale = topics[0].scale(rows[:1], effects=effects)

    value, low, high = interval_ends(shown, scale.factor, [*nulls, *marks])
    _intervals(axes, rows, (value, low, high), labelled=labelled)
    for lines, style, colour in (nulls, "--", GREY), (marks, ":", ORANGE):
        for line in lines:
            axes.axvline(line * scale.factor, color=colour, ls=style, lw=1.1, zorder=0 if labelled else 3)
    if quantity(shown[0].name).kind is Kind.RATIO and low.min() > 0:
        _logarithmic(axes)
    if labelled:
        titles = [
            wrapped(_title(subject, row, with_id=len(topics) > 1), 40, 2 if len(rows) <= 20 else 1) for row in rows
        ]
        axes.set_yticks(np.arange(1, len(rows) + 1), titles)
        sheet.set_figheight(0.8 + len(rows) * (0.31 if any("\n" in title for title in titles) else 0.17))
    else:
        axes.set_ylabel("Rank")
        sheet.set_figheight(4.2)
    axes.set_ylim(len(rows) + 0.6 + len(rows) / 100, 0.4 - len(rows) / 100)
    order = f", {topics[0].order}" if len(topics) == 1 and topics[0].order and "first" not in topics[0].order else ""
    axes.set_xlabel(wrapped(axis_label(shown[0].name, scale) + order, 56))


def subgroups(sheet: Sheet, figure: Figure, subject: Subject) -> None:
    """The overall estimate comes first, and a line carries it down through the subgroups."""
    rows, axes = figure.comparisons, sheet.subplots()
    topic, shown = subject.topics[rows[0].hypothesis], [row.estimate for row in rows if row.estimate]
    scale, (null, _) = topic.scale(rows), topic.references(shown[0])
    value, low, high = interval_ends(shown, scale.factor, [null])
    places = np.arange(len(rows))
    axes.hlines(places, low, high, color=BLUE, lw=1.5)
    axes.plot(value[1:], places[1:], "o", color=BLUE, ms=5.5)
    axes.plot(value[0], 0, "D", color=ORANGE, ms=7)
    axes.axvline(value[0], color=ORANGE, lw=0.7, zorder=0)
    axes.axvline(null * scale.factor, color=GREY, ls="--", lw=1.1, zorder=0)
    axes.set_yticks(places, [wrapped(topic.subgroup(row), 44, 1) for row in rows])
    axes.set(ylim=(len(rows) - 0.4, -0.6), xlabel=wrapped(axis_label(shown[0].name, scale), 60))
    if quantity(shown[0].name).kind is Kind.RATIO and low.min() > 0:
        _logarithmic(axes)
    sheet.set_figheight(min(7.5, 0.9 + 0.22 * len(rows)))


def _logarithmic(axes: Axes) -> None:
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    steps = (1, 1.5, 2, 3, 5, 7) if high / low < 12 else (1, 3)
    ticks = LogLocator(subs=steps if high / low < 1000 else (1,))
    axes.xaxis.set(major_locator=ticks, major_formatter=PLAIN_TICKS, minor_formatter=NullFormatter())


def _title(subject: Subject, row: Comparison, *, with_id: bool) -> str:
    topic = subject.topics[row.hypothesis]
    title = f"{row.hypothesis}: {topic.title(row)}" if with_id else topic.title(row)
    return f"{title} ({topic.contrast(row)})" if topic.contrast(row) else title


def _intervals(axes: Axes, rows: Sequence[Comparison], ends: tuple[Array, Array, Array], *, labelled: bool) -> None:
    value, low, high = ends
    met, places = np.array([row.verdict in ("supported", "estimated") for row in rows]), np.arange(1, len(rows) + 1)
    line, size, edge = (1.5, 5.5, 1.0) if labelled else (0.4, 2.0, 0.4)
    opacity = 1 if labelled else max(0.03, min(0.45, 120 / len(rows)))  # crowded lines stay see-through
    for chosen, colour, fill in (~met, GREY, "white"), (met, BLUE, BLUE):
        axes.hlines(places[chosen], low[chosen], high[chosen], color=colour, lw=line, alpha=opacity)
        axes.plot(value[chosen], places[chosen], "o", color=colour, mfc=fill, ms=size, mew=edge)


def ranked(sheet: Sheet, figure: Figure, subject: Subject) -> None:
    rows, axes = sorted(figure.comparisons, key=lambda row: row.p or 1.0), sheet.subplots()
    family, size = subject.topics[rows[0].hypothesis].family, rows[0].family_size or len(rows)
    ranks, p = np.arange(1, len(rows) + 1), np.maximum([row.p or 1.0 for row in rows], LOWEST_P)
    passing = np.array([passes(row.p_adjusted or 1.0, family.alpha) for row in rows])
    # The correction's own factor for the last rank gives the line's slope.
    slope = family.alpha / size / (CORRECTIONS[family.correction].adjust(np.full(size, 1e-9))[0] / 1e-9)
    axes.plot(ranks[~passing], p[~passing], "o", color=GREY, mfc="white", ms=3.5, mew=0.6, label="does not pass")
    axes.plot(ranks[passing], p[passing], "o", color=BLUE, ms=3.5, label="passes")
    axes.plot([1, size], [slope, slope * size], color=ORANGE, lw=1.2, label="threshold")
    label = f"p (drawn no lower than {LOWEST_P:g})" if p[0] == LOWEST_P else "p"
    axes.set(xscale="log", yscale="log", xlabel="Rank", ylabel=label)
    for axis in axes.xaxis, axes.yaxis:
        axis.set(major_formatter=PLAIN_TICKS, minor_formatter=NullFormatter())
    axes.legend(loc="lower right")
