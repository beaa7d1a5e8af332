"""Reads all of a plan's files into typed tables. What is hashed is what is parsed."""

import bisect
import hashlib
import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from planlock.data import paths, readers
from planlock.data.cells import Typing, uniform
from planlock.data.fingerprint import canonical, fingerprint
from planlock.data.paths import Found
from planlock.data.readers.raw import Raw, Request, missing_columns
from planlock.errors import DataError, NoDataError
from planlock.model.digest import LFS_POINTER, digest
from planlock.plan.data_schema import Column, Files, Format, Join, format_of
from planlock.plan.schema import Plan

CELL = "\x01cell"


@dataclass(frozen=True)
class Table:
    frame: pl.DataFrame  # typed, in canonical order
    files: Mapping[Path, str] = field(default_factory=dict)  # to the SHA-256 of their bytes
    zones: Mapping[str, str] = field(default_factory=dict)  # of the datetime columns whose zone is known


@dataclass(frozen=True)
class Dataset:
    main: Table
    joined: Sequence[tuple[Join, Table]] = ()

    @cached_property
    def values(self) -> str:
        main, joined = fingerprint(self.main.frame), sorted({fingerprint(table.frame) for _, table in self.joined})
        return digest([main, *joined]) if joined else main

    def cells(self, plan: Plan) -> dict[str, int]:
        """The rows in each group, for a plan that expects more to arrive."""
        frame = self.main.frame
        return dict(_cell_names(plan, frame).value_counts().sort("cell").rows()) if arrival_column(plan) else {}

    def earlier(self, plan: Plan, cells: Mapping[str, int]) -> "Dataset":
        """The data as they were when each group had only so many rows."""
        frame, order = (
            self.main.frame,
            [arrival_column(plan), *(name for name in plan.data.unit if name in plan.data.columns)],
        )
        rows = frame.with_columns(_cell_names(plan, frame).alias(CELL)).sort(order, maintain_order=True)
        first = pl.int_range(pl.len()).over(CELL) < pl.col(CELL).replace_strict(dict(cells), default=0)
        kept = rows.filter(first).drop(CELL)
        kept = kept.drop(column.name for column in kept if column.name not in plan.data.columns and not column.count())
        return Dataset(Table(canonical(kept), self.main.files), self.joined)

    @property
    def files(self) -> dict[Path, str]:
        return {
            path: sha
            for table in (self.main, *(table for _, table in self.joined))
            for path, sha in table.files.items()
        }


def arrival_column(plan: Plan) -> str | None:
    named = [plan.sample.order_by, *(hypothesis.test.arrival_column() for hypothesis in plan.hypotheses.values())]
    return next((name for name in named if name in plan.data.columns), None)


def _cell_names(plan: Plan, frame: pl.DataFrame) -> pl.Series:
    factors = {name for hypothesis in plan.hypotheses.values() for name in (*hypothesis.by, *hypothesis.slices)}
    levels = [frame[name].cast(pl.String).fill_null("") for name in sorted(factors) if name in frame.columns]
    return frame.with_columns(pl.concat_str(pl.lit("rows"), *levels, separator=" / ").alias(CELL))[CELL].alias("cell")


def given_fields(plan: Plan, value: str) -> dict[str, str]:
    return {plan.data.repeat_for: value} if plan.data.repeat_for and value else {}


def load(plan: Plan, folder: Path, value: str = "", moved_to: Path | None = None, main: Table | None = None) -> Dataset:
    """`moved_to` is a folder that now holds the files. `main` stands in for the plan's own."""
    given, lenient = given_fields(plan, value), plan.data.invalid == "missing"

    def table(files: Files) -> Table:
        return read(files, locate(files, folder, given, moved_to), lenient=lenient)

    return Dataset(main or table(plan.data), [(join, table(join)) for join in plan.joins()])


def file_hashes(plan: Plan, folder: Path, value: str = "", moved_to: Path | None = None) -> dict[Path, str]:
    """The SHA-256 of each file that `load` would read."""
    found = (one for files in plan.files() for one in locate(files, folder, given_fields(plan, value), moved_to))
    return {one.path: hashlib.sha256(content_of(one)).hexdigest() for one in found}


def _moved(files: Files, folder: Path, given: Mapping[str, str]) -> list[Found]:
    """The folder may stand for the plan's own, or for any folder on the way to the files."""
    found = []
    for parts in (path.split("/") for path in files.path):
        fixed = sum(1 for _ in itertools.takewhile(lambda part: not paths.PARTS.search(part), parts))
        tails = (files.model_copy(update={"path": ("/".join(parts[cut:]) or ".",)}) for cut in range(fixed + 1))
        found += next(filter(None, (paths.find(tail, folder, given) for tail in tails if ".." not in tail.path[0])), [])
    return found


def locate(files: Files, folder: Path, given: Mapping[str, str], moved_to: Path | None = None) -> list[Found]:
    if moved_to and (found := _moved(files, moved_to, given)):
        return found
    for pattern in paths.patterns(files, given):
        if not any(pattern.find(folder)):
            hint = (
                "It is a folder: end the path with /*.csv or the like."
                if (folder / pattern.text).is_dir() and not pattern.inside
                else "Put them there."
            )
            raise NoDataError(f"There are no data at {pattern.text} (relative to the plan). {hint}")
    return paths.find(files, folder, given)


def found_at(path: Path, name: str, form: Format | None) -> list[Found]:
    """A file that a user names, or the logs in such a folder."""
    if not path.is_dir():
        return [Found(path, name, {})] * path.is_file()
    inside = Files(path=("**/*",), format=form, columns={"any": Column(type="text")})
    logs = (
        one for one in paths.find(inside, path, {}) if re.fullmatch(paths.IN_FOLDER.get(form or "", ""), one.path.name)
    )
    return [Found(one.path, f"{name}/{one.name}", {}) for one in logs]


def content_of(found: Found) -> bytes:
    try:
        content = found.path.read_bytes()
    except OSError as error:
        raise DataError(f"{found.name} cannot be read: {error.strerror}.") from None
    if content.startswith(LFS_POINTER):
        raise NoDataError(f"{found.name} is a Git LFS pointer, not the data. Fetch them with `git lfs pull`.")
    return content


def request_for(
    files: Files, name: str, filled: Iterable[str] = (), siblings: Mapping[str, bytes] | None = None
) -> Request:
    wanted = {column.from_ or key: column for key, column in files.columns.items() if key not in filled}
    numeric = frozenset(header for header, column in wanted.items() if column.type == "number")
    plain = frozenset(header for header in numeric if not (wanted[header].codes or wanted[header].format))
    shared = len(wanted) < len(files.columns.keys() - set(filled))  # a header that two columns read stays text
    return Request(name, list(wanted), numeric, frozenset() if shared else plain, files.sheet, siblings or {})


def read(files: Files, found: Sequence[Found], *, lenient: bool) -> Table:
    contents = {one.name: content_of(one) for one in found}
    with ThreadPoolExecutor(1) as pool:  # hashing runs beside the parsing
        hashes = pool.submit(lambda every: [hashlib.sha256(one).hexdigest() for one in every], list(contents.values()))
        parsed = []
        for one in found:
            if not (form := files.format or format_of(one.name)):
                raise DataError(
                    f"The extension of {one.name} does not tell its format. Narrow `path`, or add `format`."
                )
            raw = readers.read(form, contents[one.name], request_for(files, one.name, one.fields, contents))
            parsed += [(one.name, one.fields, raw)] if raw else []
        contents.clear()
        if not parsed:
            raise NoDataError(
                f"{found[0].name} and the files beside it hold no rows of {files.format} data. Were samples logged?"
            )
        return typed(
            files, parsed, lenient=lenient, hashes=dict(zip((one.path for one in found), hashes.result(), strict=True))
        )


def typed(
    files: Files, parsed: Sequence[tuple[str, Mapping[str, str], Raw]], *, lenient: bool, hashes: Mapping[Path, str]
) -> Table:
    """`parsed` has each file's name, the fields of its path, and its cells."""
    if any(raw.run for _, _, raw in parsed):
        from planlock.data.readers.evaluations import check_runs

        check_runs(parsed)
    heights = [raw.frame.height for _, _, raw in parsed]
    starts, present = [0, *itertools.accumulate(heights)], [set(raw.frame.columns) for _, _, raw in parsed]
    stacked = []
    for name, column in files.columns.items():
        header, parts = column.from_ or name, []
        if not any(name in fields or header in known for (_, fields, _), known in zip(parsed, present, strict=True)):
            raise missing_columns(parsed[0][0], [header], sorted(present[0]))
        for (_, fields, raw), known, height in zip(parsed, present, heights, strict=True):
            if name in fields or header not in known:
                parts.append(pl.Series([fields.get(name)], dtype=pl.String).new_from_index(0, height))
            else:
                parts.append(uniform(raw.frame[header], column))
        mixed = len({part.dtype for part in parts}) > 1
        stacked.append(pl.concat([part.cast(pl.String) for part in parts] if mixed else parts).alias(name))

    def place(row: int) -> str:
        index = bisect.bisect_right(starts, row) - 1
        return f"{parsed[index][0]}, row {parsed[index][2].row_number(row - starts[index])}"

    def file_of_rows() -> pl.Series:
        return pl.Series(np.repeat(np.arange(len(parsed)), heights))

    typing = Typing(pl.DataFrame(stacked), files.columns, place, file_of_rows, lenient, files.format == "lines")
    frame, zone = canonical(typing.table()), parsed[0][2].zone
    zones = {
        name: "UTC" if name in typing.zoned else zone for name, one in files.columns.items() if one.type == "datetime"
    }
    return Table(frame, hashes, {name: zone for name, zone in zones.items() if zone})
