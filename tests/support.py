"""What the tests share: a throw-away repository, a small study, and an analysis without files."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl
import pytest
from typer.testing import CliRunner

from planlock import Study
from planlock.analysis.judge import judge
from planlock.analysis.results import summarise
from planlock.analysis.stages import Context
from planlock.analysis.table import prepare
from planlock.cli.commands import application
from planlock.core.results import Counts, Version
from planlock.data.dataset import Dataset
from planlock.data.load import Purpose, request_for, typed
from planlock.data.readers.binary import from_frame
from planlock.data.twins import Parsed
from planlock.history.results import Dossier, of_analysis
from planlock.plan.load import validate
from planlock.plan.source import Source
from planlock.report import topics
from planlock.report.text import join, plain
from planlock.report.wording import verdicts
from planlock.report.wording.comparisons import describe

ROOT = Path(__file__).parents[1]
posix = pytest.mark.skipif(os.name != "posix", reason="it sends signals")

PLAN = """\
planlock: 1
title: Warm-up against none
data:
  path: data/runs.csv
  columns:
    seed: id
    schedule: [warm, cold]
    score: number
    minutes: number
  unit: seed
sample:
  seeds: 1..8
primary_outcome: score
hypotheses:
  H1:
    claim: A warm-up changes the score.
    test: paired_t
    by: schedule
"""
DIRECTED = PLAN + "    direction: greater\n"
# Made up. R: t.test(WARM[1:8], COLD[1:8], paired = TRUE)$p.value
WARM = [61.5, 58.2, 64.9, 60.3, 66.1, 59.8, 63.4, 62.7, 80.0]
COLD = [59.9, 58.9, 62.1, 59.6, 63.2, 59.5, 61.0, 62.9, 50.0]
P = 0.0422755472492


def runs(seeds=range(1, 9), lift=0.0):
    """The data of PLAN, as CSV."""
    rows = ["seed,schedule,score,minutes"]
    for seed in seeds:
        rows.append(f"{seed},warm,{WARM[seed - 1] + lift:.1f},{30 + seed * 7 % 11}.25")
        rows.append(f"{seed},cold,{COLD[seed - 1]:.1f},{30 + seed * 5 % 13}.5")
    return "\n".join(rows) + "\n"


def kinds(results):
    return {deviation.kind for deviation in results.deviations}


def statuses(verification):
    return {check.check: check.status for check in verification.checks}


@dataclass
class Repo:
    root: Path
    warnings: list[str] = field(default_factory=list)

    @classmethod
    def create(cls, root):
        root.mkdir(parents=True)
        made = cls(root)
        made.git("init", "--quiet", "--initial-branch", "main")
        made.write("notes.txt", "Notes.\n")
        made.commit("Begin")
        return made

    @property
    def study(self):
        return self.study_at("study.yaml")

    def study_at(self, name):
        return Study(self.root / name, warn=self.warnings.append)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def git(self, *arguments):
        done = subprocess.run(["git", *arguments], cwd=self.root, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def commit(self, message="Work"):
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message", message)

    def clone(self, *options):
        target = Path(tempfile.mkdtemp(dir=self.root.parent))
        self.git("clone", "--quiet", *options, self.root.as_uri(), str(target))
        return Repo(target)

    def records(self, kind=""):
        return sorted((self.root / ".planlock").glob(f"*/*{kind}-*.json"))

    def lock(self, plan=PLAN):
        self.write("study.yaml", plan)
        return self.study.lock()

    def run(self, data=None):
        if data is not None:
            self.write("data/runs.csv", data)
        return self.study.run()

    def publish(self):
        """The honest path, up to a committed run."""
        self.lock()
        self.write("data/runs.csv", runs())
        self.commit("Add the data")
        return self.run()

    def cli(self, *arguments, status=0):
        """Runs the command line in this process."""
        with contextlib.chdir(self.root):
            result = CliRunner().invoke(application(), list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def json(self, *arguments, status=0):
        return json.loads(self.cli(*arguments, "--json", status=status).stdout)


def plan_of(columns, hypothesis, *, data=None, **top):
    """A checked plan with one hypothesis, H1, on the outcome y."""
    content = {
        "planlock": 1,
        "title": "A test",
        "data": {"path": "data.csv", "columns": columns, **(data or {})},
        "sample": {"n": [1, 10**9]},
        "primary_outcome": "y",
        "hypotheses": {"H1": {"claim": "A claim.", **hypothesis}},
    }
    return validate(Source("plan.yaml", content | top))


def analyse(plan, frame, seeds=()):
    """The analysis of a data frame, or of a mapping of columns."""
    raw = from_frame(pl.DataFrame(frame, strict=False), request_for(plan.data, "frame", Purpose()))
    main = typed(plan.data, [Parsed("frame", {}, raw)], Purpose.of(plan))
    table = prepare(plan, Dataset(main), seeds)
    return summarise(plan, table, judge(plan, table, Context()), seeds, {})


def prose(plan, analysis):
    """The sentences of the first comparison, as plain text."""
    version = Version(name="study", hash="", version=1, locked_at="")
    results = of_analysis(plan, version, analysis, Counts(), lambda comparison: None)
    topic = topics.planned(Dossier(plan, results))[0]
    return plain(join([describe(topic, topic.comparisons[0]), verdicts.of_hypothesis(topic)]))


def assert_current(path, text):
    """For generated files. `make docs` rewrites them."""
    if os.environ.get("PLANLOCK_REWRITE"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    assert path.read_text(encoding="utf-8") == text, f"{path.name} is out of date: run `make docs`"


def tool(name):
    """The path of a program that some tests need."""
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def compiled(folder, file="standalone"):
    """The text of a LaTeX file's PDF. Nothing may run into the margin or off the page."""
    command = [tool("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", f"{file}.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-1500:]
    assert not re.findall(r"Overfull \\.box \((?:[2-9]|\d\d+)\..*|Float too large.*", done.stdout)
    text = subprocess.run([tool("pdftotext"), f"{file}.pdf", "-"], cwd=folder, capture_output=True, text=True).stdout
    return " ".join(text.split())
