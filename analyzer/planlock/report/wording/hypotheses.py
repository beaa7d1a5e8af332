"""One hypothesis in a report: its claim, how it was tested, and its results in prose or in a table."""

from collections.abc import Iterator, Sequence

from planlock.core.errors import counted, listing
from planlock.core.results import Comparison
from planlock.methods.registry import quantity
from planlock.plan.conditions import in_words
from planlock.report import numbers
from planlock.report.document import Document, Rich, Trusted, Words, capital, definite, join, say, sentence, series
from planlock.report.tables.comparisons import comparisons_table
from planlock.report.topic import Topic
from planlock.report.wording.comparisons import describe
from planlock.report.wording.estimates import name_of
from planlock.report.wording.verdicts import margin

MOST_IN_PROSE = 3
SIDES = {"two_sided": "", "equivalent": ", as two one-sided tests", "greater": ", one-sided", "less": ", one-sided"}
OUTCOMES = {
    "supported": "was supported",
    "opposite": "was not supported, and a result was significant in the opposite direction",
    "continue": "is still open",
    "not_computed": "could not be tested",
}


def write(document: Document, topic: Topic, marks: Words = "") -> None:
    """`marks` names the deviations that touch it."""
    claim = say("**{id}.** {claim}", id=topic.id, claim=sentence(topic.hypothesis.claim))
    if topic.verdict == "not_tested":
        document.paragraph(claim, _not_tested(topic))
        return
    document.paragraph(claim, *_method(topic), *_rules(topic), marks)
    concludes = topic.hypothesis.is_judged and not topic.exploratory and len(topic.comparisons) > 1
    conclusion = _conclusion(topic) if concludes else ""
    if len(topic.comparisons) <= MOST_IN_PROSE:
        for comparison in topic.comparisons:
            document.paragraph(describe(topic, comparison))
        document.paragraph(conclusion)
        return
    cited, blocks = comparisons_table(document, topic)
    document.paragraph(_tally(topic, cited), *_range(topic), conclusion)
    document.blocks += blocks


def _not_tested(topic: Topic) -> Rich:
    template = "The plan tests this only if {condition}. That was not established, so it was not tested."
    said = say(template, condition=in_words(topic.hypothesis.only_if or "", topic.undirected_ids))
    return join([said, say("It keeps its place in its family, with *p* = 1.") if topic.hypothesis.family else ""])


def _rules(topic: Topic) -> Iterator[Words]:
    hypothesis = topic.hypothesis
    if hypothesis.only_if:
        yield say(
            "The plan tests this only if {condition}, as was the case.",
            condition=in_words(hypothesis.only_if, topic.undirected_ids),
        )
    if hypothesis.criterion:
        yield say("The criterion is that {rule}.", rule=in_words(hypothesis.criterion))
    if hypothesis.direction in ("greater", "less"):
        side = "above" if hypothesis.direction == "greater" else "below"
        yield Trusted(f"The test is two-sided, and the plan predicts an estimate {side} the null.")


def _method(topic: Topic) -> Iterator[Words]:
    hypothesis, shown = topic.hypothesis, topic.computed or topic.comparisons
    methods = " or ".join(dict.fromkeys(definite(comparison.method) for comparison in shown))
    rows = say(" on the rows where `{where}`", where=hypothesis.where) if hypothesis.where else ""
    rows = join([say(" on a data frame from outside the plan") if topic.on_frame else "", rows], "")
    if hypothesis.role == "estimate" or (hypothesis.of and topic.computed and topic.computed[0].p is None):
        ending = Trusted("has no p" if hypothesis.criterion else "tests nothing")
        yield say(
            "This is an estimate{rows}, with the interval of {test}; it {ending}.",
            rows=rows,
            test=methods,
            ending=ending,
        )
        yield from _options(topic, shown)
        return
    yield say(
        "This was {verb}{rows} with {test}{sides}{level}.",
        verb=Trusted("checked" if hypothesis.role == "check" else "tested"),
        rows=rows,
        test=methods,
        sides=Trusted(SIDES[hypothesis.alternative]),
        level=Trusted("" if hypothesis.criterion else f", at α = {numbers.exact(topic.alpha, bounded=True)}"),
    )
    yield from _options(topic, shown)
    if topic.computed and all(comparison.p is None for comparison in topic.computed):
        return
    which = " of the first comparison" if len({comparison.null for comparison in topic.comparisons}) > 1 else ""
    null = topic.comparisons[0].null.replace(" -", " −")
    yield say("The null hypothesis{which} is that {null}.", which=Trusted(which), null=null)
    yield from _thresholds(topic, shown[0])


def _options(topic: Topic, shown: Sequence[Comparison]) -> Iterator[Words]:
    hypothesis, details = topic.hypothesis, shown[0].details
    if particulars := hypothesis.test.particulars(topic.label):
        yield say("It used {particulars}.", particulars=particulars)
    if hypothesis.test.process().event and hypothesis.strata:
        yield say("It was stratified by {strata}.", strata=listing(map(topic.label, hypothesis.strata)))
    if structures := dict.fromkeys(each.details["random"] for each in shown if "random" in each.details):
        yield say("The random effects were {each}.", each=join((say("`{it}`", it=it) for it in structures), " or "))
    if files := details.get("code"):
        each = [say("`{file}` (`{digits}`)", file=file, digits=digits[:12]) for file, digits in files.items()]
        yield say("Its code, with the start of each SHA-256 hash, is {each}.", each=series(each))
    if "signature" in details:
        yield say("sacreBLEU's signature is `{signature}`.", signature=details["signature"])
    if "interval" in details:
        how = ""
        if hypothesis.cluster or hypothesis.strata:
            how = ", drawing"
            how += f" whole clusters of {listing(hypothesis.cluster)}" if hypothesis.cluster else ""
            how += f" within {listing(hypothesis.strata)}" if hypothesis.strata else ""
        yield say("Intervals are {kind} bootstrap intervals{how}.", kind=Trusted(details["interval"]), how=how)


def _thresholds(topic: Topic, first: Comparison) -> Iterator[Words]:
    if (smallest := topic.hypothesis.smallest_effect) and first.effect and first.estimate:
        scale = topic.scale([first], effects=bool(smallest.effect))
        size = scale.with_units(scale.planned(smallest.effect or smallest.estimate or 0))
        named = say((quantity(first.effect.name).symbol or "an effect") + " of ") if smallest.effect else ""
        yield say("The smallest effect of interest is {named}{size}.", named=named, size=size)
    if topic.guards and first.estimate:
        yield say("That tests non-inferiority, with a margin of {margin}.", margin=margin(topic, topic.scale([first])))
    if topic.family.intervals == "simultaneous" and (first.family_size or 1) > 1:
        yield say("The intervals are simultaneous: they are widened to cover the whole family together.")


def _conclusion(topic: Topic) -> Rich:
    require = topic.hypothesis.require
    needed = Trusted({"all": "all", "any": "at least one"}.get(str(require), f"at least {require}"))
    if topic.verdict == "supported" and topic.undirected:
        template = (
            "{id} required {needed} of its comparisons to be significant, and that is so; no direction was planned."
        )
        return say(template, id=topic.id, needed=needed)
    return say(
        "{id}, which required {needed} of its comparisons to meet the criterion, {outcome}.",
        id=topic.id,
        needed=needed,
        outcome=Trusted(OUTCOMES.get(topic.verdict, "was not supported")),
    )


def _tally(topic: Topic, cited: Rich) -> Rich:
    good = sum(comparison.verdict in ("supported", "passed") for comparison in topic.comparisons)
    values: dict[str, Words] = {
        "good": numbers.count(good),
        "all": numbers.count(len(topic.comparisons)),
        "cited": cited,
    }
    if topic.hypothesis.role == "estimate" and not topic.hypothesis.criterion:
        return say("{cited} gives the {all} estimates.", **values)
    if topic.hypothesis.role == "check":
        return say("Of the {all} comparisons, {good} passed ({cited}).", **values)
    if topic.exploratory:
        return say("Of the {all} comparisons, {good} survived correction over the whole record ({cited}).", **values)
    how = topic.adjustment(topic.comparisons[0])
    values |= {"criterion": Trusted(topic.criterion), "cited": join([Trusted(how or ""), cited], "; ")}
    if topic.undirected:
        return say("Of the {all} comparisons, {good} showed a significant difference ({cited}).", **values)
    return say("The {criterion} was met in {good} of {all} comparisons ({cited}).", **values)


def _range(topic: Topic) -> Iterator[Words]:
    computed = topic.computed
    if len(computed) > 1 and topic.on_one_scale:
        ordered = sorted(computed, key=lambda comparison: (comparison.estimate and comparison.estimate.value) or 0.0)
        low, high = (_extreme(topic, comparison) for comparison in (ordered[0], ordered[-1]))
        name = f"{name_of(computed[0])}, {topic.order}," if topic.order else name_of(computed[0])
        yield say("The {name} ranged from {low} to {high}.", name=name, low=low, high=high)
    if absent := len(topic.comparisons) - len(computed):
        yield Trusted(f"{capital(counted(absent, 'comparison'))} could not be computed.")


def _extreme(topic: Topic, comparison: Comparison) -> Rich:
    assert comparison.estimate
    scale = topic.scale(topic.computed)
    which = join([topic.title(comparison), scale.labelled_interval(comparison.estimate)], "; ")
    return say("{value} ({which})", value=scale.amount(comparison.estimate.value), which=which)
