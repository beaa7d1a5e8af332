"""How each answer looks on a terminal, at 80 columns.

Every command imports this module, `--help` and `--json` too. So each view imports what it draws with.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from planlock.cli.output import warn, write
from planlock.core.errors import counted, listing

if TYPE_CHECKING:
    from planlock.core.results import Results
    from planlock.history.audit import Audit
    from planlock.history.checks import Verification
    from planlock.planning.rehearsal import Characteristics
    from planlock.report.document import Table
    from planlock.study.check import Checked
    from planlock.study.collect import Collected
    from planlock.study.demo import Demonstrated
    from planlock.study.init import Started
    from planlock.study.lock import Locked
    from planlock.study.notes import Declared, Explained
    from planlock.study.overview import Overview
    from planlock.study.power import PlanPower, Power
    from planlock.study.report import Exported


def started(answer: "Started") -> None:
    import shlex

    from planlock.cli.terminal import command, line

    check = f"planlock check {shlex.quote(answer.plan)}"
    if answer.test:
        line(f"Wrote {listing(answer.files)}, with the test {answer.test}.")
        command("Next: edit it, then ", check)
    else:
        line(f"Wrote {listing(answer.files)}.")
        command("Next: read it, then ", check)


def checked(answer: "Checked") -> None:
    from planlock.cli.terminal import line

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


def locked(answer: "Locked") -> None:
    from planlock.cli.terminal import line

    state = "Locked" if answer.new else "Already locked:"
    version = f"version {answer.version}"
    if answer.new and answer.version > 1:
        version += f", {answer.timing.replace('_', ' ')}"
    line(f"{state} {answer.name}, {version}: {counted(answer.planned, 'comparison')}.", "bold")
    facts = [f"Hash: {answer.hash}", f"Tag:  {answer.tag}"]
    if answer.seeds:
        facts.append(f"Seeds: {listing(answer.seeds, 50)}")
    line("\n".join(facts))
    for witness in answer.witnesses:
        line(f"Witness, by {witness}")
    for warning in answer.warnings:
        line(f"Warning: {warning}", "yellow")


def collected(answer: "Collected") -> None:
    from planlock.cli.results_view import MOST_ROWS
    from planlock.cli.terminal import line

    line(
        f"Of {counted(answer.jobs, 'job')}: {answer.succeeded:,} succeeded, {answer.skipped:,} had a file already, "
        f"{len(answer.failed):,} failed.",
        "bold",
    )
    for failure in answer.failed[:MOST_ROWS]:
        line(f"{failure.path}: {failure.problem}. Log: {failure.log}", "red")
    if answer.failed:
        line("Collect again to retry them. Or run as it is: a missing seed is then a deviation.")


def results(answer: "Results", plan: Path | None = None, gate: bool = False) -> None:
    from planlock.cli import results_view

    results_view.results(answer, plan=plan, gate=gate)


def explained(answer: "Explained") -> None:
    from planlock.cli.terminal import line

    line(f"Recorded the reason for {answer.deviation.id}.")
    if answer.unexplained:
        line(f"Still unexplained: {listing(answer.unexplained)}.")
    else:
        line("Every deviation is explained. Render the report again.")


def declared(answer: "Declared") -> None:
    from planlock.cli.results_view import on_record
    from planlock.cli.terminal import line

    line(f"Declared {counted(answer.declared, 'comparison')}.")
    on_record(answer.counts)


def reported(answer: "Results", files: Sequence[Path]) -> None:
    from planlock.cli.terminal import command, line
    from planlock.study.workspace import shown

    figures = [file for file in files if file.parent.name == "figures"]
    line("Wrote a mock report, on made-up data:" if answer.simulated else "Wrote:", "bold")
    for file in files:
        if file not in figures:
            command("  ", shown(file))
    if figures:
        command("  ", f"{shown(figures[0].parent)}/ ({counted(len(figures), 'file')})")
    if unexplained := [deviation.id for deviation in answer.deviations if not deviation.reason]:
        line(f"It reports as unexplained: {listing(unexplained)}. `planlock explain` records why.", "yellow")


def exported(answer: "Exported") -> None:
    from planlock.cli.terminal import command

    if answer.file:
        command("Wrote ", f"{answer.file}.")
    else:
        write(answer.text.rstrip())
    if answer.open:
        warn(
            f"The plan leaves these headings open: {listing(answer.open, 30)}. `registration` in the plan "
            "can fill them."
        )


def _assumed(answer: "Power") -> str:
    if answer.proportions:
        return f"proportions {listing(f'{share:g}' for share in answer.proportions)}"
    if answer.ratios:
        return listing(f"the {name.replace('_', ' ')} {ratio:g}" for name, ratio in answer.ratios.items())
    return f"an effect of {answer.effect:.3g}"


def power(answer: "Power") -> None:
    from planlock.cli.terminal import command, line

    line(
        f"{answer.test}: n = {answer.n:,} (in each group, or pairs) gives {answer.power:.1%} power for "
        f"{_assumed(answer)}, at alpha = {answer.alpha:.3g}. By {answer.method}."
    )
    if answer.figure:
        command("Figure: ", answer.figure)


def plan_power(answer: "PlanPower") -> None:
    from planlock.cli.terminal import command, line, table

    rows = (
        [
            hypothesis.id or "",
            _assumed(hypothesis),
            f"{hypothesis.alpha:.3g}",
            f"{hypothesis.n:,}",
            f"{hypothesis.power:.1%}",
            f"{hypothesis.n_needed:,}",
            hypothesis.method,
        ]
        for hypothesis in answer.hypotheses
    )
    table(["", "expects", "alpha", "n", "power", f"n for {answer.target:.0%}", "by"], rows, numeric=(2, 3, 4, 5))
    line(
        "n is in each group, or pairs. Power is that of one comparison, at the alpha that its family leaves it.", "dim"
    )
    if answer.without_expect:
        line(f"No expect, and so no power: {listing(answer.without_expect)}.")
    command("Figure: ", answer.figure)


def characteristics(answer: "Characteristics") -> None:
    from planlock.cli.terminal import command, line, table

    def rate(share: float | None, error: float | None) -> str:
        return "" if share is None else f"{share:.1%} ± {100 * (error or 0):.1f}"

    world = (
        "every null is true, so these are false-positive rates"
        if answer.null
        else "effects are as expected, so these are powers"
    )
    studies = "study" if answer.repeats == 1 else "studies"
    line(f"{answer.repeats:,} simulated {studies} of {answer.units:,} units; {world}.\n", "bold")
    rarer = {
        "opposite": [hypothesis.opposite for hypothesis in answer.hypotheses],
        "not tested": [hypothesis.not_tested for hypothesis in answer.hypotheses],
    }
    shares = {name: column for name, column in rarer.items() if any(column)}
    shares["not computed"] = [hypothesis.not_computed for hypothesis in answer.hypotheses]
    table(
        ["hypothesis", "supported", *shares],
        (
            [hypothesis.id, rate(hypothesis.supported, hypothesis.supported_se), *(f"{share:.1%}" for share in others)]
            for hypothesis, *others in zip(answer.hypotheses, *shares.values(), strict=True)
        ),
        (1, 2, 3, 4),
    )
    for conclusion in answer.conclusions:
        line()
        table([conclusion.id, "concluded"], ([then, f"{share:.1%}"] for then, share in conclusion.rates.items()), (1,))
    line()
    peeked = any(family.any_peeking is not None for family in answer.families)
    peeking = "when peeking" if peeked else ""
    rows = (
        [
            family.name,
            rate(family.any_supported, family.any_supported_se),
            rate(family.any_unadjusted, family.any_unadjusted_se),
            rate(family.any_peeking, family.any_peeking_se),
        ]
        for family in answer.families
    )
    table(["family", "any finding", "without correction", peeking], rows, (1, 2, 3))
    line(
        "± is one Monte Carlo standard error, in percentage points. A hypothesis is supported when all of its "
        "comparisons are, unless its require says otherwise.",
        "dim",
    )
    if answer.figure:
        command("Figure: ", answer.figure)


def overview(answer: "Overview") -> None:
    from planlock.cli.terminal import command, line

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


def audited(answer: "Audit", markdown: bool) -> None:
    from planlock.cli.terminal import line
    from planlock.report import document
    from planlock.report.wording.audit_page import audit_page

    page = audit_page(answer)
    if markdown:
        from planlock.report.formats.files import whole_document

        write(whole_document(page, "md", {}).decode().rstrip())
        return
    for block in (*page.blocks, *page.appendix):
        if isinstance(block, document.Table):
            _audit_table(block)
        elif isinstance(block, document.Paragraph):
            line(document.plain(block.text))


def _audit_table(block: "Table") -> None:
    from planlock.cli.terminal import line, table
    from planlock.report.document import plain

    caption = plain(block.caption)
    rows = block.rows[-50:] if "Timeline" in caption else block.rows[:50]
    if len(rows) < len(block.rows):
        caption += f" {len(rows)} of {len(block.rows):,} rows; --format md has them all."
    line(f"\n{caption}", "bold")
    numeric = [index for index, is_numeric in enumerate(block.numeric) if is_numeric]
    table(list(map(plain, block.header)), (list(map(plain, row)) for row in rows), numeric)


def verified(answer: "Verification") -> None:
    from planlock.cli.terminal import line, table, verdict

    several = len({check.plan for check in answer.checks} - {""}) > 1
    rows = []
    for check in answer.checks:
        name = f"{check.plan} {check.check}" if several and check.plan else check.check
        rows.append((name, verdict(check.status), check.detail))
    table(["", "", ""], rows)
    outcomes = [check.status for check in answer.checks]
    if "failed" in outcomes:
        line(f"\nNot verified: {counted(outcomes.count('failed'), 'check')} failed.", "bold red")
    elif "unverifiable" in outcomes:
        line(
            f"\nNothing failed, but {counted(outcomes.count('unverifiable'), 'check')} could not be made.",
            "bold yellow",
        )
    elif any(check.check == "results" for check in answer.checks):
        line("\nVerified: every check passed.", "bold green")
    else:
        line("\nVerified: every check passed. The plan has not been run yet.", "bold green")
    if answer.unreported:
        line(f"No report was checked: there is none in {listing(answer.unreported)}.", "yellow")
    if answer.unexplained:
        line(f"Deviations that nobody has explained: {listing(answer.unexplained)}.", "yellow")


def demonstrated(answer: "Demonstrated") -> None:
    from planlock.cli import results_view
    from planlock.cli.terminal import command, line

    line()
    results_view.results(answer.results, advise=False)
    line()
    verified(answer.verification)
    command("Read the results section: ", answer.report)
