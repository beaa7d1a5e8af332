"""Reads YAML with every scalar as text, and remembers the line of every key."""

import re
from dataclasses import dataclass, field
from typing import Any

import yaml

from planlock.core.errors import PlanError
from planlock.plan.text import to_utf8

MOST_BYTES = 2_000_000
MOST_VALUES = 500_000
MOST_DEPTH = 30
Location = tuple[str | int, ...]
LOOKALIKES = str.maketrans({"\u00a0": " ", "\u202f": " ", "\u200b": None, "\ufeff": None})
CURLY_QUOTED = re.compile(r"[“„‘]([^“”‘’]*)[”“’]")


@dataclass(frozen=True)
class Problem:
    location: Location
    message: str


@dataclass
class Source:
    """A parsed file, or a mapping that came from flags or from Python."""

    file: str
    content: Any = None
    lines: dict[Location, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def error(self, problems: list[Problem]) -> PlanError:
        placed = sorted({self._describe(problem) for problem in problems})
        noun = "problems" if len(placed) > 1 else "problem"
        lines = [f"{self.file} has {len(placed)} {noun}:"]
        lines += [text for _, text in placed[:50]]
        if len(placed) > 50:
            lines.append(f"  ... and {len(placed) - 50:,} more.")
        return PlanError("\n".join(lines))

    def _describe(self, problem: Problem) -> tuple[int, str]:
        """The problem's line, or 0 if that is unknown, and its entry in the error."""
        location = problem.location
        line = next((self.lines[location[:n]] for n in range(len(location), -1, -1) if location[:n] in self.lines), 0)
        key = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in location).lstrip(".")
        heading = key or "the plan"
        if line:
            heading = f"{self.file}:{line}: {heading}"
        if written := self._written_at(location):
            ellipsis = "..." if len(written) > 80 else ""
            heading += f" (found: {written[:80]}{ellipsis})"
        return line, f"  {heading}\n      {problem.message}"

    def _written_at(self, location: Location) -> str | None:
        """What the user wrote there, if it is a text or a list of texts."""
        value = self.content
        whole = True
        for part in location:
            inner: Any = dict(enumerate(value)) if isinstance(value, list) else value
            if isinstance(inner, dict) and part in inner:
                value = inner[part]
            else:
                whole = isinstance(value, str) and (isinstance(part, int) or part in ("name", "type", "sql"))
        if not whole:
            return None
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            return f"[{', '.join(value)}]"
        return value if isinstance(value, str) else None


def parse(file: str, content: bytes) -> Source:
    if len(content) > MOST_BYTES:
        raise PlanError(
            f"{file} is past the limit of {MOST_BYTES:,} bytes for a plan. Ranges such as Q1..Q90 shorten it."
        )
    try:
        text = to_utf8(content).decode().translate(LOOKALIKES)
    except UnicodeError:
        raise PlanError(f"{file} is not a text file in UTF-8. Name the plan's file, saved in that encoding.") from None
    # YAML forbids indenting by tabs. Where they are used throughout, they can only mean one thing.
    if not re.search(r"^ +\S", text, re.MULTILINE):
        text = re.sub(r"^\t+", lambda tabs: "    " * len(tabs[0]), text, flags=re.MULTILINE)
    builder = _Builder(Source(file))
    try:
        for event in yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)):
            builder.add(event)
    except yaml.YAMLError as error:
        raise PlanError(_syntax_message(file, text, error)) from None
    return builder.source


def _syntax_message(file: str, text: str, error: yaml.YAMLError) -> str:
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        return f"{file} is not a text file in YAML. Name the plan's file, saved as plain text."
    lines = [*text.splitlines(), ""]
    number = min(error.problem_mark.line, len(lines) - 1)
    began = f" (in what starts on line {error.context_mark.line + 1})" if error.context_mark else ""
    fix = "Check the indentation and the brackets, and quote this text if it holds ': ' or starts with a symbol."
    if "nesting" in str(error.problem):
        fix = f"The limit is {MOST_DEPTH} levels."
    if "\t" in lines[number]:
        fix = "Indent with spaces, not tabs."
    return f"{file}:{number + 1}: not valid YAML: {error.problem}{began}.\n    {lines[number].strip()[:120]}\n  {fix}"


def _scalar(event: yaml.ScalarEvent) -> str | None:
    """Its text, without any curly quotes around it. None where nothing was written."""
    if event.style:
        return str(event.value)
    if quoted := CURLY_QUOTED.fullmatch(event.value):
        return quoted[1]
    return event.value or None


@dataclass
class _Open:
    value: Any
    location: Location
    anchor: str | None
    start: int
    key: str | None = None
    merged: set[str] = field(default_factory=set)


class _Builder:
    """Builds the content from events, so that size and depth are refused before they cost anything."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.size = 0
        self.stack: list[_Open] = []
        self.anchors: dict[str | None, tuple[Any, int]] = {}

    def add(self, event: Any) -> None:
        line = event.start_mark.line + 1
        if isinstance(event, yaml.ScalarEvent):
            value = _scalar(event)
            self.anchors[event.anchor] = value, 1
            self._place(value, 1, line)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                self._refuse(line, f"*{event.anchor} refers to no anchor. Quote this, if it is text or a glob.")
            self._place(*self.anchors[event.anchor], line)
        elif isinstance(event, yaml.CollectionStartEvent):
            if len(self.stack) >= MOST_DEPTH:
                self._refuse(line, f"the plan is nested past the limit of {MOST_DEPTH} levels.")
            empty: Any = {} if isinstance(event, yaml.MappingStartEvent) else []
            self.stack.append(_Open(empty, self._next_location(line), event.anchor, self.size))
        elif isinstance(event, yaml.CollectionEndEvent):
            done = self.stack.pop()
            self.anchors[done.anchor] = done.value, self.size - done.start + 1
            self._place(done.value, 1, line)

    def _next_location(self, line: int) -> Location:
        location: Location = ()
        if self.stack:
            top = self.stack[-1]
            location = (*top.location, len(top.value) if isinstance(top.value, list) else top.key or "")
        self.source.lines.setdefault(location, line)
        return location

    def _place(self, value: Any, size: int, line: int) -> None:
        self.size += size
        if self.size > MOST_VALUES:
            self._refuse(line, f"with its aliases written out, the plan is past the limit of {MOST_VALUES:,} values.")
        if not self.stack:
            if self.source.content is not None and value is not None:
                self._refuse(line, "a second YAML document ends here. Keep one plan in a file.")
            self.source.content = self.source.content or value
            return
        top = self.stack[-1]
        if isinstance(top.value, list):
            self._next_location(line)
            top.value.append(value)
        elif top.key is None:
            if not isinstance(value, str):
                self._refuse(line, "a key must be text. Quote this, if it starts with { or [.")
            top.key = value.strip()
            if top.key in top.value and top.key not in top.merged:
                earlier = self.source.lines.pop((*top.location, top.key), line)
                message = f"This key is repeated (first on line {earlier}). Keep one."
                self.source.problems.append(Problem((*top.location, top.key), message))
            self._next_location(line)
        else:
            self._assign(top, top.key, value)
            top.key = None

    def _assign(self, top: _Open, key: str, value: Any) -> None:
        defaults = value if isinstance(value, list) else [value]
        if key == "<<" and all(isinstance(mapping, dict) for mapping in defaults):
            for mapping in defaults:
                unset = {name: inner for name, inner in mapping.items() if name not in top.value}
                top.merged |= unset.keys()
                top.value.update(unset)
        else:
            top.value[key] = value
            top.merged.discard(key)

    def _refuse(self, line: int, message: str) -> None:
        raise PlanError(f"{self.source.file}:{line}: {message}")
