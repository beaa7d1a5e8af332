"""What is particular to an export from Qualtrics, in any format."""

import re
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from planlock.data.cells import as_text
from planlock.data.readers.raw import Raw, Request
from planlock.plan.text import fold

# Status, as codes and as words, for previews, tests and spam.
NOT_RESPONSES = r"^(1|2|8|9|12|17|40)$|(?i)preview|survey test|spam"


def further_header_rows(names: Sequence[str], following: Sequence[Sequence[str]]) -> int:
    """How many rows under the names hold the questions, and then the import ids."""
    for count, row in enumerate(following[:2], 1):
        if any(cell.lstrip().startswith('{"ImportId"') for cell in row):
            return count
    if not following or _status_column(names) is None:
        return 0
    response = dict(zip(map(fold, names), following[0], strict=False)).get("responseid", "")
    return int(bool(response) and not re.search(r"\d|^R_", response))  # a workbook has the questions alone


def zone(import_ids: Sequence[str]) -> str | None:
    """The time zone that the export names for its times."""
    named = re.search(r'"timeZone":\s*"([\w/+-]+)"', "".join(import_ids))
    if not named:
        return None
    return "UTC" if named[1] == "Z" else named[1]


def _status_column(names: Sequence[str]) -> int | None:
    folded = list(map(fold, names))
    return folded.index("status") if {"status", "responseid"} <= set(folded) else None


def with_previews_marked(raw: Raw, cells: pl.DataFrame, names: Sequence[str], request: Request) -> Raw:
    """`raw` with previews, tests and spam disowned, unless the plan has its own rule on Status.

    `cells` has every column of the same rows.
    """
    status = _status_column(names)
    if status is None or "status" in map(fold, request.governed):
        return raw
    marked = as_text(cells.to_series(status)).str.strip_chars().str.contains(NOT_RESPONSES).fill_null(False)
    return replace(raw, disowned=marked, disowned_as="previews, tests or spam in Qualtrics")
