"""The checks of one run: its order in git, its data, its results and its report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from planlock.core.digest import digest
from planlock.core.errors import CodeError, DataError, MissingExtraError, NoDataError, listing
from planlock.core.records import Lock, Run
from planlock.core.results import SCRIPT_FAILED, Analysis, Comparison
from planlock.data import arrival, growth, paths
from planlock.data.dataset import Dataset
from planlock.data.load import file_hashes, given_fields, load
from planlock.execution import code
from planlock.history import checks, errata, results, standing
from planlock.history.chain import History
from planlock.history.checks import Judgement
from planlock.history.deviations import changed_files, code_changed
from planlock.ledger import ancestry
from planlock.ledger.survey import Survey
from planlock.plan.schema import Plan
from planlock.study import seen
from planlock.study.analyse import analyse
from planlock.study.report_files import ReportFolder
from planlock.study.verify_report import check_report
from planlock.study.versions import packages
from planlock.study.workspace import Workspace

WHERE_DATA = "--data DIR says where they now are."


@dataclass(frozen=True)
class Options:
    data: Path | None = None
    trust_code: bool = False
    tsa_root: Path | None = None
    value: str | None = None
    papers: Sequence[Path] = ()


def run_checks(
    workspace: Workspace, found: Survey, history: History, run: Run, options: Options
) -> Iterator[tuple[str, Judgement]]:
    lock = results.lock_of(history, run)
    plan = history.plan(lock)
    judged, data = _data(workspace, run, plan, options)
    verified = data if judged[0] == "passed" else None
    facts = _ancestry(workspace, found, history, run, verified, moved=bool(options.data))
    yield "order", checks.order(history, run, plan, facts)
    yield "data", judged
    recomputed = _recomputed(workspace, history, run, data, options, reread=verified is None)
    if recomputed[0] == "passed" and verified:
        recomputed = checks.worst([recomputed, *_deciding_looks(workspace, history, run, verified, options)])
    yield "results", recomputed
    if report := check_report(ReportFolder.of(workspace, run), history, run):
        yield "report", report


def _data(workspace: Workspace, run: Run, plan: Plan, options: Options) -> tuple[Judgement, Dataset | None]:
    """The check, and the data if they are the run's: by their values or, after a correction, by their bytes."""
    assert run.data
    try:
        try:
            data = load(plan, workspace.folder, run.value, options.data)
        except NoDataError:
            raise
        except DataError as error:
            files = seen.by_hashed_path(workspace, file_hashes(plan, workspace.folder, run.value, options.data))
            return checks.refused(run, f"The data no longer load: {error}", checks.misread(run, plan, files)), None
    except MissingExtraError as error:
        return ("unverifiable", str(error)), None
    except DataError as error:
        hint = f"Nor are they in {options.data} under those names." if options.data else WHERE_DATA
        return ("unverifiable", f"{str(error).removesuffix(' Put them there.')} {hint}"), None
    if data.main.frame.is_empty():  # as where only a database's schema was committed
        return ("unverifiable", f"The data here hold no rows. {WHERE_DATA}"), None
    grown = run.analysis.unfinished and data.values != run.data.values
    if grown and plan.sample.events:
        return ("unverifiable", "The data changed since the latest look, as follow-up does. Get that look's."), None
    if grown and (earlier := growth.as_seen(plan, data, run.data)):
        return ("passed", "The rows that the run saw are still there, with later ones for the next look."), earlier
    files = seen.by_hashed_path(workspace, data.files)
    judged = checks.data(run, plan, data.values, files)
    return judged, data if judged[0] == "passed" or checks.misread(run, plan, files) else None


def _ancestry(
    workspace: Workspace, found: Survey, history: History, run: Run, data: Dataset | None, *, moved: bool
) -> checks.Ancestry | str:
    git, lock = workspace.repository.git_if_any, results.lock_of(history, run)
    if not git:
        return "This folder is not the top of a git repository, so its history is not at hand."
    if git.shallow:
        return "A shallow clone lacks the history: run `git fetch --unshallow`."
    plan, reference = history.plan(lock), history.lock_before_data(run.plan, run.value)
    given = given_fields(plan, run.value)
    added = {digits: found.added[digits[:12]] for digits in history.by_hash if digits[:12] in found.added}
    first = ancestry.first_commits(git, workspace.folder, paths.patterns(plan.data, given), every_ref=False)
    first = {name: entry for name, entry in first.items() if not plan.data.may_predate(name)}
    present = (file.name for file in arrival.arrived(plan.data, workspace.folder, given))
    committed = all(name in first or plan.data.may_predate(name) for name in present)
    made = history.collections(lock.plan, run.value)
    # Once they have moved, the files that jobs wrote, or that may be older, cannot be told from the others.
    dated = arrival.dated(plan.data, workspace.folder, data.main.files) if data else []
    files = [] if moved and (made or plan.data.existing) else seen.uncollected(workspace, made, dated)
    old = ancestry.behind(git, reference.tips, files)
    return checks.Ancestry(
        after={version.hash: ancestry.descendants(git, added.get(version.hash)) for version in history.locks(run.plan)},
        added=added,
        data_commits=[commit for commit, _ in first.values()] if committed else None,
        data_behind_lock=[file.name for file in old],
    )


def _recomputed(
    workspace: Workspace, history: History, run: Run, data: Dataset | None, options: Options, *, reread: bool
) -> Judgement:
    """`reread` is whether a correction has changed the values that the files give."""
    lock = results.lock_of(history, run)
    plan = history.plan(lock)
    if not data:
        return "unverifiable", "Recomputing needs the data that the run saw."
    if (references := plan.code_references()) and not options.trust_code:
        return (
            "unverifiable",
            f"Recomputing runs the repository's own code ({', '.join(references)}). Read it, then add --trust-code.",
        )
    if references and not _code_as_run(workspace, history, run, lock):
        return "unverifiable", "The code is not what the run used, so it was not run. Check that out first."
    try:
        earlier = standing.earlier_looks(history, run)
        again = analyse(workspace, plan, data, lock.seeds, private=False, release=run.release, earlier=earlier)
    except (MissingExtraError, CodeError) as error:
        return "unverifiable", str(error)
    except DataError as error:
        corrections = errata.of_reading(run, plan) if reread else errata.of_numbers(run, plan)
        return checks.refused(run, f"The plan no longer runs on these data: {error}", corrections)
    if broken := _newly_failing(run.analysis, again.analysis):
        return (
            "unverifiable",
            f"The script of {broken.hypothesis} does not run here: {broken.reason}. Are its packages installed?",
        )
    status, detail = checks.results(run, again.analysis, plan, packages() | again.loaded.versions, reread=reread)
    if status != "passed" and digest(lock.content) != lock.plan_hash:  # its numbers would be a look
        return "failed", "The altered plan does not give the recorded numbers."
    return status, detail


def _deciding_looks(
    workspace: Workspace, history: History, run: Run, data: Dataset, options: Options
) -> Iterator[Judgement]:
    """An earlier look whose verdict stands is recomputed too, on the rows that it saw."""
    plan = history.plan(results.lock_of(history, run))
    if plan.sample.events and (names := _decided_earlier(run)):
        where = "an earlier look, whose data follow-up has replaced. Verify the commit of that look too"
        yield "unverifiable", f"The latest look recomputes, but the p of {listing(names)} comes from {where}."
    for look in standing.earlier_looks(history, run):
        if look.data and any(standing.decisions(look)):
            if then := growth.as_seen(plan, data, look.data):
                status, detail = _recomputed(workspace, history, look, then, options, reread=False)
                yield status, f"At the look that decided: {detail}"
            else:
                yield "failed", "The rows that the deciding look saw are not among the data."


def _decided_earlier(run: Run) -> list[str]:
    findings = (each for each in run.analysis.comparisons if each.verdict in ("supported", "opposite"))
    latest = ((each, each.details.get("looks", [None])[-1]) for each in findings)
    return list(dict.fromkeys(each.hypothesis for each, look in latest if look and look["p"] != each.p))


def _newly_failing(recorded: Analysis, again: Analysis) -> Comparison | None:
    """A script that once gave a result and now crashes, as for want of a package, shows nothing against the record."""
    pairs = zip(recorded.comparisons, again.comparisons, strict=False)
    return next((new for old, new in pairs if old.estimate and (new.reason or "").startswith(SCRIPT_FAILED)), None)


def _code_as_run(workspace: Workspace, history: History, run: Run, lock: Lock) -> bool:
    """Other code would show numbers that are on no record."""
    now = code.hashes(workspace.folder, lock.code)
    if recorded := [deviation.id for deviation in run.deviations if deviation.kind == "code_changed"]:
        before = [
            collection for collection in history.collections(lock.plan, run.value) if collection.sequence < run.sequence
        ]
        return recorded == [deviation.id for deviation in code_changed(lock, now, before)]
    return history.plan(lock).analysis_code().isdisjoint(changed_files(lock, now))
