"""Draws the figures of a results section."""

from collections.abc import Callable, Sequence

from matplotlib.figure import Figure as Sheet

from planlock.history.results import Dossier
from planlock.report import topics
from planlock.report.document import Document, Drawing, Figure
from planlock.report.figures import curves, families, flow, means, points, sequential
from planlock.report.figures.canvas import ORANGE, canvas, save
from planlock.report.figures.subject import Samplers, Subject

DRAW: dict[Drawing, Callable[[Sheet, Figure, Subject], None]] = {
    Drawing.POINTS: points.draw,
    Drawing.FOREST: families.forest,
    Drawing.SUBGROUPS: families.subgroups,
    Drawing.RANKED: families.ranked,
    Drawing.PATH: sequential.path,
    Drawing.LOOKS: sequential.looks,
    Drawing.FLOW: flow.draw,
    Drawing.SURVIVAL: curves.survival,
    Drawing.SEARCH: curves.search,
    Drawing.INTERACTION: means.interaction,
    Drawing.RANKS: means.ranks,
}


def draw_all(document: Document, files: Sequence[str], dossier: Dossier, samplers: Samplers) -> dict[str, bytes]:
    """Without the data, figures show what the record holds."""
    subject = Subject(dossier, {topic.id: topic for topic in topics.planned(dossier, document.style)}, samplers)
    drawn: dict[str, bytes] = {}
    for figure in document.figures:
        if own := [file for file in files if file.startswith(f"figures/{figure.name}.")]:
            inches = figure.drawing.inches(document.columns)
            with canvas(2.9 if inches > 4 else 2.4, inches) as sheet:
                DRAW[figure.drawing](sheet, figure, subject)
                if document.banner:
                    sheet.suptitle(document.banner.partition(":")[0], color=ORANGE, fontweight="bold", fontsize=9)
                drawn |= {file: save(sheet, file.rpartition(".")[2]) for file in own}
    return drawn
