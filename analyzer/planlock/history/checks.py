"""The judgements of `verify`. Each takes records and facts, and returns its verdict with its evidence."""

import itertools
import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from planlock.errors import listing
from planlock.history.chain import POINTER, History
from planlock.model.deviations import Frozen
from planlock.model.records import Lock, Record, Run
from planlock.model.results import Analysis, Comparison
from planlock.plan.diff import changes, shown
from planlock.plan.schema import Plan

Outcome = Literal["passed", "failed", "unverifiable"]
Judgement = tuple[Outcome, str]
WORDING = {"method", "null", "reason", "key"}  # a later release may put these otherwise


class Check(Frozen):
    check: str
    status: Outcome
    detail: str
    plan: str = ""


class Verification(Frozen):
    checks: tuple[Check, ...]
    unexplained: tuple[str, ...] = ()  # ids of deviations

    @property
    def passed(self) -> bool:
        return all(check.status == "passed" for check in self.checks)


def worst(judgements: Sequence[Judgement]) -> Judgement:
    outcome = min((outcome for outcome, _ in judgements), key=["failed", "unverifiable", "passed"].index)
    return outcome, " ".join(dict.fromkeys(detail for one, detail in judgements if one == outcome))


def records(history: History, lost: Sequence[Record], elsewhere: Sequence[Record], *, shallow: bool) -> Judgement:
    """`lost` are known to the history of HEAD and absent from the work tree; `elsewhere` are on other refs."""
    known = {record.file for record in lost}
    damaged = [
        f"{one.file} {one.why}."
        for one in history.unreadable
        if one.why != POINTER and (not one.newer or one.file in known)
    ]
    unread = {one.file for one in history.unreadable}
    gone = [record.file for record in lost if record.file not in unread]
    named = {earlier for record in history.by_hash.values() for earlier in record.after} - history.by_hash.keys()
    gone += [
        one[:12]
        for one in sorted(named - {record.hash for record in lost})
        if not any(one[:12] in file for file in unread)
    ]
    if damaged or gone:
        return "failed", " ".join([*damaged[:8], *([f"Missing: {listing(gone)}."] if gone else [])])
    if history.unreadable:
        return "unverifiable", " ".join(f"{one.file} {one.why}." for one in history.unreadable[:8])
    detail = f"Records that match their hashes: {len(history.by_hash):,}. None is missing"
    detail += " from their chain; without the whole history, a deleted last record would not show." if shallow else "."
    return "passed", detail + (
        f" On other refs, and not judged: {listing(one.file for one in elsewhere)}." if elsewhere else ""
    )


def plan(history: History, name: str, current: Plan | str, *, stray: bool) -> Judgement:
    """`current` is the plan in the file, or why there is none. A `stray` latest lock came here without its plan."""
    *earlier, lock = history.locks(name)
    if isinstance(current, str):
        return "failed", current
    if earlier and earlier[-1].version == lock.version:
        return "unverifiable", f"Two locks share version {lock.version}, and no amendment has settled which holds."
    if stray and any(not changes(history.plan(one), current) for one in earlier):
        return "unverifiable", f"Version {lock.version} was locked elsewhere, and no amendment has settled which holds."
    if found := changes(history.plan(lock), current):
        fields = listing(f"{change.field} ({shown(change.old)} -> {shown(change.new)})" for change in found)
        return "failed", f"The file differs from version {lock.version} in {fields}."
    return "passed", f"The file is version {lock.version}, {lock.plan_hash[:12]}."


@dataclass(frozen=True)
class Ancestry:
    """What git shows. `after` has, for a lock's hash, the commits that strictly follow the one that added it."""

    after: Mapping[str, set[str]]
    added: Mapping[str, str]  # the commit that added each record
    data_commits: Sequence[str] | None  # None where some of the data are not committed
    data_behind_lock: Sequence[str]


def order(history: History, run: Run, locked: Plan, facts: Ancestry | str) -> Judgement:
    """`facts` may be why git cannot tell."""
    if isinstance(facts, str):
        return "unverifiable", facts
    reference = history.lock_before_data(run.plan, run.value)
    disclosed = any(look.data and look.data.predates for look in history.looks(run.plan, run.value))
    if not locked.data.existing:
        if facts.data_behind_lock and not disclosed:
            return (
                "failed",
                f"The content of {listing(facts.data_behind_lock)} was in the repository at the lock, and no "
                "run says so.",
            )
        if facts.data_behind_lock:
            return "unverifiable", "The data were in the repository at the lock, as the record itself says."
        if not facts.data_commits:
            return "unverifiable", "The data are not committed, so git cannot show that they came after the lock."
        if not set(facts.data_commits) <= facts.after[reference.hash]:
            return (
                "unverifiable",
                "The lock's commit does not precede the data's, as happens after a squash or a rebase.",
            )
    if any(facts.added.get(one.hash) not in facts.after.get(one.lock, ()) for one in history.runs(run.plan, run.value)):
        return "unverifiable", "A run is not committed after its lock, as happens after a squash."
    return "passed", "The lock was committed before the " + (
        "runs; the plan says that the data existed." if locked.data.existing else "data and the runs."
    )


def data(run: Run, values: str, hashes: Collection[str]) -> Judgement:
    """`hashes` are of the files' bytes."""
    assert run.data
    files = len(hashes)
    if values == run.data.values:
        return "passed", f"The data have the values that the run saw, {values[:12]}."
    if Counter(hashes) < Counter(run.data.files.values()):
        return "unverifiable", f"Only {files:,} of the {len(run.data.files):,} files that the run read are here."
    count = f" There are {files:,} files, where the run read {len(run.data.files):,}." * (files != len(run.data.files))
    return "failed", f"The data have the fingerprint {values[:12]}, and the run saw {run.data.values[:12]}.{count}"


def _differences(path: str, old: Any, new: Any, tolerance: float, noise: float) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old.keys() & new.keys():  # a later release may say more
            yield from _differences(
                f"{path} {key}", old[key], new[key], tolerance, 0.0 if key.startswith("p") else noise
            )
    elif isinstance(old, list | tuple) and isinstance(new, list | tuple) and len(old) == len(new):
        for one, other in zip(old, new, strict=True):
            yield from _differences(path, one, other, tolerance, noise)
    elif isinstance(old, int | float) and isinstance(new, int | float):
        if not math.isclose(old, new, rel_tol=tolerance * (1 + 10 * (noise == 0 and abs(old) < 1e-6)), abs_tol=noise):
            yield f"{path} is {new:.10g}, recorded as {old:.10g}"
    elif old != new and not (isinstance(old, str) and " details" in path):  # words may improve
        yield f"{path} is {new}, recorded as {old}"


def differences(recorded: Analysis, again: Analysis, locked: Plan) -> list[str]:
    if len(recorded.comparisons) != len(again.comparisons):
        return [f"there are {len(again.comparisons):,} comparisons, recorded as {len(recorded.comparisons):,}"]
    found: list[str] = []
    for old, new in zip(recorded.comparisons, again.comparisons, strict=True):
        if old != new:
            tolerance = 1e-6 if any(test.iterative for test in locked.hypotheses[new.hypothesis].tests) else 1e-9
            then, now = (one.model_dump(exclude=WORDING) for one in (old, new))
            found += _differences(f"{new.hypothesis} ({new.title})", then, now, tolerance, _noise(old))
    for what, view in _SUMMARIES.items():
        if view(recorded) != view(again):
            found.append(f"the {what} are {view(again)}, recorded as {view(recorded)}")
    return found


_SUMMARIES: dict[str, Any] = {
    "deviations": lambda analysis: sorted(one.id for one in analysis.deviations),
    "rows and units": lambda analysis: [(step.rows, step.units) for step in analysis.flow],
    "verdicts": lambda analysis: [(one.id, one.verdict) for one in analysis.hypotheses],
}


def _noise(comparison: Comparison) -> float:
    """A zero is only zero up to the rounding error of the numbers that it came from."""
    return 1e-12 * min(
        1.0, max((abs(one.mean or 0) + (one.sd or 0) for one in comparison.descriptives), default=0) or 1.0
    )


def results(run: Run, again: Analysis, locked: Plan, packages: Mapping[str, str]) -> Judgement:
    if not (found := differences(run.analysis, again, locked)):
        return "passed", f"Comparisons recomputed, with the recorded numbers: {len(again.comparisons):,}."
    other = [f"{name} {version}" for name, version in run.packages.items() if packages.get(name, version) != version]
    return "failed", f"On recomputing, {'; '.join(found[:4])}." + (f" The run used {listing(other)}." if other else "")


def report(
    on_disk: Mapping[str, str], rendered: Mapping[str, str], *, stale: bool, other_release: str | None
) -> Judgement:
    """`other_release` is the one that rendered the files, if it is not this one."""
    if not (differing := sorted(name for name, text in on_disk.items() if rendered.get(name) != text)):
        return "passed", f"The record renders to {listing(sorted(on_disk))}."
    lines = itertools.zip_longest(
        on_disk[differing[0]].splitlines(), rendered.get(differing[0], "").splitlines(), fillvalue=""
    )
    number, (has, should) = next(
        ((number, pair) for number, pair in enumerate(lines, 1) if pair[0] != pair[1]), (1, ("", ""))
    )
    at = max(0, next((at for at, pair in enumerate(zip(has, should, strict=False)) if pair[0] != pair[1]), 0) - 20)
    where = f'{differing[0]}, line {number}, has "{has[at : at + 50]}" where the record gives "{should[at : at + 50]}".'
    if other_release:
        return (
            "unverifiable",
            f"planlock {other_release} rendered the report, and may have worded it otherwise: {where}",
        )
    cause = "Records came after it was rendered" if stale else "It was edited"
    return "failed", f"{cause}: {where} Differing: {listing(differing)}."


def lock_intact(lock: Lock, content_hash: str) -> Judgement:
    if content_hash == lock.plan_hash:
        return "passed", ""
    return "failed", f"The plan inside {lock.file} does not have the hash that the lock gives."
