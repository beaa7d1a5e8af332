"""The trials of a search, from Optuna, MLflow or any table."""

from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

import polars as pl

from planlock.core.errors import DataError, NoDataError, UsageError
from planlock.data import mlruns, readers
from planlock.data.load import Purpose, content_of, found_at, request_for, typed
from planlock.data.paths import Found
from planlock.data.readers import databases, trackers
from planlock.data.readers.nested import tabulate
from planlock.data.readers.raw import Raw, Request
from planlock.data.twins import Parsed
from planlock.plan.data_schema import Column, Files, Format, format_of

UNSCORED = "inf", "-inf", "Infinity", "-Infinity", "-", "None"  # as trackers export a trial that diverged or failed
CUT_SHORT = "pruned", "fail", "failed", "crashed", "killed", "running"  # what such a trial has is no final score
SQLITE = b"SQLite format 3\0"


class Trials(NamedTuple):
    frame: pl.DataFrame  # with the column score, and group where one was asked for
    minimised: bool  # as the search itself says


def read(path: Path, name: str, score: str, by: str | None, experiment: str | None) -> Trials:
    columns = {"score": Column.model_validate({"type": "number", "from": score, "missing": UNSCORED})}
    if by:
        columns["group"] = Column.model_validate({"type": "text", "from": by})
    if path.is_dir():
        found = [Found(path / file, f"{name}/{file}", {}) for file in mlruns.files(path, experiment, finished=False)]
    else:
        found = found_at(path, name, "sqlite") if path.is_file() else []
    if not found:
        raise NoDataError(f"There are no trials at {name}. Name a database of Optuna or MLflow, or a table.")
    contents = {file.name: content_of(file) for file in found}
    whole = Request(name, None, siblings=contents)
    form = "mlflow" if path.is_dir() else _format(contents[name], whole)
    if form != "mlflow" and form != "optuna" and (state := _state_column(form, contents[name], whole)):
        columns["state"] = Column.model_validate({"type": "text", "from": state})
    files = Files(path=(path.name,), columns=columns)
    request = replace(request_for(files, name, Purpose()), siblings=contents, experiment=experiment, every_run=True)
    if experiment and form != "mlflow":
        raise UsageError(f"--experiment is for MLflow, and {name} is not its store.")
    minimised = False
    if form == "optuna":
        with readers.refusing_damage(name, form), databases.opened(contents[name], request) as connection:
            raws = [Raw(tabulate(trackers.optuna_trials(connection), request))]
            minimised = score == "value" and trackers.optuna_minimises(connection)
    else:
        wanted = contents if form == "mlflow" else [name]
        raws = list(filter(None, (readers.read(form, contents[file], replace(request, file=file)) for file in wanted)))
    if not any(raw.frame.height for raw in raws):
        raise DataError(f"{name} holds no trials.")
    frame = typed(files, [Parsed(name, {}, raw) for raw in raws], Purpose()).frame
    if "state" in columns:
        cut_short = pl.col("state").str.to_lowercase().is_in(CUT_SHORT).fill_null(False)
        frame = frame.with_columns(score=pl.when(~cut_short).then("score"))
    return Trials(frame, minimised)


def _state_column(form: Format, content: bytes, request: Request) -> str | None:
    raw = readers.read(form, content, request)
    return next((name for name in (raw.frame.columns if raw else ()) if name.lower() in ("state", "status")), None)


def _format(content: bytes, request: Request) -> Format | Literal["optuna"]:
    if not content.startswith(SQLITE):
        return format_of(request.file) or "csv"
    with readers.refusing_damage(request.file, "sqlite"), databases.opened(content, request) as connection:
        tables = set(databases.tables_of(connection))
    if tables >= trackers.OPTUNA_TABLES:
        return "optuna"
    return "mlflow" if tables >= trackers.MLFLOW_TABLES else "sqlite"
