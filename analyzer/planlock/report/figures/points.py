"""One comparison's values beside its estimate."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Sheet
from matplotlib.ticker import PercentFormatter

from planlock.core.quantities import Kind
from planlock.core.results import Comparison, Estimate
from planlock.methods.registry import quantity
from planlock.report.document import Figure
from planlock.report.figures.canvas import BLUE, GREY, ORANGE, wrapped
from planlock.report.figures.captions import MOST_POINTS
from planlock.report.figures.subject import NO_DATA, Subject, axis_label, interval_ends
from planlock.report.text import capital
from planlock.report.topic import Topic
from planlock.stats.sample import Array, Sample

GOLDEN = 0.618034  # steps of this size scatter points evenly, without chance


def draw(sheet: Sheet, figure: Figure, subject: Subject) -> None:
    [comparison] = figure.comparisons
    assert comparison.estimate
    topic, sample = subject.topics[comparison.hypothesis], subject.sample(comparison)
    left, right = sheet.subplots(1, 2, width_ratios=[3, 1.15])
    label, column = capital(topic.label(comparison.outcome)), topic.columns.get(comparison.outcome)
    left.set_ylabel(wrapped(f"{label} ({column.units})" if column and column.units else label, 38))
    if other := topic.hypothesis.test.process().correlated:
        left.set_xlabel(wrapped(capital(topic.label(other)), 60))
        if sample:
            [group] = sample.groups
            kept = _thinned(group.y)
            left.plot(group.columns[other][kept], group.y[kept], "o", color=BLUE, alpha=0.4, ms=4, mew=0)
    else:
        _summaries(left, topic, comparison, public=subject.dossier.public)
        if sample and not comparison.binary:
            _units(left, topic, sample)
    if subject.dossier.public and not (sample or comparison.binary):
        left.set_title(NO_DATA, color=GREY, fontsize=8)
    _estimate(right, topic, comparison, comparison.estimate)


def _thinned(values: Array) -> Array:
    """Evenly spread over their order, so that the extremes stay."""
    order = np.argsort(values, kind="stable")
    return order.take(np.unique(np.linspace(0, len(order) - 1, min(len(order), MOST_POINTS)).astype(int)))


def _summaries(axes: Axes, topic: Topic, comparison: Comparison, *, public: bool) -> None:
    groups, names = comparison.descriptives, topic.groups(comparison) or [""]
    places, means = np.arange(len(groups)), [group.mean or 0.0 for group in groups]
    width = max(7, 48 // len(names))
    labels = [f"{wrapped(name, width)}\nn = {group.n:,}".strip() for name, group in zip(names, groups, strict=True)]
    axes.set_xticks(places, labels, fontsize=9 if len(names) < 5 else 8)
    axes.set_xlim(-0.6, len(places) - 0.4)
    if comparison.binary:
        bars = axes.bar(places, means, 0.55, color=BLUE, alpha=0.75)
        axes.bar_label(bars, [f"{mean:.1%}" for mean in means], padding=2)
        axes.set_ylim(0, min(1.09, max(means) * 1.3 or 1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        return
    axes.hlines(means, places - 0.24, places + 0.24, color=ORANGE, lw=2, zorder=3)
    if not public:
        axes.errorbar(places, means, [group.sd or 0.0 for group in groups], fmt="none", color=BLUE, capsize=5)


def _units(axes: Axes, topic: Topic, sample: Sample) -> None:
    ys = [sample.ys[index] for index in sample.pair] if topic.pairs else sample.ys
    opacity = float(np.clip(6 / np.sqrt(min(max(map(len, ys)), MOST_POINTS)), 0.1, 0.8))
    style: dict[str, Any] = {"color": BLUE, "alpha": opacity, "ms": 4, "mew": 0}
    if sample.matched:
        axes.plot(np.arange(len(ys)), np.array(ys)[:, _thinned(ys[0])], "o-", lw=0.7, **style)
        return
    for place, values in enumerate(ys):
        kept = values[_thinned(values)]
        scatter = (np.arange(len(kept)) * GOLDEN + 0.5) % 1 - 0.5
        axes.plot(place + 0.36 * scatter, kept, "o", **style)


def _estimate(axes: Axes, topic: Topic, comparison: Comparison, estimate: Estimate) -> None:
    scale, (null, marks) = topic.scale([comparison]), topic.references(estimate)
    value, low, high = interval_ends([estimate], scale.factor, [null, *marks])
    axes.vlines(0, low, high, color=BLUE, lw=2)
    axes.plot(0, value, "o", color=BLUE, ms=7)
    axes.axhline(null * scale.factor, color=GREY, ls="--", lw=1)
    for mark in marks:
        axes.axhline(mark * scale.factor, color=ORANGE, ls=":", lw=1.2)
    sign = {Kind.DIFFERENCE: " − ", Kind.RATIO: " / ", Kind.SHARE_OF_PAIRS: " > "}.get(quantity(estimate.name).kind)
    if topic.pairs and sign:
        axes.set_xticks([0], [wrapped(sign.join(topic.groups(comparison)), 20)])
    else:
        axes.set_xticks([])
    axes.set_ylabel(wrapped(axis_label(estimate.name, scale), 34))
    axes.margins(y=0.12)
