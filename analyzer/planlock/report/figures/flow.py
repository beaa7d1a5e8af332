"""The flow of the rows, as boxes."""

import itertools
from typing import Any

from matplotlib.figure import Figure as Sheet

from planlock.core.errors import counted
from planlock.core.summaries import FlowStep
from planlock.report.document import (
    Figure,
)
from planlock.report.figures.canvas import BLUE, GREY, wrapped
from planlock.report.figures.subject import Subject
from planlock.report.flow import REMOVING, Flow, step_words

BOX: dict[str, Any] = {"boxstyle": "round,pad=0.45", "facecolor": "white", "edgecolor": BLUE}
TRUNK, BRANCH, MOST_BOXES = 0.24, 0.53, 12


def draw(sheet: Sheet, figure: Figure, subject: Subject) -> None:
    dossier, axes = subject.dossier, sheet.subplots()
    flow = Flow.of(dossier.plan, dossier.results, list(subject.topics.values()))
    changes = [(before, step) for before, step in itertools.pairwise(flow.steps) if step.rows != before.rows]
    branches = [_branch(before, step) for before, step in changes]
    left = [f"Left: {flow.size(step, ', ')}" for _, step in changes[:-1]]
    if len(changes) > MOST_BOXES:
        branches[MOST_BOXES - 1 :] = [f"{len(changes) - MOST_BOXES + 1} further steps"]
        left = left[: MOST_BOXES - 1]
    last = f"Analysed in {flow.hypothesis}" if flow.hypothesis else "Prepared"
    boxes = [_box("Read", flow, flow.steps[0]), *left, _box(wrapped(last, 24, 1), flow, flow.steps[-1])]
    for depth, text in enumerate(boxes):
        axes.text(TRUNK, -depth, text, ha="center", va="center", bbox=BOX, zorder=3)
    for depth, text in enumerate(branches):
        axes.plot([TRUNK, TRUNK, TRUNK, BRANCH], [-depth, -depth - 1, -depth - 0.5, -depth - 0.5], color=GREY, lw=1)
        axes.text(BRANCH, -depth - 0.5, text, va="center", bbox=BOX | {"edgecolor": GREY}, zorder=3)
    axes.set(xlim=(0, 1), ylim=(-len(branches) - 0.42, 0.42))
    axes.axis("off")
    sheet.set_figheight(0.8 * len(branches) + 0.8)


def _box(title: str, flow: Flow, step: FlowStep) -> str:
    groups = ", ".join(f"{name} {rows:,}" for name, rows in step.groups.items())
    return "\n".join(filter(None, [f"{title}: {flow.size(step, ', ')}", wrapped(groups, 42, 2)]))


def _branch(before: FlowStep, step: FlowStep) -> str:
    words = wrapped(step_words(step), 42, 2)
    return f"{words}\n({counted(before.rows - step.rows, 'row')})" if step.step in REMOVING else words
