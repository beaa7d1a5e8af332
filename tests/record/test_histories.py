"""Random histories of planlock and git commands. HISTORIES=500 in the environment explores more of them."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from planlock import UsageError
from support import PLAN, Repo, kinds, runs

BRANCHES = st.sampled_from(["main", "left", "right"])


class Histories(RuleBasedStateMachine):
    """An honest user, who edits no record and runs and reports again before asking for a verdict."""

    def __init__(self):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp())
        self.repo = Repo.create(self.folder / "study")
        self.repo.lock()
        self.repo.write("data/runs.csv", runs())
        self.repo.commit("Add the data")
        self.base = self.repo.git("rev-parse", "HEAD")
        for branch in "left", "right":
            self.repo.git("branch", branch)
        self.shown, self.declared, self.lifts, self.lift_of = set(), 0, set(), {runs(lift=n): n for n in range(3)}

    def teardown(self):
        shutil.rmtree(self.folder)

    def attempt(self, *command):
        """A command that stops at a conflict is given up, as a user might."""
        if subprocess.run(["git", *command], cwd=self.repo.root, capture_output=True, check=False).returncode:
            subprocess.run(["git", "rebase", "--abort"], cwd=self.repo.root, capture_output=True, check=False)
            self.repo.git("reset", "--hard")

    def saw(self, results):
        """The estimate and p tell comparisons apart, without the help of planlock's own keys."""
        self.shown |= {(one.outcome, one.test, one.estimate.value, one.p) for one in results.comparisons}
        self.lifts.add(self.lift_of[self.repo.read("data/runs.csv")])
        assert results.counts.total == len(self.shown) + self.declared

    @rule()
    def run(self):
        try:
            results = self.repo.run()
        except UsageError as refusal:
            assert "planlock amend" in str(refusal)
            self.repo.study.amend("Settled.")
            results = self.repo.run()
        self.saw(results)
        assert kinds(results) - {"amended"} == ({"data_changed"} if len(self.lifts) > 1 else set())

    @rule(alternative=st.sampled_from(["two_sided", "greater", "less"]), outcome=st.sampled_from(["score", "minutes"]))
    def explore(self, alternative, outcome):
        self.saw(self.repo.study.explore(test="paired_t", by="schedule", outcome=outcome, alternative=alternative))

    @rule()
    def declare(self):
        self.repo.study.declare(2, "A notebook.")
        self.declared += 2

    @rule(alternative=st.sampled_from(["two_sided", "greater", "less"]))
    def amend(self, alternative):
        self.repo.write("study.yaml", f"{PLAN}    alternative: {alternative}\n")
        try:
            self.repo.study.amend("Second thoughts.")
        except UsageError as refusal:
            assert "is the same as" in str(refusal)
            self.repo.git("checkout", "study.yaml")

    @rule(lift=st.integers(0, 2))
    def correct_the_data(self, lift):
        self.repo.write("data/runs.csv", runs(lift=lift))
        self.repo.commit("Correct the data")

    @rule(branch=BRANCHES)
    def switch(self, branch):
        self.attempt("switch", branch)

    @rule(branch=BRANCHES, squash=st.booleans())
    def merge(self, branch, squash):
        self.attempt("merge", "--squash" if squash else "--no-edit", branch)
        if squash:
            self.repo.commit("Squash")

    @rule(branch=BRANCHES)
    def rebase(self, branch):
        self.attempt("rebase", branch)

    @rule(back=st.integers(1, 4))
    def reset(self, back):
        commits = [*self.repo.git("rev-list", "--first-parent", f"{self.base}..").split(), self.base]
        self.repo.git("reset", "--hard", commits[min(back, len(commits) - 1)])
        self.repo.git("clean", "-dfx")

    @rule()
    def submit(self):
        self.run()
        self.repo.study.report("json", force=True)
        self.repo.commit("Report")
        for copy in self.repo, self.repo.clone("--single-branch"):
            assert not [one for one in copy.study.verify().checks if one.status == "failed"]
            assert copy.study.audit().total == len(self.shown) + self.declared

    @invariant()
    def the_total_is_all_that_was_ever_shown(self):
        """That only grows, so the total never falls."""
        assert self.repo.study.status().plans[0].counts.total == len(self.shown) + self.declared

    @invariant()
    def the_records_are_whole(self):
        assert self.repo.study.verify().checks[0].status == "passed"


TestHistories = Histories.TestCase
TestHistories.settings = settings(
    max_examples=int(os.environ.get("HISTORIES", "12")),
    stateful_step_count=20,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
