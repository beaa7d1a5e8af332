"""Names of files mean the same to every command, and on every system."""

import sys
import unicodedata

import pytest

from planlock import PlanError, UsageError
from support import PLAN, runs

STANDING = PLAN.replace("data/runs.csv", "data/{model}.csv\n  repeat_for: model") + (
    f"collect: {{command: ['{sys.executable}', make.py, '{{model}}', '{{path}}']}}\n"
)
MAKE = f"import sys; assert sys.argv[1] != 'bad'; open(sys.argv[2], 'w').write({runs()!r})"


@pytest.mark.parametrize(("existing", "locks"), [("data/*.csv", False), ("data/**/*.csv", True), ("data/new", True)])
def test_a_star_of_existing_paths_stays_in_its_folder(repo, existing, locks):
    repo.write("data/new/runs.csv", runs())
    plan = PLAN.replace("data/runs.csv", f"data/**/*.csv\n  existing: {{paths: ['{existing}'], reason: Old}}")
    repo.write("study.yaml", plan)
    repo.cli("lock", status=0 if locks else 2)


def test_a_name_is_the_same_composed_or_not(repo):
    repo.lock(PLAN.replace("runs.csv", "{site}.csv").replace("    seed: id", "    seed: id\n    site: id"))
    decomposed = repo.write(unicodedata.normalize("NFD", "data/Zürich.csv"), runs())
    repo.run()
    decomposed.rename(decomposed.with_name(unicodedata.normalize("NFC", decomposed.name)))
    assert not repo.run().deviations


def test_status_is_not_held_up_by_the_failed_job_of_another_value(repo):
    repo.write("make.py", MAKE)
    repo.lock(STANDING)
    assert repo.study.collect(value="bad").failed
    repo.study.collect(value="good")
    repo.study.run(value="good")
    repo.edit("study.yaml", "changes the score", "moves the score")
    repo.study.amend("A better word")
    assert repo.study.status().next.startswith("planlock run")


def test_collect_refuses_a_value_that_windows_cannot_hold(repo):
    repo.lock(STANDING)
    with pytest.raises(UsageError, match="Windows could not hold"):
        repo.study.collect(value="aux")


def test_each_table_has_a_file_of_its_own_that_windows_can_hold(repo):
    several = "{claim: It differs., test: paired_t, by: schedule, outcome: [score, minutes]}"
    model = "{claim: It differs., test: {name: mixed_model, predictors: schedule, groups: seed}}"
    repo.lock(PLAN + f"  H2 model: {several}\n  H2: {model}\n  aux: {several}\n")
    repo.run(runs())
    tables = {path.stem for path in repo.study.report().files if path.parent.name == "tables"}
    assert {"H2-model", "H2-3-model", "aux-4"} <= tables


def test_a_backslash_in_a_command_is_not_lost(repo):
    script = "{name: script, command: 'Rscript code\\fit.R', code: [code/fit.R], terms: [b]}"
    repo.write("study.yaml", PLAN.replace("paired_t\n    by: schedule", script))
    with pytest.raises(PlanError, match="backslash"):
        repo.study.check()
