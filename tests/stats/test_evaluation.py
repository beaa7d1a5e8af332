"""lift and bradley_terry against R."""

import numpy as np
import pytest

from stats.conftest import reference
from support import analyse, plan_of

R = reference("evaluation")
PLAYERS = ["p1", "p2", "p3", "p4", "p5"]


@pytest.mark.parametrize(("options", "name"), [({"covariate": "before"}, "cuped"), ({"per": "visits"}, "ratio")])
def test_lift(run, options, name):
    more = {"before": R["BEFORE"], "visits": R["VISITS"]}
    found = run({"name": "lift", **options}, R["SPEND"][:18], R["SPEND"][18:], more=more)
    assert [found.statistic.value, *found.statistic.df, found.p, *found.estimate.ci] == pytest.approx(R[name])
    first, second = found.details["values"]
    assert found.effect.value == pytest.approx(first / second - 1)
    assert found.effect.ci[0] < found.effect.value < found.effect.ci[1]


def test_a_change_from_below_zero_is_no_lift(run):
    found = run("lift", [5, 6, 7, 8], [-1, -2, -3, -2], smallest_effect={"effect": 0.02})
    assert (found.effect.value, found.verdict) == (None, "not_supported")


def contested(pairs, further=(), **keys):
    """`further` are contests of the fifth player, as their first."""
    frame = {
        "left": [f"p{place:.0f}" for place in R["FIRST"]] + ["p5"] * len(further),
        "right": [f"p{place:.0f}" for place in R["SECOND"]] + ["p1"] * len(further),
        "y": [float(won) for won in (*R["WON"], *further)],
        "judge": np.arange(80 + len(further)) % 10,
    }
    columns = {"left": PLAYERS, "right": PLAYERS[::-1], "y": "number", "judge": "number"}
    test = {"name": "bradley_terry", "first": "left", "second": "right"}
    return analyse(plan_of(columns, {"test": test, "compare": pairs, **keys}), frame).comparisons


def test_bradley_terry():
    [found], [clustered] = contested(["p4", "p1"]), contested(["p4", "p1"], cluster="judge")
    assert [found.estimate.value, found.estimate.se] == pytest.approx(R["fourth_against_first"])
    assert [clustered.estimate.se] == pytest.approx(R["clustered"])


def test_an_unbeaten_player_has_no_strength_and_costs_the_others_nothing():
    others, unbeaten = contested([["p4", "p1"], ["p5", "p1"]], further=[1, 1, 1])
    assert others.estimate.value == pytest.approx(R["fourth_against_first"][0])
    assert "unbeaten" in unbeaten.reason
