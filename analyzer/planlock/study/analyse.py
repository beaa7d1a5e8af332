"""A plan on real data, with the user's own code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from planlock.analysis import deviations, identity
from planlock.analysis.identity import OutcomeValues
from planlock.analysis.judge import judge
from planlock.analysis.results import summarise
from planlock.analysis.stages import Context, Judged
from planlock.analysis.table import prepare, progress
from planlock.core.errors import DataError, counted
from planlock.core.records import Run
from planlock.core.release import FIRST_RELEASE, RELEASE
from planlock.core.results import Analysis
from planlock.data.dataset import Dataset
from planlock.execution import code
from planlock.history import standing
from planlock.ledger import ancestry
from planlock.plan import comparisons
from planlock.plan.schema import Plan, SamplePlan
from planlock.study.repository import shown
from planlock.study.workspace import Workspace, log_folder


@dataclass(frozen=True)
class Analysed:
    analysis: Analysis
    judged: Mapping[str, Sequence[Judged]]
    private: bool
    unquoted: str  # the undeclared levels that the record may not hold
    loaded: code.Loaded

    @cached_property
    def outcomes(self) -> dict[str, OutcomeValues]:
        """By the hash of their values."""
        return identity.outcome_hashes(self.judged)

    def tested_outcomes(self) -> dict[str, OutcomeValues]:
        """A check may well be of values that were known."""
        tested = {name: each for name, each in self.judged.items() if each[0].sampler.hypothesis.role != "check"}
        return self.outcomes if len(tested) == len(self.judged) else identity.outcome_hashes(tested)


def is_private(workspace: Workspace, data: Dataset) -> bool:
    """Data that git does not hold may be anyone's, so the record shows none of their values."""
    return not (data.main.files and ancestry.committed(workspace.repository.git, list(data.files)))


def keep_log(workspace: Workspace, plan: Plan, log: bytes) -> Path:
    """Where git does not look."""
    path = log_folder(workspace, plan.name or "") / "scripts.log"
    path.write_bytes(log)
    return path


def release_log(workspace: Workspace, plan: Plan, analysed: Analysed) -> None:
    """Only once the look is on record: a log can show a result."""
    if analysed.loaded.log:
        path = keep_log(workspace, plan, analysed.loaded.log)
        if any("code" in each.details and each.verdict == "not_computed" for each in analysed.analysis.comparisons):
            workspace.repository.warn(f"The scripts' log is {shown(path)}.")


def _require_due(sample: SamplePlan, events: int, earlier: Sequence[Run]) -> None:
    """Each look at events is taken once: it analyses all the data, so another would be a further chance."""
    taken = standing.last_taken(earlier)
    if events < (due := sample.planned_looks[min(taken, len(sample.planned_looks) - 1)]):
        raise DataError(
            f"The data hold {counted(events, 'event')}, and the next planned look is at {due:,}. Run again then. "
            "To end the study sooner, amend its last look. To analyse a corrected cut, use `planlock explore`."
        )


def analyse(
    workspace: Workspace,
    plan: Plan,
    data: Dataset,
    seeds: Sequence[int],
    *,
    private: bool,
    release: str = RELEASE,
    earlier: Sequence[Run] = (),
) -> Analysed:
    """`earlier` are the looks that this one continues."""
    table = prepare(plan, data, seeds)
    if table.near_miss and release != FIRST_RELEASE:
        raise DataError(table.near_miss)
    if plan.sample.events:
        _require_due(plan.sample, progress(plan, table), earlier)
    advance = workspace.advancing("Computing", sum(map(comparisons.size, plan.hypotheses.values())))
    loaded, hashes = code.load(plan, workspace.folder), code.hashes(workspace.folder, plan.code_files())
    decided, taken = standing.decided(earlier), standing.taken(earlier)
    context = Context(loaded.functions, advance=advance, decided=decided, taken=taken, release=release)
    judged = judge(plan, table, context)
    analysis = summarise(plan, table, judged, seeds, hashes, private=private)
    unplanned = deviations.strays(table, judged, "undeclared_levels") if private else []
    return Analysed(analysis, judged, private, deviations.quoted_levels(unplanned), loaded)
