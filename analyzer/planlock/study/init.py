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
from planlock.stats.inputs import Design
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
    """To the three questions. What is not answered is taken from the pilot data, or is the usual case."""

    measure: str | None = None
    groups: int | None = None
    paired: bool | None = None


def examples() -> dict[str, Path]:
    package = Path(__file__).parents[1]
    folder = (
        package / "plans" if (package / "plans").is_dir() else package.parents[1] / "plans"
    )  # a wheel, or a checkout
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
    return yaml.safe_dump([value], default_flow_style=True, allow_unicode=True, width=10**6, sort_keys=False).strip()[
        1:-1
    ]


def starter(answers: Answers, like: Path | None, file: str) -> tuple[str, str]:
    """The text of a plan, and its test."""
    if answers.measure not in (None, *get_args(Measure)) or (
        answers.groups is not None and not 0 < answers.groups <= 1000
    ):
        raise UsageError(f"--measure is one of {', '.join(get_args(Measure))}, and --groups is from 1 to 1,000.")
    draft = _from_pilot(like, answers) if like else _from_answers(answers)
    levels = draft.columns.get(draft.by or "")
    groups = len(levels["levels"] if isinstance(levels, Mapping) else levels) if levels else 1
    pairwise = groups > 2 and draft.form in IN_FOLDER  # a leaderboard asks which model beats which
    if not (test := choose(draft.measure, 2 if pairwise else groups, draft.paired)):
        raise UsageError("No test compares a category within pairs. Make the outcome binary, with --measure binary.")
    keys = [f"by: {_flow(draft.by)}"] * bool(draft.by) + [f"for_each: {_flow(list(draft.slices))}"] * bool(draft.slices)
    keys += ["compare: all_pairs"] * pairwise
    if groups == 2 and Design.SEVERAL not in catalogue()[test].designs:
        keys.append("alternative: two_sided  # or greater or less, about the first group")
    elif groups == 1 and "null_value" in catalogue()[test].honours:
        keys.append(f"null_value: {catalogue()[test].default_null:g}  # the value that it is tested against")
    text = STARTER.format(
        file=file,
        title=STARTER_TITLE,
        claim=STARTER_CLAIM,
        path=draft.path,
        format=f"  format: {draft.form}\n" * (draft.form != format_of(draft.path)),
        columns="\n".join(f"    {_flow(name)}: {_flow(column)}" for name, column in draft.columns.items()),
        unit=(
            f"  unit: {_flow(draft.unit[0] if len(draft.unit) == 1 else draft.unit)}  # names one independent "
            "observation\n"
        )
        if draft.unit
        else "",
        n=60,
        outcome=_flow(draft.outcome),
        test=test,
        label=catalogue()[test].label,
        keys="".join(f"    {key}\n" for key in keys),
    )
    return text, test


def write_starter(path: Path, answers: Answers, like: Path | None) -> Started:
    _require_free([path])
    text, test = starter(answers, like, shown(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")
    return Started(plan=shown(path), files=(shown(path),), test=test)


@dataclass(frozen=True)
class _Draft:
    path: str
    form: Format
    columns: dict[str, Any]
    outcome: str
    measure: Any
    by: str | None
    unit: list[str]
    paired: bool
    slices: tuple[str, ...] = ()


def _from_answers(answers: Answers) -> _Draft:
    measure, groups = answers.measure or "number", answers.groups or 2
    levels = ["treatment", "control"] if groups == 2 else [f"group{number}" for number in range(1, groups + 1)]
    outcome = {"binary": "binary", "category": ["low", "middle", "high"]}.get(measure, "number")
    columns = {"id": "id", **({"condition": levels} if groups > 1 else {}), "outcome": outcome}
    return _Draft(
        "data/results.csv",
        "csv",
        columns,
        "outcome",
        measure,
        "condition" if groups > 1 else None,
        ["id"],
        bool(answers.paired),
    )


def _from_pilot(like: Path, answers: Answers) -> _Draft:
    from planlock.data.draft import FACTOR_WORDS, cells_of, draft_column
    from planlock.data.load import found_at

    form: Format = format_of(like.name) or (
        "csv" if like.is_file() else "lm_eval" if any(like.rglob("samples_*.jsonl")) else "inspect"
    )
    if form == "json" and like.is_file() and re.match(rb'\s*\{\s*"version"[^{]*"eval"', like.read_bytes()):
        form = "inspect"
    if not (found := found_at(like, shown(like), form)):
        raise NoDataError(f"There are no data at {shown(like)}. Name a pilot file, or a folder of evaluation logs.")
    cells = cells_of(found, form)
    names = {header: re.sub(r"\W+", "_", header).strip("_") or header for header in cells.columns}
    cells = cells.rename(
        names if len(set(names.values())) == len(names) else (names := {header: header for header in names})
    )
    drafts = {column.name: draft_column(column) for column in cells}
    types = {name: one["type"] if isinstance(one, dict) else one for name, one in drafts.items()}
    factors = sorted(
        (name for name, kind in types.items() if isinstance(kind, list) and len(kind) > 1),
        key=lambda name: (name.lower() not in FACTOR_WORDS, name in ("task", "filter")),
    )
    by = next((name for name in factors if answers.groups in (None, len(types[name])) and name != "filter"), None)
    wanted = {"binary": ["binary"], "category": [], None: ["number", "binary"]}.get(answers.measure, ["number"])
    candidates = [name for name, kind in types.items() if kind in wanted] or [name for name in factors if name != by]
    if not candidates:
        raise UsageError(
            f"{shown(like)} has no column that could be the outcome. Give it a few rows, or start without --like."
        )
    outcome, slices = (
        candidates[-1],
        tuple(name for name in ("task", "filter") if name in factors and name != by and like.is_dir()),
    )
    unit = [*(name for name in slices if name == "task"), *[name for name, kind in types.items() if kind == "id"][:1]]
    within = [*unit, *filter(None, [by]), *(name for name in slices if name not in unit)]
    unit = unit if unit and not cells.select(within).is_duplicated().any() else []
    paired = bool(unit and by) and (
        cells.select(name for name in within if name != by).is_duplicated().any()
        if answers.paired is None
        else answers.paired
    )
    measure = answers.measure or (types[outcome] if isinstance(types[outcome], str) else "category")
    used = {by, outcome, *unit, *slices}
    columns = {}
    for header, name in names.items():
        # A level that the pilot lacks would cost its rows, so only the columns in use are held to levels.
        kind = "text" if isinstance(types[name], list) and name not in used else drafts[name]
        keys = kind if isinstance(kind, dict) else {"levels" if isinstance(kind, list) else "type": kind}
        columns[name] = kind if name == header else keys | {"from": header}
    path = "data/logs" if like.is_dir() else f"data/results{like.suffix}"
    return _Draft(path, form, columns, outcome, measure, by, unit, paired, slices)
