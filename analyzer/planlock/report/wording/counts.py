"""The part of a report that counts every comparison on record, and corrects over them all."""

from collections.abc import Iterator, Sequence

from planlock.core.errors import counted, listing
from planlock.core.results import Comparison, passes
from planlock.history.results import Dossier
from planlock.report import numbers
from planlock.report.document import Document, Rich, Trusted, Words, join, say, sentence, series
from planlock.report.numbers import p_equals
from planlock.report.topic import Topic

Supported = tuple[Topic, Comparison]
MOST_NAMED = 6


def write(document: Document, dossier: Dossier, topics: Sequence[Topic]) -> None:
    document.heading(Trusted("Comparison count"))
    counts, unreadable = dossier.results.counts, dossier.results.unreadable
    total = Trusted(counted(counts.total, "comparison"))
    sentences = [say("The record holds {total} in total: {parts}.", total=total, parts=series(_parts(dossier)))]
    for declaration in dossier.declarations:
        n = numbers.count(declaration.comparisons)
        sentences.append(say("Declared ({n}): {note}", n=n, note=sentence(declaration.note)))
    if unreadable:
        records = Trusted(counted(len(unreadable), "record"))
        sentences.append(say("**The true count may be higher: {records} could not be read.**", records=records))
    document.paragraph(*sentences)
    if counts.total > 1:
        document.paragraph(*_sensitivity(counts.total, topics))


def _parts(dossier: Dossier) -> list[str]:
    counts = dossier.results.counts
    planned = f"{counts.planned:,} {'in the amended plan' if dossier.amended else 'preregistered'}"
    if counts.computed < counts.planned:
        parts = {"computed": counts.computed, "not computed": counts.not_computed, "not tested": counts.not_tested}
        planned += (
            f" ({', '.join(f'{count:,} {name}' for name, count in parts.items() if count or name == 'computed')})"
        )
    shared = f"{counts.other_plans:,} from other plans on the same data"
    if dossier.sharing:
        shared += f" ({listing(dossier.sharing)})"
    return [
        planned,
        f"{counts.earlier:,} from earlier runs of this plan",
        f"{counts.exploratory:,} exploratory",
        shared,
        f"{counts.declared:,} declared as made elsewhere",
    ]


def _sensitivity(total: int, topics: Sequence[Topic]) -> Iterator[Rich]:
    every = ((topic, comparison) for topic in topics for comparison in topic.comparisons)
    findings = [
        (topic, found)
        for topic, found in every
        if found.verdict == "supported" and found.p_history and not found.criterion
    ]
    if not findings and any(found.verdict == "supported" for topic in topics for found in topic.comparisons):
        return  # what was supported has no adjusted p
    if not findings:
        yield say(
            "No criterion was met, so correcting over all of them, as a sensitivity analysis, changes no verdict."
        )
        return
    yield say(
        "As a sensitivity analysis, Holm's correction was applied over all {n} comparisons.", n=numbers.count(total)
    )
    lost = [(topic, found) for topic, found in findings if not passes(found.p_history or 1.0, topic.alpha)]
    lasting = [(topic, found) for topic, found in findings if passes(found.p_history or 1.0, topic.alpha)]
    failed = [(topic, found) for topic, found in lost if not numbers.at_floor(found)]
    if lasting:
        yield _survivors(lasting, len(findings))
    elif failed:
        yield say("No finding survives it.")
    if failed:
        yield say("Not surviving: {named}.", named=_named(failed))
    if floored := [(topic, found) for topic, found in lost if numbers.at_floor(found)]:
        yield say("Unresolved, because the test could not have given a smaller *p*: {named}.", named=_named(floored))


def _survivors(lasting: Sequence[Supported], findings: int) -> Rich:
    if findings == 1:
        return say("The one finding survives it ({named}).", named=_named(lasting))
    if len(lasting) < findings:
        some = f"Of the {findings:,} findings, {len(lasting):,} {'survives' if len(lasting) == 1 else 'survive'}"
        return say("{some} it: {named}.", some=Trusted(some), named=_named(lasting))
    topic, weakest = max(lasting, key=lambda finding: finding[1].p_history or 0)
    every = Trusted("Both" if findings == 2 else f"All {findings:,}")
    p = p_equals(weakest.p_history or 1.0, topic.alpha)
    return say("{every} findings survive it (largest adjusted {p}).", every=every, p=p)


def _named(findings: Sequence[Supported]) -> Rich:
    named: list[Words] = []
    for topic, comparison in findings[:MOST_NAMED]:
        name = f"{topic.id}, {topic.title(comparison)}" if len(topic.comparisons) > 1 else topic.id
        named.append(say("{name}, adjusted {p}", name=name, p=p_equals(comparison.p_history or 1.0, topic.alpha)))
    if len(findings) > MOST_NAMED:
        named.append(Trusted(f"and {len(findings) - MOST_NAMED:,} more"))
    return join(named, "; ")
