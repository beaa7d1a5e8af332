"""A study that release 0.1.0 stored, with every kind of record, on made-up scores. Never make the bundle anew."""

from pathlib import Path

import pytest

from support import Repo, kinds, statuses


@pytest.fixture
def stored(tmp_path):
    Repo(tmp_path).git("clone", "--quiet", str(Path(__file__).with_name("study.bundle")), "study")
    return Repo(tmp_path / "study")


def test_it_verifies(stored):
    found = statuses(stored.study.verify())
    assert found.pop("report") in ("passed", "unverifiable")  # another release may word it otherwise
    assert found == dict.fromkeys(["records", "plan", "order", "data", "results"], "passed")


def test_running_it_again_is_no_new_look(stored):
    before, results = stored.records(), stored.study.run()
    assert stored.records() == before
    assert kinds(results) == {"amended", "record_removed"}
    assert (results.counts.earlier, results.counts.exploratory, results.counts.total) == (1, 1, 8)
