"""`verify`: what passes, what fails, and what cannot be told."""

import json
import shutil

import pytest

from planlock import UsageError
from planlock.core.records import content_hash
from support import PLAN, Repo, runs, statuses

CHECKS = "records", "plan", "order", "data", "results", "report"
OWN = PLAN.replace("paired_t", "{name: paired_bootstrap, statistic: 'own.py:middle'}") + "resampling: {draws: 999}\n"


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    made = Repo.create(tmp_path_factory.mktemp("verify") / "study")
    made.publish()
    made.study.report("md")
    made.commit("Report")
    return made


@pytest.fixture
def paper(original):
    return original.clone()


def others(repo, **options):
    """The checks that did not pass."""
    return {name: status for name, status in statuses(repo.study.verify(**options)).items() if status != "passed"}


def reseal(path, change):
    content = json.loads(path.read_text())
    change(content)
    content["hash"] = content_hash(content)
    path.unlink()
    path.with_name(f"{path.name[:-17]}{content['hash'][:12]}.json").write_text(json.dumps(content))


def test_a_clone_passes_and_reading_writes_nothing(paper):
    def everything():
        return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in paper.root.rglob("*")}

    before = everything()
    assert [(one["check"], one["status"]) for one in paper.json("verify")["checks"]] == [(c, "passed") for c in CHECKS]
    paper.cli("status")
    paper.cli("audit")
    assert everything() == before


def test_reformatting_fails_nothing(paper):
    for path in paper.records():
        path.write_text(json.dumps(json.loads(path.read_text()), sort_keys=True, indent=4))
    paper.write("study.yaml", "# A comment.\n" + PLAN.replace("1..8", "[1, 2, 3, 4, 5, 6, 7, 8]"))
    assert not others(paper)


def test_crlf_fails_nothing(original):
    copy = original.clone("--config", "core.autocrlf=true")
    assert b"\r\n" in copy.records()[0].read_bytes()
    assert not others(copy)


@pytest.mark.parametrize(
    ("file", "old", "new", "expected"),
    [
        ("study.yaml", "paired_t", "wilcoxon", {"plan": "failed"}),
        ("data/runs.csv", "61.5", "71.5", {"data": "failed", "results": "unverifiable"}),
        ("data/runs.csv", "61.5", "high", {"data": "failed", "results": "unverifiable"}),
        ("reports/study/results.md", ".042", ".002", {"report": "failed"}),
    ],
)
def test_an_edit_fails_its_own_check(paper, file, old, new, expected):
    paper.edit(file, old, new)
    assert others(paper) == expected
    paper.cli("verify", status=4)


def test_a_deleted_last_record_is_known_to_history(paper):
    paper.git("rm", *map(str, paper.records("run")))
    paper.commit()
    assert others(paper) == {"records": "failed"}


def test_a_deleted_record_is_known_to_the_chain(paper):
    paper.study.declare(1, "One.")
    shutil.rmtree(paper.root / ".git")
    paper.records("run")[0].unlink()
    assert others(paper) == {"records": "failed"}


@pytest.mark.parametrize(("factor", "expected"), [(1 + 1e-11, "passed"), (1 + 1e-7, "failed")])
def test_results_are_recomputed(paper, factor, expected):
    def change(run):
        run["analysis"]["comparisons"][0]["p"] *= factor

    reseal(paper.records("run")[0], change)
    assert statuses(paper.study.verify())["results"] == expected


def test_deviations_are_recomputed(repo):
    repo.lock()
    repo.run(runs(range(2, 9)))
    reseal(repo.records("run")[0], lambda run: run["analysis"].update(deviations=[]))
    assert others(repo)["results"] == "failed"


def test_a_report_must_follow_later_looks(paper):
    paper.study.declare(9, "A sweep.")
    assert others(paper) == {"report": "failed"}
    paper.study.report("md")
    assert not others(paper)


@pytest.mark.parametrize(
    ("release", "old", "new", "expected"),
    [
        ("0.0.1", "was statistically", "was gloriously", "failed"),
        ("99.0.0", "was statistically", "was gloriously", "unverifiable"),
        ("99.0.0", ".042", ".002", "failed"),
    ],
)
def test_a_manifest_that_names_another_release_masks_nothing(paper, release, old, new, expected):
    manifest = "reports/study/.rendered"
    paper.write(manifest, json.dumps(json.loads(paper.read(manifest)) | {"release": release}))
    paper.edit("reports/study/results.md", old, new)
    assert others(paper) == {"report": expected}


def test_a_swapped_figure_fails_and_is_replaced_only_by_force(paper):
    figure = paper.root / "reports/study/figures/1-points.png"
    drawn = figure.read_bytes()
    figure.write_bytes(drawn + b"\0")
    assert others(paper) == {"report": "failed"}
    with pytest.raises(UsageError, match="--force"):
        paper.study.report("md")
    paper.study.report("md", force=True)
    assert figure.read_bytes() == drawn


def test_a_picture_within_the_page_is_checked_too(paper):
    paper.study.report("html")
    assert not others(paper)
    paper.edit("reports/study/results.html", "base64,iVBOR", "base64,iVBOS")
    assert others(paper) == {"report": "failed"}


@pytest.mark.parametrize("file", ["results.md", "figures/1-points.png"])
def test_an_lfs_pointer_in_a_report_is_unverifiable(paper, file):
    paper.write(f"reports/study/{file}", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n")
    assert others(paper) == {"report": "unverifiable"}


def test_a_renamed_plan_is_known_by_its_content(paper):
    paper.git("mv", "study.yaml", "renamed.yaml")
    paper.cli("verify")
    assert paper.study_at("renamed.yaml").run().status == "as_planned"


def test_an_old_commit_still_verifies(paper):
    paper.run(runs(lift=1))
    paper.commit()
    paper.git("checkout", "origin/main")
    verification = paper.study.verify()
    assert verification.passed
    assert "not judged" in verification.checks[0].detail


def test_without_history_only_the_order_is_unverifiable(original, paper):
    shutil.rmtree(paper.root / ".git")
    for copy in paper, original.clone("--depth", "1"):
        assert others(copy) == {"order": "unverifiable"}
        copy.cli("verify", status=5)


def test_a_sparse_checkout_lacks_no_record(original):
    assert others(original.clone("--sparse")) == {"data": "unverifiable", "results": "unverifiable"}


def test_records_that_are_lfs_pointers_are_unverifiable(paper):
    for path in paper.records():
        path.write_text("version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n")
    assert others(paper) == {"records": "unverifiable"}


def test_unexplained_deviations_come_between_failed_and_unverifiable(repo):
    repo.lock()
    repo.run(runs(range(2, 9)))
    assert len(repo.json("verify", status=3)["unexplained"]) == 1
    repo.study.explain("seeds", "A node died.")
    repo.cli("verify", status=5)  # the data are not committed


def test_order_fails_only_where_no_run_owns_up(repo):
    repo.write("pilot.csv", runs())
    repo.commit()
    repo.publish()
    assert others(repo) == {"order": "unverifiable"}
    reseal(repo.records("run")[0], lambda run: run["data"].update(predates=None))
    assert others(repo)["order"] == "failed"


def test_absent_data_are_unverifiable_until_they_are_pointed_to(paper, tmp_path):
    shutil.move(paper.root / "data", tmp_path / "data")
    assert others(paper) == {"data": "unverifiable", "results": "unverifiable"}
    paper.write("data/runs.csv", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n")
    assert others(paper) == {"data": "unverifiable", "results": "unverifiable"}
    assert not others(paper, data=tmp_path)
    paper.cli("verify", "--data", tmp_path / "data")
    with pytest.raises(UsageError, match="folder"):
        paper.study.verify(data=tmp_path / "nowhere")


def test_data_that_are_partly_absent_are_unverifiable(repo):
    repo.lock(PLAN.replace("data/runs.csv", "data/*.csv"))
    repo.write("data/more.csv", runs(range(5, 9)))
    repo.run(runs(range(1, 5)))
    (repo.root / "data/more.csv").unlink()
    assert others(repo)["data"] == "unverifiable"
    repo.edit("data/runs.csv", "61.5", "71.5")
    assert others(repo)["data"] == "failed"


def test_code_runs_only_when_it_is_trusted(repo):
    repo.write("own.py", "open(__file__ + '.ran', 'w').close()\ndef middle(values):\n    return values.mean()\n")
    repo.lock(OWN)
    repo.run(runs())
    (trace := repo.root / "own.py.ran").unlink()
    repo.study.report("md")
    assert (others(repo)["results"], trace.exists()) == ("unverifiable", False)
    assert ("results" in others(repo, trust_code=True), trace.exists()) == (False, True)


def test_an_abandoned_plan_fails_nothing_but_a_reported_one_must_be_there(paper):
    paper.write("idle.yaml", PLAN.replace("data/", "far/"))
    paper.study_at("idle.yaml").lock()
    paper.write("reports/idle/rehearsal/results.md", "Made up.\n")
    paper.git("rm", "idle.yaml")
    paper.cli("verify")
    paper.git("rm", "study.yaml")
    paper.cli("verify", status=4)


@pytest.mark.parametrize("at_the_run", [False, True])
def test_only_the_code_that_the_run_used_is_run(repo, at_the_run):
    locked, changed = (f"def middle(values):\n    return values.{how}()\n" for how in ("mean", "max"))
    repo.write("own.py", locked)
    repo.lock(OWN)
    repo.write("own.py", changed if at_the_run else locked)
    repo.run(runs())
    assert "results" not in others(repo, trust_code=True)
    repo.write("own.py", locked if at_the_run else changed)
    [results] = [check for check in repo.study.verify(trust_code=True).checks if check.check == "results"]
    assert results.status == "unverifiable" and "was not run" in results.detail


def test_verify_says_when_it_saw_no_report(paper):
    shutil.rmtree(paper.root / "reports")
    assert "No report was checked" in paper.cli("verify").stdout


def test_a_plan_that_is_renamed_and_edited_is_asked_for_its_name(paper):
    paper.git("mv", "study.yaml", "renamed.yaml")
    paper.edit("renamed.yaml", "paired_t", "wilcoxon")
    assert "name: study" in paper.json("verify", status=5)["checks"][1]["detail"]
    paper.write("renamed.yaml", paper.read("renamed.yaml") + "name: study\n")
    paper.cli("verify", status=4)


def test_a_study_that_moved_to_a_subfolder_is_verified_there(paper):
    (paper.root / "one").mkdir()
    paper.git("mv", ".planlock", "study.yaml", "data", "reports", "one")
    paper.commit()
    assert {check["check"] for check in paper.json("verify", status=5)["checks"] if check["status"] != "passed"} == {
        "order"
    }
    paper.edit("one/data/runs.csv", "61.5", "71.5")
    paper.cli("verify", status=4)


def test_masked_prose_fails_the_records_and_the_numbers_are_still_recomputed(paper):
    for file in [*paper.records(), paper.root / "study.yaml", *paper.root.glob("reports/study/*.md")]:
        file.write_text(file.read_text().replace("Warm-up against", "XXXX"))
    assert others(paper) == {"records": "failed", "plan": "failed"}


def test_an_altered_lock_shows_no_new_numbers(paper):
    paper.edit(paper.records("lock")[0], '"two_sided"', '"greater"')
    [results] = [check for check in paper.study.verify().checks if check.check == "results"]
    assert results.status == "failed" and not any(map(str.isdigit, results.detail))


def test_a_large_number_may_be_written_out(repo):
    repo.lock(PLAN.replace("score: number", "score: {type: number, range: [0, 2e18]}"))
    repo.edit(repo.records("lock")[0], "2e+18", "2000000000000000000")
    assert not others(repo)


def test_verify_fetches_nothing_in_a_partial_clone(repo, tmp_path, monkeypatch):
    repo.write("pilot.csv", runs())
    repo.commit()
    repo.git("rm", "pilot.csv")
    repo.write(".gitignore", "data/\n")
    repo.publish()
    reseal(repo.records("run")[0], lambda run: run["data"].update(predates=None))
    repo.commit()
    repo.git("config", "uploadpack.allowFilter", "true")
    clone = repo.clone("--filter=blob:none")
    clone.write("data/runs.csv", runs())
    monkeypatch.setenv("GIT_TRACE_PACKET", str(trace := tmp_path / "packets"))
    assert others(clone)["order"] == "failed"
    assert not trace.exists()
