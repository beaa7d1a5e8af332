"""Turns judged comparisons into the plain data that a record keeps."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from planlock.analysis import curves, deviations, facts, fits, identity, subgroups
from planlock.analysis.descriptives import baseline, describe, mean_ranks, withheld
from planlock.analysis.losses import losses
from planlock.analysis.samples import size
from planlock.analysis.stages import Judged
from planlock.analysis.table import at_each_look, progress
from planlock.core.digest import digest
from planlock.core.results import Analysis, Comparison, HypothesisVerdict
from planlock.core.summaries import LEAST_DESCRIBED, Baseline, Descriptives
from planlock.data.prepare import Prepared
from planlock.fitting.terms import split_sum
from planlock.methods.base import Finding
from planlock.methods.capabilities import External, HasEstimands, code_files
from planlock.plan.comparisons import expand, family_sizes
from planlock.plan.schema import Plan
from planlock.stats.question import finite


def summarise(
    plan: Plan,
    table: Prepared,
    judged: Mapping[str, Sequence[Judged]],
    seeds: Sequence[int],
    code: Mapping[str, str | None],
    *,
    private: bool = False,
) -> Analysis:
    """Of `private` data, it holds nothing that gives a unit's own values away."""
    lost = {name: losses(members) for name, members in judged.items()}
    comparisons, hypotheses = [], []
    for name in plan.hypotheses:
        members = judged.get(name, ())
        flow = (*members[0].sampler.table.flow, *(loss.step for loss in lost[name])) if members else ()
        verdict = HypothesisVerdict(id=name, verdict=facts.verdict_of(plan, name, members), flow=flow)
        hypotheses.append(_with_pictures(verdict, members[0]) if members else verdict)
        if members:
            comparisons += [*_comparisons(plan, members, code), *_of_subgroups(plan, members[0], code)]
        else:
            comparisons += _not_tested(plan, name)
    found = [*deviations.find(plan, table, judged, seeds, lost, private=private), *deviations.of_subgroups(comparisons)]
    waiting = any(
        isinstance(member.found, Finding) and member.found.unfinished
        for members in judged.values()
        for member in members
    )
    unfinished = waiting or bool(plan.sample.looks and progress(plan, table) < plan.sample.last_look)
    return Analysis(
        flow=table.flow,
        hypotheses=tuple(hypotheses),
        comparisons=tuple(map(_without_small_groups, comparisons) if private else comparisons),
        fits=tuple(fit for members in judged.values() for fit in fits.of(members, private=private)),
        baseline=tuple(_baseline(plan, table, private=private)),
        conclusions=facts.conclusions(plan, judged, unfinished=unfinished),
        deviations=tuple(found),
        unfinished=unfinished,
    )


def _with_pictures(verdict: HypothesisVerdict, first: Judged) -> HypothesisVerdict:
    """With what its figures are drawn from."""
    if not isinstance(first.found, Finding):
        return verdict
    drawn = {"curves": tuple(curves.of(first.sampler, first.sample)), "mean_ranks": mean_ranks(first.sampler)}
    return verdict.model_copy(update=drawn)


def _baseline(plan: Plan, table: Prepared, *, private: bool) -> Iterator[Baseline]:
    if plan.data.describe:
        yield from baseline(at_each_look(plan, table)[-1], plan.data.describe, private=private)


def _comparisons(plan: Plan, members: Sequence[Judged], code: Mapping[str, str | None]) -> list[Comparison]:
    described: dict[int, tuple[Descriptives, ...]] = {}
    sequential = bool(plan.sample.looks or members[0].sampler.hypothesis.arrival_column)
    keyed = zip(members, identity.keys(members, code), strict=True)
    comparisons = [_comparison(member, key, described, sequential) for member, key in keyed]
    if members[0].sampler.external:
        comparisons = [_with_code(each, member, code) for each, member in zip(comparisons, members, strict=True)]
    return list(map(_without_test, comparisons)) if plan.only_estimates(members[0].sampler.hypothesis) else comparisons


def _with_code(comparison: Comparison, member: Judged, code: Mapping[str, str | None]) -> Comparison:
    hashes = {file: code.get(file) or "" for file in code_files(member.test)}
    return comparison.model_copy(update={"details": comparison.details | {"code": hashes}})


def _without_test(comparison: Comparison) -> Comparison:
    details = {key: value for key, value in comparison.details.items() if key != "floor_basis"}
    return comparison.model_copy(
        update=dict.fromkeys(["statistic", "p", "p_floor", "p_adjusted"]) | {"details": details}
    )


def _of_subgroups(plan: Plan, whole: Judged, code: Mapping[str, str | None]) -> Iterator[Comparison]:
    for each in subgroups.of(plan, whole):
        levels = _comparisons(plan, each.levels, code)
        yield from (level.model_copy(update={"subgroup": each.column}) for level in levels)
        test = subgroups.heterogeneity(each, digest([level.key for level in levels])[:24])
        yield test.model_copy(update={"sequential": levels[0].sequential})


def _not_tested(plan: Plan, name: str) -> Iterator[Comparison]:
    """What the plan alone says of them."""
    hypothesis = plan.hypotheses[name]
    size = family_sizes(plan)[hypothesis.family] if hypothesis.family else None
    for planned in expand(hypothesis):
        yield Comparison(
            **planned._asdict(),
            hypothesis=name,
            test=hypothesis.test.name,
            role=hypothesis.role,
            family=hypothesis.family,
            family_size=size,
            criterion=hypothesis.criterion,
            verdict="not_tested",
        )
    for column in hypothesis.subgroups:
        yield subgroups.planned_test(name, hypothesis.outcome[0], column).model_copy(update={"verdict": "not_tested"})


def _without_small_groups(comparison: Comparison) -> Comparison:
    if all(group.n >= LEAST_DESCRIBED or not group.n for group in comparison.descriptives):
        return comparison
    groups = map(withheld, comparison.descriptives)
    details = {
        key: value for key, value in comparison.details.items() if key not in ("values", "adjusted_means", "medians")
    }
    return comparison.model_copy(update={"descriptives": tuple(groups), "details": details, "marginal_means": ()})


def _plain(value: Any) -> Any:
    """As JSON has it, so that a result is the same before and after it is recorded."""
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    value = value.item() if isinstance(value, np.generic) else value
    return finite(value) if isinstance(value, float) else value


def _null_in_words(member: Judged) -> str:
    hypothesis, planned, columns = member.sampler.hypothesis, member.planned, member.sampler.table.columns

    def label(name: Any) -> Any:
        return (columns[name].label or name) if isinstance(name, str) and name in columns else name

    first, second = (*planned.groups, "", "")[:2]
    words = {
        key.rstrip("_"): f"{value:g}" if isinstance(value, float) else label(value)
        for key, value in vars(member.test).items()
    }
    words |= {
        "outcome": label(planned.outcome),
        "first": first,
        "second": second,
        "by": " and ".join(map(label, hypothesis.by)),
        "term": " and ".join(" × ".join(map(label, term)) for term in split_sum(planned.term or "")),
        "null": f"{member.question.null:.10g}",
    }
    if member.question.margin:
        words["null"] = "at most {:.10g} or at least {:.10g}".format(*member.question.margin)
    template = member.test.null_template(hypothesis.design)
    if (estimand := member.sample.estimand) and isinstance(member.test, HasEstimands):
        template = member.test.estimand_null(estimand)
        if planned.groups and first.isdigit():  # a bare number means nothing without its column
            words |= {"first": f"{words['by']} {first}", "second": f"{words['by']} {second}"}
        words["outcome"] += "".join(f" at {label(name)} {value}" for name, value in estimand.at.items())
    elif isinstance(member.test, External):
        template, words["term"] = member.test.null_of(planned.term or ""), planned.term
    elif "+" in (planned.term or ""):
        template = "{term} together add nothing to the model of {outcome}"
    if member.question.one_sided and template.endswith(" is {null}"):
        words["null"] = f"at {'most' if member.question.alternative == 'greater' else 'least'} {words['null']}"
    if not member.question.null:
        template = template.removesuffix(", shifted by {null}").removesuffix(", but for a shift of {null}")
    return template.format_map(words)


def _comparison(
    member: Judged, key: str, described: dict[int, tuple[Descriptives, ...]], sequential: bool
) -> Comparison:
    hypothesis, planned, sample, found = member.sampler.hypothesis, member.planned, member.sample, member.found
    kind = member.sampler.table.columns[planned.outcome].type
    if id(sample.groups) not in described:
        described[id(sample.groups)] = tuple(
            describe(values, "censored" if member.test.process().event else kind) for values in sample.ys
        )
    shown = sample.pair if hypothesis.corrects_itself else range(len(sample.groups))
    fields: dict[str, Any] = {
        "hypothesis": member.sampler.name,
        "outcome": planned.outcome,
        "groups": planned.groups or sample.names,
        "slice": planned.slice,
        "term": planned.term,
        "test": member.test.name,
        "role": hypothesis.role,
        "method": member.test.method_name(member.question),
        "null": _null_in_words(member),
        "family": hypothesis.family,
        "family_size": member.question.family_size if hypothesis.family else None,
        "n": [member.selection.n[index] for index in shown],
        "verdict": member.verdict,
        "binary": kind == "binary",
        "descriptives": [described[id(sample.groups)][index] for index in shown],
        "dropped": sum(size(member.selection.present[index]) - size(member.selection.used[index]) for index in shown),
        "sequential": sequential,
        "criterion": hypothesis.criterion,
        "key": key,
    }
    if not isinstance(found, Finding):
        return Comparison(**fields, reason=str(found))
    details = found.details if found.bound is None else found.details | {"one_sided_bound": float(found.bound)}
    fields |= {"n": found.n or fields["n"], "method": found.method or fields["method"], "details": _plain(details)}
    fields |= {"statistic": found.statistic, "p": found.p, "p_floor": found.p_floor, "p_adjusted": member.p_adjusted}
    if not found.has_p:
        fields |= {"p": None, "p_adjusted": None}
    reason = "its criterion is unknown for these results" if member.verdict == "not_computed" else found.reason
    return Comparison(
        **fields,
        estimate=found.estimate,
        effect=found.effect,
        bf10=found.bf10,
        marginal_means=found.marginal_means,
        reason=reason,
    )
