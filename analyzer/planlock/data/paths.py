"""Which files a plan's `path` names, and what their names say."""

import glob
import os
import posixpath
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from urllib.parse import quote

from planlock.data import mlruns
from planlock.plan.data_schema import DATABASES, PARTS, PLACEHOLDER, WILDCARDS, Files

# The files that count inside a folder, for the formats that read folders.
IN_FOLDER = {
    "lm_eval": r"samples_[^/]+\.jsonl|results_[^/]+\.json|[^/]+_[\d-]{10}T[\d.-]+\.json",
    "inspect": r"[^/]+\.(?:eval|json)",
    "mlflow": r"[^/]+",
}
JOURNALS = "-wal", "-journal", ".wal"  # beside a database, they hold its latest changes


@dataclass(frozen=True)
class Found:
    path: Path
    name: str  # relative to the plan, as messages show it
    fields: Mapping[str, str]


def as_segment(value: str) -> str:
    """A value as part of a file's name: it can neither make a folder nor leave one."""
    safe = re.sub(r'[/\\%:*?"<>|{}\x00-\x1f]', lambda unsafe: quote(unsafe[0], safe=""), value)
    return re.sub(r"^\.", "%2E", safe)


def fill(pattern: str, values: Mapping[str, str]) -> str:
    return PLACEHOLDER.sub(lambda name: as_segment(values[name[1]]) if name[1] in values else name[0], pattern)


def _as_glob(piece: str) -> str:
    if piece.startswith("{"):
        return "*"
    return piece if piece in WILDCARDS else glob.escape(piece)


class Pattern:
    """One entry of `path`."""

    def __init__(self, text: str, files: Files) -> None:
        self.text, self.files = text, files
        self.inside = IN_FOLDER.get(files.format or "")
        self.names: list[str] = []
        self.levels: dict[str, str] = {}
        pieces = PARTS.split(text)
        self.glob = "".join(map(_as_glob, pieces))
        body = "".join(
            self._expression(piece, files) if index % 2 else re.escape(piece) for index, piece in enumerate(pieces)
        )
        if self.inside:
            body += f"(?:/(?:[^/]+/)*(?:{self.inside}))?"
        self.regex = re.compile(body)

    def _expression(self, piece: str, files: Files) -> str:
        if piece in WILDCARDS:
            return WILDCARDS[piece]
        name = piece[1:-1]
        if name in self.names:
            return f"(?P=field{self.names.index(name)})"
        self.names.append(name)
        # Declared levels go first, so that gpt_4_3.csv is model gpt_4 under {model}_{seed}.csv.
        declared = files.columns[name].levels if name in files.columns else None
        levels = {as_segment(level): level for level in declared or ()}
        self.levels |= levels
        known = "".join(f"(?i:{re.escape(level)})|" for level in sorted(levels, key=len, reverse=True))
        return f"(?P<field{len(self.names) - 1}>{known}[^/]+?)"

    def fields(self, name: str) -> dict[str, str] | None:
        match = self.regex.fullmatch(name)
        if not match or posixpath.basename(name).startswith(("~$", "._")):  # what Excel and macOS leave beside a file
            return None
        parts = name, posixpath.basename(name)
        if any(fnmatchcase(part, ignored) for part in parts for ignored in self.files.ignore):
            return None
        values = (unicodedata.normalize("NFC", value) for value in match.groups())  # as git on macOS stores a name
        return {key: self.levels.get(value, value) for key, value in zip(self.names, values, strict=True)}

    def find(self, folder: Path) -> Iterator[Found]:
        for top in _glob(self.glob, folder):
            for name in [f"{top}/{path}" for path in self._within(folder / top)] or [top]:
                fields = self.fields(name)
                if fields is not None and (folder / name).is_file():
                    yield from with_journals(Found(folder / name, name, fields), self.files.format)

    def _within(self, path: Path) -> Iterable[str]:
        if not (self.inside and path.is_dir()):
            return []
        return mlruns.files(path, self.files.experiment) if self.files.format == "mlflow" else _glob("**", path)


def with_journals(file: Found, form: str | None) -> Iterator[Found]:
    yield file
    for ending in JOURNALS if form in ("mlflow", *DATABASES) else ():
        journal = file.path.with_name(file.path.name + ending)
        if journal.is_file() and journal.stat().st_size:
            yield Found(journal, file.name + ending, file.fields)


def _glob(pattern: str, folder: Path) -> list[str]:
    """The matching names. Unlike Path.glob, this passes over hidden files, and takes a pattern that leads upwards."""
    return sorted(name.replace(os.sep, "/") for name in glob.glob(pattern, root_dir=folder, recursive=True))  # noqa: PTH207


def patterns(files: Files, given: Mapping[str, str]) -> list[Pattern]:
    """A pattern for each entry of `path`. `given` fills the placeholder of `repeat_for`."""
    return [Pattern(fill(path, given), files) for path in files.path]


def find(files: Files, folder: Path, given: Mapping[str, str]) -> list[Found]:
    by_name = {file.name: file for pattern in patterns(files, given) for file in pattern.find(folder)}
    return [Found(file.path, file.name, {**file.fields, **given}) for file in by_name.values()]
