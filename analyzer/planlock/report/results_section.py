"""The results section, in its seven parts."""

from collections.abc import Sequence
from dataclasses import replace

from planlock.core.quantities import quantity
from planlock.core.results import Comparison
from planlock.history.results import Dossier
from planlock.plan.diff import shown
from planlock.plan.load import stored_hypotheses
from planlock.report import numbers
from planlock.report.document import Document, Trusted, Words, join, say
from planlock.report.figures import captions
from planlock.report.numbers import NumberFormat
from planlock.report.topic import Topic, topics
from planlock.report.wording import hypotheses, record_sections, sample_section, sentences

SIMULATED = "SIMULATED DATA: a rehearsal, not a result"
MOST_EXPLORATIONS_IN_PROSE = 6


def results_section(dossier: Dossier) -> Document:
    plan, every = dossier.plan, topics(dossier.plan, dossier.results)
    document = Document(plan.name or "", plan.title, banner="" if dossier.run else SIMULATED)
    record_sections.preregistration(document, dossier)
    record_sections.deviations(document, dossier)
    sample_section.write(document, dossier.results, every, plan.sample.rationale)
    _outcomes(document, dossier, every)
    _registered(document, dossier)
    _explorations(document, dossier)
    record_sections.comparison_count(document, dossier, every)
    record_sections.reproducibility(document, dossier)
    return document


def _outcomes(document: Document, dossier: Dossier, every: Sequence[Topic]) -> None:
    tests = [topic for topic in every if topic.hypothesis.role == "test"]
    primary = [topic for topic in tests if dossier.plan.primary_outcome in topic.hypothesis.outcome]
    parts = {
        "Primary outcome": primary,
        "Secondary outcomes": [
            topic for topic in tests if dossier.plan.primary_outcome not in topic.hypothesis.outcome
        ],
        "Planned estimates": [topic for topic in every if topic.hypothesis.role == "estimate"],
        "Planned checks": [topic for topic in every if topic.hypothesis.role == "check"],
    }
    ordered, pictured = (
        [topic for part in parts.values() for topic in part],
        next((one for one in primary if one.computed), None),
    )
    for title, part in parts.items():
        if part:
            document.heading(Trusted(title))
        for topic in part:
            hypotheses.write(document, topic, record_sections.marks(dossier, topic))
            family = [
                one
                for one in ordered
                if one is topic or (topic.hypothesis.family and one.hypothesis.family == topic.hypothesis.family)
            ]
            figures = [
                *(captions.primary(topic, public=dossier.public) if topic is pictured else ()),
                *(captions.overviews(family) if topic is family[-1] and topic.hypothesis.role != "check" else ()),
            ]
            for figure in figures[: max(0, 8 - len(document.figures))]:
                document.figure(figure)


def _brief(one: Comparison | None, alpha: float) -> Words:
    if not (one and one.estimate):
        return Trusted("not computed" if one else "not in this version")
    scale = NumberFormat.of([one.estimate], one.binary)
    tested = [numbers.p_equals(one.p, alpha)] if one.p else []
    tested += (
        [say("adjusted {p}", p=numbers.p_equals(one.p_adjusted, alpha))]
        if one.p_adjusted and one.p_adjusted != one.p
        else []
    )
    verdict = Trusted(hypotheses.CRITERION.get(one.verdict, one.verdict))
    return say(
        "{method}: {name} {figures}",
        method=one.method,
        name=Trusted(quantity(one.estimate.name).words),
        figures=join([scale.with_units(scale.cell(one.estimate)), *tested, verdict], ", "),
    )


def _registered(document: Document, dossier: Dossier) -> None:
    """After an amendment in the light of results, both versions stand side by side."""
    if not (dossier.registered and dossier.run):
        return
    sides = [
        {(one.hypothesis, one.title): one for one in comparisons}
        for comparisons in (dossier.registered.analysis.comparisons, dossier.results.comparisons)
    ]
    keys, alpha = list({**sides[0], **sides[1]}), min(family.alpha for family in dossier.plan.families.values())
    columns: list[tuple[Words, Sequence[Words]]] = [
        (Trusted("Comparison"), [f"{hypothesis}: {title}" for hypothesis, title in keys]),
        (
            Trusted(f"As registered (version {dossier.registered.version})"),
            [_brief(sides[0].get(key), alpha) for key in keys],
        ),
        (Trusted(f"As amended (version {dossier.run.version})"), [_brief(sides[1].get(key), alpha) for key in keys]),
    ]
    note = say(
        "Each cell gives the test, the estimate with its confidence interval, the *p*, and whether that version's "
        "criterion was met."
    )
    document.heading(Trusted("Registered and amended results"))
    cited, blocks = document.table(
        Trusted("The results before and after the plan was amended."), columns, note, text=range(3)
    )
    document.paragraph(
        say(
            "The plan was amended after results had been seen. {cited} sets the registered results beside the "
            "amended ones.",
            cited=cited,
        )
    )
    document.blocks += blocks


def _explored_title(topic: Topic, one: Comparison) -> str:
    where = f"where {topic.hypothesis.where}" if topic.hypothesis.where else ""
    return ", ".join(filter(None, [f"{topic.id}: {one.title}", where, "on a data frame" * topic.on_frame]))


def _explored_method(topic: Topic, one: Comparison) -> str:
    keys = topic.hypothesis.model_dump(
        mode="json", include={"alternative", "margin", "cluster", "strata"}, exclude_defaults=True
    )
    keys |= {"null": topic.null} if topic.null else {}
    options = topic.hypothesis.test.model_dump(mode="json", exclude_defaults=True, exclude={"terms"})
    return ", ".join([one.method, *(f"{key} {shown(value)}" for key, value in (options | keys).items())])


def _explored_estimate(topic: Topic, one: Comparison) -> Words:
    return (
        (scale := topic.scale([one])).with_units(scale.cell(one.estimate)) if one.estimate else Trusted("not computed")
    )


def _explorations(document: Document, dossier: Dossier) -> None:
    document.heading(Trusted("Exploratory analyses"))
    explored = [
        replace(topic, on_frame=record.data is None)
        for record, results in dossier.explorations
        for topic in topics(dossier.plan, results, stored_hypotheses(record.hypotheses))
    ]
    if not explored:
        document.paragraph(Trusted("None is on record."))
        return
    opening = say(
        "These analyses were not preregistered, and every one on record is reported. They can suggest hypotheses, "
        "and confirm none."
    )
    if len(explored) <= MOST_EXPLORATIONS_IN_PROSE:
        document.paragraph(opening)
        for topic in explored:
            hypotheses.write(document, topic)
        return
    rows = [(topic, one) for topic in explored for one in topic.comparisons]
    columns: list[tuple[Words, Sequence[Words]]] = [
        (Trusted("Comparison"), [_explored_title(topic, one) for topic, one in rows]),
        (Trusted("Test"), [_explored_method(topic, one) for topic, one in rows]),
        (say("*n*"), [numbers.count(sentences.sample_size(topic, one)) for topic, one in rows]),
        (Trusted("Estimate [CI]"), [_explored_estimate(topic, one) for topic, one in rows]),
        (say("*p*"), [hypotheses.p_cell(one, topic.alpha) for topic, one in rows]),
        (
            say("*p*_{adj}"),
            [numbers.p_value(one.p_adjusted, topic.alpha) if one.p_adjusted else "" for topic, one in rows],
        ),
    ]
    total = numbers.count(dossier.results.counts.total)
    note = join(
        [
            say("*p*_{adj} is Holm-adjusted over all {total} comparisons on record.", total=total),
            hypotheses.floor_note([one for _, one in rows]),
        ]
    )
    cited, blocks = document.table(Trusted("Exploratory analyses."), columns, note, text=(0, 1))
    surviving = numbers.count(sum(one.verdict == "supported" for _, one in rows))
    document.paragraph(
        opening,
        say(
            "Of the {n} in {cited}, {surviving} survived correction over the whole record.",
            n=numbers.count(len(rows)),
            cited=cited,
            surviving=surviving,
        ),
    )
    document.blocks += blocks
