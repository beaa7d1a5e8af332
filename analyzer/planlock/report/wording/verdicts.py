"""Whether a result supports its hypothesis, and why, where its numbers seem to say otherwise."""

import math
from collections.abc import Iterator

from planlock.core.quantities import Kind
from planlock.core.results import Comparison, Estimate, passes
from planlock.methods.capabilities import is_signed
from planlock.methods.registry import quantity
from planlock.report import numbers
from planlock.report.numbers import NumberFormat
from planlock.report.text import Rich, Trusted, Words, say
from planlock.report.topic import Topic
from planlock.report.wording import looks
from planlock.report.wording.estimates import follows_its_test


def _predicted(topic: Topic, comparison: Comparison) -> bool:
    """Whether a sign was predicted, and is all that the verdict is about."""
    hypothesis = topic.hypothesis
    plain = not (comparison.criterion or topic.guards or topic.exploratory or topic.amended)
    return plain and bool(hypothesis.side) and hypothesis.role == "test"


def ending(topic: Topic, comparison: Comparison) -> Words:
    """The clause that closes the estimate's sentence."""
    if comparison.verdict == "opposite":
        return Trusted(
            f"significant in the direction opposite to that {'expected' if topic.exploratory else 'predicted'}"
        )
    if comparison.verdict == "supported" and _predicted(topic, comparison):
        return Trusted("as predicted")
    return ""


def of(topic: Topic, comparison: Comparison) -> Iterator[Words]:
    """The sentences on this comparison. `of_hypothesis` follows those of all."""
    estimate = comparison.estimate
    if not estimate or comparison.verdict in ("estimated", "not_computed"):
        return
    if comparison.role == "check":
        yield Trusted(f"The check {comparison.verdict}.")
    elif topic.exploratory:
        survives = comparison.verdict in ("supported", "opposite")
        yield Trusted(f"This {'remains' if survives else 'is not'} significant after correction.")
    elif comparison.criterion:
        yield _by_criterion(topic, comparison)
    else:
        scale = topic.scale([comparison])
        yield _by_test(topic, comparison, estimate, scale)
        yield _seeming_conflict(topic, comparison, estimate, scale)


def _by_criterion(topic: Topic, comparison: Comparison) -> Words:
    if comparison.verdict == "continue":
        early = "" if comparison.p is None else ", or at one that crosses its boundary"
        return Trusted(f"The criterion is judged at the last look{early}.")
    which = "criterion of the amended plan" if topic.amended else "criterion"
    return Trusted(f"The {which} was {'met' if comparison.verdict == 'supported' else 'not met'}.")


def _by_test(topic: Topic, comparison: Comparison, estimate: Estimate, scale: NumberFormat) -> Words:
    hypothesis, met = topic.hypothesis, comparison.verdict == "supported"
    if comparison.verdict == "opposite":
        return ""
    if hypothesis.margin or topic.guards:
        return _against_margin(topic, comparison, estimate, scale)
    if comparison.details.get("large_enough") is not None and topic.rejects(comparison):
        over = ", over all pairs," if comparison.details.get("zero_differences") and comparison.groups else ""
        relation = (
            "reaches" if comparison.details["large_enough"] else "is statistically significant, but falls short of"
        )
        return say(
            f"This{over} {relation} the smallest effect of interest ({{size}}).", size=smallest(topic, comparison)
        )
    if "threshold" in comparison.details and topic.rejects(comparison) and not met:
        return say("ε_{min} was not below its threshold of {it}.", it=numbers.exact(comparison.details["threshold"]))
    said_already = follows_its_test(topic, comparison) or (met and _predicted(topic, comparison))
    if said_already or (len(topic.comparisons) == 1 and not comparison.undirected):
        return ""
    if topic.rejects(comparison) or met:
        return Trusted("This was statistically significant.")
    return Trusted(f"This was not {'yet ' if comparison.verdict == 'continue' else ''}statistically significant.")


def smallest(topic: Topic, comparison: Comparison) -> Words:
    least = topic.hypothesis.smallest_effect
    assert least and comparison.effect and comparison.estimate
    if least.estimate:
        scale = topic.scale([comparison])
        return scale.with_units(scale.planned(topic.as_shown(least.estimate, comparison.estimate)))
    measure, scale = quantity(comparison.effect.name), topic.scale([comparison], effects=True)
    return say((measure.symbol or measure.words) + " = {size}", size=scale.planned(least.effect or 0.0))


def _bounds(topic: Topic, estimate: Estimate) -> list[float]:
    return [topic.as_shown(end, estimate) for end in topic.hypothesis.bounds or ()]


def margin(topic: Topic, estimate: Estimate, scale: NumberFormat) -> Rich:
    """Of a test of equivalence or of non-inferiority."""
    if not (bounds := _bounds(topic, estimate)):
        ratio = quantity(estimate.name).kind is Kind.RATIO
        return scale.with_units(scale.planned(topic.no_effect(estimate) if ratio else abs(topic.null)))
    if bounds[0] == -bounds[1]:
        return scale.with_units(Trusted(f"±{scale.planned(bounds[1])}"))
    return scale.with_units(Trusted(f"{scale.planned(bounds[0])} to {scale.planned(bounds[1])}"))


def _against_margin(topic: Topic, comparison: Comparison, estimate: Estimate, scale: NumberFormat) -> Rich:
    within, bounds = margin(topic, estimate, scale), _bounds(topic, estimate)
    if comparison.verdict != "supported":
        low, high = _ends(estimate)
        if bounds and (low > bounds[1] or high < bounds[0]):
            return say("The whole interval lies outside the equivalence margin of {margin}.", margin=within)
        what = Trusted("Equivalence" if bounds else "Non-inferiority")
        yet = Trusted("has not yet been" if comparison.verdict == "continue" else "was not")
        return say("{what} within the margin of {margin} {yet} shown.", what=what, margin=within, yet=yet)
    if not topic.pairs:
        what = Trusted("equivalence" if bounds else "non-inferiority")
        return say("This shows {what} within the margin of {margin}.", what=what, margin=within)
    first, second = topic.groups(comparison)
    relation = Trusted("equivalent" if bounds else "non-inferior")
    template = "We thus found {first} {relation} to {second}, within the margin of {margin}."
    return say(template, first=first, relation=relation, second=second, margin=within)


def of_hypothesis(topic: Topic) -> Words:
    hypothesis, comparisons = topic.hypothesis, topic.comparisons
    if not hypothesis.is_judged or topic.exploratory or topic.verdict == "not_computed":
        return ""
    called = topic.id if topic.id[0].isupper() else "This hypothesis"
    name = f"{called}, as amended," if topic.amended else called
    if topic.undirected and topic.verdict == "supported":
        return Trusted("We had predicted no direction.")
    said = ending(topic, comparisons[0]) or hypothesis.margin or topic.guards or hypothesis.criterion
    if len(comparisons) == 1 and said and topic.verdict == "supported" and not topic.amended:
        return ""
    if len(comparisons) > 1 and (hypothesis.require != "all" or topic.verdict != "supported"):
        every = "both comparisons" if len(comparisons) == 2 else "all comparisons"
        needed = {"all": every, "any": "at least one comparison"}
        how_many = Trusted(needed.get(str(hypothesis.require), f"{hypothesis.require} comparisons"))
        name = f"{called}{' as amended' if topic.amended else ''}, which required {how_many} to hold,"
    elif hypothesis.of:
        name = f"In this analysis, {hypothesis.of}"
    outcomes = {"supported": "was supported", "continue": "is undecided at this look"}
    return say("{name} {outcome}.", name=name, outcome=Trusted(outcomes.get(topic.verdict, "was not supported")))


def _ends(estimate: Estimate) -> tuple[float, float]:
    low, high = estimate.ci or (None, None)
    return -math.inf if low is None else low, math.inf if high is None else high


def _seeming_conflict(topic: Topic, comparison: Comparison, estimate: Estimate, scale: NumberFormat) -> Words:
    """Why an interval and a verdict that seem to disagree do not."""
    measure = quantity(estimate.name)
    if not (estimate.ci and measure.signed and any(map(is_signed, topic.hypothesis.tests))):
        return ""
    (low, high), null = _ends(estimate), topic.no_effect(estimate)
    if bounds := _bounds(topic, estimate):
        clear = bounds[0] < low and high < bounds[1]
        seems = f"{'lies' if clear else 'does not lie'} within the margin"
    else:
        clear = not low <= null <= high
        seems = f"{'excludes' if clear else 'includes'} {scale.planned(null)}"
    if clear == topic.rejects(comparison):
        return ""
    why = _why_clear(topic, comparison, estimate, null) if clear else _why_unclear(topic, comparison, estimate, null)
    otherwise = say("because it and the *p* come from different methods, which need not agree")
    return say("The interval {seems}, {why}.", seems=Trusted(seems), why=why or otherwise)


def _test_level(topic: Topic) -> float:
    """That of the interval which agrees with the unadjusted test."""
    return 1 - topic.alpha * (1 if topic.hypothesis.alternative == "two_sided" else 2)


def _other_level(topic: Topic) -> Rich:
    return say(
        "but its level is not that of the test, where α = {alpha}", alpha=numbers.exact(topic.alpha, bounded=True)
    )


def _why_clear(topic: Topic, comparison: Comparison, estimate: Estimate, null: float) -> Words:
    """The interval is clear of the null, and the test did not reject."""
    (low, high), alternative = _ends(estimate), topic.hypothesis.alternative
    if (alternative == "greater" and high < null) or (alternative == "less" and low > null):
        return Trusted("on the side opposite to the one predicted")
    if passes(comparison.p or 1.0, topic.alpha):
        return Trusted("but unlike the test it is not adjusted for the number of comparisons")
    return _other_level(topic) if estimate.level < _test_level(topic) - 1e-9 else ""


def _why_unclear(topic: Topic, comparison: Comparison, estimate: Estimate, null: float) -> Words:
    """The test rejected, and the interval is not clear of the null."""
    if looks.deciding(topic, comparison):
        return Trusted("because it belongs to this look, and the test was decided at an earlier one")
    alternative, bound = topic.hypothesis.alternative, comparison.details.get("one_sided_bound")
    bound = None if bound is None else topic.as_shown(bound, estimate)
    if bound is not None and (bound > null if alternative == "greater" else bound < null):
        return say(
            "because it is two-sided and the test is one-sided; the one-sided {side} bound is {bound}",
            side=Trusted("lower" if alternative == "greater" else "upper"),
            bound=topic.scale([comparison]).number(bound),
        )
    if estimate.ci and null in estimate.ci:
        return Trusted("as one of its ends, where tied values hold it")
    # A one-sided bound has the level of its interval, so the sides alone explain nothing where it is known.
    agreeing = _test_level(topic) if bound is None else 1 - topic.alpha
    return _other_level(topic) if estimate.level > agreeing + 1e-9 else ""
