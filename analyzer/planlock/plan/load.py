"""From a file to a checked plan, with all of its problems at once."""

import copy
import typing
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from planlock.core.errors import PlanError, suggestion
from planlock.core.release import FIRST_RELEASE
from planlock.methods.base import Test
from planlock.methods.registry import catalogue
from planlock.plan import rules
from planlock.plan.defaults import CURRENT, Defaults
from planlock.plan.hypothesis import Hypothesis
from planlock.plan.schema import Plan
from planlock.plan.sensitivity import with_inherited_keys
from planlock.plan.source import MOST_BYTES, Location, Problem, Source, parse

_AS_HASHED = Defaults(FIRST_RELEASE)  # what the hashed form leaves out means what it meant at first
FIXES = {
    "missing": "This key is required. Add it.",
    "finite_number": "Write a finite number.",
    "float_parsing": "Write a number, with a point for decimals and no percent sign: 0.05.",
    "int_parsing": "Write a whole number, without separators.",
    "bool_parsing": "Write true or false.",
    "string_type": "One piece of text is expected here. Quote this, if it holds ': ' or starts with { or [.",
    "string_too_short": "This is empty. Fill it in.",
    "too_short": "This is empty or too short. Fill it in.",
    "too_long": "This lists too many values. If they are decimals, write them with a point, not a comma.",
    "tuple_type": "A list is expected here, such as [a, b].",
    "dict_type": "Keys and values are expected here, indented under it or as {key: value}.",
    "model_type": "Keys and values are expected here, indented under it or as {key: value}.",
}


def read_source(path: Path, shown: str) -> Source:
    try:
        with path.open("rb") as file:
            return parse(shown, file.read(MOST_BYTES + 1))
    except OSError as error:
        raise PlanError(
            f"{shown} cannot be read: {error.strerror}. Check the path, or start a plan with `planlock init`."
        ) from None


def checked(source: Source, name: str, defaults: Defaults = CURRENT) -> Plan:
    """The plan in a file. `name` is the one that it has if it gives none."""
    if not isinstance(source.content, dict) or not source.content.keys() & Plan.model_fields.keys():
        raise PlanError(f"{source.file} is not a plan: a plan starts with `planlock: 1`. `planlock init` writes one.")
    plan = validate(replace(source, content=defaults.written_into(source.content)), defaults)
    return plan.model_copy(update={"name": plan.name or name})


def stored(content: dict[str, Any]) -> Plan:
    """A locked plan. It passed the rules of its day, and is not held to later ones."""
    try:
        return Plan.model_validate(_AS_HASHED.written_into(content))
    except ValidationError as error:
        key = ".".join(map(str, error.errors()[0]["loc"]))
        raise PlanError(f"A locked plan has {key}, which this planlock cannot read. Upgrade planlock.") from None


def stored_hypotheses(content: dict[str, Any]) -> dict[str, Hypothesis]:
    """Those of a recorded exploration."""
    hypotheses = _AS_HASHED.written_into({"hypotheses": content})["hypotheses"]
    return {name: Hypothesis.model_validate(keys) for name, keys in hypotheses.items()}


def validate(source: Source, defaults: Defaults = CURRENT) -> Plan:
    source = replace(source, content=with_inherited_keys(source.content))
    problems = list(source.problems)
    try:
        plan = rules.complete(Plan.model_validate(source.content), problems, defaults)
    except ValidationError as error:
        details = error.errors()
        newer = [detail for detail in details if detail["type"] == "format"]
        problems += [_problem(detail, source.content) for detail in newer or details if not _echo(detail, details)]
        if not newer:
            _check_the_rest(source.content, details, problems, defaults)
        raise source.error(problems) from None
    if problems:
        raise source.error(problems)
    return plan


def _echo(detail: ErrorDetails, details: list[ErrorDetails]) -> bool:
    """pydantic calls a list too short when its items are at fault."""
    depth = len(detail["loc"])
    return detail["type"] == "too_short" and any(
        len(d["loc"]) > depth and d["loc"][:depth] == detail["loc"] for d in details
    )


def _check_the_rest(
    content: dict[str, Any], details: list[ErrorDetails], problems: list[Problem], defaults: Defaults
) -> None:
    """Sets the faulty parts aside, so that the others are still held to the rules."""
    rest: dict[Any, Any] = copy.deepcopy(content)
    stand_ins: dict[Any, Any] = {"title": "-", "planlock": "1", "sample": {"n": "1"}}
    for detail in details:
        section, *inner = detail["loc"] or [None]
        if section in ("hypotheses", "families") and inner and isinstance(rest.get(section), dict):
            rest[section].pop(inner[0], None)
            rest[section] |= {inner[0]: {}} if section == "families" else {}
        elif section == "data" and rest.get("data") and len(inner) == 1 and detail["type"] == "extra_forbidden":
            rest["data"].pop(inner[0], None)
        else:
            rest[section] = stand_ins.get(section)
    try:
        rules.complete(Plan.model_validate(rest), problems, defaults, whole=False)
    except ValidationError:
        return


def _problem(detail: ErrorDetails, content: Any) -> Problem:
    location: Location = tuple(part for part in detail["loc"] if part != "[key]")
    location = _as_written(location, content)
    kind, context = detail["type"], detail.get("ctx", {})
    if kind == "extra_forbidden":
        message = f"There is no such key here. {suggestion(str(location[-1]), _keys(location, content))}"
        if " " in str(location[-1]):
            message += " If it is the rest of a sentence, quote this text: it holds a comma."
        return Problem(location, message)
    if kind == "missing" and "test" in location[:-1]:
        return Problem(location, f"This option is required. Write the test as {{name: NAME, {location[-1]}: VALUE}}.")
    if kind == "literal_error":
        choices = context["expected"].replace(" or ", ", ").replace("'", "").split(", ")
        return Problem(location, f"This is not one of the choices. {suggestion(str(detail['input']), choices)}")
    message = detail["msg"].removeprefix("Value error, ").replace("Input should", "This must").rstrip(".")
    return Problem(location, FIXES.get(kind) or (message if message.endswith("?") else f"{message}."))


def _as_written(location: Location, content: Any) -> Location:
    """Without the place in a list that the user did not write, as for a fallback of one step."""
    written: list[str | int] = []
    for part in location:
        if isinstance(part, int) and isinstance(content, dict):
            continue
        written.append(part)
        if isinstance(content, dict):
            content = content.get(part)
        elif isinstance(content, list) and isinstance(part, int) and part < len(content):
            content = content[part]
        else:
            content = None
    return tuple(written)


def _keys(location: Location, content: Any) -> list[str]:
    """The keys of the part of a plan that holds this one."""
    model: type[BaseModel] = Plan
    within_names = False
    for part in location[:-1]:
        if isinstance(content, list) and isinstance(part, int):
            content = content[part]
            continue
        content = content.get(part) if isinstance(content, dict) else None
        fields = {field.alias or key: field.annotation for key, field in model.model_fields.items()}
        if within_names or part not in fields:
            within_names = False
            continue
        model, within_names = _model_in(fields[str(part)]) or model, "dict[" in str(fields[str(part)])
        if model is Test and isinstance(content, dict):
            model = catalogue()[content["name"].strip()]
    return [field.alias or key for key, field in model.model_fields.items()]


def _model_in(annotation: Any) -> type[BaseModel] | None:
    if not typing.get_args(annotation) and isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_in, typing.get_args(annotation))), None)
