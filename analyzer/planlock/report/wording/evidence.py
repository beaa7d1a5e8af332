"""What follows an estimate: its effect size, its statistic and its p."""

from collections.abc import Iterator

from planlock.core.errors import counted
from planlock.core.results import Comparison, Estimate
from planlock.methods.registry import quantity
from planlock.report import numbers
from planlock.report.document import Trusted, Words, join, say
from planlock.report.numbers import NumberFormat, floor_matters, p_equals
from planlock.report.topic import Topic

SIDES = {
    "two_sided": "",
    "equivalent": "the larger of two one-sided tests",
    "greater": "one-sided",
    "less": "one-sided",
}


def effect_sizes(topic: Topic, comparison: Comparison) -> Iterator[Words]:
    effect, estimate, details = comparison.effect, comparison.estimate, comparison.details
    assert estimate
    if effect and effect.name != estimate.name and effect.value is not None and comparison.role != "estimate":
        scale, measure = topic.scale([comparison], effects=True), quantity(effect.name)
        yield say((measure.symbol or measure.words) + " = {value}", value=scale.number(effect.value))
        yield scale.labelled_interval(effect)
    if ratio := details.get("risk_ratio"):
        low, high = details["risk_ratio_ci"]
        relative = Estimate(name="odds_ratio", value=ratio, ci=(low, high), level=estimate.level)
        scale = NumberFormat.of([relative])
        yield say("risk ratio = {value}", value=scale.number(ratio))
        yield scale.labelled_interval(relative)
    if "auc" in details:
        yield say("AUC = {value}", value=numbers.fixed(details["auc"], 2, bounded=True))


def bayes_factor(comparison: Comparison) -> Words:
    return say("*BF*_{10} = {value}", value=numbers.significant(comparison.bf10)) if comparison.bf10 else ""


def sample_size(topic: Topic, comparison: Comparison) -> int:
    return comparison.n[0] if topic.hypothesis.design.matched else sum(comparison.n)


def test(topic: Topic, comparison: Comparison) -> Iterator[Words]:
    """A checker recomputes a two-sided p from the statistic before it, so no other p may stand there unmarked."""
    if comparison.p is None:
        return
    statistic, details = comparison.statistic, comparison.details
    adjustment = topic.adjustment(comparison) if comparison.p_adjusted is not None else None
    adjusted = p_equals(comparison.p_adjusted or 1.0, topic.alpha)
    repeats_estimate = statistic and statistic.name == "D"
    own_correction = "own_correction" in details
    if statistic and not repeats_estimate and not (own_correction and topic.exploratory):
        yield numbers.statistic(statistic, sample_size(topic, comparison))
    if own_correction and adjustment and not topic.exploratory:  # the statistic is that of the adjusted p
        yield say("{p} ({how})", p=adjusted, how=Trusted(adjustment))
        return
    source = Trusted(details.get("p_from", "") if statistic else "")
    plain_p = join([source, p_equals(details.get("p_nominal", comparison.p), topic.alpha)])
    tested = join([plain_p, _floor(topic, comparison), Trusted(SIDES[topic.hypothesis.alternative])], ", ")
    further = []
    if "p_nominal" in details:
        further.append(say("allowing for the planned looks, {p}", p=p_equals(comparison.p, topic.alpha)))
    if adjustment:
        further.append(say("{how}, {p}", how=Trusted(adjustment), p=adjusted))
    yield say("{tested} ({further})", tested=tested, further=join(further, "; ")) if further else tested


def _floor(topic: Topic, comparison: Comparison) -> Words:
    if not floor_matters(comparison):
        return ""
    n = comparison.n
    if basis := comparison.details.get("floor_basis"):
        basis = basis.replace(" units", f" {topic.unit_noun}s")
    elif len(n) == 2 and not topic.hypothesis.design.matched:
        basis = f"groups of {n[0]:,} and {n[1]:,}"
    else:
        basis = counted(n[0], "pair" if len(n) == 2 else topic.unit_noun)
    return Trusted(f"the smallest that {basis} can give")
