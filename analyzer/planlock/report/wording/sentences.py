"""The prose for one comparison. The effect leads; then the test; then the verdict, and what qualifies it."""

from collections.abc import Iterator

from planlock.core.errors import counted
from planlock.core.quantities import quantity
from planlock.core.results import Comparison, Estimate, passes
from planlock.report import numbers
from planlock.report.document import Rich, Trusted, Words, capital, definite, join, plain, rate_of, say, series
from planlock.report.numbers import NumberFormat, floor_matters, p_equals
from planlock.report.topic import Topic


def describe(topic: Topic, one: Comparison) -> Rich:
    where = say("**{slice}.**", slice=capital(topic.slice(one))) if one.slice else ""
    if not one.estimate:
        what = topic.title(one) if len(topic.comparisons) > 1 and not one.slice else topic.label(one.outcome)
        kept = say("It keeps its place in its family, with *p* = 1.") if (one.family_size or 1) > 1 else ""
        return join(
            [where, say("The result for {what} could not be computed: {why}.", what=what, why=one.reason or ""), kept]
        )
    scale = topic.scale([one])
    figures = [*_estimate(topic, one, one.estimate, scale), *_effect(topic, one), *_test(topic, one)]
    return join(
        [where, (*join(figures, ", "), *say(".")), *_notes(topic, one), *_verdict(topic, one, one.estimate, scale)]
    )


def _subject(topic: Topic, one: Comparison, estimate: Estimate) -> Rich:
    """What was measured: the mean of an outcome, its rate, or a metric."""
    outcome, metric, kind = (
        topic.label(one.outcome),
        one.details.get("metric"),
        quantity(estimate.name.removesuffix("_difference")),
    )
    if (one.binary and kind.in_units) or estimate.name in ("proportion", "risk_difference"):
        return say("The {rate}", rate=rate_of(outcome))
    if metric and not kind.in_units:
        return say("The {metric}", metric=metric)
    if estimate.name == "shift" or (estimate.name == "pseudomedian" and one.groups):
        return say("The typical {outcome}", outcome=outcome)
    return say("The {kind} {outcome}", kind=Trusted(kind.words), outcome=outcome)


def _group_values(topic: Topic, one: Comparison, scale: NumberFormat) -> list[Rich]:
    values = one.details.get("values") or [group.mean for group in one.descriptives]
    if None in values or not (one.binary or "values" in one.details):
        return [(), ()]
    each = NumberFormat(scale.decimals, scale.bounded, scale.factor, "%" * (scale.factor == 100))
    return [say(" ({value})", value=each.number(value)) for value in values]


def _estimate(topic: Topic, one: Comparison, estimate: Estimate, scale: NumberFormat) -> Iterator[Words]:
    kind, value, outcome = quantity(estimate.name), estimate.value or 0.0, topic.label(one.outcome)
    amount, subject = scale.with_units(scale.number(value)), _subject(topic, one, estimate)
    symbol = say(kind.symbol + " = {value}", value=scale.number(value))
    if kind.shape in ("level", "difference") and len(one.groups) == 2:
        first, second = (
            join([name, shown], "")
            for name, shown in zip(topic.groups(one), _group_values(topic, one, scale), strict=True)
        )
        name = f" ({kind.words})" if estimate.name in ("shift", "pseudomedian") else ""
        if plain(scale.number(value)) == plain(scale.number(0)):
            template = "{subject} differed by {amount}{name} between {first} and {second}"
        elif value > 0:
            template = "{subject} was {amount} higher for {first} than for {second}{name}"
        else:
            template = "{subject} was lower for {first} than for {second}, a difference of {amount}{name}"
        yield say(template, subject=subject, amount=amount, first=first, second=second, name=Trusted(name))
    elif kind.shape in ("level", "difference"):
        yield say("{subject} was {amount} (*n* = {n})", subject=subject, amount=amount, n=numbers.count(one.n[0]))
    elif kind.shape == "association":
        other = topic.label(topic.hypothesis.test.term_columns("")[0])
        yield say(
            "The {kind} of {outcome} with {other} was {symbol}",
            kind=Trusted(kind.words),
            outcome=outcome,
            other=other,
            symbol=symbol,
        )
    elif kind.shape == "coefficient":
        yield say(
            "In the model of {outcome}, the {kind} of {term} was {symbol}",
            outcome=outcome,
            kind=Trusted(kind.words),
            term=_coefficient(topic, one),
            symbol=symbol,
        )
    else:
        yield _omnibus(topic, one, estimate, symbol if kind.symbol else amount)
    yield scale.labelled_interval(estimate)
    if kind.shape == "coefficient" and estimate.se:
        yield say("*SE* = {se}", se=scale.number(estimate.se))


def _coefficient(topic: Topic, one: Comparison) -> str:
    column = topic.columns.get(one.term or "")
    contrast = f" ({' minus '.join(column.levels)})" if column and column.levels and len(column.levels) == 2 else ""
    return topic.term(one.term) + contrast


def _omnibus(topic: Topic, one: Comparison, estimate: Estimate, size: Rich) -> Rich:
    outcome, factor = topic.label(one.outcome), topic.term(one.term or ":".join(topic.hypothesis.by))
    if (
        topic.hypothesis.compare
        and topic.hypothesis.compare.pairs
        and estimate.name in ("ks_distance", "violation_ratio")
    ):
        first, second = topic.groups(one)
        words = Trusted(quantity(estimate.name).words)
        return say(
            "For {outcome} under {first} and {second}, the {kind} was {size}",
            outcome=outcome,
            first=first,
            second=second,
            kind=words,
            size=size,
        )
    if not factor:
        return say("The departure of {outcome} from its planned distribution was {size}", outcome=outcome, size=size)
    if len(topic.hypothesis.by) > 1:
        what = Trusted("interaction" if " × " in factor else "main effect of")
        return say(
            "For {outcome}, the {what} {factor} had the size {size}",
            outcome=outcome,
            what=what,
            factor=factor,
            size=size,
        )
    lead = "the interaction " * (" × " in factor)
    return say(
        "The size of the association of {outcome} with {what}{factor} was {size}",
        outcome=outcome,
        what=Trusted(lead),
        factor=factor,
        size=size,
    )


def _effect(topic: Topic, one: Comparison) -> Iterator[Words]:
    effect = one.effect
    if (
        effect
        and one.estimate
        and effect.name != one.estimate.name
        and effect.value is not None
        and one.role != "estimate"
    ):
        scale = topic.scale([one], effects=True)
        yield say(
            (quantity(effect.name).symbol or quantity(effect.name).words) + " = {value}",
            value=scale.number(effect.value),
        )
        yield scale.labelled_interval(effect)
    if (ratio := one.details.get("risk_ratio")) and one.estimate:
        relative = Estimate(name="odds_ratio", value=ratio, ci=one.details["risk_ratio_ci"], level=one.estimate.level)
        scale = NumberFormat.of([relative])
        yield say(
            "risk ratio = {value}, {interval}", value=scale.number(ratio), interval=scale.labelled_interval(relative)
        )
    if "auc" in one.details:
        yield say("AUC = {value}", value=numbers.fixed(one.details["auc"], 2, bounded=True))


def sample_size(topic: Topic, one: Comparison) -> int:
    return one.n[0] if topic.hypothesis.design.matched else sum(one.n)


def _test(topic: Topic, one: Comparison) -> Iterator[Words]:
    if one.p is None:
        return
    # A checker recomputes a two-sided p from the statistic before it, so no other p may stand there unmarked.
    nominal, alternative = one.details.get("p_nominal", one.p), topic.hypothesis.alternative
    if one.statistic and not (one.estimate and one.statistic.value == one.estimate.value and not one.statistic.df):
        yield numbers.statistic(one.statistic, sample_size(topic, one))
    tested = join(
        [
            p_equals(nominal, topic.alpha),
            _floor(topic, one),
            {"two_sided": "", "equivalent": Trusted("the larger of two one-sided tests")}.get(
                alternative, Trusted("one-sided")
            ),
        ],
        ", ",
    )
    adjustment = topic.adjustment(one) if one.p_adjusted is not None else None
    further = [
        say("allowing for the planned looks, {p}", p=p_equals(one.p, topic.alpha))
        if "p_nominal" in one.details
        else "",
        say("{how}, {p}", how=Trusted(adjustment), p=p_equals(one.p_adjusted or 1.0, topic.alpha))
        if adjustment
        else "",
    ]
    yield say("{tested} ({further})", tested=tested, further=join(further, "; ")) if any(further) else tested


def floor_basis(topic: Topic, one: Comparison) -> str:
    if basis := one.details.get("floor_basis"):
        return str(basis)
    if len(one.n) == 2 and not topic.hypothesis.design.matched:
        return f"groups of {one.n[0]:,} and {one.n[1]:,}"
    return counted(one.n[0], "pair" if one.groups else "unit")


def _floor(topic: Topic, one: Comparison) -> Words:
    return Trusted(f"the smallest that {floor_basis(topic, one)} can give" if floor_matters(one) else "")


def _notes(topic: Topic, one: Comparison) -> Iterator[Rich]:
    details = one.details
    if fallback := details.get("fallback"):
        yield say(
            "As planned, {ran} replaced {first}, because {why}.",
            ran=definite(one.method),
            first=definite(fallback["from"]),
            why=fallback["because"],
        )
    if one.reason:
        yield say("{reason}.", reason=one.reason[0].upper() + one.reason[1:])
    if (means := details.get("adjusted_means")) and any(topic.hypothesis.test.needs()) and len(means) <= 8:
        decimals = numbers.decimals_for(max(group.sd or 0 for group in one.descriptives))
        each = [
            say("{mean} ({group})", mean=numbers.fixed(means[group], decimals), group=group) for group in one.groups
        ]
        yield say("The adjusted means were {each}.", each=series(each))
    if details.get("singular_fit"):
        yield say("The fit was singular: a variance or a correlation of the random effects lay at its boundary.")
    if "look" in details:
        look, units = details["look"], numbers.count(topic.looks[details["look"] - 1])
        yield say(
            "This is look {look} of {looks}, at {units} units; the interval uses that look's boundary.",
            look=str(look),
            looks=str(len(topic.looks)),
            units=units,
        )
    if decision := details.get("decision"):
        endings = {
            "reject": "crossed its upper boundary and stopped",
            "accept": "crossed its lower boundary and stopped",
            "continue": "had crossed neither boundary",
        }
        yield say(
            "The test {ending} after {n}.", ending=Trusted(endings[decision]), n=Trusted(counted(one.n[0], "unit"))
        )


def _verdict(topic: Topic, one: Comparison, estimate: Estimate, scale: NumberFormat) -> Iterator[Rich]:
    if one.role == "check":
        yield say("The check {verdict}.", verdict=Trusted(one.verdict))
    if one.role != "test":
        return
    if topic.exploratory:
        yield say(
            "It {verb} correction over the whole record.",
            verb=Trusted("survives" if one.verdict == "supported" else "does not survive"),
        )
        return
    met, equivalence = one.verdict == "supported", bool(topic.hypothesis.margin)
    if one.verdict == "continue":
        yield say("The preregistered criterion has not been met so far, and the study continues to its next look.")
    elif met:
        yield say(
            "The preregistered criterion was met"
            + ": the data support equivalence within the margin" * equivalence
            + "."
        )
    else:
        yield say("The preregistered criterion was not met{why}.", why=_shortfall(topic, one, estimate, scale))
    if not met and estimate.ci:
        low, high = scale.ends(estimate)
        bounded = say("values from {low} to {high}", low=low, high=scale.with_units(high))
        yield say(
            "The data are compatible with {range}.",
            range=bounded
            if any(end is not None for end in estimate.ci)
            else Trusted("any value, at this level of confidence"),
        )
    yield _seeming_conflict(topic, one, estimate, scale)


def _shortfall(topic: Topic, one: Comparison, estimate: Estimate, scale: NumberFormat) -> Words:
    if margin := topic.hypothesis.bounds:
        low, high = estimate.ci or (None, None)
        outside = (low is not None and low > margin[1]) or (high is not None and high < margin[0])
        return Trusted(
            ": the whole interval lies outside the margin"
            if outside
            else ", so the test of equivalence is inconclusive"
        )
    if not passes(one.p_adjusted or 1.0, topic.alpha):
        return ""
    if one.details.get("large_enough") is False:
        return Trusted(": the result is statistically significant, but short of the smallest effect of interest")
    return say(
        ": ε_{min} was not below its threshold of {threshold}", threshold=numbers.exact(one.details.get("threshold", 0))
    )


def _seeming_conflict(topic: Topic, one: Comparison, estimate: Estimate, scale: NumberFormat) -> Rich:
    """Why an interval and a verdict that seem to disagree do not."""
    if not (estimate.ci and quantity(estimate.name).signed and one.p is not None and one.p_adjusted is not None):
        return ()
    low, high = (
        end if end is not None else far for end, far in zip(estimate.ci, (-float("inf"), float("inf")), strict=True)
    )
    margin, alternative = topic.hypothesis.bounds, topic.hypothesis.alternative
    clear = margin[0] < low and high < margin[1] if margin else not low <= topic.null <= high
    significant, null = passes(one.p_adjusted, topic.alpha), scale.planned(topic.null)
    if clear == significant:
        return ()
    seems = Trusted(
        f"{'lies' if clear else 'does not lie'} within the margin"
        if margin
        else f"{'excludes' if clear else 'includes'} {null}"
    )
    level = 1 - topic.alpha * (2 if margin else 1)
    if clear and ((alternative == "greater" and high < topic.null) or (alternative == "less" and low > topic.null)):
        why: Words = Trusted("on the side opposite to the one predicted")
    elif clear and passes(one.p, topic.alpha):
        why = Trusted("but it is not adjusted for the number of comparisons, and the criterion is")
    elif significant and "one_sided_bound" in one.details:
        side = "lower" if alternative == "greater" else "upper"
        why = say(
            "because it is two-sided and the test is one-sided; the one-sided {side} bound is {bound}",
            side=Trusted(side),
            bound=scale.number(one.details["one_sided_bound"]),
        )
    elif significant and topic.looks:
        why = Trusted("because it belongs to this look, and the criterion counts every look so far")
    elif abs(estimate.level - level) > 1e-9:
        why = say(
            "but its level is not that of the test, where α = {alpha}", alpha=numbers.exact(topic.alpha, bounded=True)
        )
    else:
        why = say("because it and the *p* come from different methods, which can disagree near the threshold")
    return say("The interval {seems}, {why}.", seems=seems, why=why)
