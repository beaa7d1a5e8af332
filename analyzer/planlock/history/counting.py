"""Counts every comparison once, and corrects over all of them."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from planlock.core.digest import path_key
from planlock.core.records import Declaration, Exploration, Lock, Look, Run
from planlock.core.release import FIRST_RELEASE
from planlock.core.results import Comparison, Counts
from planlock.history.chain import History
from planlock.history.standing import still_tested
from planlock.plan.lineage import lookup_tables
from planlock.stats.corrections import holm

Entry = tuple[Look, Comparison]


def tests_of(history: History, looks: Iterable[Look]) -> Iterator[Entry]:
    """A planned look is not a further comparison: the run that continues it stands for both."""
    continued: dict[str, set[tuple[str, str]]] = {}  # by plan: a look's hash, and a hypothesis
    for look in looks:
        if look.plan not in continued:
            continued[look.plan] = set(_continued(history, look.plan))
        for comparison in look.analysis.comparisons:
            counts = comparison.counted or isinstance(look, Exploration)  # an explored estimate counts too
            counts = counts and comparison.verdict != "not_tested"
            if counts and not (comparison.sequential and (look.hash, comparison.hypothesis) in continued[look.plan]):
                yield look, comparison


def _continued(history: History, name: str) -> Iterator[tuple[str, str]]:
    # A run lists all the looks before it, so each pair of a look and a lock is taken once.
    pairs = {(earlier, run.lock) for run in history.of(name, Run) for earlier in run.continues}
    for look, lock in ((history.by_hash.get(earlier), history.by_hash.get(lock)) for earlier, lock in pairs):
        if isinstance(look, Run):
            [standing] = still_tested(history, lock if isinstance(lock, Lock) else None, [look])
            yield from ((look.hash, comparison.hypothesis) for comparison in standing.analysis.comparisons)


def unseen(entries: Iterable[Entry], seen: set[str]) -> list[Entry]:
    fresh = []
    for look, comparison in entries:
        if comparison.key not in seen:
            seen.add(comparison.key)
            fresh.append((look, comparison))
    return fresh


def marks(history: History, name: str) -> set[str]:
    """What shows that two plans share data: a path, a file's bytes or an outcome's values."""
    found = {_from_root(lock, path) for lock in history.locks(name) for path in lock.content["data"]["path"]}
    # A record of the first release does not say which files are lookup tables.
    older = (lock for lock in history.locks(name) if lock.release == FIRST_RELEASE)
    tables = [(lock, join) for lock in older for join in lookup_tables(history.plan(lock))]
    lookups = {path_key(_from_root(lock, path)) for lock, join in tables for path in join.path}
    for look in history.of(name, Look):
        found.update(look.outcomes)
        if look.data:
            for path in look.data.files.keys() - lookups.union(look.data.lookups):
                found.update([path, look.data.files[path]])
    return found


def _from_root(lock: Lock, path: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(lock.path), path))


@dataclass(frozen=True)
class Tally:
    counts: Counts
    entries: Sequence[Entry]  # every comparison within the total that planlock made
    declared_p: Sequence[float]
    sharing: Sequence[str]  # the other plans on the same data

    @cached_property
    def p_history(self) -> dict[str, float]:
        """By key: Holm over the total, with p = 1 for the comparisons that have none."""
        known = [comparison for _, comparison in self.entries if comparison.p is not None]
        adjusted = holm(
            np.array([*(comparison.deciding_p[0] for comparison in known), *self.declared_p]), self.counts.total
        )
        return dict(zip((comparison.key for comparison in known), adjusted.tolist(), strict=False))

    def history_p(self, comparison: Comparison) -> float | None:
        p, adjusted = comparison.deciding_p
        if adjusted is None or p is None:
            return None
        return max(self.p_history.get(comparison.key, min(1.0, p * self.counts.total)), adjusted)


def tally(history: History, name: str, run: Run | None) -> Tally:
    planned: list[Entry] = (
        [(run, comparison) for comparison in run.analysis.comparisons if comparison.counted] if run else []
    )
    seen = {comparison.key for _, comparison in planned}
    earlier = unseen(tests_of(history, (other for other in history.of(name, Run) if other is not run)), seen)
    explored = unseen(tests_of(history, history.of(name, Exploration)), seen)
    own, others = marks(history, name), sorted(history.by_plan.keys() - {name})
    sharing = [other for other in others if own & marks(history, other)]
    apart = [other for other in others if other not in sharing]
    shared, elsewhere = (
        unseen(tests_of(history, (look for other in names for look in history.of(other, Look))), seen)
        for names in (sharing, apart)
    )
    declared, declared_shared, declared_elsewhere = (
        [declaration for other in names for declaration in history.of(other, Declaration)]
        for names in ([name], sharing, apart)
    )
    within = {
        "earlier": len(earlier),
        "exploratory": len(explored),
        "other_plans": len(shared) + sum(declaration.comparisons for declaration in declared_shared),
        "declared": sum(declaration.comparisons for declaration in declared),
    }
    outside = len(elsewhere) + sum(declaration.comparisons for declaration in declared_elsewhere)
    searched = sum(sweep.search.trials for sweep in history.sweeps(name))
    counts = Counts.of([comparison for _, comparison in planned], elsewhere=outside, searched=searched, **within)
    declared_p = [p for declaration in (*declared, *declared_shared) for p in declaration.p_values]
    return Tally(counts, [*planned, *earlier, *explored, *shared], declared_p, sharing)
