"""Looks at numbers of events: each analyses all the data, and earlier ones stand as they were recorded."""

import numpy as np
import pytest

from planlock import DataError, PlanError
from planlock.stats.looks import Schedule
from support import kinds, statuses

PLAN = """\
planlock: 1
title: A simulated trial
data:
  path: data/runs.csv
  columns: {patient: id, entry: number, arm: [drug, placebo], months: number, died: binary}
  unit: patient
sample: {n: 200, looks: [50, 100], events: died, spending: obrien_fleming}
primary_outcome: months
hypotheses:
  H1:
    claim: The drug delays death.
    test: {name: log_rank, event: died}
    by: arm
    direction: less
    expect: {hazard_ratio: 0.5}
"""
BY_UNITS = PLAN.replace("n: 200, looks: [50, 100], events: died", "looks: [100, 200], order_by: entry")
SCHEDULE = Schedule((0.5, 1.0), "obrien_fleming", 2)


def followed(events, ratios=(0.7, 0.7)):
    """Until so many have died. `ratios` are the hazard ratios of the first hundred patients, and of the others."""
    arm = np.arange(200) % 2
    times = np.random.default_rng(4).exponential(12, 200) / np.where(arm, 1, np.repeat(ratios, 100))
    end = np.sort(times)[events - 1]
    rows = (f"{k},{k},{['drug', 'placebo'][arm[k]]},{min(t, end):.4f},{int(t <= end)}" for k, t in enumerate(times))
    return "patient,entry,arm,months,died\n" + "\n".join(rows)


def test_follow_up_between_looks_is_neither_a_deviation_nor_a_further_comparison(repo):
    repo.lock(PLAN)
    [interim] = repo.run(followed(53)).comparisons
    assert (interim.verdict, interim.n) == ("continue", (100, 100))
    repo.write("data/runs.csv", followed(104))
    repo.commit()
    results = repo.run()
    [final] = results.comparisons
    assert (results.status, results.counts.total) == ("as_planned", 1)
    assert final.details["p_at_looks"] == [interim.details["p_nominal"], final.details["p_nominal"]]
    assert final.p == min(interim.p, SCHEDULE.p(1, final.details["p_nominal"]))
    assert repo.run() == results
    repo.study.report()
    assert "look 2 of 2 (104 events)" in repo.read("reports/study/results.md")
    assert repo.study.verify().passed


@pytest.mark.parametrize(
    ("old", "new", "stands"),
    [
        ("simulated trial", "made-up trial", True),
        ("[50, 100]", "[50, 90]", True),
        ("direction: less", "direction: either", False),
    ],
)
def test_a_look_stands_through_an_amendment_that_leaves_its_test(repo, old, new, stands):
    repo.lock(PLAN)
    repo.run(followed(50, (0.2, 0.2)))
    repo.edit("study.yaml", old, new)
    repo.study.amend("Better.")
    results = repo.run(followed(100, (1, 1)))
    assert (bool(results.comparisons[0].details["looks"][0]), results.counts.total) == (stands, 1 if stands else 2)
    assert statuses(repo.study.verify())["results"] != "failed"


def test_an_amendment_does_not_take_a_look_again(repo):
    repo.lock(PLAN)
    repo.run(followed(50))
    repo.edit("study.yaml", "[50, 100]", "[50, 60]")
    repo.study.amend("Slow follow-up.")
    with pytest.raises(DataError, match="the next planned look is at 60"):
        repo.run()


def test_the_report_and_a_paper_keep_each_look_apart(repo):
    repo.lock(PLAN)
    early = repo.run(followed(50)).comparisons[0].details["p_nominal"]
    repo.study.explore(test="welch_t", by="arm", outcome="entry")
    repo.edit("study.yaml", "simulated trial", "made-up trial")
    repo.study.amend("A better title.")
    [final] = repo.run(followed(100)).comparisons
    repo.study.report("md")
    text = repo.read("reports/study/results.md")
    assert "on an earlier version of the data" in text and "No result depends" in text and "As registered" not in text
    low, high = final.effect.ci
    paper = repo.write("paper.md", f"HR {final.effect.value:.2f} (95% CI, {low:.2f} to {high:.2f}; P = {early:.4f})")
    assert [result.status for result in repo.study.verify(paper=[paper]).paper] == ["differs"]


def test_a_skipped_look_is_a_deviation_and_the_plain_interval_is_on_record(repo):
    repo.lock(PLAN.replace("[50, 100]", "[50, 100, 150]"))
    results = repo.run(followed(100))
    assert [deviation.planned for deviation in results.deviations] == ["A look at 50 events."]
    estimate = results.comparisons[0].estimate
    ratio, low, high = np.exp(estimate.value + np.array([0, -1.96, 1.96]) * estimate.se)
    paper = repo.write("paper.md", f"HR {ratio:.2f} (95% CI, {low:.2f} to {high:.2f})")
    assert [result.status for result in repo.study.verify(paper=[paper]).paper] == ["matches"]


def test_each_look_is_taken_once_and_not_early(repo):
    repo.lock(PLAN)
    with pytest.raises(DataError, match="49 events, and the next planned look is at 50"):
        repo.run(followed(49))
    repo.run(followed(50))
    with pytest.raises(DataError, match="the next planned look is at 100"):
        repo.run(followed(80))
    assert statuses(repo.study.verify())["data"] == "unverifiable"
    repo.run(followed(100))
    assert kinds(repo.run(followed(120))) == {"data_changed"}


def test_a_verdict_from_an_earlier_look_is_not_said_to_be_recomputed(repo):
    repo.lock(PLAN)
    assert repo.run(followed(50, (0.2, 0.2))).supported
    assert repo.run(followed(100, (1, 1))).supported
    assert statuses(repo.study.verify())["results"] == "unverifiable"


@pytest.mark.parametrize("plan", [PLAN, BY_UNITS])
def test_an_interim_result_is_never_made_up_from_later_follow_up(repo, plan):
    repo.lock(plan)
    [final] = repo.run(followed(150, (0.2, 4))).comparisons
    assert final.details["looks"][0] is None
    assert final.p == SCHEDULE.p(1, final.details["p_nominal"])


def test_looks_at_units_are_warned_of_and_events_must_be_a_tests(repo):
    repo.write("study.yaml", BY_UNITS)
    assert any("events: died" in warning for warning in repo.study.check().warnings)
    repo.write("study.yaml", PLAN.replace("events: died", "events: months"))
    with pytest.raises(PlanError, match="event"):
        repo.study.check()


def test_power_is_that_of_the_last_looks_events(repo):
    repo.write("study.yaml", PLAN)
    # Schoenfeld's formula in R: pnorm(log(2) * sqrt(100) / 2 - 1.969) is 0.933.
    assert repo.study.power().hypotheses[0].power == pytest.approx(0.933, abs=0.05)
    assert repo.study.rehearse().results.comparisons[0].details["look"] == 2
