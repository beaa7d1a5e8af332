"""Studies that release 0.2.0 stored, on made-up data. Add to the bundle with that release only; never make it anew.

rules.yaml has decision rules and models of independent rows. repeated.yaml has models of repeated rows, a script,
older data and a search. anytime.yaml reads a database at two looks, and events.yaml has two looks at events.
"""

from pathlib import Path

import pytest

from support import Repo, statuses, tool

HASHES = {"rules": "bbf5b6941e78", "repeated": "1ebb039e87e3", "anytime": "e108f2e8116b", "events": "6635d1721aec"}


@pytest.fixture
def stored(tmp_path):
    tool("awk")  # the script's
    Repo(tmp_path).git("clone", "--quiet", str(Path(__file__).with_name("second_release.bundle")), "study")
    return Repo(tmp_path / "study")


@pytest.mark.parametrize("name", HASHES)
def test_it_verifies_with_its_hash_and_runs_again_without_a_new_look(stored, name):
    study, before = stored.study_at(f"{name}.yaml"), stored.records()
    checks = statuses(study.verify(trust_code=True))
    assert checks == dict.fromkeys(["records", "plan", "order", "data", "results", "report"], "passed")
    assert study.check().hash[:12] == HASHES[name]
    assert study.run().status == "as_planned" and stored.records() == before


def test_its_counts_stay(stored):
    counts = {name: stored.study_at(f"{name}.yaml").run().counts for name in HASHES}
    assert {name: each.total for name, each in counts.items()} == {
        "rules": 15,
        "repeated": 9,
        "anytime": 1,
        "events": 1,
    }
    assert (counts["repeated"].searched, counts["rules"].exploratory, counts["rules"].not_tested) == (10, 1, 1)
