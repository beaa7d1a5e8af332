"""Each kind of deviation: when it is raised, when it is not, its timing and its id."""

import os
import time
from datetime import UTC, datetime, timedelta

import pytest

from planlock import UsageError
from support import PLAN, P, Repo, kinds, runs

BY_SIZE = PLAN.replace("seeds: 1..8", "n: 8")
ONE_SIDED = PLAN + "    alternative: greater\n"
WITH_CODE = PLAN.replace("data/runs.csv", "'data/{seed}.csv'") + "collect: {command: [x, '{path}'], code: [train.py]}\n"
SPLIT = PLAN.replace("data/runs.csv", "'data/{schedule}.csv'")
CHECK = "  C:\n    claim: The times agree.\n    test: paired_t\n    by: schedule\n    role: check\n"
CONSTANT = "seed,schedule,score,minutes\n" + "".join(f"{n},warm,2,1\n{n},cold,1,1\n" for n in range(1, 9))


def only(results, kind):
    [found] = [one for one in results.deviations if one.kind == kind]
    return found


def age(path, minutes):
    os.utime(path, (time.time() - 60 * minutes,) * 2)


def test_the_planned_study_has_none(repo):
    results = repo.publish()
    assert (results.status, results.deviations, repo.warnings) == ("as_planned", (), [])
    assert results.comparisons[0].p == pytest.approx(P)


@pytest.mark.parametrize(
    ("kind", "plan", "data", "named"),
    [
        ("sample_size", BY_SIZE, runs(range(1, 8)), "7 units"),
        ("sample_size", PLAN.replace("seeds: 1..8", "collected: [5, 7]"), runs(), "8 units"),
        ("sample_size", PLAN.replace("seeds: 1..8", "per_group: 9"), runs(), "8 in warm"),
        ("seeds_missing", PLAN, runs(range(2, 9)), "warm lacks 1"),
        ("seeds_unplanned", PLAN, runs(range(1, 10)), "9 in warm"),
        ("levels_unplanned", PLAN, runs() + "1,tepid,60,30\n", "1 row in schedule"),
        ("missing_values", BY_SIZE, runs().replace("61.5", ""), "H1"),
        ("units_shared", BY_SIZE.replace("paired_t", "welch_t"), runs(), "H1"),
        ("not_computed", PLAN, CONSTANT, "score"),
        ("check_failed", PLAN + CHECK, runs(), "C"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_what_the_table_shows_has_one_id_in_any_repository_and_row_order(repo, tmp_path, kind, plan, data, named):
    repo.lock(plan)
    [found] = repo.run(data).deviations
    assert (found.kind, found.timing, found.reason) == (kind, "after_data", None)
    assert named in found.actual
    other, (header, *rows) = Repo.create(tmp_path / "other"), data.splitlines(keepends=True)
    other.lock(plan)
    assert other.run("".join([header, *reversed(rows)])).deviations == (found,)


@pytest.mark.parametrize(
    ("plan", "data"),
    [
        (PLAN.replace("paired_t", "welch_t"), runs()),
        (BY_SIZE.replace("  unit:", "  missing: drop\n  unit:"), runs().replace("61.5", "")),
        (PLAN.replace("  unit:", "  prepare: [{exclude: score > 66, reason: a fluke}]\n  unit:"), runs()),
    ],
    ids=["seeds in both groups", "planned dropping", "planned exclusion"],
)
def test_what_the_plan_foresees_is_none(repo, plan, data):
    repo.lock(plan)
    assert not repo.run(data).deviations


def test_one_that_first_appears_after_a_look_is_after_results(repo):
    repo.lock()
    first = only(repo.run(runs(range(2, 9))), "seeds_missing")
    second = repo.run(runs(range(2, 10)))
    assert only(second, "seeds_missing") == first
    assert only(second, "seeds_unplanned").timing == "after_results"


def test_an_edited_plan_is_named_and_the_locked_one_runs(repo):
    repo.publish()
    repo.write("study.yaml", ONE_SIDED)
    results = repo.run()
    found = only(results, "plan_edited")
    assert ("two_sided" in found.planned, "greater" in found.actual, found.timing) == (True, True, "after_results")
    assert results.comparisons[0].p == pytest.approx(P)
    repo.write("study.yaml", "planlock: 1\ntitle: [")
    assert only(repo.run(), "plan_edited").id != found.id
    repo.write("study.yaml", "# As it was.\r\n" + PLAN.replace("\n", "\r\n") + "confidence: 0.95\r\n")
    assert not repo.run().deviations


@pytest.mark.parametrize("timing", ["before_data", "after_data", "after_results"])
def test_an_amendment_has_its_timing_and_its_reason(repo, timing):
    repo.lock()
    if timing != "before_data":
        repo.write("data/runs.csv", runs())
    if timing == "after_results":
        repo.run()
    repo.write("study.yaml", ONE_SIDED)
    amended = repo.study.amend("The direction was known.")
    results = repo.run(runs())
    assert (amended.version, amended.timing, results.plan.version) == (2, timing, 2)
    assert results.comparisons[0].p == pytest.approx(P / 2)
    expected = [("amended", timing, "The direction was known.")] * (timing != "before_data")
    assert [(one.kind, one.timing, one.reason) for one in results.deviations] == expected


def test_hiding_the_data_does_not_make_an_amendment_early(repo):
    repo.lock()
    repo.write("data/runs.csv", runs())
    repo.commit()
    repo.git("rm", "data/runs.csv")
    repo.write("study.yaml", ONE_SIDED)
    assert repo.study.amend("A hunch.").timing == "after_data"


def test_lock_and_amend_refuse_what_is_the_others_work(repo):
    repo.write("study.yaml", PLAN)
    with pytest.raises(UsageError, match="Lock it first"):
        repo.study.amend("Why not.")
    assert (repo.lock().new, repo.lock().new, len(repo.records())) == (True, False, 1)
    with pytest.raises(UsageError, match="same as version 1"):
        repo.study.amend("Why not.")
    with pytest.raises(UsageError, match="planlock amend"):
        repo.lock(ONE_SIDED)
    with pytest.raises(UsageError, match="needs its reason"):
        repo.study.amend(" ")


def test_drawn_seeds_survive_every_amendment(repo):
    def amended(seeds):
        repo.write("study.yaml", PLAN.replace("1..8", seeds))
        return repo.study.amend("More or fewer.").seeds

    drawn = repo.lock(PLAN.replace("1..8", "{count: 4}")).seeds
    assert len(set(drawn)) == 4
    assert all(0 <= seed < 2**31 for seed in drawn)
    assert (amended("{count: 2}"), amended("[1, 2]"), amended("{count: 6}")[:4]) == (drawn[:2], (1, 2), drawn)


@pytest.mark.parametrize(("minutes", "expected"), [(4, set()), (7, {"data_predates_lock"})])
def test_a_files_age_is_judged_once(repo, minutes, expected):
    repo.lock()
    age(repo.write("data/runs.csv", runs()), minutes)
    assert kinds(repo.run()) == expected
    age(repo.write("data/runs.csv", runs() + "\n"), 0 if expected else 60)
    assert kinds(repo.run()) == expected


def test_old_data_stay_a_deviation_when_new_data_replace_them(repo):
    repo.lock()
    age(repo.write("data/runs.csv", runs()), 60)
    found = only(repo.run(), "data_predates_lock")
    assert found.timing == "after_data"
    assert only(repo.run(runs(lift=1)), "data_predates_lock") == found


def test_old_data_brought_in_after_a_look_are_after_results(repo):
    repo.publish()
    age(repo.write("data/runs.csv", runs(lift=1)), 60)
    assert only(repo.run(), "data_predates_lock").timing == "after_results"


@pytest.mark.parametrize("attributes", ["", "/*/*.csv filter=swap\n"], ids=["plain", "filtered"])
def test_content_behind_the_lock_is_known_under_any_name(repo, attributes):
    for direction in "clean", "smudge":
        repo.git("config", f"filter.swap.{direction}", "tr 12 21")
    repo.write(".gitattributes", attributes)
    repo.commit()
    repo.git("switch", "--create", "pilot")
    repo.write("pilot/first.csv", runs())
    repo.commit()
    repo.git("switch", "main")
    repo.lock()
    assert "was in the repository" in only(repo.run(runs()), "data_predates_lock").actual


@pytest.mark.parametrize(("hours", "expected"), [(0, set()), (1, {"data_predates_lock"})])
def test_rows_dated_before_the_lock(repo, hours, expected):
    repo.lock(PLAN.replace("  unit:", "    at: datetime\n  collected_at: at\n  unit:"))
    at = (datetime.now(UTC) - timedelta(hours=hours)).isoformat(timespec="seconds")
    data = runs().replace("\n", f",{at}\n").replace(at, "at", 1)
    assert kinds(repo.run(data)) == expected


def test_existing_data_waive_their_age(repo):
    age(repo.write("data/runs.csv", runs()), 600)
    repo.commit()
    repo.lock(PLAN.replace("  unit:", "  existing: A public benchmark.\n  unit:"))
    assert not repo.run().deviations


def test_changed_data_stay_changed_though_they_are_put_back(repo):
    repo.publish()
    changed, back = (only(repo.run(data), "data_changed") for data in (runs(lift=1), runs()))
    assert (changed.timing, back.timing) == ("after_results", "after_results")
    assert changed.id != back.id


def test_other_bytes_and_undeclared_columns_are_no_change(repo):
    repo.publish()
    assert not repo.run(runs().replace("61.5", "61.50").replace(",", ";").replace("\n", ";note\r\n")).deviations
    assert len(repo.records("run")) == 1


def test_files_that_swap_their_names_are_changed_data(repo):
    repo.lock(SPLIT)
    rows = [row.split(",") for row in runs().splitlines()]
    warm, cold = (
        "".join(f"{seed},{score},{minutes}\n" for seed, schedule, score, minutes in rows if schedule != other)
        for other in ("cold", "warm")
    )
    for first, second, expected in (warm, cold, set()), (cold, warm, {"data_changed"}):
        repo.write("data/warm.csv", first)
        repo.write("data/cold.csv", second)
        assert kinds(repo.run()) == expected


@pytest.mark.parametrize(("minutes", "expected"), [("37.250", {"amended"}), ("1", {"amended", "data_changed"})])
def test_earlier_data_are_read_under_their_own_version(repo, minutes, expected):
    repo.publish()
    repo.edit("study.yaml", "    minutes: number\n", "")
    repo.study.amend("Minutes are not needed.")
    assert kinds(repo.run(runs().replace("37.25", minutes))) == expected


def test_changed_code_until_it_is_amended(repo):
    repo.write("train.py", "rate = 1\n")
    repo.lock(WITH_CODE)
    for seed in range(1, 9):
        repo.write(f"data/{seed}.csv", runs([seed]))
    repo.write("train.py", "rate = 1\r\n")
    assert not repo.run().deviations
    repo.write("train.py", "rate = 2\n")
    assert "train.py" in only(repo.run(), "code_changed").actual
    repo.study.amend("A better rate.")
    [amended] = repo.run().deviations
    assert (amended.kind, "train.py" in amended.actual) == ("amended", True)


@pytest.mark.parametrize("kind", ["run", "exploration", "declaration"])
def test_a_deleted_look_is_restored_and_named(repo, kind):
    repo.publish()
    repo.study.explore(test="paired_t", by="schedule", outcome="minutes")
    repo.study.declare(3, "A sweep.")
    repo.git("rm", *map(str, repo.records(kind)))
    repo.commit()
    results = repo.run()
    found = only(results, "record_removed")
    assert (f"1 {kind}" in found.actual, found.timing, results.counts.total) == (True, "after_results", 5)
    assert repo.clone().run().deviations == (found,)


def test_an_explanation_covers_its_own_facts(repo):
    repo.lock()
    repo.write("data/runs.csv", runs(range(2, 9)))
    [found] = repo.json("run", status=3)["deviations"]
    repo.cli("explain", "seeds_m", "--reason", "A node died.", "--type", "accident", "--impact", "Less power.")
    again = repo.json("run")
    explained = found | {"reason": "A node died.", "type": "accident", "impact": "Less power."}
    assert (again["status"], again["deviations"]) == ("deviations_explained", [explained])
    assert only(repo.run(runs(range(3, 9))), "seeds_missing").reason is None


@pytest.mark.parametrize(
    ("name", "reason", "message"),
    [("seeds", "Why.", "just one"), ("other", "Why.", "Name one of"), ("seeds_m", " ", "needs its reason")],
)
def test_explain_refuses(repo, name, reason, message):
    repo.lock()
    repo.run(runs(range(2, 10)))
    with pytest.raises(UsageError, match=message):
        repo.study.explain(name, reason)
    assert not repo.records("explanation")
