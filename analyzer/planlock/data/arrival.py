"""Which files show that data have arrived. A database or a tracker may exist long before the study's rows do."""

import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from planlock.core.errors import NoDataError, PlanlockError
from planlock.data import mlruns, paths
from planlock.data.paths import Found
from planlock.plan.data_schema import DATABASES, Data, Files


def holds_data(files: Files, folder: Path, name: str, content: Callable[[], bytes]) -> bool:
    """Whether a file of this name and content does. What cannot be read is taken to."""
    if files.format not in ("mlflow", *DATABASES):
        return True
    if files.format == "mlflow" and mlruns.RUN.search(name):
        finished = mlruns.status(mlruns.about(content())) == "FINISHED"
        return finished and mlruns.is_experiment((folder / name).parents[1], files.experiment)
    if name.endswith(paths.JOURNALS) or _in_mlruns(files, folder / name):
        return False
    from planlock.data import readers
    from planlock.data.readers.raw import Request

    journals = paths.with_journals(Found(folder / name, name, {}), files.format)
    siblings = {journal.name: journal.path.read_bytes() for journal in journals if journal.name != name}
    request = Request(name, None, siblings=siblings, table=files.table, experiment=files.experiment)
    try:
        raw = readers.read(files.format, content(), request)
    except PlanlockError as error:
        return not isinstance(error, NoDataError)
    return bool(raw and raw.frame.height)


def _in_mlruns(files: Files, path: Path) -> bool:
    """Whether the file lies within a folder of MLflow's, and so is no database."""
    return files.format == "mlflow" and bool(mlruns.OWN.search(path.as_posix()))


def arrived(files: Files, folder: Path, given: Mapping[str, str]) -> list[Found]:
    found = paths.find(files, folder, given)
    return [file for file in found if holds_data(files, folder, file.name, file.path.read_bytes)]


def dated(data: Data, folder: Path, files: Iterable[Path]) -> list[Path]:
    """Those of the files that were read which must be younger than the lock.

    Of a run in MLflow's folder that is its meta.yaml alone: a parameter's file may well equal an older one.
    """
    telling = (file for file in files if mlruns.RUN.search(file.as_posix()) or not _in_mlruns(data, file))
    return [file for file in telling if not data.may_predate(_name(file, folder))]


def _name(file: Path, folder: Path) -> str:
    return Path(os.path.relpath(file, folder)).as_posix()
