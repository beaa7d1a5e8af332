"""A plan that is chosen after its results shows as such, and an honest one does not."""

import os
import re

import pytest

from support import PLAN, kinds, runs, statuses

GATE = PLAN.replace("runs.csv", "{model}.csv\n  repeat_for: model")
JOIN = "  prepare: [{join: {path: extra.csv, by: seed, columns: {seed: id, extra: number}}}%s]\n  unit: seed"
EXTRA = "seed,extra\n" + "".join(f"{seed},{seed * 7 % 5}.5\n" for seed in range(1, 9))


def second(repo, plan, data):
    repo.write("second.yaml", plan.replace("data/runs.csv", "again.csv"))
    repo.study_at("second.yaml").lock()
    repo.write("again.csv", data)
    return repo.study_at("second.yaml").run()


@pytest.mark.parametrize(
    "plan",
    [
        PLAN,
        PLAN.replace("    minutes: number\n", ""),
        PLAN.replace("primary_outcome: score", "primary_outcome: minutes").replace("    score: number\n", ""),
        PLAN.replace("score: number", "points: {type: number, from: score}").replace(
            "outcome: score", "outcome: points"
        )
        + "    where: points > 59\n",
    ],
    ids=["the same", "fewer columns", "another outcome", "renamed and narrowed"],
)
def test_a_second_plan_on_known_values_saved_anew(repo, plan):
    repo.publish()
    assert "data_predates_lock" in kinds(second(repo, plan, runs().replace(",", ";")))


def test_a_new_outcome_beside_known_columns_is_no_deviation(repo):
    repo.publish()
    header, *rows = runs().splitlines()
    data = "\n".join([f"{header},later", *(f"{row},{index * 7 % 11}.5" for index, row in enumerate(rows))])
    plan = PLAN.replace("minutes: number", "later: number").replace("outcome: score", "outcome: later")
    assert kinds(second(repo, plan, data)) == set()


def test_counts_that_coincide_by_chance_are_no_deviation(repo):
    plan = PLAN.replace("    seed: id\n", "").replace("    minutes: number\n", "").replace("  unit: seed\n", "")
    plan = (
        plan.replace("score: number", "score: binary")
        .replace("seeds: 1..8", "n: 40")
        .replace("paired_t", "fisher_exact")
    )
    data = "schedule,score\n" + "warm,1\nwarm,0\ncold,1\ncold,0\n" * 10
    repo.lock(plan)
    repo.run(data)
    assert kinds(second(repo, plan, data)) == set()


@pytest.mark.parametrize(("amended", "expected"), [(True, {"data_predates_lock"}), (False, set())])
def test_a_gate_that_is_amended_and_given_the_same_values(repo, amended, expected):
    repo.lock(GATE)
    repo.write("data/one.csv", runs())
    repo.study.run(value="one")
    if amended:
        repo.write("study.yaml", GATE + "families: {main: {alpha: 0.1}}\n")
        repo.study.amend("Too strict.")
        assert kinds(repo.study.run(value="one")) == {"amended"}
    repo.write("data/two.csv", runs() + "\n")
    assert kinds(repo.study.run(value="two")) == expected


@pytest.mark.parametrize(
    ("outcome", "before", "expected"),
    [
        ("2 * extra", EXTRA, {"data_predates_lock"}),
        ("score - extra", EXTRA, set()),
        ("2 * extra", "seed,extra\n1,\n2,\n", set()),
    ],
    ids=["from it alone", "a lookup", "a template"],
)
def test_an_outcome_from_a_joined_file_that_existed(repo, outcome, before, expected):
    repo.write("extra.csv", before)
    plan = PLAN.replace("  unit: seed", JOIN % f", {{derive: {{y: {outcome}}}}}").replace(
        "outcome: score", "outcome: y"
    )
    repo.lock(plan.replace("paired_t", "welch_t"))
    repo.write("extra.csv", EXTRA + "\n")
    assert kinds(repo.run(runs())) == expected
    repo.study.report("md")
    assert "joined with extra.csv, which existed before the plan" in repo.read("reports/study/results.md")


@pytest.mark.parametrize("path", ["extra.csv", "extra*.csv"])
def test_a_shared_lookup_table_is_not_shared_data(repo, path):
    plan = PLAN.replace("  unit: seed", JOIN % "").replace("extra.csv", path)
    repo.write("extra.csv", EXTRA)
    repo.lock(plan)
    repo.run(runs())
    counts = second(repo, plan, runs(lift=0.3)).counts
    assert (counts.other_plans, counts.elsewhere) == (0, 1)


@pytest.mark.parametrize(("score", "expected"), [("1", set()), ("0.8123456", {"data_predates_lock"})])
def test_a_tiny_file_equals_a_pilots_by_chance_unless_its_digits_say_otherwise(repo, score, expected):
    repo.write("pilot.json", f'{{"score": {score}}}')
    repo.commit()
    repo.lock(PLAN.replace("data/runs.csv", "data/{schedule}/{seed}.json").replace("    minutes: number\n", ""))
    for seed in range(1, 9):
        repo.write(f"data/warm/{seed}.json", f'{{"score": {score}}}')
        repo.write(f"data/cold/{seed}.json", f'{{"score": {seed % 2}}}')
    repo.commit()
    assert kinds(repo.run()) == expected
    assert statuses(repo.study.verify())["order"] != "failed"


@pytest.mark.parametrize("seconds", [0, 315532800, 499162500])
def test_the_date_that_an_archive_gives_for_none_is_no_age(repo, seconds):
    repo.lock()
    os.utime(repo.write("data/runs.csv", runs()), (seconds, seconds))
    assert kinds(repo.run()) == set()


def test_an_amendment_touches_a_hypothesis_with_a_dot_in_its_id(repo):
    repo.lock(PLAN.replace("H1:", "H1.a:") + "  H1: {claim: Time differs., test: paired_t, by: schedule}\n")
    repo.run(runs())
    repo.edit("study.yaml", "test: paired_t\n", "test: wilcoxon\n")
    repo.study.amend("Skewed.")
    assert repo.run().deviations[0].hypotheses == ("H1.a",)


def test_check_shows_no_count_that_the_values_decide(repo):
    narrow = PLAN.replace("score: number", "score: {type: number, range: [0, 62]}")
    repo.write(
        "study.yaml", narrow.replace("  unit:", "  invalid: missing\n  prepare: [{exclude: score < 60}]\n  unit:")
    )
    shown = []
    for lift in (0, 2):
        repo.write("pilot/a.csv", runs(range(1, 5), lift))
        repo.write("pilot/b.csv", runs(range(5, 9), lift))
        shown += [repo.json("check", "--data", pilot) for pilot in ("pilot", "pilot/*.csv")]
    assert shown == [shown[0]] * 4 and shown[0]["data"]["rows"] == 16


LOOKS = """\
planlock: 1
title: Looks
data:
  path: data/runs.csv
  columns: {who: id, arm: [a, b], day: number, y: number}
  unit: who
  prepare: [{join: {path: ages.csv, by: who, columns: {who: id, age: number}}}]
sample: {looks: [10, 20], spending: pocock, order_by: day}
primary_outcome: y
hypotheses:
  H1: {claim: They differ., test: welch_t, by: arm}
"""


@pytest.mark.parametrize("per_day", [1, 4, 100])
@pytest.mark.parametrize(
    ("edit", "expected"), [(None, set()), ("data/runs.csv", {"data_changed"}), ("ages.csv", {"data_changed"})]
)
def test_ties_and_joins_may_grow_between_looks_but_not_change(repo, per_day, edit, expected):
    def arrive(count):
        rows = [f"u{99 - k},{'ab'[k % 2]},{k // per_day},{k * 7 % 11}.25\n" for k in reversed(range(count))]
        repo.write("data/runs.csv", "who,arm,day,y\n" + "".join(rows))
        repo.write("ages.csv", "who,age\n" + "".join(f"u{99 - k},{20 + k}.25\n" for k in range(count + 1)))

    repo.lock(LOOKS)
    arrive(10)
    repo.run()
    arrive(20)
    assert statuses(repo.study.verify())["results"] == "passed"
    if edit:
        repo.write(edit, re.sub(r"(u90,.*)\.25", r"\1.5", repo.read(edit)))
    results = repo.run()
    assert (kinds(results), results.counts.earlier) == (expected, len(expected))
