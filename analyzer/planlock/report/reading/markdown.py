"""Markdown, Quarto and plain text."""

import html
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from planlock.core.errors import UsageError
from planlock.report.reading import latex
from planlock.report.reading.manuscript import BREAK, CELL, ROW, Line, Sources, blanked, rewritten, with_breaks

INCLUDE = re.compile(r"\s*\{\{< *include +[\"']?([^>\"']{1,500}?)[\"']? *>\}\}")
VARIABLE = re.compile(r"\{\{< *var +([^\s>]{1,300}) *>\}\}")
# Comments, chunks of code, and links that serve as comments.
HIDDEN = re.compile(
    r"<!--(?:[^-]++|-(?!->))*+(?:-->)?|^```+ *\{[^=\n].*(?:\n(?!```).*+)*+|^\[[^\]\n^]{1,100}\]: *(?:#|<>) .*",
    re.MULTILINE,
)
MARKUP = re.compile(
    r"\\(?P<escaped>[^\w\s]|_)|(?P<math>\$\$?(?=\S)[^$\x1c]{1,400}+(?<=\S)\$\$?(?!\d))|(?P<cell>\||</t[dh]>)|(?P<row></tr>)"
    r"|(?<=\])\([^()\s]{0,500}+\)|</?[A-Za-z][^<>\n]{0,300}+>|[*`~^]|(?<![^\W_])_|_(?![^\W_])"
)
RULE = re.compile(r"^[ \t]*[-+|:=][-+|:= \t]{2,}$", re.MULTILINE)
ALIGNED = re.compile(r"(?<=[^\s.:])(?: {2,}+|[ ]?\t\s*+)(?=\S)")
VARIABLES = "_variables.yml"


def read(path: Path, sources: Sources) -> list[Line]:
    variables = _variables(path, sources)

    def value(found: re.Match[str]) -> str:
        text = " ".join(_looked_up(variables, found[1], sources).split())
        sources.spend(len(text), path)
        return text

    return rewritten(list(_with_parts(path, [path], sources)), lambda text: plain(VARIABLE.sub(value, text)))


def _with_parts(path: Path, within: list[Path], sources: Sources) -> Iterator[Line]:
    for line in rewritten(sources.lines(path), lambda text: HIDDEN.sub(lambda found: blanked(found[0]), text)):
        if not (found := INCLUDE.match(line.text)):
            yield line
        elif part := sources.part(found[1], [within[0].parent / found[1], sources.root / found[1].lstrip("/")], within):
            yield from _with_parts(part, [*within, part], sources)


def _variables(path: Path, sources: Sources) -> Any:
    """Those of the Quarto project: the nearest, up to the top of the repository."""
    files = (folder / VARIABLES for folder in path.parents if folder.is_relative_to(sources.root))
    file = next((file for file in files if file.is_file() and file.resolve().is_relative_to(sources.root)), None)
    try:
        return file and yaml.load(sources.text(file), getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        raise UsageError(f"The {VARIABLES} of {path.name} is not YAML.") from None


def _looked_up(variables: Any, key: str, sources: Sources) -> str:
    for part in key.split("."):
        variables = variables.get(part) if isinstance(variables, dict) else None
    if isinstance(variables, dict):
        variables = variables.get("value")
    if isinstance(variables, str):
        return variables
    return latex.plain(sources.values().get(key.removesuffix(".value"), ""))


def plain(text: str) -> str:
    text = RULE.sub("\0", with_breaks(text))  # the rule under a table's header ends nothing
    lines = html.unescape(MARKUP.sub(_printed, text).replace("&#10;", " ")).split("\n")
    return "\n".join(map(_as_row, lines))


def _printed(found: re.Match[str]) -> str:
    if found["math"]:
        return latex.plain(found["math"])
    if found["cell"] or found["row"]:
        return CELL if found["cell"] else ROW
    return found["escaped"] or ""


def _as_row(line: str) -> str:
    """Cells are parted by bars, by tabs, or by being aligned."""
    if line == "\0" or line == BREAK:
        return line.strip("\0")
    if CELL not in line:
        line = ALIGNED.sub(CELL, line)
    if CELL in line and ROW not in line:
        return line.strip(" \t").removeprefix(CELL).removesuffix(CELL) + ROW
    return BREAK + line if re.match(r"#|\s*[-+] ", line) else line
