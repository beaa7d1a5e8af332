"""What a report says of deviations."""

from collections.abc import Sequence

from planlock.core.deviations import NO_IMPACT, Deviation
from planlock.core.errors import counted, listing
from planlock.report.document import Column, Document
from planlock.report.flow import Flow
from planlock.report.text import Trusted, Words, capital, join, say, sentence, series
from planlock.report.topic import Topic
from planlock.report.wording import rules

TIMINGS = {
    "before_data": "before the data",
    "after_data": "after the data, before any result",
    "after_results": "after results were seen",
}
KINDS = {
    "data_predates_lock": "data older than the lock",
    "amended": "amendment",
    "plan_edited": "edited plan",
    "data_changed": "changed data",
    "code_changed": "changed code",
    "not_computed": "result not computed",
    "collection_repeated": "repeated run",
    "record_removed": "deleted record",
    "seeds_unplanned": "unplanned seeds",
    "seeds_missing": "missing seeds",
    "levels_unplanned": "unplanned levels",
    "units_shared": "groups not independent",
    "check_failed": "failed check",
}


def kind_words(kind: str) -> str:
    return KINDS.get(kind, kind.replace("_", " "))


def of(document: Document, deviations: Sequence[Deviation], flow: Flow) -> Words:
    if not deviations:
        return Trusted("We did not deviate from the plan.")
    reasons = [sentence(row.reason) if row.reason else say("**Unexplained**") for row in deviations]
    columns: list[Column] = [
        (Trusted("Deviation"), [_title(number, row) for number, row in enumerate(deviations, 1)]),
        (Trusted("Planned"), [_cell(row.planned, flow) for row in deviations]),
        (Trusted("What happened"), [_cell(row.actual, flow) for row in deviations]),
        (Trusted("When"), [Trusted(capital(TIMINGS[row.timing])) for row in deviations]),
        (Trusted("Why"), reasons),
        (Trusted("Impact"), list(map(_impact, deviations))),
    ]
    caption = Trusted("Deviations from the preregistered plan.")
    cited = document.table(caption, columns, text=range(6), name="deviations")
    were = Trusted(f"{'was' if len(deviations) == 1 else 'were'} {counted(len(deviations), 'deviation')}")
    return join([say("There {were} from the plan ({cited}).", were=were, cited=cited), _unexplained(deviations)])


def _cell(text: str, flow: Flow) -> str:
    said = rules.deviation(text, flow.label, flow.noun)
    return sentence(capital(said) if said.startswith("the ") else said)


def _title(number: int, deviation: Deviation) -> str:
    title = f"D{number}: {kind_words(deviation.kind)}"
    return f"{title} ({deviation.type})" if deviation.type else title


def _impact(deviation: Deviation) -> str:
    if deviation.impact:
        return sentence(deviation.impact)
    return f"Affects {listing(deviation.hypotheses)}." if deviation.hypotheses else "May affect every result."


def _unexplained(deviations: Sequence[Deviation]) -> Words:
    if not (count := sum(not deviation.reason for deviation in deviations)):
        return ""
    if len(deviations) == 1:
        return say("**It has not been explained.**")
    return say("**Of these, {n} not been explained.**", n=Trusted(f"{count} {'has' if count == 1 else 'have'}"))


def marks(deviations: Sequence[Deviation], topic: Topic) -> Words:
    """The sentence that names those which touch a hypothesis."""
    touching = [
        Trusted(f"D{number} ({kind_words(deviation.kind)}{'' if deviation.reason else ', unexplained'})")
        for number, deviation in enumerate(deviations, 1)
        if topic.id in deviation.hypotheses or not (deviation.hypotheses or deviation.impact == NO_IMPACT)
    ]
    if not touching:
        return ""
    template = "Deviations {which} apply here." if len(touching) > 1 else "Deviation {which} applies here."
    return say(template, which=series(touching))
