"""How the results of a run or an exploration look on a terminal."""

import shlex
from collections.abc import Sequence
from pathlib import Path

from rich.text import Text

from planlock.cli.terminal import clean, command, console, line, table, verdict
from planlock.model.quantities import quantity
from planlock.model.results import Comparison, Counts, Results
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
    parts = [one.title.split(", ") for one in rows]
    common = [part for part in parts[0] if all(part in others for others in parts)] if len(rows) > 1 else []
    first = next((one for one in rows if one.estimate), rows[0])
    shown_rows = rows if len(rows) <= MOST_ROWS else sorted(rows, key=lambda one: one.p or 1.0)[:MOST_ROWS]
    scales = [numbers.Scale.of([one.estimate], one.binary) if one.estimate else None for one in shown_rows]
    what = ""
    mixed = len({one.estimate.name for one in rows if one.estimate}) > 1
    if first.estimate and not mixed:
        units = numbers.Scale.of([first.estimate], first.binary).units
        what = (
            f"; {quantity(first.estimate.name).words}{f' in {units}' * bool(units)} with "
            f"{numbers.percent(first.estimate.level)} CI"
        )
    line(f"\n{name}: {', '.join([*common, first.method])}{what}", "bold")
    table(
        ["", "estimate", "p", "adjusted", ""],
        (
            [
                ", ".join(part for part in one.title.split(", ") if part not in common)
                + (f" ({quantity(one.estimate.name).words})" if mixed and one.estimate else ""),
                scale.cell(one.estimate) if scale else "",
                *("" if p is None else numbers.p_value(p) for p in (one.p, one.p_adjusted)),
                verdict(one.verdict),
            ]
            for one, scale in zip(shown_rows, scales, strict=True)
        ),
        numeric=(1, 2, 3),
    )
    for one in shown_rows:
        if one.verdict == "not_computed" or (
            one.details.get("large_enough") is False and (one.p_adjusted or 1) <= 0.05
        ):
            line(
                f"{one.title}: "
                f"{one.reason if one.verdict == 'not_computed' else 'short of the smallest effect of interest'}.",
                "dim",
            )
    if len(rows) > MOST_ROWS:
        line(f"These are the {MOST_ROWS} of {len(rows):,} with the smallest p. The report has them all.", "dim")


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
