"""The columns that each step of `prepare` leaves, worked out without data."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

from planlock.core.errors import suggestion
from planlock.core.fields import ColumnType
from planlock.plan.data_schema import DATABASES, Column, Derived, Files, Join, Scale, Step, Unpivot, format_of
from planlock.plan.source import Location, Problem

Catalog = Mapping[str, Column]
DESCRIBING = "label", "units", "better"


class Misfit(Exception):
    """A part of a plan that does not fit the rest."""

    def __init__(self, key: str, message: str) -> None:
        self.key = key
        self.message = message

    def at(self, location: Location) -> Problem:
        parts = filter(None, self.key.split("."))
        return Problem((*location, *(int(part) if part.isdecimal() else part for part in parts)), self.message)


def require_columns(key: str, names: Iterable[str], columns: Catalog, types: Sequence[ColumnType] = ()) -> None:
    for name in names:
        if name not in columns:
            raise Misfit(key, f"There is no column '{name}' here. {suggestion(name, columns)}")
        if types and columns[name].type not in types:
            wanted = " or ".join(types).replace("category", "a list of levels")
            raise Misfit(
                key, f"{name} is of type {columns[name].type}. Declare it as {wanted}, or name another column."
            )


def check_files(files: Files, given: str | None = None) -> None:
    """Raises Misfit where the keys that describe the files disagree. `given` is a placeholder that needs no column."""
    require_columns("path", (name for name in files.placeholders if name != given), files.columns)
    if not files.format and not all(format_of(path) or path.endswith("*") for path in files.path):
        raise Misfit(
            "path", "The extension does not tell the format. Add format: csv, lines, lm_eval, inspect or another."
        )
    if files.sheet and files.format not in (None, "excel"):
        raise Misfit("sheet", "Only a workbook has sheets. Remove it.")
    if files.encoding and files.format in ("parquet", "excel", "mlflow", *DATABASES):
        raise Misfit("encoding", f"A file in {files.format} format names its own encoding. Remove it.")
    _check_store(files)
    for name, column in files.columns.items():
        for value in (column.codes or {}).values():
            if column.levels and value not in column.levels:
                raise Misfit(f"columns.{name}.codes", f"'{value}' is not a level. {suggestion(value, column.levels)}")


def _check_store(files: Files) -> None:
    if files.experiment and files.format != "mlflow":
        raise Misfit("experiment", "Only MLflow has experiments. Add format: mlflow, or remove it.")
    if files.format == "mlflow" and not files.experiment:
        raise Misfit("format", "Name the experiment whose runs are the data, with experiment: NAME.")
    if files.table and files.format not in DATABASES:
        raise Misfit("table", "Only a database has tables. Add format: sqlite or duckdb, or remove it.")
    if files.format in DATABASES and not files.table:
        raise Misfit("path", "Name the table or view to read, with table: NAME. For a tracker, add format: mlflow.")


def _typed(key: str, sql: str, columns: Catalog, new: Collection[str] = (), *, aggregated: bool = False) -> ColumnType:
    """The type that the expression gives. `new` are the columns that the same step makes."""
    # A plan without expressions is checked without polars and sqlglot.
    from planlock.plan.expressions import result_type
    from planlock.plan.expressions.syntax import ExpressionError, UnknownColumnError

    try:
        return result_type(sql, columns, aggregated=aggregated)
    except ExpressionError as error:
        if isinstance(error, UnknownColumnError) and error.name in new:
            raise Misfit(key, f"{error.name} is made in this same step. Use it in a further step.") from None
        raise Misfit(key, str(error)) from None


def check_condition(key: str, sql: str, columns: Catalog) -> None:
    if _typed(key, sql, columns) != "binary" and not (sql in columns and columns[sql].type == "binary"):
        raise Misfit(key, "This is not a condition. Compare it with something, as in rt < 200.")


def _derived(
    key: str, values: Mapping[str, Derived], columns: Catalog, *, aggregated: bool = False
) -> dict[str, Column]:
    new = {}
    for name, derived in sorted(values.items()):
        kind = _typed(f"{key}.{name}", derived.sql, columns, values, aggregated=aggregated)
        if derived.levels and kind != "text":
            raise Misfit(f"{key}.{name}", "Levels are text. Quote the values that the expression gives.")
        plain = columns[derived.sql] if derived.sql in columns else Column(type=kind)
        typical = re.fullmatch(r"(?i:avg|median)\((\w+)\)", derived.sql)  # is still the same measure
        source = columns.get(typical[1] if typical else derived.sql, plain)
        described = {key: getattr(derived, key) or getattr(source, key) for key in DESCRIBING}
        new[name] = (Column(levels=derived.levels) if derived.levels else plain).model_copy(update=described)
    return new


def _scaled(scale: Scale, columns: Catalog) -> Column:
    require_columns("scale.items", scale.items, columns, ("number", "binary"))
    for item in scale.reverse:
        if item not in scale.items:
            raise Misfit("scale.reverse", f"{item} is not one of the items. {suggestion(item, scale.items)}")
        if columns[item].type == "number" and not columns[item].range:
            raise Misfit(
                "scale.reverse", f"Reversing {item} needs its range. Declare it with range: [lowest, highest]."
            )
    if (scale.min_items or 0) > len(scale.items):
        raise Misfit("scale.min_items", f"There are only {len(scale.items)} items.")
    return Column(type="number", label=scale.label, units=scale.units, better=scale.better)


def _unpivoted(unpivot: Unpivot, columns: Catalog) -> dict[str, Column]:
    require_columns("unpivot.columns", unpivot.columns, columns)
    stacked = [columns[name] for name in unpivot.columns]
    if len({(column.type, column.levels) for column in stacked}) > 1:
        raise Misfit("unpivot.columns", "These columns become one, so they need the same type and levels.")
    names = set(unpivot.columns)
    kept = {name: column for name, column in columns.items() if name not in names}
    if unpivot.names_to in kept or unpivot.values_to in (*kept, unpivot.names_to):
        raise Misfit("unpivot", "names_to and values_to must be two new columns.")
    differing = {key: None for key in (*DESCRIBING, "range") if len({getattr(column, key) for column in stacked}) > 1}
    values = stacked[0].model_copy(update=differing)
    return kept | {unpivot.names_to: Column(levels=unpivot.columns), unpivot.values_to: values}


def _joined(join: Join, columns: Catalog) -> dict[str, Column]:
    try:
        check_files(join)
    except Misfit as misfit:
        raise Misfit(f"join.{misfit.key}", misfit.message) from None
    require_columns("join.by", join.by, columns)
    require_columns("join.by", join.by, join.columns)
    for name in join.by:
        if len({table[name].type in ("number", "binary") for table in (columns, join.columns)}) > 1:
            raise Misfit(
                "join.by", f"{name} holds numbers in one table and labels in the other. Declare it alike in both."
            )
    added = {name: column for name, column in join.columns.items() if name not in join.by}
    if taken := sorted(added.keys() & columns.keys()):
        raise Misfit("join.columns", f"{taken[0]} is a column already. Give it another name, with from: {taken[0]}.")
    return added


def columns_after(step: Step, columns: Catalog) -> Catalog:
    if step.exclude:
        check_condition("exclude", step.exclude, columns)
    elif step.derive:
        return {**columns, **_derived("derive", step.derive, columns)}
    elif step.scale:
        return {**columns, step.scale.name: _scaled(step.scale, columns)}
    elif step.unpivot:
        return _unpivoted(step.unpivot, columns)
    elif step.join:
        return {**columns, **_joined(step.join, columns)}
    elif step.aggregate:
        require_columns("aggregate.by", step.aggregate.by, columns)
        if set(step.aggregate.by) & step.aggregate.values.keys():
            raise Misfit("aggregate.values", "A value cannot have the name of a column in by.")
        values = _derived("aggregate.values", step.aggregate.values, columns, aggregated=True)
        return {name: columns[name] for name in step.aggregate.by} | values
    return columns


def columns_after_all(steps: Sequence[Step], columns: Catalog) -> Catalog:
    """The columns that these steps leave, in a plan that was checked."""
    for step in steps:
        columns = columns_after(step, columns)
    return columns


def check_steps(steps: Sequence[Step], columns: Catalog, location: Location, problems: list[Problem]) -> Catalog | None:
    """The columns that the steps leave, or None where a faulty step leaves them unknown. Adds to `problems`."""
    for index, step in enumerate(steps):
        try:
            columns = columns_after(step, columns)
        except Misfit as misfit:
            problems.append(misfit.at((*location, "prepare", index)))
            if not step.exclude:
                return None
    return columns
