"""Databases, trackers and packed logs as data. The stores are those that MLflow 3.19 and Optuna 5.1 wrote."""

import contextlib
import os
import sqlite3
import zipfile
from pathlib import Path

import duckdb
import pytest
import yaml
import zstandard

import planlock
from planlock import DataError, UsageError
from support import COLD, PLAN, WARM, P, kinds, runs, statuses

ROWS = [(seed + 1, name, scores[seed], 30.5) for seed in range(8) for name, scores in (("warm", WARM), ("cold", COLD))]
TRACKED = """\
planlock: 1
title: Wide against deep
data:
  path: {}
  format: mlflow
  experiment: final
  columns:
    seed: {{type: id, from: params.seed}}
    rate: {{type: number, from: params.rate}}
    net: {{levels: [wide, deep], from: tags.net}}
    loss: {{type: number, from: metrics.val/loss}}
  unit: seed
sample: {{seeds: 1..4}}
primary_outcome: loss
hypotheses:
  H1: {{claim: The losses differ., test: paired_t, by: net}}
"""
CONNECT = {"lab.sqlite": sqlite3.connect, "lab.duckdb": duckdb.connect}


def in_table(file, table="runs"):
    return PLAN.replace("data/runs.csv", f"{file}\n  table: {table}")


def fill(connection, table="runs", rows=ROWS):
    connection.execute(f"create table {table} (seed integer, schedule text, score double, minutes double)")
    connection.executemany(f"insert into {table} values (?, ?, ?, ?)", rows)
    connection.commit()


def unpack(repo, start, keep=lambda name: True):
    with zipfile.ZipFile(Path(__file__).parent / "trackers/stores.zip") as archive:
        for name in archive.namelist():
            if name.startswith(start) and keep(name):
                repo.write(name, archive.read(name))


def experiment_folder(repo, name):
    return next(meta.parent for meta in repo.root.glob("mlruns/*/meta.yaml") if f"name: {name}" in meta.read_text())


@pytest.mark.parametrize("file", CONNECT)
def test_a_database_may_be_older_than_the_lock_while_its_table_is_not(repo, file):
    with contextlib.closing(CONNECT[file](repo.root / file)) as connection:
        fill(connection, "pilot", ROWS[:2])
    repo.commit()
    repo.lock(in_table(file, "'Final \"runs\"'"))
    assert "waiting for data" in repo.study.status().plans[0].state
    with contextlib.closing(CONNECT[file](repo.root / file)) as connection:
        fill(connection, '"Final ""runs"""')
    repo.commit()
    results = repo.run()
    assert (results.status, results.comparisons[0].p) == ("as_planned", pytest.approx(P))
    assert repo.git("status", "--porcelain") == ""
    assert repo.clone().study.verify().passed


def test_rows_that_git_once_held_stop_the_lock(repo):
    with contextlib.closing(sqlite3.connect(repo.root / "lab.sqlite")) as connection:
        fill(connection)
        repo.commit()
        connection.execute("drop table runs")
    repo.commit()
    with pytest.raises(UsageError, match=r"lab\.sqlite"):
        repo.lock(in_table("lab.sqlite"))


def test_rows_in_the_journal_of_an_open_database_are_read(repo):
    repo.lock(in_table("lab.sqlite"))
    with contextlib.closing(sqlite3.connect(repo.root / "lab.sqlite")) as connection:
        connection.execute("pragma journal_mode = wal")
        fill(connection)
        assert repo.run().comparisons[0].p == pytest.approx(P)
        connection.execute("update runs set score = 70 where seed = 1 and schedule = 'warm'")
        connection.commit()
        assert kinds(repo.run()) == {"data_changed"}


def test_a_cell_of_sqlite_keeps_its_own_type(repo):
    repo.lock(in_table("lab.sqlite"))
    with contextlib.closing(sqlite3.connect(repo.root / "lab.sqlite")) as connection:
        fill(connection)
        connection.execute("update runs set score = 'crashed' where rowid = 3")
        connection.commit()
    with pytest.raises(DataError, match=r"row 3.*crashed"):
        repo.run()


@pytest.mark.parametrize(
    ("file", "source"),
    [
        ("lab.duckdb", "read_csv('{}')"),
        ("lab.sqlite", "(with recursive r(seed) as (select 1 union all select seed from r) select count(*) from r)"),
    ],
)
def test_a_view_reads_no_other_file_and_ends(repo, file, source):
    repo.lock(in_table(file))
    outside = repo.write("outside.csv", runs())
    columns = "*" if "duck" in file else "1 as seed, 'warm' as schedule, \"count(*)\" as score, 1 as minutes"
    with contextlib.closing(CONNECT[file](repo.root / file)) as connection:
        connection.execute(f"create view runs as select {columns} from {source.format(outside)}")
    with pytest.raises(DataError, match="cannot be read"):
        repo.run()


@pytest.mark.parametrize("store", ["mlflow.db", "mlruns"])
def test_mlflow_gives_the_last_step_of_each_finished_run(repo, store):
    repo.lock(TRACKED.format(store))
    unpack(repo, store)
    repo.commit()
    results = repo.run()
    # R: t.test(c(.31, .35, .29, .33), c(.42, .38, .45, .40), paired = TRUE)$estimate
    assert (results.status, results.comparisons[0].estimate.value) == ("as_planned", pytest.approx(-0.0925))
    assert repo.clone().study.verify().passed


def test_an_older_experiment_in_the_same_folder_accuses_nobody(repo):
    unpack(repo, "mlruns")
    final = experiment_folder(repo, "final")
    held = [run.rename(repo.root.parent / run.name) for run in final.glob("*/") if run.is_dir()]
    os.utime(final / "meta.yaml", (1e9, 1e9))
    repo.commit()
    repo.lock(TRACKED.format("mlruns"))
    for run in held:
        run.rename(final / run.name)
    repo.commit()
    assert repo.run().status == "as_planned"
    assert repo.clone().study.verify().passed


@pytest.mark.parametrize("store", ["mlflow.db", "mlruns"])
def test_runs_that_exist_stop_the_lock(repo, store):
    unpack(repo, store)
    with pytest.raises(UsageError, match="must come after the lock"):
        repo.lock(TRACKED.format(store))


@pytest.mark.parametrize("store", ["mlflow.db", "mlruns"])
def test_a_plan_is_drafted_from_a_tracker(repo, store):
    unpack(repo, store)
    planlock.init(repo.root / "study.yaml", like=repo.root / store)
    plan = yaml.safe_load(repo.read("study.yaml"))
    assert (plan["data"]["experiment"], plan["hypotheses"]["H1"]["test"]) == ("final", "paired_t")
    assert repo.study.check(repo.root / store).data.rows == 8


@pytest.mark.parametrize("store", ["mlflow.db", "mlruns"])
def test_a_search_in_mlflow_counts_runs_that_diverged_or_were_killed(repo, store):
    repo.lock()
    unpack(repo, store)
    options = {"score": "metrics.val/loss", "by": "tags.net", "experiment": "sweep", "lower": True}
    groups = repo.study.declare(note="Rates", search=repo.root / store, **options).search.groups
    assert [(group.name, group.trials, group.scored, group.best) for group in groups] == [
        ("deep", 1, 1, 0.6),
        ("wide", 4, 2, 0.3),
    ]


def test_optuna_says_itself_that_less_is_better_and_a_pruned_trial_has_no_score(repo):
    repo.lock()
    unpack(repo, "optuna.db")
    search = repo.study.declare(note="Nets", search=repo.root / "optuna.db", score="value", by="params.net").search
    assert search.lower
    assert [(group.trials, group.scored, group.best) for group in search.groups] == [(2, 1, 0.2), (4, 2, 0.4)]
    assert search.groups[1].expected_best == pytest.approx([0.45, 0.425])  # of .4 and .5, over all 2 and all 4 draws


def test_a_search_grows_and_never_shrinks(repo):
    repo.publish()

    def declare(*scores):
        file = repo.write("sweep.csv", "net,score\n" + "".join(f"{row}\n" for row in scores))
        return repo.study.declare(note="Rates", search=file, score="score", by="net").counts

    declare("a,1", "b,2", "b,")
    counts = declare("a,1", "a,3", "b,2", "b,")
    assert (counts.searched, counts.total) == (4, 1)
    with pytest.raises(UsageError, match="2 trials of b, and now has 1"):
        declare("a,1", "a,3", "a,4", "b,2")
    assert set(statuses(repo.study.verify()).values()) == {"passed"}


def test_a_log_under_zstd_that_is_cut_short_is_refused(repo):
    repo.lock(PLAN.replace("runs.csv", "runs.csv.zst"))
    lines = runs().encode().splitlines(keepends=True)
    packed = b"".join(map(zstandard.compress, lines))
    repo.write("data/runs.csv.zst", packed[:-3])
    with pytest.raises(DataError, match="cut short"):
        repo.run()
    repo.write("data/runs.csv.zst", packed)
    assert repo.run().comparisons[0].p == pytest.approx(P)


def test_a_draft_takes_the_labels_of_spss_and_the_codes_of_likert_items(repo):
    import polars as pl
    import pyreadstat

    answers = ["Agree", "Strongly agree", "Disagree", "Agree"]
    frame = pl.DataFrame({"id": [1, 2, 3, 4], "arm": [1.0, 2, 1, 2], "q1": answers, "q2": [1.0, 2, 9, 5]})
    labels = {"arm": {1: "Drug", 2: "Placebo"}, "q2": {1: "Not at all", 5: "Very", 9: "Refused"}}
    file = repo.root / "pilot.sav"
    pyreadstat.write_sav(frame, file, column_labels={"q2": "Calm?"}, variable_value_labels=labels)
    planlock.init(repo.root / "study.yaml", like=file)
    columns = yaml.safe_load(repo.read("study.yaml"))["data"]["columns"]
    assert columns["arm"] == {"levels": ["Drug", "Placebo"], "codes": {"1": "Drug", "2": "Placebo"}}
    assert list(columns["q1"]["codes"].items())[2:4] == [("Neither agree nor disagree", 3), ("Agree", 4)]
    assert columns["q2"] == {"type": "number", "missing": ["9"], "label": "Calm?"}
    assert repo.study.check(file).data.rows == 4
