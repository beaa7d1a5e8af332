"""`collect`: runs the plan's command once for each planned seed and condition."""

import contextlib
import itertools
import math
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from pathlib import Path

from filelock import FileLock, Timeout

from planlock.core.deviations import Frozen
from planlock.core.digest import digest
from planlock.core.errors import UsageError, listing
from planlock.core.notebook import Shown
from planlock.core.records import Attempt, Collection, Lock
from planlock.data.paths import as_segment, fill
from planlock.execution import code
from planlock.execution.executors import executor
from planlock.execution.jobs import Job
from planlock.history.deviations import changed_files, last_attempts
from planlock.plan.data_schema import PLACEHOLDER
from planlock.plan.names import as_stored, require_portable
from planlock.plan.schema import Plan
from planlock.study.repository import shown
from planlock.study.run import settled_lock
from planlock.study.workspace import Workspace, log_folder

MOST_JOBS = 100_000


class Failure(Frozen):
    path: str
    problem: str
    log: str


class Collected(Shown, Frozen):
    jobs: int
    skipped: int  # finished before
    succeeded: int
    failed: tuple[Failure, ...]


def _filled(argument: str, values: Mapping[str, str]) -> str:
    return PLACEHOLDER.sub(lambda name: values.get(name[1], name[0]), argument)


def _jobs(workspace: Workspace, plan: Plan, lock: Lock, value: str, logs: Path, timeout: float | None) -> list[Job]:
    assert plan.collect
    choices: dict[str, Sequence[str]] = {}
    for name in plan.data.placeholders:
        if name == plan.data.repeat_for:
            choices[name] = [value]
        elif name == "seed" and lock.seeds:
            choices[name] = list(map(str, lock.seeds))
        else:
            choices[name] = plan.data.columns[name].groups
    if math.prod(map(len, choices.values())) > MOST_JOBS:
        raise UsageError(f"The plan's seeds and conditions give more than the limit of {MOST_JOBS:,} jobs.")
    jobs = []
    for chosen in itertools.product(*choices.values()):
        fields = dict(zip(choices, chosen, strict=True))
        path = fill(plan.data.path[0], fields)
        filled = fields | {"path": path}
        command = tuple(_filled(argument, filled) for argument in plan.collect.command)
        name = f"{as_segment('+'.join(chosen))[:50] or 'job'}-{digest(path)[:8]}"  # its own, whatever the levels
        jobs.append(Job(path, command, workspace.folder, logs / f"{name}.log", logs / "stop", timeout))
    if len({as_stored(job.path) for job in jobs}) < len(jobs) and _ignores_case(workspace.folder):
        raise UsageError("Two levels differ only in their letter case, so that here their jobs would write one file.")
    return jobs


def _ignores_case(folder: Path) -> bool:
    with tempfile.NamedTemporaryFile(prefix=".case", dir=folder) as probe:
        return Path(probe.name).with_name(Path(probe.name).name.upper()).exists()


def _is_due(job: Job, last: Mapping[str, Attempt | None]) -> bool:
    """Whether the job has no file, or only one from an attempt that did not succeed."""
    if not (job.folder / job.path).exists():
        return True
    if job.path not in last:  # a file that no job of this plan wrote is the user's, and is left alone
        return False
    attempt = last[job.path]
    return attempt is None or not attempt.output


def collect(
    workspace: Workspace, value: str | None, width: int | None, timeout: float | None, scheduler: str | None
) -> Collected:
    if timeout is not None and not timeout > 0:
        raise UsageError("--timeout is the seconds that one job may take. Give more than 0.")
    with contextlib.ExitStack() as stack:
        with workspace.repository.writing() as ledger:
            lock = settled_lock(workspace, ledger)
            plan = ledger.history.plan(lock)
            if not plan.collect:
                raise UsageError(
                    "The locked plan has no `collect` section, so there is no command to run. Put the data "
                    "at data.path."
                )
            value = workspace.repeat_value(plan, value)
            require_portable(value, ledger.history.values(lock.plan), "--for")
            logs = log_folder(workspace, lock.plan)
            jobs = _jobs(workspace, plan, lock, value, logs, timeout)
            try:
                stack.enter_context(FileLock(ledger.git.own_folder / f"planlock-collect-{lock.plan}", blocking=False))
            except Timeout:
                raise UsageError("Another `planlock collect` is running for this plan. Wait for it to end.") from None
            last = last_attempts(ledger.history.collections(lock.plan, value))
        todo = [job for job in jobs if _is_due(job, last)]
        attempts: dict[str, Attempt] = {}

        def record(finished: Sequence[Attempt], started: Sequence[Job]) -> None:
            changed = changed_files(lock, code.hashes(workspace.folder, lock.code)) if started else {}
            paths = tuple(job.path for job in started)
            ledger.append(
                Collection(
                    plan=lock.plan,
                    lock=lock.hash,
                    value=value,
                    finished=tuple(finished),
                    started=paths,
                    changed_code=changed,
                )
            )
            attempts.update({attempt.path: attempt for attempt in finished})

        if todo:
            if changed := changed_files(lock, code.hashes(workspace.folder, lock.code)):
                workspace.repository.warn(
                    f"{listing(changed)} differs from the lock, which will be a deviation. Amending first avoids that."
                )
            pool, width = stack.enter_context(executor(width, scheduler, ThreadPoolExecutor))
            try:
                _run(todo, pool, width, record, workspace.advancing("Collecting", len(todo)))
            finally:
                with workspace.repository.writing() as closing:
                    closing.subject = f"record a collection of {lock.plan}"
    failed = []
    for job in todo:
        if problem := attempts[job.path].problem:
            failed.append(Failure(path=job.path, problem=problem, log=shown(job.log)))
    return Collected(
        jobs=len(jobs), skipped=len(jobs) - len(todo), succeeded=len(todo) - len(failed), failed=tuple(failed)
    )


def _run(
    todo: Sequence[Job],
    pool: Executor,
    width: int,
    record: Callable[[Sequence[Attempt], Sequence[Job]], None],
    advance: Callable[[float], None],
) -> None:
    """Runs the jobs, `width` at a time.

    A job is on record before it starts. One record serves for the jobs that end and those that take their place.
    """
    waiting = iter(todo)
    stop = todo[0].stop
    running: dict[Future[list[Attempt]], Job] = {}
    finished: list[Attempt] = []
    stop.unlink(missing_ok=True)

    def harvest(done: set[Future[list[Attempt]]]) -> None:
        for future in done:
            if not future.cancelled() and isinstance(error := future.exception(), UsageError):
                raise error  # the whole cluster is lost
            job = running.pop(future)
            if future.cancelled() or future.exception():
                job.clear()
                finished.append(Attempt(path=job.path, status=None, problem="its worker failed or was lost"))
            else:
                finished.extend(future.result())
            advance(1)

    try:
        while (starting := list(itertools.islice(waiting, width - len(running)))) or running:
            record(finished, starting)
            finished.clear()
            for job in starting:
                job.clear()
                running[pool.submit(Job.run, job)] = job
            harvest(wait(running, return_when=FIRST_COMPLETED).done)
    finally:
        if running:
            stop.touch()
            # Ctrl-C reaches the jobs too, and one that catches it may end with 0 and half a file.
            for job in (running[future] for future in wait(running, timeout=10).done):
                job.clear()
                finished.append(Attempt(path=job.path, status=None, problem="it was interrupted"))
        if finished:
            record(finished, [])
