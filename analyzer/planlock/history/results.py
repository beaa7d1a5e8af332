"""The results object, and all else that a report tells, from the records alone."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from planlock.core.errors import RepositoryError
from planlock.core.records import Collection, Declaration, Exploration, Lock, Look, Run, Witness
from planlock.core.results import Analysis, Comparison, Counts, HypothesisVerdict, Results, Version, overall, passes
from planlock.history import deviations
from planlock.history.chain import History, position
from planlock.history.counting import Tally, tally
from planlock.methods.registry import quantity
from planlock.plan import gate
from planlock.plan.comparisons import family_sizes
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
    plan = history.plan(lock)
    found = deviations.of_run(history, run, plan)
    unreadable = tuple(damaged.file for damaged in history.unreadable)
    return of_analysis(plan, version_of(lock, run.value), run.analysis, counted.counts, counted.history_p).model_copy(
        update={
            "status": deviations.status_of(found),
            "deviations": found,
            "searches": tuple(sweep.search for sweep in history.sweeps(run.plan)),
            "gate_open": gate.is_open(plan, run.analysis) and all(deviation.reason for deviation in found),
            "unreadable": unreadable,
        }
    )


def of_analysis(
    plan: Plan, version: Version, analysis: Analysis, counts: Counts, history_p: Callable[[Comparison], float | None]
) -> Results:
    """Without deviations."""
    undirected = {name for name, hypothesis in plan.hypotheses.items() if hypothesis.undirected}

    def completed(comparison: Comparison) -> Comparison:
        signed = comparison.estimate and quantity(comparison.estimate.name).signed and not comparison.subgroup
        either_sign = bool(signed and comparison.hypothesis in undirected)
        return comparison.model_copy(update={"p_history": history_p(comparison), "undirected": either_sign})

    return Results(
        plan=version,
        status="as_planned",
        flow=analysis.flow,
        hypotheses=analysis.hypotheses,
        comparisons=tuple(map(completed, analysis.comparisons)),
        fits=analysis.fits,
        baseline=analysis.baseline,
        conclusions=analysis.conclusions,
        deviations=(),
        counts=counts,
    )


def unexplained(history: History, run: Run) -> list[str]:
    """Each as `explain` takes it."""
    found = deviations.of_run(history, run, history.plan(lock_of(history, run)))
    return [
        f"{deviation.id} --for {run.value}" if run.value else deviation.id
        for deviation in found
        if not deviation.reason
    ]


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
    comparisons = tuple(_explored(comparison, counted, alpha) for comparison in exploration.analysis.comparisons)
    hypotheses = tuple(
        HypothesisVerdict(
            id=hypothesis.id,
            flow=hypothesis.flow,
            verdict=overall(
                [c.verdict for c in comparisons if c.hypothesis == hypothesis.id],
                exploration.hypotheses[hypothesis.id]["require"],
            ),
        )
        for hypothesis in exploration.analysis.hypotheses
    )
    return Results(
        plan=version_of(lock, exploration.value),
        status="as_planned",
        flow=exploration.analysis.flow,
        hypotheses=hypotheses,
        comparisons=comparisons,
        fits=exploration.analysis.fits,
        deviations=(),
        counts=counted.counts,
        exploratory=True,
        unreadable=tuple(damaged.file for damaged in history.unreadable),
    )


@dataclass(frozen=True)
class Dossier:
    """All that a results section is written from. A rehearsal has no records, only a plan and results."""

    plan: Plan
    results: Results
    order: Sequence[str] = ()  # of the hypotheses, as their authors wrote them
    seeds: Sequence[int] = ()
    run: Run | None = None
    lock: Lock | None = None
    locks: Sequence[Lock] = ()
    witnesses: Sequence[tuple[Witness, bool]] = ()  # each with whether it came before the first look
    registered: Results | None = None  # of the last run before the plan was amended in the light of results
    on_other_data: bool = False  # that run was
    explorations: Sequence[tuple[Exploration, Results]] = ()
    declarations: Sequence[Declaration] = ()
    collections: Sequence[Collection] = ()
    sharing: Sequence[str] = ()  # the other plans on the same data
    uncounted: Sequence[str] = ()  # those of them whose runs showed checks or estimates
    amended: Sequence[str] = ()  # the hypotheses whose analysis changed after the data had arrived
    corrected: str = ""  # how the run corrects an earlier one of the same files

    @property
    def public(self) -> bool:
        """Whether figures may show single units: their data are made up, or git held them at the run."""
        return self.run is None or bool(self.run.data and self.run.data.committed)


def _shows_uncounted(history: History, name: str) -> bool:
    return any(each.estimate and not each.counted for run in history.of(name, Run) for each in run.analysis.comparisons)


def _corrected(history: History, run: Run) -> str:
    earlier = [other for other in history.runs(run.plan, run.value) if other.lock == run.lock and other is not run]
    plan = history.plan(lock_of(history, run))
    for other in reversed(earlier):
        if other.data and run.data and other.data.files == run.data.files and other.release != run.release:
            from planlock.history import errata
            from planlock.history.differences import differences

            reread = errata.of_reading(other, plan) if other.data.values != run.data.values else []
            found = differences(other.analysis, run.analysis, plan)
            causes = [
                erratum
                for erratum in errata.since(other)
                if any(each.explained_by(erratum, other, plan) for each in found)
            ]
            if found and (corrections := reread or causes):
                return (
                    f"These numbers correct those of an earlier run of the same plan on the same files, with planlock "
                    f"{other.release}. Since then, planlock has corrected {errata.subjects(corrections)}."
                )
    return ""


def as_recorded(history: History, run: Run) -> Results:
    lock = lock_of(history, run)
    return of_analysis(history.plan(lock), version_of(lock, run.value), run.analysis, Counts(), lambda comparison: None)


def _amended(registered: Plan, plan: Plan) -> list[str]:
    """The hypotheses that the plan tests otherwise than its last version from before the data."""

    def analysis(version: Plan, name: str) -> object:
        if name not in version.hypotheses:
            return None
        hypothesis = version.hypotheses[name]
        family = hypothesis.family or ""
        shared = version.data.prepare, version.sample.looks, version.resampling, version.confidence
        return hypothesis.analysis, version.family_of(hypothesis), family_sizes(version)[family], shared

    if registered == plan:
        return []
    return [name for name in plan.hypotheses if analysis(registered, name) != analysis(plan, name)]


def _distinctly_named(history: History, plan: str) -> Iterator[Exploration]:
    """Two collaborators may each have made an E1. The later is then E1 (2)."""
    uses: Counter[str] = Counter()
    for exploration in history.of(plan, Exploration):
        uses.update(exploration.hypotheses.keys())
        names = {name: f"{name} ({uses[name]})" if uses[name] > 1 else name for name in exploration.hypotheses}
        analysis = exploration.analysis
        renamed = {
            "hypotheses": tuple(
                hypothesis.model_copy(update={"id": names[hypothesis.id]}) for hypothesis in analysis.hypotheses
            ),
            **{
                part: tuple(
                    each.model_copy(update={"hypothesis": names[each.hypothesis]}) for each in getattr(analysis, part)
                )
                for part in ("comparisons", "fits")
            },
        }
        hypotheses = {names[name]: keys for name, keys in exploration.hypotheses.items()}
        yield exploration.model_copy(update={"analysis": analysis.model_copy(update=renamed), "hypotheses": hypotheses})


def _files_of(run: Run) -> list[str]:
    return sorted(run.data.files.values()) if run.data else []


def dossier_of(history: History, run: Run) -> Dossier:
    name, lock, counted = run.plan, lock_of(history, run), tally(history, run.plan, run)
    locks, first_look = history.locks(name), position(history.looks(name, run.value)[0])
    informed = [
        version.version
        for version in locks
        if version.timing(run.value) == "after_results" and version.version <= run.version
    ]
    before = [earlier for earlier in history.runs(name, run.value) if informed and earlier.version < informed[0]]
    return Dossier(
        plan=history.plan(lock),
        results=of_run(history, run, counted),
        order=lock.order,
        seeds=lock.seeds,
        run=run,
        lock=lock,
        locks=locks,
        witnesses=[(witness, position(witness) < first_look) for witness in history.of(name, Witness)],
        registered=as_recorded(history, before[-1]) if before else None,
        on_other_data=bool(before) and _files_of(before[-1]) != _files_of(run),
        explorations=[
            (exploration, of_exploration(history, exploration, counted))
            for exploration in _distinctly_named(history, name)
        ],
        declarations=history.of(name, Declaration),
        collections=history.collections(name, run.value),
        sharing=counted.sharing,
        uncounted=[other for other in counted.sharing if _shows_uncounted(history, other)],
        amended=_amended(history.plan(history.lock_before_data(name, run.value)), history.plan(lock)),
        corrected=_corrected(history, run),
    )
