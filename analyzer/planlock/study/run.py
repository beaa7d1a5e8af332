"""`run`: executes the locked plan, and records it before anything is shown."""

from collections.abc import Sequence

from planlock.core.deviations import Deviation
from planlock.core.errors import PlanError, UsageError, listing
from planlock.core.records import Lock, Run
from planlock.core.results import Analysis, Results
from planlock.data import growth
from planlock.data.load import load
from planlock.execution import code
from planlock.execution.outputs import output_hash
from planlock.history import deviations, results
from planlock.history.chain import History
from planlock.history.differences import differences
from planlock.history.standing import still_tested
from planlock.ledger.store import Ledger
from planlock.ledger.survey import Survey
from planlock.plan import gate
from planlock.plan.load import checked
from planlock.plan.names import require_portable
from planlock.plan.schema import Plan
from planlock.plan.source import parse
from planlock.study import seen
from planlock.study.analyse import analyse, is_private, release_log
from planlock.study.versions import packages
from planlock.study.workspace import Workspace


def settled_lock(workspace: Workspace, ledger: Ledger) -> Lock:
    """The latest lock, provided that there is no doubt which that is."""
    history = ledger.history
    lock = workspace.lock(ledger.history)
    settle = f'Make the file say what you mean, and settle it: planlock amend {workspace.shown} --reason "..."'
    if history.contested(lock.plan):
        raise UsageError(f"Two locks share version {lock.version}, as after amending on two branches. {settle}")
    if is_stray(workspace, ledger.surveyed, history, lock):
        raise UsageError(
            f"Version {lock.version} was locked on a branch or commit that is not part of this one. {settle}"
        )
    return lock


def is_stray(workspace: Workspace, surveyed: Survey, history: History, lock: Lock) -> bool:
    """Whether the lock came here without its plan: neither the file nor the lock's commit has it."""
    git = workspace.repository.git_if_any
    plan = history.plan(lock)
    if not git or workspace.matches(history, lock):
        return False
    if not (commit := surveyed.added.get(lock.hash[:12])):
        return True
    if git.shallow or lock.version == 1:
        return False
    [content] = git.blobs([f"{commit}:{lock.path}"])
    try:
        return checked(parse(lock.path, content or b""), lock.plan, history.defaults(lock)) != plan
    except PlanError:
        return True


def _require_directions(plan: Plan) -> None:
    if names := gate.on_either_sign(plan):
        raise UsageError(
            f"The gate rests on {listing(names)}, where a difference of either sign counts as support, so it would "
            "open for a result that is significantly worse. Amend the plan with direction: greater or less (about the "
            "first group), or either, in place of any criterion on p alone. Nothing was looked at."
        )


def run(workspace: Workspace, value: str | None, *, gated: bool = False) -> Results:
    with workspace.repository.writing() as ledger:
        history = ledger.history
        lock = settled_lock(workspace, ledger)
        plan = history.plan(lock)
        if gated:
            _require_directions(plan)
        value = workspace.repeat_value(plan, value)
        require_portable(value, history.values(lock.plan), "--for")
        seen.require_whole_files(workspace, history, lock, value)
        data = load(plan, workspace.folder, value)
        differing, continued = seen.against_earlier(workspace, history, lock, value, data)
        standing = still_tested(history, lock, continued)
        private = is_private(workspace, data)
        with data.fingerprinting():
            analysed = analyse(workspace, plan, data, lock.seeds, private=private, earlier=standing)
        described = seen.describe(workspace, history, lock, value, data, analysed)
        if analysed.analysis.unfinished:
            described = growth.noted(described, plan, data)
        collections = history.collections(lock.plan, value)
        hashes = {path: output_hash(workspace.folder / path) for path in deviations.last_attempts(collections)}
        outputs = {path: file_hash for path, file_hash in hashes.items() if file_hash}
        departures = (
            *deviations.plan_edited(plan, workspace.plan_under(history, lock)),
            *deviations.data_changed(differing, described.values),
            *deviations.code_changed(lock, code.hashes(workspace.folder, lock.code), collections),
            *deviations.collection_repeated(collections, outputs),
            *deviations.looks_skipped(
                plan, [*(each.analysis for each in history.runs(lock.plan, value)), analysed.analysis]
            ),
        )
        draft = Run(
            plan=lock.plan,
            packages=packages() | analysed.loaded.versions,
            lock=lock.hash,
            version=lock.version,
            value=value,
            data=described,
            outcomes=tuple(sorted(analysed.outcomes)),
            analysis=analysed.analysis,
            deviations=departures,
            continues=tuple(earlier.hash for earlier in continued if _code(earlier.deviations) == _code(departures)),
        )
        latest = history.latest_run(lock.plan, value)
        recorded = latest if latest and _repeats(draft, latest, plan) else ledger.append(draft)
        release_log(workspace, plan, analysed)
        _warn_of_waiting_units(workspace, plan, analysed.analysis)
        if analysed.unquoted:
            workspace.repository.warn(f"Left out, and not quoted in the record: {analysed.unquoted}.")
        return results.of_run(history, recorded)


def _warn_of_waiting_units(workspace: Workspace, plan: Plan, analysis: Analysis) -> None:
    units = analysis.flow[-1].units
    looks = () if plan.sample.events else plan.sample.planned_looks
    reached = [size for size in looks if size <= units]
    if reached and reached[-1] < units:
        waiting = f"After prepare, the data hold {units:,} units, and this look analyses the first {reached[-1]:,}."
        later = looks[len(reached) :]
        workspace.repository.warn(f"{waiting} The next is at {later[0]:,}." if later else waiting)


def _code(departures: Sequence[Deviation]) -> list[str]:
    """The ids of the changes to code. Only where they are equal does a later look stand for an earlier one."""
    return [deviation.id for deviation in departures if deviation.kind == "code_changed"]


def _repeats(draft: Run, latest: Run, plan: Plan) -> bool:
    def facts(run: Run) -> tuple[object, ...]:
        return run.lock, run.data and run.data.values, sorted(deviation.id for deviation in run.deviations)

    return facts(draft) == facts(latest) and not differences(latest.analysis, draft.analysis, plan)
