"""The record under everyday git, and planlock as a guest in the repository."""

import shutil

import pytest

from planlock import RepositoryError, UsageError
from support import PLAN, Repo, kinds, runs, statuses

MINUTES = {"test": "paired_t", "by": "schedule", "outcome": "minutes"}
WITH_CODE = PLAN.replace("data/runs.csv", "'data/{seed}.csv'") + "collect: {command: [x, '{path}'], code: [lib/a.py]}\n"


def failed(repo):
    return [one.detail for one in repo.study.verify().checks if one.status == "failed"]


def amend(repo, title):
    repo.write("study.yaml", PLAN.replace("Warm-up against none", title))
    return repo.study.amend("A better title.")


def in_last_commit(repo):
    return {name for name in repo.git("show", "--name-only", "--format=").split() if not name.startswith(".planlock/")}


def open_merge(repo):
    repo.git("switch", "--create", "side")
    repo.write("side.txt", "Aside.\n")
    repo.git("add", "side.txt")
    repo.git("commit", "--message", "Aside")
    repo.git("switch", "main")
    repo.git("merge", "--no-ff", "--no-commit", "side")


@pytest.mark.parametrize(
    "commands",
    [
        ["reset --hard main"],
        ["reset main", "clean -dfx"],
        ["rm -r .planlock"],
        ["switch main", "branch -D work", "reflog expire --expire=now --all", "gc --prune=now"],
        ["switch main", "merge --squash work", "commit -m Squash", "branch -D work"],
        ["switch main", "commit --allow-empty -m Other", "merge work"],
        ["switch main", "commit --allow-empty -m Other", "merge --strategy ours work"],
        ["switch main", "commit --allow-empty -m Other", "rebase main work"],
    ],
    ids=lambda commands: commands[-1],
)
def test_a_look_survives(repo, commands):
    repo.publish()
    repo.git("switch", "--create", "work")
    repo.study.explore(**MINUTES)
    for command in commands:
        repo.git(*command.split())
    assert repo.study.status().plans[0].counts.total == 2
    results = repo.run()
    assert (results.counts.total, results.deviations) == (2, ())
    clone = repo.clone()
    assert clone.study.verify().passed
    assert clone.run().counts.total == 2


def test_a_clone_keeps_what_it_has_written_beside(repo):
    repo.publish()
    repo.study.explore(**MINUTES)
    clone = repo.clone()
    clone.run()
    clone.git("reset", "--hard", "HEAD~2")
    assert clone.study.report("json").results.counts.total == 2


def test_two_clones_merge_without_conflict(repo):
    repo.publish()
    clone = repo.clone()
    repo.study.declare(2, "Mine.")
    clone.study.declare(3, "Theirs.")
    clone.git("pull", "--no-rebase")
    assert clone.run().counts.declared == 5
    assert clone.study.verify().passed


def test_a_record_that_a_merge_commit_adds_or_deletes_is_seen(repo):
    repo.lock()
    repo.write("data/runs.csv", runs())
    repo.commit()
    open_merge(repo)
    repo.run()
    repo.commit("Merge")
    assert repo.clone().study.verify().passed
    repo.git("branch", "--delete", "side")
    repo.git("rm", "side.txt")
    repo.commit()
    open_merge(repo)
    repo.git("rm", *map(str, repo.records("run")))
    repo.commit("Merge")
    assert kinds(repo.run()) == {"record_removed"}


def test_a_stray_amendment_must_be_settled_and_accuses_nobody(repo):
    repo.lock()
    repo.git("switch", "--create", "idea")
    amend(repo, "An idea")
    repo.git("switch", "main")
    for _ in "before it is committed here", "and after":
        with pytest.raises(UsageError, match="planlock amend"):
            repo.run(runs())
        assert statuses(repo.study.verify())["plan"] == "unverifiable"
        repo.study.declare(1, "One.")
    assert repo.study.amend("The idea was dropped.").version == 3
    assert kinds(repo.run()) == {"amended"}


def test_undoing_an_amendment_by_hand_is_an_edit(repo):
    repo.lock()
    amend(repo, "An idea")
    repo.write("study.yaml", PLAN)
    assert kinds(repo.run(runs())) == {"plan_edited"}
    assert statuses(repo.study.verify())["plan"] == "failed"


@pytest.mark.parametrize("kept", ["ours", "theirs"])
def test_two_locks_of_one_version_must_be_settled_and_accuse_nobody(repo, kept):
    repo.lock()
    clone = repo.clone()
    amend(repo, "Mine")
    amend(clone, "Theirs")
    clone.git("pull", "--no-rebase", "--no-tags", "--strategy-option", kept)
    assert statuses(clone.study.verify())["plan"] == "unverifiable"
    with pytest.raises(UsageError, match="share version 2"):
        clone.run()
    assert clone.study.amend("Settled.").version == 3
    assert not clone.run(runs()).deviations
    assert not failed(clone)


def test_a_name_locked_on_another_branch_keeps_its_seeds(repo):
    plan, clone = PLAN.replace("1..8", "{count: 3}"), repo.clone()
    first = repo.lock(plan)
    clone.git("fetch")
    again = clone.lock(plan)
    assert (again.new, again.seeds) == (False, first.seeds)
    assert in_last_commit(clone) == {"study.yaml"}


def test_a_plan_may_move_but_not_share_its_name(repo):
    repo.lock(PLAN + "name: warm\n")
    repo.write("moved.yaml", repo.read("study.yaml"))
    with pytest.raises(UsageError, match="belongs to"):
        repo.study_at("moved.yaml").lock()
    (repo.root / "study.yaml").unlink()
    repo.write("data/runs.csv", runs())
    assert not repo.study_at("moved.yaml").run().deviations


@pytest.mark.parametrize(
    "commands",
    [
        [],
        ["stash --include-untracked"],
        ["add data", "commit -m Data", "rm -r data", "commit -m Gone"],
        ["switch --create other", "add data", "commit -m Data", "tag kept", "switch main", "branch -D other"],
    ],
    ids=["untracked", "stashed", "deleted", "tagged"],
)
def test_lock_refuses_data_that_exist_or_did(repo, commands):
    repo.write("data/runs.csv", runs())
    for command in commands:
        repo.git(*command.split())
    with pytest.raises(UsageError, match="after the lock"):
        repo.lock()
    assert not repo.records()


def test_lock_refuses_data_that_came_in_a_merge_commit(repo):
    open_merge(repo)
    repo.write("data/runs.csv", runs())
    repo.commit("Merge")
    shutil.rmtree(repo.root / "data")
    with pytest.raises(UsageError, match="after the lock"):
        repo.lock()


def test_worktrees_share_the_count(repo, tmp_path):
    repo.publish()
    repo.git("worktree", "add", "--detach", str(tmp_path / "tree"))
    tree = Repo(tmp_path / "tree")
    tree.study.explore(**MINUTES)
    assert (tree.warnings, tree.git("status", "--porcelain"), failed(tree)) == ([], "", [])
    repo.git("worktree", "remove", str(tree.root))
    assert repo.run().counts.total == 2


@pytest.mark.parametrize("hashing", ["sha1", "sha256"])
def test_an_empty_repository(tmp_path, hashing):
    repo = Repo(tmp_path)
    repo.git("init", f"--object-format={hashing}")
    assert repo.study_at(".").audit().total == 0
    assert not repo.publish().deviations
    assert repo.study.verify().passed


def test_outside_a_repository(tmp_path):
    with pytest.raises(RepositoryError, match="git init"):
        Repo(tmp_path).lock()


def test_a_plan_in_a_subfolder_with_awkward_names(repo):
    folder, data = '"é [1]*', "dätä [x]/r.csv"
    repo.write(f"{folder}/plans/étude.yaml", PLAN.replace("data/runs.csv", f"'../{data}'"))
    study = repo.study_at(f"{folder}/plans/étude.yaml")
    study.lock()
    repo.write(f"{folder}/{data}", runs())
    repo.commit()
    assert not study.run().deviations
    assert study.verify().passed
    assert (len(repo.records()), repo.warnings) == (2, [])


@pytest.mark.parametrize(
    "settings",
    [
        "core.autocrlf=true core.safecrlf=true",
        "core.splitIndex=true core.untrackedCache=true index.version=4",
        "log.showRoot=false log.follow=true log.decorate=full color.ui=always diff.renames=copies core.abbrev=5",
    ],
)
def test_a_users_settings_do_no_harm(repo, settings):
    for setting in settings.split():
        repo.git("config", *setting.split("="))
    ends = "\r\n" if "crlf" in settings else "\n"
    repo.lock(PLAN.replace("\n", ends))
    repo.write("data/runs.csv", runs().replace("\n", ends))
    repo.git("add", "data")
    repo.git("commit", "--message", "Data")
    assert not repo.run().deviations
    assert (repo.warnings, repo.study.verify().passed) == ([], True)


def test_ignore_rules_hide_no_record(repo):
    repo.write(".gitignore", "*.json\n*.yaml\n.planlock/\ndata/\n")
    repo.publish()
    assert len(repo.clone().records()) == 2
    assert not failed(repo.clone())


def test_only_its_own_files_are_committed(repo):
    repo.write("notes.txt", "Staged.\n")
    repo.git("add", "notes.txt")
    repo.write("notes.txt", "Not staged.\n")
    repo.write("lib/a.py", "rate = 1\n")
    repo.lock(WITH_CODE)
    assert in_last_commit(repo) == {"study.yaml", "lib/a.py"}
    assert repo.git("rev-parse", "planlock/study/v1^{commit}") == repo.git("rev-parse", "HEAD")
    repo.write("data/1.csv", runs([1]))
    repo.run()
    assert not in_last_commit(repo)
    assert repo.git("status", "--porcelain").splitlines() == ["MM notes.txt", "?? data/"]


@pytest.mark.parametrize("how", ["submodule", "link"])
def test_code_that_lives_in_another_repository_is_hashed_and_not_committed(repo, tmp_path, how):
    library = Repo.create(repo.root / "lib" if how == "submodule" else tmp_path / "lib")
    library.write("a.py", "rate = 1\n")
    if how == "link":
        (repo.root / "lib").symlink_to(library.root)
    repo.commit()
    repo.lock(WITH_CODE)
    assert in_last_commit(repo) == {"study.yaml"}
    assert "lib/a.py" in repo.records()[0].read_text()


def test_records_hold_no_unit_and_no_absolute_path(repo):
    repo.lock(PLAN.replace("seeds: 1..8", "n: 9").replace("data/runs.csv", "data/*.csv"))
    repo.write("data/ada.csv", runs().replace("\n1,", "\nlovelace,").replace("61.5", ""))
    repo.run()
    repo.study.explore(**MINUTES)
    text = "".join(path.read_text() for path in repo.records())
    assert not [word for word in ("lovelace", "ada.csv", str(repo.root)) if word in text]


def test_git_is_not_called_once_for_each_record(repo, tmp_path, monkeypatch):
    def calls():
        shutil.rmtree(repo.root / ".planlock")
        (trace := tmp_path / "trace").write_text("")
        with monkeypatch.context() as patch:
            patch.setenv("GIT_TRACE", str(trace))
            repo.run()
        return trace.read_text().count("built-in")

    repo.publish()
    few = calls()
    for _ in range(5):
        repo.study.declare(1, "One.")
    assert calls() == few > 0


def test_a_shallow_lock_says_what_it_could_not_check(repo):
    repo.commit()
    clone = repo.clone("--depth", "1")
    clone.lock()
    assert "shallow" in clone.warnings[0]


@pytest.mark.parametrize("name", ["Study", "NUL", "com1.txt"])
def test_a_name_that_another_system_could_not_hold_is_refused(repo, name):
    repo.lock()
    repo.write("other.yaml", PLAN + f"name: {name}\n")
    with pytest.raises(UsageError, match="Windows"):
        repo.study_at("other.yaml").lock()


def test_two_collaborators_explorations_get_names_of_their_own(repo):
    repo.publish()
    other = repo.clone()
    for copy, test in (repo, "wilcoxon"), (other, "welch_t"):
        copy.study.explore(test=test, by="schedule")
    repo.git("pull", "--quiet", "--no-rebase", "--no-edit", str(other.root), "main")
    repo.study.report("md")
    assert all(f"**{name}: " in repo.read("reports/study/results.md") for name in ("E1", "E1 (2)"))
