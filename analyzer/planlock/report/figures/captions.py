"""Which figures a report has, and their captions. Neither depends on whether the data are at hand."""

from collections.abc import Iterator, Sequence

from planlock.core.quantities import Kind
from planlock.core.results import Comparison, Estimate
from planlock.history.results import Dossier
from planlock.methods.registry import quantity
from planlock.report import numbers
from planlock.report.document import Drawing, Figure
from planlock.report.ranking import apart, mean_ranks
from planlock.report.text import Rich, Trusted, Words, capital, definite, join, plain, rate_of, say, series
from planlock.report.topic import Topic
from planlock.stats.corrections import CORRECTIONS

LEAST_IN_FOREST = 4
MOST_LABELS, MOST_POINTS, MOST_GROUPS = 40, 2000, 12


def by_hypothesis(dossier: Dossier, topics: Sequence[Topic]) -> dict[str, list[Figure]]:
    """An overview of several hypotheses goes with the last of them."""
    figures: dict[str, list[Figure]] = {topic.id: [] for topic in topics}
    shown = [topic for topic in topics if topic.computed and topic.hypothesis.role in ("test", "estimate")]
    pictured = next((topic for topic in shown if dossier.plan.primary_outcome in topic.hypothesis.outcome), None)
    families: dict[tuple[str, str], list[Topic]] = {}
    drawn: set[tuple[Rich, str | None]] = set()
    for topic in shown:
        family = topic.hypothesis.family
        families.setdefault((family, "") if family else ("", topic.id), []).append(topic)
        if topic is pictured:
            figures[topic.id] += _primary(topic, public=dossier.public)
        for figure in filter(None, [_survival(topic, public=dossier.public), _interaction(topic), _ranks(topic)]):
            if (key := (figure.caption, topic.hypothesis.where)) not in drawn:  # hypotheses may share a model
                drawn.add(key)
                figures[topic.id].append(figure)
    for members in families.values():
        for figure in _overviews(members):
            figures[figure.comparisons[-1].hypothesis].append(figure)
    return figures


def _survival(topic: Topic, *, public: bool) -> Figure | None:
    if not topic.judged.curves:
        return None
    first, by = topic.comparisons[0], topic.label(topic.hypothesis.grouping(topic.columns) or "")
    what = ", ".join(filter(None, [topic.label(first.outcome), topic.subset(first)]))
    caption = say("Kaplan-Meier estimates of {what} by {by}, with the numbers at risk.", what=what, by=by)
    grouped = Trusted("" if public else "For privacy, each step groups several events, so the curves are approximate.")
    return Figure(Drawing.SURVIVAL, join([caption, grouped]), [first])


def _interaction(topic: Topic) -> Figure | None:
    """Of the first two factors that it tests together, or whose simple effects it compares."""
    for comparison in topic.computed:
        asked = {*(comparison.term or "").split(":"), *topic.hypothesis.by, *topic.hypothesis.at} - {""}
        if topic.hypothesis.parted_by:
            asked = set((comparison.term or "").split(":"))
        fit = topic.fit(comparison)
        term = next((term for term in (fit.means if fit else ()) if set(term.split(":")) == asked), "")
        if fit and len(asked) == 2 and term and all(cell.value is not None for cell in fit.means[term]):
            assert comparison.estimate
            caption = "Estimated marginal means of {what} by {factors}, with {level} confidence intervals."
            what = ", ".join(filter(None, [topic.label(comparison.outcome), topic.subset(comparison)]))
            factors, level = series(list(map(topic.label, term.split(":")))), numbers.percent(comparison.estimate.level)
            return Figure(
                Drawing.INTERACTION, say(caption, what=what, factors=factors, level=level), [comparison], term=term
            )
    return None


def _ranks(topic: Topic) -> Figure | None:
    if not mean_ranks(topic):
        return None
    [outcome] = topic.hypothesis.outcome
    first = Trusted("best" if topic.columns[outcome].better else "highest")
    if topic.judged.mean_ranks:
        over, nowhere = f"over {topic.noun.plural}", ""
    else:
        over, nowhere = f"over {' and '.join(map(topic.label, topic.hypothesis.slices))}", " anywhere"
    caption = "Mean rank in {outcome} {over}, where 1 is the {first}. "
    if {frozenset(each.groups) for each in topic.comparisons} - apart(topic, surely=True):
        caption += "Vertical bars, if any, join neighbours of which no two differ significantly{nowhere}."
    else:
        caption += "Every pair differs significantly" + (" somewhere." if nowhere else ".")
    return Figure(
        Drawing.RANKS,
        say(caption, outcome=topic.label(outcome), over=over, first=first, nowhere=nowhere),
        topic.computed,
    )


def _primary(topic: Topic, *, public: bool) -> Iterator[Figure]:
    """The first comparison's own values: unit by unit only where the data are `public`."""
    first = topic.computed[0]
    what = say("{id} ({title})" if len(topic.comparisons) > 1 else "{id}", id=topic.id, title=topic.title(first))
    if "decision" in first.details:
        caption = (
            "The log likelihood ratio of {what} {when}. The test stops at the first dashed boundary that it reaches: "
            "the upper one rejects the null hypothesis."
        )
        when = Trusted("as the outcomes arrived" if public else "after its last outcome")
        yield Figure(Drawing.PATH, say(caption, what=what, when=when), [first])
        return
    if "look" in first.details:
        caption = (
            "The evidence for {what} at each planned look, as the *z* of its unadjusted *p*, against the boundary "
            "that spends α over the looks. A look on or above the boundary is significant."
        )
        yield Figure(Drawing.LOOKS, say(caption, what=what), [first])
    if _shows_its_values(topic, first, public=public):
        yield Figure(Drawing.POINTS, join(_points_caption(topic, first, what, public=public)), [first])


def _shows_its_values(topic: Topic, comparison: Comparison, *, public: bool) -> bool:
    """Whether the outcome's own values say anything of the estimate."""
    assert comparison.estimate
    measure = quantity(comparison.estimate.name)
    if topic.scripted or topic.judged.curves or len(topic.computed) >= LEAST_IN_FOREST:
        return False
    if measure.kind is Kind.ASSOCIATION:
        return public
    scored = "metric" in comparison.details and not measure.in_units
    modelled = measure.kind in (Kind.COEFFICIENT, Kind.MEDIATED) or topic.hypothesis.contrasting
    modelled = modelled or bool(comparison.term and not comparison.groups)
    described = all(group.mean is not None for group in comparison.descriptives)
    return described and not (scored or modelled or len(comparison.n) > MOST_GROUPS)


def _points_caption(topic: Topic, comparison: Comparison, what: Rich, *, public: bool) -> Iterator[Words]:
    assert comparison.estimate
    measure, outcome = quantity(comparison.estimate.name), topic.label(comparison.outcome)
    if measure.kind is Kind.ASSOCIATION:
        other = topic.label(topic.hypothesis.test.process().correlated or "")
        left = f"each {topic.noun.singular}'s {outcome} against {other}"
    elif comparison.binary:
        left = f"the {rate_of(outcome)} in each group" if comparison.groups else f"the {rate_of(outcome)}"
    elif not public:
        left = f"the mean {outcome}, with one standard deviation either side"
    else:
        each = "line" if topic.hypothesis.design.matched else "point"
        left = f"{outcome}, with a {each} for each {topic.noun.singular} and bars at the means"
    yield say(
        "The data of {what}. Left: {left}. Right: {name} with its {level} confidence interval; the dashed "
        "line marks the null value.",
        what=what,
        left=left,
        name=Trusted(definite(measure.words)),
        level=numbers.percent(comparison.estimate.level),
    )
    if "averaged_over" in comparison.details:
        yield Trusted(f"The left takes no account of the {comparison.details['averaged_over']}, and the right does.")
    if topic.references(comparison.estimate)[1]:
        yield _dotted([topic])
    if max(comparison.n) > MOST_POINTS and public and not comparison.binary:
        yield Trusted(f"At most {MOST_POINTS:,} points of a group are drawn, evenly spread.")


def _dotted(topics: Sequence[Topic]) -> Trusted:
    marks = {"the margin": any(topic.hypothesis.margin for topic in topics)}
    marks["the smallest effect of interest"] = any(topic.hypothesis.smallest_effect for topic in topics)
    return Trusted(f"Dotted lines mark {' or '.join(mark for mark, drawn in marks.items() if drawn)}.")


def _overviews(topics: Sequence[Topic]) -> Iterator[Figure]:
    """For the hypotheses of one family, or for one set of estimates."""
    every = [comparison for topic in topics for comparison in topic.computed]
    if len(every) < LEAST_IN_FOREST:
        return
    if together := _forest(topics, every):
        yield together
    else:
        yield from filter(None, (_forest([topic], topic.computed) for topic in topics[:3]))
    correction = CORRECTIONS[topics[0].family.correction]
    if correction.false_discovery:
        caption = (
            "The *p*-values of the {size} comparisons of {ids}, ranked, on logarithmic axes. The line is the {name} "
            "threshold for a false discovery rate of {alpha}: the last point under it, and all before that, pass."
        )
        size, alpha = numbers.count(every[0].family_size or 0), numbers.exact(topics[0].alpha, bounded=True)
        words = say(caption, size=size, ids=_ids(topics), name=Trusted(correction.label), alpha=alpha)
        yield Figure(Drawing.RANKED, words, every)


def _ids(topics: Sequence[Topic]) -> str:
    return plain(series([topic.id for topic in topics])) if len(topics) <= 5 else f"{len(topics)} hypotheses"


def _scale_of(comparison: Comparison) -> tuple[str | None, ...]:
    """Estimates can share an axis where this is equal. A coefficient is in the units of its term too."""
    assert comparison.estimate
    coefficient = (
        quantity(comparison.estimate.name).kind in (Kind.COEFFICIENT, Kind.CONTRAST) or "code" in comparison.details
    )
    return comparison.outcome, comparison.estimate.name, comparison.term if coefficient else None


def _signed_effect(comparison: Comparison) -> Estimate | None:
    """Its effect size, unless that would draw opposite estimates alike."""
    estimate, effect = comparison.estimate, comparison.effect
    if not (estimate and effect and effect.value is not None):
        return None
    return effect if quantity(effect.name).signed or not quantity(estimate.name).signed else None


def _forest(topics: Sequence[Topic], every: Sequence[Comparison]) -> Figure | None:
    of_effects = len(set(map(_scale_of, every))) > 1
    rows = [comparison for comparison in every if not of_effects or _signed_effect(comparison)]
    shown = [found for row in rows if (found := row.effect if of_effects else row.estimate)]
    if len(rows) < LEAST_IN_FOREST or len({found.name for found in shown}) > 1:
        return None
    tested, levels = topics[0].hypothesis.is_judged, sorted({found.level for found in shown})
    caption: list[Words] = [
        say(
            "{name} for {each} {rows} of {ids}{ranked}, with {kind}{level} confidence intervals.",
            name=capital(quantity(shown[0].name).words),
            each=Trusted(f"each of the {len(rows):,}" if len(rows) == len(every) else f"{len(rows):,} of the"),
            rows=Trusted("comparisons" if tested else "estimates"),
            ids=_ids(topics),
            ranked=Trusted(", ranked" if len(rows) > MOST_LABELS else ""),
            kind=Trusted("simultaneous " if topics[0].simultaneous else ""),
            level=Trusted(" or ".join(map(numbers.percent, levels))),
        )
    ]
    if any(row.verdict == "supported" for row in rows):
        met = "are significant" if all(topic.undirected for topic in topics) else "support their hypothesis"
        caption.append(Trusted(f"Filled points {met}."))
    if topics[0].hypothesis.role != "estimate":
        caption.append(Trusted("The dashed line marks the null value."))
    if any(topic.references(shown[0], effects=of_effects)[1] for topic in topics):
        caption.append(_dotted(topics))
    return Figure(Drawing.FOREST, join(caption), rows, of_effects)
