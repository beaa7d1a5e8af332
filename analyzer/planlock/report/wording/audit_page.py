"""An audit as a document."""

from collections.abc import Sequence

from planlock.core.errors import counted, listing
from planlock.history.audit import Audit
from planlock.report import numbers
from planlock.report.document import Document, Trusted, Words, say


def audit_page(audit: Audit) -> Document:
    document, plans, findings = Document("audit", "Search history"), audit.plans, audit.findings
    document.paragraph(
        Trusted(
            f"This repository holds {counted(len(plans), 'plan')} and {counted(audit.total, 'distinct comparison')}."
        ),
        say(
            "If every null hypothesis were true, about {chance} of them would have *p* ≤ .05 by chance; {found} did.",
            chance=numbers.fixed(audit.expected_false_positives, 2),
            found=numbers.count(len(findings)),
        ),
        Trusted(
            f"Over all of them, {sum(one.survives_holm for one in findings):,} survive Holm's correction and "
            f"{sum(one.survives_bh for one in findings):,} Benjamini-Hochberg's." * bool(findings)
        ),
        f"Locked and never run: {listing(audit.never_run, 30)}." if audit.never_run else "",
        f"These records could not be read, so the counts may be too low: {listing(audit.unreadable)}."
        if audit.unreadable
        else "",
    )

    def table(caption: str, columns: Sequence[tuple[str, Sequence[Words]]], text: Sequence[int]) -> None:
        if columns[0][1]:
            document.blocks += document.table(
                Trusted(caption), [(say(header), cells) for header, cells in columns], text=text
            )[1]

    table(
        "Plans.",
        [
            ("Plan", [one.name for one in plans]),
            ("File", [one.path or "" if one.present else Trusted("deleted, or on another branch") for one in plans]),
            ("Versions", [numbers.count(one.versions) for one in plans]),
            ("Runs", [numbers.count(one.runs) for one in plans]),
            ("Total", [numbers.count(one.counts.total) for one in plans]),
            ("Elsewhere", [numbers.count(one.counts.elsewhere) for one in plans]),
        ],
        (0, 1),
    )
    table(
        "Findings, adjusted over every comparison in the repository.",
        [
            (
                "Finding",
                [
                    ", ".join(filter(None, [one.plan, one.source, one.hypothesis])) + f": {one.comparison}"
                    for one in findings
                ],
            ),
            ("*p*", [numbers.p_value(one.p) for one in findings]),
            ("Holm", [numbers.p_value(one.p_holm) for one in findings]),
            ("BH", [numbers.p_value(one.p_bh) for one in findings]),
            (
                "Survives",
                [Trusted("both" if one.survives_holm else "BH" if one.survives_bh else "neither") for one in findings],
            ),
        ],
        (0, 4),
    )
    table(
        "Timeline, in the order of the record.",
        [
            ("Time (UTC)", [Trusted(one.at[:16].replace("T", " ")) for one in audit.events]),
            ("Plan", [one.plan for one in audit.events]),
            ("Event", [Trusted(one.kind + " (not in the work tree)" * (not one.present)) for one in audit.events]),
            ("What", [one.summary for one in audit.events]),
        ],
        range(4),
    )
    return document
