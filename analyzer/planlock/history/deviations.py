"""The deviations that only the record shows, their timing, and their explanations."""

import itertools
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from planlock.core.deviations import NO_IMPACT, Deviation
from planlock.core.errors import PlanError, listing
from planlock.core.records import Attempt, Collection, Explanation, Lock, Look, Record, Restoration, Run
from planlock.core.results import Analysis, Status
from planlock.history.chain import History, position
from planlock.history.standing import events_at_looks
from planlock.plan.diff import Change, changes, old_and_new
from planlock.plan.schema import Plan


def plan_edited(locked: Plan, current: Plan | PlanError) -> Iterator[Deviation]:
    if isinstance(current, PlanError):
        yield Deviation.of(
            "plan_edited", None, "The locked plan.", "The plan's file is gone, or no longer a valid plan."
        )
    elif edits := changes(locked, current):
        old, new = old_and_new(edits)
        yield Deviation.of("plan_edited", edits, old, f"The file now says {new}. The locked plan was run.")


def data_changed(differing: Sequence[Look], values: str) -> Iterator[Deviation]:
    if earlier := list(dict.fromkeys(look.data.values for look in differing if look.data)):
        kinds = " or ".join(sorted({look.kind for look in differing}, reverse=True))
        fingerprints = listing(fingerprint[:12] for fingerprint in earlier)
        actual = f"An earlier {kinds} saw other values ({fingerprints}) than this run ({values[:12]})."
        yield Deviation.of("data_changed", sorted(earlier), "One set of data.", actual)


def looks_skipped(plan: Plan, analyses: Sequence[Analysis]) -> Iterator[Deviation]:
    """Of looks at events, which cannot be made up for. `analyses` are those of every run so far."""
    seen = events_at_looks(each for analysis in analyses for each in analysis.comparisons)
    for due, following in itertools.pairwise(plan.sample.planned_looks if plan.sample.events and seen else ()):
        if following <= max(seen) and not any(due <= events < following for events in seen):
            yield Deviation.of("sample_size", ["look", due], f"A look at {due:,} events.", "It was not taken.")


def changed_files(lock: Lock, code: Mapping[str, str | None]) -> dict[str, str | None]:
    return {file: code.get(file) for file, locked in lock.code.items() if code.get(file) != locked}


def code_changed(lock: Lock, code: Mapping[str, str | None], collections: Sequence[Collection]) -> Iterator[Deviation]:
    """A deviation if the code differs from the lock, or did while it collected and was put back since."""
    during = (item for collection in collections for item in collection.changed_code.items())
    if changed := sorted({*changed_files(lock, code).items(), *during}, key=str):
        files = listing(dict.fromkeys(file for file, _ in changed))
        yield Deviation.of("code_changed", changed, "The code as it was locked.", f"{files} differed from the lock.")


def last_attempts(collections: Sequence[Collection]) -> dict[str, Attempt | None]:
    """The last attempt of each job, by its path; None for a job that started and was never heard of again."""
    last: dict[str, Attempt | None] = {}
    for collection in collections:
        last |= {attempt.path: attempt for attempt in collection.finished}
        last |= dict.fromkeys(collection.started)
    return last


def collection_repeated(collections: Sequence[Collection], outputs: Mapping[str, str]) -> Iterator[Deviation]:
    """A deviation if a job that had succeeded ran again, or its file was replaced. `outputs` has each file's hash."""
    succeeded: set[str] = set()
    again: Counter[str] = Counter()
    for collection in collections:
        succeeded.update(attempt.path for attempt in collection.finished if attempt.output)
        again.update(succeeded.intersection(collection.started))
    last = last_attempts(collections)
    replaced = {}
    for path, now in outputs.items():
        attempt = last.get(path)
        if attempt and attempt.output != now:
            replaced[path] = now
    parts = []
    if again:
        parts.append(f"Run again after it had succeeded: {listing(sorted(again), 5)}.")
    if replaced:
        parts.append(f"Not what its job wrote: {listing(sorted(replaced), 5)}.")
    if parts:
        yield Deviation.of("collection_repeated", [dict(again), replaced], "Each job succeeds once.", " ".join(parts))


def _touched(before: Plan, after: Plan, edits: Sequence[Change]) -> list[str]:
    """The hypotheses that the edits change; none, where the edits reach beyond single hypotheses."""
    if not all(change.field.startswith("hypotheses.") for change in edits):
        return []
    names = sorted(before.hypotheses.keys() | after.hypotheses.keys())
    return [name for name in names if before.hypotheses.get(name) != after.hypotheses.get(name)]


def _amendments(history: History, run: Run) -> Iterator[Deviation]:
    locks = [lock for lock in history.locks(run.plan) if lock.version <= run.version]
    for index, lock in enumerate(locks):
        timing = lock.timing(run.value)
        if lock.version <= 1 or timing == "before_data":
            continue
        earlier = [other for other in locks[:index] if other.version < lock.version]
        before = earlier[-1] if earlier else lock
        edits = changes(history.plan(before), history.plan(lock))
        edits += [
            Change(f"code {file}", before.code[file][:8], now[:8])
            for file, now in lock.code.items()
            if before.code.get(file, now) != now
        ]
        old, new = old_and_new(edits) if edits else ("Two locks of one version.", "the plan as it stood")
        touched = _touched(history.plan(before), history.plan(lock), edits)
        deviation = Deviation.of("amended", lock.hash, old, f"Version {lock.version} has {new}.", touched)
        only_prose = edits and all(change.field.partition(".")[0] in ("title", "registration") for change in edits)
        impact = NO_IMPACT if only_prose else None
        yield deviation.model_copy(update={"timing": timing, "reason": lock.reason, "impact": impact})


def _timed(deviation: Deviation, shown_by: Record, looks: Sequence[Look]) -> Deviation:
    informed = position(looks[0]) < position(shown_by)
    return deviation.model_copy(update={"timing": "after_results" if informed else "after_data"})


def _lasting(history: History, run: Run, plan: Plan) -> Iterator[Deviation]:
    looks = history.looks(run.plan, run.value)
    old = next((look for look in looks if look.data and look.data.predates), None)
    if old and old.data and not plan.data.all_existed:
        deviation = Deviation.of(
            "data_predates_lock", old.data.values, "Data arrive after the lock.", old.data.predates or ""
        )
        yield _timed(deviation, old, looks)
    if restorations := history.of(run.plan, Restoration):
        removed = sorted({record_hash for record in restorations for record_hash in record.removed})
        kinds = Counter(
            history.by_hash[record_hash].kind if record_hash in history.by_hash else "record" for record_hash in removed
        )
        what = listing(f"{count} {kind}{'s' if count > 1 else ''}" for kind, count in sorted(kinds.items()))
        deviation = Deviation.of(
            "record_removed",
            removed,
            "Every record is kept.",
            f"A commit deleted {what}; planlock restored and counted all.",
        )
        yield _timed(deviation, restorations[-1], looks)


def of_run(history: History, run: Run, plan: Plan) -> tuple[Deviation, ...]:
    looks = history.looks(run.plan, run.value)

    def first_with(deviation: Deviation) -> Run:
        runs = (other for other in looks if isinstance(other, Run))
        return next(
            other
            for other in runs
            if any(theirs.id == deviation.id for theirs in (*other.deviations, *other.analysis.deviations))
        )

    recorded = [_timed(own, first_with(own), looks) for own in (*run.deviations, *run.analysis.deviations)]
    explanations = {note.deviation: note for note in history.of(run.plan, Explanation) if note.value == run.value}

    def with_reason(deviation: Deviation) -> Deviation:
        if deviation.id not in explanations:
            return deviation
        return deviation.model_copy(update=explanations[deviation.id].model_dump(include={"reason", "type", "impact"}))

    return tuple(map(with_reason, (*_amendments(history, run), *_lasting(history, run, plan), *recorded)))


def status_of(deviations: Sequence[Deviation]) -> Status:
    if not deviations:
        return "as_planned"
    return "deviations_explained" if all(deviation.reason for deviation in deviations) else "deviations_unexplained"
