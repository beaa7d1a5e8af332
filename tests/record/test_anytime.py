"""Looks at any time, and files that may be older than the lock."""

import json
import math
import os

import numpy as np
import pytest

from planlock import PlanError, UsageError
from planlock.core.records import content_hash
from planlock.stats.anytime import Mixture
from support import PLAN, analyse, kinds, plan_of, runs, statuses

MONITORED = """\
planlock: 1
title: A new page
data:
  path: data/runs.csv
  columns: {visit: number, arm: [new, old], spend: number}
sample: {looks: anytime, n: 400, order_by: visit}
primary_outcome: spend
hypotheses:
  H1: {claim: The new page earns more., test: welch_t, by: arm, direction: greater}
"""


def visits(count, early=0, late=0):
    """Made up. The new page adds `early` to each of the first 120 visits, and `late` after them."""
    added = (0 if visit % 2 else early if visit < 120 else late for visit in range(count))
    rows = (f"{visit},{'old' if visit % 2 else 'new'},{visit**2 % 17 + gain}\n" for visit, gain in enumerate(added))
    return "visit,arm,spend\n" + "".join(rows)


def test_looking_after_every_unit_keeps_the_level():
    sums = np.random.default_rng(4).normal(size=(4000, 1000)).cumsum(axis=1)[:, 99:]
    units = np.arange(100, 1001)
    reach = np.array([Mixture.at(n, 1000, 0.05).reach(0.05) for n in units])
    assert 0.005 < (np.abs(sums) / np.sqrt(units) > reach).any(axis=1).mean() < 0.03


@pytest.mark.parametrize("test", ["welch_t", "student_t", "lift"])
@pytest.mark.parametrize("keys", [{}, {"alternative": "greater"}, {"alternative": "equivalent", "margin": 2.5}])
def test_the_p_is_alpha_where_the_interval_touches_the_null(test, keys):
    frame = {"t": range(150), "g": ["a"] * 50 + ["b"] * 100, "y": [*(np.arange(50) % 9 + 2.0), *(np.arange(100) % 5)]}
    sample = {"looks": "anytime", "n": 500, "order_by": "t"}

    def compared(**more):
        plan = plan_of({"t": "number", "g": ["a", "b"], "y": "number"}, {"test": test, "by": "g"} | more, sample=sample)
        return analyse(plan, frame).comparisons[0]

    estimate = compared(**keys).estimate
    assert estimate.se == pytest.approx(math.sqrt(np.var(frame["y"][:50], ddof=1) / 50 + 200 / 99 / 100))
    touching = {"margin": estimate.ci[1]} if "margin" in keys else {"null_value": estimate.ci[0]}
    assert compared(**keys | touching).p == pytest.approx(0.05)


def test_the_first_supported_look_stands_and_is_recomputed(repo):
    repo.lock(MONITORED)
    assert repo.run(visits(120, 5)).comparisons[0].verdict == "supported"
    repo.commit()
    results = repo.run(visits(410, 5, -2))
    [later] = results.comparisons
    assert (results.status, results.counts.total, later.verdict) == ("as_planned", 1, "supported")
    assert later.p > 0.5 > 0.05 > later.details["decided"]["p"] == later.p_history
    repo.commit()
    assert "At the look that decided" in next(c.detail for c in repo.study.verify().checks if c.check == "results")
    assert kinds(repo.run(visits(420, 5, -2))) >= {"data_changed"}


def test_a_verdict_does_not_stand_on_rows_that_changed(repo):
    repo.lock(MONITORED)
    repo.run(visits(120, 5))
    results = repo.run(visits(200))
    assert (kinds(results), results.comparisons[0].verdict) == ({"data_changed"}, "continue")


def test_a_deciding_look_that_was_forged_fails(repo):
    repo.lock(MONITORED)
    repo.run(visits(120))
    [file] = repo.records("run")
    record = json.loads(file.read_text())
    record["analysis"]["comparisons"][0] |= {"p": 0.001, "p_adjusted": 0.001, "verdict": "supported"}
    record["hash"] = content_hash(record)
    repo.git("reset", "--hard", "HEAD~1")
    for ref in repo.git("for-each-ref", "--format=%(refname)", "refs/planlock").split():
        repo.git("update-ref", "-d", ref)
    file.with_name(f"{file.name[:9]}{record['hash'][:12]}.json").write_text(json.dumps(record))
    assert repo.run(visits(200)).comparisons[0].verdict == "supported"
    assert statuses(repo.study.verify())["results"] == "failed"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [("welch_t", "mann_whitney", "normal or t"), ("n: 400, ", "", "need n"), ("anytime", "daily", "or write anytime")],
)
def test_what_cannot_be_monitored_is_refused(repo, old, new, words):
    with pytest.raises(PlanError, match=words):
        repo.lock(MONITORED.replace(old, new))


def test_a_rehearsal_peeks_with_the_planned_allowance(repo):
    repo.write("study.yaml", MONITORED.replace("direction: greater", "direction: either"))
    [family] = repo.study.rehearse(150, null=True, peek_every=50, out=repo.root / "mock").families
    assert family.any_peeking < 0.05


BASELINE = PLAN.replace("data/runs.csv", "data/{schedule}.csv\n  existing: {paths: [data/cold.csv], reason: Old}")


def deliver(repo, schedule):
    header, *rows = runs().splitlines()
    return repo.write(f"data/{schedule}.csv", "\n".join([header, *(row for row in rows if schedule in row)]))


def test_only_the_named_files_may_be_older(repo):
    os.utime(deliver(repo, "cold"), (1e9, 1e9))
    repo.commit()
    repo.lock(BASELINE)
    repo.edit("study.yaml", "changes", "alters")
    assert repo.study.amend("A better word").timing == "before_data"
    deliver(repo, "warm")
    repo.commit()
    assert repo.run().status == "as_planned"
    assert repo.clone().study.verify().passed


def test_naming_a_file_afterwards_is_an_amendment_after_the_data(repo):
    repo.lock(BASELINE)
    deliver(repo, "warm")
    repo.edit("study.yaml", "data/cold.csv", "data/*")
    assert repo.study.amend("All existed").timing == "after_data"


def test_another_file_stops_the_lock(repo):
    deliver(repo, "warm")
    with pytest.raises(UsageError, match=r"data/warm\.csv"):
        repo.lock(BASELINE)
