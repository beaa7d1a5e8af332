"""Where a recomputed analysis differs from the recorded one, and which corrections account for that."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from planlock.core.deviations import Deviation
from planlock.core.records import Run
from planlock.core.results import Analysis, Comparison
from planlock.core.summaries import LEAST_DESCRIBED
from planlock.plan.schema import Plan

if TYPE_CHECKING:
    from planlock.history.errata import Erratum

WORDING = {"method", "null", "reason", "key"}  # a later release may put these otherwise
VARYING = {"coefficients", "variances", "means"}  # of a fit: each is held to its own size
FROM_THE_FAMILY = {"p_adjusted", "verdict"}


@dataclass(frozen=True)
class Difference:
    text: str
    causes: Sequence[Comparison]  # recorded ones; a change in any of them can lead to it
    deviation: Deviation | None = None  # that only one side has

    def explained_by(self, erratum: "Erratum", run: Run, plan: Plan) -> bool:
        if self.deviation and erratum.deviation(run, self.deviation):
            return True
        return any(erratum.numbers(plan, comparison) for comparison in self.causes)


def differences(recorded: Analysis, again: Analysis, plan: Plan) -> list[Difference]:
    then, now = recorded.comparisons, again.comparisons
    if len(then) != len(now):
        return [Difference(f"there are {len(now):,} comparisons, recorded as {len(then):,}", ())]
    families: dict[str, list[Comparison]] = {}
    for comparison in then:
        families.setdefault(comparison.family or "", []).append(comparison)
    found = [
        difference
        for old, new in zip(then, now, strict=True)
        if old != new
        for difference in _in_comparison(old, new, families[old.family] if old.family else [old], plan)
    ]
    found += [*_in_fits(recorded, again, plan), *_in_descriptions(recorded, again)]
    return [*found, *_in_deviations(recorded, again), *_in_summary(recorded, again, moved=bool(found))]


def _tolerance(plan: Plan, hypothesis: str) -> float:
    return max(test.agreement() for test in plan.hypotheses[hypothesis].tests)


def _in_fits(recorded: Analysis, again: Analysis, plan: Plan) -> Iterator[Difference]:
    """A run of the first release has none. A variance at its boundary is 0 only to the root of the tolerance."""
    if recorded.fits and len(recorded.fits) != len(again.fits):
        yield Difference(
            f"there are {len(again.fits):,} fits, recorded as {len(recorded.fits):,}", recorded.comparisons
        )
    for old, new in zip(recorded.fits, again.fits, strict=False):
        tolerance, causes = (
            _tolerance(plan, new.hypothesis),
            [each for each in recorded.comparisons if each.hypothesis == new.hypothesis],
        )
        texts = [*_unequal("", old.model_dump(exclude=VARYING), new.model_dump(), tolerance, 1e-12)]
        for term, cells in old.means.items():
            noise = tolerance * max(abs(cell.value or 0) + (cell.se or 0) for cell in cells) + 1e-12
            texts += _unequal(f" means of {term}", _told(cells), _told(new.means.get(term, ())), tolerance, noise)
        if len(old.coefficients) != len(new.coefficients):
            texts.append(" has other coefficients than were recorded")
        for then, now in zip(old.coefficients, new.coefficients, strict=False):
            texts += _unequal(f" {now.term}", then.model_dump(), now.model_dump(), tolerance, tolerance * (now.se or 0))
        largest = max(
            (variance for effects in (new.variances or {}).values() for variance in effects.values()), default=0
        )
        texts += _unequal(" variances", old.variances, new.variances, tolerance**0.5, tolerance * largest)
        yield from (Difference(f"the fit of {new.hypothesis} ({new.outcome}){text}", causes) for text in texts)


def _told(parts: Sequence[BaseModel]) -> list[dict[str, Any]]:
    """Without what is unset, as the description of a small group of private data is."""
    return [part.model_dump(exclude_none=True) for part in parts]


def _in_descriptions(recorded: Analysis, again: Analysis) -> Iterator[Difference]:
    """The baseline table, and what figures are drawn from. A run of the first release has none of these."""
    sides: list[tuple[str, Any, Any]] = [("the baseline", _told(recorded.baseline), _told(again.baseline))]
    for old, new in zip(recorded.hypotheses, again.hypotheses, strict=False):
        sides.append((f"a curve of {new.id}", _told(old.curves), _told(new.curves)))
        sides.append((f"the mean ranks of {new.id}", old.mean_ranks, new.mean_ranks))
    for path, then, now in sides:
        yield from (Difference(text, ()) for text in _unequal(path, then, now, 1e-9, 1e-12) if then)


def _in_comparison(old: Comparison, new: Comparison, family: Sequence[Comparison], plan: Plan) -> Iterator[Difference]:
    tolerance = _tolerance(plan, new.hypothesis)
    then, now = old.model_dump(exclude=WORDING), new.model_dump(exclude=WORDING)
    for sides in zip(then["descriptives"], now["descriptives"], strict=False):
        if any(group["n"] < LEAST_DESCRIBED and group["mean"] is None for group in sides):  # withheld
            for group in sides:
                group |= {"mean": None, "sd": None, "median": None}
            then["marginal_means"] = now["marginal_means"] = ()
    for field in then:
        noise = 0.0 if field.startswith("p") else _noise(old)
        if field in ("estimate", "effect", "statistic") and tolerance > 1e-9 and then[field]:
            noise = tolerance * _spread(then[field])
        for text in _unequal(f"{new.hypothesis} ({new.title}) {field}", then[field], now[field], tolerance, noise):
            yield Difference(text, family if field in FROM_THE_FAMILY else [old])


def _in_deviations(recorded: Analysis, again: Analysis) -> Iterator[Difference]:
    sides = [(recorded, again, "is recorded, and does not arise"), (again, recorded, "arises, and is not recorded")]
    for analysis, other, words in sides:
        shared = {deviation.id for deviation in other.deviations}
        for deviation in (deviation for deviation in analysis.deviations if deviation.id not in shared):
            causes = [
                comparison
                for comparison in recorded.comparisons
                if comparison.hypothesis in deviation.hypotheses or not deviation.hypotheses
            ]
            yield Difference(f"the deviation {deviation.id} {words}", causes, deviation)


def _in_summary(recorded: Analysis, again: Analysis, *, moved: bool) -> Iterator[Difference]:
    """`moved` is whether any comparison differs: a verdict cannot change alone."""
    then, now = ([(step.rows, step.units) for step in analysis.flow] for analysis in (recorded, again))
    if then != now:
        yield Difference(f"the rows and units are {now}, recorded as {then}", recorded.comparisons)
    before, after = (
        [(hypothesis.id, hypothesis.verdict) for hypothesis in analysis.hypotheses] for analysis in (recorded, again)
    )
    if recorded.conclusions != again.conclusions:
        was, drawn = ([each.then for each in analysis.conclusions] for analysis in (recorded, again))
        yield Difference(f"the conclusions are {drawn}, recorded as {was}", recorded.comparisons if moved else ())
    if before != after:
        yield Difference(f"the verdicts are {after}, recorded as {before}", recorded.comparisons if moved else ())


def _unequal(path: str, old: Any, new: Any, tolerance: float, noise: float) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in (key for key in old if key in new):  # a later release may say more
            yield from _unequal(
                f"{path} {key}", old[key], new[key], tolerance, 0.0 if key == "p" or key.startswith("p_") else noise
            )
    elif isinstance(old, list | tuple) and isinstance(new, list | tuple) and len(old) == len(new):
        for then, now in zip(old, new, strict=True):
            yield from _unequal(path, then, now, tolerance, noise)
    elif isinstance(old, int | float) and isinstance(new, int | float):
        far_tail = noise == 0 and abs(old) < 1e-6
        if not math.isclose(old, new, rel_tol=11 * tolerance if far_tail else tolerance, abs_tol=noise):
            yield f"{path} is {new:.10g}, recorded as {old:.10g}"
    elif old != new and not (isinstance(old, str) and " details" in path):  # words may improve
        yield f"{path} is {_shown(new)}, recorded as {_shown(old)}"


def _spread(number: dict[str, Any]) -> float:
    """An iterative fit is near its optimum in units of its own uncertainty, however near 0 that lies."""
    if "ci" not in number:
        return 1.0
    low, high = number["ci"] or (None, None)
    return 0.0 if low is None or high is None else float(high - low) / 4


def _shown(value: Any) -> str:
    if isinstance(value, dict) and "value" in value:
        value = value["value"]
    if isinstance(value, float):
        return f"{value:.10g}"
    return "absent" if value is None else str(value)


def _noise(comparison: Comparison) -> float:
    """A zero is only zero up to the rounding error of the numbers that it came from."""
    sizes = [abs(group.mean or 0) + (group.sd or 0) for group in comparison.descriptives]
    return 1e-12 * min(1.0, max(sizes, default=0) or 1.0)
