"""How planlock's own time grows, on simulated data.

Usage: python benchmarks/at_scale.py [tests] [readers] [record] [planning]
"""

import json
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pyreadstat
from harness import PLANLOCK, locked, plan, stopwatch

import planlock
from planlock.analysis.judge import judge
from planlock.analysis.stages import Context
from planlock.analysis.table import prepare
from planlock.core.records import Exploration
from planlock.data.load import load
from planlock.ledger.git import Git
from planlock.ledger.store import writing
from planlock.methods.designs import Design
from planlock.methods.registry import catalogue
from planlock.plan.load import validate
from planlock.plan.source import Source

RANDOM = np.random.default_rng(9)
COLUMNS = {"item": "id", "site": "id", "arm": ["a", "b"], "x": "number", "y": "number", "hit": "binary"}
OPTIONS = {
    "sigma": 1,
    "with": "x",
    "predictors": "x + arm",
    "groups": "site",
    "p1": 0.51,
    "order_by": "x",
    "test_fraction": 0.1,
}
# These need a table of another shape, or a program. features.py and against_r.py time the models among them.
OTHER_TABLES = {"bradley_terry", "count_model", "cox_model", "log_rank", "mmrm", "ordinal_model", "rm_anova"}
OTHER_TABLES |= {"mediation", "script", "seeds_and_items"}


def table(rows):
    index = np.arange(rows)
    y = RANDOM.normal(size=rows) + RANDOM.normal(size=rows // 6 + 1)[index // 6]
    names = {"item": index // 2, "site": index // 6, "arm": pl.Series(["a", "b"])[index % 2]}
    return pl.DataFrame(names | {"x": RANDOM.normal(size=rows).round(6), "y": y.round(6), "hit": (y > 0).astype(int)})


def seconds(work, *arguments):
    started = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - started


def tests(folder):
    """The analysis alone, with 199 draws."""
    sizes = 30, 10_000, 100_000, 1_000_000
    print(f"{'rows':24}" + "".join(f"{size:>10,}" for size in sizes))
    tables = []
    for size in sizes:
        table(size).write_csv(folder / "data.csv")
        tables.append(load(validate(Source("", plan(COLUMNS, {"test": "one_sample_t"}))), folder))
    for name, test in catalogue().items():
        if name in OTHER_TABLES:
            continue
        options = {
            key: OPTIONS[key]
            for own, field in test.model_fields.items()
            if field.is_required() and (key := field.alias or own) in OPTIONS
        }
        options |= {"groups": "site"} if name == "mixed_model" else {}
        hypothesis = {"test": {"name": name, **options}, "alternative": test.alternatives[0]}
        hypothesis |= {"outcome": "y" if "number" in test.outcome_types else "hit"}
        hypothesis |= ({} if test.designs[0] is Design.ONE else {"by": "arm"}) | (
            {"unit": "item"} if test.designs[0].matched else {}
        )
        checked = validate(
            Source("", plan(COLUMNS, hypothesis, families={"main": {"correction": "none"}}, resampling={"draws": 199}))
        )
        times = [seconds(judge, checked, prepare(checked, data, ()), Context()) for data in (tables[0], *tables)]
        print(f"{name:24}" + "".join(f"{one:10.3f}" for one in times[1:]), flush=True)


def _harness_logs(folder, tasks):
    (folder / "results_2026-01-01T00-00-00.json").write_text('{"model_name": "m"}')
    for task in range(tasks):
        rows = ({"doc_id": item, "doc": {"q": f"task {task} " * 250}, "y": RANDOM.random()} for item in range(250))
        (folder / f"samples_t{task}_2026-01-01T00-00-00.jsonl").write_text("\n".join(map(json.dumps, rows)))


def _inspect_log(folder, samples):
    with zipfile.ZipFile(folder / "log.eval", "w", zipfile.ZIP_DEFLATED) as log:
        log.writestr("header.json", json.dumps({"status": "success", "eval": {"model": "m", "task": "t"}}))
        for item in range(samples):
            sample = {"id": item, "epoch": 1, "events": ["words " * 50] * 20, "scores": {"y": {"value": "C"}}}
            log.writestr(f"samples/{item}_epoch_1.json", json.dumps(sample))


def readers(folder):
    def many_files(into, files):
        for index, part in enumerate(table(files * 20).iter_slices(20)):
            part.write_csv(into / f"{index}.csv")

    def spss(write, name):
        return lambda into, rows: write(table(rows), str(into / name))

    only_y = {"y": "number"}
    kinds = [
        ("csv", "rows", 100_000, COLUMNS, lambda into, rows: table(rows).write_csv(into / "a")),
        (
            "csv",
            "rows, decimal commas",
            100_000,
            COLUMNS,
            lambda into, rows: table(rows).write_csv(into / "a", separator=";", decimal_comma=True),
        ),
        ("csv", "files", 100, COLUMNS, many_files),
        ("jsonl", "rows", 100_000, COLUMNS, lambda into, rows: table(rows).write_ndjson(into / "a")),
        ("json", "rows", 100_000, COLUMNS, lambda into, rows: table(rows).write_json(into / "a")),
        ("parquet", "rows", 100_000, COLUMNS, lambda into, rows: table(rows).write_parquet(into / "a")),
        ("excel", "rows", 5000, COLUMNS, lambda into, rows: table(rows).write_excel(into / "a.xlsx")),
        ("spss", "rows", 10_000, COLUMNS, spss(pyreadstat.write_sav, "a.sav")),
        ("stata", "rows", 10_000, COLUMNS, spss(pyreadstat.write_dta, "a.dta")),
        (
            "lines",
            "rows",
            100_000,
            {"y": {"type": "number", "from": "text"}},
            lambda into, rows: table(rows).select("y").write_csv(into / "a", include_header=False),
        ),
        ("lm_eval", "tasks", 57, only_y | {"task": "id", "doc_id": "id"}, _harness_logs),
        ("inspect", "samples", 1000, only_y | {"id": "id"}, _inspect_log),
    ]
    for number, (form, what, usual, columns, write) in enumerate(kinds):
        times = []
        for size in usual, 10 * usual:
            (into := folder / f"{number}-{size}").mkdir()
            write(into, size)
            checked = validate(Source("", plan(columns, {"test": "one_sample_t"}, {"path": "*", "format": form})))
            times.append(min(seconds(lambda: load(checked, into).values) for _ in range(2)))  # noqa: B023
        print(f"{form:8}{usual:>8,} {what:22}{times[0]:6.2f} s; ten times that {times[1]:6.2f} s", flush=True)


def record(folder):
    """10,000 commits, of which 1,000 each add a record."""
    study = planlock.Study(locked(folder, plan(COLUMNS, {"test": "welch_t", "by": "arm"})) / "study.yaml")
    table(60).write_csv(folder / "data.csv")
    study.explore(test="student_t", by="arm")
    stream = []
    with writing(git := Git(folder), print) as ledger:
        [model] = ledger.history.of("study", Exploration)
        for commit in range(10_000):
            file, text = f"notes/{commit % 50}.txt", str(commit).encode()
            if commit % 10 == 0:
                comparisons = (
                    model.analysis.comparisons[0].model_copy(update={"key": str(commit), "p": RANDOM.random()}),
                )
                made, (_, file, text) = ledger.sealed(
                    model.model_copy(
                        update={"analysis": model.analysis.model_copy(update={"comparisons": comparisons})}
                    )
                )
                ledger.history.add(made)
            start = f"from {ledger.head}\n" * (not commit)
            stream.append(
                (
                    f"commit refs/heads/long\ncommitter b <b@example.org> {commit} +0000\ndata 1\nx\n{start}"
                    f"M 644 "
                    f"inline {file}\ndata {len(text)}\n"
                ).encode()
                + text
            )
    subprocess.run(["git", "fast-import", "--quiet"], cwd=folder, input=b"".join(stream), check=True)
    git.run("switch", "--quiet", "long")
    for command in "status", "run", "audit", "report", "verify":
        print(f"{command:8}{stopwatch([*PLANLOCK, command], folder)[0]:6.2f} s", flush=True)


def planning(folder):
    outcomes = plan(
        {"arm": ["a", "b"], "y1..y20": "number"},
        {"test": "welch_t", "by": "arm", "outcome": "y1..y20"},
        sample={"per_group": 64},
        primary_outcome="y1",
    )
    print(
        "2,000 rehearsals of 20 t-tests: "
        f"{stopwatch([*PLANLOCK, 'rehearse', '--repeat', '2000'], locked(folder / 'r', outcomes))[0]:.2f} s"
    )
    command = ["sh", "-c", 'printf "y\\n$0\\n" > "$1"', "{seed}", "{path}"]
    jobs = plan(
        {"seed": "id", "y": "number"},
        {"test": "one_sample_t"},
        {"path": "runs/{seed}.csv"},
        sample={"seeds": "1..200"},
        collect={"command": command},
    )
    print(
        "collect, 200 trivial jobs: "
        f"{stopwatch([*PLANLOCK, 'collect'], locked(folder / 'c', jobs))[0] * 5:.1f} ms a job"
    )
    planlock.demo(folder / "d")
    for command in "--help", "check", "lock", "status", "audit", "export", "verify":
        print(f"{command}, the demo: {stopwatch([*PLANLOCK, command], folder / 'd')[0]:.2f} s")


for part in sys.argv[1:] or ["tests", "readers", "record", "planning"]:
    with tempfile.TemporaryDirectory() as scratch:
        {"tests": tests, "readers": readers, "record": record, "planning": planning}[part](Path(scratch).resolve())
