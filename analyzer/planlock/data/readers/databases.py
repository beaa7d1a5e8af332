"""One table or view of SQLite or DuckDB. Only a copy is opened, and only names from its own catalogue are queried."""

import contextlib
import itertools
import sqlite3
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from planlock.core.errors import DataError, NoDataError, listing, optional, suggestion
from planlock.data.paths import JOURNALS
from planlock.data.readers.binary import from_frame
from planlock.data.readers.nested import as_cell
from planlock.data.readers.raw import MOST_RATIO, Raw, Request, match_headers

# A view can be anyone's, so it gets no other file, no network and no endless loop.
CONFINED = dict.fromkeys(["enable_external_access", "autoinstall_known_extensions", "autoload_known_extensions"], False)
LEAST_STEPS = 50_000_000
STEPS_AT_ONCE = 100_000


@contextlib.contextmanager
def _copy(content: bytes, request: Request) -> Iterator[Path]:
    """The very bytes that were hashed, with their journal."""
    with tempfile.TemporaryDirectory(prefix="planlock-") as folder:
        Path(folder, "copy").write_bytes(content)
        for ending in JOURNALS:
            if journal := request.siblings.get(request.file + ending):
                Path(folder, "copy" + ending).write_bytes(journal)
        yield Path(folder, "copy")


@contextlib.contextmanager
def opened(content: bytes, request: Request) -> Iterator[sqlite3.Connection]:
    with _copy(content, request) as path, contextlib.closing(sqlite3.connect(path)) as connection:
        connection.execute("pragma query_only = on")
        most = max(LEAST_STEPS, MOST_RATIO * len(content)) // STEPS_AT_ONCE
        calls = itertools.count()
        connection.set_progress_handler(lambda: next(calls) > most, STEPS_AT_ONCE)
        yield connection


@contextlib.contextmanager
def _opened_duckdb(content: bytes, request: Request) -> Iterator[Any]:
    duckdb = optional("duckdb", "duckdb", f"Reading {request.file}")
    with _copy(content, request) as path, duckdb.connect(path, read_only=True, config=CONFINED) as connection:
        connection.execute("set TimeZone = 'UTC'")
        yield connection


def tables_of(connection: Any) -> dict[str, str]:
    """From the name of each table and view to how a query names it."""
    if isinstance(connection, sqlite3.Connection):
        listed = connection.execute("select name from sqlite_master where type in ('table', 'view') order by name")
        return {name: _quoted(name) for (name,) in listed if not name.startswith("sqlite_")}
    listed = connection.execute("select table_schema, table_name from information_schema.tables").fetchall()
    return {f"{schema}.{name}".removeprefix("main."): _quoted(schema, name) for schema, name in listed}


def sizes(content: bytes, request: Request, form: str) -> dict[str, int]:
    """The rows of each table."""
    with (_opened_duckdb if form == "duckdb" else opened)(content, request) as connection:
        tables = tables_of(connection).items()
        return {name: connection.execute(f"select count(*) from {table}").fetchall()[0][0] for name, table in tables}


def _quoted(*names: str) -> str:
    return ".".join('"' + name.replace('"', '""') + '"' for name in names)


def _chosen(tables: Mapping[str, str], request: Request) -> str:
    """Without `table`, the only one is meant."""
    if request.table is None and len(tables) != 1:
        raise DataError(f"{request.file} does not hold just one table ({listing(tables) or 'it has none'}).")
    wanted = request.table or next(iter(tables))
    by_folded = {name.casefold(): quoted for name, quoted in tables.items()}
    if wanted.casefold() not in by_folded:
        raise NoDataError(f"{request.file} has no table or view '{wanted}'. {suggestion(wanted, tables)}")
    return by_folded[wanted.casefold()]


def _selecting(connection: Any, request: Request) -> tuple[list[str], str]:
    """The wanted headers, and the query for them."""
    table = _chosen(tables_of(connection), request)
    present = [column[0] for column in connection.execute(f"select * from {table} limit 0").description]
    places = match_headers(present, request)
    return list(places), f"select {', '.join(_quoted(present[place]) for place in places.values())} from {table}"


def _column(header: str, cells: Sequence[Any]) -> pl.Series:
    """SQLite lets each cell have a type of its own."""
    kinds = set(map(type, cells)) - {type(None)}
    if len(kinds) == 1 and bytes not in kinds:
        return pl.Series(header, cells)
    return pl.Series(header, [cell.hex() if isinstance(cell, bytes) else as_cell(cell) for cell in cells], pl.String)


def read_sqlite(content: bytes, request: Request) -> Raw | None:
    if request.file.endswith(JOURNALS):
        return None
    with opened(content, request) as connection:
        headers, query = _selecting(connection, request)
        rows = connection.execute(query).fetchall()
    return Raw(pl.DataFrame([_column(header, [row[place] for row in rows]) for place, header in enumerate(headers)]))


def read_duckdb(content: bytes, request: Request) -> Raw | None:
    if request.file.endswith(JOURNALS):
        return None
    with _opened_duckdb(content, request) as connection:
        _, query = _selecting(connection, request)
        return from_frame(pl.DataFrame(connection.sql(query)), request)
