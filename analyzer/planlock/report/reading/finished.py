"""Documents that are finished: web pages, Word files and PDFs."""

import html
import io
import itertools
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

from planlock.core.errors import UsageError
from planlock.report.reading.manuscript import BREAK, CELL, MOST_BYTES, ROW, Line, Sources, blanked, numbered

BLOCKS = {"p", "div", "li", "table", "caption", "figcaption", "h1", "h2", "h3", "h4", "h5", "h6"}
UNSHOWN = re.compile(
    r"<!--(?:[^-]++|-(?!->))*+(?:-->)?|<(title|script|style|annotation|del)\b(?:[^<]++|<(?!/\1))*+", re.IGNORECASE
)
TAG = re.compile(r"<(?P<closing>/?)(?P<name>[A-Za-z!?][\w:-]*+)[^<>]*+>")
SPAN = re.compile(r"colspan=\W?(\d\d?)\b")
PICTURE = re.compile(r"data:[\w/+;=-]{1,60},[A-Za-z0-9+/=]++")
WORD_PARTS = "word/document.xml", "word/footnotes.xml", "word/endnotes.xml"
MOST_WORD_BYTES = 50_000_000
MOST_PAGES = 2000


def page_text(markup: str) -> str:
    """Python's own parser takes minutes over tags that never close."""
    in_cell = False

    def printed(tag: re.Match[str]) -> str:
        nonlocal in_cell
        name, lines = tag["name"].lower(), blanked(tag[0])
        if name in ("td", "th", "tr", "table"):
            in_cell = name in ("td", "th") and not tag["closing"]
        if name in BLOCKS:
            return lines if in_cell else BREAK + lines
        if tag["closing"]:
            return {"td": CELL, "th": CELL, "tr": ROW}.get(name, "") + lines
        if span := SPAN.search(tag[0]):
            return CELL * (int(span[1]) - 1) + lines
        return " " + lines if name == "br" else lines

    shown = UNSHOWN.sub(lambda found: blanked(found[0]), markup)
    return html.unescape(TAG.sub(printed, shown).replace("&#10;", " "))


def read_html(path: Path, sources: Sources) -> list[Line]:
    markup = PICTURE.sub("", sources.text(path, MOST_BYTES))
    sources.spend(len(markup), path)
    return numbered(path, page_text(markup))


def read_word(path: Path, sources: Sources) -> list[Line]:
    """A line for each paragraph, or row of a table. Tracked deletions are passed over."""
    try:
        with zipfile.ZipFile(io.BytesIO(sources.content(path, MOST_BYTES))) as archive:
            parts = [
                archive.getinfo(name) for name in WORD_PARTS if name in archive.namelist() or name == WORD_PARTS[0]
            ]
            if sum(part.file_size for part in parts) > MOST_WORD_BYTES:
                raise UsageError(f"{path.name} unpacks to more than the limit of {MOST_WORD_BYTES / 1e6:.0f} MB.")
            text = "".join(itertools.chain.from_iterable(_word_text(archive.open(part)) for part in parts))
    except (zipfile.BadZipFile, KeyError, ElementTree.ParseError, zlib.error, RuntimeError) as error:
        raise UsageError(f"{path.name} cannot be read as a Word file ({error}).") from None
    sources.spend(len(text), path)
    return numbered(path, text)


def _word_text(xml: IO[bytes]) -> Iterator[str]:
    within: list[str] = []
    for event, element in ElementTree.iterparse(xml, ("start", "end")):
        tag = element.tag.rpartition("}")[2]
        if event == "start":
            within += [tag] if tag in ("tc", "moveFrom", "Fallback") else []
            continue
        if within and within[-1] == tag:
            within.pop()
        if tag == "t" and within[-1:] in ([], ["tc"]):
            yield (element.text or "").replace("\n", " ")
        elif tag == "p":
            yield " " if within else f"{BREAK}\n"
        else:
            yield {"tc": CELL, "tr": f"{ROW}\n", "tbl": BREAK, "noBreakHyphen": "-", "br": " ", "tab": " "}.get(tag, "")
        element.clear()


def read_pdf(path: Path, sources: Sources) -> list[Line]:
    import pypdfium2

    lines: list[str] = []
    try:
        with pypdfium2.PdfDocument(sources.content(path, MOST_BYTES)) as document:
            if len(document) > MOST_PAGES:
                raise UsageError(f"{path.name} has more than the limit of {MOST_PAGES:,} pages.")
            for page in document:
                text = page.get_textpage().get_text_bounded()
                sources.spend(len(text), path)
                lines += _without_numbering(text.replace("\r", "").split("\n"))
    except pypdfium2.PdfiumError as error:
        raise UsageError(f"{path.name} cannot be read as a PDF ({error})") from None
    if not any(lines):
        raise UsageError(f"{path.name} holds no text. If it is a scan, name the document that it was printed from.")
    return numbered(path, "\n".join(lines))


def _without_numbering(page: list[str]) -> list[str]:
    """The number of a page, or those of its lines, may stand in the middle of a result."""
    page = ["" if line.strip().isdecimal() else line for line in page]
    for pattern in r"^(\d{1,5})(?: |$)", r" (\d{1,5}) ?$":
        found = [int(match[1]) for line in page if (match := re.search(pattern, line))]
        if sum(later == earlier + 1 for earlier, later in itertools.pairwise(found)) > max(3, len(page) / 2):
            return [re.sub(pattern, "", line) for line in page]
    return page
