"""`declare --search`: the trials that came before the study. They are shown, and are no comparisons."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from planlock.core.errors import DataError, UsageError, counted
from planlock.core.records import Run, Sweep
from planlock.core.summaries import Search, SearchGroup
from planlock.data import trials
from planlock.data.arrival import arrived
from planlock.history.counting import tally
from planlock.plan.data_schema import Data
from planlock.stats.sample import Array
from planlock.stats.search import expected_best
from planlock.study.notes import Declared
from planlock.study.repository import shown
from planlock.study.workspace import Workspace

MOST_GROUPS = 100


@dataclass(frozen=True)
class TrialLog:
    path: Path
    score: str | None
    by: str | None = None
    experiment: str | None = None
    lower: bool = False


def declare(workspace: Workspace, source: TrialLog, note: str) -> Declared:
    if not note.strip():
        raise UsageError("Say what was searched, and on which data, with --note.")
    name = _name(workspace, source)
    with workspace.repository.writing() as ledger:
        history = ledger.history
        lock = workspace.lock(history)
        plan = lock.plan
        _require_other_data(workspace, history.plan(lock).data, source)
        search = _summarised(source, note.strip())
        earlier = next((sweep.search for sweep in history.sweeps(plan) if sweep.source == name), None)
        if earlier:
            _require_no_fewer(search, earlier, name)
        if search != earlier:
            ledger.append(Sweep(plan=plan, source=name, search=search))
        latest = next(reversed(history.of(plan, Run)), None)
        return Declared(declared=0, counts=tally(history, plan, latest).counts, search=search)


def _require_other_data(workspace: Workspace, data: Data, source: TrialLog) -> None:
    """Its summary would show the study's outcomes by group, with nothing counted."""
    if data.format == "mlflow" and source.experiment not in (None, data.experiment):
        return
    if any(file.path.resolve().is_relative_to(source.path.resolve()) for file in arrived(data, workspace.folder, {})):
        raise UsageError(
            f"{shown(source.path)} holds the plan's own data, so it is no search. To look at them, use `planlock "
            "explore`. In MLflow, name the sweep's --experiment."
        )


def _name(workspace: Workspace, source: TrialLog) -> str:
    """A path outside the repository means nothing to others."""
    inside = source.path.is_relative_to(workspace.repository.root)
    name = workspace.repository.relative(source.path) if inside else source.path.name
    return f"{name} ({source.experiment})" if source.experiment else name


def _summarised(source: TrialLog, note: str) -> Search:
    if not source.score:
        raise UsageError("Name the column that holds each trial's score, with --score. Optuna's is value.")
    name = shown(source.path)
    frame, minimised = trials.read(source.path, name, source.score, source.by, source.experiment)
    if not frame["score"].count():
        raise DataError(f"No trial in {name} has a value of {source.score}. Name another --score.")
    parts = frame.partition_by("group", as_dict=True) if source.by else {("all",): frame}
    if len(parts) > MOST_GROUPS:
        raise DataError(f"{source.by} has {len(parts):,} levels, and the limit is {MOST_GROUPS}. Name another --by.")
    lower = source.lower or minimised
    groups = (
        _group(str(level or "(none)"), part.height, part["score"].drop_nulls().to_numpy(), lower=lower)
        for (level,), part in parts.items()
    )
    in_order = sorted(groups, key=lambda group: group.name)
    return Search(note=note, score=source.score, by=source.by, lower=lower, groups=tuple(in_order))


def _group(name: str, tried: int, scores: Array, *, lower: bool) -> SearchGroup:
    best = min if lower else max
    return SearchGroup(
        name=name,
        trials=tried,
        scored=len(scores),
        best=best(scores.tolist(), default=None),
        median=float(np.median(scores)) if len(scores) else None,
        expected_best=tuple(expected_best(scores, lower=lower)),
    )


def _require_no_fewer(search: Search, earlier: Search, name: str) -> None:
    now = {group.name: group.trials for group in search.groups}
    sizes = {"": (earlier.trials, search.trials)}
    if search.by == earlier.by:
        sizes |= {f" of {group.name}": (group.trials, now.get(group.name, 0)) for group in earlier.groups}
    for which, (then, left) in sizes.items():
        if left < then:
            raise UsageError(
                f"{name} was declared with {counted(then, 'trial')}{which}, and now has {left:,}. A search never "
                "shrinks. If this is another one, give its file another name."
            )
