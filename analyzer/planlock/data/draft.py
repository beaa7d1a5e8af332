"""Drafts a plan's columns from pilot data. It reads types and levels, and nothing of any outcome by group."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from planlock.core.errors import DataError
from planlock.data import likert, mlruns, numbers, readers
from planlock.data.cells import FOLDED_MISSING, TRUTH, as_text
from planlock.data.load import content_of
from planlock.data.paths import Found
from planlock.data.readers import databases, trackers
from planlock.data.readers.raw import Request
from planlock.plan.data_schema import Column, Format
from planlock.plan.text import fold

MOST_LEVELS = 12
MOST_ROWS = 20_000
MISSING_CODES = [-9999.0, -999.0, -99.0, -88.0, -77.0, -9.0, 99.0, 999.0, 9999.0]
ID_WORDS = {"id", "seed", "item", "subject", "participant", "person", "user", "epoch", "line", "responseid", "fold"}
NO_ANSWER = re.compile(r"missing|refused|no answer|don.?t know|not applicable|n/?a|prefer not to \w+")
FACTOR_WORDS = {"model", "task", "filter", "condition", "group", "arm", "system", "variant"}


class Pilot(NamedTuple):
    cells: pl.DataFrame  # as text
    labels: Mapping[str, str]
    value_labels: Mapping[str, Mapping[float | str, str]]


def pilot_of(data_files: Sequence[Found], form: Format, table: str | None, experiment: str | None) -> Pilot:
    contents = {file.name: content_of(file) for file in data_files}
    requests = (Request(name, None, siblings=contents, table=table, experiment=experiment) for name in contents)
    raws = [raw for request in requests if (raw := readers.read(form, contents[request.file], request))]
    frames = [pl.DataFrame([as_text(column) for column in raw.frame]) for raw in raws if raw.frame.width]
    if not frames:
        raise DataError(f"{data_files[0].name} has no header to draft columns from. Name a pilot or template file.")
    return Pilot(pl.concat(frames, how="diagonal"), raws[0].labels, raws[0].value_labels)


def likely_missing_code(values: pl.Series) -> float | None:
    """A code such as -99 that lies far from every other value."""
    others = values.filter(~values.is_in(MISSING_CODES)).drop_nulls().to_numpy()
    if not len(others):
        return None
    for code in values.filter(values.is_in(MISSING_CODES)).unique().sort():
        if max(others.min() - code, code - others.max()) > others.max() - others.min():
            return float(code)
    return None


def draft_column(pilot: Pilot, header: str) -> dict[str, Any]:
    """The keys of the column, as a plan would declare it."""
    drafted = _by_labels(pilot.cells[header], pilot.value_labels.get(header, {})) or _by_values(pilot.cells[header])
    label = pilot.labels.get(header, header)
    return Column.longhand(drafted) | ({} if label == header else {"label": label})  # type: ignore[no-any-return]


def _by_labels(cells: pl.Series, value_labels: Mapping[float | str, str]) -> Any:
    """From the labels that SPSS or Stata keeps for its codes."""
    named = {str(code).removesuffix(".0"): label.strip() for code, label in sorted(value_labels.items())}
    lacking = [code for code, label in named.items() if NO_ANSWER.fullmatch(fold(label))]
    answers = {code: label for code, label in named.items() if code not in lacking}
    missing = {"missing": lacking} if lacking else {}
    if not named:
        return None
    if set(cells.drop_nulls()) - named.keys() or likert.codes(list(answers.values())) or len(answers) < 2:
        return {"type": "number"} | missing if _by_values(cells) not in ("id", "text") else None
    if set(map(fold, answers.values())) == {"yes", "no"}:
        return {"type": "binary", "codes": {code: TRUTH[fold(label)] for code, label in answers.items()}} | missing
    return {"levels": list(dict.fromkeys(answers.values())), "codes": answers} | missing


def _by_values(cells: pl.Series) -> Any:
    """A type, a list of levels, or a mapping."""
    name = fold(cells.name).rpartition(".")[2]
    words = set(name.replace("_", " ").split())
    distinct = cells.drop_nulls().str.strip_chars().unique(maintain_order=True).head(MOST_ROWS)
    spellings = {fold(text): text for text in reversed(distinct.to_list()) if fold(text) not in FOLDED_MISSING}
    texts = pl.Series(sorted(spellings.values()), dtype=pl.String)
    if words & ID_WORDS:
        return "id"
    if texts.is_empty():
        return "text"
    if name in FACTOR_WORDS and len(texts) <= 500:
        return texts.to_list()
    if {text.removesuffix(".0") for text in spellings} <= TRUTH.keys():
        return "binary"
    return _by_spelling(texts, cells.count())


def _by_spelling(texts: pl.Series, count: int) -> Any:
    """From the distinct values among so many."""
    tidy = numbers.tidy(texts)
    values = numbers.in_style(tidy, ".").fill_null(numbers.in_style(tidy, ","))
    if not values.has_nulls():
        if texts.str.contains(r"^0\d").any():
            return "id"
        code = likely_missing_code(values)
        return {"type": "number", "missing": [int(code)]} if code else "number"
    if texts.str.contains(r"^(\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{4})").all():
        return "datetime"
    if len(texts) <= MOST_LEVELS and (codes := likert.codes(texts.to_list())):
        return {"type": "number", "codes": codes}
    if len(texts) <= MOST_LEVELS and len(texts) < count and texts.str.len_chars().le(60).all():
        return texts.to_list()
    return "text" if texts.str.contains(" ").any() else "id"


def largest_part(path: Path, name: str, form: Format) -> tuple[Format, str]:
    """The store's format, and the name of its table with the most rows or its experiment with the most runs."""
    if path.is_dir():
        runs = Counter(file.partition("/")[0] for file in mlruns.files(path, None) if mlruns.RUN.search(file))
        sizes = {str(mlruns.about((path / key / mlruns.META).read_bytes())["name"]): n for key, n in runs.items()}
    else:
        request, content = Request(name, None), content_of(Found(path, name, {}))
        with readers.refusing_damage(name, form):
            sizes = databases.sizes(content, request, form)
            if sizes.keys() >= trackers.MLFLOW_TABLES:
                form, sizes = "mlflow", trackers.experiment_sizes(content, request)
    return form, max(sizes, key=lambda part: sizes[part], default="")
