"""What earlier looks leave standing: the first verdict of looks at any time, and what was found during follow-up."""

from collections import Counter
from collections.abc import Iterable, Iterator

from planlock.core.details import Decided, Details
from planlock.core.records import Lock, Run
from planlock.core.results import Comparison
from planlock.history.chain import History, position
from planlock.plan.schema import Plan


def earlier_looks(history: History, run: Run) -> list[Run]:
    earlier = (history.by_hash.get(name) for name in run.continues)
    return still_tested(history, history.lock_of(run), [look for look in earlier if isinstance(look, Run)])


def carries_over(look: Run, before: Plan, after: Plan) -> bool:
    """Whether a look at events is one of the amended plan's too. Later data could not give it again."""
    number = last_taken([look])
    then, now = (
        (plan.sample.events, plan.sample.spending, plan.sample.planned_looks[:number], plan.data.prepare)
        for plan in (before, after)
    )
    return bool(after.sample.events) and then == now and number < len(after.sample.planned_looks)


def still_tested(history: History, lock: Lock | None, earlier: Iterable[Run]) -> list[Run]:
    """Each without the comparisons of hypotheses that an amendment has changed since."""
    looks = []
    for look in earlier:
        if lock and (then := history.lock_of(look)) and then is not lock:
            before, after = history.plan(then).hypotheses, history.plan(lock).hypotheses
            same = {name for name in before.keys() & after.keys() if before[name].analysis == after[name].analysis}
            kept = tuple(each for each in look.analysis.comparisons if each.hypothesis in same)
            look = look.model_copy(update={"analysis": look.analysis.model_copy(update={"comparisons": kept})})
        looks.append(look)
    return looks


def decided(earlier: Iterable[Run]) -> dict[tuple[str, int], Decided]:
    """By hypothesis and the place within it."""
    latest_first = sorted(earlier, key=position, reverse=True)
    return dict(decision for look in latest_first for decision in decisions(look))


def taken(earlier: Iterable[Run]) -> dict[tuple[str, int], Details]:
    """The details of each comparison, from the latest planned look that computed it."""
    compared = (placed for look in sorted(earlier, key=position) for placed in _placed(look))
    return {place: comparison.details for place, comparison in compared if "looks" in comparison.details}


def last_taken(earlier: Iterable[Run]) -> int:
    """The number of the latest planned look, or 0 before the first."""
    return max((details["look"] for details in taken(earlier).values()), default=0)


def events_at_looks(comparisons: Iterable[Comparison]) -> set[int]:
    """The numbers of events at which a look was taken."""
    return {events for each in comparisons for events in each.details.get("events_at_looks", ()) if events}


def _placed(look: Run) -> Iterator[tuple[tuple[str, int], Comparison]]:
    seen: Counter[str] = Counter()
    for comparison in look.analysis.comparisons:
        yield (comparison.hypothesis, seen[comparison.hypothesis]), comparison
        seen[comparison.hypothesis] += 1


def decisions(look: Run) -> Iterator[tuple[tuple[str, int], Decided]]:
    """What this very look decided."""
    for place, comparison in _placed(look):
        details, estimate, verdict = comparison.details, comparison.estimate, comparison.verdict
        deciding = "units" in details and "decided" not in details
        if deciding and estimate and comparison.p and (verdict == "supported" or verdict == "opposite"):
            yield (
                place,
                Decided(
                    verdict=verdict,
                    units=details["units"],
                    estimate=estimate.value,
                    ci=list(estimate.ci) if estimate.ci else None,
                    p=comparison.p,
                    p_adjusted=comparison.p_adjusted,
                ),
            )
