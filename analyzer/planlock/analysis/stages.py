"""What an analysis is given, and what a comparison is after each of its steps."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from planlock.analysis.samples import Sampler, Selection
from planlock.core.details import Decided, Details
from planlock.core.release import RELEASE
from planlock.core.results import Verdict
from planlock.data.prepare import Prepared
from planlock.methods.base import Finding, Test
from planlock.plan.comparisons import Planned
from planlock.stats.question import Question
from planlock.stats.sample import Sample, Undefined


@dataclass(frozen=True)
class Context:
    """What an analysis is given beside its plan and table."""

    functions: Mapping[str, Callable[..., Any]] = field(default_factory=dict)  # the user's own, by reference
    tables: Mapping[str, Prepared] = field(default_factory=dict)  # made up for single hypotheses, in a rehearsal
    intervals: bool = True
    advance: Callable[[float], None] = lambda share: None  # in comparisons
    held: Collection[str] = ()  # those of a hypothesis's conditions on others that hold
    decided: Mapping[tuple[str, int], Decided] = field(default_factory=dict)  # by hypothesis and place within it
    taken: Mapping[tuple[str, int], Details] = field(default_factory=dict)  # at the latest planned look, likewise
    progress: int | None = None  # of the study, in what its looks count; by default, as its table has it
    release: str = RELEASE  # whose refusals hold: a recorded run is recomputed under its own


class Inferred(NamedTuple):
    sampler: Sampler
    planned: Planned
    selection: Selection
    sample: Sample
    test: Test  # that ran
    question: Question
    found: Finding | Undefined


class Judged(NamedTuple):
    sampler: Sampler
    planned: Planned
    selection: Selection
    sample: Sample
    test: Test
    question: Question
    found: Finding | Undefined
    p_adjusted: float | None
    verdict: Verdict
