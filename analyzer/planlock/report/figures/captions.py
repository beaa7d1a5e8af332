"""Which figures a report has, and their captions. Neither depends on whether the data are at hand."""

from collections.abc import Iterator, Sequence

from planlock.core.quantities import quantity
from planlock.core.results import Comparison
from planlock.report import numbers
from planlock.report.document import Figure, Trusted, Words, capital, definite, join, plain, say, series
from planlock.report.topic import Topic
from planlock.stats.corrections import CORRECTIONS

DOTTED = "Dotted lines mark the smallest effect of interest, or the margin."
MOST_LABELS, MOST_POINTS, MOST_GROUPS = 40, 2000, 12


def primary(topic: Topic, *, public: bool) -> Iterator[Figure]:
    """The first comparison's own values: unit by unit only where the data are `public`."""
    one = topic.computed[0]
    assert one.estimate
    kind, what = quantity(one.estimate.name), say("{id} ({title})", id=topic.id, title=topic.title(one))
    if "decision" in one.details:
        caption = (
            "The log likelihood ratio of {what} {when}. The test stops at the first dashed boundary that it reaches: "
            "the upper one rejects the null hypothesis."
        )
        when = Trusted("as the outcomes arrived" if public else "after its last outcome")
        yield Figure("", "", "path", say(caption, what=what, when=when), [one])
        return
    if "look" in one.details:
        caption = (
            "The evidence for {what} at each planned look, as the *z* of its unadjusted *p*, against the boundary "
            "that spends α over the looks. A look on or above the boundary meets the criterion."
        )
        yield Figure("", "", "looks", say(caption, what=what), [one])
    if one.binary and len(topic.computed) > 1:
        return  # two bars would add nothing to the forest plot
    scored = one.details.get("metric") and not kind.in_units
    if (
        scored
        or kind.shape == "coefficient"
        or (one.term and not one.groups)
        or len(one.n) > MOST_GROUPS
        or any(group.mean is None for group in one.descriptives)
        or (kind.shape == "association" and not public)
    ):
        return
    if kind.shape == "association":
        left = say(
            "each unit's {outcome} against its {other}",
            outcome=topic.label(one.outcome),
            other=topic.label(topic.hypothesis.test.term_columns("")[0]),
        )
    elif one.binary:
        left = say(
            "the rate of {outcome} in each group" if one.groups else "the rate of {outcome}",
            outcome=topic.label(one.outcome),
        )
    elif not public:
        left = say("the mean {outcome}, with one standard deviation either side", outcome=topic.label(one.outcome))
    else:
        left = say(
            "each unit's {outcome}"
            + ", with its values joined" * topic.hypothesis.design.matched
            + "; bars mark the means",
            outcome=topic.label(one.outcome),
        )
    dotted = Trusted(f" {DOTTED}" * bool(topic.references(one.estimate)[1]))
    thinned = Trusted(
        f" At most {MOST_POINTS:,} points of a group are drawn, evenly spread."
        * (max(one.n) > MOST_POINTS and public and not one.binary)
    )
    caption = (
        "The data behind {what}. Left: {left}. Right: {name} with its {level} confidence interval; the dashed "
        "line marks the null hypothesis.{dotted}{thinned}"
    )
    yield Figure(
        "",
        "",
        "points",
        say(
            caption,
            what=what,
            left=left,
            name=Trusted(definite(kind.words)),
            level=numbers.percent(one.estimate.level),
            dotted=dotted,
            thinned=thinned,
        ),
        [one],
    )


def overviews(topics: Sequence[Topic]) -> Iterator[Figure]:
    """For the hypotheses of one family, or for one set of estimates."""
    every = [one for topic in topics for one in topic.computed]
    if len(every) < 2:
        return
    together = _forest(topics, every)
    yield from [together] if together else filter(None, (_forest([topic], topic.computed) for topic in topics[:3]))
    correction = CORRECTIONS[topics[0].family.correction]
    if correction.false_discovery:
        caption = (
            "The *p*-values of the {size} comparisons of {ids}, ranked, on logarithmic axes. The line is the {name} "
            "threshold for a false discovery rate of {alpha}: the last point under it, and all before that, pass."
        )
        size, alpha = numbers.count(every[0].family_size or 0), numbers.exact(topics[0].alpha, bounded=True)
        yield Figure(
            "",
            "",
            "ranked",
            say(caption, size=size, ids=_ids(topics), name=Trusted(correction.label), alpha=alpha),
            every,
        )


def _ids(topics: Sequence[Topic]) -> str:
    return plain(series([topic.id for topic in topics])) if len(topics) <= 5 else f"{len(topics)} hypotheses"


def _forest(topics: Sequence[Topic], every: Sequence[Comparison]) -> Figure | None:
    on_one_scale = len({(one.outcome, one.estimate and one.estimate.name) for one in every}) == 1
    on_one_scale &= all(one.estimate and quantity(one.estimate.name).shape != "coefficient" for one in every)
    rows = [one for one in every if on_one_scale or (one.effect and one.effect.value is not None)]
    shown = [found for one in rows if (found := one.estimate if on_one_scale else one.effect)]
    if len(rows) < 2 or len({found.name for found in shown}) > 1:
        return None
    hypotheses, levels = [topic.hypothesis for topic in topics], sorted({found.level for found in shown})
    tested = hypotheses[0].role == "test"
    caption: list[Words] = [
        say(
            "{name} for each of the {n} {rows} of {ids}{ranked}, with {kind} {level} confidence intervals.",
            name=capital(quantity(shown[0].name).words),
            n=numbers.count(len(rows)),
            rows=Trusted("comparisons" if tested else "slices"),
            ids=_ids(topics),
            ranked=Trusted(", ranked" * (len(rows) > MOST_LABELS)),
            kind=Trusted(topics[0].family.intervals),
            level=Trusted(" or ".join(map(numbers.percent, levels))),
        ),
        Trusted(
            "Filled blue points met the preregistered criterion, and open grey ones did not. The dashed line marks "
            "the null hypothesis." * tested
        ),
        Trusted(DOTTED * any(topic.references(shown[0], effects=not on_one_scale)[1] for topic in topics)),
    ]
    return Figure("", "", "forest", join(caption), rows, of_effects=not on_one_scale)
