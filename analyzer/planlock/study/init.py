"""`init`: writes a starter plan, or copies a bundled study."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

import yaml

from planlock.core.deviations import Frozen
from planlock.core.errors import UsageError, suggestion
from planlock.core.notebook import Shown
from planlock.methods.choosing import Measure, choose
from planlock.methods.registry import catalogue
from planlock.planning.cautions import STARTER_CLAIM, STARTER_TITLE
from planlock.study import drafting
from planlock.study.drafting import Answers, Draft
from planlock.study.repository import shown

EVALUATIONS = "lm_eval", "inspect"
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


class Started(Shown, Frozen):
    plan: str
    files: tuple[str, ...]
    test: str | None = None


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
    draft = drafting.from_pilot(like, answers) if like else drafting.from_answers(answers)
    levels = draft.columns.get(draft.by or "")
    if isinstance(levels, Mapping):
        levels = levels["levels"]
    groups = len(levels) if levels else 1
    pairwise = groups > 2 and draft.source.get("format") in EVALUATIONS  # a leaderboard asks which model beats which
    test = choose(draft.measure, 2 if pairwise else groups, draft.paired)
    if not test:
        raise UsageError("No test compares a category within pairs. Make the outcome binary, with --measure binary.")
    keys = _hypothesis_keys(draft, test, groups, pairwise=pairwise)
    text = STARTER.format(
        file=file,
        title=STARTER_TITLE,
        claim=STARTER_CLAIM,
        path=draft.path,
        format="".join(f"  {key}: {_flow(value)}\n" for key, value in draft.source.items()),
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
