"""The results section, in its seven parts."""

import itertools
from collections.abc import Sequence

from planlock.history.results import Dossier
from planlock.report.document import Document, Trusted
from planlock.report.figures import captions
from planlock.report.flow import Flow
from planlock.report.topic import Topic, topics
from planlock.report.wording import (
    amended,
    conclusions,
    counts,
    deviations,
    explorations,
    hypotheses,
    preregistered,
    reproducibility,
    robustness,
    sample,
)

SIMULATED = "SIMULATED DATA: a rehearsal, not a result"
MOST_FIGURES = 8


def results_section(dossier: Dossier) -> Document:
    plan, results = dossier.plan, dossier.results
    every = topics(plan, results, amended=dossier.amended)
    document = Document(plan.name or "", plan.title, banner="" if dossier.run else SIMULATED)
    preregistered.write(document, dossier)
    deviations.write(document, results.deviations)
    sample.write(document, results, every, Flow.of(plan, results, every), plan.sample.rationale)
    _outcomes(document, dossier, every)
    _sensitivity_analyses(document, dossier, every)
    conclusions.write(document, plan, results.conclusions)
    amended.write(document, dossier)
    explorations.write(document, dossier)
    counts.write(document, dossier, every)
    reproducibility.write(document, dossier)
    return document


def _outcomes(document: Document, dossier: Dossier, every: Sequence[Topic]) -> None:
    tests = [topic for topic in every if topic.hypothesis.decides]
    primary = [topic for topic in tests if dossier.plan.primary_outcome in topic.hypothesis.outcome]
    parts = {
        "Primary outcome": primary,
        "Secondary outcomes": [
            topic for topic in tests if dossier.plan.primary_outcome not in topic.hypothesis.outcome
        ],
        "Planned estimates": [
            topic for topic in every if topic.hypothesis.role == "estimate" and not topic.hypothesis.decides
        ],
        "Planned checks": [topic for topic in every if topic.hypothesis.role == "check"],
    }
    families: dict[tuple[str, str], list[Topic]] = {}
    for topic in itertools.chain(*parts.values()):
        families.setdefault(_family(topic), []).append(topic)
    pictured = next((topic for topic in primary if topic.computed), None)
    for title, part in parts.items():
        if part:
            document.heading(Trusted(title))
        for topic in part:
            hypotheses.write(document, topic, deviations.marks(dossier.results.deviations, topic))
            figures = list(captions.primary(topic, public=dossier.public)) if topic is pictured else []
            family = families[_family(topic)]
            if topic is family[-1] and topic.hypothesis.role != "check":
                figures += captions.overviews(family)
            for figure in figures[: max(0, MOST_FIGURES - len(document.figures))]:
                document.figure(figure)
            robustness.subgroups(document, topic)


def _sensitivity_analyses(document: Document, dossier: Dossier, every: Sequence[Topic]) -> None:
    if any(topic.hypothesis.of for topic in every):
        document.heading(Trusted("Sensitivity analyses"))
    for topic in every:
        variants = [other for other in every if other.hypothesis.of == topic.id]
        for variant in variants:
            hypotheses.write(document, variant, deviations.marks(dossier.results.deviations, variant))
            robustness.subgroups(document, variant)
        if variants:
            robustness.side_by_side(document, topic, variants)


def _family(topic: Topic) -> tuple[str, str]:
    """A hypothesis that is in no family stands alone."""
    return (topic.hypothesis.family, "") if topic.hypothesis.family else ("", topic.id)
