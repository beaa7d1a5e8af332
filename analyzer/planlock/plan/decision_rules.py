"""Holds directions, criteria, conditions and conclusions to what the plan's tests can give."""

from collections.abc import Iterator, Mapping
from graphlib import CycleError

from planlock.core.errors import listing, suggestion
from planlock.core.fields import DISCRETE
from planlock.core.results import UNDETERMINED
from planlock.fitting.terms import split_sum, variables_of
from planlock.methods.capabilities import is_signed
from planlock.plan import comparisons, conditions
from planlock.plan.dependencies import Dependencies
from planlock.plan.hypothesis import TRIGGERS, Hypothesis
from planlock.plan.schema import ConclusionLine, Plan
from planlock.plan.source import Problem
from planlock.plan.steps import Catalog, Misfit, columns_after_all, require_columns

Known = Mapping[str, tuple[Hypothesis, Catalog]]


def with_columns(plan: Plan) -> Known:
    """Each hypothesis, with the columns of its own table."""
    prepared = columns_after_all(plan.data.prepare, plan.data.columns)
    return {name: (each, columns_after_all(each.prepare, prepared)) for name, each in plan.hypotheses.items()}


def problems(plan: Plan) -> Iterator[Problem]:
    """Of a plan whose hypotheses are each complete."""
    known, found = with_columns(plan), []
    for name, (hypothesis, columns) in known.items():
        for check in _direction, _criterion, _require, _sensitivity, _subgroups, _conditions:
            try:
                check(hypothesis, columns, known)
            except Misfit as misfit:
                found.append(misfit.at(("hypotheses", name)))
    for name, lines in plan.conclusions.items():
        found += [misfit.at(("conclusions", name)) for misfit in _conclusion(lines, known)]
    yield from found or _circles(plan)


def _direction(hypothesis: Hypothesis, columns: Catalog, known: Known) -> None:
    if not hypothesis.direction:
        return
    if hypothesis.alternative != "two_sided":
        raise Misfit("direction", f"It is for a two-sided test, and this has alternative: {hypothesis.alternative}.")
    if hypothesis.role not in ("test", "sensitivity"):
        raise Misfit("direction", f"Only a test has one, and this has role: {hypothesis.role}. Write a criterion.")
    joint = conditions.is_joint(hypothesis, columns)
    unsigned = [test.name for test in hypothesis.tests if not is_signed(test)]
    if hypothesis.direction == "either" and hypothesis.fallback and len(unsigned) < len(hypothesis.tests):
        return
    if unsigned:
        raise Misfit("direction", f"The result of {unsigned[0]} has no sign. Remove direction, or compare two groups.")
    if all(joint) or (any(joint) and hypothesis.direction != "either"):
        term = hypothesis.terms[joint.index(True)]
        raise Misfit(
            "direction", f"The test of {term} is joint, and has no direction. For one, compare its levels with by."
        )


def _criterion(hypothesis: Hypothesis, columns: Catalog, known: Known) -> None:
    if not hypothesis.criterion:
        return
    for key, given in ("direction", hypothesis.direction), ("smallest_effect", hypothesis.smallest_effect):
        if given:
            remove = f"Remove {key}" if hypothesis.of is None else f"Write {key}: null"
            raise Misfit(
                "criterion", f"A criterion says all that a comparison must meet. {remove}, and put it in here."
            )
    conditions.check_criterion(hypothesis, columns)


def _require(hypothesis: Hypothesis, columns: Catalog, known: Known) -> None:
    if hypothesis.require != "all" and not hypothesis.is_judged:
        raise Misfit("require", "Only a test, or an estimate with a criterion, can require some. Remove it.")
    if isinstance(hypothesis.require, int) and hypothesis.require > (size := comparisons.size(hypothesis)):
        raise Misfit("require", f"The hypothesis makes only {size:,}, so this could never be met.")


def _sensitivity(hypothesis: Hypothesis, columns: Catalog, known: Known) -> None:
    if (hypothesis.role == "sensitivity") != bool(hypothesis.of):
        raise Misfit(
            "of" if hypothesis.of else "role", "role: sensitivity and of: ID go together. Give both or neither."
        )
    if hypothesis.of and not (hypothesis.of in known and known[hypothesis.of][0].decides):
        deciding = [name for name, (other, _) in known.items() if other.decides]
        raise Misfit("of", f"Name a test, or an estimate with a criterion. {suggestion(hypothesis.of, deciding)}")


def _subgroups(hypothesis: Hypothesis, columns: Catalog, known: Known) -> None:
    if not hypothesis.subgroups:
        return
    require_columns("subgroups", hypothesis.subgroups, columns, DISCRETE)
    if hypothesis.role == "check" or comparisons.size(hypothesis) > 1 or hypothesis.arrival_column:
        raise Misfit("subgroups", "Only a hypothesis of one comparison has subgroups, and no check or sequential test.")
    if why := conditions.lacking(hypothesis, columns).get("se"):
        raise Misfit("subgroups", f"They are compared by their standard errors, and {why}.")
    taken = {*hypothesis.by, *hypothesis.outcome, *hypothesis.repeated_over}
    taken.update(variables_of(part for term in hypothesis.terms for part in split_sum(term)))
    for name in hypothesis.subgroups:
        if name in taken or len(columns[name].groups) < 2:
            raise Misfit("subgroups", f"{name} cannot part the rows: it has one level, or is part of the comparison.")


def _conditions(hypothesis: Hypothesis, columns: Catalog, known: Known) -> None:
    for key, text in hypothesis.conditions.items():
        references = conditions.parsed(text).references
        if key != "only_if" and not references:
            raise Misfit(key, f"Write a condition on a check, as in not normality.passed. Or: {listing(TRIGGERS)}.")
        conditions.check_condition(key, text, known)
        tested = [each.hypothesis for each in references if known[each.hypothesis][0].role != "check"]
        if key != "only_if" and tested:
            raise Misfit(key, f"Only a check may choose the test, and {tested[0]} is not one.")


def _conclusion(lines: tuple[ConclusionLine, ...], known: Known) -> Iterator[Misfit]:
    gates = {line.then: line.gate for line in lines}
    for index, line in enumerate(lines):
        if (line.when is None) != (index == len(lines) - 1):
            fix = "Add a last line that has only then." if line.when else "Give this line its when."
            yield Misfit(str(index), f"The last line, and no other, has no when: it says what holds otherwise. {fix}")
        if line.then.lower() == UNDETERMINED:
            yield Misfit(f"{index}.then", "This word is for a conclusion that cannot be drawn. Choose another.")
        if gates[line.then] != line.gate:
            yield Misfit(f"{index}.then", "Another line has the same words and another gate. Tell them apart.")
        try:
            if line.when:
                conditions.check_condition(f"{index}.when", line.when, known)
        except Misfit as misfit:
            yield misfit


def _circles(plan: Plan) -> Iterator[Problem]:
    try:
        Dependencies(plan).order()
    except CycleError as error:
        circle = error.args[1][::-1]
        message = (
            f"These conditions go in a circle: {' needs '.join(circle)}. A verdict needs every p of its family, so a "
            "circle may pass through one."
        )
        name = next(name for name in circle if plan.hypotheses[name].conditions)
        yield Misfit(next(iter(plan.hypotheses[name].conditions)), message).at(("hypotheses", name))
