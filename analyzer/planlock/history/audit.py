"""The search history of a whole repository."""

from collections.abc import Collection as Names

import numpy as np

from planlock.core.deviations import Frozen
from planlock.core.errors import counted
from planlock.core.notebook import Shown
from planlock.core.records import (
    Collection,
    Declaration,
    Explanation,
    Exploration,
    Lock,
    Look,
    Record,
    Restoration,
    Run,
    Sweep,
    Witness,
)
from planlock.core.results import Counts, passes
from planlock.core.summaries import Search
from planlock.history.chain import History, position
from planlock.history.counting import tally, tests_of, unseen
from planlock.stats.corrections import benjamini_hochberg, holm

ALPHA = 0.05


class AuditedPlan(Frozen):
    name: str
    path: str | None
    versions: int
    runs: int
    present: bool
    counts: Counts
    searches: tuple[Search, ...] = ()


class Event(Frozen):
    at: str
    plan: str
    kind: str
    summary: str
    hash: str
    present: bool  # in the work tree


class AuditedFinding(Frozen):
    plan: str
    source: str
    hypothesis: str
    comparison: str
    p: float
    p_holm: float
    p_bh: float
    survives_holm: bool
    survives_bh: bool


class Audit(Shown, Frozen):
    plans: tuple[AuditedPlan, ...]
    events: tuple[Event, ...]
    findings: tuple[AuditedFinding, ...]  # every comparison whose own p is at most alpha
    never_run: tuple[str, ...]
    total: int
    alpha: float = ALPHA
    expected_false_positives: float
    unreadable: tuple[str, ...]


def _version(look: Look) -> str:
    return f"version {look.version} for {look.value}" if look.value else f"version {look.version}"


def _summary(record: Record) -> str:
    match record:
        case Lock():
            version = f"version {record.version}, {record.plan_hash[:12]}"
            return f"{version}: {record.reason}" if record.reason else version
        case Run() | Exploration():
            tests = [
                comparison
                for comparison in record.analysis.comparisons
                if comparison.counted and comparison.verdict != "not_tested"
            ]
            low = sum(test.p is not None and passes(test.p, ALPHA) for test in tests)
            data = f"data {record.data.values[:8]}" if record.data else "a data frame"
            return f"{_version(record)} on {data}: {counted(len(tests), 'comparison')}, {low:,} with p <= .05"
        case Declaration():
            return f"{counted(record.comparisons, 'comparison')}: {record.note}"
        case Sweep():
            return f"{counted(record.search.trials, 'trial')} in {record.source}: {record.search.note}"
        case Explanation():
            return f"{record.deviation}: {record.reason}"
        case Collection():
            succeeded = sum(bool(attempt.output) for attempt in record.finished)
            return f"{len(record.started)} started, {succeeded} of {len(record.finished)} succeeded"
        case Witness():
            return f"{record.method}: {record.where}"
        case Restoration():
            return f"{counted(len(record.removed), 'deleted record')} brought back"
    return ""


def audit(history: History, plans_present: Names[str], in_tree: Names[str]) -> Audit:
    records = sorted(history.by_hash.values(), key=position)
    plans = []
    for name in sorted(history.by_plan):
        locks = history.locks(name)
        runs = history.of(name, Run)
        counts = tally(history, name, runs[-1] if runs else None).counts
        path = locks[-1].path if locks else None
        plans.append(
            AuditedPlan(
                name=name,
                path=path,
                versions=len(locks),
                runs=len(runs),
                present=name in plans_present,
                counts=counts,
                searches=tuple(sweep.search for sweep in history.sweeps(name)),
            )
        )

    tested = unseen(tests_of(history, (record for record in records if isinstance(record, Look))), set())
    declarations = [record for record in records if isinstance(record, Declaration)]
    total = len(tested) + sum(declaration.comparisons for declaration in declarations)
    known = [
        (look.plan, f"{look.kind} of {_version(look)}", comparison.hypothesis, comparison.title, p)
        for look, comparison in tested
        if (p := comparison.deciding_p[0]) is not None
    ]
    known += [
        (declaration.plan, declaration.kind, "", declaration.note, p)
        for declaration in declarations
        for p in declaration.p_values
    ]
    p_values = np.array([row[-1] for row in known])
    adjusted = zip(known, holm(p_values, total).tolist(), benjamini_hochberg(p_values, total).tolist(), strict=True)
    findings = [
        AuditedFinding(
            plan=plan,
            source=source,
            hypothesis=hypothesis,
            comparison=title,
            p=p,
            p_holm=strict,
            p_bh=lenient,
            survives_holm=passes(strict, ALPHA),
            survives_bh=passes(lenient, ALPHA),
        )
        for (plan, source, hypothesis, title, p), strict, lenient in adjusted
        if passes(p, ALPHA)
    ]
    return Audit(
        plans=tuple(plans),
        events=tuple(
            Event(
                at=record.at,
                plan=record.plan,
                kind=record.kind,
                summary=_summary(record),
                hash=record.hash,
                present=record.hash in in_tree,
            )
            for record in records
        ),
        findings=tuple(sorted(findings, key=lambda finding: finding.p)),
        never_run=tuple(plan.name for plan in plans if not plan.runs),
        total=total,
        expected_false_positives=total * ALPHA,
        unreadable=tuple(record.file for record in history.unreadable),
    )
