"""Holds a hypothesis to its test and the table, and writes out its defaults."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

from planlock.core.errors import listing, suggestion
from planlock.core.fields import DISCRETE, Types
from planlock.methods.base import Test
from planlock.methods.capabilities import (
    CrossesFactors,
    ExpectsCounts,
    External,
    HasEstimands,
    HasRandomEffects,
    Sequential,
    SimultaneousPairs,
    terms_of,
)
from planlock.methods.designs import Design, Setting
from planlock.plan import estimands, expectation_rules
from planlock.plan.hypothesis import Compare, Hypothesis
from planlock.plan.schema import Plan
from planlock.plan.source import Location, Problem
from planlock.plan.steps import Catalog, Misfit, check_condition, check_steps, require_columns

MOST_COMPARISONS = 100_000


def complete(
    plan: Plan, hypothesis: Hypothesis, columns: Catalog, location: Location, problems: list[Problem]
) -> Hypothesis:
    def attempt(check: Any, *arguments: Any) -> Any:
        try:
            return check(*arguments)
        except Misfit as misfit:
            problems.append(misfit.at(location))

    before = len(problems)
    if hypothesis.where:
        attempt(check_condition, "where", hypothesis.where, columns)
    own = check_steps(hypothesis.prepare, columns, location, problems)
    if own is None:
        return hypothesis
    null = hypothesis.test.default_null if hypothesis.null_value is None else hypothesis.null_value
    margin = hypothesis.margin
    if isinstance(hypothesis.test, HasEstimands) and not hypothesis.by:
        hypothesis = hypothesis.model_copy(update={"by": hypothesis.test.implied_by()})
    hypothesis = hypothesis.model_copy(
        update={
            "outcome": hypothesis.outcome or (plan.primary_outcome,),
            "unit": plan.data.unit if hypothesis.unit is None else hypothesis.unit,
            "null_value": null,
            "margin": (null - margin[0], null + margin[0]) if len(margin) == 1 else margin,
            "family": attempt(_family, plan, hypothesis),
            "for_each": attempt(_slices, hypothesis, own) or (),
        }
    )
    for key, names, types in _named_columns(hypothesis):
        attempt(require_columns, key, names, own, types)
    compare = attempt(_compare, hypothesis, own)
    problems += [misfit.at(location) for misfit in _unhonoured(hypothesis)]
    if len(problems) > before:
        return hypothesis

    hypothesis = hypothesis.model_copy(update={"compare": compare})
    problems += [misfit.at(location) for misfit in estimands.misfits(hypothesis, own)]
    setting = _setting(hypothesis, own)
    try:
        problems += [misfit.at(location) for misfit in _objections(hypothesis, setting)]
        hypothesis = _with_tests_completed(hypothesis, setting)
    except ValueError as error:
        problems.append(Problem((*location, "test"), str(error)))
        return hypothesis
    problems += [misfit.at(location) for misfit in expectation_rules.misfits(hypothesis, own)]
    for index in range(len(hypothesis.fallback)):
        attempt(_check_fallback, hypothesis, index)
    return hypothesis


def _named_columns(hypothesis: Hypothesis) -> Iterator[tuple[str, Sequence[str], Types]]:
    """Each key that names columns, with them and the types that they may have."""
    yield "unit", hypothesis.unit or (), ()
    yield "cluster", hypothesis.cluster, ()
    yield "strata", hypothesis.strata, ()
    for test in hypothesis.tests:
        yield "outcome", hypothesis.outcome, test.accepted_outcomes()
        for option, name, types in test.needs():
            yield f"{_key(hypothesis, test)}.{option}", [name], types
    if hypothesis.expect:
        yield "expect.within", hypothesis.expect.within, (*DISCRETE, "number")


def _setting(hypothesis: Hypothesis, columns: Catalog) -> Setting:
    levels = {name: column.groups for name, column in columns.items() if column.groups}
    if hypothesis.compare and hypothesis.compare.levels:
        levels[hypothesis.by[0]] = hypothesis.compare.levels
    return Setting(
        types={name: column.type for name, column in columns.items()},
        levels=levels,
        outcomes=hypothesis.outcome,
        by=hypothesis.by,
        design=hypothesis.design,
        alternative=hypothesis.alternative,
        null=hypothesis.null_value or 0.0,
        margin=hypothesis.bounds,
        clustered=bool(hypothesis.cluster),
        unit=hypothesis.unit or (),
        response=hypothesis.scale == "response",
    )


def _objections(hypothesis: Hypothesis, setting: Setting) -> Iterator[Misfit]:
    for test in hypothesis.tests:
        for key, message in test.objections(setting):
            yield Misfit(key.replace("test", _key(hypothesis, test), 1), message)


def _with_tests_completed(hypothesis: Hypothesis, setting: Setting) -> Hypothesis:
    fallback = tuple(step.model_copy(update={"test": step.test.completed(setting)}) for step in hypothesis.fallback)
    return hypothesis.model_copy(update={"test": hypothesis.test.completed(setting), "fallback": fallback})


def _key(hypothesis: Hypothesis, test: Test) -> str:
    index = next(index for index, other in enumerate(hypothesis.tests) if other is test)
    return f"{hypothesis.fallback_key(index - 1)}.test" if index else "test"


def _family(plan: Plan, hypothesis: Hypothesis) -> str | None:
    if hypothesis.role != "test":
        if hypothesis.family:
            raise Misfit("family", f"Only tests enter a family, and this has role: {hypothesis.role}. Remove it.")
        return None
    if hypothesis.family is None and len(plan.families) > 1:
        raise Misfit("family", f"The plan has several families. Name one of them: {listing(plan.families)}.")
    if (name := hypothesis.family or next(iter(plan.families))) not in plan.families:
        raise Misfit("family", f"There is no such family. {suggestion(name, plan.families)}")
    return name


def _require_levels(key: str, wanted: Any, name: str, columns: Catalog) -> None:
    levels = set(columns[name].groups)
    for level in wanted:
        if level not in levels:
            raise Misfit(key, f"'{level}' is not a level of {name}. {suggestion(level, columns[name].groups)}")


def _slices(hypothesis: Hypothesis, columns: Catalog) -> tuple[dict[str, tuple[str, ...]], ...]:
    slices = hypothesis.slices
    require_columns("for_each", slices, columns, DISCRETE)
    if len(slices) < len(hypothesis.for_each) or slices.keys() & set(hypothesis.by):
        raise Misfit("for_each", "A column can be in for_each or in by, and only once.")
    for name, levels in slices.items():
        _require_levels("for_each", levels, name, columns)
    return tuple({name: levels or columns[name].groups} for name, levels in slices.items())


def _require_groups(hypothesis: Hypothesis, columns: Catalog) -> None:
    test, design = hypothesis.test, hypothesis.design
    if not hypothesis.by:
        raise Misfit("by", f"{test.name} compares groups. Add by: COLUMN, naming a column of levels.")
    require_columns("by", hypothesis.by, columns, DISCRETE)
    if set(hypothesis.by) & set(hypothesis.outcome):
        raise Misfit("by", "The outcome cannot define the groups too. Name another outcome.")
    if single := [name for name in hypothesis.by if len(columns[name].groups) < 2]:
        raise Misfit("by", f"{single[0]} has only one level. Declare at least two.")
    if design.matched and not hypothesis.unit:
        raise Misfit(
            "test", f"{test.name} matches rows by their unit. Add unit: COLUMN to data, or to this hypothesis."
        )
    if design.matched and set(hypothesis.by) & set(hypothesis.unit or ()):
        raise Misfit(
            "unit", f"{hypothesis.by[0]} is part of the unit, so no unit is in two groups. Take it out of unit."
        )


def _compare(hypothesis: Hypothesis, columns: Catalog) -> Compare | None:
    test, given, design = hypothesis.test, hypothesis.compare, hypothesis.design
    if hypothesis.contrasting:
        return _of_model(hypothesis, columns)
    if given and given.contrasts:
        raise Misfit(
            "compare.contrasts", f"Contrasts belong to a model with by, such as linear_model, and this is {test.name}."
        )
    if design is Design.ONE:
        if hypothesis.by or given:
            key = "by" if hypothesis.by else "compare"
            raise Misfit(key, f"Here {test.name} compares no groups. Use for_each to test each level on its own.")
        return None
    _require_groups(hypothesis, columns)
    if len(hypothesis.by) > 1:
        if given or not isinstance(test, CrossesFactors):
            raise Misfit(
                "compare" if given else "by",
                f"Here {test.name} takes one column in by. for_each repeats it over another.",
            )
        estimands.cells_of(hypothesis.by, columns)
        return None

    [by], given = hypothesis.by, given or Compare()
    levels = columns[by].groups
    _require_compared(given, by, columns)
    if design not in (Design.TWO, Design.PAIRS) and not hypothesis.corrects_itself:
        if given.pairs or given.each_vs or given.all_pairs or len(given.levels) == 1:
            raise Misfit("compare", f"{test.name} tests several groups at once. List the levels to include.")
        return Compare(levels=given.levels or levels)
    return _pairs(hypothesis, given, levels)


def _require_compared(given: Compare, by: str, columns: Catalog) -> None:
    named = [*given.levels, *itertools.chain(*given.pairs), *filter(None, [given.each_vs])]
    _require_levels("compare", named, by, columns)


def _of_model(hypothesis: Hypothesis, columns: Catalog) -> Compare | None:
    """None for the slope of a number."""
    given, by = hypothesis.compare, hypothesis.by
    require_columns("by", by, columns)
    if len(by) == 1 and columns[by[0]].type == "number":
        if given:
            raise Misfit("compare", f"{by[0]} is a number, so by gives its slope. Remove compare.")
        return None
    _require_groups(hypothesis, columns)
    if given and given.contrasts:
        return estimands.with_weights(given, by, columns)
    if len(by) > 1:
        raise Misfit("compare", "With several columns in by, weigh their cells: compare: {contrasts: {NAME: [...]}}.")
    given = given or Compare()
    _require_compared(given, by[0], columns)
    return _pairs(hypothesis, given.model_copy(update={"all_pairs": True}), columns[by[0]].groups)


def _pairs(hypothesis: Hypothesis, given: Compare, levels: Sequence[str]) -> Compare:
    test, by = hypothesis.test, hypothesis.by[0]
    if given.each_vs:
        return Compare(pairs=tuple((level, given.each_vs) for level in levels if level != given.each_vs))
    if given.pairs:
        if len(set(given.pairs)) < len(given.pairs):
            raise Misfit("compare", "A pair is listed twice. List it once.")
        return Compare(pairs=given.pairs)
    levels = given.levels or levels
    if len(levels) != 2 and not (given.all_pairs or hypothesis.corrects_itself):
        raise Misfit(
            "compare",
            f"{test.name} compares two groups, and here {by} has {len(levels)}. Write compare: [a, b], all_pairs or "
            f"{{each_vs: control}}.",
        )
    if not 0 < math.comb(len(levels), 2) <= MOST_COMPARISONS:
        raise Misfit("compare", f"This gives no pair, or more than the limit of {MOST_COMPARISONS:,} comparisons.")
    return Compare(pairs=tuple(itertools.combinations(levels, 2)))


def _unhonoured(hypothesis: Hypothesis) -> Iterator[Misfit]:
    alternative, null = hypothesis.alternative, hypothesis.null_value or 0.0
    for test in hypothesis.tests:
        if alternative not in test.alternatives:
            yield Misfit(
                "alternative",
                f"{test.name} cannot test {alternative}. Write alternative: {' or '.join(test.alternatives)}."
                + (" Its p is taken as two-sided: use direction or criterion." if isinstance(test, External) else ""),
            )
        given = {"null_value": null != test.default_null, "cluster": hypothesis.cluster, "strata": hypothesis.strata}
        for key in (key for key, value in given.items() if value and key not in test.honours):
            yield Misfit(
                key, f"{test.name} cannot honour {key}. Remove it, or choose a test that does, such as a bootstrap."
            )
    if (alternative == "equivalent") != bool(hypothesis.margin):
        yield Misfit("margin", "alternative: equivalent and margin go together. Give both or neither.")
    elif hypothesis.margin and null and not hypothesis.margin[0] < null < hypothesis.margin[1]:
        yield Misfit("margin", f"[low, high] are values of the estimate, so they lie around null_value ({null:g}).")
    tests = hypothesis.role in ("test", "sensitivity")
    if hypothesis.smallest_effect and (hypothesis.margin or not tests):
        yield Misfit("smallest_effect", "Only a test for a difference has a smallest effect. Remove it.")
    if not tests and hypothesis.margin:
        yield Misfit("alternative", "Only a test can show equivalence. Remove alternative and margin, or the role.")


def _check_fallback(hypothesis: Hypothesis, index: int) -> None:
    test, design, compare = hypothesis.test, hypothesis.design, hypothesis.compare
    fallback, key, before = hypothesis.fallback[index], hypothesis.fallback_key(index), hypothesis.tests[: index + 1]
    if fallback.when == "small_expected_counts" and not any(isinstance(each, ExpectsCounts) for each in before):
        raise Misfit(f"{key}.when", f"{test.name} has no expected counts. Write when: not_computable.")
    if fallback.when == "singular_fit" and not any(isinstance(each, HasRandomEffects) for each in before):
        raise Misfit(f"{key}.when", f"Only a mixed model's fit can be singular, and this is {test.name}.")
    if isinstance(test, External) != isinstance(fallback.test, External):
        raise Misfit(f"{key}.test", "A script gets incomplete rows too, so only another script stands in for one.")
    if hypothesis.contrasting:
        if not isinstance(fallback.test, HasEstimands):
            raise Misfit(f"{key}.test", f"{fallback.test.name} cannot stand in here: only a model has marginal means.")
        return
    two = bool(compare and (compare.pairs or len(compare.levels) == 2))
    alike = [{Design.TWO, Design.SEVERAL}, {Design.PAIRS, Design.MATCHED}]
    fits = any(other is design or (two and {design, other} in alike) for other in fallback.test.designs)
    special = any(isinstance(each, SimultaneousPairs | Sequential) for each in hypothesis.tests)
    terms = terms_of(fallback.test)
    lacks_terms = bool(terms) and not set(hypothesis.terms or hypothesis.by) <= set(terms)
    if not fits or special or lacks_terms or len(hypothesis.terms) > max(1, len(terms)):
        raise Misfit(
            f"{key}.test",
            f"{fallback.test.name} cannot stand in for {test.name} here: it must test the same {design.value}.",
        )
