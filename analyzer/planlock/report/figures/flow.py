"""The flow of the sample, as CONSORT draws it: one trunk, and then a column for each group."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure as Sheet

from planlock.report.document import Figure
from planlock.report.figures.canvas import BLUE, GREY, wrapped
from planlock.report.figures.subject import Subject
from planlock.report.flow import Count, Flow, Stage, count_of
from planlock.report.text import capital

BOX: dict[str, Any] = {"boxstyle": "square,pad=0.45", "facecolor": "white", "edgecolor": BLUE, "lw": 0.9}
LINE, GAP = 0.15, 0.26  # inches: of a line of text, and between boxes
CHARACTERS = 84  # across the figure
MOST_REASONS = 8


def draw(sheet: Sheet, figure: Figure, subject: Subject) -> None:
    dossier, axes = subject.dossier, sheet.subplots()
    flow = Flow.of(dossier.plan, dossier.results, list(subject.topics.values()))
    # The groups take over at the first step from which every later one knows them.
    known = [step for step in flow.steps if flow.groups and set(step.groups) == set(flow.groups)]
    split = next((place for place in range(len(flow.steps)) if all(step in known for step in flow.steps[place:])), None)
    trunk = [[_size(flow.start, flow, count_of(flow.steps[0]), 60)], [_losses(flow, flow.stages[:split], None, 60)]]
    if split is None:
        depth = _rows(axes, [*trunk, [_size("Analysed", flow, count_of(flow.steps[-1]), 60)]])
    else:
        width = CHARACTERS // len(flow.groups) - 5
        columns = [
            [
                _size(capital(group), flow, count_of(flow.steps[split], group), width),
                _losses(flow, flow.stages[split:], group, width),
                _size("Analysed", flow, count_of(flow.steps[-1], group), width),
            ]
            for group in flow.groups
        ]
        arms = list(map(list, zip(*columns, strict=True)))
        depth = _rows(axes, [*trunk, *(arms if any(arms[1]) else arms[:1])])
    axes.set(xlim=(0, 1), ylim=(depth, 0))
    axes.axis("off")
    sheet.set_figheight(depth + 0.1)


def _size(title: str, flow: Flow, count: Count | None, width: int) -> str:
    assert count
    return f"{wrapped(title, width, 2)}\n{wrapped(flow.size(count), width)}"


def _losses(flow: Flow, stages: Sequence[Stage], group: str | None, width: int) -> str:
    removed = [(stage.reason, flow.lost(stage, group)) for stage in stages if stage in flow.losses]
    lines = [wrapped(f"{capital(reason)}: {count}", width) for reason, count in removed if count]
    if len(lines) > MOST_REASONS:
        lines[MOST_REASONS - 1 :] = [f"and {len(lines) - MOST_REASONS + 1} further reasons"]
    return "\n".join(["Excluded", *lines]) if lines else ""


def _rows(axes: Axes, rows: Sequence[Sequence[str]]) -> float:
    """Draws each row of boxes under the one before, and returns their depth."""
    depth = 0.05
    above: list[tuple[float, float]] = []
    for texts in (row for row in rows if any(row)):
        height = LINE * (1 + max(text.count("\n") for text in texts)) + 0.13
        places = [(index + 0.5) / len(texts) for index in range(len(texts))]
        for index, (place, text) in enumerate(zip(places, texts, strict=True)):
            edge = GREY if text.startswith("Excluded\n") else BLUE
            axes.text(place, depth + height / 2, text, ha="center", va="center", bbox=BOX | {"edgecolor": edge})
            if above:
                start, level = above[index if len(above) > 1 else 0], depth - GAP / 2
                axes.plot(
                    [start[0], start[0], place, place], [start[1], level, level, depth + height / 2], color=GREY, lw=0.9
                )
        above = [(place, depth + height / 2) for place in places]
        depth += height + GAP
    return depth - GAP + 0.05
