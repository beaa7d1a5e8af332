"""The `data` section of a plan: files, columns and the steps that prepare them."""

import codecs
import re
from pathlib import PurePosixPath
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

from planlock.core.fields import (
    LONGEST_RANGE,
    ColumnType,
    Names,
    RelativePath,
    Strict,
    Text,
    Texts,
    added,
    expand_range,
)

Format = Literal[
    "csv",
    "json",
    "jsonl",
    "parquet",
    "excel",
    "spss",
    "stata",
    "lines",
    "lm_eval",
    "inspect",
    "sqlite",
    "duckdb",
    "mlflow",
]
Better = Literal["higher", "lower"]
DATABASES = "sqlite", "duckdb"
EXTENSIONS: dict[str, Format] = {
    **dict.fromkeys([".csv", ".tsv", ".txt", ".tab"], "csv"),
    **dict.fromkeys([".jsonl", ".ndjson"], "jsonl"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], "excel"),
    **dict.fromkeys([".sav", ".zsav"], "spss"),
    **dict.fromkeys([".sqlite", ".sqlite3", ".db"], "sqlite"),
    **dict.fromkeys([".duckdb", ".ddb"], "duckdb"),
    ".json": "json",
    ".parquet": "parquet",
    ".dta": "stata",
    ".eval": "inspect",
}
PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
WILDCARDS = {"**/": r"(?:[^/]+/)*", "**": r".*", "*": r"[^/]*", "?": r"[^/]"}
PARTS = re.compile(r"(\{[^{}]+\}|\*\*/|\*\*|\*|\?)")
DECIMAL_MARKS = {"decimal_point": ".", "decimal_comma": ","}
BINARY_LEVELS = "1", "0"


def format_of(path: str) -> Format | None:
    name, packed = re.subn(r"\.(gz|zstd?)$", "", path.lower())
    return EXTENSIONS.get(PurePosixPath(name).suffix, "csv" if packed else None)


def _codec(name: str) -> str:
    try:
        "a".encode(name)
        return codecs.lookup(name).name
    except (LookupError, ValueError):
        raise ValueError("There is no such encoding. Write one such as shift_jis, gbk, cp1251 or mac_roman.") from None


Paths = Annotated[tuple[RelativePath, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)]


class Column(Strict):
    type: ColumnType = "category"
    levels: Names | None = None
    from_: Text | None = Field(default=None, alias="from")
    codes: dict[str, str] | None = None
    missing: Texts = ()
    range: tuple[float, float] | None = None
    format: Text | None = None
    label: Text | None = None
    units: Text | None = None
    better: Better | None = added(None)

    @classmethod
    def longhand(cls, given: Any) -> Any:
        if isinstance(given, list) or (isinstance(given, str) and ".." in given):
            return {"levels": given}
        return {"type": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.type == "category") != bool(self.levels):
            raise ValueError("Give either a type (id, text, number, binary, datetime) or the levels of a category.")
        if self.range and (self.type != "number" or self.range[0] >= self.range[1]):
            raise ValueError("A range is [lowest, highest], for a column of type number.")
        if self.format and self.type != "datetime" and not (self.type == "number" and self.format in DECIMAL_MARKS):
            raise ValueError(
                "format is a pattern such as '%d/%m/%Y' for a datetime; decimal_comma or decimal_point for a number."
            )
        return self

    @property
    def is_plain(self) -> bool:
        """Whether the file's words stand for themselves."""
        return not (self.codes or self.missing)

    @property
    def groups(self) -> tuple[str, ...]:
        """The levels that it divides rows into."""
        return BINARY_LEVELS if self.type == "binary" else self.levels or ()


def _expand_columns(given: Any) -> Any:
    if not isinstance(given, dict):
        return given
    columns: dict[str, Any] = {}
    for key, column in given.items():
        names = expand_range(key)
        sources = []
        if isinstance(column, dict) and isinstance(column.get("from"), str):
            sources = expand_range(column["from"])
        if sources and len(sources) != len(names):
            raise ValueError(f"{key} and its from must name the same number of columns.")
        for index, name in enumerate(names):
            if name in columns:
                raise ValueError(f"{name} is declared twice. Declare it once.")
            columns[name] = {**column, "from": sources[index]} if sources else column
        if len(columns) > LONGEST_RANGE:
            raise ValueError(f"The columns are past the limit of {LONGEST_RANGE:,}.")
    return columns


def _own_source_unset(columns: dict[str, Column]) -> dict[str, Column]:
    return {
        name: column.model_copy(update={"from_": None}) if column.from_ == name else column
        for name, column in sorted(columns.items())
    }


Columns = Annotated[dict[Text, Column], BeforeValidator(_expand_columns), AfterValidator(_own_source_unset)]


class Files(Strict):
    path: Annotated[Paths, Field(min_length=1)]
    format: Format | None = None
    sheet: Text | None = None
    encoding: Annotated[Text, AfterValidator(_codec)] | None = added(None)
    ignore: Texts = added(())
    rows: Text | None = added(None)
    table: Text | None = added(None)
    experiment: Text | None = added(None)
    columns: Annotated[Columns, Field(min_length=1)]

    @model_validator(mode="before")
    @classmethod
    def _format_by_extension(cls, given: Any) -> Any:
        paths = given.get("path") if isinstance(given, dict) and not given.get("format") else None
        formats = {format_of(str(path)) for path in (paths if isinstance(paths, list) else [paths])}
        return {**given, "format": formats.pop()} if paths and len(formats) == 1 else given

    @property
    def placeholders(self) -> list[str]:
        return list(dict.fromkeys(name for path in self.path for name in PLACEHOLDER.findall(path)))


class Join(Files):
    by: Annotated[Names, Field(min_length=1)]


class Derived(Strict):
    sql: Text
    levels: Names | None = None
    label: Text | None = None
    units: Text | None = None
    better: Better | None = added(None)

    @classmethod
    def longhand(cls, given: Any) -> Any:
        return {"sql": given} if isinstance(given, str) else given


class Scale(Strict):
    name: Text
    items: Annotated[Names, Field(min_length=1)]
    reverse: Names = ()
    min_items: Annotated[int, Field(ge=1)] | None = None
    label: Text | None = None
    units: Text | None = None
    better: Better | None = added(None)

    @model_validator(mode="after")
    def _all_items_by_default(self) -> Self:
        self.__dict__["min_items"] = self.min_items or len(self.items)
        return self


class Unpivot(Strict):
    columns: Annotated[Names, Field(min_length=1)]
    names_to: Text
    values_to: Text


class Aggregate(Strict):
    by: Annotated[Names, Field(min_length=1)]
    values: Annotated[dict[Text, Derived], Field(min_length=1)]


class Step(Strict):
    """One of six kinds."""

    exclude: Text | None = None
    derive: dict[Text, Derived] | None = None
    scale: Scale | None = None
    unpivot: Unpivot | None = None
    aggregate: Aggregate | None = None
    join: Join | None = None
    reason: Text | None = None

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if sum(bool(value) for key, value in self if key != "reason") != 1:
            raise ValueError(
                "A step is exactly one of exclude, derive, scale, unpivot, aggregate and join. Start each with a dash."
            )
        return self

    @property
    def kind(self) -> str:
        return next(key for key, value in self if value)

    @property
    def expressions(self) -> list[str]:
        values = self.aggregate.values if self.aggregate else self.derive or {}
        return [self.exclude] if self.exclude else [value.sql for value in values.values()]


Steps = Annotated[tuple[Step, ...], BeforeValidator(lambda given: [given] if isinstance(given, dict) else given)]


class Existing(Strict):
    """Why data exist before the lock: all of them, or only the files at `paths`."""

    reason: Text
    paths: Paths = ()

    @classmethod
    def longhand(cls, given: Any) -> Any:
        return {"reason": given} if isinstance(given, str) else given

    @model_serializer(mode="wrap")
    def _reason_alone(self, dump: SerializerFunctionWrapHandler) -> Any:
        return dump(self) if self.paths else self.reason


class Describe(Strict):
    """The baseline table."""

    columns: Annotated[Names, Field(min_length=1, max_length=200)]
    by: Text | None = None

    @classmethod
    def longhand(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else {"columns": given}


class Data(Files):
    repeat_for: Text | None = None
    unit: Names = ()
    prepare: Steps = ()
    missing: Literal["drop"] | None = None
    invalid: Literal["stop", "missing"] = "stop"
    collected_at: Text | None = None
    existing: Existing | None = None
    unit_label: Text | None = added(None)
    describe: Describe | None = added(None)

    @property
    def all_existed(self) -> bool:
        return bool(self.existing and not self.existing.paths)

    def may_predate(self, name: str) -> bool:
        """Whether `existing.paths` names this file, by its path from the plan, or a folder that holds it."""
        patterns = self.existing.paths if self.existing else ()
        places = (name, *map(str, PurePosixPath(name).parents[:-1]))
        return any(re.fullmatch(_as_regex(pattern), place) for pattern in patterns for place in places)


def _as_regex(pattern: str) -> str:
    """As in `path`, only ** reaches into folders."""
    pieces = PARTS.split(PLACEHOLDER.sub("*", pattern))
    return "".join(WILDCARDS.get(piece) or re.escape(piece) for piece in pieces)
