"""`check`: validates a plan, and tries a pilot file without showing any outcome."""

from pathlib import Path

from planlock.core.deviations import Frozen
from planlock.core.errors import NoDataError
from planlock.core.notebook import Shown
from planlock.execution import code
from planlock.plan import comparisons
from planlock.plan.schema import Plan
from planlock.planning.cautions import cautions
from planlock.study.repository import shown
from planlock.study.workspace import Workspace


class PilotCheck(Frozen):
    """What `check` says of pilot data. It has no count that the values decide: that would be a look."""

    files: int
    rows: int
    suspect: dict[str, float] = {}  # by column: a value that looks like an undeclared code for no answer
    undeclared: tuple[str, ...] = ()  # as column = level


class Checked(Shown, Frozen):
    name: str
    hash: str
    planned: int
    families: dict[str, int]
    warnings: tuple[str, ...]
    data: PilotCheck | None = None


def check(workspace: Workspace, data: Path | None) -> Checked:
    plan = workspace.plan()
    code.require_listed_imports(plan, workspace.folder)
    sizes = comparisons.family_sizes(plan)
    absent = [
        f"{file} is not there yet. `lock` needs it."
        for file in plan.code_files()
        if not (workspace.folder / file).is_file()
    ]
    return Checked(
        name=plan.name or "",
        hash=plan.hash(),
        planned=comparisons.counted(plan),
        families=dict(sizes),
        warnings=(*cautions(plan), *absent),
        data=_pilot(plan, data) if data else None,
    )


def _pilot(plan: Plan, path: Path) -> PilotCheck:
    from planlock.data.draft import likely_missing_code
    from planlock.data.load import Purpose, found_at, read
    from planlock.data.prepare import undeclared_levels
    from planlock.plan.data_schema import format_of

    # A pilot lies elsewhere, so the columns that a file's name would fill are left out.
    columns = {name: column for name, column in plan.data.columns.items() if name not in plan.data.placeholders}
    by_extension = plan.data.format == format_of(plan.data.path[0])
    form = plan.data.format
    if by_extension:
        form = format_of(path.name) or form
    data_files = found_at(path, shown(path), form, plan.data.experiment)
    if not data_files:
        raise NoDataError(
            f"There are no data at {shown(path)}. Name a pilot file or folder, or an empty template with the header."
        )
    table = read(plan.data.model_copy(update={"columns": columns, "format": form}), data_files, Purpose.of(plan)).frame
    strays = undeclared_levels(table)
    numbers = [column for column in table if column.dtype.is_float()]
    codes = {column.name: likely_missing_code(column) for column in numbers}
    return PilotCheck(
        files=len(data_files),
        rows=table.height,
        suspect={name: code for name, code in codes.items() if code},
        undeclared=() if strays is None else tuple(strays.drop_nulls().unique().sort().head(20)),
    )
