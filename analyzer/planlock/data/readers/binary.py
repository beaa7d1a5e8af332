"""Parquet, SPSS, Stata, and a data frame that is handed in."""

import io
import zipfile
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import polars as pl

from planlock.core.errors import optional
from planlock.data.readers import qualtrics
from planlock.data.readers.raw import Raw, Request, blank_rows, match_headers, too_large, unpacked_limit


def from_frame(frame: pl.DataFrame, request: Request) -> Raw:
    while structs := [name for name, dtype in frame.schema.items() if isinstance(dtype, pl.Struct)]:
        frame = frame.unnest(structs, separator=".")
    numbers = request.of_type("number")
    picked = {header: frame.to_series(index) for header, index in match_headers(frame.columns, request).items()}
    columns = [(_seconds(cells) if header in numbers else cells).alias(header) for header, cells in picked.items()]
    raw = qualtrics.with_previews_marked(Raw(pl.DataFrame(columns)), frame, frame.columns, request)
    return raw.only(~blank_rows(frame))


def _seconds(cells: pl.Series) -> pl.Series:
    """A duration or a time of day as its seconds; any other column as it is."""
    if cells.dtype == pl.Duration:
        return cells.dt.total_nanoseconds() / 1e9
    return cells.cast(pl.Int64) / 1e9 if cells.dtype == pl.Time else cells


def read_parquet(content: bytes, request: Request) -> Raw:
    return from_frame(pl.read_parquet(io.BytesIO(content)), request)


def read_spss(content: bytes, request: Request) -> Raw:
    return _read_stored_codes(_pyreadstat(request).read_sav, content, request)


def read_stata(content: bytes, request: Request) -> Raw:
    return _read_stored_codes(_pyreadstat(request).read_dta, content, request)


def _pyreadstat(request: Request) -> Any:
    return optional("pyreadstat", "spss", f"Reading {request.file}")


def _read_stored_codes(reader: Callable[..., Any], content: bytes, request: Request) -> Raw:
    """The stored codes, and not their labels. User-defined missing values are missing."""
    options = {"output_format": "polars", "encoding": request.encoding}
    frame, about = reader(io.BytesIO(content), **options)
    formats = {name: str(written) for name, written in about.original_variable_types.items()}
    # The library would make a time of day of these, and lose whole days.
    if durations := [name for name, written in formats.items() if written.startswith(("TIME", "DTIME", "MTIME"))]:
        stored = reader(io.BytesIO(content), usecols=durations, disable_datetime_conversion=True, **options)[0]
        frame = frame.with_columns(stored)
    single = [name for name, kind in about.readstat_variable_types.items() if kind == "float"]
    single = [name for name in single if frame[name].dtype.is_float()]
    # Four bytes hold 2.3 as 2.2999999523, and print it as 2.3.
    as_typed = (frame[name].cast(pl.Float32).cast(pl.String).cast(pl.Float64) for name in single)
    labels = {name: label for name, label in about.column_names_to_labels.items() if label}
    raw = from_frame(frame.with_columns(as_typed), request)
    return replace(raw, labels=labels, value_labels=about.variable_value_labels)


def checked_zip(content: bytes, request: Request) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(io.BytesIO(content))
    if sum(member.file_size for member in archive.infolist()) > unpacked_limit(content):
        raise too_large(request)
    return archive
