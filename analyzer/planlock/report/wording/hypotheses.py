"""One hypothesis in a report: its claim, how it was tested, and its results in prose or in a table."""

from collections.abc import Iterator, Sequence

from planlock.core.errors import counted, listing
from planlock.core.quantities import quantity
from planlock.core.results import Comparison
from planlock.report import numbers
from planlock.report.document import Block, Document, Rich, Trusted, Words, capital, definite, join, say, sentence
from planlock.report.numbers import NumberFormat, floor_matters, p_value
from planlock.report.topic import Topic
from planlock.report.wording import sentences

MOST_IN_PROSE = 3
CRITERION = {"supported": "met", "not_supported": "not met", "continue": "not yet", "not_computed": "not computed"}
SURVIVES = {"supported": "yes", "not_supported": "no", "not_computed": "not computed"}


def write(document: Document, topic: Topic, marks: Words = "") -> None:
    """`marks` names the deviations that touch it."""
    document.paragraph(
        say("**{id}.** {claim}", id=topic.id, claim=sentence(topic.hypothesis.claim)), *_method(topic), marks
    )
    if len(topic.comparisons) <= MOST_IN_PROSE:
        for one in topic.comparisons:
            document.paragraph(sentences.describe(topic, one))
        if len(topic.comparisons) > 1 and topic.hypothesis.role == "test" and not topic.exploratory:
            document.paragraph(_conclusion(topic))
        return
    cited, blocks = _table(document, topic)
    document.paragraph(*_summary(topic, cited))
    document.blocks += blocks


def _method(topic: Topic) -> Iterator[Rich]:
    hypothesis, first = topic.hypothesis, (topic.computed or topic.comparisons)[0]
    methods = " or ".join(dict.fromkeys(definite(one.method) for one in topic.computed or topic.comparisons))
    rows = say(" on the rows where `{where}`", where=hypothesis.where) if hypothesis.where else ""
    rows = join([say(" on a data frame from outside the plan") if topic.on_frame else "", rows], "")
    if hypothesis.role == "estimate":
        yield say(
            "This is an estimate{rows}, with the interval of {method}; it tests nothing.", rows=rows, method=methods
        )
        return
    sides = {"two_sided": "", "equivalent": ", as two one-sided tests"}.get(hypothesis.alternative, ", one-sided")
    verb = Trusted("checked" if hypothesis.role == "check" else "tested")
    yield say(
        "This was {verb}{rows} with {method}{sides}, at α = {alpha}.",
        verb=verb,
        rows=rows,
        method=methods,
        sides=Trusted(sides),
        alpha=numbers.exact(topic.alpha, bounded=True),
    )
    if particulars := hypothesis.test.particulars():
        yield say("It used {particulars}.", particulars=particulars)
    several = len({one.null for one in topic.comparisons}) > 1
    yield say(
        "The null hypothesis{which} is that {null}.",
        which=Trusted(" of the first comparison" * several),
        null=first.null.replace(" -", " −"),
    )
    if "interval" in first.details:
        how = [f"whole clusters of {listing(hypothesis.cluster)}"] * bool(hypothesis.cluster) + [
            f"within {listing(hypothesis.strata)}"
        ] * bool(hypothesis.strata)
        yield say(
            "Intervals are {kind} bootstrap intervals{how}.",
            kind=Trusted(first.details["interval"]),
            how=", drawing " + " ".join(how) if how else "",
        )
    if (smallest := hypothesis.smallest_effect) and first.effect and first.estimate:
        scale = topic.scale([first], effects=bool(smallest.effect))
        size = scale.with_units(scale.planned(smallest.effect or smallest.estimate or 0))
        named = say((quantity(first.effect.name).symbol or "an effect") + " of ") if smallest.effect else ""
        yield say("The smallest effect of interest is {named}{size}.", named=named, size=size)
    if topic.family.intervals == "simultaneous" and (first.family_size or 1) > 1:
        yield say("The intervals are simultaneous: they are widened to cover the whole family together.")


def _conclusion(topic: Topic) -> Rich:
    needed = "all of its comparisons" if topic.hypothesis.require == "all" else "at least one of its comparisons"
    outcome = {"supported": "was supported", "continue": "is still open", "not_computed": "could not be tested"}
    return say(
        "{id}, which required {needed} to meet the criterion, {outcome}.",
        id=topic.id,
        needed=Trusted(needed),
        outcome=Trusted(outcome.get(topic.verdict, "was not supported")),
    )


def _summary(topic: Topic, cited: Rich) -> Iterator[Words]:
    total, role = len(topic.comparisons), topic.hypothesis.role
    good = numbers.count(sum(one.verdict in ("supported", "passed") for one in topic.comparisons))
    values: dict[str, Words] = {"good": good, "total": numbers.count(total), "cited": cited}
    if role == "estimate":
        yield say("{cited} gives the {total} estimates.", **values)
    elif role == "check" or topic.exploratory:
        yield say(
            "Of the {total} comparisons, {good} "
            + ("passed" if role == "check" else "survived correction over the whole record")
            + " ({cited}).",
            **values,
        )
    else:
        how = topic.adjustment(topic.comparisons[0])
        yield say(
            "The preregistered criterion was met in {good} of {total} comparisons ({how}{cited}).",
            how=Trusted(f"{how}; " if how else ""),
            **values,
        )
    if len(topic.computed) > 1 and _one_scale(topic, topic.computed):
        ordered = sorted(topic.computed, key=lambda one: (one.estimate and one.estimate.value) or 0.0)
        scale, name = topic.scale(topic.computed), _estimate_words(topic.computed[0])
        low, high = (_extreme(topic, one, scale) for one in (ordered[0], ordered[-1]))
        yield say("The {name}{order} ranged from {low} to {high}.", name=name, order=_order(topic), low=low, high=high)
    if absent := total - len(topic.computed):
        yield Trusted(f"{capital(counted(absent, 'comparison'))} could not be computed.")
    if role == "test" and not topic.exploratory:
        yield _conclusion(topic)


def _extreme(topic: Topic, one: Comparison, scale: NumberFormat) -> Rich:
    assert one.estimate
    which = join([topic.title(one), scale.labelled_interval(one.estimate)], "; ")
    return say("{value} ({which})", value=scale.with_units(scale.number(one.estimate.value)), which=which)


def _order(topic: Topic) -> str:
    pairs = {one.groups for one in topic.comparisons}
    signed = topic.computed[0].estimate and quantity(topic.computed[0].estimate.name).signed
    if not (topic.hypothesis.compare and topic.hypothesis.compare.pairs and signed):
        return ""
    return ", {} minus {},".format(*topic.groups(topic.comparisons[0])) if len(pairs) == 1 else ", first minus second,"


def _estimate_words(one: Comparison) -> str:
    name = one.estimate.name if one.estimate else ""
    if one.binary and quantity(name).in_units:
        return "difference in proportions" if one.groups else "proportion"
    return quantity(name).words.replace("statistic", one.details.get("metric", "statistic"))


def _one_scale(topic: Topic, comparisons: Sequence[Comparison]) -> bool:
    kinds = {
        (one.estimate and one.estimate.name, one.binary, getattr(topic.columns.get(one.outcome), "units", None))
        for one in comparisons
    }
    return len(kinds) == 1 and (
        len({one.outcome for one in comparisons}) in (1, len(comparisons)) or topic.comparisons[0].binary
    )


def quantity_column(topic: Topic, *, effects: bool) -> tuple[Words, list[Words]]:
    """Where the rows hold different quantities, each cell names its own."""
    found = [one.effect if effects else one.estimate for one in topic.comparisons]
    if (effects and all(one.effect == one.estimate or one.role == "estimate" for one in topic.comparisons)) or not any(
        found
    ):
        return "", [""] * len(found)
    alike: dict[tuple[str, str], list[Comparison]] = {}
    for one, value in zip(topic.comparisons, found, strict=True):
        if value:
            alike.setdefault((value.name, "" if effects else one.outcome), []).append(one)
    scales: dict[tuple[str, str], NumberFormat] = {
        key: topic.scale(group, effects=effects) for key, group in alike.items()
    }
    names, first = {name for name, _ in alike}, next(filter(None, found))

    def named(name: str) -> Rich:
        return say(
            quantity(name).symbol
            or capital(
                _estimate_words(topic.computed[0]) if len(names) == 1 and not effects else quantity(name).words
            ).replace("Difference in proportions", "Difference")
        )

    cells: list[Words] = [
        join(
            [
                named(value.name) if len(names) > 1 else "",
                scales[value.name, "" if effects else one.outcome].cell(value),
            ],
            " = ",
        )
        if value
        else ""
        for one, value in zip(topic.comparisons, found, strict=True)
    ]
    units = {scale.units for scale in scales.values()}
    unit = f", {units.pop()}" if len(units) == 1 and all(units) else ""
    title = named(first.name) if len(names) == 1 else Trusted("Effect size" if effects else "Estimate")
    return say("{title}{unit} [{level} CI]", title=title, unit=unit, level=numbers.percent(first.level)), cells


def p_cell(one: Comparison, alpha: float) -> Words:
    return "" if one.p is None else say("{p}^{a}" if floor_matters(one) else "{p}", p=p_value(one.p, alpha))


def floor_note(rows: Sequence[Comparison]) -> Words:
    return say("^{a}The smallest *p* that the test could have given.") if any(map(floor_matters, rows)) else ""


def _table(document: Document, topic: Topic) -> tuple[Rich, list[Block]]:
    rows, alpha, role = topic.comparisons, topic.alpha, topic.hypothesis.role
    adjustment = topic.adjustment((topic.computed or rows)[0]) if role == "test" else None
    verdicts = SURVIVES if topic.exploratory else CRITERION

    def n_cell(one: Comparison) -> Trusted:
        return (
            numbers.count(sentences.sample_size(topic, one))
            if topic.hypothesis.design.matched or len(one.n) != 2
            else Trusted(f"{one.n[0]:,}; {one.n[1]:,}")
        )

    columns: list[tuple[Words, Sequence[Words]]] = [
        (Trusted("Comparison" if role == "test" else "Slice"), [topic.title(one) for one in rows]),
        (say("*n*"), list(map(n_cell, rows))),
        quantity_column(topic, effects=False),
        quantity_column(topic, effects=True),
        (Trusted("Statistic"), [numbers.statistic(one.statistic) if one.statistic else "" for one in rows]),
        (say("*p*"), [p_cell(one, alpha) for one in rows]),
        (say("*p*_{adj}"), [p_value(one.p_adjusted, alpha) if adjustment and one.p_adjusted else "" for one in rows]),
        (
            Trusted("Survives" if topic.exploratory else "Criterion" if role == "test" else "Result"),
            [Trusted("" if one.verdict == "estimated" else verdicts.get(one.verdict, one.verdict)) for one in rows],
        ),
    ]
    reasons: dict[str, list[str]] = {}
    for one in rows:
        fallback = one.details.get("fallback")
        for reason in filter(
            None, [one.reason, fallback and f"{definite(one.method)} ran, as planned, because {fallback['because']}"]
        ):
            reasons.setdefault(reason, []).append(topic.title(one))
    simultaneous = topic.family.intervals == "simultaneous" or any("own_correction" in one.details for one in rows)
    note = [
        say("*n* counts pairs.") if topic.hypothesis.design.matched else "",
        f"Differences are {_order(topic).strip(', ')}." if topic.computed and _order(topic) else "",
        say("*p* allows for the planned looks.") if topic.looks else "",
        say("*p*_{adj} is {how}.", how=Trusted(adjustment)) if adjustment else "",
        Trusted(
            "Intervals are simultaneous."
            if simultaneous
            else "Intervals are individual, not adjusted for multiplicity."
        ),
        floor_note(rows),
        *(f"{listing(titles, 4)}: {reason}." for reason, titles in list(reasons.items())[:6]),
    ]
    caption = f"Results for {topic.id}" + f" ({topic.common})" * bool(topic.common) + "."
    return document.table(caption, columns, join(note), text=(0, 7))
