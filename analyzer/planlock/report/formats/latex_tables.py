"""Lays a table out so that it fits LaTeX's page. Widths are in characters."""

import math
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from planlock.report.document import Row, Table
from planlock.report.formats.latex import pieces
from planlock.report.text import plain

LINE_CHARACTERS = 100
COLUMN_CHARACTERS = 48  # of a page with two
PAGE_LINES = 30  # with a caption and a note, they fit a manuscript in 12 pt
GAP = 1.8
TIED = re.compile(r"(?<=[<>=±]) | (?=±)")


class Placement(NamedTuple):
    spans: bool  # both columns of a page that has two
    narrow: bool  # it stands in one of them
    columns: str
    pages: Sequence[Sequence[Row]]  # a float cannot break, so a long table becomes several


def layout(table: Table, page_columns: int) -> Placement:
    return _layout(table.header, table.rows, table.numeric, page_columns)


@lru_cache(maxsize=32)  # a table stands in its section, and in a file of its own
def _layout(header: Row, rows: tuple[Row, ...], numeric: tuple[bool, ...], page_columns: int) -> Placement:
    texts = [list(map(plain, row)) for row in (header, *rows)]
    least, most = _column_needs(texts)
    narrow = page_columns == 2 and sum(most) + GAP * (len(most) - 1) <= COLUMN_CHARACTERS
    widths = _widths(least, most, numeric)
    line = COLUMN_CHARACTERS if narrow else LINE_CHARACTERS
    columns = "".join(rf"p{{{width / line:.3f}\linewidth}}" for width in widths)
    heights = (_height(row, widths) for row in texts[1:])
    return Placement(page_columns == 2 and not narrow, narrow, columns, _pages(rows, list(heights)))


def shares(table: Table) -> list[float]:
    """Of the table's width, for each column. Word would make them equal, and break words."""
    least, most = _column_needs([list(map(plain, row)) for row in (table.header, *table.rows)])
    widths = [width + 2 * GAP for width in _widths(least, most, table.numeric)]
    return [width / sum(widths) for width in widths]


def _column_needs(texts: Sequence[Sequence[str]]) -> tuple[Sequence[float], Sequence[float]]:
    """`texts` are the header and the rows, as plain text."""
    least, most = zip(*(_needs(title, cells) for title, *cells in zip(*texts, strict=True)), strict=True)
    return least, most


def _needs(title: str, cells: Sequence[str]) -> tuple[float, float]:
    """A column's width with every cell wrapped, and with none."""
    words = set(TIED.sub("~", "\n".join([title, *cells])).split())
    least = max((len(piece) for word in words for piece in pieces(word)), default=1) * 1.08 + 0.6
    of_title = min(len(title) + 1, len(title) / 2 + 5)
    return least, max(least, of_title, max(map(len, cells), default=0) * 0.96 + 0.5)


def _widths(least: Sequence[float], most: Sequence[float], numeric: Sequence[bool]) -> Sequence[float]:
    """Each column gets its longest word, and the rest goes to those that would wrap."""
    room = LINE_CHARACTERS - GAP * (len(least) - 1)
    if sum(most) <= room:
        return most
    if sum(least) >= room:
        return [width * room / sum(least) for width in least]
    widths = list(least)
    # Numbers first, and again with what the words leave: they read badly when wrapped.
    for of_numbers, share in (True, 0.8), (False, 1), (True, 1):
        places = [place for place, kind in enumerate(numeric) if kind == of_numbers]
        needs = {place: (most[place] - widths[place]) ** 0.7 for place in places}
        spare = (room - sum(widths)) * share / (sum(needs.values()) or 1)
        for place, need in needs.items():
            widths[place] = min(most[place], widths[place] + spare * need)
    return widths


def _height(row: Sequence[str], widths: Sequence[float]) -> float:
    lines = max(len(cell) * 0.98 / width for cell, width in zip(row, widths, strict=True))
    return max(1, math.ceil(lines)) + 0.25


def _pages(rows: Sequence[Row], heights: Sequence[float]) -> list[list[Row]]:
    pages: list[list[Row]] = [[]]
    lines = 0.0
    for row, height in zip(rows, heights, strict=True):
        if lines + height > PAGE_LINES and pages[-1]:
            pages.append([])
            lines = 0.0
        pages[-1].append(row)
        lines += height
    return pages
