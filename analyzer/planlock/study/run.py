"""`run`: executes the locked plan, and records it before anything is shown."""

from collections.abc import Mapping, Sequence

from planlock.analysis import identity
from planlock.analysis.judge import Context, judge
from planlock.analysis.results import summarise
from planlock.analysis.table import prepare
from planlock.data.load import Dataset, load
from planlock.errors import PlanError, UsageError
from planlock.history import checks, deviations, results
from planlock.ledger.store import Ledger
from planlock.model.records import Lock, Run
from planlock.model.results import Analysis, Results
from planlock.plan import comparisons
from planlock.plan.load import validate
from planlock.plan.schema import Plan
from planlock.plan.source import parse
from planlock.study import code, seen
from planlock.study.workspace import Workspace, packages


def analyse(space: Workspace, plan: Plan, data: Dataset, seeds: Sequence[int]) -> tuple[Analysis, tuple[str, ...]]:
    """The analysis, and the hashes of its outcomes. Runs the user's statistic, where the plan names one."""
    table = prepare(plan, data, seeds)
    advance = space.advancing("Computing", sum(map(comparisons.size, plan.hypotheses.values())))
    judged = judge(plan, table, Context(code.functions(plan, space.folder), advance=advance))
    analysis = summarise(plan, table, judged, seeds, code.hashes(space.folder, plan.code_files()))
    return analysis, tuple(identity.outcome_hashes(judged))


def settled_lock(space: Workspace, ledger: Ledger) -> Lock:
    """The latest lock, provided that there is no doubt which that is."""
    history, lock = ledger.history, space.lock(ledger.history)
    settle = f'Make the file say what you mean, and settle it: planlock amend {space.shown} --reason "..."'
    if sum(other.version == lock.version for other in history.locks(lock.plan)) > 1:
        raise UsageError(f"Two locks share version {lock.version}, as after amending on two branches. {settle}")
    if space.plan_if_valid() != history.plan(lock) and not _committed_with_its_plan(space, ledger, lock):
        raise UsageError(
            f"Version {lock.version} was locked on a branch or commit that is not part of this one. {settle}"
        )
    return lock


def _committed_with_its_plan(space: Workspace, ledger: Ledger, lock: Lock) -> bool:
    if not (commit := ledger.found.added.get(lock.hash[:12])):
        return False
    [content] = ledger.git.blobs([f"{commit}:{lock.path}"])
    if ledger.git.shallow or lock.version == 1:
        return True
    try:
        return validate(parse(lock.path, content or b"")).model_copy(update={"name": lock.plan}) == ledger.history.plan(
            lock
        )
    except PlanError:
        return False


def run(space: Workspace, value: str | None) -> Results:
    with space.repository.writing() as ledger:
        history, lock = ledger.history, settled_lock(space, ledger)
        plan = history.plan(lock)
        value = space.value(plan, value)
        seen.require_whole_files(space, history, lock, value)
        data = load(plan, space.folder, value)
        analysis, outcomes = analyse(space, plan, data, lock.seeds)
        described = seen.describe(space, history, lock, value, data)
        differing, continued = seen.against_earlier(space, history, lock, value, data, described)
        collections = seen.collections(history, lock, value)
        outputs = code.hashes(space.folder, deviations.last_attempts(collections))
        found = (
            *deviations.plan_edited(plan, space.plan_if_valid()),
            *deviations.data_changed(differing, described.values),
            *deviations.code_changed(lock, code.hashes(space.folder, lock.code), collections),
            *deviations.collection_repeated(collections, _present(outputs)),
        )
        draft = Run(
            plan=lock.plan,
            packages=packages(),
            lock=lock.hash,
            version=lock.version,
            value=value,
            data=described,
            outcomes=outcomes,
            analysis=analysis,
            deviations=found,
            continues=tuple(continued),
        )
        latest = history.latest_run(lock.plan, value)
        return results.of_run(history, latest if latest and _repeats(draft, latest, plan) else ledger.append(draft))


def _present(hashes: Mapping[str, str | None]) -> dict[str, str]:
    return {path: found for path, found in hashes.items() if found}


def _repeats(draft: Run, latest: Run, plan: Plan) -> bool:
    def facts(run: Run) -> tuple[object, ...]:
        return run.lock, run.data and run.data.values, sorted(one.id for one in run.deviations)

    return facts(draft) == facts(latest) and not checks.differences(latest.analysis, draft.analysis, plan)
