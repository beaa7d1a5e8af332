"""Reads all of a plan's files into typed tables. What is hashed is what is parsed."""

import bisect
import glob
import hashlib
import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl

from planlock.core.digest import LFS_POINTER
from planlock.core.errors import DataError, NoDataError
from planlock.data import mlruns, paths, readers, twins
from planlock.data.cells import Typing, uniform
from planlock.data.dataset import Dataset, TypedTable
from planlock.data.fingerprint import canonical
from planlock.data.paths import Found
from planlock.data.readers.raw import Request, blank_rows, missing_columns
from planlock.data.twins import Parsed
from planlock.plan.data_schema import PARTS, Column, Files, Format, format_of
from planlock.plan.lineage import Lineage
from planlock.plan.schema import Plan

VERBATIM = "lines", "lm_eval", "inspect"  # an empty output is an output
WITHOUT_NULLS = None, "csv", "excel"


@dataclass(frozen=True)
class Purpose:
    """What reading must know of the rest of the plan."""

    lenient: bool = False  # a value that does not fit is missing
    keys: frozenset[str] = frozenset()  # the columns that name a unit or a group
    paired: frozenset[str] = frozenset()  # those across whose levels units are matched
    governed: frozenset[str] = frozenset()  # the headers by which the plan's own rules leave rows out

    @classmethod
    def of(cls, plan: Plan) -> Self:
        hypotheses = plan.hypotheses.values()
        keys: set[str] = set()
        paired: set[str] = set()
        for hypothesis in hypotheses:
            keys.update(hypothesis.unit or (), hypothesis.by, hypothesis.slices)
            if hypothesis.design.matched:
                paired.update(hypothesis.by)
        # Only Qualtrics' Status matters, and following columns takes time.
        status = any((column.from_ or name).lower() == "status" for name, column in plan.data.columns.items())
        governed = set()
        if status:
            governed = {origin.header for hypothesis in hypotheses for origin in Lineage(plan, hypothesis).selecting}
        return cls(plan.data.invalid == "missing", frozenset(keys), frozenset(paired), frozenset(governed))


def given_fields(plan: Plan, value: str) -> dict[str, str]:
    return {plan.data.repeat_for: value} if plan.data.repeat_for and value else {}


def load(
    plan: Plan, folder: Path, value: str = "", moved_to: Path | None = None, main: TypedTable | None = None
) -> Dataset:
    """The plan's typed tables. `moved_to` is a folder that now holds the files; `main` replaces the main table."""
    given = given_fields(plan, value)
    purpose = Purpose.of(plan)

    def table(files: Files) -> TypedTable:
        return read(files, locate(files, folder, given, moved_to), purpose)

    return Dataset(main or table(plan.data), [(join, table(join)) for join in plan.joins()])


def as_read_by(version: Plan, current: Plan, folder: Path, value: str) -> Dataset | None:
    """The current plan's files under the columns of another, if they can be read so."""
    place = {key: getattr(current.data, key) for key in (*Files.model_fields, "repeat_for") if key != "columns"}
    try:
        return load(version.model_copy(update={"data": version.data.model_copy(update=place)}), folder, value)
    except DataError:
        return None


def file_hashes(plan: Plan, folder: Path, value: str = "", moved_to: Path | None = None) -> dict[Path, str]:
    """The SHA-256 of each file that `load` would read."""
    data_files = (file for files in plan.files() for file in locate(files, folder, given_fields(plan, value), moved_to))
    return {file.path: hashlib.sha256(content_of(file)).hexdigest() for file in data_files}


def _moved(files: Files, folder: Path, given: Mapping[str, str]) -> list[Found]:
    """The files in a folder that may stand for the plan's own, or for any folder on the way to them."""
    data_files = []
    for parts in (path.split("/") for path in files.path):
        fixed = sum(1 for _ in itertools.takewhile(lambda part: not PARTS.search(part), parts))
        tails = (files.model_copy(update={"path": ("/".join(parts[cut:]) or ".",)}) for cut in range(fixed + 1))
        searches = (paths.find(tail, folder, given) for tail in tails if ".." not in tail.path[0])
        data_files += next(filter(None, searches), [])
    return data_files


def locate(files: Files, folder: Path, given: Mapping[str, str], moved_to: Path | None = None) -> list[Found]:
    if moved_to and (data_files := _moved(files, moved_to, given)):
        return data_files
    for pattern in paths.patterns(files, given):
        if not any(pattern.find(folder)):
            if (folder / pattern.text).is_dir() and files.experiment:
                hint = f"It has no experiment '{files.experiment}'."
            elif (folder / pattern.text).is_dir() and not pattern.inside:
                hint = "It is a folder: end the path with /*.csv or the like."
            else:
                hint = "Put them there."
            raise NoDataError(f"There are no data at {pattern.text} (relative to the plan). {hint}")
    return paths.find(files, folder, given)


def found_at(path: Path, name: str, form: Format | None, experiment: str | None = None) -> list[Found]:
    """A file that a user names, or the files of this format in such a folder or under such a glob."""
    if path.is_file():
        return list(paths.with_journals(Found(path, name, {}), form))
    if path.is_dir() and form == "mlflow":
        return [Found(path / inner, f"{name}/{inner}", {}) for inner in mlruns.files(path, experiment)]
    if path.is_dir():
        inside = paths.find(Files(path=("**/*",), columns={"any": Column(type="text")}), path, {})
        return [Found(file.path, f"{name}/{file.name}", {}) for file in inside if _is_of(form, file.path.name)]
    matches = sorted(glob.glob(name, recursive=True))  # noqa: PTH207
    return [file for match in matches for file in found_at(Path(match).absolute(), match, form, experiment)]


def _is_of(form: Format | None, name: str) -> bool:
    if form in paths.IN_FOLDER:
        return bool(re.fullmatch(paths.IN_FOLDER[form], name))
    return form == "lines" or (format_of(name) is not None and form in (None, format_of(name)))


def content_of(file: Found) -> bytes:
    try:
        content = file.path.read_bytes()
    except OSError as error:
        raise DataError(f"{file.name} cannot be read: {error.strerror}.") from None
    if content.startswith(LFS_POINTER):
        raise NoDataError(f"{file.name} is a Git LFS pointer, not the data. Fetch them with `git lfs pull`.")
    return content


def request_for(files: Files, name: str, purpose: Purpose, filled: Iterable[str] = ()) -> Request:
    """What a reader is asked for in this file. `filled` are the columns that the file's name gives."""
    columns: dict[str, Column] = {}
    for key in (key for key in files.columns if key not in filled):
        header = files.columns[key].from_ or key
        columns[header] = Column(type="text") if header in columns else files.columns[key]  # two columns read it
    request = Request(name, columns, files.sheet, files.encoding, purpose.lenient, purpose.governed)
    return replace(request, rows=files.rows, table=files.table, experiment=files.experiment)


def read(files: Files, data_files: Sequence[Found], purpose: Purpose) -> TypedTable:
    contents = {file.name: content_of(file) for file in data_files}
    with ThreadPoolExecutor(1) as pool:  # hashing runs beside the parsing
        hashing = pool.submit(_hashes, dict(contents))
        readings = [_parse(files, file, contents, purpose) for file in data_files]
        parsed = [reading for reading in readings if reading]
        contents.clear()
        if not parsed:
            raise NoDataError(
                f"{data_files[0].name} and the files beside it hold no rows of {files.format} data. "
                "Were samples logged?"
            )
        twins.refuse_repeated_runs(parsed)
        twins.refuse_other_items(parsed, purpose.paired)
        table = typed(files, parsed, purpose)
        hashes = hashing.result()
    twins.refuse_copies(parsed, hashes)
    return replace(table, files={file.path: hashes[file.name] for file in data_files})


def _hashes(contents: Mapping[str, bytes]) -> dict[str, str]:
    return {name: hashlib.sha256(content).hexdigest() for name, content in contents.items()}


def _parse(files: Files, file: Found, contents: Mapping[str, bytes], purpose: Purpose) -> Parsed | None:
    form = files.format or format_of(file.name)
    if not form:
        raise DataError(f"The extension of {file.name} does not tell its format. Narrow `path`, or add `format`.")
    if files.rows and form != "json":
        raise DataError(f"`rows` is a path within a JSON file, and {file.name} is read as {form}. Remove it.")
    request = replace(request_for(files, file.name, purpose, file.fields), siblings=contents)
    raw = readers.read(form, contents[file.name], request)
    return Parsed(file.name, file.fields, raw) if raw else None


def typed(files: Files, parsed: Sequence[Parsed], purpose: Purpose) -> TypedTable:
    """The cells of these files as one table."""
    kept = []
    disowned: dict[str, list[Parsed]] = {}
    for name, fields, raw in parsed:
        # Where the file should name a unit or a group, a row with nothing in any declared column is no observation.
        if purpose.keys & (files.columns.keys() - fields.keys()) and files.format not in VERBATIM:
            raw = raw.only(~blank_rows(raw.frame))
        if raw.disowned is not None and raw.disowned.any():
            disowned.setdefault(raw.disowned_as, []).append(Parsed(name, fields, raw.only(raw.disowned)))
            raw = raw.only(~raw.disowned)
        kept.append(Parsed(name, fields, raw))
    typing = _typing(files, files.columns, kept, lenient=purpose.lenient)
    frame = canonical(typing.table())
    dates = [name for name, column in files.columns.items() if column.type == "datetime"]
    zones = {}
    for name in dates:
        zone = "UTC" if name in typing.zoned else parsed[0].raw.zone
        if zone:
            zones[name] = zone
    # Only their labels matter, and their numbers and dates need not make sense.
    as_text = {"type": "text", "codes": None}
    labels = {
        name: column.model_copy(update=as_text) if column.type in ("number", "datetime") else column
        for name, column in files.columns.items()
    }
    others = {why: _typing(files, labels, rows, lenient=True).table() for why, rows in disowned.items()}
    return TypedTable(frame, zones=zones, disowned=others)


def _typing(files: Files, columns: Mapping[str, Column], parsed: Sequence[Parsed], *, lenient: bool) -> Typing:
    heights = [file.raw.frame.height for file in parsed]
    starts = [0, *itertools.accumulate(heights)]
    present = [set(file.raw.frame.columns) for file in parsed]

    def stacked(name: str, column: Column) -> pl.Series:
        header = column.from_ or name
        parts = []
        if not any(name in file.fields or header in known for file, known in zip(parsed, present, strict=True)):
            raise missing_columns(parsed[0].name, [header], sorted(present[0]))
        for file, known, height in zip(parsed, present, heights, strict=True):
            if name in file.fields or header not in known:
                parts.append(pl.Series([file.fields.get(name)], dtype=pl.String).new_from_index(0, height))
            else:
                parts.append(uniform(file.raw.frame[header], column))
        mixed = len({part.dtype for part in parts}) > 1
        return pl.concat([part.cast(pl.String) for part in parts] if mixed else parts).alias(name)

    def place(row: int) -> str:
        index = bisect.bisect_right(starts, row) - 1
        return f"{parsed[index].name}, row {parsed[index].raw.row_number(row - starts[index])}"

    def file_of_rows() -> pl.Series:
        return pl.Series(np.repeat(np.arange(len(parsed)), heights))

    cells = pl.DataFrame([stacked(name, column) for name, column in columns.items()])
    literal = set(parsed[0].fields) if files.format in WITHOUT_NULLS else set(columns)
    return Typing(cells, columns, place, file_of_rows, lenient, files.format in VERBATIM, frozenset(literal))
