"""How the results of a run or an exploration look on a terminal."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from rich.text import Text

from planlock.cli.output import clean
from planlock.cli.terminal import command, console, line, table, verdict
from planlock.core.quantities import quantity
from planlock.core.results import Comparison, Counts, Results
from planlock.report import numbers

MOST_ROWS = 12


def on_record(counts: Counts) -> None:
    parts = {
        "planned": counts.planned,
        "earlier": counts.earlier,
        "exploratory": counts.exploratory,
        "in other plans": counts.other_plans,
        "declared": counts.declared,
    }
    line(
        f"Comparisons on record: {counts.total:,} "
        f"({', '.join(f'{number:,} {name}' for name, number in parts.items() if number) or 'none'})."
    )


def _comparisons(name: str, rows: Sequence[Comparison]) -> None:
    common = [part for part in rows[0].parts if all(part in row.parts for row in rows)] if len(rows) > 1 else []
    first = next((row for row in rows if row.estimate), rows[0])
    ranked = len(rows) > MOST_ROWS and any(row.p for row in rows)
    shown = (sorted(rows, key=lambda row: row.p or 1.0) if ranked else rows)[:MOST_ROWS]
    mixed = len({row.estimate.name for row in rows if row.estimate}) > 1
    what = "" if mixed else _estimate_words(first)
    line(f"\n{name}: {', '.join([*common, first.method])}{what}", "bold")
    table(["", "estimate", "p", "adjusted", ""], (_row(row, common, mixed=mixed) for row in shown), numeric=(1, 2, 3))
    for row in shown:
        if row.verdict == "not_computed":
            line(f"{row.title}: {row.reason}.", "dim")
        elif row.details.get("large_enough") is False:
            line(f"{row.title}: short of the smallest effect of interest.", "dim")
    if len(rows) > MOST_ROWS:
        which = f"{MOST_ROWS} of {len(rows):,} with the smallest p" if ranked else f"first {MOST_ROWS} of {len(rows):,}"
        line(f"These are the {which}. The report has them all.", "dim")


def _estimate_words(comparison: Comparison) -> str:
    if not (estimate := comparison.estimate):
        return ""
    units = numbers.NumberFormat.of([estimate], comparison.binary).units
    words = f"{quantity(estimate.name).words} in {units}" if units else quantity(estimate.name).words
    return f"; {words} with {numbers.percent(estimate.level)} CI"


def _row(comparison: Comparison, common: Sequence[str], *, mixed: bool) -> list[str | Text]:
    """In a table of `mixed` quantities, each row names its own."""
    title, cell = ", ".join(part for part in comparison.parts if part not in common), ""
    if estimate := comparison.estimate:
        title += f" ({quantity(estimate.name).words})" if mixed else ""
        cell = numbers.NumberFormat.of([estimate], comparison.binary).cell(estimate)
    p_values = ["" if p is None else numbers.p_value(p) for p in (comparison.p, comparison.p_adjusted)]
    return [title, cell, *p_values, verdict(comparison.verdict)]


def results(found: Results, plan: Path | None = None, gate: bool = False, advise: bool = True) -> None:
    target = f" {shlex.quote(str(plan))}" * bool(plan) + f" --for {shlex.quote(found.plan.value or '')}" * bool(
        found.plan.value
    )
    name = found.plan.name + f" for {found.plan.value}" * bool(found.plan.value)
    state = (
        "exploratory, adjusted over the whole record"
        if found.exploratory
        else found.status.replace("deviations_", "with deviations, ").replace("_", " ")
    )
    line(f"{name}, version {found.plan.version} ({found.plan.hash[:12]}): {state}", "bold")
    by_id: dict[str, list[Comparison]] = {}
    for one in found.comparisons:
        by_id.setdefault(one.hypothesis, []).append(one)
    for judged in found.hypotheses:
        rows = by_id[judged.id]
        met = f" ({sum(one.verdict == 'supported' for one in rows):,} of {len(rows):,} comparisons)" * (
            len(rows) > 1 and rows[0].role == "test"
        )
        console.print(Text.assemble(f"  {clean(judged.id)}: ", verdict(judged.verdict), met))
    for deviation in found.deviations:
        line(f"\nDeviation {deviation.id} ({deviation.timing.replace('_', ' ')})", "yellow")
        line(
            f"Planned: {deviation.planned}\nActual: {deviation.actual}\nReason: "
            f"{deviation.reason or 'not explained yet'}",
            indent=2,
        )
    for name, rows in by_id.items():
        _comparisons(name, rows)
    line()
    on_record(found.counts)
    if gate:
        line(
            "The gate is open."
            if found.supported and found.status != "deviations_unexplained"
            else "The gate is closed.",
            "bold",
        )
    if advise and not found.exploratory:
        unexplained = [one.id for one in found.deviations if not one.reason]
        command(
            "Next: ",
            f'planlock explain{target} {unexplained[0]} --reason "..."' if unexplained else f"planlock report{target}",
        )
