"""A document as every format sees it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Self

from planlock.core.results import Comparison
from planlock.report.style import APA, Style
from planlock.report.text import Rich, Trusted, Words, join, rich, say

Column = tuple[Words, Sequence[Words]]  # of a table: its header and its cells
Row = tuple[Rich, ...]
MOST_ROWS = 30  # of a table in the section
MOST_FIGURES = 8


@dataclass(frozen=True)
class Heading:
    text: Rich
    level: int = 2
    kind = "heading"


@dataclass(frozen=True)
class Paragraph:
    text: Rich
    kind = "paragraph"


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Rich]
    kind = "bullets"


@dataclass(frozen=True)
class Table:
    number: str  # empty in the file that has it alone
    caption: Rich
    header: Row
    rows: tuple[Row, ...]
    numeric: tuple[bool, ...]  # by column
    note: Rich = ()
    name: str = ""  # of that file
    kind = "table"


class Drawing(Enum):
    POINTS = "points"
    FOREST = "forest"
    SUBGROUPS = "subgroups"
    RANKED = "ranked"
    PATH = "path"
    LOOKS = "looks"
    FLOW = "flow"
    SURVIVAL = "survival"
    INTERACTION = "interaction"
    RANKS = "ranks"
    SEARCH = "search"

    @property
    def wide(self) -> bool:
        """Whether it spans both columns of a page that has two."""
        return self in (Drawing.POINTS, Drawing.FOREST, Drawing.SUBGROUPS, Drawing.FLOW, Drawing.SURVIVAL)

    def inches(self, columns: int) -> float:
        """Its width. No journal's text is much narrower, so its type stays legible."""
        if self.wide:
            return 6.0
        return 4.4 if columns == 1 else 3.05


@dataclass(frozen=True)
class Figure:
    drawing: Drawing
    caption: Rich
    comparisons: Sequence[Comparison] = ()
    of_effects: bool = False  # a forest plot of effect sizes, where the estimates share no scale
    place: int = 0  # which of several searches
    term: str = ""  # whose marginal means
    number: str = ""  # the document gives these two
    name: str = ""
    kind = "figure"


Block = Heading | Paragraph | Bullets | Table | Figure


@dataclass
class Document:
    """A table or a figure is placed beside the next paragraph, which cites it."""

    name: str
    title: str
    banner: str = ""  # stands on every page
    style: Style = APA
    columns: int = 1
    prefix: str = ""  # of the numbers of its tables and figures
    appendix: "Document | None" = None
    blocks: list[Block] = field(default_factory=list)
    _waiting: list[Block] = field(default_factory=list)

    def with_appendix(self) -> Self:
        appendix = Document(self.name, f"Appendix: {self.title}", self.banner, self.style, self.columns, "A")
        return replace(self, appendix=appendix)

    def heading(self, text: Words) -> None:
        self.paragraph()
        self.blocks.append(Heading(rich(text)))

    def paragraph(self, *sentences: Words) -> None:
        text = self.style.restyled(join(sentences))
        leading = [block for block in self._waiting if self.style.tables_first and isinstance(block, Table)]
        following = [block for block in self._waiting if block not in leading]
        self.blocks += [*leading, *([Paragraph(text)] if text else []), *following]
        self._waiting = []

    def bullets(self, items: Iterable[Words]) -> None:
        self.blocks.append(Bullets(list(map(self.style.restyled, items))))

    def table(
        self, caption: Words, columns: Sequence[Column], note: Words = "", *, text: Iterable[int] = (0,), name: str = ""
    ) -> Rich:
        """How to cite it. A long one goes to the appendix.

        Columns that are empty throughout are left out. `text` are the places of those that are not numbers.
        """
        if self.appendix and len(columns[0][1]) > MOST_ROWS:
            return self.appendix.table(caption, columns, note, text=text, name=name)
        words, styled = set(text), self.style.restyled
        kept = [(index not in words, header, cells) for index, (header, cells) in enumerate(columns) if any(cells)]
        rows = tuple(zip(*(map(styled, cells) for _, _, cells in kept), strict=True))
        headers = tuple(styled(header) for _, header, _ in kept)
        numeric = tuple(is_numeric for is_numeric, _, _ in kept)
        number = self._next(Table)
        self._waiting.append(Table(number, styled(caption), headers, rows, numeric, styled(note), name))
        return say("Table {number}", number=rich(Trusted(number), "" if self.prefix else "table"))

    def figure(self, figure: Figure) -> Rich:
        """How to cite it. Past a few, figures go to the appendix, and past as many there they are left out."""
        if self._count(Figure) >= MOST_FIGURES:
            return self.appendix.figure(figure) if self.appendix else ()
        number = self._next(Figure)
        caption, name = self.style.restyled(figure.caption), f"{number}-{figure.drawing.value}"
        self._waiting.append(replace(figure, caption=caption, number=number, name=name))
        return say("Figure {number}", number=rich(Trusted(number), "" if self.prefix else "figure"))

    def _count(self, kind: type) -> int:
        return sum(isinstance(block, kind) for block in (*self.blocks, *self._waiting))

    def _next(self, kind: type) -> str:
        return f"{self.prefix}{self._count(kind) + 1}"

    def in_one(self) -> Self:
        """With its appendix at its end."""
        if not (self.appendix and self.appendix.blocks):
            return self
        blocks = [*self.blocks, Heading(rich(Trusted("Appendix")), 1), *self.appendix.blocks]
        return replace(self, blocks=blocks, appendix=None)

    @property
    def figures(self) -> list[Figure]:
        return [block for block in self.in_one().blocks if isinstance(block, Figure)]

    @property
    def named_tables(self) -> dict[str, list[Table]]:
        """The parts of a table that is too wide for one page share its name."""
        named: dict[str, list[Table]] = {}
        for block in self.in_one().blocks:
            if isinstance(block, Table) and block.name:
                named.setdefault(block.name, []).append(block)
        return named

    def without_figures(self) -> Self:
        return replace(self, blocks=[block for block in self.blocks if not isinstance(block, Figure)])
