"""Excel and OpenDocument workbooks."""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any
from xml.etree import ElementTree

import polars as pl

from planlock.core.errors import DataError, listing, optional, suggestion
from planlock.data.readers import qualtrics
from planlock.data.readers.binary import checked_zip
from planlock.data.readers.grid import observations
from planlock.data.readers.raw import HEADER_ROWS, Raw, Request, header_score

UNUSABLE = "\x00"  # before the text of a cell that has no value; a workbook cannot hold it
FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"([^>]*)><f\b[^>]*?(?:/>|>[^<]*</f>)(?:<v\b[^>]*?(?:/>|>([^<]*)</v>))?')
Rows = list[list[str | None]]


def read(content: bytes, request: Request) -> Raw:
    archive = checked_zip(content, request) if content.startswith(b"PK") else None
    calamine = optional("python_calamine", "excel", f"Reading {request.file}")
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
    parts = archive.namelist() if archive else []
    is_ods = "content.xml" in parts
    if archive and is_ods and re.search(rb'number-rows-spanned="(?!1")', archive.read("content.xml")):
        raise DataError(f"{request.file} has cells that are merged across rows. Unmerge them, or save it as .xlsx.")
    sheet, at = _sheet_and_header(book, request, merges=not is_ods)
    top, left = sheet.start or (0, 0)
    rows = _rows(sheet)
    if archive and "xl/workbook.xml" in parts:
        for row, column in _uncomputed(archive, sheet.name):
            _put(rows, row - top, column - left, UNUSABLE + "a formula that was never computed")
    merged = [] if is_ods else sheet.merged_cell_ranges
    for (first, column), (last, _) in merged:
        if first - top > at:
            _fill_down(rows[first - top : last - top + 1], column - left)
    names, *following = ([cell or "" for cell in row] for row in rows[at : at + 3] or [[]])
    start = at + 1 + qualtrics.further_header_rows(names, following)
    cells = pl.DataFrame(rows[start:], schema={str(index): pl.String for index in range(len(names))}, orient="row")
    return _without_errors(observations(cells, names, top + start + 1, request), request)


def _sheet_and_header(book: Any, request: Request, *, merges: bool) -> tuple[Any, int]:
    """The sheet that has the declared columns, and the place of their row in it."""
    if request.sheet and request.sheet not in book.sheet_names:
        raise DataError(f"{request.file} has no sheet '{request.sheet}'. {suggestion(request.sheet, book.sheet_names)}")
    names = [request.sheet] if request.sheet else book.sheet_names
    sheets = {name: book.get_sheet_by_name(name, load_merged_cells=merges) for name in names}
    scores = {
        name: [header_score([cell or "" for cell in row], request) for row in _rows(sheet, HEADER_ROWS + 2)] or [0]
        for name, sheet in sheets.items()
    }
    whole = [name for name in sheets if request.columns and max(scores[name]) == len(request.columns)]
    if len(whole) > 1:
        raise DataError(
            f"{request.file}: the sheets {listing(whole)} all have these columns. Name one with the plan's `sheet`."
        )
    best = max(sheets, key=lambda name: max(scores[name]))
    return sheets[best], scores[best].index(max(scores[best]))


def _rows(sheet: Any, most: int | None = None) -> Rows:
    return [list(map(_text, row)) for row in sheet.to_python(nrows=most, preserve_errors=True, empty_as_none=True)]


def _text(cell: Any) -> str | None:
    match cell:
        case None | str():
            return cell
        case bool():
            return str(cell).lower()
        case int() | float():
            return repr(cell).removesuffix(".0")
        case timedelta():
            return _text(cell.total_seconds())
        case time():
            return _text(datetime.combine(date.min, cell) - datetime.min)
        case datetime():
            return str(cell)
        case date():
            return f"{cell} 00:00:00"
    return UNUSABLE + str(cell.value)


def _put(rows: Rows, row: int, column: int, text: str) -> None:
    """Writes the text into a cell, adding rows: one without a value may lie under the last that has one."""
    if row >= 0 and rows and 0 <= column < len(rows[0]):
        rows.extend([None] * len(rows[0]) for _ in range(row + 1 - len(rows)))
        rows[row][column] = text


def _fill_down(rows: Rows, column: int) -> None:
    if rows and 0 <= column < len(rows[0]):
        for row in rows:
            row[column] = rows[0][column]


def _uncomputed(archive: zipfile.ZipFile, sheet: str) -> Iterator[tuple[int, int]]:
    """The row and column, from 0, of each formula that a program wrote and no spreadsheet has computed."""
    workbook = ElementTree.fromstring(archive.read("xl/workbook.xml"))
    [link] = [
        _attribute(entry.attrib, "id") for entry in workbook.iterfind(".//{*}sheet") if entry.get("name") == sheet
    ]
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    [target] = [entry.attrib["Target"] for entry in links if entry.get("Id") == link]
    placeholders = any(setting.get("fullCalcOnLoad") in ("1", "true") for setting in workbook.iterfind("{*}calcPr"))
    cells = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    if b"<f" not in cells:
        return
    for letters, number, attributes, value in FORMULA.findall(cells):
        if (not value and b't="str"' not in attributes) or (placeholders and value == b"0"):
            column = sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))
            yield int(number) - 1, column - 1


def _attribute(attributes: Mapping[str, str], name: str) -> str:
    """The value of the attribute with this name, in any namespace."""
    return next(value for key, value in attributes.items() if key.endswith("}" + name))


def _without_errors(raw: Raw, request: Request) -> Raw:
    """`raw` with null for each cell that has no value, where the plan allows that. Otherwise it is refused."""
    columns = []
    for cells in raw.frame:
        unusable = cells.str.starts_with(UNUSABLE).fill_null(False)
        declared: Sequence[str] = request.columns[cells.name].missing if request.columns else ()
        wrong = unusable & ~cells.str.slice(1).is_in(list(declared)).fill_null(False)
        if request.columns and not request.lenient and wrong.any():
            index = wrong.arg_true()[0]
            raise DataError(
                f"{request.file}, row {raw.row_number(index)}, column {cells.name}: this cell has no value "
                f"({cells[index][1:]}). Correct it, and save it from a spreadsheet. Or let the plan drop such cells, "
                "with `invalid: missing`."
            )
        columns.append(cells.set(unusable, None))
    return replace(raw, frame=pl.DataFrame(columns))
