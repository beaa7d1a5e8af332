"""`init`: writes a starter plan, or copies a bundled study."""

import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, get_args

import yaml

from planlock.core.deviations import Frozen
from planlock.core.errors import NoDataError, UsageError, suggestion
from planlock.data.paths import IN_FOLDER
from planlock.methods.choosing import Measure, choose
from planlock.methods.registry import catalogue
from planlock.plan.data_schema import Format, format_of
from planlock.planning.cautions import STARTER_CLAIM, STARTER_TITLE
from planlock.study.workspace import shown

REPLAY = "replay"  # the folder of a bundled study that only `demo` uses
STARTER = """\
# An analysis plan. Edit it, then: planlock check {file}
# Lock it before the data arrive: planlock lock {file}
planlock: 1
title: {title}

data:
  path: {path}  # relative to this file; nothing may be there before the lock
{format}  columns:  # only these are read: id, text, number, binary, datetime, or a list of levels
{columns}
{unit}  # missing: drop  # plan for complete cases; otherwise a missing value is a deviation
  # prepare:
  #   - exclude: a condition in SQL
  #     reason: why

sample:
  n: {n}  # units after exclusions, or [min, max]; `planlock power` helps to choose

primary_outcome: {outcome}

hypotheses:
  H1:
    claim: {claim}
    test: {test}  # {label}
{keys}    # expect: {{effect: 0.5}}  # for `planlock power` and `planlock rehearse`

families:
  main: {{correction: holm, alpha: 0.05}}
"""


class Started(Frozen):
    plan: str
    files: tuple[str, ...]
    test: str | None = None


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
    form: Format
    columns: dict[str, Any]
    outcome: str
    measure: Any
    by: str | None
    unit: list[str]
    paired: bool
    slices: tuple[str, ...] = ()


def examples() -> dict[str, Path]:
    package = Path(__file__).parents[1]
    folder = package / "plans"  # in a wheel
    if not folder.is_dir():
        folder = package.parents[1] / "plans"  # in a checkout
    return {path.name: path for path in sorted(folder.iterdir()) if (path / f"{path.name}.yaml").is_file()}


def example_folder(name: str) -> Path:
    if name not in examples():
        raise UsageError(f"There is no example called '{name}'. {suggestion(name, examples())}")
    return examples()[name]


def _require_free(paths: list[Path]) -> None:
    if taken := [path for path in paths if path.exists()]:
        raise UsageError(f"{shown(taken[0])} exists already, and was left alone. Name another file, or move it.")


def copy_example(name: str, path: Path | None) -> Started:
    source = example_folder(name)
    plan = path or Path(f"{name}.yaml").absolute()
    targets = {
        file: plan if file.name == f"{name}.yaml" else plan.parent / file.name
        for file in sorted(source.iterdir())
        if file.is_file()
    }
    _require_free(list(targets.values()))
    plan.parent.mkdir(parents=True, exist_ok=True)
    for file, target in targets.items():
        shutil.copyfile(file, target)
    return Started(plan=shown(plan), files=tuple(map(shown, targets.values())))


def _flow(value: Any) -> str:
    """The value as YAML on one line."""
    in_list = yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=10**6, sort_keys=False)
    return in_list.strip()[1:-1]


def starter(answers: Answers, like: Path | None, file: str) -> tuple[str, str]:
    """The text of a plan, and its test."""
    if answers.measure not in (None, *get_args(Measure)) or (
        answers.groups is not None and not 0 < answers.groups <= 1000
    ):
        raise UsageError(f"--measure is one of {', '.join(get_args(Measure))}, and --groups is from 1 to 1,000.")
    draft = _from_pilot(like, answers) if like else _from_answers(answers)
    levels = draft.columns.get(draft.by or "")
    if isinstance(levels, Mapping):
        levels = levels["levels"]
    groups = len(levels) if levels else 1
    pairwise = groups > 2 and draft.form in IN_FOLDER  # a leaderboard asks which model beats which
    test = choose(draft.measure, 2 if pairwise else groups, draft.paired)
    if not test:
        raise UsageError("No test compares a category within pairs. Make the outcome binary, with --measure binary.")
    keys = _hypothesis_keys(draft, test, groups, pairwise=pairwise)
    text = STARTER.format(
        file=file,
        title=STARTER_TITLE,
        claim=STARTER_CLAIM,
        path=draft.path,
        format="" if draft.form == format_of(draft.path) else f"  format: {draft.form}\n",
        columns="\n".join(f"    {_flow(name)}: {_flow(column)}" for name, column in draft.columns.items()),
        unit=_unit_line(draft.unit),
        n=60,
        outcome=_flow(draft.outcome),
        test=test,
        label=catalogue()[test].label,
        keys="".join(f"    {key}\n" for key in keys),
    )
    return text, test


def _hypothesis_keys(draft: Draft, test: str, groups: int, *, pairwise: bool) -> list[str]:
    """The lines of the hypothesis that follow its test."""
    method = catalogue()[test]
    keys = []
    if draft.by:
        keys.append(f"by: {_flow(draft.by)}")
    if draft.slices:
        keys.append(f"for_each: {_flow(list(draft.slices))}")
    if pairwise:
        keys.append("compare: all_pairs")
    if method.gives[0].signed and "greater" in method.alternatives:
        keys.append("direction: either  # or the sign that you predict: greater or less, about the first group")
    if groups == 1 and "null_value" in method.honours:
        keys.append(f"null_value: {method.default_null:g}  # the value that it is tested against")
    return keys


def _unit_line(unit: list[str]) -> str:
    if not unit:
        return ""
    written = unit[0] if len(unit) == 1 else unit
    return f"  unit: {_flow(written)}  # names one independent observation\n"


def write_starter(path: Path, answers: Answers, like: Path | None) -> Started:
    _require_free([path])
    text, test = starter(answers, like, shown(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return Started(plan=shown(path), files=(shown(path),), test=test)


def _from_answers(answers: Answers) -> Draft:
    measure = answers.measure or "number"
    groups = answers.groups or 2
    levels = ["treatment", "control"] if groups == 2 else [f"group{number}" for number in range(1, groups + 1)]
    columns: dict[str, Any] = {"id": "id"}
    by = None
    if groups > 1:
        by = "condition"
        columns[by] = levels
    columns["outcome"] = {"binary": "binary", "category": ["low", "middle", "high"]}.get(measure, "number")
    return Draft("data/results.csv", "csv", columns, "outcome", measure, by, ["id"], bool(answers.paired))


def _pilot_format(like: Path) -> Format:
    form = format_of(like.name)
    if form == "json" and like.is_file() and re.match(rb'\s*\{\s*"version"[^{]*"eval"', like.read_bytes()):
        return "inspect"
    if form:
        return form
    if like.is_file():
        return "csv"
    return "lm_eval" if any(like.rglob("samples_*.jsonl")) else "inspect"


def _column_names(headers: list[str]) -> dict[str, str]:
    """A name of word characters for each header; the headers themselves if two names would be the same."""
    names = {header: re.sub(r"\W+", "_", header).strip("_") or header for header in headers}
    if len(set(names.values())) == len(names):
        return names
    return {header: header for header in headers}


def _declared_as(column: Any, name: str, header: str) -> Any:
    """The drafted column, with `from` where its name is not its header."""
    if name == header:
        return column
    if isinstance(column, dict):
        return column | {"from": header}
    if isinstance(column, list):
        return {"levels": column, "from": header}
    return {"type": column, "from": header}


def _from_pilot(like: Path, answers: Answers) -> Draft:
    from planlock.data.draft import FACTOR_WORDS, cells_of, draft_column
    from planlock.data.load import found_at

    form = _pilot_format(like)
    data_files = found_at(like, shown(like), form)
    if not data_files:
        raise NoDataError(f"There are no data at {shown(like)}. Name a pilot file, or a folder of evaluation logs.")
    cells = cells_of(data_files, form)
    names = _column_names(cells.columns)
    cells = cells.rename(names)
    drafts = {column.name: draft_column(column) for column in cells}
    types = {name: draft["type"] if isinstance(draft, dict) else draft for name, draft in drafts.items()}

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
        column = "text" if isinstance(types[name], list) and name not in used else drafts[name]
        columns[name] = _declared_as(column, name, header)
    path = "data/logs" if like.is_dir() else f"data/results{like.suffix}"
    return Draft(path, form, columns, outcome, measure, by, unit, paired, slices)
