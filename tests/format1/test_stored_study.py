"""Studies that release 0.1.0 stored, on made-up data. Add to the bundle with that release only; never make it anew.

study.yaml has every kind of record, and catalogue.yaml every test and step. Later releases compute corrected.yaml
otherwise, and read the data of zoned.yaml otherwise.
"""

import json
from pathlib import Path

import pytest

from planlock.core.records import content_hash
from planlock.plan import defaults
from planlock.plan.defaults import ChangedDefault
from planlock.study.repository import Repository
from support import Repo, kinds, statuses

CHECKS = "records", "plan", "order", "data", "results", "report"
HASHES = {
    "study": "afd437146e0f",
    "catalogue": "2267ce33dbc3",
    "corrected": "88056e78ec69",
    "zoned": "6cf1ea21f67f",
}


@pytest.fixture
def stored(tmp_path):
    Repo(tmp_path).git("clone", "--quiet", str(Path(__file__).with_name("study.bundle")), "study")
    return Repo(tmp_path / "study")


def open_checks(repo, name):
    checks = repo.study_at(f"{name}.yaml").verify().checks
    assert [check.check for check in checks] == list(CHECKS)
    return {check.check: (check.status, check.detail) for check in checks if check.status != "passed"}


@pytest.mark.parametrize("name", ["study", "catalogue"])
def test_it_verifies_before_and_after_it_is_rendered_anew(stored, name):
    assert open_checks(stored, name) == {}
    stored.study_at(f"{name}.yaml").report()
    assert open_checks(stored, name) == {}


def test_no_hash_has_moved(stored):
    assert {name: stored.study_at(f"{name}.yaml").check().hash[:12] for name in HASHES} == HASHES


def test_running_it_again_is_no_new_look(stored):
    before, results = stored.records(), stored.study.run()
    assert stored.study_at("catalogue.yaml").run().status == "as_planned"
    assert stored.records() == before
    assert kinds(results) == {"amended", "record_removed"}
    assert (results.counts.earlier, results.counts.exploratory, results.counts.total) == (1, 1, 8)


def test_an_amendment_keeps_every_comparisons_key(stored):
    study = stored.study_at("catalogue.yaml")
    before = study.run()
    stored.edit("catalogue.yaml", "made-up plants", "simulated plants")
    study.amend("A better title.")
    after = study.run()
    assert [one.key for one in after.comparisons] == [one.key for one in before.comparisons]
    assert after.counts == before.counts


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("results.md", "*p* = .", "*p* = .9"),
        ("results.md", "*p* < .001", "*p* > .999"),
        ("results.md", "95% CI [", "95% CI [1"),
        ("results.md", "*t*(7", "*t*(8"),
        ("results.md", "1 exploratory", "0 exploratory"),
        ("results.md", "| 73 |", "| 783 |"),
        ("results.md", "comparisons in total", "comparisons"),
        ("results.tex", r"\textit{p}~=~.", r"\textit{p}~=~.9"),
        ("numbers.tex", r"welch-anova.p\endcsname{", r"welch-anova.p\endcsname{1"),
        ("comparisons.csv", "not_supported", "supported"),
        ("results.json", '"exploratory": 1', '"exploratory": 0'),
    ],
)
def test_an_older_report_fails_by_one_wrong_number(stored, file, old, new):
    text = stored.read(f"reports/catalogue/{file}")
    assert old in text
    stored.write(f"reports/catalogue/{file}", text.replace(old, new, 1))
    [(status, detail)] = open_checks(stored, "catalogue").values()
    assert status == "failed" and file in detail


def test_an_older_reports_words_are_not_held_against_it(stored):
    stored.edit("reports/study/results.md", "Preregistration", "The plan")
    assert open_checks(stored, "study") == {}
    manifest = json.loads(stored.read("reports/study/.rendered"))
    stored.write("reports/study/.rendered", json.dumps(manifest | {"release": "0.0.1"}))
    assert statuses(stored.study.verify())["report"] == "passed"


def test_a_corrected_number_accuses_nobody_and_is_shown_as_corrected(stored):
    [(status, detail)] = open_checks(stored, "corrected").values()
    assert status == "unverifiable" and "the rounding of halves" in detail and "recorded as" in detail
    study = stored.study_at("corrected.yaml")
    again = study.run()
    assert (again.status, again.counts.earlier) == ("as_planned", 1)  # only the rounded values are other values
    [clustered] = [found for found in again.comparisons if found.hypothesis == "clustered"]
    assert clustered.method == "linear model with clustered errors (CR1)"
    study.report()
    assert "These numbers correct those of an earlier run" in stored.read("reports/corrected/results.md")
    assert open_checks(stored, "corrected") == {}


def test_a_correction_excuses_no_other_comparison(stored):
    [path] = (stored.root / ".planlock/corrected").glob("*-run-*")
    run = json.loads(path.read_text())
    [plain] = [one for one in run["analysis"]["comparisons"] if one["hypothesis"] == "plain"]
    plain["p"] /= 2
    path.write_text(json.dumps(run | {"hash": content_hash(run)}))
    status, detail = open_checks(stored, "corrected")["results"]
    assert status == "failed" and detail.startswith("On recomputing, plain")


def test_a_corrected_reading_is_no_change_of_the_data(stored):
    found = open_checks(stored, "zoned")
    assert [found[check][0] for check in ("data", "results")] == ["unverifiable"] * 2
    assert "the reading of times" in found["data"][1]
    study = stored.study_at("zoned.yaml")
    assert study.run().comparisons[0].estimate.value == pytest.approx(47 / 6 + 4)
    stored.write("data/waterings.csv", stored.read("data/waterings.csv") + "\n")
    assert study.run().status == "as_planned"


def test_a_correction_excuses_no_other_bytes(stored):
    stored.edit("data/waterings.csv", " 6:30", " 5:30")
    assert open_checks(stored, "zoned")["data"][0] == "failed"
    assert kinds(stored.study_at("zoned.yaml").run()) == {"data_changed"}


def test_a_test_keeps_the_defaults_of_the_release_that_locked_it(stored, monkeypatch):
    change = ChangedDefault("0.2.0", "wilcoxon", "exact_up_to", 100)
    monkeypatch.setattr(defaults, "CHANGED_DEFAULTS", [change])
    stored.edit("study.yaml", "hypotheses:", "hypotheses:\n  H0: {claim: New., test: wilcoxon, by: arm}")
    stored.study.amend("One more.")
    history = Repository(stored.root).survey().whole_history()
    kept = history.defaults(history.locks("study")[-1])
    tests = {name: {"test": "wilcoxon"} for name in ("H0", "H1")}
    assert kept.written_into({"hypotheses": tests})["hypotheses"] == {
        "H0": {"test": "wilcoxon"},
        "H1": {"test": {"name": "wilcoxon", "exact_up_to": 100}},
    }
