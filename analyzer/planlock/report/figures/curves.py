"""Curves by group: who survives how long, and what a search of some size can be expected to find."""

import numpy as np
from matplotlib.figure import Figure as Sheet
from matplotlib.ticker import MaxNLocator, PercentFormatter

from planlock.analysis.curves import by_group
from planlock.report.document import Figure
from planlock.report.figures.canvas import COLOURS, LINES, wrapped
from planlock.report.figures.subject import Subject
from planlock.report.text import capital
from planlock.stats.survival import kaplan_meier


def survival(sheet: Sheet, figure: Figure, subject: Subject) -> None:
    """With every event, where the data may be shown and are at hand; otherwise in the record's steps."""
    [comparison] = figure.comparisons
    topic, sample = subject.topics[comparison.hypothesis], subject.sample(comparison)
    sampler, curves = subject.samplers(topic.id), topic.judged.curves
    exact = by_group(sampler, sample) if sampler and sample else {}
    axes, table = sheet.subplots(2, 1, sharex=True, height_ratios=[10, 0.85 * (len(curves) + 0.6)])
    names = [
        wrapped(topic.level(topic.hypothesis.grouping(topic.columns) or "", curve.group), 18, 1) for curve in curves
    ]
    for row, (curve, name) in enumerate(zip(curves, names, strict=True)):
        times, surviving = np.array(curve.times), np.array(curve.surviving)
        if curve.group in exact:
            times, surviving = kaplan_meier(*exact[curve.group])
            times = np.append(times, exact[curve.group][0].max())
            surviving = np.append(surviving, surviving.min(initial=1))
        axes.step(
            np.append(0, times), np.append(1, surviving), LINES[row], where="post", color=COLOURS[row], label=name
        )
        for tick, count in zip(curve.ticks, curve.at_risk, strict=True):
            table.text(tick, row, f"{count:,}", ha="center", va="center")
    column = topic.columns[comparison.outcome]
    label = capital(topic.label(comparison.outcome)) + (f" ({column.units})" if column.units else "")
    event = topic.label(topic.hypothesis.test.process().event or "")
    axes.set(ylim=(0, 1.03), ylabel=wrapped(f"Without {event}", 30), xlabel=wrapped(label, 70), xticks=curves[0].ticks)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.tick_params(labelbottom=True)
    axes.legend(loc="best")
    table.set(ylim=(len(curves) - 0.5, -0.5), yticks=range(len(curves)), yticklabels=names)
    table.set_title("Number at risk", loc="left", fontsize=9)
    table.tick_params(length=0, labelbottom=False, pad=8)
    table.spines[:].set_visible(False)
    sheet.set_figheight(3.2 + 0.2 * len(curves))


def search(sheet: Sheet, figure: Figure, subject: Subject) -> None:
    searched, axes = subject.dossier.results.searches[figure.place], sheet.subplots()
    groups = [group for group in searched.groups if group.scored > 1]
    for group, colour, line in zip(groups, COLOURS, LINES, strict=False):
        trials = range(1, len(group.expected_best) + 1)
        axes.plot(trials, group.expected_best, line, color=colour, label=wrapped(group.name, 22, 1))
    axes.set(xlabel="Trials", ylabel=wrapped(f"Expected best {searched.score}", 32))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    if len(searched.groups) > 1:
        axes.legend()
