"""The results object, and all else that a report tells, from the records alone."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from planlock.core.errors import RepositoryError
from planlock.core.records import Collection, Declaration, Exploration, Lock, Look, Run, Witness
from planlock.core.results import Comparison, HypothesisVerdict, Results, Version, overall, passes
from planlock.history import deviations, errata
from planlock.history.chain import History, position
from planlock.history.counting import Tally, tally
from planlock.history.differences import differences
from planlock.plan.schema import Plan


def version_of(lock: Lock, value: str = "") -> Version:
    return Version(
        name=lock.plan,
        hash=lock.plan_hash,
        version=lock.version,
        locked_at=lock.at,
        value=value or None,
        timing=lock.timing(value),
        reason=lock.reason,
    )


def lock_of(history: History, look: Look) -> Lock:
    if lock := history.lock_of(look):
        return lock
    raise RepositoryError(f"The lock that {look.file} follows is missing or damaged. Restore it from another clone.")


def exploratory_alpha(plan: Plan) -> float:
    return min(family.alpha for family in plan.families.values())


def of_run(history: History, run: Run, counted: Tally | None = None) -> Results:
    lock, counted = lock_of(history, run), counted or tally(history, run.plan, run)
    found = deviations.of_run(history, run, history.plan(lock))
    return Results(
        plan=version_of(lock, run.value),
        status=deviations.status_of(found),
        flow=run.analysis.flow,
        hypotheses=run.analysis.hypotheses,
        comparisons=tuple(
            one.model_copy(update={"p_history": counted.history_p(one)}) for one in run.analysis.comparisons
        ),
        deviations=found,
        counts=counted.counts,
        unreadable=tuple(one.file for one in history.unreadable),
    )


def unexplained(history: History, run: Run) -> list[str]:
    """Each as `explain` takes it."""
    found = deviations.of_run(history, run, history.plan(lock_of(history, run)))
    return [one.id + f" --for {run.value}" * bool(run.value) for one in found if not one.reason]


def _explored(comparison: Comparison, counted: Tally, alpha: float) -> Comparison:
    if (adjusted := counted.history_p(comparison)) is None:
        return comparison.model_copy(update={"family": None, "family_size": None})
    verdict = comparison.verdict if passes(adjusted, alpha) else "not_supported"
    family = {"family": "exploratory", "family_size": counted.counts.total}
    return comparison.model_copy(update={"p_adjusted": adjusted, "p_history": adjusted, "verdict": verdict, **family})


def of_exploration(history: History, exploration: Exploration, counted: Tally | None = None) -> Results:
    lock = lock_of(history, exploration)
    counted = counted or tally(history, lock.plan, history.latest_run(lock.plan, exploration.value))
    alpha = exploratory_alpha(history.plan(lock))
    comparisons = tuple(_explored(one, counted, alpha) for one in exploration.analysis.comparisons)
    hypotheses = tuple(
        HypothesisVerdict(
            id=one.id,
            flow=one.flow,
            verdict=overall(
                [c.verdict for c in comparisons if c.hypothesis == one.id], exploration.hypotheses[one.id]["require"]
            ),
        )
        for one in exploration.analysis.hypotheses
    )
    return Results(
        plan=version_of(lock, exploration.value),
        status="as_planned",
        flow=exploration.analysis.flow,
        hypotheses=hypotheses,
        comparisons=comparisons,
        deviations=(),
        counts=counted.counts,
        exploratory=True,
        unreadable=tuple(one.file for one in history.unreadable),
    )


@dataclass(frozen=True)
class Dossier:
    """All that a results section is written from. A rehearsal has no records, only a plan and results."""

    plan: Plan
    results: Results
    seeds: Sequence[int] = ()
    run: Run | None = None
    lock: Lock | None = None
    locks: Sequence[Lock] = ()
    witnesses: Sequence[tuple[Witness, bool]] = ()  # each with whether it came before the first look
    registered: Run | None = None  # the last run before the plan was amended in the light of results
    explorations: Sequence[tuple[Exploration, Results]] = ()
    declarations: Sequence[Declaration] = ()
    collections: Sequence[Collection] = ()
    sharing: Sequence[str] = ()
    corrected: str = ""  # how the run corrects an earlier one of the same files

    @property
    def public(self) -> bool:
        """Whether figures may show single units: their data are made up, or git held them at the run."""
        return self.run is None or bool(self.run.data and self.run.data.committed)


def _corrected(history: History, run: Run) -> str:
    earlier = [other for other in history.runs(run.plan, run.value) if other.lock == run.lock and other is not run]
    plan = history.plan(lock_of(history, run))
    for other in reversed(earlier):
        if other.data and run.data and other.data.files == run.data.files and other.release != run.release:
            reread = errata.of_reading(other, plan) if other.data.values != run.data.values else []
            found = differences(other.analysis, run.analysis, plan)
            causes = [one for one in errata.since(other) if any(each.explained_by(one, other, plan) for each in found)]
            if found and (corrections := reread or causes):
                return (
                    f"These numbers correct those of an earlier run of the same plan on the same files, with planlock "
                    f"{other.release}. Since then, planlock has corrected {errata.subjects(corrections)}."
                )
    return ""


def _distinctly_named(history: History, plan: str) -> Iterator[Exploration]:
    """Two collaborators may each have made an E1. The later is then E1 (2)."""
    uses: Counter[str] = Counter()
    for exploration in history.of(plan, Exploration):
        uses.update(exploration.hypotheses.keys())
        names = {name: f"{name} ({uses[name]})" if uses[name] > 1 else name for name in exploration.hypotheses}
        analysis = exploration.analysis
        renamed = {
            "hypotheses": tuple(one.model_copy(update={"id": names[one.id]}) for one in analysis.hypotheses),
            "comparisons": tuple(
                one.model_copy(update={"hypothesis": names[one.hypothesis]}) for one in analysis.comparisons
            ),
        }
        hypotheses = {names[name]: keys for name, keys in exploration.hypotheses.items()}
        yield exploration.model_copy(update={"analysis": analysis.model_copy(update=renamed), "hypotheses": hypotheses})


def dossier_of(history: History, run: Run) -> Dossier:
    name, lock, counted = run.plan, lock_of(history, run), tally(history, run.plan, run)
    locks, first_look = history.locks(name), position(history.looks(name, run.value)[0])
    informed = [one.version for one in locks if one.timing(run.value) == "after_results" and one.version <= run.version]
    before = [one for one in history.runs(name, run.value) if informed and one.version < informed[0]]
    return Dossier(
        plan=history.plan(lock),
        results=of_run(history, run, counted),
        seeds=lock.seeds,
        run=run,
        lock=lock,
        locks=locks,
        witnesses=[(one, position(one) < first_look) for one in history.of(name, Witness)],
        registered=before[-1] if before else None,
        explorations=[(one, of_exploration(history, one, counted)) for one in _distinctly_named(history, name)],
        declarations=history.of(name, Declaration),
        collections=[one for one in history.of(name, Collection) if one.value == run.value],
        sharing=counted.sharing,
        corrected=_corrected(history, run),
    )
