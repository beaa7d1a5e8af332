"""Every look is counted once, and p_history corrects over all of them."""

import io

import pandas as pd
import polars as pl
import pytest

from planlock import DataError, PlanError, UsageError
from support import DIRECTED, PLAN, P, kinds, runs, statuses

MINUTES = {"test": "paired_t", "by": "schedule", "outcome": "minutes"}
EXISTING = PLAN.replace("  unit:", "  existing: Collected earlier.\n  unit:")
SEQUENTIAL = """\
planlock: 1
title: A stream of matches
data:
  path: data/runs.csv
  columns: {match: id, at: number, won: binary, lead: number}
  unit: match
primary_outcome: won
"""
LOOKS = SEQUENTIAL + (
    "sample: {looks: [10, 20, 30], spending: pocock, order_by: at}\n"
    "hypotheses: {H1: {claim: It leads., test: one_sample_t, outcome: lead}}\n"
)
SPRT = SEQUENTIAL + (
    "sample: {n: 60}\n"
    "hypotheses: {H1: {claim: It wins., test: {name: sprt, p1: 0.7, order_by: at}, alternative: greater}}\n"
)


def matches(count):
    rows = (f"m{n},{n},{int(n % 5 > 0)},{n * 7 % 11 - 4.5}\n" for n in range(1, count + 1))
    return "match,at,won,lead\n" + "".join(rows)


def counts(results):
    """Those that are not zero."""
    return results.counts.model_dump(exclude_defaults=True, exclude={"computed"})


def another(repo, plan, name="other.yaml"):
    repo.write(name, plan)
    repo.study_at(name).lock()
    return repo.study_at(name)


def test_every_row_of_the_count(repo):
    repo.publish()
    repo.run(runs(lift=-0.5))
    repo.study.explore(**MINUTES)
    repo.study.declare(7, "A sweep.")
    another(repo, EXISTING.replace("paired_t", "wilcoxon")).run()
    apart = another(repo, PLAN.replace("data/", "far/"), "apart.yaml")
    repo.write("far/runs.csv", runs(lift=3))
    apart.run()
    (repo.root / "other.yaml").unlink()
    expected = {"planned": 1, "earlier": 1, "exploratory": 1, "other_plans": 1, "declared": 7}
    assert counts(repo.run(runs())) == expected | {"total": 11, "elsewhere": 1}


def test_a_comparison_counts_once_in_the_first_row_that_fits(repo):
    repo.publish()
    repo.study.explore(test="paired_t", by="schedule")
    another(repo, EXISTING).run()
    for _ in range(2):
        repo.study.explore(**MINUTES)
    assert counts(repo.run()) == {"planned": 1, "exploratory": 1, "total": 2}
    assert (len(repo.records("exploration")), len(repo.records("run"))) == (2, 2)


def test_another_seed_is_another_comparison(repo):
    repo.lock(PLAN.replace("paired_t", "paired_bootstrap") + "resampling: {seed: 1, draws: 999}\n")
    repo.run(runs())
    repo.edit("study.yaml", "seed: 1", "seed: 2")
    repo.study.amend("Unlucky.")
    assert counts(repo.run()) == {"planned": 1, "earlier": 1, "total": 2}


def test_a_comparison_without_a_result_keeps_its_place(repo):
    repo.lock(PLAN + "    outcome: [score, minutes]\n")
    results = repo.run(pl.read_csv(runs().encode()).with_columns(minutes=1).write_csv())
    assert (results.counts.planned, results.counts.computed, results.counts.not_computed) == (2, 1, 1)
    assert [one.p_history for one in results.comparisons] == [pytest.approx(2 * P), None]


@pytest.mark.parametrize(
    ("path", "data", "outcome"),
    [("data/", runs(lift=2), "score"), ("copy/", runs(), "minutes"), ("copy/", runs().replace(",", ";"), "score")],
    ids=["path", "bytes", "values"],
)
def test_plans_share_data_by(repo, path, data, outcome):
    repo.publish()
    repo.write(f"{path}runs.csv", data)
    another(repo, EXISTING.replace("data/", path).replace("paired_t", "wilcoxon") + f"    outcome: {outcome}\n").run()
    assert counts(repo.run(runs())) == {"planned": 1, "other_plans": 1, "total": 2}


def test_looks_declared_under_an_unrun_plan_on_the_same_path_count(repo):
    repo.publish()
    another(repo, EXISTING.replace("data/", "../data/"), "plans/other.yaml").declare(40, "A notebook.")
    assert counts(repo.run()) == {"planned": 1, "other_plans": 40, "total": 41}


def test_p_history_is_holm_over_the_total(repo):
    repo.publish()
    repo.study.declare(5, "A sweep.", p_values=[0.001, 0.002, 0.9])
    [one] = repo.run().comparisons
    assert (one.p_adjusted, one.p_history, one.verdict) == (pytest.approx(P), pytest.approx(4 * P), "supported")


def test_p_history_is_never_below_the_adjusted_p(repo):
    repo.lock(PLAN + "    outcome: [score, minutes]\nfamilies: {main: {correction: bonferroni}}\n")
    assert all(one.p_history == one.p_adjusted for one in repo.run(runs()).comparisons)


def test_explore_from_flags(repo):
    repo.publish()
    found = repo.json("explore", "--test", "paired_t", "--by", "schedule", "--where", "seed <> '2'")
    [one] = found["comparisons"]
    assert (found["exploratory"], found["deviations"], one["n"]) == (True, [], [7, 7])
    assert one["p_adjusted"] == pytest.approx(2 * one["p"])


def test_explore_from_a_file_with_further_columns(repo):
    repo.lock()
    repo.write("data/runs.csv", pl.read_csv(runs().encode()).with_columns(cost=pl.col("minutes") ** 2).write_csv())
    more = "columns: {cost: number}\nhypotheses: {X: {test: paired_t, by: schedule, outcome: [cost, minutes]}}\n"
    assert counts(repo.study.explore(file=repo.write("more.txt", more))) == {"exploratory": 2, "total": 2}
    results = repo.run()
    assert (results.counts.total, results.deviations) == (3, ())


@pytest.mark.parametrize("library", [pl, pd], ids=["polars", "pandas"])
def test_explore_a_data_frame(repo, library):
    repo.publish()
    same, other = (library.read_csv(io.BytesIO(runs(lift=lift).encode())) for lift in (0, 1))
    assert repo.study.explore(data=same, test="paired_t", by="schedule").counts.total == 1
    assert repo.study.explore(data=other, test="paired_t", by="schedule").counts.total == 2
    assert not repo.run().deviations


def test_an_exploration_is_a_look_at_the_data(repo):
    repo.lock()
    repo.write("data/runs.csv", runs())
    repo.study.explore(**MINUTES)
    assert [(one.kind, one.timing) for one in repo.run(runs(lift=1)).deviations] == [("data_changed", "after_results")]


def test_an_exploration_cannot_show_a_p_that_is_not_counted(repo):
    repo.publish()
    with pytest.raises(PlanError, match="counted"):
        repo.study.explore(**MINUTES, role="check")
    assert repo.study.explore(**MINUTES, role="estimate").comparisons[0].p is None


def test_declare_a_table(repo):
    repo.publish()
    repo.write("sweep.csv", "rate,P value\n1,0.001\n2,\n3,0.5\n")
    assert repo.json("declare", "--file", "sweep.csv", "--note", "Rates.")["counts"]["declared"] == 3
    assert repo.run().comparisons[0].p_history == pytest.approx(3 * P)


@pytest.mark.parametrize(
    ("count", "note", "p_values"), [(0, "n", []), (None, "n", []), (1, " ", []), (1, "n", [0.1, 0.2]), (1, "n", [2])]
)
def test_declare_refuses(repo, count, note, p_values):
    repo.lock()
    with pytest.raises(UsageError):
        repo.study.declare(count, note, p_values=p_values)
    assert not repo.records("declaration")


def test_audit_tells_of_every_plan_and_every_branch(repo):
    repo.publish()
    colleague = repo.clone()
    another(colleague, PLAN.replace("data/", "far/"), "idle.yaml")
    colleague.study.declare(3, "A sweep.", p_values=[0.001, 0.03, 0.04])
    repo.git("fetch", str(colleague.root), "main:theirs")
    audit = repo.study.audit()
    assert [(one.name, one.versions, one.runs, one.present) for one in audit.plans] == [
        ("idle", 1, 0, False),
        ("study", 1, 1, True),
    ]
    assert [one.kind for one in audit.events if not one.present] == ["lock", "declaration"]
    assert (audit.never_run, audit.total) == (("idle",), 4)
    assert [(one.survives_holm, one.survives_bh) for one in audit.findings] == [(True, True), *[(False, True)] * 3]
    assert repo.run().counts.total == 1


def test_each_value_of_a_standing_plan_is_a_study_of_its_own(repo):
    repo.lock(DIRECTED.replace("data/runs.csv", "'data/{build}.csv'\n  repeat_for: build"))
    with pytest.raises(UsageError, match="--for"):
        repo.run()
    repo.write("data/a.csv", runs())
    repo.cli("run", "--for", "a", "--gate")
    repo.study.report("md", value="a")
    repo.edit("study.yaml", "Warm-up against none", "A gate")
    repo.study.amend("A better title.")
    repo.write("data/b%2F1.csv", runs(lift=-1))
    repo.cli("run", "--for", "b/1", "--gate", status=6)
    second = repo.study.report("md", value="b/1").results
    assert (second.deviations, counts(second)) == ((), {"planned": 1, "earlier": 1, "total": 2})
    repo.commit()
    assert repo.study.verify().passed
    assert kinds(repo.study.run(value="a")) == {"amended"}


def test_planned_looks_are_one_comparison(repo):
    repo.lock(LOOKS)
    with pytest.raises(DataError, match="first planned look"):
        repo.run(matches(9))
    assert not repo.records("run")
    for units, analysed in (10, 10), (14, 10), (23, 20), (30, 30):
        results = repo.run(matches(units))
        assert (results.comparisons[0].n, results.deviations, results.counts.total) == ((analysed,), (), 1)
    assert kinds(repo.run(matches(31))) == {"data_changed"}


def test_units_on_their_way_to_the_next_look_verify(repo):
    repo.lock(LOOKS)
    repo.run(matches(12))
    repo.write("data/runs.csv", matches(17))
    assert statuses(repo.study.verify())["results"] == "passed"


def test_an_earlier_unit_that_changes_between_looks_is_changed_data(repo):
    repo.lock(LOOKS)
    repo.run(matches(10))
    results = repo.run(matches(20).replace("m1,1,1,2.5", "m1,1,1,9.5"))
    assert (kinds(results), results.counts.earlier) == ({"data_changed"}, 1)


def test_a_later_look_does_not_stand_for_runs_of_other_code(repo):
    statistic = "def middle(values):\n    return values.mean() + {}\n"
    repo.write("own.py", statistic.format(0))
    test = "{name: bootstrap, statistic: 'own.py:middle'}"
    repo.lock(LOOKS.replace("one_sample_t", test) + "resampling: {draws: 999}\n")
    for shift in 1, 2, 0:
        repo.write("own.py", statistic.format(shift))
        repo.run(matches(10))
    assert counts(repo.run(matches(20))) == {"planned": 1, "earlier": 2, "total": 3}


def test_sprt_takes_units_until_it_stops(repo):
    repo.lock(SPRT)
    for units, decision in (4, "continue"), (11, "continue"), (30, "reject"):
        results = repo.run(matches(units))
        assert (results.comparisons[0].details["decision"], results.deviations) == (decision, ())
        assert results.counts.total == 1
    assert kinds(repo.run(matches(35))) == {"data_changed"}
