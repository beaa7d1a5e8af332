"""From results to their topics, in the order of the plan's authors."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from planlock.core.results import Comparison, HypothesisVerdict, Results
from planlock.history.results import Dossier, exploratory_alpha
from planlock.plan.gate import without_direction
from planlock.plan.hypothesis import Hypothesis
from planlock.plan.load import stored_hypotheses
from planlock.plan.names import DEVICE
from planlock.plan.schema import Family, Plan
from planlock.plan.steps import Catalog, Misfit, columns_after_all
from planlock.report import nouns
from planlock.report.style import APA, Style
from planlock.report.topic import Topic, as_reported

OTHER_TABLES = (
    "baseline",
    "flow",
    "deviations",
    "search",
    "preparation",
    "descriptives",
    "amended",
    "explorations",
    "all",
)
ENDINGS = "", "-comparisons", "-model", "-subgroups", "-sensitivity"


def slug(text: str) -> str:
    in_ascii = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()
    return re.sub(r"[^A-Za-z0-9]+", "-", in_ascii).strip("-")


def planned(dossier: Dossier, style: Style = APA) -> list[Topic]:
    plan, undirected = dossier.plan, without_direction(dossier.plan)
    made = []
    for topic in _topics(plan, dossier.results, plan.hypotheses, style):
        family = plan.family_of(topic.hypothesis) or Family(correction="none")
        topic = replace(topic, family=family, amended=topic.id in dossier.amended, undirected_ids=undirected)
        if plan.allows_for_looks(topic.hypothesis):
            sample = plan.sample
            topic = replace(
                topic, looks=sample.planned_looks, horizon=sample.horizon, counts_events=bool(sample.events)
            )
        made.append(topic)
    places = {name: place for place, name in enumerate(dossier.order)}
    return _with_files(sorted(made, key=lambda topic: places.get(topic.id, 0)), ())


def explored(dossier: Dossier, style: Style = APA) -> list[Topic]:
    made, now = [], dossier.run and dossier.run.data
    for record, results in dossier.explorations:
        earlier = record.version if record.version < dossier.results.plan.version else None
        outdated = bool(record.data and now and record.data.files != now.files and record.data.values != now.values)
        for topic in _topics(dossier.plan, results, stored_hypotheses(record.hypotheses), style):
            topic = replace(topic, on_earlier_data=outdated)
            made.append(replace(topic, exploratory=True, on_frame=record.data is None, earlier_version=earlier))
    return _with_files(made, list(dossier.plan.hypotheses))


def _topics(plan: Plan, results: Results, hypotheses: dict[str, Hypothesis], style: Style) -> list[Topic]:
    prepared, by_id = columns_after_all(plan.data.prepare, plan.data.columns), dict[str, list[Comparison]]()
    for comparison in results.comparisons:
        by_id.setdefault(comparison.hypothesis, []).append(comparison)

    def topic(judged: HypothesisVerdict, hypothesis: Hypothesis) -> Topic:
        unit = hypothesis.unit or ()
        return Topic(
            judged.id,
            hypothesis,
            Family(alpha=exploratory_alpha(plan)),
            _columns(hypothesis, prepared),
            [comparison for comparison in by_id[judged.id] if not comparison.subgroup],
            judged,
            nouns.of_unit(plan, unit),
            style,
            fits=[fit for fit in results.fits if fit.hypothesis == judged.id],
            subgroups=[as_reported(comparison) for comparison in by_id[judged.id] if comparison.subgroup],
        )

    return [topic(judged, hypotheses[judged.id]) for judged in results.hypotheses]


def _columns(hypothesis: Hypothesis, prepared: Catalog) -> Catalog:
    try:
        return columns_after_all(hypothesis.prepare, prepared)
    except Misfit:  # an exploration may have had further columns
        return prepared


def _with_files(topics: Sequence[Topic], others: Sequence[str]) -> list[Topic]:
    """Names that no file system takes for another table's."""
    taken = {*OTHER_TABLES, *(slug(name).lower() for name in others)}
    named = []
    for place, topic in enumerate(topics, 1):
        file = topic.id if re.fullmatch(r"[A-Za-z0-9_]{1,60}", topic.id) else slug(topic.id)[:60]
        if not file or DEVICE.fullmatch(file) or any(f"{file.lower()}{ending}" in taken for ending in ENDINGS):
            file = f"{file or 'hypothesis'}-{len(others) + place}"
        taken.update(f"{file.lower()}{ending}" for ending in ENDINGS)
        named.append(replace(topic, file=file))
    return named
