"""Parquet, workbooks, SPSS and Stata."""

import io
import zipfile
from dataclasses import replace
from typing import Any

import polars as pl

from planlock.data.readers.raw import (
    HEADER_ROWS,
    Raw,
    Request,
    header_score,
    match_headers,
    qualtrics_rows,
    refuse_totals,
    too_large,
    unpacked_limit,
    without_blank_rows,
)
from planlock.errors import DataError, listing, optional, suggestion


def from_frame(frame: pl.DataFrame, request: Request) -> Raw:
    while structs := [name for name, dtype in frame.schema.items() if isinstance(dtype, pl.Struct)]:
        frame = frame.unnest(structs, separator=".")
    return without_blank_rows(frame, match_headers(frame.columns, request), 1)


def read_parquet(content: bytes, request: Request) -> Raw:
    return from_frame(pl.read_parquet(io.BytesIO(content)), request)


def _read_stat(reader: str, content: bytes, request: Request) -> Raw:
    """Stored codes, not their labels. User-defined missing values are missing."""
    pyreadstat = optional("pyreadstat", "spss", f"Reading {request.file}")
    return from_frame(getattr(pyreadstat, reader)(io.BytesIO(content), output_format="polars")[0], request)


def read_spss(content: bytes, request: Request) -> Raw:
    return _read_stat("read_sav", content, request)


def read_stata(content: bytes, request: Request) -> Raw:
    return _read_stat("read_dta", content, request)


def checked_zip(content: bytes, request: Request) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(member.file_size for member in archive.infolist()) > unpacked_limit(content):
        raise too_large(request)
    return archive


def _cells(book: Any, sheet: str, dtype: str) -> pl.DataFrame:
    frame: pl.DataFrame = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=dtype).to_polars()
    return frame


def read_excel(content: bytes, request: Request) -> Raw:
    if content.startswith(b"PK"):
        checked_zip(content, request)
    book = optional("fastexcel", "excel", f"Reading {request.file}").read_excel(content)
    if request.sheet and request.sheet not in book.sheet_names:
        raise DataError(f"{request.file} has no sheet '{request.sheet}'. {suggestion(request.sheet, book.sheet_names)}")
    sheets = {name: _cells(book, name, "string") for name in ([request.sheet] if request.sheet else book.sheet_names)}
    tops = {name: cells.head(HEADER_ROWS + 2).fill_null("").rows() or [()] for name, cells in sheets.items()}
    scores = {name: [header_score(row, request) for row in rows] for name, rows in tops.items()}
    sheet = max(sheets, key=lambda name: max(scores[name]))
    whole = [name for name in sheets if request.headers and max(scores[name]) == len(request.headers)]
    if len(whole) > 1:
        raise DataError(
            f"{request.file}: the sheets {listing(whole)} all have these columns. Name one with the plan's `sheet`."
        )
    at = scores[sheet].index(max(scores[sheet]))
    picked, start = match_headers(tops[sheet][at], request), at + 1 + qualtrics_rows(tops[sheet][at + 1 :])
    cells = sheets[sheet][start:]
    raw = refuse_totals(without_blank_rows(cells, picked, start + 1), cells, request)
    if not (numeric := request.numeric & picked.keys()):
        return raw
    # As text, the library rounds numbers to nine decimals.
    exact = _cells(book, sheet, "float")[start:]
    exact = exact if raw.row_numbers is None else exact[raw.row_numbers]
    return replace(
        raw, frame=raw.frame.with_columns(_in_full(raw.frame[name], exact.to_series(picked[name])) for name in numeric)
    )


def _in_full(text: pl.Series, exact: pl.Series) -> pl.Series:
    rounded = (text.cast(pl.Float64, strict=False) != exact).fill_null(False)
    return exact.cast(pl.String).zip_with(rounded, text).alias(text.name)
