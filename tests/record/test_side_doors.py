"""Ways to see or pass a result that go round the plan."""

import pytest

from planlock import DataError, UsageError
from support import PLAN, runs, statuses

LOOKUP = "  prepare: [{join: {path: more.csv, by: seed, columns: {seed: id, slow: binary}}}]\nsample:"


@pytest.mark.parametrize(
    "rule",
    [
        "    criterion: p_adjusted <= alpha\n",
        "conclusions: {launch: [{when: H1.p <= 0.05, then: ship, gate: open}, {then: hold}]}\n",
    ],
)
def test_a_gate_on_a_two_sided_p_alone_is_refused(repo, rule):
    repo.lock(PLAN + rule)
    repo.write("data/runs.csv", runs(lift=-5))
    with pytest.raises(UsageError, match="significantly worse"):
        repo.study.run(gate=True)


def test_a_gate_that_also_asks_for_the_sign_runs(repo):
    repo.lock(
        PLAN + "conclusions: {launch: [{when: H1.p <= 0.05 and H1.estimate > 0, then: ship, gate: open}, {then: hold}]}"
    )
    repo.write("data/runs.csv", runs(lift=-5))
    assert not repo.study.run(gate=True).gate_open


def test_the_plans_own_data_are_no_search(repo):
    repo.lock()
    with pytest.raises(UsageError, match="the plan's own data"):
        repo.study.declare(search=repo.write("data/runs.csv", runs()), score="score", by="schedule", note="A peek")


def test_a_trial_that_was_cut_short_has_no_score(repo):
    repo.lock()
    sweep = repo.write("sweep.csv", "value,State\n0.01,PRUNED\n1.2,COMPLETE\n1.4,finished\n0.5,killed\n")
    [group] = repo.study.declare(search=sweep, score="value", lower=True, note="Rates").search.groups
    assert (group.trials, group.scored, group.best) == (4, 2, 1.2)


def test_the_estimates_of_another_plan_on_the_same_data_are_disclosed(repo):
    repo.write("peek.yaml", PLAN + "    role: estimate\n")
    repo.study_at("peek.yaml").lock()
    repo.publish()
    repo.study_at("peek.yaml").run()
    repo.study.report("md")
    assert "which are not counted, were also made under peek" in repo.read("reports/study/results.md")


def test_a_join_that_misses_by_a_leading_zero_is_refused(repo):
    repo.lock(PLAN.replace("sample:", LOOKUP))
    repo.write("more.csv", "seed,slow\n01,1\n2,0\n")
    with pytest.raises(DataError, match=r"seed 1, and more\.csv has 01"):
        repo.run(runs())
    repo.write("more.csv", "seed,slow\n01,1\n1,0\n")
    assert repo.run().status == "as_planned"


def test_codes_keep_an_id_that_reads_as_missing(repo):
    repo.lock(PLAN.replace("seed: id", "seed: {type: id, codes: {'null': 'null'}}").replace("seeds: 1..8", "n: 8"))
    assert repo.run(runs().replace("\n3,", "\nnull,")).comparisons[0].n == (8, 8)


def test_a_clone_with_only_the_header_of_private_data_accuses_nobody(repo):
    repo.lock()
    repo.run(runs())
    repo.write("data/runs.csv", runs(seeds=()))
    assert statuses(repo.study.verify())["data"] == "unverifiable"
