"""The results section, as its authors would write it, and its appendix."""

import itertools
from collections.abc import Sequence

from planlock.history.results import Dossier
from planlock.report import topics
from planlock.report.document import Document
from planlock.report.figures import captions
from planlock.report.flow import Flow
from planlock.report.style import STYLES
from planlock.report.tables import everything
from planlock.report.tables.models import model_table
from planlock.report.tables.sample import descriptives_table, preparation_table
from planlock.report.text import Trusted, say
from planlock.report.topic import Topic
from planlock.report.wording import (
    amended,
    conclusions,
    counts,
    deviations,
    explorations,
    hypotheses,
    methods,
    preregistered,
    reproducibility,
    robustness,
    sample,
    search,
    specification,
)

SIMULATED = "SIMULATED DATA: a rehearsal, not a result"


def results_section(dossier: Dossier, style: str = "apa", columns: int = 1) -> Document:
    plan, results = dossier.plan, dossier.results
    banner = "" if dossier.run else SIMULATED
    document = Document(plan.name or "", plan.title, banner, STYLES[style], columns).with_appendix()
    assert document.appendix
    planned, explored = topics.planned(dossier, document.style), topics.explored(dossier, document.style)
    _open_appendix(document.appendix, dossier, planned, explored)
    document.heading(Trusted("Preregistration"))
    departures = deviations.of(document, results.deviations, Flow.of(plan, results, planned))
    document.paragraph(*preregistered.briefly(dossier), departures if dossier.run or results.deviations else "")
    sample.write(document, plan, results, planned)
    search.write(document, results.searches)
    _findings(document, dossier, planned)
    conclusions.write(document, plan, results.conclusions)
    explorations.write(document, dossier, explored)
    counts.write(document, dossier, planned)
    _close_appendix(document.appendix, dossier, [*planned, *explored])
    return document


def _findings(document: Document, dossier: Dossier, every: Sequence[Topic]) -> None:
    assert document.appendix
    document.heading(Trusted("Planned analyses"))
    document.paragraph(*methods.shared(dossier.plan, every))
    figures = captions.by_hypothesis(dossier, every)
    for previous, topic in itertools.pairwise([None, *every]):
        assert topic
        cited = [document.figure(figure) for figure in figures.get(topic.id, ())]
        hypotheses.write(document, topic, deviations.marks(dossier.results.deviations, topic), cited, previous)
        document.appendix.paragraph()
        robustness.subgroups(document, topic)
        variants = [other for other in every if other.hypothesis.of and other.hypothesis.of == topic.hypothesis.of]
        if variants and topic is variants[-1]:
            parent = next(other for other in every if other.id == topic.hypothesis.of)
            robustness.side_by_side(document, parent, variants)
    amended.write(document, dossier, every)


def _open_appendix(appendix: Document, dossier: Dossier, planned: Sequence[Topic], explored: Sequence[Topic]) -> None:
    preregistered.in_full(appendix, dossier)
    appendix.heading(Trusted("Data"))
    flow = dossier.results.flow
    if len(flow) > 1 or any(topic.judged.flow for topic in planned):
        appendix.paragraph(
            say("{cited} follows the data through each step.", cited=preparation_table(appendix, flow, planned))
        )
    if rules := [step.exclude for step in dossier.plan.steps() if step.exclude]:
        appendix.paragraph(Trusted("The plan's rules exclude the rows where:"))
        appendix.bullets(say("`{rule}`", rule=rule) for rule in rules)
    if cited := descriptives_table(appendix, planned):
        appendix.paragraph(say("{cited} describes what was analysed.", cited=cited))
    appendix.heading(Trusted("Hypotheses and results"))
    for topic in (*planned, *explored):
        appendix.paragraph(specification.of(topic))


def _close_appendix(appendix: Document, dossier: Dossier, every: Sequence[Topic]) -> None:
    """A long table of one hypothesis is not repeated."""
    if cited := everything.table(
        appendix, [topic for topic in every if len(topic.comparisons) <= everything.MOST_OF_ONE]
    ):
        appendix.paragraph(
            say("{cited} adds the effect sizes and statistics that the section leaves out.", cited=cited)
        )
    if modelled := [topic for topic in every if topic.fits]:
        appendix.heading(Trusted("Models"))
    for topic in modelled:
        appendix.paragraph(say("{cited} gives the model of {id}.", cited=model_table(appendix, topic), id=topic.id))
    reproducibility.write(appendix, dossier)
    appendix.paragraph()
