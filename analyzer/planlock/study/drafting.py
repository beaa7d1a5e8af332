"""The data and the design of a starter plan, from three answers or from a pilot."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from planlock.core.errors import NoDataError, UsageError
from planlock.data import mlruns
from planlock.plan.data_schema import DATABASES, Format, format_of
from planlock.study.repository import shown

RESERVED = "run_id", "run_name", "start_time", "tags.mlflow."  # MLflow's own columns


@dataclass(frozen=True)
class Answers:
    """The user's three answers. What is not answered is taken from the pilot data, or is the usual case."""

    measure: str | None = None
    groups: int | None = None
    paired: bool | None = None


@dataclass(frozen=True)
class Draft:
    """The data and the design of a starter plan."""

    path: str
    columns: dict[str, Any]
    outcome: str
    measure: Any
    by: str | None
    unit: list[str]
    paired: bool
    slices: tuple[str, ...] = ()
    source: Mapping[str, str] = field(default_factory=dict)  # the keys beside `path` that say where the rows are


def from_answers(answers: Answers) -> Draft:
    measure = answers.measure or "number"
    groups = answers.groups or 2
    levels = ["treatment", "control"] if groups == 2 else [f"group{number}" for number in range(1, groups + 1)]
    columns: dict[str, Any] = {"id": "id"}
    by = None
    if groups > 1:
        by = "condition"
        columns[by] = levels
    columns["outcome"] = {"binary": "binary", "category": ["low", "middle", "high"]}.get(measure, "number")
    return Draft("data/results.csv", columns, "outcome", measure, by, ["id"], bool(answers.paired))


def _format(like: Path) -> Format:
    form = format_of(like.name)
    if form == "json" and like.is_file() and re.match(rb'\s*\{\s*"version"[^{]*"eval"', like.read_bytes()):
        return "inspect"
    if form or like.is_file():
        return form or "csv"
    if any(mlruns.files(like, None)):
        return "mlflow"
    return "lm_eval" if any(like.rglob("samples_*.jsonl")) else "inspect"


def _source(like: Path) -> tuple[Format, dict[str, str]]:
    """The format, and the keys that find the pilot's rows. Of several tables or experiments, the largest is taken."""
    from planlock.data.draft import largest_part

    form, part = _format(like), ""
    if form in ("mlflow", *DATABASES) and like.exists():
        form, part = largest_part(like, shown(like), form)
    keys: dict[str, str] = {} if form == format_of(like.name) else {"format": form}
    if part:
        keys["experiment" if form == "mlflow" else "table"] = part
    return form, keys


def _column_names(headers: list[str]) -> dict[str, str]:
    """A name of word characters for each header; the headers themselves if two names would be the same."""
    for prefix in r"^(params|metrics|tags)\.", "^$":
        names = {header: re.sub(r"\W+", "_", re.sub(prefix, "", header)).strip("_") or header for header in headers}
        if len(set(names.values())) == len(names):
            return names
    return {header: header for header in headers}


def _shortest(column: Mapping[str, Any], name: str, header: str) -> Any:
    """The column in its shortest form, with `from` where its name is not its header."""
    keys = {**column} if name == header else {**column, "from": header}
    return next(iter(keys.values())) if len(keys) == 1 else keys


def from_pilot(like: Path, answers: Answers) -> Draft:
    from planlock.data.draft import FACTOR_WORDS, draft_column, pilot_of
    from planlock.data.load import found_at

    form, source = _source(like)
    data_files = found_at(like, shown(like), form, source.get("experiment"))
    if not data_files:
        raise NoDataError(f"There are no data at {shown(like)}. Name a pilot file, or a folder of evaluation logs.")
    pilot = pilot_of(data_files, form, source.get("table"), source.get("experiment"))
    names = _column_names(
        [name for name in pilot.cells.columns if not (form == "mlflow" and name.startswith(RESERVED))]
    )
    cells = pilot.cells.select(list(names)).rename(names)
    drafts = {name: draft_column(pilot, header) for header, name in names.items()}
    types = {name: draft.get("levels") or draft["type"] for name, draft in drafts.items()}

    factors = sorted(
        (name for name, kind in types.items() if isinstance(kind, list) and len(kind) > 1),
        key=lambda name: (name.lower() not in FACTOR_WORDS, name in ("task", "filter")),
    )
    by = next((name for name in factors if answers.groups in (None, len(types[name])) and name != "filter"), None)
    slices = tuple(name for name in ("task", "filter") if name in factors and name != by and like.is_dir())

    wanted = {"binary": ["binary"], "category": [], None: ["number", "binary"]}.get(answers.measure, ["number"])
    candidates = [name for name, kind in types.items() if kind in wanted] or [name for name in factors if name != by]
    if not candidates:
        raise UsageError(
            f"{shown(like)} has no column that could be the outcome. Give it a few rows, or start without --like."
        )
    outcome = candidates[-1]
    measure = answers.measure or (types[outcome] if isinstance(types[outcome], str) else "category")

    ids = [name for name, kind in types.items() if kind == "id"]
    unit = ["task", *ids[:1]] if "task" in slices else ids[:1]
    within = [*unit, *filter(None, [by]), *(name for name in slices if name not in unit)]
    if unit and cells.select(within).is_duplicated().any():
        unit = []
    if not (unit and by):
        paired = False
    elif answers.paired is None:
        paired = cells.select(name for name in within if name != by).is_duplicated().any()
    else:
        paired = answers.paired

    used = {by, outcome, *unit, *slices}
    columns = {}
    for header, name in names.items():
        # A level that the pilot lacks would cost its rows, so only the columns in use are held to levels.
        loose = drafts[name].keys() == {"levels"} and name not in used
        columns[name] = _shortest({"type": "text"} if loose else drafts[name], name, header)
    ending = "".join(like.suffixes[-2:]) if like.suffix in (".gz", ".zst") else like.suffix
    path = "data/logs" if like.is_dir() else f"data/results{ending}"
    return Draft(path, columns, outcome, measure, by, unit, paired, slices, source)
