"""`explain` and `declare`: what only the user can put on record."""

from collections.abc import Sequence
from pathlib import Path

from planlock.core.deviations import Deviation, Frozen
from planlock.core.errors import DataError, UsageError, listing
from planlock.core.notebook import Shown
from planlock.core.records import Declaration, Explanation, Run
from planlock.core.results import Counts, Status
from planlock.core.summaries import Search
from planlock.history import results
from planlock.history.counting import tally
from planlock.plan.data_schema import Column, Files, format_of
from planlock.study.repository import shown
from planlock.study.workspace import Workspace

P_HEADERS = "p", "p_value", "pvalue", "p.value", "p-value", "p value", "pval", "p_val"
MOST_DECLARED = 10**12


class Explained(Shown, Frozen):
    deviation: Deviation
    status: Status
    unexplained: tuple[str, ...]


class Declared(Shown, Frozen):
    declared: int
    counts: Counts
    search: Search | None = None


def explain(
    workspace: Workspace, id_start: str, reason: str, kind: str | None, impact: str | None, value: str | None
) -> Explained:
    if not reason.strip():
        raise UsageError("An explanation needs its reason. Say why this happened, with --reason.")
    with workspace.repository.writing() as ledger:
        run = workspace.latest_run(ledger.history, value)
        deviations = results.of_run(ledger.history, run).deviations
        matching = [deviation for deviation in deviations if id_start and deviation.id.startswith(id_start)]
        if len(matching) != 1:
            if deviations:
                choices = f"Name one of: {listing((deviation.id for deviation in matching or deviations), 30)}."
            else:
                choices = "The latest run has none."
            raise UsageError(f"'{id_start}' is not the id of {'just one' if matching else 'a'} deviation. {choices}")
        ledger.append(
            Explanation(
                plan=run.plan,
                value=run.value,
                deviation=matching[0].id,
                reason=reason.strip(),
                type=kind,
                impact=impact,
            )
        )
        after = results.of_run(ledger.history, run)
    [explained] = [deviation for deviation in after.deviations if deviation.id == matching[0].id]
    latest_runs = ledger.history.latest_runs(run.plan)
    unexplained = tuple(label for latest in latest_runs for label in results.unexplained(ledger.history, latest))
    return Explained(deviation=explained, status=after.status, unexplained=unexplained)


def declare(workspace: Workspace, comparisons: int | None, note: str, p_values: Sequence[float]) -> Declared:
    count = len(p_values) if comparisons is None else comparisons
    if not 0 < count <= MOST_DECLARED or count < len(p_values):
        least = f"at least the {len(p_values):,} that have p-values" if p_values else "at least 1"
        raise UsageError(
            f"Say how many comparisons were made, with --comparisons N: {least}, and at most {MOST_DECLARED:,}."
        )
    if not note.strip():
        raise UsageError("Say what these comparisons were, with --note.")
    if not all(0 <= p <= 1 for p in p_values):
        raise UsageError("A p-value lies between 0 and 1. Correct those that do not.")
    with workspace.repository.writing() as ledger:
        name = workspace.lock(ledger.history).plan
        ledger.append(Declaration(plan=name, comparisons=count, note=note.strip(), p_values=tuple(p_values)))
        latest = next(reversed(ledger.history.of(name, Run)), None)
        return Declared(declared=count, counts=tally(ledger.history, name, latest).counts)


def read_p_values(path: Path) -> list[float]:
    """The values in a table's column called p. A row with no p is a comparison all the same, and enters with 1."""
    from planlock.data import readers
    from planlock.data.load import Purpose, content_of, read
    from planlock.data.paths import Found
    from planlock.data.readers.raw import Request
    from planlock.plan.text import fold

    file = Found(path, shown(path), {})
    form = format_of(path.name) or "csv"
    raw = readers.read(form, content_of(file), Request(file.name, None))
    headers = raw.frame.columns if raw else []
    header = next((name for name in headers if fold(name) in P_HEADERS), None)
    if not header:
        raise DataError(f"{file.name} has no column of p-values. Give that column the header p.")
    files = Files(path=(path.name,), format=form, columns={header: Column(type="number", range=(0, 1))})
    return list(read(files, [file], Purpose()).frame[header].fill_null(1.0))
