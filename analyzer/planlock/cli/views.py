"""How each answer looks on a terminal, at 80 columns."""

from __future__ import annotations

import shlex
from typing import TYPE_CHECKING

from planlock.cli.output import warn, write
from planlock.cli.results_view import MOST_ROWS, on_record, results
from planlock.cli.terminal import command, line, table, verdict
from planlock.core.errors import counted, listing
from planlock.report import document
from planlock.study.workspace import shown

if TYPE_CHECKING:
    from planlock.history.audit import Audit
    from planlock.history.checks import Verification
    from planlock.planning.rehearsal import Characteristics
    from planlock.study.check import Checked
    from planlock.study.collect import Collected
    from planlock.study.demo import Demonstrated
    from planlock.study.init import Started
    from planlock.study.lock import Locked
    from planlock.study.notes import Declared, Explained
    from planlock.study.overview import Overview
    from planlock.study.power import PlanPower, Power
    from planlock.study.report import Exported, Report


def started(answer: Started) -> None:
    line(f"Wrote {listing(answer.files)}" + f", with the test {answer.test}" * bool(answer.test) + ".")
    command(
        "Next: edit it, then " if answer.test else "Next: read it, then ", f"planlock check {shlex.quote(answer.plan)}"
    )


def checked(answer: Checked) -> None:
    line(f"{answer.name} is a valid plan of {counted(answer.planned, 'comparison')}.", "bold")
    line(f"Hash: {answer.hash}")
    if pilot := answer.data:
        line(f"The pilot data load: {counted(pilot.rows, 'row')} in {counted(pilot.files, 'file')}.")
        for name, code in pilot.suspect.items():
            line(
                f"{name} holds {code:g}, far from its other values. If it means no answer, add missing: [{code:g}].",
                "yellow",
            )
        if pilot.undeclared:
            line(f"Undeclared levels: {listing(pilot.undeclared)}.", "yellow")
    for warning in answer.warnings:
        line(f"Warning: {warning}", "yellow")


def locked(answer: Locked) -> None:
    timing = f", {answer.timing.replace('_', ' ')}" * (answer.version > 1 and answer.new)
    line(
        f"{'Locked' if answer.new else 'Already locked:'} {answer.name}, version {answer.version}{timing}: "
        f"{counted(answer.planned, 'comparison')}.",
        "bold",
    )
    line(f"Hash: {answer.hash}\nTag:  {answer.tag}" + f"\nSeeds: {listing(answer.seeds, 50)}" * bool(answer.seeds))
    for witness in answer.witnesses:
        line(f"Witness, by {witness}")
    for warning in answer.warnings:
        line(f"Warning: {warning}", "yellow")


def collected(answer: Collected) -> None:
    line(
        f"Of {counted(answer.jobs, 'job')}: {answer.succeeded:,} succeeded, {answer.skipped:,} had a file already, "
        f"{len(answer.failed):,} failed.",
        "bold",
    )
    for failure in answer.failed[:MOST_ROWS]:
        line(f"{failure.path}: {failure.problem}. Log: {failure.log}", "red")
    if answer.failed:
        line("Collect again to retry them. Or run as it is: a missing seed is then a deviation.")


def explained(answer: Explained) -> None:
    line(f"Recorded the reason for {answer.deviation.id}.")
    line(
        f"Still unexplained: {listing(answer.unexplained)}."
        if answer.unexplained
        else "Every deviation is explained. Render the report again."
    )


def declared(answer: Declared) -> None:
    line(f"Declared {counted(answer.declared, 'comparison')}.")
    on_record(answer.counts)


def reported(answer: Report) -> None:
    figures = [file for file in answer.files if file.parent.name == "figures"]
    line("Wrote a mock report, on made-up data:" if answer.results.simulated else "Wrote:", "bold")
    for file in (file for file in answer.files if file not in figures):
        command("  ", shown(file))
    if figures:
        command("  ", f"{shown(figures[0].parent)}/ ({counted(len(figures), 'file')})")
    if unexplained := [one.id for one in answer.results.deviations if not one.reason]:
        line(f"It reports as unexplained: {listing(unexplained)}. `planlock explain` records why.", "yellow")


def exported(answer: Exported) -> None:
    if answer.file:
        command("Wrote ", f"{answer.file}.")
    else:
        write(answer.text.rstrip())
    if answer.open:
        warn(
            f"The plan leaves these headings open: {listing(answer.open, 30)}. `registration` in the plan "
            "can fill them."
        )


def _assumed(answer: Power) -> str:
    return (
        f"proportions {listing(f'{one:g}' for one in answer.proportions)}"
        if answer.proportions
        else f"an effect of {answer.effect:.3g}"
    )


def power(answer: Power) -> None:
    line(
        f"{answer.test}: n = {answer.n:,} (in each group, or pairs) gives {answer.power:.1%} power for "
        f"{_assumed(answer)}, at alpha = {answer.alpha:.3g}. By {answer.method}."
    )
    if answer.figure:
        command("Figure: ", answer.figure)


def plan_power(answer: PlanPower) -> None:
    rows = (
        [
            one.id or "",
            _assumed(one),
            f"{one.alpha:.3g}",
            f"{one.n:,}",
            f"{one.power:.1%}",
            f"{one.n_needed:,}",
            one.method,
        ]
        for one in answer.hypotheses
    )
    table(["", "expects", "alpha", "n", "power", f"n for {answer.target:.0%}", "by"], rows, numeric=(2, 3, 4, 5))
    line(
        "n is in each group, or pairs. Power is that of one comparison, at the alpha that its family leaves it.", "dim"
    )
    if answer.without_expect:
        line(f"No expect, and so no power: {listing(answer.without_expect)}.")
    command("Figure: ", answer.figure)


def characteristics(answer: Characteristics) -> None:
    def rate(share: float | None, error: float | None) -> str:
        return "" if share is None else f"{share:.1%} ± {100 * (error or 0):.1f}"

    world = (
        "every null is true, so these are false-positive rates"
        if answer.null
        else "effects are as expected, so these are powers"
    )
    studies = "study" if answer.repeats == 1 else "studies"
    line(f"{answer.repeats:,} simulated {studies} of {answer.units:,} units; {world}.\n", "bold")
    table(
        ["hypothesis", "supported", "not computed"],
        ([one.id, rate(one.supported, one.supported_se), f"{one.not_computed:.1%}"] for one in answer.hypotheses),
        (1, 2),
    )
    line()
    peeking = "when peeking" * any(one.any_peeking is not None for one in answer.families)
    rows = (
        [
            f.name,
            rate(f.any_supported, f.any_supported_se),
            rate(f.any_unadjusted, f.any_unadjusted_se),
            rate(f.any_peeking, f.any_peeking_se),
        ]
        for f in answer.families
    )
    table(["family", "any finding", "without correction", peeking], rows, (1, 2, 3))
    line(
        "± is one Monte Carlo standard error, in percentage points. A hypothesis is supported when all of its "
        "comparisons are, unless it has require: any.",
        "dim",
    )
    if answer.figure:
        command("Figure: ", answer.figure)


def overview(answer: Overview) -> None:
    for plan in answer.plans:
        line(f"{plan.path}: {plan.state}", "bold")
        if plan.version:
            line(
                f"Version {plan.version} ({(plan.hash or '')[:12]}), {counted(plan.runs, 'run')}, "
                f"{counted(plan.counts.total, 'comparison')} on record.",
                indent=2,
            )
        command("  Next: ", plan.next)
    if not answer.plans:
        command("There is no plan here. Start one with ", answer.next)


def audited(answer: Audit, markdown: bool) -> None:
    from planlock.report.wording.audit_page import audit_page

    page = audit_page(answer)
    if markdown:
        from planlock.report.formats.files import whole_document

        write(whole_document(page, "md", {}).decode().rstrip())
        return
    for block in (*page.blocks, *page.appendix):
        if isinstance(block, document.Table):
            rows = block.rows[-50:] if "Timeline" in document.plain(block.caption) else block.rows[:50]
            cut = f" {len(rows)} of {len(block.rows):,} rows; --format md has them all." * (len(rows) < len(block.rows))
            line(f"\n{document.plain(block.caption)}{cut}", "bold")
            table(
                list(map(document.plain, block.header)),
                (list(map(document.plain, row)) for row in rows),
                [i for i, on in enumerate(block.numeric) if on],
            )
        elif isinstance(block, document.Paragraph):
            line(document.plain(block.text))


def verified(answer: Verification) -> None:
    several = len({check.plan for check in answer.checks} - {""}) > 1
    table(
        ["", "", ""],
        (
            [f"{check.plan} " * (several and bool(check.plan)) + check.check, verdict(check.status), check.detail]
            for check in answer.checks
        ),
    )
    outcomes = [check.status for check in answer.checks]
    if "failed" in outcomes:
        line(f"\nNot verified: {counted(outcomes.count('failed'), 'check')} failed.", "bold red")
    elif "unverifiable" in outcomes:
        line(
            f"\nNothing failed, but {counted(outcomes.count('unverifiable'), 'check')} could not be made.",
            "bold yellow",
        )
    else:
        line(
            "\nVerified: every check passed."
            + " The plan has not been run yet." * all(check.check != "results" for check in answer.checks),
            "bold green",
        )
    if answer.unreported:
        line(f"No report was checked: there is none in {listing(answer.unreported)}.", "yellow")
    if answer.unexplained:
        line(f"Deviations that nobody has explained: {listing(answer.unexplained)}.", "yellow")


def demonstrated(answer: Demonstrated) -> None:
    line()
    results(answer.results, advise=False)
    line()
    verified(answer.verification)
    command("Read the results section: ", answer.report)
