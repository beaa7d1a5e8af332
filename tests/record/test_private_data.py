"""Of data that git does not hold, neither the record nor the report shows a unit's own values."""

import pytest

from support import PLAN, runs, statuses

THREE = PLAN.replace("[warm, cold]", "[warm, cold, rare]").replace("seeds: 1..8", "n: 8").replace("paired_t", "anova")
DATA = runs() + "1,rare,7654.25,1\n2,rare,7654.75,1\n3,told us of a relapse,1,1\n"


def written(repo):
    files = [*repo.records(), *(repo.root / "reports/study").glob("*.*")]
    return "\n".join(file.read_text(encoding="utf-8") for file in files).replace(",", "")


@pytest.mark.parametrize("committed", [True, False])
def test_levels_and_small_groups_show_only_where_git_holds_the_data(repo, committed):
    repo.lock(THREE)
    repo.write("data/runs.csv", DATA)
    if committed:
        repo.commit()
    repo.run()
    repo.study.report("md,json")
    assert ("relapse" in written(repo), "7654.5" in written(repo)) == (committed, committed)
    assert any("relapse" in warning for warning in repo.warnings) != committed


def test_an_edit_to_committed_data_is_private(repo):
    repo.lock(THREE)
    repo.write("data/runs.csv", runs())
    repo.commit()
    repo.run(DATA)
    assert "relapse" not in written(repo)


def test_committing_them_later_fails_nothing_and_adds_no_look(repo):
    repo.lock(THREE)
    repo.run(DATA)
    repo.study.report("md")
    repo.commit()
    before = repo.records()
    repo.run()
    assert repo.records() == before
    assert set(statuses(repo.study.verify()).values()) == {"passed"}


def test_a_figure_shows_only_what_the_record_holds(repo):
    repo.write(".gitignore", "data/\n")
    repo.lock()
    repo.run(runs())
    repo.study.report("md")
    elsewhere = repo.clone()  # without the data
    elsewhere.study.report("md")
    [mine], [theirs] = ((copy.root / "reports/study/figures").iterdir() for copy in (repo, elsewhere))
    assert mine.read_bytes() == theirs.read_bytes()
    assert "one standard deviation either side" in repo.read("reports/study/results.md")
