"""`explore`: unplanned comparisons, recorded and counted like any other."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from planlock.core.errors import PlanError, UsageError
from planlock.core.records import Exploration
from planlock.core.results import Results
from planlock.data import growth
from planlock.data.dataset import TypedTable
from planlock.data.load import Purpose, load, request_for, typed
from planlock.data.readers.binary import from_frame
from planlock.data.twins import Parsed
from planlock.execution import code
from planlock.history import results
from planlock.history.results import exploratory_alpha
from planlock.plan.load import read_source, validate
from planlock.plan.schema import Plan
from planlock.plan.source import Problem, Source
from planlock.plan.steps import Misfit, columns_after_all
from planlock.study import seen
from planlock.study.analyse import analyse, is_private, release_log
from planlock.study.repository import shown
from planlock.study.versions import packages
from planlock.study.workspace import Workspace

MOST_LEVELS = 50  # of a data frame's text column, to be taken for a category


def source_of(
    file: Path | None, hypotheses: Mapping[str, Any] | None, keys: Mapping[str, Any], columns: Mapping[str, Any] | None
) -> Source:
    if [bool(file), bool(hypotheses), bool(keys)].count(True) != 1:
        raise UsageError(
            "Say what to explore: either --test with --by, --outcome and the like, or a --file of hypotheses."
        )
    if file:
        return read_source(file, shown(file))
    return Source("The exploration", _as_text({"hypotheses": hypotheses or {"E": keys}, "columns": columns or {}}))


def _as_text(value: Any) -> Any:
    """As a plan's file would give it, so that the level 2 and the level "2" are one."""
    if isinstance(value, Mapping):
        return {str(key): _as_text(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_text, value))
    return None if value is None else str(value)


def explore(workspace: Workspace, source: Source, value: str | None, frame: Any = None) -> Results:
    with workspace.repository.writing() as ledger:
        history = ledger.history
        lock = workspace.lock(history)
        locked = history.plan(lock)
        value = workspace.repeat_value(locked, value)
        if not source.lines and list(source.content["hypotheses"]) == ["E"]:  # it has no name, so it gets a number
            name = f"E{len(history.of(lock.plan, Exploration)) + 1}"
            source.content["hypotheses"] = {name: source.content["hypotheses"]["E"]}
        if frame is None:
            seen.require_whole_files(workspace, history, lock, value)
            plan, own = (
                _as_plan(locked, locked.data.model_dump(mode="json"), source),
                load(locked, workspace.folder, value),
            )
            code.require_listed_imports(plan, workspace.folder)
            data = load(plan, workspace.folder, value, main=own.main if plan.data == locked.data else None)
            analysed = analyse(workspace, plan, data, lock.seeds, private=is_private(workspace, data))
            described = growth.noted(seen.describe(workspace, history, lock, value, own, analysed), locked, own)
        else:
            frame = _as_polars(frame)
            plan = _as_plan(locked, _frame_section(locked, frame), source)
            code.require_listed_imports(plan, workspace.folder)
            data, described = load(plan, workspace.folder, value, main=_frame_table(plan, frame)), None
            analysed = analyse(workspace, plan, data, (), private=True)
        analysis = analysed.analysis
        draft = Exploration(
            plan=lock.plan,
            packages=packages() | analysed.loaded.versions,
            lock=lock.hash,
            version=lock.version,
            value=value,
            data=described,
            outcomes=tuple(sorted(analysed.outcomes)),
            analysis=analysis.model_copy(update={"deviations": (), "baseline": ()}),
            hypotheses=plan.model_dump(mode="json", include={"hypotheses"})["hypotheses"],
        )
        known = {
            comparison.key
            for earlier in history.of(lock.plan, Exploration)
            for comparison in earlier.analysis.comparisons
        }
        fresh = any(comparison.key not in known for comparison in analysis.comparisons)
        recorded = ledger.append(draft) if fresh else draft
        release_log(workspace, plan, analysed)
        return results.of_exploration(history, recorded)


def _unexplorable(keys: Mapping[str, Any]) -> Iterator[Misfit]:
    if "family" in keys or keys.get("role") in ("check", "sensitivity"):
        key = "family" if "family" in keys else "role"
        yield Misfit(key, "Every p of an exploration is counted and corrected. Remove this.")
    for key in (key for key in ("criterion", "only_if", "of") if key in keys):
        yield Misfit(key, "A rule for deciding belongs in the plan, before the results. Remove this.")
    if "subgroups" in keys:
        yield Misfit("subgroups", "Explore them with for_each, or with an interaction in a model.")


def _as_plan(locked: Plan, data: dict[str, Any], source: Source) -> Plan:
    """The locked plan's data, with the explorer's hypotheses: each in a family of its own, corrected later over all."""
    content = source.content if isinstance(source.content, dict) else {}
    hypotheses, columns = content.get("hypotheses") or {}, content.get("columns") or {}
    named = hypotheses and isinstance(hypotheses, dict)
    if not (named and all(isinstance(keys, dict) for keys in hypotheses.values())):
        raise PlanError(f"{source.file} needs `hypotheses`, written as in a plan. It may have further `columns` too.")
    problems = [
        Problem((key,), "An exploration has only hypotheses and columns.")
        for key in content.keys() - {"hypotheses", "columns"}
    ]
    if not isinstance(columns, Mapping):
        problems.append(Problem(("columns",), "Write them as in a plan: {name: type}."))
    for name, hypothesis in hypotheses.items():
        problems += [misfit.at(("hypotheses", name)) for misfit in _unexplorable(hypothesis)]
    if problems:
        raise source.error(problems)
    tests = [name for name, hypothesis in hypotheses.items() if hypothesis.get("role", "test") == "test"]
    whole = {
        **locked.model_dump(
            mode="json", include={"planlock", "title", "name", "confidence", "resampling", "primary_outcome"}
        ),
        "data": data | {"columns": {**data["columns"], **columns}},
        "sample": {"n": 1},
        "hypotheses": {
            name: {"claim": "Unplanned comparison.", **hypothesis, **({"family": name} if name in tests else {})}
            for name, hypothesis in hypotheses.items()
        },
        "families": {name: {"correction": "none", "alpha": exploratory_alpha(locked)} for name in tests or ["none"]},
    }
    if all("outcome" in hypothesis for hypothesis in hypotheses.values()):
        # It is unused, and the plan's own may not be in a data frame.
        whole["primary_outcome"] = next(iter(whole["data"]["columns"]))
    lines = {(("data", *key) if key[:1] == ("columns",) else key): line for key, line in source.lines.items()}
    return validate(Source(source.file, whole, lines, source.problems))


def _as_polars(frame: Any) -> pl.DataFrame:
    if isinstance(frame, pl.DataFrame):
        return frame
    if not hasattr(frame, "itertuples"):
        raise UsageError(f"`data` takes a polars or pandas data frame, not a {type(frame).__name__}.")
    frame = frame.reset_index() if any(name and name not in frame for name in frame.index.names) else frame
    cells = frame.astype(object).where(frame.notna(), None)  # by way of Python objects, which needs no pyarrow
    return pl.DataFrame({str(name): column for name, column in cells.to_dict("list").items()}, strict=False)


def _frame_section(locked: Plan, frame: pl.DataFrame) -> dict[str, Any]:
    """A data frame is analysed as it is. Its columns have the plan's types where they have its names."""
    known = {**locked.data.columns, **columns_after_all(locked.data.prepare, locked.data.columns)}
    columns: dict[str, Any] = {}
    for column in frame:
        if column.name in known:
            columns[column.name] = known[column.name].model_dump(
                mode="json", include={"type", "levels", "label", "units"}
            )
        elif column.dtype == pl.Boolean or column.dtype.is_numeric():
            columns[column.name] = (
                "binary" if column.drop_nulls().cast(pl.Float64).is_in([0.0, 1.0]).all() else "number"
            )
        elif not column.dtype.is_nested():
            levels = column.cast(pl.String).str.strip_chars().drop_nulls().unique().sort().to_list()
            columns[column.name] = levels if 0 < len(levels) <= MOST_LEVELS and all(levels) else "text"
    unit = locked.data.unit if set(locked.data.unit) <= columns.keys() else ()
    return {"path": ["data frame"], "format": "parquet", "columns": columns, "unit": list(unit), "missing": "drop"}


def _frame_table(plan: Plan, frame: pl.DataFrame) -> TypedTable:
    name = "the data frame"
    raw = from_frame(frame, request_for(plan.data, name, Purpose()))
    return typed(plan.data, [Parsed(name, {}, replace(raw, disowned=None))], Purpose())
