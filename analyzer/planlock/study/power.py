"""`power`, with a plan or without."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from planlock.core.deviations import Frozen
from planlock.core.errors import PlanError, UsageError, suggestion
from planlock.core.notebook import Shown
from planlock.methods.capabilities import PowerFormula
from planlock.methods.designs import Design
from planlock.methods.registry import catalogue
from planlock.plan.expectation import Expectation
from planlock.plan.load import validate
from planlock.plan.schema import Plan
from planlock.plan.source import Source
from planlock.planning.power import (
    LEAST_UNITS,
    MOST_SIMULATED_UNITS,
    MOST_UNITS,
    PowerAnalysis,
    smallest_effect,
    smallest_n,
)
from planlock.study.own_files import write_figure
from planlock.study.repository import shown
from planlock.study.workspace import Workspace

TARGET = 0.8
FURTHEST, ROUGHLY = 3, 0.1  # how many times the planned size a grouped model is tried at, and how near its answer is
SIMULATIONS = 18  # about so many for a search and a curve


class Power(Shown, Frozen):
    id: str | None = None
    test: str
    n: int  # in each group, or pairs
    effect: float | None
    proportions: tuple[float, ...] = ()
    ratios: dict[str, float] = {}
    power: float
    alpha: float  # that is left for one comparison
    method: str
    n_needed: int | None = None  # for the target power; none, where no size that was tried reaches it
    figure: str | None = None


class PlanPower(Shown, Frozen):
    target: float
    hypotheses: tuple[Power, ...]
    without_expect: tuple[str, ...]
    figure: str


@dataclass(frozen=True)
class PowerRequest:
    test: str
    effect: float | None = None
    proportions: Sequence[float] = ()
    n: int | None = None
    power: float | None = None
    groups: int | None = None
    alpha: float = 0.05
    alternative: str = "two_sided"
    comparisons: int = 1


def _require_sensible(n: int | None, power: float | None, alpha: float) -> None:
    if n is not None and not 2 <= n <= MOST_UNITS:
        raise UsageError(f"--n counts the units in each group, or the pairs. Give from 2 to {MOST_UNITS:,}.")
    if power is not None and not alpha < power < 1:
        raise UsageError(f"Power lies between alpha ({alpha:g}) and 1, which no sample reaches. Write 80% as 0.8.")


def _needed(analysis: PowerAnalysis, expect: Expectation, target: float) -> int:
    simulated = analysis.simulated(expect)
    return smallest_n(
        analysis.curve(expect), target, MOST_SIMULATED_UNITS if simulated else MOST_UNITS, 0.02 * simulated
    )


def _near_the_plan(analysis: PowerAnalysis, expect: Expectation, target: float) -> tuple[int | None, list[int]]:
    """The size that a model needs, and those that were tried. Each takes hundreds of fits, so few are.

    With a fixed number of items or runs, power levels off, and no size may be enough.
    """
    tried, planned = [], max(LEAST_UNITS, analysis.layout.group_size(analysis.hypothesis))

    def power_at(n: int) -> float:
        tried.append(n)
        return analysis.curve(expect)(n)

    most = FURTHEST * planned if analysis.hypothesis.test.process().groupings else MOST_SIMULATED_UNITS
    power_at(planned)  # a refusal here is about the plan, and not about its size
    try:
        return smallest_n(power_at, target, most, ROUGHLY, planned), tried
    except UsageError:
        return None, tried


def _needed_and_drawn(
    analysis: PowerAnalysis, expect: Expectation, target: float, n: int
) -> tuple[int | None, list[int]]:
    """The size that reaches the target, and those at which to draw its curve."""
    test, simulated = analysis.hypothesis.test, analysis.simulated(expect)
    if simulated and (test.iterative or test.process().groupings):
        return _near_the_plan(analysis, expect, target)
    needed = _needed(analysis, expect, target)
    sizes = np.linspace(0, 1.5 * max(n, needed), 7 if simulated else 31).round().astype(int)
    return needed, [needed, *sizes.tolist()]


def _answer(analysis: PowerAnalysis, expect: Expectation, n: int, **more: Any) -> Power:
    method = f"simulation ({analysis.repeats:,} repeats)" if analysis.simulated(expect) else "formula"
    power, name = analysis.curve(expect)(n), analysis.hypothesis.test.name
    return Power(
        test=name,
        n=n,
        effect=expect.effect,
        proportions=expect.proportions,
        ratios=expect.ratios,
        power=power,
        alpha=analysis.alpha,
        method=method,
        **more,
    )


def _bare_plan(request: PowerRequest) -> Plan:
    """The smallest plan that asks the same question, so that one set of rules and formulas serves both."""
    if request.test not in catalogue():
        raise UsageError(f"There is no test called '{request.test}'. {suggestion(request.test, catalogue())}")
    test, groups = catalogue()[request.test], request.groups or max(2, len(request.proportions))
    design, kinds = test.designs[0], test.outcome_types
    if not (0 < request.alpha < 0.5 and request.comparisons >= 1 and 2 <= groups <= 1000):
        raise UsageError(
            "--alpha lies between 0 and 0.5, --comparisons is at least 1, and --groups is from 2 to 1,000."
        )
    if groups > 2 and design in (Design.TWO, Design.PAIRS):
        raise UsageError(
            f"{request.test} compares two groups. Leave out --groups, and count the pairs with --comparisons."
        )
    if request.proportions and ("binary" not in kinds or (len(request.proportions) < 2 and design is not Design.ONE)):
        raise UsageError("--proportions takes one for each group, such as 0.87,0.85.")
    levels, single = [f"g{number}" for number in range(groups)], design is Design.ONE
    outcome: str | list[str] = "number" if "number" in kinds else levels
    if request.proportions or kinds == ("binary",) or (not single and "number" not in kinds):
        outcome = "binary"
    stand_ins = {"sigma": 1, "with": "x", "predictors": "x", "event": "event"}
    options = {
        key: stand_ins[key]
        for name, field in test.model_fields.items()
        if field.is_required() and (key := field.alias or name) in stand_ins
    }
    hypothesis: dict[str, Any] = {
        "claim": "-",
        "test": {"name": request.test, **options},
        "alternative": request.alternative,
    }
    hypothesis |= (
        {"null_value": request.proportions[1]} if single and len(request.proportions) == 2 and test.default_null else {}
    )
    content = {
        "planlock": 1,
        "title": "-",
        "data": {
            "path": "none.csv",
            "columns": {"unit": "id", "group": levels, "x": "number", "event": "binary", "y": outcome},
            "unit": "unit",
        },
        "sample": {"n": 100},
        "primary_outcome": "y",
        "hypotheses": {"H": hypothesis | ({} if single else {"by": "group"})},
        "families": {"main": {"correction": "none", "alpha": request.alpha / request.comparisons}},
    }
    try:
        return validate(Source("This request", content))
    except PlanError as error:
        raise UsageError(
            f"{error}\nFor a test with options of its own, write a plan with `expect`, and run `planlock power PLAN`."
        ) from None


def _expectation(effect: float | None, proportions: Sequence[float]) -> Expectation:
    try:
        return Expectation.model_validate({"effect": effect, "proportions": list(proportions)})
    except ValueError:
        raise UsageError("Give either --effect, a finite number, or --proportions, each from 0 to 1.") from None


def without_plan(request: PowerRequest, plot: Path | None, *, force: bool) -> Power:
    analysis, sized = PowerAnalysis(_bare_plan(request), "H"), request.effect is not None or bool(request.proportions)
    power = TARGET if request.power is None and sized != (request.n is not None) else request.power
    _require_sensible(request.n, power, analysis.alpha)
    if [sized, request.n is not None, power is not None].count(True) != 2:
        raise UsageError(
            "Give two of the effect (--effect or --proportions), --n and --power. The third is worked out."
        )
    if sized:
        expect = _expectation(request.effect, request.proportions)
        test = analysis.hypothesis.test
        largest = test.largest_effect if isinstance(test, PowerFormula) else math.inf
        if abs(expect.effect or 0) >= largest:
            raise UsageError(f"The effect of {request.test} lies between -{largest:g} and {largest:g}.")
    else:
        steps = 7 if analysis.simulated(Expectation(effect=1)) else 45
        expect = Expectation(
            effect=smallest_effect(
                lambda size: analysis.curve(Expectation(effect=size))(request.n or 0), power or TARGET, steps
            )
        )
    n = request.n or _needed(analysis, expect, power or TARGET)
    if plot:
        write_figure(plot, _grid(analysis, expect, power or TARGET, _kind(plot)), force=force)
    return _answer(analysis, expect, n, figure=shown(plot) if plot else None)


def _grid(analysis: PowerAnalysis, expect: Expectation, target: float, kind: str) -> bytes:
    """Sample size over a range of effects: at several baselines for proportions, and otherwise at several powers."""
    from planlock.report.figures.planning import curves

    if analysis.simulated(expect):
        raise UsageError(
            "--plot draws a grid from a formula, and this test has none. `planlock power PLAN` draws its power curve."
        )
    if len(expect.proportions) == 2:
        base, gap = expect.proportions[1], expect.proportions[0] - expect.proportions[1]
        room = (1 - base) if base > 0.5 else -base
        baselines = sorted({round(base - room * share, 4) for share in (-0.5, 0, 1, 2)})
        gaps = np.linspace(0.5, 2, 13) * gap
        lines = {
            f"baseline {share:g}": [
                (size, _needed(analysis, Expectation(proportions=(share + size, share)), target))
                for size in gaps
                if 0 < share + size < 1
            ]
            for share in baselines
            if 0 < share < 0.5 or (share < 1 and not analysis.hypothesis.design.matched)
        }
    else:
        sizes = np.linspace(0.4, 1.8, 15) * (expect.effect or 0.5)
        lines = {
            f"{power:.0%} power": [(size, _needed(analysis, Expectation(effect=size), power)) for size in sizes]
            for power in sorted({target, 0.8, 0.9, 0.95})
        }
    return curves(lines, "Difference in proportions" if expect.proportions else "Effect size", kind)


def _kind(plot: Path) -> str:
    if plot.suffix not in (".png", ".pdf"):
        raise UsageError(f"A figure is written as .png or .pdf, and {plot.name} is neither.")
    return plot.suffix[1:]


def of_plan(workspace: Workspace, n: int | None, power: float | None, plot: Path | None, *, force: bool) -> PlanPower:
    from planlock.report.figures.planning import curves

    plan, target = workspace.plan(), power or TARGET
    _require_sensible(n, power, max(family.alpha for family in plan.families.values()))
    tests = {name: hypothesis for name, hypothesis in plan.hypotheses.items() if hypothesis.decides}
    if not (expected := {name: hypothesis.expect for name, hypothesis in tests.items() if hypothesis.expect}):
        raise UsageError(
            "No hypothesis says what it expects. Add expect: {effect: 0.5} or {proportions: [0.87, 0.85]} to one."
        )
    if plain := {name: expect for name, expect in expected.items() if not tests[name].calls_code}:
        for name in expected.keys() - plain.keys():
            workspace.repository.warn(f"{name} needs your own code. `planlock rehearse --repeat` gives its power.")
            del tests[name]
        expected = plain
    answers, lines, advance = [], {}, workspace.advancing("Simulating", SIMULATIONS * len(expected))
    for name, expect in expected.items():
        analysis = PowerAnalysis(plan, name, advance=advance)
        planned = n or analysis.layout.group_size(tests[name])
        needed, sizes = _needed_and_drawn(analysis, expect, target, planned)
        size = needed if needed and power and not n else planned
        answers.append(_answer(analysis, expect, size, id=name, n_needed=needed))
        drawn_at = sorted({size, *sizes})
        lines[name] = [(units, analysis.curve(expect)(units)) for units in drawn_at if units >= 2]
    target_file = plot or workspace.repository.root / "reports" / (plan.name or "") / "power.png"
    drawn = curves(lines, "n", _kind(target_file), target=target)
    write_figure(target_file, drawn, force=force or not plot)
    return PlanPower(
        target=target,
        hypotheses=tuple(answers),
        without_expect=tuple(tests.keys() - expected.keys()),
        figure=shown(target_file),
    )
