"""The part of a report that counts every comparison on record, and corrects over them all."""

from collections.abc import Iterator, Sequence

from planlock.core.errors import counted, listing
from planlock.core.results import Comparison, passes
from planlock.history.results import Dossier
from planlock.report import numbers
from planlock.report.document import Document
from planlock.report.numbers import p_equals
from planlock.report.text import Rich, Trusted, Words, join, plain, rich, say, sentence, series
from planlock.report.topic import Topic

Supported = tuple[Topic, Comparison]
MOST_NAMED = 6


def write(document: Document, dossier: Dossier, topics: Sequence[Topic]) -> None:
    document.heading(Trusted("Number of comparisons"))
    counts, unreadable = dossier.results.counts, dossier.results.unreadable
    parts = _parts(dossier)
    total = Trusted(counted(counts.total, "comparison"))
    sentences = [say("We made {total} in total: {parts}.", total=total, parts=series([part for part, n in parts if n]))]
    if counts.total == counts.planned == counts.computed and not dossier.amended:
        every = Trusted({1: "which was", 2: "both"}.get(counts.total, "all"))
        sentences = [say("We made {total} in total, {every} preregistered.", total=total, every=every)]
    if not counts.total:
        sentences = [say("We made {total} in total, since the plan tests nothing.", total=total)]
    sentences += [_absent(dossier), rich(Trusted(dossier.corrected))]
    for declaration in dossier.declarations:
        n = Trusted(counted(declaration.comparisons, "comparison"))
        sentences.append(say("We declared {n} made elsewhere: {note}", n=n, note=sentence(declaration.note)))
    if dossier.uncounted:
        template = "Checks or estimates of these data, which are not counted, were also made under {plans}."
        sentences.append(say(template, plans=listing(dossier.uncounted)))
    if unreadable:
        records = Trusted(counted(len(unreadable), "record"))
        sentences.append(say("**The true count may be higher: {records} could not be read.**", records=records))
    document.paragraph(*sentences, *_sensitivity(counts.total, topics))


def _parts(dossier: Dossier) -> list[tuple[str, int]]:
    counts = dossier.results.counts
    planned = f"{counts.planned:,} {'in the amended plan' if dossier.amended else 'preregistered'}"
    if counts.computed < counts.planned:
        parts = {"computed": counts.computed, "not computed": counts.not_computed, "not tested": counts.not_tested}
        planned += (
            f" ({', '.join(f'{count:,} {name}' for name, count in parts.items() if count or name == 'computed')})"
        )
    return [
        (planned, counts.planned),
        (f"{counts.earlier:,} from earlier runs of this plan", counts.earlier),
        (f"{counts.exploratory:,} exploratory", counts.exploratory),
        (f"{counts.other_plans:,} from other plans on the same data ({listing(dossier.sharing)})", counts.other_plans),
        (f"{counts.declared:,} declared as made elsewhere", counts.declared),
    ]


def _absent(dossier: Dossier) -> Rich:
    """The counts that are zero."""
    counts = dossier.results.counts
    kinds = {
        "earlier analyses": counts.earlier,
        "exploration": counts.exploratory,
        "other plans on these data": counts.other_plans,
        "analyses made elsewhere": counts.declared,
    }
    if not any(kinds.values()):
        return say("No other comparison on these data is on record, whether exploratory, earlier or made elsewhere.")
    *first, last = [kind for kind, count in kinds.items() if not count] or [""]
    named = Trusted(f"{', '.join(first)} or {last}" if first else last)
    return say("None came from {named}.", named=named) if last else ()


def _sensitivity(total: int, topics: Sequence[Topic]) -> Iterator[Rich]:
    every = ((topic, comparison) for topic in topics for comparison in topic.comparisons)
    findings = [
        (topic, found)
        for topic, found in every
        if found.verdict in ("supported", "opposite") and found.p_history and not found.criterion
    ]
    if all(found.family_size == total and topic.family.correction == "holm" for topic, found in findings) or total < 2:
        return  # there is no finding, or it is corrected so already
    lost = [(topic, found) for topic, found in findings if not passes(found.p_history or 1.0, topic.alpha)]
    lasting = [(topic, found) for topic, found in findings if passes(found.p_history or 1.0, topic.alpha)]
    failed = [(topic, found) for topic, found in lost if not numbers.at_floor(found)]
    opening = say("In a sensitivity analysis with Holm's correction over all {n} comparisons", n=numbers.count(total))
    if not lost:
        topic, weakest = max(lasting, key=lambda finding: finding[1].p_history or 0)
        which = f"the {len(findings):,} planned findings" if findings[1:] else "the planned finding"
        if len(findings) <= MOST_NAMED and all(len(each.comparisons) == 1 for each, _ in findings):
            which = plain(series([each.id for each, _ in findings]))
        elif opposite := sum(found.verdict == "opposite" for _, found in findings):
            which += f" ({opposite:,} against the prediction)"
        p = join(
            [
                Trusted("largest adjusted" if len(findings) > 1 else "adjusted"),
                p_equals(weakest.p_history or 1.0, topic.alpha),
            ]
        )
        yield say("{opening}, {which} remained significant ({p}).", opening=opening, which=which, p=p)
        return
    some = Trusted(f"{len(lasting):,} of the {len(findings):,} findings" if lasting else "no finding")
    if lasting or failed:
        yield say("{opening}, {some} remained significant.", opening=opening, some=some)
    if failed:
        yield say("Significance was lost for {named}.", named=_named(failed))
    if floored := [(topic, found) for topic, found in lost if numbers.at_floor(found)]:
        template = "Holm's correction over all {n} cannot judge {named}, whose test could not have given a smaller *p*."
        yield say(template, n=numbers.count(total), named=_named(floored))


def _named(findings: Sequence[Supported]) -> Rich:
    named: list[Words] = []
    for topic, comparison in findings[:MOST_NAMED]:
        name = f"{topic.title(comparison)} in {topic.id}" if len(topic.comparisons) > 1 else topic.id
        named.append(say("{name} (adjusted {p})", name=name, p=p_equals(comparison.p_history or 1.0, topic.alpha)))
    if len(findings) > MOST_NAMED:
        named.append(Trusted(f"and {len(findings) - MOST_NAMED:,} more"))
    return join(named, ", ")
