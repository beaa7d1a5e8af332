"""`lock` and `amend`."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import unquote

from planlock.core.deviations import Frozen, Timing
from planlock.core.errors import RepositoryError, UsageError, listing
from planlock.core.notebook import Shown
from planlock.core.records import Collection, Lock, Look, Witness
from planlock.data import arrival, paths
from planlock.execution import code
from planlock.history.chain import History
from planlock.ledger import ancestry
from planlock.ledger.git import Git
from planlock.ledger.store import Ledger
from planlock.ledger.survey import on_other_refs
from planlock.plan import comparisons
from planlock.plan.diff import changes
from planlock.plan.load import read_source
from planlock.plan.names import require_portable
from planlock.plan.schema import Plan
from planlock.planning.cautions import cautions
from planlock.study.repository import Repository
from planlock.study.versions import packages
from planlock.study.workspace import Workspace


class Locked(Shown, Frozen):
    name: str
    hash: str
    version: int
    seeds: tuple[int, ...]
    planned: int
    tag: str
    new: bool
    timing: Timing
    witnesses: tuple[str, ...]
    warnings: tuple[str, ...]


@dataclass(frozen=True)
class Witnesses:
    """The witnesses that the user asks for."""

    push: bool = False
    sign: bool = False
    timestamp: str | None = None


def lock(workspace: Workspace, wanted: Witnesses) -> Locked:
    _require_usable(workspace, wanted)
    with workspace.repository.writing() as ledger:
        locks = _known_locks(workspace, ledger)
        plan = _ready(workspace, ledger.history)
        if locks:
            if what := _changed(workspace, ledger.history, locks[-1], plan):
                raise UsageError(
                    f"{workspace.shown} is locked already, and has changed since ({what}). To lock it "
                    f"as a new version: "
                    f'planlock amend {workspace.shown} --reason "..."'
                )
            return _settle(workspace, ledger, locks[-1], wanted, new=False)
        require_portable(workspace.name, ledger.history.by_plan, "`name`")
        if ledger.git.shallow:
            workspace.repository.warn(
                "This clone is shallow, so the lock could not check whether the data were once in its history. "
                "`git fetch --unshallow` before locking would; `verify` in a whole clone does."
            )
        arrived = [name for name in _data_so_far(workspace, plan) if not plan.data.may_predate(name)]
        if arrived and not plan.data.all_existed:
            raise UsageError(
                f"Data must come after the lock, and these exist or once did in git: {listing(sorted(arrived), 5)}. "
                "If the study analyses existing data, say why under data.existing; every report will disclose it. "
                "If they are a pilot, give the real data another path."
            )
        first = _append(workspace, ledger, plan, [], None, {})
        return _settle(workspace, ledger, first, wanted, new=True)


def amend(workspace: Workspace, reason: str, wanted: Witnesses) -> Locked:
    if not reason.strip():
        raise UsageError("An amendment needs its reason. Say why the plan changes, with --reason.")
    _require_usable(workspace, wanted)
    with workspace.repository.writing() as ledger:
        locks = _known_locks(workspace, ledger)
        history = ledger.history
        plan = _ready(workspace, history)
        if not locks:
            renamed = workspace.locked_name(history)
            fix = (
                f"It was locked as '{renamed}': put that name back."
                if renamed
                else f"Lock it first: planlock lock {workspace.shown}"
            )
            raise UsageError(f"No plan called '{plan.name}' is locked, so there is nothing to amend. {fix}")
        if not (history.contested(locks[-1].plan) or _changed(workspace, history, locks[-1], plan)):
            raise UsageError(f"{workspace.shown} is the same as version {locks[-1].version}. Edit it, and then amend.")
        timings = _timings(workspace, history, locks, plan)
        amendment = _append(workspace, ledger, plan, locks, reason.strip(), timings)
        return _settle(workspace, ledger, amendment, wanted, new=True)


def _require_usable(workspace: Workspace, wanted: Witnesses) -> None:
    """Refuses a missing plan or a wrong address, before the record is opened."""
    if not workspace.path.is_file():
        read_source(workspace.path, workspace.shown)  # which says why it cannot
    if wanted.timestamp:
        from planlock.ledger.witness import check_address

        check_address(wanted.timestamp)


def _ready(workspace: Workspace, history: History) -> Plan:
    plan = workspace.plan(history)
    code.require_listed_imports(plan, workspace.folder)
    hashes = code.hashes(workspace.folder, plan.code_files())
    if absent := [file for file, file_hash in hashes.items() if file_hash is None]:
        raise UsageError(
            f"The plan's code is hashed into its lock, and {listing(absent)} is not there (relative to the plan). "
            "Write it first."
        )
    return plan


def _known_locks(workspace: Workspace, ledger: Ledger) -> list[Lock]:
    """The locks under this plan's name. Where they are on another branch, their records are brought here."""
    name = workspace.name
    if not ledger.history.locks(name):
        others = on_other_refs(ledger.git, ledger.surveyed)
        wanted = [record_hash for record_hash, stored in others.items() if stored.record.plan == name]
        while wanted:
            if stored := others.pop(wanted.pop(), None):
                ledger.bring_back([stored])
                wanted += stored.record.after
        ledger.history = History(ledger.history.by_hash.values(), ledger.history.unreadable)
    if locks := ledger.history.locks(name):
        workspace.require_own(locks[-1])
    return locks


def _changed(workspace: Workspace, history: History, latest: Lock, plan: Plan) -> str:
    files = [
        file for file, now in code.hashes(workspace.folder, plan.code_files()).items() if latest.code.get(file) != now
    ]
    return listing([*(change.field for change in changes(history.plan(latest), plan)), *files], 5)


def _data_so_far(workspace: Workspace, plan: Plan) -> dict[str, str]:
    """Each file at data.path, now or ever on any ref, with its value of `repeat_for`."""
    patterns = paths.patterns(plan.data, {})
    ever = ancestry.first_commits(workspace.repository.git, workspace.folder, patterns, every_ref=True)
    present = arrival.arrived(plan.data, workspace.folder, {})
    now = {file.name: file.fields for file in present if file.path != workspace.path}
    committed = {name: fields for name, (_, fields) in ever.items() if workspace.folder / name != workspace.path}
    every = committed | now
    return {name: unquote(fields.get(plan.data.repeat_for or "", "")) for name, fields in every.items()}


def _timings(workspace: Workspace, history: History, locks: Sequence[Lock], plan: Plan) -> dict[str, Timing]:
    name = locks[-1].plan
    every = [*map(history.plan, locks), plan]
    versions = {(version.data.path, version.data.table, version.data.experiment): version for version in every}
    arrived = [
        value
        for version in versions.values()
        for file, value in _data_so_far(workspace, version).items()
        if not all(other.data.may_predate(file) for other in every)
    ]
    arrived += [
        collection.value
        for collection in history.of(name, Collection)
        if any(attempt.output for attempt in collection.finished)
    ]
    timings: dict[str, Timing] = dict.fromkeys(arrived, "after_data")
    timings |= {value: timing for lock in locks for value, timing in lock.timings.items()}
    timings |= dict.fromkeys((look.value for look in history.of(name, Look)), "after_results")
    return timings


def _seeds(plan: Plan, history: History, locks: Sequence[Lock]) -> tuple[int, ...]:
    """The seeds of the next lock. Drawn ones survive every amendment, so that amending is no way to draw again."""
    planned = plan.sample.seeds
    if not planned:
        return ()
    if planned.values:
        return planned.values
    drawn: dict[int, None] = {}
    for lock in locks:
        earlier = history.plan(lock).sample.seeds
        if earlier and earlier.count:
            drawn |= dict.fromkeys(lock.seeds)
    while len(drawn) < len(planned):
        drawn[secrets.randbelow(2**31)] = None
    return tuple(drawn)[: len(planned)]


def _own_files(workspace: Workspace, plan: Plan) -> list[str]:
    """The plan and the code to commit with a lock. Code in a submodule, or outside the repository, is only hashed."""
    named = (workspace.path, *(workspace.folder / file for file in plan.code_files()))
    real = (path.parent.resolve() / path.name for path in named)
    return [
        workspace.repository.relative(path)
        for path in real
        if Repository(path.parent).root == workspace.repository.root
    ]


def _joined_so_far(workspace: Workspace, plan: Plan) -> dict[str, tuple[str, ...]]:
    if not plan.joins():
        return {}
    from planlock.study import age  # a plan without joins is locked without reading any data

    joined = age.joined_so_far(plan, workspace.folder)
    if plan.data.all_existed:
        return joined
    for outcome, file in age.old_outcomes(plan, joined):
        workspace.repository.warn(
            f"The outcome {outcome} comes from {file}, which holds its values already. A first run will report that "
            "as a deviation, unless data.existing says why."
        )
    return joined


def _append(
    workspace: Workspace,
    ledger: Ledger,
    plan: Plan,
    locks: Sequence[Lock],
    reason: str | None,
    timings: dict[str, Timing],
) -> Lock:
    offset = datetime.now().astimezone().utcoffset()
    draft = Lock(
        kind="amendment" if locks else "lock",
        plan=plan.name or "",
        packages=packages(),
        version=locks[-1].version + 1 if locks else 1,
        path=workspace.repository.relative(workspace.path),
        plan_hash=plan.hash(),
        content=plan.canonical(),
        seeds=_seeds(plan, ledger.history, locks),
        code={file: file_hash or "" for file, file_hash in code.hashes(workspace.folder, plan.code_files()).items()},
        tips=tuple(ancestry.tips(ledger.git)),
        utc_offset=int(offset.total_seconds()) if offset else 0,
        joined=_joined_so_far(workspace, plan),
        order=() if workspace.order == tuple(plan.hypotheses) else workspace.order,
        reason=reason,
        timings=timings,
    )
    return ledger.append_with_files(draft, _own_files(workspace, plan), f"lock {draft.plan}, version {draft.version}")


def _settle(workspace: Workspace, ledger: Ledger, lock: Lock, wanted: Witnesses, *, new: bool) -> Locked:
    """Does whatever is still to do for a lock: its commit, its tag and its witnesses."""
    from planlock.ledger import witness

    plan = ledger.history.plan(lock)
    git = ledger.git
    if lock.file in ledger.uncommitted():
        ledger.commit(f"lock {lock.plan}, version {lock.version}", _own_files(workspace, plan))
    commit = ledger.surveyed.added.get(lock.hash[:12]) or ledger.head or ""
    try:
        if new or not git.resolve(f"refs/tags/{lock.tag}") or (wanted.sign and not witness.signed(git, lock)):
            _tag(git, lock, plan.title, commit, sign=wanted.sign)
        if wanted.sign and not witness.signed(git, lock):  # some releases of git then tag without, and exit with 0
            raise RepositoryError("git could not sign the tag. Check user.signingKey.")
    except RepositoryError as error:
        if wanted.sign:
            raise _unwitnessed(workspace, error) from None
        workspace.repository.warn(f"The plan is locked, but not tagged. {error}")
    try:
        _witness(ledger, lock, wanted)
    except RepositoryError as error:
        ledger.commit_or_warn()
        raise _unwitnessed(workspace, error) from None
    witnesses = [record for record in ledger.history.of(lock.plan, Witness) if record.lock == lock.hash]
    return Locked(
        name=lock.plan,
        hash=lock.plan_hash,
        version=lock.version,
        seeds=lock.seeds,
        planned=comparisons.counted(plan),
        tag=lock.tag,
        new=new,
        timing=_latest_timing(lock),
        witnesses=tuple(f"{record.method}: {record.where}" for record in witnesses),
        warnings=tuple(cautions(plan)),
    )


def _tag(git: Git, lock: Lock, title: str, commit: str, *, sign: bool) -> None:
    options = []
    if sign:
        options.append("--sign")
    existing_tag = git.attempt("cat-file", "tag", f"refs/tags/{lock.tag}")[1]
    if lock.hash.encode() in existing_tag:  # only this lock's own tag may be replaced
        options.append("--force")
    message = f"{title}\n\nPlan {lock.plan_hash}\nLock {lock.hash}\n"
    git.run("tag", *options, "--file=-", lock.tag, commit, given=message.encode())


def _latest_timing(lock: Lock) -> Timing:
    """The latest of the lock's timings, of which it has one for each value of `repeat_for`."""
    if "after_results" in lock.timings.values():
        return "after_results"
    return "after_data" if lock.timings else "before_data"


def _witness(ledger: Ledger, lock: Lock, wanted: Witnesses) -> None:
    from planlock.ledger import witness

    def note(draft: Witness) -> bool:
        """Records the witness. False if it was on record already."""
        known = {(record.lock, record.method, record.where) for record in ledger.history.of(lock.plan, Witness)}
        if (draft.lock, draft.method, draft.where) in known:
            return False
        ledger.append(draft)
        return True

    if witness.signed(ledger.git, lock):
        note(Witness(plan=lock.plan, lock=lock.hash, method="signature", where=lock.tag))
    if wanted.timestamp:
        note(witness.timestamp(lock, wanted.timestamp))
    if wanted.push:
        ledger.commit()  # the other witnesses go with it
        if note(witness.push(ledger.git, lock)):
            ledger.commit()
            witness.push(ledger.git, lock)  # with the record of the push itself


def _unwitnessed(workspace: Workspace, error: RepositoryError) -> RepositoryError:
    return RepositoryError(
        f"The plan is locked, but a witness failed: {error}\nTo retry, run `planlock lock {workspace.shown}` with the "
        "same option."
    )
