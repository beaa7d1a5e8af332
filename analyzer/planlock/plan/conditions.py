"""Conditions on results: the names that they may use, and whose results they are.

They are expressions like any other, over a table with a column for each name.
"""

import re
import typing
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from planlock.core.errors import listing, suggestion
from planlock.core.results import Verdict
from planlock.methods.capabilities import HasEstimands, HasTerms, WeighsEvidence
from planlock.methods.designs import Design
from planlock.plan import comparisons
from planlock.plan.data_schema import Column
from planlock.plan.hypothesis import Hypothesis
from planlock.plan.steps import Catalog, Misfit

# What a criterion may use, with the words that reports have for each.
NAMES = {
    "estimate": "the estimate",
    "se": "the standard error",
    "ci_low": "the interval's lower end",
    "ci_high": "the interval's upper end",
    "effect": "the effect size",
    "effect_low": "the effect size's lower end",
    "effect_high": "the effect size's upper end",
    "p": "the p",
    "p_adjusted": "the adjusted p",
    "alpha": "alpha",
    "bf10": "the Bayes factor for an effect",
    "bf01": "the Bayes factor for the null",
    "statistic": "the test statistic",
    "n": "the sample size",
    "first": "the first group's value",
    "second": "the second group's value",
    "first_sd": "the first group's standard deviation",
    "second_sd": "the second group's standard deviation",
}
OF_VERDICTS = "verdict", "supported", "passed", "n_supported"
NUMBER = Column(type="number")
CRITERION_COLUMNS = dict.fromkeys(NAMES, NUMBER)
TEXT = r"'[^']*'"
REFERENCE = re.compile(rf'{TEXT}|(?P<id>"[^"]+"|(?<![\w.])[^\W\d]\w*)(?:\[(?P<pick>[^\]]+)\])?\.(?P<name>[^\W\d]\w*)')


class Reference(NamedTuple):
    """Such as H1.supported, or H1[blur].ci_low."""

    hypothesis: str
    pick: tuple[str, ...]
    name: str

    @classmethod
    def of(cls, match: re.Match[str]) -> "Reference":
        pick = tuple(part.strip().strip("'\"") for part in match["pick"].split(",")) if match["pick"] else ()
        return cls(match["id"].strip('"'), pick, match["name"])

    def __str__(self) -> str:
        return (
            f"{self.hypothesis}[{', '.join(self.pick)}].{self.name}" if self.pick else f"{self.hypothesis}.{self.name}"
        )

    def column(self) -> Column:
        if self.name == "verdict":
            return Column(type="category", levels=typing.get_args(Verdict))
        return NUMBER

    def places(self, hypothesis: Hypothesis) -> list[int]:
        """Of the comparisons that it picks; all of them, where it picks none."""
        whole = ", ".join(self.pick)  # a level may hold a comma
        every = enumerate(map(comparisons.parts, comparisons.expand(hypothesis)))
        return [place for place, parts in every if parts.issuperset(self.pick) or whole in parts]


class Condition(NamedTuple):
    sql: str  # with a quoted column for each reference
    references: tuple[Reference, ...]

    @property
    def columns(self) -> Catalog:
        return {str(reference): reference.column() for reference in self.references}


@lru_cache(maxsize=1024)
def parsed(text: str) -> Condition:
    references: list[Reference] = []

    def as_column(match: re.Match[str]) -> str:
        if not match["id"]:
            return match[0]
        references.append(reference := Reference.of(match))
        return f'("{reference}" = 1)' if reference.name in ("supported", "passed") else f'"{reference}"'

    sql = REFERENCE.sub(as_column, text)
    return Condition(sql, tuple(dict.fromkeys(references)))


def lacking(hypothesis: Hypothesis, columns: Catalog) -> dict[str, str]:
    """The names that it cannot give, each with the reason."""
    reasons = {name: why for names, why in _gaps(hypothesis, columns) for name in names}
    for test in hypothesis.tests:
        for name in test.lacks:
            reasons[name] = f"{test.name} gives none"
        if not (isinstance(test, WeighsEvidence) and test.has_prior()):
            reasons |= dict.fromkeys(["bf10", "bf01"], "it needs one_sample_t, paired_t or student_t with prior_scale")
    return reasons


def is_joint(hypothesis: Hypothesis, columns: Catalog) -> list[bool]:
    """For each of its terms, or else for itself: whether its estimate is the size of several differences together."""
    test = hypothesis.test
    if hypothesis.contrasting:
        return [False]
    if not isinstance(test, HasTerms):
        return [not test.gives[0].signed]
    joint = test.joint_terms({name: column.groups for name, column in columns.items()})
    return [term in joint for term in hypothesis.terms]


def _gaps(hypothesis: Hypothesis, columns: Catalog) -> Iterator[tuple[tuple[str, ...], str]]:
    if hypothesis.role == "estimate":
        yield ("p", "p_adjusted", "alpha", "statistic"), "an estimate tests nothing"
    if hypothesis.role == "check":
        yield ("p_adjusted",), "a check is in no family"
    if any(is_joint(hypothesis, columns)):
        yield ("se",), "a test of several differences together has none"
    compare, firsts, seconds = hypothesis.compare, ("first", "first_sd"), ("second", "second_sd")
    if not (compare and (compare.pairs or len(compare.levels) == 2)):
        one_sample = hypothesis.design is Design.ONE and not hypothesis.terms
        yield seconds if one_sample else (*firsts, *seconds), "it does not compare two groups"
    if any(test.process().event for test in hypothesis.tests):
        yield (*firsts, *seconds), "censored times have no mean"
    elif hypothesis.contrasting:
        has_means = all(isinstance(test, HasEstimands) and test.has_means() for test in hypothesis.tests)
        yield ("first_sd", "second_sd") if has_means else (*firsts, *seconds), "the model does not estimate it"
    elif any(columns[name].type not in ("number", "binary") for name in hypothesis.outcome):
        scored = hypothesis.test.process().truth
        yield ("first_sd", "second_sd") if scored else (*firsts, *seconds), "its outcome is not a number"


def check_criterion(hypothesis: Hypothesis, columns: Catalog) -> None:
    """Raises Misfit where the criterion is no condition, or could not be judged."""
    from planlock.plan.expressions import columns_in

    assert hypothesis.criterion
    gaps = lacking(hypothesis, columns)
    usable = [name for name in NAMES if name not in gaps]
    _check_expression(
        "criterion", hypothesis.criterion, CRITERION_COLUMNS, f"A criterion may use {listing(usable, 20)}."
    )
    for name in sorted(columns_in(hypothesis.criterion, CRITERION_COLUMNS) & gaps.keys()):
        raise Misfit("criterion", f"There is no {name} here: {gaps[name]}.")


def check_condition(key: str, text: str, hypotheses: Mapping[str, tuple[Hypothesis, Catalog]]) -> None:
    """Raises Misfit where the text is no condition on these hypotheses, each given with its columns."""
    condition = parsed(text)
    for reference in condition.references:
        if reference.hypothesis not in hypotheses:
            hint = f"{suggestion(reference.hypothesis, hypotheses)} An id with other signs goes in double quotes."
            raise Misfit(key, f"There is no hypothesis {reference.hypothesis}. {hint}")
        if why := _unfit(reference, *hypotheses[reference.hypothesis]):
            raise Misfit(key, f"{reference} cannot be judged: {why}")
    example = f"{next(iter(hypotheses), 'H1')}.supported"
    _check_expression(key, condition.sql, condition.columns, f"Name a hypothesis and its result, as in {example}.")


def _unfit(reference: Reference, hypothesis: Hypothesis, columns: Catalog) -> str | None:
    name, picked = reference.name, len(reference.places(hypothesis))
    if name not in (*OF_VERDICTS, *NAMES):
        return f"no result is called {name}. {suggestion(name, [*OF_VERDICTS, *NAMES])}"
    if not picked:
        every = sorted(set().union(*map(comparisons.parts, comparisons.expand(hypothesis))))
        return f"no comparison has that level, term or outcome. {suggestion(reference.pick[0], every)}"
    if name == "passed" and hypothesis.role != "check":
        return "only a check passes. Write supported."
    if name in ("supported", "n_supported") and not hypothesis.is_judged:
        return "a check is not supported. Write passed." if hypothesis.role == "check" else "it has no criterion."
    if picked > 1 and (name in NAMES or (reference.pick and name != "n_supported")):
        return (
            f"{picked:,} comparisons fit. Pick one by its level, term or outcome: {reference.hypothesis}[a, b].{name}."
        )
    gaps = lacking(hypothesis, columns)
    return f"{gaps[name]}." if name in gaps else None


def _check_expression(key: str, sql: str, columns: Catalog, hint: str) -> None:
    from planlock.plan.expressions import columns_in, result_type
    from planlock.plan.expressions.syntax import ExpressionError, UnknownColumnError, reads_other_rows

    try:
        kind = result_type(sql, columns)
    except UnknownColumnError as error:
        raise Misfit(key, f"{error.name} means nothing here. {hint}") from None
    except ExpressionError as error:
        raise Misfit(key, str(error)) from None
    if kind != "binary" or not columns_in(sql, columns):
        raise Misfit(key, f"This is not a condition on a result. {hint}")
    if reads_other_rows(sql, columns):
        raise Misfit(key, "Each result is judged on its own, so avg(), max() and the like have nothing to go over.")


OPERATORS = {
    "<>": "is not",
    "!=": "is not",
    ">=": "is at least",
    "<=": "is at most",
    ">": "is above",
    "<": "is below",
    "=": "is",
    "between": "is between",
    "*": "×",
}
SPOKEN = re.compile(
    rf"(?P<negated>(?i:\bnot)\s+)?(?:{REFERENCE.pattern})|(?P<operator><>|[!<>]=|[<>=*]|\bbetween\b)|\b(?P<word>\w+)\b"
)


def in_words(text: str, undirected: Collection[str] = ()) -> str:
    """A criterion or a condition, as a report says it. A result of either sign is no support for the `undirected`."""

    def spoken(match: re.Match[str]) -> str:
        if match["operator"]:
            return f" {OPERATORS[match['operator']]} "
        if match["word"]:
            return NAMES.get(match["word"], match["word"])
        if not match["id"]:
            return match[0].replace("'", "").replace("_", " ")
        return _reference_in_words(Reference.of(match), undirected, negated=bool(match["negated"]))

    return " ".join(SPOKEN.sub(spoken, text).split())


def _reference_in_words(reference: Reference, undirected: Collection[str], *, negated: bool) -> str:
    whose = f"{reference.hypothesis} ({', '.join(reference.pick)})" if reference.pick else reference.hypothesis
    if reference.name == "supported" and reference.hypothesis in undirected:
        return f"{whose} shows {'no' if negated else 'a'} significant difference in either direction"
    if reference.name == "supported":
        return f"{whose} is not supported" if negated else f"{whose} is supported"
    if reference.name == "passed":
        return f"the check {whose} did not pass" if negated else f"the check {whose} passed"
    what = {"verdict": "the verdict", "n_supported": "the number of supported comparisons", **NAMES}[reference.name]
    return f"it is not so that {what} in {whose}" if negated else f"{what} in {whose}"
