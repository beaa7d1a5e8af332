"""The building blocks of everything that a user writes in a plan."""

import re
from collections import Counter
from pathlib import PurePosixPath, PureWindowsPath
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

LONGEST_RANGE = 100_000
HASHED = "hashed"  # the context in which a plan is dumped for its hash
RANGE = re.compile(r"(?P<stem>.*?)(?P<first>\d+)(?P<tail>\D*?)\.\.(?P=stem)(?P<last>\d+)(?P=tail)")

ColumnType = Literal["id", "text", "number", "binary", "datetime", "category"]
Types = tuple[ColumnType, ...]
NUMERIC: Types = ("number", "binary")
BINARY: Types = ("binary",)
DISCRETE: Types = ("category", "binary")
LABELS: Types = ("category", "binary", "id", "text", "number")
ANY_TYPE: Types = (*LABELS, "datetime")

Alternative = Literal["two_sided", "greater", "less", "equivalent"]
Direction = Literal["greater", "less", "either"]
Role = Literal["test", "estimate", "check", "sensitivity"]


class Strict(BaseModel):
    """A part of a plan: frozen, and closed to keys that it does not know."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
        serialize_by_alias=True,
        str_strip_whitespace=True,
    )

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, given: Any) -> Any:
        given = cls.longhand(given)
        if not isinstance(given, dict):
            return given
        unset = {field.alias or key for key, field in cls.model_fields.items() if field.default is None}
        return {
            key: value
            for key, value in given.items()
            if value is not None and not (key in unset and value in ("null", "~"))
        }

    @classmethod
    def longhand(cls, given: Any) -> Any:
        """Turn the short forms of this part into its mapping."""
        return given


def added(default: Any, *, neutral: Any = ...) -> Any:
    """A key that came after the first release. It stays out of the hashed form while it changes nothing.

    `neutral` is the value that changes nothing, where that is not the default.
    """
    unchanged = default if neutral is ... else neutral
    return Field(default=default, exclude_if=lambda value: value == unchanged)


def expand_range(name: str) -> list[str]:
    """`Q1..Q3` as its three names; any other name as itself."""
    match = RANGE.fullmatch(name.strip()) if ".." in name and len(name) < 200 else None
    if not match:
        return [name]
    first, last = int(match["first"]), int(match["last"])
    if first > last:
        raise ValueError(f"The range {name} runs backwards. Put its smaller end first.")
    if last - first >= LONGEST_RANGE:
        raise ValueError(f"The range {name} is past the limit of {LONGEST_RANGE:,} names.")
    width = len(match["first"]) if match["first"].startswith("0") else 0
    return [f"{match['stem']}{number:0{width}}{match['tail']}" for number in range(first, last + 1)]


def as_list(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


def expand_ranges(given: Any) -> list[Any]:
    names: list[Any] = []
    for item in as_list(given):
        names += expand_range(item) if isinstance(item, str) else [item]
        if len(names) > LONGEST_RANGE:
            raise ValueError(f"The list is past the limit of {LONGEST_RANGE:,} names.")
    return names


def distinct(items: tuple[Any, ...]) -> tuple[Any, ...]:
    if len(set(items)) < len(items):
        raise ValueError(f"{Counter(items).most_common(1)[0][0]!r} is listed twice. List it once.")
    return items


def relative(path: str) -> str:
    if PureWindowsPath(path).anchor or path.startswith("~/"):
        raise ValueError("Give the path relative to the plan, so that it holds in a clone.")
    return str(PurePosixPath(path.replace("\\", "/")))


def _inside(path: str) -> str:
    if ".." in PurePosixPath(path).parts:
        raise ValueError("A test's code lies in the plan's folder, or below it.")
    return path


Text = Annotated[str, Field(min_length=1)]
Names = Annotated[tuple[Text, ...], BeforeValidator(expand_ranges), AfterValidator(distinct)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(as_list)]
RelativePath = Annotated[Text, AfterValidator(relative)]
CodeFiles = Annotated[tuple[Annotated[RelativePath, AfterValidator(_inside)], ...], BeforeValidator(as_list)]
Positive = Annotated[float, Field(gt=0)]
Probability = Annotated[float, Field(gt=0, lt=1)]
Count = Annotated[int, Field(ge=0, lt=2**53)]
Size = Annotated[Count, Field(ge=1)]
