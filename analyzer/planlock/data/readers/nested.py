"""JSON and JSON Lines. A header is a key, or a dotted path into nested objects and lists."""

import json
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Any

import polars as pl
from pydantic_core import from_json

from planlock.core.errors import DataError
from planlock.data.readers.raw import Raw, Request, missing_columns
from planlock.plan.text import fold

ABSENT = object()
MOST_DRAFTED = 1000
_folded = lru_cache(maxsize=4096)(fold)


def lookup(value: Any, path: str) -> Any:
    """The value at a dotted path, or ABSENT. A key may hold dots of its own, as `eval.loss` often does."""
    if isinstance(value, list):
        value = {str(index): item for index, item in enumerate(value)}
    if not isinstance(value, dict):
        return ABSENT
    if path in value:
        return value[path]
    head, _, rest = path.partition(".")
    if rest and (nested := lookup(value.get(head), rest)) is not ABSENT:
        return nested
    wanted = _folded(path)
    for key, inner in value.items():
        name = _folded(key)
        if name == wanted:
            return inner
        if wanted.startswith(name + ".") and (nested := lookup(inner, wanted[len(name) + 1 :])) is not ABSENT:
            return nested
    return ABSENT


def leaves(value: Any, prefix: str = "") -> Iterator[str]:
    for key, inner in value.items():
        if isinstance(inner, dict):
            yield from leaves(inner, f"{prefix}{key}.")
        elif not isinstance(inner, list):
            yield prefix + key


def as_cell(value: Any) -> str | None:
    if isinstance(value, str) or value is None:
        return value
    if value is ABSENT:
        return None
    return json.dumps(value) if isinstance(value, bool | list | dict) else repr(value).removesuffix(".0")


def tabulate(records: Iterable[Any], request: Request, *, lenient: bool = False) -> pl.DataFrame:
    """The records as columns of text. `lenient` leaves out those that no record has, which other files may have."""
    headers = request.headers
    known: dict[str, None] = {}
    if headers is None:
        records = list(records)
        headers = list({path: None for record in records[:MOST_DRAFTED] for path in leaves(record)})
    columns: dict[str, list[str | None]] = {header: [] for header in headers}
    unseen = set(headers)
    count = 0
    for count, record in enumerate(records, 1):
        if not isinstance(record, dict):
            raise DataError(f"{request.file}, row {count}: this is not an object of keys and values.")
        if count == 1:
            known = dict.fromkeys(leaves(record))
        for header, cells in columns.items():
            value = lookup(record, header)
            cells.append(as_cell(value))
            if unseen and value is not ABSENT:
                unseen.discard(header)
    if count and unseen and not lenient:
        raise missing_columns(request.file, sorted(unseen), list(known))
    kept = {header: cells for header, cells in columns.items() if not (count and header in unseen)}
    return pl.DataFrame(kept or {"": [None] * count}, schema=dict.fromkeys(kept or [""], pl.String))


def json_lines(content: bytes, request: Request, numbers: list[int]) -> Iterator[Any]:
    """Each record. Its line, from 0, is added to `numbers`. Only \\n ends a line: text may hold other separators."""
    content = request.text(content)
    for index, line in enumerate(content.split(b"\n" if b"\n" in content else b"\r")):
        if line.strip():
            numbers.append(index)
            yield parse(line, f"{request.file}, row {index + 1}")


def parse(text: bytes, place: str) -> Any:
    try:
        return from_json(text)
    except ValueError:
        try:
            return json.loads(text.decode().encode(errors="replace"))  # also takes the half characters that models emit
        except ValueError as error:
            raise DataError(
                f"{place}: this is not JSON ({error}). Was it cut short, or is the plan's format wrong?"
            ) from None


def read_jsonl(content: bytes, request: Request) -> Raw:
    if content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"["):
        return read_json(content, request)
    numbers: list[int] = []
    frame = tabulate(json_lines(content, request, numbers), request)
    return Raw(frame, row_numbers=pl.Series(numbers))


def read_json(content: bytes, request: Request) -> Raw:
    try:
        document = parse(request.text(content), request.file)
    except DataError as error:
        if request.rows or "Extra data" not in str(error):
            raise
        return Raw(tabulate(json_lines(content, request, []), request))  # JSON Lines under the other extension
    if request.rows and not isinstance(document := lookup(document, request.rows), list):
        raise DataError(f"{request.file} has no list at {request.rows}. Check the plan's `rows`.")
    return Raw(tabulate(_records(document, request.headers or ()), request))


def _records(document: Any, headers: Sequence[str]) -> list[Any]:
    """The rows of a list of objects, an object of columns, an object that holds one list of objects, or one row."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    by_header = {header: lookup(document, header) for header in headers}
    if by_header and all(isinstance(column, list) for column in by_header.values()):
        return [dict(zip(by_header, row, strict=True)) for row in zip(*by_header.values(), strict=True)]
    if by_header and all(isinstance(column, dict) for column in by_header.values()):
        return [
            {header: column.get(key) for header, column in by_header.items()} for key in next(iter(by_header.values()))
        ]
    tables = [value for value in document.values() if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(tables) == 1 and (not by_header or ABSENT in by_header.values()):
        shared = {header: value for header, value in by_header.items() if value is not ABSENT}
        return [shared | row for row in tables[0]]
    return [document]
