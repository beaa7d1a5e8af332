"""The sequential probability ratio test."""

import numpy as np
import pytest

from planlock.methods.sprt import Sprt
from planlock.stats.question import Question
from planlock.stats.sample import Group, Sample
from stats.conftest import reference

R = reference("sprt")
Y = R["Y"]


@pytest.fixture
def sprt(run):
    def sprt(y, p1, alternative="greater", at=None):
        test, more = {"name": "sprt", "p1": p1, "order_by": "at"}, {"at": at or range(len(y))}
        return run(test, y, kind="binary", more=more, alternative=alternative)

    return sprt


def test_it_rejects_at_the_first_crossing(sprt, holds):
    found = sprt(Y, 0.8)
    holds(found, "stopped_at statistic p estimate", R["rejects"])
    assert (found.details["decision"], found.verdict) == ("reject", "supported")


def test_it_accepts_at_the_lower_boundary(sprt, holds):
    found = sprt(Y, 0.3, "less")
    holds(found, "stopped_at p", R["accepts"])
    assert (found.details["decision"], found.verdict) == ("accept", "not_supported")


def test_undecided_is_not_supported(sprt, holds):
    found = sprt(Y[:3], 0.8)
    holds(found, "p", R["undecided"])
    assert (found.details["decision"], found.verdict) == ("continue", "not_supported")


def test_outcomes_that_arrive_together_are_judged_together(sprt):
    assert sprt(Y, 0.8, at=[0] * len(Y)).details["decision"] == "continue"


@pytest.mark.parametrize(("chance", "error", "least", "most"), [(0.5, "reject", 0.03, 0.05), (0.7, "accept", 0.1, 0.2)])
def test_it_keeps_its_error_rates(chance, error, least, most):
    test, question = Sprt(p1=0.7, order_by="at"), Question("greater", null=0.5, intervals=False)
    studies = (np.random.default_rng(0).random((5000, 300)) < chance).astype(float)
    found = [test.compute(Sample([Group(y, {"at": np.arange(300.0)})]), question) for y in studies]
    assert least < np.mean([one.details["decision"] == error for one in found]) < most
