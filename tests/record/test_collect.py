"""`collect` on this machine and on a Dask cluster, and `rehearse` on the same cluster."""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from distributed import Client, LocalCluster

from planlock import Study, UsageError
from planlock.execution import executors
from support import PLAN, kinds, posix, statuses

COLLECTING = """\
planlock: 1
title: Two arms
data:
  path: data/{arm}/{seed}.csv
  columns: {seed: id, arm: [a, b], score: number}
  unit: seed
sample: {seeds: 1..3}
primary_outcome: score
hypotheses: {H1: {claim: The arms differ., test: paired_t, by: arm}}
collect: {command: [sh, job.sh, '{seed}', '{arm}', '{path}'], code: job.sh}
"""
# After writing half of its file, a job does what orders/SEED says.
JOB = """\
printf '%s %s\\n' "$1" "$2" >> calls
echo score > "$3"
if [ -f "orders/$1" ]; then . "orders/$1"; fi
printf '%s' "$3" | cksum | cut -c1-4 >> "$3"
"""
HANG = 'rm "orders/$1"; sleep 60 & echo "$! $PPID" > pids.tmp; mv pids.tmp pids; wait\n'
REHEARSED = PLAN + "    expect: {effect: 0.8}\n"


@pytest.fixture
def locked(repo):
    repo.write("job.sh", JOB)
    repo.lock(COLLECTING)
    return repo


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def hanging(repo):
    """Once a job hangs: the process that it started, and the one that runs it."""
    until((repo.root / "pids").exists)
    return [int(pid) for pid in repo.read("pids").split()]


def gone(pid):
    with contextlib.suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


def attempts(repo):
    return [one for path in repo.records("collection") for one in json.loads(path.read_text()).get("finished", [])]


def test_each_job_runs_once_in_one_commit(locked):
    assert locked.study.status().next.startswith("planlock collect")
    first, second = locked.study.collect(), locked.study.collect()
    assert (first.jobs, first.succeeded, second.skipped, second.succeeded) == (6, 6, 6, 0)
    assert sorted(locked.read("calls").splitlines()) == [f"{seed} {arm}" for seed in "123" for arm in "ab"]
    assert locked.git("rev-list", "--count", "planlock/study/v1..") == "1"
    assert locked.git("status", "--porcelain").splitlines() == ["?? calls", "?? data/"]
    assert not locked.run().deviations


def test_jobs_run_side_by_side_and_are_on_record_first(locked):
    for seed in "123":
        waiting = "until [ $(wc -l < calls) -ge 3 ]; do sleep 0.02; done"
        locked.write(f"orders/{seed}", f'grep -q "$3" .planlock/study/*collection* || exit 9; {waiting}')
    assert locked.json("collect", "--jobs", 3, "--timeout", 20)["succeeded"] == 6


@pytest.mark.parametrize(
    ("order", "problem"),
    [("echo Out of memory >&2; exit 7", "exited with 7"), (': > "$3"; exit', "no file"), (HANG, "time limit")],
    ids=["failure", "empty file", "timeout"],
)
def test_a_failed_job_leaves_no_data_and_is_tried_again(locked, order, problem):
    locked.write("orders/2", f'if [ "$2" = a ]; then\n{order}\nfi')
    collected = locked.study.collect(timeout=1.5)
    [failure] = collected.failed
    assert (collected.succeeded, failure.path, problem in failure.problem) == (5, "data/a/2.csv", True)
    assert not (locked.root / failure.path).exists()
    if order == HANG:
        until(lambda: gone(hanging(locked)[0]))
    shutil.rmtree(locked.root / "orders")
    assert locked.study.collect().succeeded == 1
    assert not locked.run().deviations
    assert len(attempts(locked)) == 7


def test_a_command_that_cannot_start(repo):
    repo.write("job.sh", JOB)
    repo.lock(COLLECTING.replace("[sh, job.sh,", "[./job.sh,"))
    assert ["could not start" in one.problem for one in repo.study.collect().failed] == [True] * 6


def test_an_interruption_ends_the_jobs_and_collecting_resumes(locked):
    def interrupt(*progress):
        hanging(locked)
        raise KeyboardInterrupt

    locked.write("orders/2", HANG)
    with pytest.raises(KeyboardInterrupt):
        Study(locked.root, progress=interrupt).collect(jobs=2)
    until(lambda: gone(hanging(locked)[0]))
    assert [path.name for path in locked.root.glob("data/*/*")] == ["1.csv"]
    assert not locked.git("status", "--porcelain", ".planlock")
    assert locked.study.collect().skipped == 1
    assert not locked.run().deviations


@posix
def test_a_job_that_catches_ctrl_c_has_not_succeeded(locked):
    locked.write("orders/2", "trap 'exit 0' INT; touch started; while :; do sleep 0.02; done")
    # A test that runs in the background inherits an ignored SIGINT.
    script = "import signal; signal.signal(2, signal.default_int_handler); from planlock.cli import main; main()"
    with subprocess.Popen([sys.executable, "-c", script, "collect"], cwd=locked.root, process_group=0) as process:
        until((locked.root / "started").exists)
        os.killpg(process.pid, signal.SIGINT)
    assert (process.returncode, [path.name for path in locked.root.glob("data/*/*")]) == (130, ["1.csv"])


def test_after_a_kill_no_partial_file_passes_for_data(locked):
    locked.write("orders/2", HANG)
    with subprocess.Popen([sys.executable, "-m", "planlock", "collect"], cwd=locked.root) as process:
        try:
            orphan, _ = hanging(locked)
            until(lambda: any(path.stat().st_size for path in locked.root.glob(".planlock/.logs/*/*.running")))
            with pytest.raises(UsageError, match="Another"):
                locked.study.collect()
        finally:
            process.kill()
    for look in locked.run, lambda: locked.study.explore(test="wilcoxon", by="arm"):
        with pytest.raises(UsageError, match="may be partial"):
            look()
    resumed = locked.study.collect()
    assert (resumed.skipped, resumed.succeeded) == (1, 5)
    until(lambda: gone(orphan))
    assert not locked.run().deviations


@pytest.mark.parametrize(
    "level", ["org/model:7b", "../up", "a b; touch x $(touch x) 'q'", "{seed}", "100%2F[*]", ".é", "-n", "x" * 252]
)
def test_awkward_levels_reach_the_command_whole_and_stay_in_their_folder(repo, level):
    repo.write("job.sh", JOB)
    repo.lock(COLLECTING.replace("[a, b]", json.dumps([level, "b"])))
    assert not repo.study.collect(jobs=2).failed
    assert f"1 {level}" in repo.read("calls").splitlines()
    assert (len(list(repo.root.glob("data/*/*.csv"))), (repo.root / "x").exists()) == (6, False)
    results = repo.run()
    assert (results.comparisons[0].groups, results.deviations) == ((level, "b"), ())


def test_jobs_never_share_a_log(repo):
    repo.write("job.sh", "exit 1\n")
    plan = COLLECTING.replace("{arm}/", "{arm}/{size}/").replace("[a, b],", "[a, a+b], size: [c, b+c],")
    repo.lock(plan)
    assert len({failure.log for failure in repo.study.collect().failed}) == 12


def test_a_job_may_write_a_folder_of_logs(repo):
    log = {"eval": {"model": "m", "task": "t"}, "status": "success", "samples": [{"id": 1, "epoch": 1, "scores": {}}]}
    log["samples"][0]["scores"] = {"score": {"value": "SCORE"}}
    repo.write("log.json", json.dumps(log))
    script = 'mkdir "$3"; sed s/SCORE/$(echo "$3" | cksum | cut -c1-4)/ log.json > "$3/log.json"; [ ! -f "orders/$1" ]'
    repo.write("job.sh", script)
    repo.lock(COLLECTING.replace(".csv", "\n  format: inspect"))
    order = repo.write("orders/2", "")
    for _ in range(2):
        assert len(repo.study.collect().failed) == 2
        assert not list(repo.root.glob("data/*/2"))
    order.unlink()
    assert repo.study.collect().succeeded == 2
    assert not repo.run().deviations
    shutil.copy(repo.root / "data/a/1/log.json", repo.root / "data/a/2")
    assert "collection_repeated" in kinds(repo.run())


def test_a_file_that_no_job_wrote_is_left_alone(locked):
    locked.write("data/a/1.csv", "score\n5\n")
    assert (locked.study.collect().skipped, locked.read("data/a/1.csv")) == (1, "score\n5\n")


@pytest.mark.parametrize("how", ["again", "replaced"])
def test_a_repeated_job_is_a_deviation(locked, how):
    locked.study.collect()
    if how == "again":
        locked.git("reset", "--hard", "planlock/study/v1")
        (locked.root / "data/b/3.csv").unlink()
        locked.study.collect()
    else:
        locked.write("data/b/3.csv", "score\n1\n")
    [found] = locked.run().deviations
    assert (found.kind, found.timing, "data/b/3.csv" in found.actual) == ("collection_repeated", "after_data", True)


def test_code_that_differed_while_it_collected_stays_a_deviation(locked):
    locked.write("job.sh", JOB + "true\n")
    locked.study.collect()
    locked.write("job.sh", JOB)
    assert kinds(locked.run()) == {"code_changed"}


def test_output_that_equals_a_pilots_is_still_new(repo, tmp_path):
    repo.write("job.sh", JOB)
    (repo.root / "data/a").mkdir(parents=True)
    subprocess.run(["sh", "job.sh", "1", "a", "data/a/1.csv"], cwd=repo.root, check=True)
    (repo.root / "data").rename(repo.root / "pilot")
    repo.commit()
    repo.lock(COLLECTING)
    repo.study.collect()
    assert not repo.run().deviations
    (repo.root / "data").rename(tmp_path / "private")
    found = statuses(repo.study.verify(data=tmp_path / "private"))
    assert (found["results"], found["order"]) == ("passed", "unverifiable")


@pytest.mark.parametrize("options", [{"jobs": 0}, {"timeout": 0}, {"value": "x"}])
def test_collect_refuses(locked, options):
    with pytest.raises(UsageError):
        locked.study.collect(**options)
    assert not locked.records("collection")


def test_a_scheduler_that_does_not_answer(locked, monkeypatch):
    monkeypatch.setattr(executors, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        with pytest.raises(UsageError, match="No Dask scheduler answers"):
            locked.study.collect(scheduler=f"tcp://127.0.0.1:{closed.getsockname()[1]}")
    assert not locked.records("collection")


def local_cluster(folder, **options):
    return LocalCluster(
        host="127.0.0.1",
        protocol="tcp",
        threads_per_worker=1,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        local_directory=str(folder),
        **options,
    )


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with local_cluster(tmp_path_factory.mktemp("dask"), n_workers=2) as made, Client(made, set_as_default=False) as own:
        yield own


@posix
def test_a_cluster_hands_on_the_job_of_a_killed_worker(locked, cluster):
    cluster.wait_for_workers(2)
    locked.write("orders/2", HANG)
    with ThreadPoolExecutor(1) as pool:
        collecting = pool.submit(locked.study.collect, scheduler=cluster.scheduler.address, jobs=1)
        orphan, worker = hanging(locked)
        until(lambda: any(path.stat().st_size for path in locked.root.glob(".planlock/.logs/*/*.running")))
        assert worker in cluster.run(os.getpid).values()
        os.kill(worker, signal.SIGKILL)
        assert collecting.result().succeeded == 6
    until(lambda: gone(orphan))
    assert [one["problem"] for one in attempts(locked) if one.get("problem")] == ["its worker was lost"]
    assert not locked.run().deviations


@posix
def test_a_rehearsal_is_the_same_on_any_number_of_workers(repo, cluster):
    def kill_a_worker(*progress):
        if workers:
            os.kill(workers.pop(), signal.SIGKILL)

    repo.write("study.yaml", REHEARSED)
    cluster.wait_for_workers(2)
    alone, workers = repo.study.rehearse(80, seed=3), list(cluster.run(os.getpid).values())[:1]
    assert Study(repo.root, progress=kill_a_worker).rehearse(80, seed=3, scheduler=cluster.scheduler.address) == alone
    assert not workers
    assert repo.study.rehearse(80, seed=3, scheduler=cluster.scheduler.address, jobs=20) == alone
    assert repo.study.rehearse(80, seed=3, jobs=2) == alone
    assert repo.study.rehearse(80, seed=4) != alone
    assert not (repo.root / ".planlock").exists()


def test_a_scheduler_that_goes_away_is_not_waited_for(locked, tmp_path, monkeypatch):
    monkeypatch.setattr(executors, "CONNECT_SECONDS", 2)
    locked.write("orders/2", HANG)
    with ThreadPoolExecutor(1) as pool:
        with local_cluster(tmp_path, n_workers=1) as doomed:
            collecting = pool.submit(locked.study.collect, scheduler=doomed.scheduler_address)
            orphan, _ = hanging(locked)
        with pytest.raises(UsageError, match="this command again"):
            collecting.result()
    until(lambda: gone(orphan))
    assert locked.study.collect().skipped == 1
    assert not locked.run().deviations


def test_a_cluster_without_workers(locked, tmp_path, monkeypatch):
    monkeypatch.setattr(executors, "CONNECT_SECONDS", 0.2)
    with local_cluster(tmp_path, n_workers=0) as empty, pytest.raises(UsageError, match="no workers"):
        locked.study.collect(scheduler=empty.scheduler_address)
