"""What planlock writes for the user: it loses none of theirs, and leaves out nothing of the plan."""

import os
import re
import subprocess
import sys

import pytest
import yaml

from planlock.plan.load import validate
from planlock.plan.source import Source
from planlock.report.formats.documents import markdown
from planlock.report.wording.preregistration import TEMPLATES, preregistration
from planlock.study import report_files
from support import PLAN, runs

WRITERS = [
    (["export", "--out", "mine.md"], "mine.md"),
    (["rehearse", "--out", "draft", "--format", "csv"], "draft/comparisons.csv"),
    (["rehearse", "--out", "draft", "--repeat", "5", "--null"], "draft/p-under-the-null.png"),
    (["power", "--test", "welch_t", "--effect", "1", "--plot", "--out", "mine.png"], "mine.png"),
]


@pytest.mark.parametrize(("command", "file"), WRITERS, ids=lambda value: value if isinstance(value, str) else "")
def test_a_users_file_is_replaced_only_by_force_and_planlocks_own_freely(repo, command, file):
    repo.write("study.yaml", PLAN)
    repo.write(file, "Mine.")
    assert "--force" in repo.cli(*command, status=2).stderr
    assert repo.read(file) == "Mine."
    repo.cli(*command, "--force")
    repo.edit("study.yaml", "1..8", "1..9")
    repo.cli(*command)


def test_a_rehearsal_does_not_replace_a_real_report(repo):
    repo.publish()
    repo.study.report("csv")
    assert "real report" in repo.cli("rehearse", "--out", "reports/study", status=2).stderr


def test_a_report_that_was_cut_short_is_not_taken_for_edited(repo, monkeypatch):
    def full_at_a_figure(path, content):
        if path.suffix == ".png":
            raise OSError(28, "No space left on device")
        write_whole(path, content)

    repo.publish()
    write_whole = report_files.write_whole
    with monkeypatch.context() as patch:
        patch.setattr(report_files, "write_whole", full_at_a_figure)
        repo.cli("report", status=2)
    repo.study.declare(2, "More.")
    repo.cli("report")


EVERYTHING = """
planlock: 1
title: T
registration: {Blinding: None, Funder: F}
data:
  path: d.xlsx
  sheet: s
  columns:
    who: id
    at: {type: datetime, format: '%d', from: When}
    arm: {levels: [a, b], codes: {x: a}, label: L}
    q1: {type: number, range: [1, 5.1234567], missing: [m], units: U}
  unit: who
  collected_at: at
  prepare:
    - {exclude: q1 > 4, reason: R}
    - scale: {name: y, items: [q1], label: Y, units: V}
sample: {n: [10, 20], rationale: W}
primary_outcome: y
confidence: 0.9
resampling: {seed: 4, draws: 99}
families: {f: {alpha: 0.01}}
hypotheses:
  H1:
    claim: C
    rationale: Z
    test: {name: bootstrap, expand: false}
    by: arm
    where: q1 > 1
    null_value: 2
    expect: {effect: 0.5, sd: 3}
collect: {command: [run, a b], code: [job.sh]}
"""
OTHERWISE = [
    *[(old, old + "2") for old in ("sheet: s", "When", "label: L", "[m", "units: U", "> 4", "reason: R", "label: Y")],
    *[
        (old, old + "1")
        for old in ("units: V", "> 1", "5.1234567", "20", "seed: 4", "draws: 99", "0.01", "null_value: 2", "sd: 3")
    ],
    *[("d.xlsx", "e.xlsx"), ("%d", "%m"), ("{x:", "{z:"), ("false", "true"), ("a b", "a, b"), ("job.sh", "go.sh")],
    *[("  collected_at: at\n", ""), ("{alpha", "{intervals: simultaneous, alpha"), ("Funder: F", "Funder: G")],
]


@pytest.mark.parametrize("template", TEMPLATES)
def test_every_change_to_a_plan_shows_in_its_export(template):
    def exported(text):
        plan = validate(Source("plan", yaml.load(text, yaml.BaseLoader)))
        return markdown(preregistration(plan, None, template)[0]).replace(plan.hash(), "")

    assert [old for old, new in OTHERWISE if exported(EVERYTHING.replace(old, new, 1)) == exported(EVERYTHING)] == []


def test_an_export_lists_every_pair(repo):
    repo.write("study.yaml", PLAN.replace("[warm, cold]", "g1..g9") + "    compare: all_pairs\n")
    assert len(re.findall(r"\[g\d, g\d\]", repo.study.export().text)) == 36


def command(repo, *arguments, stdout=subprocess.PIPE, **variables):
    line = [sys.executable, "-m", "planlock", *arguments]
    return subprocess.run(line, cwd=repo.root, env=os.environ | variables, stdout=stdout, stderr=subprocess.PIPE)


def test_a_narrow_encoding_keeps_signs_and_documents_whole(repo):
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    repo.write("study.yaml", PLAN.replace("Warm-up", "Échauffement"))
    assert command(repo, "lock", **ascii_locale).returncode == 0
    repo.write("data/runs.csv", runs(lift=-5))
    assert b"-3.78 [" in command(repo, "run", PYTHONIOENCODING="cp1252").stdout
    assert "Échauffement" in command(repo, "export", **ascii_locale).stdout.decode()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")  # noqa: PTH110
@pytest.mark.parametrize("arguments", [["check"], ["check", "--json"], ["schema"]])
def test_a_full_disk_on_standard_output_is_a_refusal(repo, arguments):
    repo.write("study.yaml", PLAN)
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = command(repo, *arguments, stdout=full)
    assert (done.returncode, b"Traceback" in done.stderr) == (2, False)


def test_the_terminal_keeps_a_level_with_a_comma_whole(repo):
    levels = ["yes, warm", "yes, cold", "no"]
    repo.lock(PLAN.replace("[warm, cold]", str(levels)) + "    compare: {each_vs: 'no'}\n")
    rows = (
        f'{seed},"{level}",{seed * len(level) * ord(level[-1]) % 7},1\n' for seed in range(1, 9) for level in levels
    )
    repo.write("data/runs.csv", "seed,schedule,score,minutes\n" + "".join(rows))
    assert "yes, warm vs no" in repo.cli("run").stdout


@pytest.mark.parametrize(("unit", "warns"), [("[seed, item]", False), ("[seed, task]", False), ("seed", True)])
def test_the_smallest_p_is_that_of_the_hypothesis_own_unit(repo, unit, warns):
    plan = PLAN.replace("minutes: number", "item: id\n    task: [x, y, z]").replace("1..8", "1..3")
    repo.write("study.yaml", plan.replace("paired_t", "paired_permutation") + f"    unit: {unit}\n    cluster: seed\n")
    assert any("smallest p" in warning for warning in repo.study.check().warnings) == warns
