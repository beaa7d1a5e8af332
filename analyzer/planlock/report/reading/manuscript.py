"""A document's words and numbers without their markup, line for line, and the files that it takes in."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from planlock.core.errors import UsageError
from planlock.plan.text import to_utf8

# A line's end is only a space. These three mark the structure.
BREAK, ROW, CELL = "\x1c", "\x1e", "\x1f"
MOST_CHARACTERS = 5_000_000  # some 1,500 pages
MOST_LINES = 250_000
MOST_BYTES = 200_000_000  # of a file that may hold pictures
MOST_PARTS = 2000


class Line(NamedTuple):
    file: Path
    number: int  # from 1; a paragraph, in Word
    text: str


@dataclass
class Sources:
    """Opens the parts of one paper, and nothing outside its repository."""

    root: Path
    values: Callable[[], Mapping[str, str]] = dict  # the record's own, for a paper that cites some without their file
    skipped: list[str] = field(default_factory=list)
    characters: int = 0
    parts: int = 0

    def content(self, path: Path, most: int) -> bytes:
        try:
            with path.open("rb") as file:
                content = file.read(most + 1) if path.stat().st_size <= most else None
        except OSError as error:
            raise UsageError(f"{path.name} cannot be read: {error.strerror}.") from None
        if content is None or len(content) > most:
            raise UsageError(f"{path.name} is past the limit of {most / 1e6:,.0f} MB.")
        return content

    def text(self, path: Path, most: int = 4 * MOST_CHARACTERS) -> str:
        try:
            return to_utf8(self.content(path, most)).decode().replace("\r\n", "\n").replace("\r", "\n")
        except UnicodeError:
            raise UsageError(f"{path.name} is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.") from None

    def lines(self, path: Path) -> list[Line]:
        text = self.text(path)
        self.parts += 1
        self.spend(len(text), path)
        return numbered(path, text)

    def spend(self, characters: int, path: Path) -> None:
        self.characters += characters
        if self.characters > MOST_CHARACTERS or self.parts > MOST_PARTS:
            limit = f"{MOST_CHARACTERS:,} characters in {MOST_PARTS:,} parts"
            raise UsageError(f"With {path.name}, the paper is past the limit of {limit}.")

    def part(self, name: str, candidates: Iterable[Path], within: Iterable[Path]) -> Path | None:
        """The first that is a file of the repository. `within` are the files that are taking it in."""
        for path in candidates:
            if real := self._within_reach(path):
                if real in within:
                    raise UsageError(f"{real.name} takes itself in, so the paper never ends.")
                return real
        self.skipped.append(name)
        return None

    def _within_reach(self, path: Path) -> Path | None:
        try:
            real = path.resolve()
            return real if real.is_relative_to(self.root) and real.is_file() else None
        except (OSError, ValueError, RuntimeError):  # no file could have that name, or its links run in a circle
            return None


def numbered(path: Path, text: str) -> list[Line]:
    if text.count("\n") > MOST_LINES:
        raise UsageError(f"{path.name} is past the limit of {MOST_LINES:,} lines.")
    return [Line(path, number, line) for number, line in enumerate(text.split("\n"), 1)]


def rewritten(lines: list[Line], rewrite: Callable[[str], str]) -> list[Line]:
    """`rewrite` takes all their text at once, and keeps its line ends."""
    texts = rewrite("\n".join(line.text for line in lines)).split("\n")
    return [Line(line.file, line.number, text) for line, text in zip(lines, texts, strict=False)]


def blanked(text: str) -> str:
    """Nothing but its line ends."""
    return "\n" * text.count("\n")


def with_breaks(text: str) -> str:
    """An empty line ends a paragraph."""
    return re.sub(r"(?m)^[ \t]*$", BREAK, text)
