"""Refuses what only shows across files: a copy, an evaluation run twice, and models that saw different items."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import polars as pl

from planlock.core.errors import DataError
from planlock.data.readers.raw import Evaluation, Raw

COPY_MARK = re.compile(r"(?i)( ?\(\d+\)|[ _-]+copy( ?\(?\d+\)?)?| \d)(?=(\.\w+)+$)|(?<![^/])copy of ")
TELLING_CELLS = 30  # fewer can be equal by chance


class Parsed(NamedTuple):
    name: str
    fields: Mapping[str, str]  # of its path
    raw: Raw


def refuse_copies(files: Sequence[Parsed], hashes: Mapping[str, str]) -> None:
    """Refuses rows that stand in two files and would count twice, unless the files' paths tell them apart."""
    by_name = {file.name: file for file in files}
    first_with: dict[tuple[str, ...], Parsed] = {}
    for file in files:
        frame = file.raw.frame
        twin = first_with.setdefault((hashes[file.name], *file.fields.values()), file)
        if twin is not file and frame.height * frame.width >= TELLING_CELLS:
            raise _copy(file, twin)
        original = by_name.get(COPY_MARK.sub("", file.name), file)
        if original is not file and original.fields == file.fields and _share_rows(file.raw, original.raw):
            raise _copy(file, original)


def _share_rows(first: Raw, second: Raw) -> bool:
    """Whether most rows of the shorter are in the longer, as after a second download."""
    shorter, longer = sorted((raw.frame.cast(pl.String).rows() for raw in (first, second)), key=len)
    known = set(longer)
    return 2 * sum(row in known for row in shorter) > len(shorter)


def _copy(file: Parsed, original: Parsed) -> DataError:
    return DataError(
        f"{file.name} repeats the rows of {original.name}, which would count twice. Move the copy away. If they are "
        "separate observations, tell them apart with a {placeholder} in `path`."
    )


def refuse_repeated_runs(files: Sequence[Parsed]) -> None:
    earlier: dict[tuple[object, ...], list[tuple[str, Evaluation]]] = {}
    for name, fields, run in _runs(files):
        alike = earlier.setdefault((run.model, run.task, *sorted(fields.items())), [])
        for other_name, other in alike:
            if other.items.keys() & run.items.keys():
                raise DataError(
                    f"{run.model} was run twice on {run.task}: {other_name} and {name}. Keep the planned run, or tell "
                    "them apart with a {placeholder} in `path`."
                )
        alike.append((name, run))


def refuse_other_items(files: Sequence[Parsed], paired: Collection[str]) -> None:
    """Refuses runs that have different items under one id.

    A placeholder such as {language} may part different items, unless it names the model or is `paired` over.
    """
    runs = _runs(files)
    models = {run.model for _, _, run in runs}

    def names_the_model(field: str) -> bool:
        return len(models) > 1 and len({(run.model, fields.get(field)) for _, fields, run in runs}) == len(models)

    placeholders = sorted({field for _, fields, _ in runs for field in fields}.difference(paired))
    parting = [field for field in placeholders if not names_the_model(field)]
    first: dict[tuple[object, ...], tuple[str, str]] = {}
    for name, fields, run in runs:
        for item, content in run.items.items():
            if content:
                known, other = first.setdefault((run.task, item, *map(fields.get, parting)), (content, name))
                if known != content:
                    raise DataError(run.mismatch.format(id=item, task=run.task, files=f"{other} and in {name}"))


def _runs(files: Sequence[Parsed]) -> list[tuple[str, Mapping[str, str], Evaluation]]:
    return [(file.name, file.fields, file.raw.evaluation) for file in files if file.raw.evaluation]
