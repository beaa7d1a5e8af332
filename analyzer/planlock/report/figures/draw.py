"""Draws the figures of a results section."""

from collections.abc import Callable, Sequence

from matplotlib.figure import Figure as Sheet

from planlock.history.results import Dossier
from planlock.report.document import Document, Drawing, Figure
from planlock.report.figures import families, flow, points, sequential
from planlock.report.figures.canvas import ORANGE, canvas, save
from planlock.report.figures.subject import Samplers, Subject
from planlock.report.topic import topics

DRAW: dict[Drawing, Callable[[Sheet, Figure, Subject], None]] = {
    Drawing.POINTS: points.draw,
    Drawing.FOREST: families.forest,
    Drawing.SUBGROUPS: families.subgroups,
    Drawing.RANKED: families.ranked,
    Drawing.PATH: sequential.path,
    Drawing.LOOKS: sequential.looks,
    Drawing.FLOW: flow.draw,
}


def draw_all(document: Document, files: Sequence[str], dossier: Dossier, samplers: Samplers) -> dict[str, bytes]:
    """Without the data, figures show what the record holds."""
    subject = Subject(dossier, {topic.id: topic for topic in topics(dossier.plan, dossier.results)}, samplers)
    drawn: dict[str, bytes] = {}
    for figure in document.figures:
        if own := [file for file in files if file.startswith(f"figures/{figure.name}.")]:
            with canvas(3.0) as sheet:
                DRAW[figure.drawing](sheet, figure, subject)
                if document.banner:
                    sheet.suptitle(document.banner, color=ORANGE, fontweight="bold", fontsize=9)
                drawn |= {file: save(sheet, file.rpartition(".")[2]) for file in own}
    return drawn
