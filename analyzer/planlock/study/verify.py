"""`verify`: gathers the facts that `history.checks` judges. It only reads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from planlock.data import paths
from planlock.data.load import Dataset, file_hashes, given_fields, load
from planlock.errors import CodeError, DataError, MissingExtraError, NoDataError, UsageError
from planlock.history import checks, errata, results
from planlock.history.chain import History
from planlock.history.checks import Check, Judgement, Verification
from planlock.history.deviations import changed_files
from planlock.ledger import ancestry, witness
from planlock.ledger.survey import Survey, count_sparse_as_present, on_other_refs
from planlock.model.digest import digest
from planlock.model.records import Lock, Run, Witness
from planlock.plan.schema import Plan
from planlock.study import code, seen
from planlock.study.report_files import ReportFolder
from planlock.study.run import analyse, is_stray
from planlock.study.verify_report import check_report
from planlock.study.workspace import Repository, Workspace, packages, workspaces

WHERE_DATA = "--data DIR says where they now are."


@dataclass(frozen=True)
class Options:
    data: Path | None = None
    trust_code: bool = False
    tsa_root: Path | None = None
    value: str | None = None


def verify(repository: Repository, only: Workspace | None, options: Options) -> Verification:
    if options.data and not options.data.is_dir():
        raise UsageError(f"--data takes the folder that holds the data, and {options.data} is not one.")
    found, git = repository.survey(recheck=True), repository.git_if_any
    if git and found.lost:
        count_sparse_as_present(git, found)
    history = found.history()
    elsewhere = [stored.record for stored in {**found.strays, **(on_other_refs(git, found) if git else {})}.values()]
    whole = checks.records(
        history, [stored.record for stored in found.lost.values()], elsewhere, shallow=not git or git.shallow
    )
    spaces = {space.locked_name(history): space for space in ([only] if only else _all_plans(repository, history))}
    if not spaces.keys() - {None} and whole[0] == "passed":
        (only or Workspace(repository.only_plan(), repository)).lock(history)
    listed, unexplained = [Check(check="records", status=whole[0], detail=whole[1])], []
    for name, space in spaces.items():
        if name:
            runs = _runs(history, name, options.value)
            for check, judgements in _checks(space, found, history, name, runs, options):
                if judgements:
                    status, detail = checks.worst(judgements)
                    if status == "failed" and whole[0] == "unverifiable":
                        status, detail = (
                            "unverifiable",
                            f"{detail} Records that cannot be read here may account for this.",
                        )
                    listed.append(Check(check=check, status=status, detail=detail, plan=name))
            unexplained += [label for run in runs for label in results.unexplained(history, run)]
    return Verification(checks=tuple(listed), unexplained=tuple(unexplained))


def _all_plans(repository: Repository, history: History) -> list[Workspace]:
    """Where a plan has a report and its file is gone, that is for the checks to say."""
    locks = (history.locks(name)[-1] for name in history.by_plan if history.locks(name))
    known = [
        lock
        for lock in locks
        if (repository.root / lock.path).is_file()
        or (history.values(lock.plan) and (repository.root / "reports" / lock.plan).is_dir())
    ]
    placed = [Workspace(repository.root / lock.path, repository) for lock in known]
    return [
        *(one for one in placed if not one.path.is_file()),
        *workspaces(repository),
        *(one for one in placed if one.path.is_file()),
    ]


def _runs(history: History, name: str, value: str | None) -> list[Run]:
    if value and value not in history.values(name):
        raise UsageError(f"{name} was not run for '{value}'. Leave out --for to verify every value.")
    runs = (history.latest_run(name, one) for one in ([value] if value else history.values(name)))
    return [run for run in runs if run and history.lock_of(run)]


def _checks(
    space: Workspace, found: Survey, history: History, name: str, runs: Sequence[Run], options: Options
) -> Iterator[tuple[str, list[Judgement]]]:
    locks = history.locks(name)
    current = space.beside(history, locks[-1])
    intact = [judged for lock in locks if (judged := checks.lock_intact(lock, digest(lock.content)))[0] != "passed"]
    yield "plan", [checks.plan(history, name, current, stray=is_stray(space, found, history, locks[-1])), *intact]
    each = [dict(_run_checks(space, found, history, run, options)) for run in runs]
    for check in "order", "data", "results", "report":
        labelled = ((run.value, one[check]) for run, one in zip(runs, each, strict=True) if check in one)
        yield check, [(outcome, f"{value}: {detail}" if value else detail) for value, (outcome, detail) in labelled]
    yield "witness", list(_witnesses(space, history, locks, options))


def _run_checks(
    space: Workspace, found: Survey, history: History, run: Run, options: Options
) -> Iterator[tuple[str, Judgement]]:
    lock = results.lock_of(history, run)
    plan = history.plan(lock)
    judged, data = _data(space, run, plan, options)
    verified = data if judged[0] == "passed" else None
    facts = _ancestry(space, found, history, run, verified, moved=bool(options.data))
    yield "order", checks.order(history, run, plan, facts)
    yield "data", judged
    yield "results", _recomputed(space, run, lock, plan, data, options)
    if report := check_report(ReportFolder.of(space, run), history, run):
        yield "report", report


def _data(space: Workspace, run: Run, plan: Plan, options: Options) -> tuple[Judgement, Dataset | None]:
    """The check, and the data if they are the run's: by their values or, after a correction, by their bytes."""
    assert run.data
    try:
        try:
            data = load(plan, space.folder, run.value, options.data)
        except NoDataError:
            raise
        except DataError as error:
            files = seen.by_hashed_path(space, file_hashes(plan, space.folder, run.value, options.data))
            return checks.refused(run, f"The data no longer load: {error}", checks.misread(run, plan, files)), None
    except MissingExtraError as error:
        return ("unverifiable", str(error)), None
    except DataError as error:
        hint = f"Nor are they in {options.data} under those names." if options.data else WHERE_DATA
        return ("unverifiable", f"{str(error).removesuffix(' Put them there.')} {hint}"), None
    if run.analysis.unfinished and run.data.cells and data.values != run.data.values:
        data = data.earlier(plan, run.data.cells)  # units that came since are on their way to the next look
    files = seen.by_hashed_path(space, data.files)
    judged = checks.data(run, plan, data.values, files)
    return judged, data if judged[0] == "passed" or checks.misread(run, plan, files) else None


def _ancestry(
    space: Workspace, found: Survey, history: History, run: Run, data: Dataset | None, *, moved: bool
) -> checks.Ancestry | str:
    git, lock = space.repository.git_if_any, results.lock_of(history, run)
    if not git or git.shallow:
        return (
            "A shallow clone lacks the history: run `git fetch --unshallow`."
            if git
            else "This copy has no git history."
        )
    plan, reference = history.plan(lock), history.lock_before_data(run.plan, run.value)
    given = given_fields(plan, run.value)
    added = {one: found.added[one[:12]] for one in history.by_hash if one[:12] in found.added}
    first = ancestry.first_commits(git, space.folder, paths.patterns(plan.data, given), every_ref=False)
    committed = all(one.name in first for one in paths.find(plan.data, space.folder, given))
    made = seen.collections(history, lock, run.value)
    # Once they have moved, the files that jobs wrote cannot be told from the others.
    files = seen.uncollected(space, made, data.main.files) if data and not (made and moved) else []
    old = ancestry.behind(git, reference.tips, files)
    return checks.Ancestry(
        after={one.hash: ancestry.descendants(git, added.get(one.hash)) for one in history.locks(run.plan)},
        added=added,
        data_commits=[commit for commit, _ in first.values()] if committed else None,
        data_behind_lock=[file.name for file in old],
    )


def _recomputed(
    space: Workspace, run: Run, lock: Lock, plan: Plan, data: Dataset | None, options: Options
) -> Judgement:
    if not data:
        return "unverifiable", "Recomputing needs the data that the run saw."
    if (references := code.references(plan)) and not options.trust_code:
        return (
            "unverifiable",
            f"Recomputing runs the repository's own code ({', '.join(references)}). Read it, then add --trust-code.",
        )
    reread = bool(run.data and run.data.values != data.values)
    try:
        judged = checks.results(run, analyse(space, plan, data, lock.seeds)[0], plan, packages(), reread=reread)
    except (MissingExtraError, CodeError) as error:
        return "unverifiable", str(error)
    except DataError as error:
        corrections = errata.of_reading(run, plan) if reread else errata.of_numbers(run, plan)
        return checks.refused(run, f"The plan no longer runs on these data: {error}", corrections)
    if judged[0] == "failed" and references and (changed := changed_files(lock, code.hashes(space.folder, lock.code))):
        return "failed", f"{judged[1]} The code in {', '.join(changed)} differs from the lock."
    return judged


def _witnesses(space: Workspace, history: History, locks: Sequence[Lock], options: Options) -> Iterator[Judgement]:
    git = space.repository.git_if_any
    for lock in locks:
        own = [one for one in history.of(lock.plan, Witness) if one.lock == lock.hash]
        if any(one.method == "signature" for one in own) or (git and witness.signed(git, lock)):
            yield witness.check_signature(git, lock)
        for stamp in (one for one in own if one.method == "timestamp"):
            try:
                yield witness.check_timestamp(stamp, options.tsa_root)
            except MissingExtraError as error:
                yield "unverifiable", str(error)
