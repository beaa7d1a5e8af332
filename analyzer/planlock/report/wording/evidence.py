"""What follows an estimate: its interval, its effect size, its statistic and its p."""

from collections.abc import Iterator

from planlock.core.results import Comparison, Estimate
from planlock.methods.registry import quantity
from planlock.report import numbers
from planlock.report.numbers import NumberFormat, floor_matters, p_equals
from planlock.report.text import Rich, Trusted, Words, join, say
from planlock.report.topic import Topic
from planlock.report.wording.estimates import follows_its_test

SIDES = {"two_sided": "", "equivalent": "one-sided", "greater": "one-sided", "less": "one-sided"}
STANDARDISED = "cohen_d", "cohen_dz", "standardised_coefficient", "partial_eta_squared"
LEAST_SHARE = 0.0005  # of the variance; less is printed as .000


def of(topic: Topic, comparison: Comparison) -> Iterator[Words]:
    assert comparison.estimate
    scale = topic.scale([comparison])
    if follows_its_test(topic, comparison):
        yield from test(topic, comparison)
        if (comparison.estimate.value or 0) >= LEAST_SHARE or not comparison.statistic:
            yield from _named(comparison.estimate, scale)
        return
    yield scale.labelled_interval(comparison.estimate)
    ratio = risk_ratio(comparison)
    if not ratio and (effect := telling_effect(topic, comparison)):
        yield from _named(effect, topic.scale([comparison], effects=True))
    yield from test(topic, comparison)
    if ratio:  # it comes last, since the p is that of the difference
        yield from _named(ratio, NumberFormat.of([ratio]), "risk ratio")
    if comparison.bf10:
        yield say("*BF*_{10} = {value}", value=numbers.significant(comparison.bf10))


def _named(estimate: Estimate, scale: NumberFormat, name: str = "") -> Iterator[Words]:
    measure = quantity(estimate.name)
    yield say((name or measure.symbol or measure.words) + " = {value}", value=scale.number(estimate.value))
    yield scale.labelled_interval(estimate)


def telling_effect(topic: Topic, comparison: Comparison) -> Estimate | None:
    """Its effect size, unless that tells a reader nothing: over seeds, any steady gap is many standard deviations."""
    effect, estimate = comparison.effect, comparison.estimate
    if (
        not (effect and estimate)
        or effect.name == estimate.name
        or effect.value is None
        or comparison.role == "estimate"
    ):
        return None
    if effect.name in STANDARDISED and (topic.over_seeds or topic.style.medical):
        return None
    negligible = not quantity(effect.name).signed and effect.value < LEAST_SHARE
    return None if negligible or effect.name == "cohen_h" else effect


def risk_ratio(comparison: Comparison) -> Estimate | None:
    if not (comparison.estimate and (ratio := comparison.details.get("risk_ratio"))):
        return None
    low, high = comparison.details["risk_ratio_ci"]
    return Estimate(name="odds_ratio", value=ratio, ci=(low, high), level=comparison.estimate.level)


def sample_size(topic: Topic, comparison: Comparison) -> int:
    return comparison.n[0] if topic.hypothesis.design.matched else sum(comparison.n)


def test(topic: Topic, comparison: Comparison) -> Iterator[Words]:
    """A checker recomputes a two-sided p from the statistic before it, so no other p may stand there unmarked."""
    if comparison.p is None:
        return
    statistic, details = comparison.statistic, comparison.details
    own_correction = "own_correction" in details
    needless = topic.style.medical and comparison.estimate and comparison.estimate.ci
    repeats_estimate = statistic and statistic.name in ("D", "successes")
    if statistic and not (repeats_estimate or needless or (own_correction and topic.exploratory)):
        yield numbers.statistic(statistic, sample_size(topic, comparison))
    adjusted = _labelled("adj", comparison.p_adjusted or 1.0, topic.alpha)
    if own_correction and comparison.p_adjusted and not topic.exploratory:  # the statistic is that of the adjusted p
        yield adjusted
        return
    source = Trusted(details.get("p_from", "") if statistic else "")
    sequential = "p_nominal" in details or "units" in details
    sides = Trusted(SIDES[topic.hypothesis.alternative])
    plain: Words = ""
    if "p_nominal" in details or not sequential:
        plain = join([source, p_equals(details.get("p_nominal", comparison.p), topic.alpha), _purpose(topic)])
    yield from [join([sides, plain])] if topic.style.medical else [plain, sides]
    yield _floor(topic, comparison)
    if sequential:
        yield _labelled("seq", comparison.p, topic.alpha)
    if shows_adjusted(topic, comparison):
        yield adjusted


def _purpose(topic: Topic) -> Trusted:
    if topic.hypothesis.margin:
        return Trusted("for equivalence")
    return Trusted("for non-inferiority" if topic.guards else "")


def _labelled(kind: str, p: float, alpha: float) -> Rich:
    text = numbers.p_value(p, alpha)
    return say(f"*p*_{{{kind}}} {'' if text[0] in '<>' else '= '}{{p}}", p=text)


def shows_adjusted(topic: Topic, comparison: Comparison) -> bool:
    """Not where the adjusted p is as far below what is printed as the plain one."""
    if not (comparison.p and comparison.p_adjusted and topic.adjustment(comparison)):
        return False
    return any(numbers.p_value(p, topic.alpha)[0] != "<" for p in (comparison.p, comparison.p_adjusted))


def _floor(topic: Topic, comparison: Comparison) -> Words:
    if not floor_matters(comparison):
        return ""
    n = comparison.n
    if basis := comparison.details.get("floor_basis"):
        basis = basis.replace(" units", f" {topic.noun.plural}")
    elif len(n) == 2 and not topic.hypothesis.design.matched:
        basis = f"groups of {n[0]:,} and {n[1]:,}"
    else:
        basis = f"{n[0]:,} pairs" if len(n) == 2 else topic.noun.counted(n[0])
    return f"the smallest that {basis} can give"
