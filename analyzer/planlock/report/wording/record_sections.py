"""The parts of a report that tell of its record: the lock, the deviations, the count, and how to reproduce it."""

import itertools
import shlex
from collections.abc import Iterator, Sequence

from planlock.core.errors import counted, listing
from planlock.core.records import Lock, Witness
from planlock.core.results import Comparison, passes
from planlock.history.results import Dossier
from planlock.report import numbers
from planlock.report.document import Bullets, Document, Rich, Trusted, Words, capital, join, say, sentence, series
from planlock.report.topic import Topic

TIMINGS = {
    "before_data": "before the data",
    "after_data": "after the data, before any result",
    "after_results": "after results were seen",
}
KINDS = {
    "data_predates_lock": "data older than the lock",
    "amended": "amendment",
    "seeds_unplanned": "unplanned seeds",
    "seeds_missing": "missing seeds",
    "levels_unplanned": "unplanned levels",
    "units_shared": "shared units",
    "check_failed": "failed check",
}


def kind_words(kind: str) -> str:
    return KINDS.get(kind, kind.replace("_", " "))


def preregistration(document: Document, dossier: Dossier) -> None:
    document.heading(Trusted("Preregistration"))
    if not (dossier.lock and dossier.run):
        document.paragraph(
            say(
                "This is a rehearsal of the plan with the SHA-256 hash `{hash}`. Its data were made up to fit the "
                "plan, and nothing was recorded.",
                hash=dossier.results.plan.hash,
            )
        )
        return
    first, lock, value = dossier.locks[0], dossier.lock, dossier.run.value
    ran = (
        say(
            "The results below follow version {version} (SHA-256 `{hash}`).",
            version=str(lock.version),
            hash=lock.plan_hash,
        )
        if lock != first
        else ""
    )
    opening = say(
        "The analysis plan was locked in git on {at} (SHA-256 `{hash}`).",
        at=numbers.moment(first.at),
        hash=first.plan_hash,
    )
    existing = (
        say(
            "**The data existed before the plan was locked.** The authors' reason: {why}",
            why=sentence(dossier.plan.data.existing),
        )
        if dossier.plan.data.existing
        else ""
    )
    standing = (
        say(
            "It is a standing plan; this report is for {name} {value}.",
            name=dossier.plan.data.repeat_for or "",
            value=value,
        )
        if value
        else ""
    )
    joins = dossier.run.data.old_joins if dossier.run.data else ()
    joined = say("Joined from before the lock: {files}.", files=listing(joins)) if joins else ""
    versions = {one.hash: one.version for one in dossier.locks}
    evidence = [_witness(one, versions.get(one.lock, 1), early) for one, early in dossier.witnesses]
    alone = say(
        "That date is the authors' own: the order of lock, data and results rests on the repository's history, with "
        "no outside witness."
    )
    limit = say("The record covers only what was done through planlock.")
    document.paragraph(opening, *(evidence or [alone]), limit, existing, joined, standing, ran)
    if len(dossier.locks) > 1:
        document.blocks.append(Bullets([_version(*pair, value, lock) for pair in itertools.pairwise(dossier.locks)]))


def _witness(witness: Witness, version: int, early: bool) -> Rich:
    templates = {
        "push": "Version {version} was pushed to {where}{late}.",
        "signature": "The tag of version {version} is signed, which shows who locked it and not when.",
        "timestamp": "The time-stamping authority {where} certified version {version} on {time} (RFC 3161){late}.",
    }
    late = Trusted(", before any result was recorded" if early else ", after the first result was recorded")
    return say(
        templates[witness.method],
        version=str(version),
        where=witness.where,
        time=numbers.moment(witness.time or ""),
        late=late,
    )


def _version(before: Lock, lock: Lock, value: str, ran: Lock) -> Rich:
    same = " Only its code changed, which the plan's hash does not cover." * (
        lock.plan_hash == before.plan_hash and lock.code != before.code
    )
    unrun = Trusted(same + " It has not been run." * (lock.version > ran.version))
    return say(
        "Version {version} (`{hash}`) was locked on {at}, {timing}: {reason}{unrun}",
        version=str(lock.version),
        hash=lock.plan_hash[:12],
        at=numbers.moment(lock.at),
        timing=Trusted(TIMINGS[lock.timing(value)]),
        reason=sentence(lock.reason or "no reason was given"),
        unrun=unrun,
    )


def deviations(document: Document, dossier: Dossier) -> None:
    document.heading(Trusted("Deviations"))
    if not (found := dossier.results.deviations):
        document.paragraph(Trusted("None: the analysis ran as planned."))
        return

    def impact(hypotheses: Sequence[str], stated: str | None) -> str:
        return (
            sentence(stated)
            if stated
            else f"Touches {listing(hypotheses)}."
            if hypotheses
            else "May touch every result."
        )

    columns: list[tuple[Words, Sequence[Words]]] = [
        (
            Trusted("Deviation"),
            [
                f"D{index}: {kind_words(one.kind)}" + f" ({one.type})" * bool(one.type)
                for index, one in enumerate(found, 1)
            ],
        ),
        (Trusted("Planned"), [one.planned for one in found]),
        (Trusted("What happened"), [one.actual for one in found]),
        (Trusted("When"), [Trusted(capital(TIMINGS[one.timing])) for one in found]),
        (Trusted("Why"), [sentence(one.reason) if one.reason else say("**Unexplained**") for one in found]),
        (Trusted("Impact"), [impact(one.hypotheses, one.impact) for one in found]),
    ]
    cited, blocks = document.table(Trusted("Deviations from the preregistered plan."), columns, text=range(6))
    open_ones = sum(not one.reason for one in found)
    unexplained = (
        say(
            "**{n} not been explained.**",
            n=Trusted("It has" if len(found) == 1 else f"Of these, {open_ones} {'has' if open_ones == 1 else 'have'}"),
        )
        if open_ones
        else ""
    )
    document.paragraph(
        say(
            "There {were} from the plan ({cited}).",
            were=Trusted(("was " if len(found) == 1 else "were ") + counted(len(found), "deviation")),
            cited=cited,
        ),
        unexplained,
    )
    document.blocks += blocks


def marks(dossier: Dossier, topic: Topic) -> Words:
    touching = [
        Trusted(f"D{index} ({kind_words(one.kind)}{'' if one.reason else ', unexplained'})")
        for index, one in enumerate(dossier.results.deviations, 1)
        if topic.id in one.hypotheses or not one.hypotheses
    ]
    return (
        say("*Affected by deviation{s} {which}.*", s=Trusted("s" * (len(touching) > 1)), which=series(touching))
        if touching
        else ""
    )


def comparison_count(document: Document, dossier: Dossier, topics: Sequence[Topic]) -> None:
    document.heading(Trusted("Comparison count"))
    counts = dossier.results.counts
    parts = [
        f"{counts.planned:,} preregistered"
        + f" ({counts.computed:,} computed, {counts.not_computed:,} not)" * bool(counts.not_computed),
        f"{counts.earlier:,} from earlier runs of this plan",
        f"{counts.exploratory:,} exploratory",
        f"{counts.other_plans:,} from other plans on the same data"
        + f" ({listing(dossier.sharing)})" * bool(dossier.sharing),
        f"{counts.declared:,} declared as made elsewhere",
    ]
    declared = [
        say("Declared ({n}): {note}", n=numbers.count(one.comparisons), note=sentence(one.note))
        for one in dossier.declarations
    ]
    unreadable = dossier.results.unreadable
    caveat = (
        say(
            "**The true count may be higher: {records} could not be read.**",
            records=Trusted(counted(len(unreadable), "record")),
        )
        if unreadable
        else ""
    )
    document.paragraph(
        say(
            "The record holds {total} in total: {parts}.",
            total=Trusted(counted(counts.total, "comparison")),
            parts=series(parts),
        ),
        *declared,
        caveat,
    )
    document.paragraph(*_sensitivity(counts.total, topics))


def _sensitivity(total: int, topics: Sequence[Topic]) -> Iterator[Rich]:
    findings = [
        (topic, one) for topic in topics for one in topic.comparisons if one.verdict == "supported" and one.p_history
    ]
    if total == 1:
        return
    if not findings:
        yield say(
            "No preregistered criterion was met, so correcting over all of them, as a sensitivity analysis, "
            "changes no verdict."
        )
        return
    lasting = [(topic, one) for topic, one in findings if passes(one.p_history or 1.0, topic.alpha)]
    lost = [(topic, one) for topic, one in findings if not passes(one.p_history or 1.0, topic.alpha)]
    yield say(
        "As a sensitivity analysis, Holm's correction was applied over all {total} comparisons.",
        total=numbers.count(total),
    )
    if len(findings) == 1 and lasting:
        yield say("The one finding survives it ({named}).", named=_named(lasting))
    elif not lost:
        topic, weakest = max(lasting, key=lambda pair: pair[1].p_history or 0)
        p = numbers.p_equals(weakest.p_history or 1.0, topic.alpha)
        yield say(
            "{n} findings survive it (largest adjusted {p}).",
            n=Trusted("Both" if len(findings) == 2 else f"All {len(findings):,}"),
            p=p,
        )
    elif lasting:
        of = Trusted(
            f"Of the {len(findings):,} findings, {len(lasting):,} {'survives' if len(lasting) == 1 else 'survive'}"
        )
        yield say("{of} it: {named}.", of=of, named=_named(lasting))
    elif not all(numbers.at_floor(one) for _, one in lost):
        yield say("No finding survives it.")
    if failed := [pair for pair in lost if not numbers.at_floor(pair[1])]:
        yield say("Not surviving: {named}.", named=_named(failed))
    if floored := [pair for pair in lost if numbers.at_floor(pair[1])]:
        yield say("Unresolved, because the test could not have given a smaller *p*: {named}.", named=_named(floored))


def _named(findings: Sequence[tuple[Topic, Comparison]]) -> Rich:
    named = [
        say(
            "{name}, adjusted {p}",
            name=topic.id + f", {topic.title(one)}" * (len(topic.comparisons) > 1),
            p=numbers.p_equals(one.p_history or 1.0, topic.alpha),
        )
        for topic, one in findings[:6]
    ]
    return join([*named, Trusted(f"and {len(findings) - 6:,} more" * (len(findings) > 6))], "; ")


def reproducibility(document: Document, dossier: Dossier) -> None:
    plan, run = dossier.plan, dossier.run
    if not (run and run.data and dossier.lock):
        return
    document.heading(Trusted("Reproducibility"))
    drawn = "seeds drawn at the lock" if plan.sample.seeds and plan.sample.seeds.count else "planned seeds"
    seeds = Trusted(f"The {drawn} were {listing(dossier.seeds, 30)}." if dossier.seeds else "")
    resampled = any(test.resamples() for hypothesis in plan.hypotheses.values() for test in hypothesis.tests)
    draws = Trusted(
        f"Resampling used {plan.resampling.draws:,} draws from seed {plan.resampling.seed}." if resampled else ""
    )
    attempts = [attempt for one in dossier.collections for attempt in one.finished]
    started = sum(len(one.started) for one in dossier.collections)
    collected = Trusted(
        f"Collection made {counted(max(started, len(attempts)), 'attempt')}, of which "
        f"{sum(bool(one.output) for one in attempts):,} succeeded."
        if started
        else ""
    )
    versions = series(
        [
            f"{'Python' if name == 'python' else name} {version}"
            for name, version in sorted(run.packages.items(), key=lambda item: (item[0] != "planlock", item[0]))
        ]
    )
    moved = [
        f"{name} {version}"
        for name, version in sorted(dossier.lock.packages.items())
        if run.packages.get(name, version) != version
    ]
    trust = " --trust-code" * any(
        test.code_reference() for hypothesis in plan.hypotheses.values() for test in hypothesis.tests
    )
    document.paragraph(
        seeds,
        draws,
        collected,
        say("The data have the fingerprint `{values}`.", values=run.data.values),
        say("The analysis ran on {at} with {versions}.", at=numbers.moment(run.at), versions=versions),
        Trusted(dossier.corrected),
        f"At the lock, the versions were {listing(moved)}." if moved else "",
        say(
            "In a clone of the repository, `{command}` checks the record and recomputes every number.",
            command=f"planlock verify {shlex.quote(dossier.lock.path)}{trust}",
        ),
    )
