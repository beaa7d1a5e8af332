"""An audit as a document."""

from collections.abc import Sequence

from planlock.core.errors import counted, listing
from planlock.history.audit import Audit, AuditedFinding, AuditedPlan, Event
from planlock.report import numbers
from planlock.report.document import Document
from planlock.report.text import Trusted, Words, say


def _file(plan: AuditedPlan) -> Words:
    if not plan.present:
        return Trusted("deleted, or on another branch")
    return plan.path or ""


def _title(finding: AuditedFinding) -> str:
    origin = ", ".join(filter(None, [finding.plan, finding.source, finding.hypothesis]))
    return f"{origin}: {finding.comparison}"


def _survives(finding: AuditedFinding) -> Trusted:
    if finding.survives_holm:
        return Trusted("both")
    return Trusted("BH" if finding.survives_bh else "neither")


def _kind(event: Event) -> Trusted:
    return Trusted(event.kind if event.present else f"{event.kind} (not in the work tree)")


def _summary(audit: Audit) -> list[Words]:
    """The sentences of the opening paragraph."""
    plans = audit.plans
    findings = audit.findings
    sentences: list[Words] = [
        Trusted(
            f"This repository holds {counted(len(plans), 'plan')} and {counted(audit.total, 'distinct comparison')}."
        ),
        say(
            "If every null hypothesis were true, about {chance} of them would have *p* ≤ .05 by chance; {found} did.",
            chance=numbers.fixed(audit.expected_false_positives, 2),
            found=numbers.count(len(findings)),
        ),
    ]
    if findings:
        holm = sum(finding.survives_holm for finding in findings)
        bh = sum(finding.survives_bh for finding in findings)
        sentences.append(
            Trusted(f"Over all of them, {holm:,} survive Holm's correction and {bh:,} Benjamini-Hochberg's.")
        )
    if audit.never_run:
        sentences.append(f"Locked and never run: {listing(audit.never_run, 30)}.")
    if audit.unreadable:
        sentences.append(f"These records could not be read, so the counts may be too low: {listing(audit.unreadable)}.")
    return sentences


def audit_page(audit: Audit) -> Document:
    document = Document("audit", "Search history")
    plans = audit.plans
    findings = audit.findings
    document.paragraph(*_summary(audit))

    def table(caption: str, columns: Sequence[tuple[str, Sequence[Words]]], text: Sequence[int]) -> None:
        if columns[0][1]:
            headed = [(say(header), cells) for header, cells in columns]
            document.table(Trusted(caption), headed, text=text)
            document.paragraph()

    table(
        "Plans.",
        [
            ("Plan", [plan.name for plan in plans]),
            ("File", [_file(plan) for plan in plans]),
            ("Versions", [numbers.count(plan.versions) for plan in plans]),
            ("Runs", [numbers.count(plan.runs) for plan in plans]),
            ("Total", [numbers.count(plan.counts.total) for plan in plans]),
            ("Elsewhere", [numbers.count(plan.counts.elsewhere) for plan in plans]),
        ],
        (0, 1),
    )
    searched = [(plan.name, search, group) for plan in plans for search in plan.searches for group in search.groups]
    table(
        "Searches before a study. Their trials are no comparisons.",
        [
            ("Search", [f"{name}: {search.note}" for name, search, _ in searched]),
            ("System", [group.name for _, _, group in searched]),
            ("Trials", [numbers.count(group.trials) for _, _, group in searched]),
            ("Best", ["" if group.best is None else numbers.significant(group.best) for _, _, group in searched]),
        ],
        (0, 1),
    )
    table(
        "Findings, adjusted over every comparison in the repository.",
        [
            ("Finding", [_title(finding) for finding in findings]),
            ("*p*", [numbers.p_value(finding.p) for finding in findings]),
            ("Holm", [numbers.p_value(finding.p_holm) for finding in findings]),
            ("BH", [numbers.p_value(finding.p_bh) for finding in findings]),
            ("Survives", [_survives(finding) for finding in findings]),
        ],
        (0, 4),
    )
    table(
        "Timeline, in the order of the record.",
        [
            ("Time (UTC)", [Trusted(event.at[:16].replace("T", " ")) for event in audit.events]),
            ("Plan", [event.plan for event in audit.events]),
            ("Event", [_kind(event) for event in audit.events]),
            ("What", [event.summary for event in audit.events]),
        ],
        range(4),
    )
    return document
