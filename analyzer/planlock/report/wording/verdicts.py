"""Whether a comparison met its criterion, and why, where its numbers seem to say otherwise."""

import math
from collections.abc import Iterator

from planlock.core.results import Comparison, Estimate, passes
from planlock.methods.capabilities import is_signed
from planlock.methods.registry import quantity
from planlock.report import numbers
from planlock.report.document import Rich, Trusted, Words, say
from planlock.report.numbers import NumberFormat
from planlock.report.topic import Topic
from planlock.report.wording.looks import earlier_crossing


def verdict(topic: Topic, comparison: Comparison, estimate: Estimate) -> Iterator[Words]:
    met = comparison.verdict == "supported"
    if comparison.verdict in ("estimated", "not_computed"):
        return
    if comparison.role == "check":
        yield Trusted(f"The check {comparison.verdict}.")
    elif topic.exploratory:
        survives = comparison.verdict in ("supported", "opposite")
        yield Trusted(f"It {'survives' if survives else 'does not survive'} correction over the whole record.")
        yield Trusted("Its sign is opposite to the one expected." if comparison.verdict == "opposite" else "")
    else:
        scale = topic.scale([comparison])
        yield _criterion(topic, comparison, estimate, scale)
        yield "" if met or comparison.verdict == "opposite" else _compatible(estimate, scale)
        if not comparison.criterion:
            yield _seeming_conflict(topic, comparison, estimate, scale)


def _criterion(topic: Topic, comparison: Comparison, estimate: Estimate, scale: NumberFormat) -> Rich:
    criterion = Trusted(topic.criterion)
    if comparison.verdict == "continue" and comparison.criterion:
        early = Trusted("" if comparison.p is None else ", or at one that crosses its boundary")
        return say("The {it} is judged at the last look{early}, and the study continues.", it=criterion, early=early)
    if comparison.verdict == "continue":
        return say("The {it} has not been met so far, and the study continues to its next look.", it=criterion)
    if comparison.verdict == "opposite":
        return say("This is statistically significant, and opposite to the direction predicted.")
    if comparison.verdict == "supported" and comparison.undirected:
        return say("This is statistically significant; no direction was planned.")
    if comparison.verdict == "supported":
        return say("The {it} was met{what}.", it=criterion, what=_shown(topic, comparison, scale))
    why = "" if comparison.criterion else _shortfall(topic, comparison, estimate, scale)
    return say("The {it} was not met{why}.", it=criterion, why=why)


def margin(topic: Topic, scale: NumberFormat) -> Rich:
    """Of a test of equivalence or of non-inferiority."""
    if not (bounds := topic.hypothesis.bounds):
        return scale.with_units(scale.planned(abs(topic.null)))
    if bounds[0] == -bounds[1]:
        return scale.with_units(Trusted(f"±{scale.planned(bounds[1])}"))
    return scale.with_units(Trusted(f"{scale.planned(bounds[0])} to {scale.planned(bounds[1])}"))


def _shown(topic: Topic, comparison: Comparison, scale: NumberFormat) -> Words:
    if comparison.criterion:
        return ""
    if topic.hypothesis.direction in ("greater", "less"):
        return Trusted(", in the predicted direction")
    if topic.hypothesis.margin:
        return say(": the data support equivalence within the margin of {margin}", margin=margin(topic, scale))
    if topic.guards and topic.pairs:
        first, second = topic.groups(comparison)
        template = ": {first} is non-inferior to {second}, within the margin of {margin}"
        return say(template, first=first, second=second, margin=margin(topic, scale))
    if topic.guards:
        return say(": the data support non-inferiority within the margin of {margin}", margin=margin(topic, scale))
    return ""


def _shortfall(topic: Topic, comparison: Comparison, estimate: Estimate, scale: NumberFormat) -> Words:
    if bounds := topic.hypothesis.bounds:
        low, high = _ends(estimate)
        if low > bounds[1] or high < bounds[0]:
            return say(": the whole interval lies outside the margin of {margin}", margin=margin(topic, scale))
        return say(", so equivalence within the margin of {margin} was not shown", margin=margin(topic, scale))
    if not _rejects(topic, comparison):
        unshown = say(", so non-inferiority within the margin of {margin} was not shown", margin=margin(topic, scale))
        return unshown if topic.guards else ""
    if comparison.details.get("large_enough") is False:
        over = ", over all pairs," if comparison.details.get("zero_differences") and comparison.groups else ""
        return Trusted(f": the result is statistically significant, but{over} short of the smallest effect of interest")
    if "threshold" in comparison.details:
        return say(": ε_{min} was not below its threshold of {it}", it=numbers.exact(comparison.details["threshold"]))
    return ""


def _rejects(topic: Topic, comparison: Comparison) -> bool:
    return passes(comparison.p_adjusted or comparison.p or 1.0, topic.alpha)


def _ends(estimate: Estimate) -> tuple[float, float]:
    low, high = estimate.ci or (None, None)
    return -math.inf if low is None else low, math.inf if high is None else high


def _compatible(estimate: Estimate, scale: NumberFormat) -> Words:
    """An interval without width, as ties can give, is no range of values."""
    low, high = scale.ends(estimate)
    if not estimate.ci or low == high:
        return ""
    if estimate.ci == (None, None):
        return Trusted("The data are compatible with any value, at this level of confidence.")
    return say("The data are compatible with values from {low} to {high}.", low=low, high=scale.with_units(high))


def _seeming_conflict(topic: Topic, comparison: Comparison, estimate: Estimate, scale: NumberFormat) -> Words:
    """Why an interval and a verdict that seem to disagree do not."""
    measure = quantity(estimate.name)
    if not (estimate.ci and measure.signed and any(map(is_signed, topic.hypothesis.tests))):
        return ""
    (low, high), null = _ends(estimate), measure.no_effect(topic.null)
    if bounds := topic.hypothesis.bounds:
        clear = bounds[0] < low and high < bounds[1]
        seems = f"{'lies' if clear else 'does not lie'} within the margin"
    else:
        clear = not low <= null <= high
        seems = f"{'excludes' if clear else 'includes'} {scale.planned(null)}"
    if clear == _rejects(topic, comparison):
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
        return Trusted("but it is not adjusted for the number of comparisons as the criterion is")
    return _other_level(topic) if estimate.level < _test_level(topic) - 1e-9 else ""


def _why_unclear(topic: Topic, comparison: Comparison, estimate: Estimate, null: float) -> Words:
    """The test rejected, and the interval is not clear of the null."""
    if earlier_crossing(topic, comparison):
        return Trusted("because it belongs to this look, and the criterion was met at an earlier one")
    alternative, bound = topic.hypothesis.alternative, comparison.details.get("one_sided_bound")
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
