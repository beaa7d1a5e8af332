"""Writes stores.zip with the real MLflow and Optuna, which the tests do not need. Every number is made up."""

import contextlib
import math
import os
import sqlite3
import tempfile
import zipfile
from pathlib import Path

os.environ["MLFLOW_ALLOW_FILE_STORE"] = "true"

import optuna
from mlflow import MlflowClient
from mlflow.store.tracking.file_store import FileStore
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

ARTIFACTS = "mlflow-artifacts:/"
LOSSES = {"wide": [0.31, 0.35, 0.29, 0.33], "deep": [0.42, 0.38, 0.45, 0.40]}


def log(client, experiment, net, seed, loss, status="FINISHED"):
    run = client.create_run(experiment, start_time=1_700_000_000_000 + seed, run_name=f"{net}-{seed}").info.run_id
    client.log_param(run, "seed", seed)
    client.log_param(run, "rate", 0.000123456)
    client.set_tag(run, "net", net)
    client.log_metric(run, "val/loss", loss, timestamp=1, step=2)
    client.log_metric(run, "val/loss", 9.0, timestamp=2, step=1)  # later, but of an earlier step
    client.set_terminated(run, status)
    return run


def track(address):
    client = MlflowClient(address)
    final, sweep = (client.create_experiment(name, ARTIFACTS + name) for name in ("final", "sweep"))
    for net, losses in LOSSES.items():
        for seed, loss in enumerate(losses, 1):
            log(client, final, net, seed, loss)
    log(client, final, "wide", 1, 0.01, "FAILED")
    client.delete_run(log(client, final, "deep", 2, 0.99))
    for seed, loss in enumerate([0.5, math.nan, math.inf, 0.3]):
        log(client, sweep, "wide", seed, loss)
    log(client, sweep, "deep", 0, 0.6, "KILLED")


def objective(trial):
    trial.suggest_categorical("net", ["wide", "deep"])
    if trial.number == 1:
        trial.report(0.001, step=0)
        raise optuna.TrialPruned
    return [0.5, None, math.nan, 0.2, math.inf, 0.4][trial.number]


target = Path(__file__).resolve().with_name("stores.zip")
with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    FileStore("mlruns", ARTIFACTS)
    SqlAlchemyStore("sqlite:///mlflow.db", ARTIFACTS)
    track("mlruns")
    track("sqlite:///mlflow.db")
    study = optuna.create_study(storage="sqlite:///optuna.db", study_name="nets", direction="minimize")
    for net in "wide", "wide", "deep", "deep", "wide", "wide", "deep":  # the last is never started
        study.enqueue_trial({"net": net})
    study.optimize(objective, n_trials=6)
    for name in "mlflow.db", "optuna.db":
        sqlite3.connect(name).executescript("pragma page_size = 512; vacuum")
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted(path for path in Path().rglob("*") if path.is_file()):
            archive.write(file)
