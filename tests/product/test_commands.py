"""The command line as a newcomer meets it."""

import subprocess
import sys

import pytest

import planlock
from planlock.methods.choosing import CHOICES
from support import DIRECTED, PLAN, P, Repo, runs


def test_status_leads_through_the_whole_cycle(repo):
    assert repo.json("status")["next"] == "planlock init"
    repo.write("study.yaml", DIRECTED)
    assert repo.json("status")["next"] == "planlock lock study.yaml"
    assert repo.json("lock")["hash"] == repo.json("check")["hash"]
    assert "data/runs.csv" in repo.json("status")["next"]
    repo.write("data/runs.csv", runs())
    assert repo.json("status")["next"] == "planlock run study.yaml"
    assert repo.json("run", "--gate")["comparisons"][0]["p"] == pytest.approx(P)
    assert repo.json("status")["next"] == "planlock report study.yaml"
    repo.cli("report", "--format", "md,csv")
    assert "verify" in repo.json("status")["next"]
    repo.cli("verify", status=5)  # the data are not committed
    repo.commit()
    assert "Verified" in repo.cli("verify").stdout


def test_the_summary_leads_with_verdicts_and_deviations_within_80_columns(repo):
    repo.lock(PLAN.replace("warm", "[red]a rather long name of a schedule[/]\x20that goes on".join("''"), 1))
    repo.write(
        "data/runs.csv", runs(range(1, 8)).replace("warm", "[red]a rather long name of a schedule[/] that goes on")
    )
    shown = repo.cli("run", status=3).stdout
    assert shown.index("H1: differs") < shown.index("Deviation seeds_missing") < shown.index("estimate")
    assert "[red]" in shown and "planlock explain seeds_missing-" in shown
    assert max(map(len, shown.splitlines())) <= 80


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run"], "not locked"),
        (["run", "absent.yaml"], "cannot be read"),
        (["check", "notes.txt"], "is not a plan"),
        (["report", "--format", "pdf"], "no format 'pdf'"),
        (["init", "study.yaml"], "exists already"),
        (["init", "--example", "digit"], "Did you mean 'digits'"),
        (["power"], "Add expect"),
        (["power", "--test", "welch_t", "--effect", "0", "--power", "0.8"], "No sample"),
        (["power", "--test", "welch_t", "--effect", "0.5", "--power", "80"], "Write 80% as 0.8"),
        (["power", "--test", "mcnemar", "--proportions", "0.87,0.85"], "discordant"),
        (["rehearse", "--save-data", "data/runs.csv"], "where the real data go"),
    ],
)
def test_a_refusal_names_its_cause_and_writes_nothing(repo, arguments, words):
    repo.write("study.yaml", PLAN)
    assert words in repo.json(*arguments, status=2)["error"]
    assert repo.git("status", "--porcelain") == "?? study.yaml"


def test_a_missing_repository_git_or_extra_says_what_to_do(repo, tmp_path, monkeypatch):
    Repo(tmp_path).write("study.yaml", PLAN)
    assert "git init" in Repo(tmp_path).cli("lock", "study.yaml", status=2).stderr
    repo.write("study.yaml", PLAN)
    repo.write("pilot.xlsx", "")
    monkeypatch.setitem(sys.modules, "python_calamine", None)
    assert "pip install python-calamine" in repo.cli("check", "--data", "pilot.xlsx", status=2).stderr
    monkeypatch.setenv("PATH", "")
    assert "Install git" in repo.cli("lock", "study.yaml", status=2).stderr


@pytest.mark.parametrize(("answers", "test"), CHOICES.items())
def test_every_starter_is_a_valid_plan(tmp_path, answers, test):
    measure, groups, paired = answers
    folder = Repo(tmp_path)
    assert (
        folder.json("init", "--measure", measure, "--groups", groups, "--paired" if paired else "--independent")["test"]
        == test
    )
    assert folder.json("check", "plan.yaml")["planned"] == 1


def test_a_plan_drafted_from_a_pilot_reads_it_and_shows_no_outcome(repo):
    repo.write("pilot.csv", runs().replace("seed,schedule,score,minutes", "Seed,Schedule,Minutes,Final score"))
    assert repo.json("init", "--like", "pilot.csv")["test"] == "paired_t"
    assert repo.json("check", "--data", "pilot.csv")["data"] == {
        "files": 1,
        "rows": 16,
        "undeclared": [],
        "suspect": {},
    }


def test_an_error_in_a_users_function_has_its_file_and_line(repo):
    repo.write("metric.py", "def gap(score):\n    print('chatter')\n    return score.no_such_thing\n")
    repo.lock(PLAN.replace("paired_t", "{name: paired_bootstrap, statistic: 'metric.py:gap'}"))
    repo.write("data/runs.csv", runs())
    assert "metric.py, line 3: AttributeError" in repo.json("run", status=2)["error"]
    assert repo.records("run") == []


def test_help_loads_none_of_the_heavy_libraries():
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "planlock", "--help"], capture_output=True, text=True
    )
    assert "Commands:" in done.stdout
    assert not {line.split()[-1] for line in done.stderr.splitlines()} & {"numpy", "polars", "scipy", "git"}


@pytest.mark.parametrize("command", ["run", "status", "verify"])
def test_a_mistyped_path_is_no_deviation(repo, command):
    repo.publish()
    assert "cannot be read" in repo.json(command, "study.yml", status=2)["error"]
    assert len(repo.records("run")) == 1


def test_in_a_notebook_every_answer_shows_as_a_table_or_as_text(repo):
    repo.write("study.yaml", PLAN + "    expect: {effect: 1}\n")
    study = repo.study
    before = [study.check(), study.power(plot=repo.root / "power.png"), study.rehearse(5), study.lock(), study.export()]
    results = repo.run(runs(range(1, 8)))
    explained = study.explain(results.deviations[0].id, "It <b>crashed</b>")
    after = [results, explained, study.declare(2, "<b>Two</b>"), study.report(), study.status(), study.audit()]
    others = [study.verify(), planlock.power("welch_t", effect=0.5, power=0.8), planlock.init(repo.root / "new.yaml")]
    for answer in *before, *after, *others:
        shown = answer._repr_html_() if hasattr(answer, "_repr_html_") else answer._repr_markdown_()
        assert len(shown) > 30 and f"{type(answer).__name__}(" not in shown and "<b>Two" not in shown
