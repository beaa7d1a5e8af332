"""A document as every format sees it."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import lru_cache
from typing import Literal, NamedTuple, Self, cast

from planlock.core.results import Comparison

Style = Literal["", "italic", "bold", "code", "sub", "sup", "table", "figure"]  # the last two cite one by its number
MARKUP = re.compile(
    r"\*\*(?P<bold>.+?)\*\*|\*(?P<italic>.+?)\*|_\{(?P<sub>.+?)\}|\^\{(?P<sup>.+?)\}|`(?P<code>.+?)`|\{(?P<slot>\w+)\}"
)


class Span(NamedTuple):
    text: str
    style: Style = ""
    own: bool = False  # planlock's words and numbers; all else may hold anything


Rich = tuple[Span, ...]
Words = Rich | str
Column = tuple[Words, Sequence[Words]]  # of a table: its header and its cells


class Trusted(str):
    """Text that planlock made, such as a number."""

    __slots__ = ()


def rich(words: Words, style: Style = "") -> Rich:
    if isinstance(words, str):
        return (Span(words, style, isinstance(words, Trusted)),) if words else ()
    return tuple(span._replace(style=span.style or style) for span in words) if style else words


@lru_cache(maxsize=2048)
def _parsed(template: str) -> list[tuple[str, Style, bool]]:
    """Text, its style, and whether it names a value."""
    parts: list[tuple[str, Style, bool]] = []
    at = 0
    for match in MARKUP.finditer(template):
        kind = match.lastgroup or ""
        parts.append((template[at : match.start()], "", False))
        parts += (
            [(match[kind], "", True)]
            if kind == "slot"
            else [(text, cast(Style, kind), slot) for text, _, slot in _parsed(match[kind])]
        )
        at = match.end()
    return [part for part in (*parts, (template[at:], "", False)) if part[0]]


def say(template: str, /, **values: Words) -> Rich:
    """The template has *italic*, **bold**, `code`, _{sub} and ^{sup}. The values are never read as markup."""
    return tuple(
        span for text, style, slot in _parsed(template) for span in rich(values[text] if slot else Trusted(text), style)
    )


def join(parts: Iterable[Words], separator: str = " ") -> Rich:
    joined: Rich = ()
    for part in filter(None, parts):
        joined += (*rich(Trusted(separator) if joined else ""), *rich(part))
    return joined


def series(parts: Sequence[Words]) -> Rich:
    """a, b and c."""
    return join([join(parts[:-1], ", "), parts[-1]], " and ") if parts else ()


def plain(words: Words) -> str:
    return "".join(span.text for span in rich(words))


def sentence(text: str) -> str:
    """A user's words, closed with a full stop."""
    return text if text.rstrip("\"')”’").endswith((".", "?", "!")) else f"{text}."


def rate_of(outcome: str) -> str:
    """The rate of purchases, but not the rate of accuracy."""
    return outcome if re.search(r"\b(accuracy|rate|share|proportion)\b", outcome) else f"rate of {outcome}"


def definite(method: str) -> str:
    """The paired t-test, but Welch's t-test."""
    return method if method.split(" ")[0].endswith("'s") else f"the {method}"


def capital(text: str) -> str:
    """Only where the first word is an ordinary one: gpt_4 and pH stay as they are."""
    first = text.split(" ")[0].replace("-", "")
    return text[0].upper() + text[1:] if first.isalpha() and first.islower() else text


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
    number: str
    caption: Rich
    header: Sequence[Rich]
    rows: Sequence[Sequence[Rich]]
    numeric: Sequence[bool]  # by column
    note: Rich = ()
    name: str = ""  # of the file that has it alone
    kind = "table"


class Drawing(Enum):
    POINTS = "points"
    FOREST = "forest"
    SUBGROUPS = "subgroups"
    RANKED = "ranked"
    PATH = "path"
    LOOKS = "looks"
    FLOW = "flow"


@dataclass(frozen=True)
class Figure:
    drawing: Drawing
    caption: Rich
    comparisons: Sequence[Comparison] = ()
    of_effects: bool = False  # a forest plot of effect sizes, where the estimates share no scale
    number: str = ""  # the document gives these two
    name: str = ""
    kind = "figure"


Block = Heading | Paragraph | Bullets | Table | Figure
MOST_ROWS = 50


@dataclass
class Document:
    name: str
    title: str
    banner: str = ""  # stands on every page
    blocks: list[Block] = field(default_factory=list)
    appendix: list[Block] = field(default_factory=list)

    def heading(self, text: Words, level: int = 2) -> None:
        self.blocks.append(Heading(rich(text), level))

    def paragraph(self, *sentences: Words) -> None:
        if text := join(sentences):
            self.blocks.append(Paragraph(text))

    def table(
        self,
        caption: Words,
        columns: Sequence[Column],
        note: Words = "",
        *,
        text: Iterable[int] = (0,),
        name: str = "",
    ) -> tuple[Rich, list[Block]]:
        """How to cite the table, and the blocks to place after the citation: none, if it went to the appendix.

        Columns that are empty throughout are left out. `text` are the places of those that are not numbers.
        """
        words = set(text)
        kept = [(index not in words, header, cells) for index, (header, cells) in enumerate(columns) if any(cells)]
        rows = [list(map(rich, row)) for row in zip(*(cells for _, _, cells in kept), strict=True)]
        long = len(rows) > MOST_ROWS
        number = str(1 + sum(isinstance(block, Table) for block in (self.appendix if long else self.blocks)))
        number = f"A{number}" if long else number
        headers, numeric = [rich(header) for _, header, _ in kept], [is_numeric for is_numeric, _, _ in kept]
        made = Table(number, rich(caption), headers, rows, numeric, rich(note), name)
        if long:
            self.appendix.append(made)
            return say("Table {number} of the appendix", number=Trusted(number)), []
        return say("Table {number}", number=rich(Trusted(number), "table")), [made]

    def figure(self, figure: Figure) -> None:
        number = str(1 + len(self.figures))
        self.blocks.append(replace(figure, number=number, name=f"{number}-{figure.drawing.value}"))

    @property
    def figures(self) -> list[Figure]:
        return [block for block in self.blocks if isinstance(block, Figure)]

    @property
    def named_tables(self) -> list[Table]:
        return [block for block in (*self.blocks, *self.appendix) if isinstance(block, Table) and block.name]

    def without_figures(self) -> Self:
        return replace(self, blocks=[block for block in self.blocks if not isinstance(block, Figure)])
