"""Draws the figures of a results section."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Sheet
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter, PercentFormatter

from planlock.analysis.samples import Sampler
from planlock.core.quantities import quantity
from planlock.core.results import Comparison, Estimate
from planlock.history.results import Dossier
from planlock.plan.comparisons import Planned, question
from planlock.report.document import Document, Figure, capital
from planlock.report.figures.canvas import BLUE, GREY, ORANGE, canvas, save, wrapped
from planlock.report.figures.captions import MOST_LABELS, MOST_POINTS
from planlock.report.topic import Topic, topics
from planlock.report.wording.sample_section import REMOVING, step_words
from planlock.stats.corrections import CORRECTIONS
from planlock.stats.inputs import Array, Sample
from planlock.stats.looks import Schedule

Samplers = Callable[[str], Sampler | None]  # by hypothesis; None where the data are not at hand
NO_DATA = "The raw data were not at hand."
PLAIN_TICKS = FuncFormatter(lambda value, _: f"{value:g}")


def draw_all(document: Document, files: Sequence[str], dossier: Dossier, samplers: Samplers) -> dict[str, bytes]:
    """Without the data, figures show what the record holds."""
    artist = _Artist(dossier, samplers, {topic.id: topic for topic in topics(dossier.plan, dossier.results)})
    drawn: dict[str, bytes] = {}
    for figure in document.figures:
        if own := [file for file in files if file.startswith(f"figures/{figure.name}.")]:
            with canvas(3.0) as sheet:
                getattr(artist, figure.drawing)(sheet, figure)
                if document.banner:
                    sheet.suptitle(document.banner, color=ORANGE, fontweight="bold", fontsize=9)
                drawn |= {file: save(sheet, file.rpartition(".")[2]) for file in own}
    return drawn


def _thinned(values: Array) -> Array:
    """Evenly spread over their order, so that the extremes stay."""
    order = np.argsort(values, kind="stable")
    return order.take(np.unique(np.linspace(0, len(order) - 1, min(len(order), MOST_POINTS)).astype(int)))


def _ends(found: Sequence[Estimate], factor: float, shown: Sequence[float]) -> tuple[Array, Array, Array]:
    """Values and interval ends. An unbounded end runs to the edge of what is shown."""
    table = np.array([[one.value, *(one.ci or (one.value, one.value))] for one in found], dtype=float) * factor
    known = np.append(table[np.isfinite(table)], np.array(shown) * factor)
    reach = (np.ptp(known) or 1.0) * 0.15
    return (
        table[:, 0],
        np.nan_to_num(table[:, 1], nan=known.min() - reach),
        np.nan_to_num(table[:, 2], nan=known.max() + reach),
    )


@dataclass
class _Artist:
    dossier: Dossier
    samplers: Samplers
    topics: dict[str, Topic]

    def _sample(self, one: Comparison) -> Sample | None:
        if not (sampler := self.samplers(one.hypothesis)):
            return None
        hypothesis = sampler.hypothesis
        planned = Planned(one.outcome, {name: one.slice[name] for name in hypothesis.slices}, one.groups, one.term)
        return sampler.sample(planned, sampler.selection(planned))

    def _axis_label(self, one: Comparison, found: Estimate, *, effects: bool) -> str:
        scale = self.topics[one.hypothesis].scale([one], effects=effects)
        units = scale.units or scale.suffix
        return capital(quantity(found.name).words) + f" ({units})" * bool(units)

    def points(self, sheet: Sheet, figure: Figure) -> None:
        [one] = figure.comparisons
        topic, sample, (left, right) = (
            self.topics[one.hypothesis],
            self._sample(one),
            sheet.subplots(1, 2, width_ratios=[3, 1.15]),
        )
        assert one.estimate
        column, kind = topic.columns.get(one.outcome), quantity(one.estimate.name)
        left.set_ylabel(
            wrapped(capital(topic.label(one.outcome)) + (f" ({column.units})" if column and column.units else ""), 38)
        )
        if kind.shape == "association":
            [other] = topic.hypothesis.test.term_columns("")
            left.set_xlabel(wrapped(capital(topic.label(other)), 60))
            if sample:
                kept = _thinned(sample.groups[0].y)
                left.plot(
                    sample.groups[0].columns[other][kept],
                    sample.groups[0].y[kept],
                    "o",
                    color=BLUE,
                    alpha=0.4,
                    ms=4,
                    mew=0,
                )
        else:
            self._groups(left, topic, one, sample)
        if self.dossier.public and not (sample or one.binary):
            left.set_title(NO_DATA, color=GREY, fontsize=8)
        factor, (null, marks) = topic.scale([one]).factor, topic.references(one.estimate)
        value, low, high = _ends([one.estimate], factor, [null, *marks])
        right.vlines(0, low, high, color=BLUE, lw=2)
        right.plot(0, value, "o", color=BLUE, ms=7)
        right.axhline(null * factor, color=GREY, ls="--", lw=1)
        for mark in marks:
            right.axhline(mark * factor, color=ORANGE, ls=":", lw=1.2)
        pair = " − ".join(topic.groups(one)) if len(one.groups) == 2 and kind.signed else ""
        right.set_xticks([0] * bool(pair), [wrapped(pair, 20)] * bool(pair))
        right.set_ylabel(wrapped(self._axis_label(one, one.estimate, effects=False), 34))
        right.margins(y=0.12)

    def _groups(self, axes: Axes, topic: Topic, one: Comparison, sample: Sample | None) -> None:
        places, means = np.arange(len(one.descriptives)), [group.mean or 0.0 for group in one.descriptives]
        names = topic.groups(one) or [""]
        labels = [
            f"{wrapped(name, max(7, 56 // len(names)))}\nn = {group.n:,}".strip()
            for name, group in zip(names, one.descriptives, strict=True)
        ]
        axes.set_xticks(places, labels, fontsize=9 if len(names) < 6 else 6.5)
        axes.set_xlim(-0.6, len(places) - 0.4)
        if one.binary:
            axes.bar_label(
                axes.bar(places, means, 0.55, color=BLUE, alpha=0.75), [f"{mean:.1%}" for mean in means], padding=2
            )
            axes.set_ylim(0, min(1.09, max(means) * 1.3 or 1))
            axes.yaxis.set_major_formatter(PercentFormatter(1))
            return
        axes.hlines(means, places - 0.24, places + 0.24, color=ORANGE, lw=2, zorder=3)
        if not self.dossier.public:
            spreads = [group.sd or 0.0 for group in one.descriptives]
            axes.errorbar(places, means, spreads, fmt="none", color=BLUE, capsize=5)
        if not sample:
            return
        ys = [sample.ys[index] for index in sample.pair] if topic.hypothesis.test.corrects_itself else sample.ys
        opacity = float(np.clip(6 / np.sqrt(min(max(map(len, ys)), MOST_POINTS)), 0.1, 0.8))
        if sample.matched:
            axes.plot(places, np.array(ys)[:, _thinned(ys[0])], "o-", color=BLUE, alpha=opacity, ms=4, mew=0, lw=0.7)
            return
        for place, values in zip(places, ys, strict=True):
            kept = values[_thinned(values)]
            axes.plot(
                place + 0.36 * ((np.arange(len(kept)) * 0.618034 + 0.5) % 1 - 0.5),
                kept,
                "o",
                color=BLUE,
                alpha=opacity,
                ms=4,
                mew=0,
            )

    def forest(self, sheet: Sheet, figure: Figure) -> None:
        effects, rows = figure.of_effects, list(figure.comparisons)

        def shown(one: Comparison) -> Estimate:
            found = one.effect if effects else one.estimate
            assert found
            return found

        labelled, several = len(rows) <= MOST_LABELS, len({one.hypothesis for one in rows}) > 1
        rows = rows if labelled else sorted(rows, key=lambda one: -(shown(one).value or 0.0))
        references = [
            self.topics[name].references(shown(rows[0]), effects=effects)
            for name in dict.fromkeys(one.hypothesis for one in rows)
        ]
        nulls, marks = (
            {null for null, _ in references} if rows[0].role == "test" else set(),
            {mark for _, some in references for mark in some},
        )
        factor = self.topics[rows[0].hypothesis].scale(rows[:1], effects=effects).factor
        value, low, high = _ends(list(map(shown, rows)), factor, [*nulls, *marks])
        met, places, axes = (
            np.array([one.verdict in ("supported", "estimated") for one in rows]),
            np.arange(1, len(rows) + 1),
            sheet.subplots(),
        )
        for chosen, colour, fill in (~met, GREY, "white"), (met, BLUE, BLUE):
            axes.hlines(
                places[chosen],
                low[chosen],
                high[chosen],
                color=colour,
                lw=1.5 if labelled else 0.4,
                alpha=1 if labelled else max(0.03, min(0.45, 120 / len(rows))),  # crowded lines stay see-through
            )
            axes.plot(
                value[chosen],
                places[chosen],
                "o",
                color=colour,
                mfc=fill,
                ms=5.5 if labelled else 2,
                mew=1 if labelled else 0.4,
            )
        for line, style, colour in [*((null, "--", GREY) for null in nulls), *((mark, ":", ORANGE) for mark in marks)]:
            axes.axvline(line * factor, color=colour, ls=style, lw=1.1, zorder=0 if labelled else 3)
        if quantity(shown(rows[0]).name).ratio and low.min() > 0:
            axes.set_xscale("log")
            axes.xaxis.set(major_formatter=PLAIN_TICKS, minor_formatter=NullFormatter())
        titles = [
            wrapped(f"{one.hypothesis}: " * several + self.topics[one.hypothesis].title(one), 44, 2)
            for one in rows[:MOST_LABELS]
        ]
        if labelled:
            axes.set_yticks(places, titles)
            sheet.set_figheight(0.9 + len(rows) * (0.33 if any("\n" in title for title in titles) else 0.23))
        else:
            axes.set_ylabel("Rank")
            sheet.set_figheight(4.2)
        axes.set_ylim(len(rows) + 0.6 + len(rows) / 100, 0.4 - len(rows) / 100)
        axes.set_xlabel(wrapped(self._axis_label(rows[0], shown(rows[0]), effects=effects), 60))

    def ranked(self, sheet: Sheet, figure: Figure) -> None:
        rows, axes = sorted(figure.comparisons, key=lambda one: one.p or 1.0), sheet.subplots()
        family, size = self.topics[rows[0].hypothesis].family, rows[0].family_size or len(rows)
        ranks, p = np.arange(1, len(rows) + 1), np.maximum([one.p or 1.0 for one in rows], 1e-16)
        passing = np.array([(one.p_adjusted or 1.0) <= family.alpha for one in rows])
        # The correction's own factor for the last rank gives the line's slope.
        slope = family.alpha / size / (CORRECTIONS[family.correction].adjust(np.full(size, 1e-9))[0] / 1e-9)
        axes.plot(ranks[~passing], p[~passing], "o", color=GREY, mfc="white", ms=3.5, mew=0.6, label="does not pass")
        axes.plot(ranks[passing], p[passing], "o", color=BLUE, ms=3.5, label="passes")
        axes.plot([1, size], [slope, slope * size], color=ORANGE, lw=1.2, label="threshold")
        axes.set(
            xscale="log", yscale="log", xlabel="Rank", ylabel="p" + " (drawn no lower than 1e-16)" * bool(p[0] == 1e-16)
        )
        for axis in axes.xaxis, axes.yaxis:
            axis.set(major_formatter=PLAIN_TICKS, minor_formatter=NullFormatter())
        axes.legend(loc="lower right")

    def path(self, sheet: Sheet, figure: Figure) -> None:
        [one], axes = figure.comparisons, sheet.subplots()
        hypothesis = self.dossier.plan.hypotheses[one.hypothesis]
        if (sample := self._sample(one)) and (
            path := hypothesis.test.compute(sample, question(self.dossier.plan, hypothesis, one.family_size or 1)).path
        ):
            axes.plot(*(np.append(0, part) for part in path), color=BLUE, lw=1.3)
        elif self.dossier.public:
            axes.set_title(NO_DATA, color=GREY, fontsize=8)
        axes.plot(one.n[0], one.statistic.value if one.statistic else 0, "o", color=BLUE)
        for boundary, words in zip(one.details["boundaries"], ["accept the null", "reject the null"], strict=True):
            axes.axhline(boundary, color=ORANGE, ls="--", lw=1)
            axes.annotate(words, (0.01, boundary), (0, 3), ("axes fraction", "data"), "offset points", color=ORANGE)
        axes.set(xlabel="Units", ylabel="Log likelihood ratio", xlim=(0, one.n[0] * 1.05))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.margins(y=0.12)

    def looks(self, sheet: Sheet, figure: Figure) -> None:
        [one], axes, sample = figure.comparisons, sheet.subplots(), self.dossier.plan.sample
        topic, sides = (
            self.topics[one.hypothesis],
            2 if self.topics[one.hypothesis].hypothesis.alternative == "two_sided" else 1,
        )
        divisor = (one.family_size or 1) if CORRECTIONS[topic.family.correction].divides_alpha else 1
        schedule = Schedule(
            tuple(units / sample.looks[-1] for units in sample.looks), sample.spending or "pocock", sides
        )
        axes.plot(
            sample.looks,
            schedule.boundaries(topic.alpha / divisor),
            "s--",
            color=ORANGE,
            ms=4,
            lw=1,
            label="boundary" + f" (α/{divisor})" * (divisor > 1),
        )
        z = -scipy.special.ndtri(np.clip(np.array(one.details["p_at_looks"], dtype=float) / sides, 1e-300, 1 - 1e-9))
        axes.plot(sample.looks[: len(z)], z, "o-", color=BLUE, label="observed")
        axes.set_xticks(sample.looks, [f"{units:,}" for units in sample.looks], rotation=45 * (len(sample.looks) > 8))
        axes.set(xlabel="Units", ylabel="|z|" if sides == 2 else "z", ylim=(min(0.0, np.nanmin(z) - 0.2), None))
        axes.legend()

    def flow(self, sheet: Sheet, figure: Figure) -> None:
        flow, axes = self.dossier.results.flow, sheet.subplots()
        changes = [(before, step) for before, step in itertools.pairwise(flow) if step.rows != before.rows][:12]
        box: dict[str, Any] = {"boxstyle": "round,pad=0.45", "facecolor": "white", "edgecolor": BLUE}
        for depth, step in enumerate([flow[0], *(step for _, step in changes)]):
            title = "Read" if not depth else "Analysed" if step.rows == flow[-1].rows else "Left"
            step = flow[-1] if title == "Analysed" else step
            groups = ", ".join(f"{name} {rows:,}" for name, rows in step.groups.items()) if title != "Left" else ""
            text = f"{title}: {step.rows:,} rows" + f", {step.units:,} units" * (step.units != step.rows)
            axes.text(
                0.24,
                -depth,
                "\n".join(filter(None, [text, wrapped(groups, 42, 2)])),
                ha="center",
                va="center",
                bbox=box,
                zorder=3,
            )
        for depth, (before, step) in enumerate(changes):
            removed = f" ({before.rows - step.rows:,} rows)" * (step.step in REMOVING)
            axes.plot([0.24, 0.24, 0.24, 0.53], [-depth, -depth - 1, -depth - 0.5, -depth - 0.5], color=GREY, lw=1)
            axes.text(
                0.53,
                -depth - 0.5,
                wrapped(step_words(step), 42, 2) + removed.replace(" ", "\n", 1),
                va="center",
                bbox=box | {"edgecolor": GREY},
                zorder=3,
            )
        axes.set(xlim=(0, 1), ylim=(-len(changes) - 0.42, 0.42))
        axes.axis("off")
        sheet.set_figheight(0.8 * len(changes) + 0.8)
