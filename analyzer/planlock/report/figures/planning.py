"""The figures of `power` and `rehearse`."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter, PercentFormatter

from planlock.report.figures.canvas import BLUE, COLOURS, GREY, MARKERS, ORANGE, canvas, save, wrapped

Curve = Sequence[tuple[float, float]]


def curves(lines: Mapping[str, Curve], x_label: str, kind: str, *, target: float | None = None) -> bytes:
    """Power against sample size, given a `target` power; otherwise sample size against effect."""
    with canvas(3.6) as sheet:
        axes = sheet.subplots()
        for (name, points), colour, marker in zip(lines.items(), COLOURS, MARKERS, strict=False):
            axes.plot(
                *np.array(points, dtype=float).reshape(-1, 2).T,
                color=colour,
                marker=marker,
                ms=3.5,
                lw=1.3,
                label=wrapped(name, 30, 2),
            )
        if target:
            axes.axhline(target, color=GREY, ls="--", lw=1)
            axes.set(ylim=(0, 1.02), ylabel="Power")
            axes.yaxis.set_major_formatter(PercentFormatter(1))
        else:
            axes.set(yscale="log", ylabel="Units in each group, or pairs")
            axes.yaxis.set(
                major_locator=LogLocator(subs=(1, 2, 5)),
                major_formatter=FuncFormatter(lambda value, _: f"{value:,.0f}"),
                minor_formatter=NullFormatter(),
            )
        axes.set_xlabel(x_label)
        axes.grid(alpha=0.25)
        sheet.legend(loc="outside right upper")
        return save(sheet, kind)


def p_histogram(counts: Sequence[int]) -> bytes:
    with canvas(3.0) as sheet:
        axes, edges = sheet.subplots(), np.linspace(0, 1, len(counts) + 1)
        axes.bar(
            edges[:-1],
            np.array(counts) / max(1, sum(counts)),
            1 / len(counts),
            align="edge",
            color=BLUE,
            edgecolor="white",
        )
        axes.axhline(1 / len(counts), color=ORANGE, ls="--", lw=1.2)
        axes.set(
            xlabel="Unadjusted p (an exact, continuous test fills every bar to the dashed line)",
            ylabel="Share of comparisons",
            xlim=(0, 1),
        )
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set_title("Simulated data, with every null hypothesis true", fontsize=9)
        return save(sheet, "png")
