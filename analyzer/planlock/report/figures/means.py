"""Groups side by side: a model's marginal means, and mean ranks."""

import itertools
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.figure import Figure as Sheet
from matplotlib.ticker import MaxNLocator

from planlock.report.document import Figure
from planlock.report.figures.canvas import BLUE, COLOURS, GREY, LINES, MARKERS, wrapped
from planlock.report.figures.subject import Subject
from planlock.report.ranking import apart, mean_ranks
from planlock.report.text import capital
from planlock.report.wording.groups import means_format


def interaction(sheet: Sheet, figure: Figure, subject: Subject) -> None:
    """The factor with fewer levels gives the lines."""
    [comparison], axes = figure.comparisons, sheet.subplots()
    topic = subject.topics[comparison.hypothesis]
    fit, names = topic.fit(comparison), figure.term.split(":")
    assert fit
    cells, scale = fit.means[figure.term], means_format(topic, comparison, [])
    levels = [list(dict.fromkeys(cell.levels[place] for cell in cells)) for place in (0, 1)]
    lines = int(len(levels[1]) < len(levels[0]))
    across = levels[1 - lines]
    for index, level in enumerate(levels[lines]):
        own = [cell for cell in cells if cell.levels[lines] == level]
        value, low, high = np.array([[cell.value, *(cell.ci or (None, None))] for cell in own], float).T * scale.factor
        places = np.arange(len(across)) + 0.06 * (index - (len(levels[lines]) - 1) / 2)
        style = {"color": COLOURS[index], "marker": MARKERS[index], "ls": LINES[index], "ms": 4.5, "lw": 1.2}
        axes.errorbar(places, value, [value - low, high - value], capsize=2.5, label=wrapped(level, 18, 1), **style)  # type: ignore[arg-type]
    units = scale.suffix or scale.units
    axes.set_xticks(range(len(across)), [wrapped(level, max(6, 36 // len(across))) for level in across])
    axes.set(xlim=(-0.4, len(across) - 0.6), xlabel=wrapped(capital(topic.label(names[1 - lines])), 40))
    axes.set_ylabel(wrapped(capital(topic.label(comparison.outcome)) + (f" ({units})" if units else ""), 32))
    title = wrapped(capital(topic.label(names[lines])), 20, 1)
    sheet.legend(title=title, loc="outside upper center", ncols=2)


def ranks(sheet: Sheet, figure: Figure, subject: Subject) -> None:
    """Demšar's (2006) diagram, with a row for each system so that long names fit."""
    topic, axes = subject.topics[figure.comparisons[0].hypothesis], sheet.subplots()
    ranked = sorted(mean_ranks(topic).items(), key=lambda item: item[1])
    names, values = [name for name, _ in ranked], [rank for _, rank in ranked]
    runs = list(_alike(names, apart(topic)))
    axes.hlines(range(len(names)), 1, values, color=GREY, lw=0.6, ls=":")
    axes.plot(values, range(len(names)), "o", color=BLUE, ms=5)
    gap = (len(names) - 1) / 28
    for place, (first, last) in enumerate(runs, 2):
        axes.plot(
            [len(names) + place * gap] * 2, [first - 0.15, last + 0.15], color="black", lw=2, solid_capstyle="butt"
        )
    axes.set_yticks(range(len(names)), [f"{wrapped(name, 16, 1)} ({rank:.2f})" for name, rank in ranked])
    axes.set(ylim=(len(names) - 0.5, -0.5), xlim=(1 - 2 * gap, len(names) + (len(runs) + 3) * gap), xlabel="Mean rank")
    axes.set_xticks(
        [tick for tick in MaxNLocator(6, integer=True).tick_values(1, len(names)) if 1 <= tick <= len(names)]
    )
    sheet.set_figheight(0.7 + 0.22 * len(names))


def _alike(names: Sequence[str], differing: set[frozenset[str]]) -> Iterator[tuple[int, int]]:
    """The first and last place of each longest run of names in which no two differ."""
    reached = 0
    for first in range(len(names)):
        last = max(first, reached)
        while last + 1 < len(names) and differing.isdisjoint(
            map(frozenset, itertools.product(names[first : last + 1], [names[last + 1]]))
        ):
            last += 1
        if last > max(first, reached):
            yield first, last
        reached = last
