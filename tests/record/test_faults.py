"""Kills, full disks, refused commits and damaged records lose no look and leave a repository that works."""

import errno
import json
import signal
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from planlock import RepositoryError
from planlock.core.records import content_hash
from planlock.ledger.git import Git
from support import PLAN, posix, runs, statuses

MINUTES = {"test": "paired_t", "by": "schedule", "outcome": "minutes"}


def hook(repo, name, script):
    path = repo.write(f".git/hooks/{name}", f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    return path


def assert_whole(repo, total):
    """The next command mends everything: the count is right, and it is all committed."""
    assert repo.run().counts.total == total
    assert not repo.git("status", "--porcelain", ".planlock")
    clone = repo.clone()
    assert clone.study.verify().passed
    assert clone.study.audit().total == total


def full(*arguments, **keywords):
    raise OSError(errno.ENOSPC, "No space left on device")


@pytest.mark.parametrize("moment", ["reference-transaction", "pre-commit", "post-commit"])
@posix
def test_a_kill(repo, moment):
    repo.publish()
    killer = hook(repo, moment, '[ "$1" = prepared ] || kill -KILL 0')
    command = [sys.executable, "-m", "planlock", "explore", *(f"--{key}={value}" for key, value in MINUTES.items())]
    killed = subprocess.run(command, cwd=repo.root, capture_output=True, start_new_session=True, check=False)
    assert (killed.returncode, killed.stdout) == (-signal.SIGKILL, b"")
    killer.unlink()
    repo.git("commit", "--allow-empty", "--message", "The user goes on")
    assert_whole(repo, 2)


@pytest.mark.parametrize("verb", ["lock", "explore"])
def test_an_interruption_before_any_git_command(repo, monkeypatch, verb):
    attempt, left = Git.attempt, 0

    def interrupted(*arguments, **keywords):
        nonlocal left
        left -= 1
        if left == -1:
            raise KeyboardInterrupt
        return attempt(*arguments, **keywords)

    if verb == "explore":
        repo.publish()
    for step in range(100):
        copy, left = repo.clone(), step
        act = copy.lock if verb == "lock" else lambda copy=copy: copy.study.explore(**MINUTES)
        with monkeypatch.context() as patch:
            patch.setattr(Git, "attempt", interrupted)
            try:
                act()
                break
            except KeyboardInterrupt:
                pass
        act()
        if verb == "lock":
            copy.publish()
        assert (copy.run().counts.total, copy.git("status", "--porcelain")) == (1 + (verb == "explore"), "")
        assert copy.study.verify().passed
    assert 5 < step < 99


@pytest.mark.parametrize("command", ["hash-object", "update-ref"])
def test_a_record_that_cannot_be_stored_shows_nothing(repo, monkeypatch, command):
    repo.lock()
    repo.write("data/runs.csv", runs())
    repo.commit()
    attempt = Git.attempt

    def failing(git, *arguments, **keywords):
        writes = arguments[0] == command and "--stdin-paths" not in arguments
        return (128, b"", "fatal: No space left on device") if writes else attempt(git, *arguments, **keywords)

    with monkeypatch.context() as patch:
        patch.setattr(Git, "attempt", failing)
        assert list(repo.json("run", status=2)) == ["error"]
    assert not repo.records("run")
    assert_whole(repo, 1)


def test_a_record_whose_file_cannot_be_written_is_safe(repo, monkeypatch):
    repo.publish()
    write = Path.write_bytes
    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", lambda path, content: full(write(path, content[:20])))
        assert repo.study.explore(**MINUTES).counts.total == 2
    assert "safe in git" in repo.warnings[0]
    assert len(list(repo.root.glob(".planlock/study/*"))) == 2
    assert_whole(repo, 2)


def test_a_disk_that_fills_before_the_commit_is_a_warning(repo, monkeypatch):
    repo.publish()
    temporary = tempfile.TemporaryFile
    with monkeypatch.context() as patch:
        patch.setattr(tempfile, "TemporaryFile", lambda: full() if repo.records("exploration") else temporary())
        assert repo.study.explore(**MINUTES).counts.total == 2
    assert "not committed yet" in repo.warnings[0]
    assert_whole(repo, 2)


@pytest.fixture(params=["hook", "identity", "merge", "busy index"])
def obstacle(request, repo, monkeypatch):
    """Calling it stands in the way of commits, and gives what clears the way again."""

    def raise_it():
        if request.param == "hook":
            return hook(repo, "pre-commit", "exit 1").unlink
        if request.param == "busy index":
            return repo.write(".git/index.lock", "").unlink
        if request.param == "identity":
            repo.git("config", "user.useConfigOnly", "true")
            monkeypatch.delenv("GIT_AUTHOR_EMAIL")
            return monkeypatch.undo
        repo.git("merge", "--no-ff", "--no-commit", repo.git("commit-tree", "-p", "HEAD", "-m", "Aside", "HEAD^{tree}"))
        return lambda: repo.git("merge", "--abort")

    return raise_it


def test_a_commit_that_cannot_be_made_is_a_warning_and_is_retried(repo, obstacle):
    repo.publish()
    head, clear = repo.git("rev-parse", "HEAD"), obstacle()
    assert repo.study.explore(**MINUTES).counts.total == 2
    assert ("not committed yet" in repo.warnings[0], repo.git("rev-parse", "HEAD")) == (True, head)
    clear()
    repo.git("clean", "-dfx")
    assert_whole(repo, 2)


def test_a_lock_that_cannot_be_committed_leaves_no_trace(repo, obstacle):
    clear = obstacle()
    with pytest.raises(RepositoryError, match="Nothing was locked"):
        repo.lock()
    assert (repo.git("status", "--porcelain"), repo.git("for-each-ref", "refs/planlock", "refs/tags")) == (
        "?? study.yaml",
        "",
    )
    clear()
    assert repo.lock(PLAN + "    alternative: greater\n").version == 1


def test_a_hook_that_calls_planlock_does_not_wait_for_it(repo):
    repo.publish()
    calling = hook(repo, "pre-commit", f'timeout 20 "{sys.executable}" -m planlock report')
    repo.study.explore(**MINUTES)
    assert "Take it out of the hook" in repo.warnings[0]
    calling.unlink()
    assert_whole(repo, 2)


def test_six_commands_at_once(repo):
    repo.publish()
    commands = [
        ["run"],
        ["report", "--format", "json", "--out", repo.root.parent / "out"],
        ["declare", "--comparisons", "10", "--note", "One."],
        ["declare", "--comparisons", "10", "--note", "One."],
        ["explore", "--test", "paired_t", "--by", "schedule", "--outcome", "minutes"],
        ["explore", "--test", "wilcoxon", "--by", "schedule"],
    ]

    def start(arguments):
        done = subprocess.run([sys.executable, "-m", "planlock", *arguments], cwd=repo.root, capture_output=True)
        return done.returncode, done.stderr

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(start, commands)) == [(0, b"")] * 6
    assert [path.name[:4] for path in repo.records()] == [f"000{n}" for n in range(1, 7)]
    assert_whole(repo, 23)


@pytest.mark.parametrize("damage", [b"", b"[]", b'{"format": "1"}', b"\xff\x00", None])
def test_a_damaged_record_fails_verify_and_is_restored(repo, damage):
    repo.publish()
    repo.study.declare(40, "A sweep.")
    [path] = repo.records("declaration")
    path.write_bytes(path.read_bytes().replace(b": 40", b": 4") if damage is None else damage)
    repo.commit()
    clone = repo.clone()
    assert statuses(clone.study.verify())["records"] == "failed"
    assert clone.study.audit().total == 41
    assert_whole(clone, 41)
    assert "restored" in clone.warnings[-1]


def test_damage_that_git_cannot_mend_is_disclosed(repo):
    repo.publish()
    repo.write(".planlock/study/0003-run-0123456789ab.json", "{")
    assert repo.run().unreadable == (".planlock/study/0003-run-0123456789ab.json",)
    assert "may be too low" in repo.warnings[0]


def test_a_history_that_cannot_be_read_is_not_taken_for_an_empty_one(repo):
    repo.write("data/runs.csv", runs())
    repo.commit()
    tree = repo.git("rev-parse", "HEAD:data")
    repo.git("rm", "-r", "data")
    repo.commit()
    (repo.root / ".git/objects" / tree[:2] / tree[2:]).unlink()
    with pytest.raises(RepositoryError, match="git log failed"):
        repo.lock()


def test_a_record_of_a_newer_format_stops_writing_and_masks_nothing(repo):
    repo.publish()
    content = json.loads(repo.records("run")[0].read_text()) | {"format": 99, "sequence": 3}
    content["hash"] = content_hash(content)
    repo.write(f".planlock/study/0003-run-{content['hash'][:12]}.json", json.dumps(content))
    repo.commit()
    with pytest.raises(RepositoryError, match="Upgrade planlock"):
        repo.run()
    assert len(repo.study.status().unreadable) == 1
    repo.cli("verify", status=5)
    repo.write("data/runs.csv", runs(lift=1))
    assert "may bear on this" in repo.json("verify", status=4)["checks"][3]["detail"]
