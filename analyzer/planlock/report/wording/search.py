"""The searches that came before the study: how hard each system was tuned."""

from collections.abc import Sequence

from planlock.core.errors import counted
from planlock.core.summaries import Search
from planlock.report import numbers
from planlock.report.document import Column, Document, Drawing, Figure
from planlock.report.text import Rich, Trusted, Words, bracketed, join, say, sentence

MOST_CURVES = 7
CAVEAT = "These trials are not counted as comparisons. The search used no test data (self-reported)."


def write(document: Document, searches: Sequence[Search]) -> None:
    if not searches:
        return
    document.heading(Trusted("Tuning"))
    table = _table(document, searches)
    for place, search in enumerate(searches):
        drawn = 0 < sum(group.scored > 1 for group in search.groups) <= MOST_CURVES
        caption = f"Expected best {search.score} against the number of trials (Dodge et al., 2019)."
        figure = document.figure(Figure(Drawing.SEARCH, say("{it}", it=caption), place=place)) if drawn else ""
        document.paragraph(
            say(
                "We ran a search of {trials}{cited}: {note}",
                trials=Trusted(counted(search.trials, "trial")),
                cited=bracketed(join([table, figure], " and ")),
                note=sentence(search.note),
            ),
            _imbalance(search),
            "" if place < len(searches) - 1 else Trusted(CAVEAT),
        )


def _imbalance(search: Search) -> Words:
    ordered = sorted(search.groups, key=lambda group: group.trials)
    least, most = ordered[0], ordered[-1]
    if most.trials <= 2 * least.trials:
        return ""
    return (
        f"Tuning was uneven: {most.name} had more than twice as many trials as {least.name} "
        f"({most.trials:,} against {least.trials:,})."
    )


def _table(document: Document, searches: Sequence[Search]) -> Rich:
    rows = [(search, group) for search in searches for group in search.groups]

    def score(search: Search, value: float | None) -> Words:
        scores = [each for group in search.groups for each in (group.best, group.median) if each is not None]
        decimals = numbers.decimals_for(max(scores) - min(scores) or abs(scores[0]) / 10)
        return Trusted("—") if value is None else numbers.fixed(value, decimals)

    several = len(searches) > 1
    columns: list[Column] = [
        (Trusted("Search"), [f"{search.note} ({search.score})" if several else "" for search, _ in rows]),
        (Trusted("System"), [group.name for _, group in rows]),
        (Trusted("Trials"), [numbers.count(group.trials) for _, group in rows]),
        (Trusted("Scored"), [numbers.count(group.scored) for _, group in rows]),
        (Trusted("Best"), [score(search, group.best) for search, group in rows]),
        (Trusted("Median"), [score(search, group.median) for search, group in rows]),
    ]
    first = searches[0]
    caption = (
        "Hyperparameter searches"
        if several
        else f"Hyperparameter search, scored by {first.score} ({'lower' if first.lower else 'higher'} is better)"
    )
    return document.table(f"{caption}.", columns, text=(0, 1), name="search")
