"""The runs of MLflow and the trials of Optuna, read without either."""

import json
import math
import posixpath
import sqlite3
import sys
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from planlock.core.errors import NoDataError, suggestion
from planlock.data import mlruns
from planlock.data.paths import JOURNALS
from planlock.data.readers.databases import opened
from planlock.data.readers.nested import tabulate
from planlock.data.readers.raw import Raw, Request

Row = dict[str, Any]
MLFLOW_TABLES = {"experiments", "latest_metrics"}
OPTUNA_TABLES = {"studies", "trial_values"}


def read_mlflow(content: bytes, request: Request) -> Raw | None:
    """In a folder, an experiment's own meta.yaml stands for all its runs."""
    if posixpath.basename(request.file) == mlruns.META and not mlruns.RUN.search(request.file):
        runs = list(_in_folder(posixpath.dirname(request.file), request.siblings))
    elif mlruns.OWN.search(request.file) or request.file.endswith(JOURNALS):
        return None
    else:
        with opened(content, request) as connection:
            runs = _in_database(connection, request)
    if not runs and not request.every_run:
        raise NoDataError(f"The experiment '{request.experiment}' has no finished run yet.")
    return Raw(tabulate(runs, request, lenient=request.every_run), zone="UTC") if runs else None


def _run(run_id: str, name: str | None, milliseconds: int | None) -> Row:
    started = None if milliseconds is None else datetime.fromtimestamp(milliseconds / 1000, UTC).isoformat()
    return {"run_id": run_id, "run_name": name or None, "start_time": started}


def _in_folder(experiment: str, files: Mapping[str, bytes]) -> Iterator[Row]:
    by_run: dict[str, dict[str, bytes]] = {}
    for name, content in files.items():
        run, _, path = name.removeprefix(f"{experiment}/").partition("/")
        if name.startswith(f"{experiment}/") and path:
            by_run.setdefault(run, {})[path] = content
    for run_id, own in by_run.items():
        about = mlruns.about(own.pop(mlruns.META))
        row = _run(run_id, about.get("run_name"), about.get("start_time"))
        for path, content in own.items():
            kind, _, key = path.partition("/")
            row[f"{kind}.{key}"] = _last(content) if kind == "metrics" else content.decode()
        yield row


def _last(history: bytes) -> float | None:
    """As MLflow has it: by step, then time, then value. A line is the time, the value and the step."""
    lines = (line.split() for line in history.splitlines() if line.strip())
    logged = [(int(rest[0]) if rest else 0, int(time), float(value)) for time, value, *rest in lines]
    return max(logged)[2] if logged else None


def _in_database(connection: sqlite3.Connection, request: Request) -> list[Row]:
    listed = "select experiment_id, name from experiments where lifecycle_stage = 'active'"
    experiments = dict(connection.execute(listed))
    if request.experiment and request.experiment not in experiments.values():
        hint = suggestion(request.experiment, experiments.values())
        raise NoDataError(f"{request.file} has no experiment '{request.experiment}'. {hint}")
    wanted = {number for number, name in experiments.items() if request.experiment in (None, name)}
    active = "select experiment_id, status, run_uuid, name, start_time from runs where lifecycle_stage = 'active'"
    runs = {
        run[0]: _run(*run)
        for experiment, status, *run in connection.execute(active)
        if experiment in wanted and (status == "FINISHED" or request.every_run)
    }
    values = (
        "select run_uuid, 'params.' || key, value from params "
        "union all select run_uuid, 'metrics.' || key, case when not is_nan then value end from latest_metrics "
        "union all select run_uuid, 'tags.' || key, value from tags"
    )
    for run, key, value in connection.execute(values):
        if run in runs:
            infinite = isinstance(value, float) and abs(value) == sys.float_info.max  # which stands for infinity
            runs[run][key] = math.copysign(math.inf, value) if infinite else value
    return list(runs.values())


def experiment_sizes(content: bytes, request: Request) -> dict[str, int]:
    runs = "select experiments.name, count(*) from runs join experiments using (experiment_id) group by 1"
    with opened(content, request) as connection:
        return dict(connection.execute(runs))


def optuna_trials(connection: sqlite3.Connection) -> list[Row]:
    """Those that were started. A pruned one has no value: what Optuna keeps of it is from before its end."""
    started = "select trial_id, study_name, state from trials join studies using (study_id) where state != 'WAITING'"
    trials = {
        trial: {"study": study, "state": state, "value": None} for trial, study, state in connection.execute(started)
    }
    for trial, objective, value in connection.execute("select trial_id, objective, value from trial_values"):
        if trial in trials and trials[trial]["state"] == "COMPLETE":
            trials[trial][f"values.{objective}" if objective else "value"] = value
    parameters = "select trial_id, param_name, param_value, distribution_json from trial_params"
    for trial, name, value, distribution in connection.execute(parameters):
        if trial in trials:
            choices = json.loads(distribution).get("attributes", {}).get("choices")  # a choice is stored as its place
            trials[trial][f"params.{name}"] = choices[int(value)] if choices else value
    return list(trials.values())


def optuna_minimises(connection: sqlite3.Connection) -> bool:
    """Whether every study does so with its `value`."""
    directions = connection.execute("select distinct direction from study_directions where objective = 0")
    return directions.fetchall() == [("MINIMIZE",)]
