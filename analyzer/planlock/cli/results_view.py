"""How the results of a run or an exploration look on a terminal."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from rich.text import Text

from planlock.cli.output import clean
from planlock.cli.terminal import command, console, line, table, verdict
from planlock.core.results import Comparison, Counts, Results
from planlock.methods.registry import quantity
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
    if counts.searched:
        line(f"Trials of a search before the study, which are no comparisons: {counts.searched:,}.")


def _comparisons(name: str, rows: Sequence[Comparison]) -> None:
    common = [part for part in rows[0].parts if all(part in row.parts for row in rows)] if len(rows) > 1 else []
    first = next((row for row in rows if row.estimate), rows[0])
    ranked = len(rows) > MOST_ROWS and any(row.p for row in rows)
    shown = (sorted(rows, key=lambda row: row.p or 1.0) if ranked else rows)[:MOST_ROWS]
    mixed = len({row.estimate.name for row in rows if row.estimate}) > 1
    what = "" if mixed else _estimate_words(first)
    line(f"\n{name}: {', '.join([*common, first.method])}{what}", "bold")
    table(["", "estimate", "p", "adjusted", ""], (_row(row, common, mixed=mixed) for row in shown), numeric=(1, 2, 3))
    remarks: dict[str, list[str]] = {}
    for row in shown:
        if remark := _remark(row):
            remarks.setdefault(remark, []).append(row.title)
    for remark, titles in remarks.items():
        line(f"{'; '.join(titles) if len(titles) < 3 else f'{len(titles)} of these'}: {remark}.", "dim")
    if len(rows) > MOST_ROWS:
        which = f"{MOST_ROWS} of {len(rows):,} with the smallest p" if ranked else f"first {MOST_ROWS} of {len(rows):,}"
        line(f"These are the {which}. The report has them all.", "dim")


def _remark(row: Comparison) -> str | None:
    if row.verdict == "not_computed":
        return row.reason
    if row.undirected and row.verdict == "supported":
        return "no direction was planned, so read its sign from the estimate"
    if row.details.get("large_enough") is False:
        return "short of the smallest effect of interest"
    if zeros := row.details.get("zero_differences"):
        return f"the estimate is among the {row.n[0] - zeros:,} of {row.n[0]:,} differences that are not zero"
    if earlier := row.details.get("decided"):
        return f"the numbers are this look's, and the verdict stands from that at {earlier['units']:,} units"
    if row.p and row.details.get("p_nominal", 0) > row.p:
        return "the estimate is this look's, and the p comes from an earlier one"
    return None


def _estimate_words(comparison: Comparison) -> str:
    if not (estimate := comparison.estimate):
        return ""
    units = numbers.NumberFormat.of([estimate], comparison.binary).units
    words = f"{quantity(estimate.name).words} in {units}" if units else quantity(estimate.name).words
    return f"; {words} with {numbers.percent(estimate.level)} CI"


def _verdict(word: str, rows: Sequence[Comparison]) -> Text:
    """A difference whose sign was not planned is no support for a claim."""
    if word == "supported" and any(row.undirected and row.verdict == word for row in rows):
        return Text("differs")
    return verdict(word)


def _row(comparison: Comparison, common: Sequence[str], *, mixed: bool) -> list[str | Text]:
    """In a table of `mixed` quantities, each row names its own."""
    title, cell = ", ".join(part for part in comparison.parts if part not in common), ""
    if estimate := comparison.estimate:
        title += f" ({quantity(estimate.name).words})" if mixed else ""
        cell = numbers.NumberFormat.of([estimate], comparison.binary).cell(estimate)
    p_values = ["" if p is None else numbers.p_value(p) for p in (comparison.p, comparison.p_adjusted)]
    title += " (are they equal?)" if comparison.role == "subgroup" else ""
    return [title, cell, *p_values, _verdict(comparison.verdict, [comparison])]


def _heading(found: Results) -> str:
    plan = found.plan
    name = f"{plan.name} for {plan.value}" if plan.value else plan.name
    state = found.status.replace("deviations_", "with deviations, ").replace("_", " ")
    if found.exploratory:
        state = "exploratory, adjusted over the whole record"
    return f"{name}, version {plan.version} ({plan.hash[:12]}): {state}"


def _next_command(found: Results, plan: Path | None) -> str:
    target = [str(plan)] if plan else []
    if found.plan.value:
        target += ["--for", found.plan.value]
    if unexplained := [deviation.id for deviation in found.deviations if not deviation.reason]:
        return shlex.join(["planlock", "explain", *target, unexplained[0]]) + ' --reason "..."'
    return shlex.join(["planlock", "report", *target])


def results(found: Results, plan: Path | None = None, gate: bool = False, advise: bool = True) -> None:
    line(_heading(found), "bold")
    by_id: dict[str, list[Comparison]] = {}
    for comparison in found.comparisons:
        by_id.setdefault(comparison.hypothesis, []).append(comparison)
    for hypothesis in found.hypotheses:
        rows, tally = [row for row in by_id[hypothesis.id] if not row.subgroup], ""
        if len(rows) > 1 and rows[0].counted and hypothesis.verdict != "not_tested":
            tally = f" ({sum(row.verdict == 'supported' for row in rows):,} of {len(rows):,} comparisons)"
        console.print(Text.assemble(f"  {clean(hypothesis.id)}: ", _verdict(hypothesis.verdict, rows), tally))
    for conclusion in found.conclusions:
        line(f"Conclusion, {conclusion.id}: {conclusion.then}", "bold")
    for deviation in found.deviations:
        line(f"\nDeviation {deviation.id} ({deviation.timing.replace('_', ' ')})", "yellow")
        reason = deviation.reason or "not explained yet"
        line(f"Planned: {deviation.planned}\nActual: {deviation.actual}\nReason: {reason}", indent=2)
    for name, rows in by_id.items():
        if rows[0].verdict != "not_tested":
            _comparisons(name, [row for row in rows if not row.subgroup])
            if parts := [row for row in rows if row.subgroup]:
                _comparisons(f"{name} in subgroups", parts)
    line()
    on_record(found.counts)
    if gate:
        line(f"The gate is {'open' if found.gate_open else 'closed'}.", "bold")
    if advise and not found.exploratory:
        command("Next: ", _next_command(found, plan))
