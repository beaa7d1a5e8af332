"""`verify`: gathers the facts that `history.checks` judges. It only reads."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from planlock.core.digest import digest
from planlock.core.errors import MissingExtraError, UsageError
from planlock.core.records import FOLDER, Lock, Run, Witness
from planlock.history import checks, results
from planlock.history.chain import History
from planlock.history.checks import Check, Judgement, Verification
from planlock.ledger import witness
from planlock.ledger.survey import Survey, count_displaced_as_present, on_other_refs, survey
from planlock.study.report_files import ReportFolder
from planlock.study.repository import Repository, shown
from planlock.study.run import is_stray
from planlock.study.verify_report import has_report
from planlock.study.verify_run import Options, run_checks
from planlock.study.workspace import Workspace, workspaces


def verify(repository: Repository, only: Workspace | None, options: Options) -> Verification:
    if options.data and not options.data.is_dir():
        raise UsageError(f"--data takes the folder that holds the data, and {options.data} is not one.")
    if absent := [path for path in options.papers if not path.is_file()]:
        raise UsageError(f"There is no paper at {shown(absent[0])}.")
    if only:
        return _verify_study(repository, [only], options)
    roots: dict[Path, list[Workspace]] = {}
    for workspace in workspaces(repository):  # a study that came by a subtree merge has its own record, further down
        roots.setdefault(Repository(workspace.folder).root, []).append(workspace)
    own = roots.pop(repository.root, [])
    inner = [root for root in roots if (root / FOLDER).is_dir()]
    if options.papers and inner:
        raise UsageError("This repository holds several records. Name the plan that the paper reports.")
    nested = [verify(replace(repository, folder=root), None, options) for root in inner]
    parts = [_verify_study(repository, own, options, every=True, required=not nested), *nested]
    return Verification(
        checks=tuple(check for part in parts for check in part.checks),
        unexplained=tuple(label for part in parts for label in part.unexplained),
        unreported=tuple(folder for part in parts for folder in part.unreported),
        paper=parts[0].paper,
    )


def _verify_study(
    repository: Repository, spaces: Sequence[Workspace], options: Options, *, every: bool = False, required: bool = True
) -> Verification:
    """The checks of these plans or, with `every`, of all on record. With `required`, having no plan is refused."""
    git = repository.git_if_any
    surveyed = survey(repository.root, git, recheck=True) if git or not required else repository.survey(recheck=True)
    if git and surveyed.lost:
        count_displaced_as_present(git, surveyed)
    history = surveyed.as_given()
    elsewhere = {**surveyed.strays, **(on_other_refs(git, surveyed) if git else {})}
    lost = [stored.record for stored in surveyed.lost.values()]
    others = [stored.record for stored in elsewhere.values()]
    status, detail = checks.records(surveyed.history(), lost, others, shallow=not git or git.shallow)
    named = {workspace.locked_name(history): workspace for workspace in spaces}
    if every:
        named = _with_every_plan(repository, history, named)
    if required and not named.keys() - {None} and status == "passed":
        unlocked = spaces[0] if len(spaces) == 1 else Workspace(repository.only_plan(), repository)
        unlocked.lock(history)  # raises, with the reason why there is nothing to verify
    listed = [Check(check="records", status=status, detail=detail)]
    unexplained = []
    unreported = []
    latest = []
    for name, workspace in named.items():
        if not name:
            continue
        runs = _runs(history, name, options.value)
        latest += runs
        for check, judgements in _checks(workspace, surveyed, history, name, runs, options, named.get(None)):
            if judgements:
                status, detail = checks.worst(judgements)
                if status == "failed" and history.unreadable:
                    detail += " See `records`: what cannot be read here may bear on this."
                listed.append(Check(check=check, status=status, detail=detail, plan=name))
        unexplained += [label for run in runs for label in results.unexplained(history, run)]
        folders = (ReportFolder.of(workspace, run) for run in runs)
        unreported += [shown(folder.path) for folder in folders if not has_report(folder)]
    verification = Verification(checks=tuple(listed), unexplained=tuple(unexplained), unreported=tuple(unreported))
    return _with_papers(verification, options.papers, history, latest) if options.papers else verification


def _with_papers(
    verification: Verification, papers: Sequence[Path], history: History, latest: Sequence[Run]
) -> Verification:
    from planlock.study.verify_paper import check_papers

    check, found = check_papers(papers, history, latest)
    return verification.model_copy(update={"checks": (*verification.checks, check), "paper": tuple(found)})


def _with_every_plan(
    repository: Repository, history: History, named: dict[str | None, Workspace]
) -> dict[str | None, Workspace]:
    """`named`, with the other locked plans: those whose file is in place, and those that left a report behind."""
    gone: dict[str | None, Workspace] = {}
    placed: dict[str | None, Workspace] = {}
    for lock in history.latest_locks():
        workspace = Workspace(repository.root / lock.path, repository)
        if workspace.path.is_file():
            placed[workspace.locked_name(history)] = workspace
        elif history.values(lock.plan) and (repository.root / "reports" / lock.plan).is_dir():
            gone[lock.plan] = workspace
    return {**gone, **named, **placed}


def _runs(history: History, name: str, value: str | None) -> list[Run]:
    if value and value not in history.values(name):
        raise UsageError(f"{name} was not run for '{value}'. Leave out --for to verify every value.")
    values = [value] if value else history.values(name)
    runs = (history.latest_run(name, run_value) for run_value in values)
    return [run for run in runs if run and history.lock_of(run)]


def _checks(
    workspace: Workspace,
    surveyed: Survey,
    history: History,
    name: str,
    runs: Sequence[Run],
    options: Options,
    unlocked: Workspace | None,
) -> Iterator[tuple[str, list[Judgement]]]:
    """The name of each check of one plan, with its judgements. `unlocked` is a plan's file that has no lock."""
    locks = history.locks(name)
    current = workspace.plan_under(history, locks[-1])
    judged_locks = [checks.lock_intact(lock, digest(lock.content)) for lock in locks]
    altered = [(outcome, detail) for outcome, detail in judged_locks if outcome != "passed"]
    if unlocked and not workspace.path.is_file():
        renamed = f"{workspace.shown} is gone. If it is now {unlocked.shown}, add the line `name: {name}` to that file."
        yield "plan", [("unverifiable", renamed), *altered]
    else:
        stray = is_stray(workspace, surveyed, history, locks[-1])
        yield "plan", [checks.plan(history, name, current, stray=stray), *altered]
    judged_runs = [(run, dict(run_checks(workspace, surveyed, history, run, options))) for run in runs]
    for check in "order", "data", "results", "report":
        judgements: list[Judgement] = []
        for run, by_check in judged_runs:
            if check in by_check:
                outcome, detail = by_check[check]
                judgements.append((outcome, f"{run.value}: {detail}" if run.value else detail))
        yield check, judgements
    yield "witness", list(_witnesses(workspace, history, locks, options))


def _witnesses(workspace: Workspace, history: History, locks: Sequence[Lock], options: Options) -> Iterator[Judgement]:
    git = workspace.repository.git_if_any
    for lock in locks:
        own = [record for record in history.of(lock.plan, Witness) if record.lock == lock.hash]
        if any(record.method == "signature" for record in own) or (git and witness.signed(git, lock)):
            yield witness.check_signature(git, lock)
        for stamp in (record for record in own if record.method == "timestamp"):
            try:
                yield witness.check_timestamp(stamp, options.tsa_root)
            except MissingExtraError as error:
                yield "unverifiable", str(error)
