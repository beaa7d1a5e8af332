"""The tables and values that a paper takes alone, in each style and layout. The data are made up."""

import json
import re

import pytest
import yaml

from support import PLAN, Repo, compiled, runs

BENCHMARKS = """\
planlock: 1
title: Three systems on two tasks
data:
  path: data/runs.csv
  columns:
    system: [ours, tuned, plain]
    task: [parse, tag]
    seed: id
    error: {type: number, label: error rate, better: lower}
  unit: seed
sample: {seeds: 1..3}
primary_outcome: error
hypotheses:
  H1: {claim: Ours errs less., test: welch_t, by: system, compare: {each_vs: ours}, for_each: task, require: any}
"""
ERRORS = {"ours": (10.0, 31.0), "tuned": (20.0, 30.5), "plain": (25.0, 44.0)}
TRIAL = """\
planlock: 1
title: A made-up trial
data:
  path: data/runs.csv
  columns: {who: id, arm: [drug, placebo], age: number, smokes: binary, doses: number, pain: number}
  unit: who
  unit_label: patients
  describe: {by: arm, columns: [age, smokes]}
  missing: drop
  prepare: [{exclude: doses = 0, reason: never treated}]
sample: {collected: 12}
primary_outcome: pain
hypotheses:
  H1: {claim: Pain differs., test: welch_t, by: arm}
"""


def cells(repo, name):
    rows = re.findall(r"(?m)^\| (.*) \|$", repo.read(f"reports/study/tables/{name}.md"))
    return {first: rest for first, *rest in (row.split(" | ") for row in rows)}


@pytest.fixture(scope="module")
def benchmarks(tmp_path_factory):
    repo = Repo.create(tmp_path_factory.mktemp("tables") / "study")
    repo.lock(BENCHMARKS)
    rows = (
        f"{system},{task},{seed},{mean + seed - 2}\n"
        for system, means in ERRORS.items()
        for task, mean in zip(("parse", "tag"), means, strict=True)
        for seed in (1, 2, 3)
    )
    repo.run("system,task,seed,error\n" + "".join(rows))
    repo.study.report(style="ml", columns=2)
    return repo


def test_the_main_table_has_the_best_in_bold_and_marks_what_is_supported(benchmarks):
    table = cells(benchmarks, "H1")
    assert table["ours"] == ["**10.0** ± 1.0", "31.0 ± 1.0", "**20.5**"]
    assert table["tuned"] == ["20.0 ± 1.0<sup>†</sup>", "**30.5** ± 1.0", "25.3"]
    assert "standard deviation over 3 seeds" in benchmarks.read("reports/study/tables/H1.md")


def test_a_paper_in_two_columns_takes_the_main_table_alone(benchmarks):
    head = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\def\planlockdir{reports/study}"
    for part in "results", "tables/H1":
        benchmarks.write("paper.tex", rf"{head}\begin{{document}}Ours.\input{{reports/study/{part}}}\end{{document}}")
        assert "44.0" in compiled(benchmarks.root, "paper")
        for name in "paper.tex", "paper.pdf":
            found = benchmarks.study.verify(paper=[benchmarks.root / name]).paper
            assert {result.status for result in found} == {"matches"}


def test_a_drifted_cell_of_the_main_table_differs(benchmarks):
    paper = benchmarks.write("paper.md", benchmarks.read("reports/study/tables/H1.md").replace("44.0", "48.0"))
    [drifted] = [result for result in benchmarks.study.verify(paper=[paper]).paper if result.status != "matches"]
    assert (drifted.status, drifted.hypothesis, "48.0" in drifted.text) == ("differs", "H1", True)


def test_a_row_that_is_wholly_wrong_differs_too(benchmarks):
    text = benchmarks.read("reports/study/tables/H1.md").replace("25.0", "27.0").replace("44.0", "48.0")
    found = benchmarks.study.verify(paper=[benchmarks.write("paper.md", text)]).paper
    assert [result.status for result in found] == ["matches", "matches", "differs"]


@pytest.mark.parametrize(
    ("last_row", "status"),
    [
        ("44.0 | 25.0 | 34.5 | 7.1", "matches"),
        ("44.0 | 29.0 | 34.5 | 7.1", "differs"),
        ("44.0 | 44.0 | 34.5 | 7.1", "differs"),
        ("44.0 | 25.0 | 39.5 | 7.1", "differs"),
        ("44.0 | 25.0 | 34.5 | n/a", "matches"),
    ],
)
def test_a_table_typed_by_hand_is_held_to_the_record(benchmarks, last_row, status):
    rows = "ours | 31.0 | 10.0 | 20.5 | 1.3", "tuned | 30.5 | 20.0 | 25.3 | 2.6", f"plain | {last_row}"
    text = "| | tag | parse | mean | size |\n|---|---|---|---|---|\n" + "".join(f"| {row} |\n" for row in rows)
    found = benchmarks.study.verify(paper=[benchmarks.write("paper.md", text)]).paper
    assert [result.status for result in found] == ["matches", "matches", status]


def test_a_variant_under_a_systems_name_is_the_authors_own(benchmarks):
    ablation = "| ours | 10.0 ± 1.0 | 31.0 ± 1.0 |\n| ours, no gate | 10.0 ± 1.0 | 35.2 ± 1.1 |\n"
    paper = benchmarks.write("paper.md", f"{benchmarks.read('reports/study/tables/H1.md')}\n\n{ablation}")
    assert {result.status for result in benchmarks.study.verify(paper=[paper]).paper} == {"matches"}


def test_a_significant_loss_has_a_mark_of_its_own(repo):
    repo.lock(BENCHMARKS.replace("require: any", "direction: less"))
    rows = (
        f"{name},{task},{seed},{ERRORS[name][0] + seed}\n"
        for name in ERRORS
        for task in ("parse", "tag")
        for seed in (1, 2, 3)
    )
    repo.run("system,task,seed,error\n" + "".join(rows))
    repo.study.report("md")
    assert cells(repo, "H1")["plain"][0] == "27.0 ± 1.0<sup>‡</sup>"
    assert "opposite to that predicted" in repo.read("reports/study/tables/H1.md")


def test_a_trial_has_its_baseline_and_its_flow_by_arm(repo):
    repo.lock(TRIAL)
    rows = [f"{who},{'drug' if who < 7 else 'placebo'},{40 + who},{who % 2},{who},{who % 5}" for who in range(12)]
    rows[-1] = "11,placebo,,1,11,"
    repo.run("\n".join(["who,arm,age,smokes,doses,pain", *rows]))
    repo.study.report("md")
    baseline, flow = repo.read("reports/study/tables/baseline.md"), list(cells(repo, "flow").values())
    assert "43.5 (1.9)" in baseline and "3 (50.0" in baseline  # R: mean(41:46), sd(41:46); sum(1:6 %% 2)
    assert [row[:2] for row in (flow[1], flow[-1])] == [["7", "5"], ["6", "4"]]
    assert "12 patients (drug: 7, placebo: 5)" in repo.read("reports/study/results.md")


@pytest.mark.parametrize(
    ("style", "words"),
    [("apa", "95% CI [0.06, 2.39]"), ("ml", "*p* = 0.042"), ("clinical", "(95% CI, 0.06 to 2.39; *P* = 0.042)")],
)
def test_a_style_is_remembered_and_verifies(repo, style, words):
    repo.publish()
    repo.study.report("md", style=style)
    repo.study.report("md")
    assert words in repo.read("reports/study/results.md") and repo.study.verify().passed


def test_each_form_of_the_values_has_the_same_keys(repo):
    repo.lock(PLAN)
    repo.run(runs())
    repo.study.report()
    values = json.loads(repo.read("reports/study/values.json"))
    assert set(re.findall(r"csname planlock:(study\S+?)\\endcsname", repo.read("reports/study/numbers.tex"))) == {
        *values
    }
    assert (values["study.H1.p"], values["study.H1.group.warm.mean"]) == (0.042, 62.11)  # R: mean(WARM[1:8])
    assert yaml.safe_load(repo.read("reports/study/_variables.yml"))["study"]["H1"]["p"]["value"] == ".042"


def test_hypotheses_come_in_the_order_of_the_lock(repo):
    repo.lock(
        PLAN.replace("H1:", "score:") + "  minutes: {claim: Time., test: paired_t, by: schedule, outcome: minutes}"
    )
    repo.run(runs())
    repo.study.report("md")
    assert re.findall(r"\*\*(\w+): ", repo.read("reports/study/results.md")) == ["score", "minutes"]
