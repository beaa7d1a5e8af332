"""After an amendment in the light of results, both versions stand side by side."""

from collections.abc import Mapping, Sequence

from planlock.core.deviations import NO_IMPACT
from planlock.core.results import Comparison
from planlock.history.results import Dossier
from planlock.report.document import Column, Document
from planlock.report.numbers import NumberFormat, p_equals
from planlock.report.tables.comparisons import verdict_cell
from planlock.report.text import Trusted, Words, join, say
from planlock.report.topic import Topic, as_reported
from planlock.report.wording.estimates import name_of


def _brief(comparison: Comparison | None, alpha: float) -> Words:
    if not (comparison and comparison.estimate):
        return verdict_cell(comparison) if comparison else Trusted("not in this version")
    comparison = as_reported(comparison)
    assert comparison.estimate
    scale = NumberFormat.of([comparison.estimate], comparison.binary)
    figures: list[Words] = [scale.with_units(scale.cell(comparison.estimate))]
    if comparison.p:
        figures.append(p_equals(comparison.p, alpha))
    if comparison.p_adjusted and comparison.p_adjusted != comparison.p:
        figures.append(say("adjusted {p}", p=p_equals(comparison.p_adjusted, alpha)))
    figures.append(verdict_cell(comparison))
    return say(
        "{method}: {name} {figures}", method=comparison.method, name=name_of(comparison), figures=join(figures, ", ")
    )


def _title(key: tuple[str, str], sides: Sequence[Mapping[tuple[str, str], Comparison]], topics: Sequence[Topic]) -> str:
    topic = next((topic for topic in topics if topic.id == key[0] and key in sides[1]), None)
    return f"{key[0]}: {topic.title(sides[1][key]) if topic else key[1]}"


def write(document: Document, dossier: Dossier, topics: Sequence[Topic]) -> None:
    amendments = (deviation for deviation in dossier.results.deviations if deviation.kind == "amended")
    if not (dossier.registered and dossier.run) or all(amendment.impact == NO_IMPACT for amendment in amendments):
        return
    sides = [
        {(each.hypothesis, each.title): each for each in comparisons if not each.subgroup}
        for comparisons in (dossier.registered.comparisons, dossier.results.comparisons)
    ]
    keys, alpha = list({**sides[0], **sides[1]}), min(family.alpha for family in dossier.plan.families.values())
    columns: list[Column] = [
        (Trusted("Comparison"), [_title(key, sides, topics) for key in keys]),
        (
            Trusted(f"As registered (version {dossier.registered.plan.version})"),
            [_brief(sides[0].get(key), alpha) for key in keys],
        ),
        (Trusted(f"As amended (version {dossier.run.version})"), [_brief(sides[1].get(key), alpha) for key in keys]),
    ]
    note = say("Each cell gives the test, the estimate with its confidence interval, the *p*, and its verdict.")
    caption = Trusted("The results before and after the plan was amended.")
    cited = document.table(caption, columns, note, text=range(3), name="amended")
    opening = "We amended the plan after seeing results. {cited} compares the registered results with the amended ones."
    other_data = "The former come from an earlier version of the data files, so a difference may be due to the data."
    document.paragraph(say(opening, cited=cited), Trusted(other_data if dossier.on_other_data else ""))
