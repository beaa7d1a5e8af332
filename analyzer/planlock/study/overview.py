"""`status` and `audit`. Both only read."""

from planlock.core.deviations import Frozen
from planlock.core.errors import PlanError, listing
from planlock.core.notebook import Shown
from planlock.core.records import Collection, Lock, Run
from planlock.core.results import Counts
from planlock.data import arrival
from planlock.execution import code
from planlock.history import audit as auditing
from planlock.history import results
from planlock.history.chain import History
from planlock.history.counting import tally
from planlock.history.deviations import changed_files, last_attempts
from planlock.ledger.store import warn_of_unreadable
from planlock.ledger.survey import on_other_refs
from planlock.study.report_files import ReportFolder, basis
from planlock.study.repository import Repository
from planlock.study.workspace import Workspace, workspaces


class PlanStatus(Frozen):
    name: str | None
    path: str
    state: str
    next: str
    version: int | None = None
    hash: str | None = None
    runs: int = 0
    counts: Counts = Counts()
    unexplained: tuple[str, ...] = ()


class Overview(Shown, Frozen):
    plans: tuple[PlanStatus, ...]
    next: str
    unreadable: tuple[str, ...] = ()


def _history(repository: Repository) -> History:
    surveyed = repository.survey()
    history = surveyed.whole_history()
    warn_of_unreadable(surveyed.history(), repository.warn)
    return history


def status(repository: Repository, only: Workspace | None) -> Overview:
    history = _history(repository)
    plans = tuple(_status(workspace, history) for workspace in ([only] if only else workspaces(repository)))
    return Overview(
        plans=plans,
        next=plans[0].next if plans else "planlock init",
        unreadable=tuple(record.file for record in history.unreadable),
    )


def _unlocked(workspace: Workspace, history: History) -> PlanStatus:
    try:
        plan = workspace.plan(history)
    except PlanError:
        if not workspace.path.is_file():
            raise
        return PlanStatus(name=None, path=workspace.shown, state="not valid", next=f"planlock check {workspace.shown}")
    return PlanStatus(name=plan.name, path=workspace.shown, state="not locked", next=f"planlock lock {workspace.shown}")


def _status(workspace: Workspace, history: History) -> PlanStatus:
    file = workspace.shown
    if not (name := workspace.locked_name(history)):
        return _unlocked(workspace, history)
    lock = history.locks(name)[-1]
    runs = history.of(name, Run)
    counted = tally(history, name, runs[-1] if runs else None)
    unexplained = [label for run in history.latest_runs(name) for label in results.unexplained(history, run)]
    state, step = _stage(workspace, history, lock, unexplained)
    return PlanStatus(
        name=name,
        path=file,
        state=state,
        next=step,
        version=lock.version,
        hash=lock.plan_hash,
        runs=len(runs),
        counts=counted.counts,
        unexplained=tuple(unexplained),
    )


def _stage(workspace: Workspace, history: History, lock: Lock, unexplained: list[str]) -> tuple[str, str]:
    """The state of a locked plan, and the next step."""
    plan = history.plan(lock)
    run = next(reversed(history.of(lock.plan, Run)), None)
    target = workspace.shown
    if plan.data.repeat_for:
        target += f" --for {run.value if run else 'VALUE'}"
    if not workspace.matches(history, lock) or history.contested(lock.plan):
        return "differs from its lock", f'undo the edit, or planlock amend {workspace.shown} --reason "..."'
    if not run or run.lock != lock.hash:
        if changed := changed_files(lock, code.hashes(workspace.folder, lock.code)):
            return (
                f"{listing(changed)} differs from its lock",
                f'undo the edit, or planlock amend {workspace.shown} --reason "..."',
            )
        made = history.collections(lock.plan, run.value) if run else history.of(lock.plan, Collection)
        attempts = last_attempts(made).values()
        given = {plan.data.repeat_for: run.value} if run and plan.data.repeat_for else {}
        files = arrival.arrived(plan.data, workspace.folder, given)
        arrived = any(not plan.data.may_predate(file.name) for file in files)
        if plan.collect and not (arrived and all(attempt and attempt.output for attempt in attempts)):
            return "locked, with jobs to run", f"planlock collect {target}"
        if arrived:
            return "locked, and data have arrived", f"planlock run {target}"
        return "locked, waiting for data", f"put the data at {plan.data.path[0]}, then planlock run {target}"
    if unexplained:
        return "run, with unexplained deviations", f'planlock explain {workspace.shown} {unexplained[0]} --reason "..."'
    if run.analysis.unfinished:
        return "run, with looks still to come", f"add data, then planlock run {target}  # or stop here, and report"
    if ReportFolder.of(workspace, run).manifest().basis != basis(history, run):
        return "run, with no report of the latest records", f"planlock report {target}"
    return (
        "run and reported",
        f"planlock verify {workspace.shown}  # once the report, and any data that you share, are committed",
    )


def audit(repository: Repository) -> auditing.Audit:
    surveyed = repository.survey()
    git = repository.git_if_any
    history = surveyed.history(surveyed.lost, surveyed.strays, on_other_refs(git, surveyed) if git else {})
    warn_of_unreadable(surveyed.history(), repository.warn)
    latest = history.latest_locks()
    present = {lock.plan for lock in latest if (repository.root / lock.path).is_file()}
    if len(present) < len(latest):  # some may have moved
        names = (workspace.locked_name(history) for workspace in workspaces(repository))
        present.update(name for name in names if name)
    return auditing.audit(history, present, surveyed.present)
