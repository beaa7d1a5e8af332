"""How each answer looks on a terminal, at 80 columns.

Every command imports this module, `--help` and `--json` too. So each view imports what it draws with.
"""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from planlock.cli.output import warn, write
from planlock.core.errors import counted, listing

if TYPE_CHECKING:
    from planlock.core.results import Results
    from planlock.history.audit import Audit
    from planlock.history.checks import PaperResult, Verification
    from planlock.report.document import Table
    from planlock.study.check import Checked
    from planlock.study.collect import Collected
    from planlock.study.demo import Demonstrated
    from planlock.study.init import Started
    from planlock.study.lock import Locked
    from planlock.study.notes import Declared, Explained
    from planlock.study.overview import Overview
    from planlock.study.report import Exported

MOST_LISTED = 40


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
    from planlock.cli.terminal import line, table

    if search := answer.search:
        line(f"Declared a search of {counted(search.trials, 'trial')}; {'less' if search.lower else 'more'} is better.")
        rows = (
            [group.name, f"{group.trials:,}", f"{group.scored:,}", _score(group.best), _score(group.median)]
            for group in search.groups
        )
        table([search.by or "", "trials", "scored", "best", "median"], rows, numeric=(1, 2, 3, 4))
    else:
        line(f"Declared {counted(answer.declared, 'comparison')}.")
    on_record(answer.counts)


def _score(value: float | None) -> str:
    return "" if value is None else f"{value:.4g}"


def reported(answer: "Results", files: Sequence[Path]) -> None:
    from planlock.cli.terminal import command, line
    from planlock.study.repository import shown

    folders = Counter(file.parent for file in files if file.parent.name in ("figures", "tables"))
    line("Wrote a mock report, on made-up data:" if answer.simulated else "Wrote:", "bold")
    for file in files:
        if file.parent not in folders:
            command("  ", shown(file))
    for folder, count in sorted(folders.items()):
        command("  ", f"{shown(folder)}/ ({counted(count, 'file')})")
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
    from planlock.report.text import plain
    from planlock.report.wording.audit_page import audit_page

    page = audit_page(answer)
    if markdown:
        from planlock.report.formats.documents import whole_document

        write(whole_document(page, "md", {}).decode().rstrip())
        return
    for block in page.blocks:
        if isinstance(block, document.Table):
            _audit_table(block)
        elif isinstance(block, document.Paragraph):
            line(plain(block.text))


def _audit_table(block: "Table") -> None:
    from planlock.cli.terminal import line, table
    from planlock.report.text import plain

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
    _paper(answer.paper)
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


def _paper(results: Sequence["PaperResult"]) -> None:
    from planlock.cli.terminal import command, line

    listed = sorted(
        (each for each in results if each.status != "matches"), key=lambda each: each.status == "unrecorded"
    )
    for result in listed[:MOST_LISTED]:
        place = f"{result.file}:{result.line}" if result.file else result.hypothesis
        whose = f" from {result.hypothesis}" if result.status == "differs" else ""
        line(f"\n{place}: {result.status}{whose}", "yellow" if result.status == "unrecorded" else "red")
        command("  ", result.text)
    if len(listed) > MOST_LISTED:
        line(f"\nThese are {MOST_LISTED} of {len(listed):,}; --json has them all.")


def demonstrated(answer: "Demonstrated") -> None:
    from planlock.cli import results_view
    from planlock.cli.terminal import command, line

    line()
    results_view.results(answer.results, advise=False)
    line()
    verified(answer.verification)
    command("Read the results section: ", answer.report)
