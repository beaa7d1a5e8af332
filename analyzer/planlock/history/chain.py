"""The records of a repository, in order."""

from collections.abc import Iterable
from typing import TypeVar

from planlock.core.records import Collection, Lock, Look, Record, Run, Sweep, Unreadable
from planlock.plan.defaults import Defaults
from planlock.plan.load import stored
from planlock.plan.schema import Plan

Kind = TypeVar("Kind", bound=Record)
POINTER = "is a Git LFS pointer (`git lfs pull` fetches the record)"  # why a record is unreadable, and not damaged


def position(record: Record) -> tuple[int, str, str]:
    """The key that sorts records. Each follows all that it knew of; clocks order those that did not know each other."""
    return record.sequence, record.at, record.hash


class History:
    def __init__(self, records: Iterable[Record], unreadable: Iterable[Unreadable] = ()) -> None:
        self.by_hash: dict[str, Record] = {}
        self.by_plan: dict[str, list[Record]] = {}
        self.unreadable = tuple(unreadable)
        self._plans: dict[str, Plan] = {}
        for record in sorted(records, key=position):
            self.add(record)

    def add(self, record: Record) -> None:
        if record.hash not in self.by_hash:
            self.by_hash[record.hash] = record
            self.by_plan.setdefault(record.plan, []).append(record)

    def heads(self) -> list[Record]:
        followed = {earlier for record in self.by_hash.values() for earlier in record.after}
        return [record for record in self.by_hash.values() if record.hash not in followed]

    def known_to(self, record: Record) -> list[Record]:
        """The records that this one follows, directly or not."""
        known: dict[str, Record] = {}
        waiting = list(record.after)
        while waiting:
            name = waiting.pop()
            if name in self.by_hash and name not in known:
                known[name] = self.by_hash[name]
                waiting += known[name].after
        return list(known.values())

    def of(self, name: str, kind: type[Kind]) -> list[Kind]:
        return [record for record in self.by_plan.get(name, []) if isinstance(record, kind)]

    def locks(self, name: str) -> list[Lock]:
        return sorted(self.of(name, Lock), key=lambda lock: (lock.version, position(lock)))

    def contested(self, name: str) -> bool:
        """Whether two locks share the plan's latest version, as after amending on two branches."""
        versions = [lock.version for lock in self.locks(name)]
        return len(versions) > 1 and versions[-1] == versions[-2]

    def latest_locks(self) -> list[Lock]:
        """The latest lock of each plan that has one."""
        by_plan = (self.locks(name) for name in self.by_plan)
        return [locks[-1] for locks in by_plan if locks]

    def lock_of(self, look: Look) -> Lock | None:
        lock = self.by_hash.get(look.lock)
        return lock if isinstance(lock, Lock) else None

    def plan(self, lock: Lock) -> Plan:
        if lock.hash not in self._plans:
            self._plans[lock.hash] = stored(lock.content)
        return self._plans[lock.hash]

    def defaults(self, lock: Lock) -> Defaults:
        """The defaults that the lock's file is read with. A test keeps its own for as long as amendments keep it."""
        releases: dict[tuple[str, str], str] = {}
        for version in (other for other in self.locks(lock.plan) if other.version < lock.version or other is lock):
            hypotheses = self.plan(version).hypotheses
            tests = [(name, test.name) for name, hypothesis in hypotheses.items() for test in hypothesis.tests]
            releases = {test: releases.get(test, version.release) for test in tests}
        return Defaults(lock.release, releases)

    def sweeps(self, name: str) -> list[Sweep]:
        """The latest from each source, among those with the most trials."""
        standing: dict[str, Sweep] = {}
        for sweep in self.of(name, Sweep):
            if sweep.search.trials >= standing.get(sweep.source, sweep).search.trials:
                standing[sweep.source] = sweep
        return list(standing.values())

    def looks(self, name: str, value: str) -> list[Look]:
        return [look for look in self.of(name, Look) if look.value == value]

    def runs(self, name: str, value: str) -> list[Run]:
        return [run for run in self.of(name, Run) if run.value == value]

    def collections(self, name: str, value: str) -> list[Collection]:
        return [collection for collection in self.of(name, Collection) if collection.value == value]

    def latest_run(self, name: str, value: str) -> Run | None:
        return next(reversed(self.runs(name, value)), None)

    def values(self, name: str) -> list[str]:
        """The values of `repeat_for` that were run; just "" for an ordinary plan."""
        return list(dict.fromkeys(run.value for run in self.of(name, Run)))

    def latest_runs(self, name: str) -> list[Run]:
        """The latest run for each value of `repeat_for`."""
        return list({run.value: run for run in self.of(name, Run)}.values())

    def lock_before_data(self, name: str, value: str) -> Lock:
        locks = self.locks(name)
        return next((lock for lock in reversed(locks) if lock.timing(value) == "before_data"), locks[0])
