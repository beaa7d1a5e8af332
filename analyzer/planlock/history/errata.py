"""The faults that a release corrected, and what each could touch. A difference that one explains accuses nobody."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from planlock.errors import listing
from planlock.history.chain import History
from planlock.model.deviations import Deviation
from planlock.model.records import Run
from planlock.model.release import precedes
from planlock.model.results import Comparison
from planlock.plan.data_schema import Files
from planlock.plan.schema import Plan


def _nothing(*subject: object) -> bool:
    return False


@dataclass(frozen=True)
class Erratum:
    release: str
    subject: str  # completes "planlock corrected ..."
    reading: Callable[[Files], bool] = _nothing  # the values that these files give
    numbers: Callable[[Plan, Comparison], bool] = _nothing  # of this recorded comparison
    deviation: Callable[[Run, Deviation], bool] = _nothing  # whether the run has this one
    counts: Callable[[History, Run], bool] = _nothing  # of the comparisons on record


def _expressions(plan: Plan, comparison: Comparison) -> list[str]:
    """Every one on the way to the comparison."""
    hypothesis = plan.hypotheses[comparison.hypothesis]
    steps = (*plan.data.prepare, *hypothesis.prepare)
    return [*filter(None, [hypothesis.where]), *(sql for step in steps for sql in step.expressions)]


def _computes(pattern: str) -> Callable[[Plan, Comparison], bool]:
    return lambda plan, comparison: any(re.search(pattern, sql, re.I | re.S) for sql in _expressions(plan, comparison))


# The changelog lists these for users.
ERRATA = [
    Erratum("0.2.0", "the rounding of halves", numbers=_computes(r"\bround\s*\(")),
    Erratum("0.2.0", "logarithms and powers", numbers=_computes(r"\b(ln|log\w*|exp|pow|power)\s*\(")),
    Erratum("0.2.0", "what `else` does with missing values", numbers=_computes(r"\belse\b|\bif\s*\(")),
    Erratum("0.2.0", "whole numbers that wrapped around", numbers=_computes(r"\)\s*-|-\s*(sum)?\(|\*|cast\s*\(|::")),
    Erratum("0.2.0", "the order in which sums are added", numbers=_computes(r"\b(sum|avg)\s*\(|([-+][^-+]*){32}")),
]


def since(run: Run) -> list[Erratum]:
    """The corrections that the run did not have."""
    return [erratum for erratum in ERRATA if precedes(run.release, erratum.release)]


def of_reading(run: Run, plan: Plan) -> list[Erratum]:
    """Those that can have changed what the run's files give."""
    return [erratum for erratum in since(run) if any(map(erratum.reading, plan.files()))]


def of_numbers(run: Run, plan: Plan) -> list[Erratum]:
    """Those that can have changed some comparison of the run."""
    comparisons = run.analysis.comparisons
    return [erratum for erratum in since(run) if any(erratum.numbers(plan, one) for one in comparisons)]


def explanation(run: Run, errata: Iterable[Erratum]) -> str:
    """The sentence that names them."""
    subjects = listing(dict.fromkeys(f"{erratum.subject} (in {erratum.release})" for erratum in errata), 20)
    return f"The run was made with planlock {run.release}, which has since been corrected in {subjects}."
