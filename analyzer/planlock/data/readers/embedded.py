"""JSON within the cells of a table, as jsPsych saves a survey's answers."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import polars as pl

from planlock.core.errors import DataError
from planlock.data.readers.nested import ABSENT, as_cell, lookup, parse
from planlock.data.readers.raw import MissingColumnsError, Raw, Request
from planlock.plan.data_schema import Column
from planlock.plan.text import fold


def reaching_into_cells(read: Callable[[Request], Raw | None], request: Request) -> Raw | None:
    """A header that the file lacks may be one that it has, followed by a path into that column's cells."""
    try:
        return read(request)
    except MissingColumnsError as missing:
        present = set(map(fold, missing.present))
        holders = {header: holder for header in missing.absent if (holder := _holder(header, present))}
        if not holders:
            raise
    kept = {header: column for header, column in (request.columns or {}).items() if header not in holders}
    raw = read(replace(request, columns=kept | dict.fromkeys(holders.values(), Column(type="text"))))
    if raw is None:
        return None
    return replace(raw, frame=raw.frame.with_columns(_reached(raw, holders, request.file)).select(request.headers))


def _holder(header: str, present: set[str]) -> str | None:
    starts = (header[:place] for place in reversed(range(len(header))) if header[place] == ".")
    return next((start for start in starts if fold(start) in present), None)


def _reached(raw: Raw, holders: Mapping[str, str], file: str) -> list[pl.Series]:
    """A cell that holds no object or list, such as a key press, has nothing at any path."""
    documents = {
        holder: [
            parse(cell.encode(), f"{file}, row {raw.row_number(index)}, column {holder}")
            if cell and cell.lstrip().startswith(("{", "["))
            else None
            for index, cell in enumerate(raw.frame[holder].cast(pl.String))
        ]
        for holder in set(holders.values())
    }
    columns = []
    for header, holder in holders.items():
        path = header[len(holder) + 1 :]
        values = [lookup(document, path) for document in documents[holder]]
        if values and all(value is ABSENT for value in values):
            raise DataError(f"{file} has no column '{header}', and no cell of '{holder}' holds JSON with '{path}'.")
        columns.append(pl.Series(header, list(map(as_cell, values)), pl.String))
    return columns
