"""Whole features through the command line and through Python, on a small and a large simulated study.

Usage: python benchmarks/features.py [FEATURE ...]. Python's times are of a later call, with the imports done.
"""

import contextlib
import sqlite3
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import polars as pl
from harness import PLANLOCK, locked, plan, stopwatch

import planlock

RANDOM = np.random.default_rng(21)
ARMS = pl.Series(["a", "b", "c", "d"])
TWO = {"arm": ["a", "b"], "x": "number", "y": "number", "hit": "binary"}


def two_arms(rows):
    x = RANDOM.normal(size=rows)
    y = RANDOM.poisson(np.exp(1 + 0.3 * x + RANDOM.normal(0, 0.4, rows))).clip(0, 20)
    return pl.DataFrame(
        {"arm": ARMS[np.arange(rows) % 2], "x": x.round(4), "y": y, "hit": RANDOM.integers(2, size=rows)}
    )


def model(name, **options):
    return lambda rows: (plan(TWO, {"test": {"name": name, "predictors": "arm + x", **options}}), two_arms(rows))


def seeds_and_items(rows):
    arm, seed, item = (axis.ravel() for axis in np.indices((4, 5, rows // 20)))
    table = pl.DataFrame({"arm": ARMS[arm], "seed": seed, "item": item, "y": RANDOM.integers(2, size=rows)})
    columns = {"arm": ARMS.to_list(), "seed": "id", "item": "id", "y": "binary"}
    return plan(
        columns, {"test": {"name": "seeds_and_items", "items": "item"}, "by": "arm", "compare": "all_pairs"}
    ), table


def contests(rows):
    left = RANDOM.integers(4, size=rows)
    right = (left + RANDOM.integers(1, 4, rows)) % 4
    table = pl.DataFrame({"left": ARMS[left], "right": ARMS[right], "y": RANDOM.integers(2, size=rows)})
    columns = {"left": ARMS.to_list(), "right": ARMS.to_list(), "y": "binary"}
    return plan(columns, {"test": {"name": "bradley_terry", "first": "left", "second": "right"}}), table


def visits(rows):
    patient, visit = np.divmod(np.arange(rows), 4)
    y = RANDOM.normal(size=rows)[patient] + RANDOM.normal(size=rows)
    table = pl.DataFrame({"patient": patient, "arm": ARMS[patient % 2], "visit": ARMS[visit], "y": y.round(4)})
    columns = {"patient": "id", "arm": ["a", "b"], "visit": ARMS.to_list(), "y": "number"}
    test = {"name": "mmrm", "predictors": "arm * visit", "groups": "patient", "visit": "visit"}
    return plan(columns, {"test": test, "by": "arm", "at": {"visit": "d"}}), table


def rules(rows):
    hypothesis = {"test": "welch_t", "by": "arm", "criterion": "ci_low > 0 and p_adjusted <= alpha", "subgroups": "hit"}
    conclusions = {"launch": [{"when": "H1.supported", "then": "ship"}, {"then": "hold"}]}
    return plan(TWO, hypothesis, conclusions=conclusions), two_arms(rows)


def anytime(rows):
    sample = {"looks": "anytime", "n": rows, "order_by": "x"}
    return plan(TWO, {"test": "welch_t", "by": "arm"}, sample=sample), two_arms(rows)


def in_sqlite(rows):
    return plan(TWO, {"test": "welch_t", "by": "arm"}, {"path": "data.db", "table": "rows"}), two_arms(rows)


def many_outcomes(count):
    table = pl.DataFrame(RANDOM.normal(size=(50, count)).round(4), schema=[f"y{k + 1}" for k in range(count)])
    return plan(
        {f"y1..y{count}": "number"}, {"test": "one_sample_t", "outcome": f"y1..y{count}"}, primary_outcome="y1"
    ), table


RUNS = {
    "count_model": (model("count_model"), 200, 200_000),
    "ordinal_model": (model("ordinal_model"), 200, 20_000),
    "cox_model": (model("cox_model", event="hit"), 200, 1_000_000),
    "mmrm": (visits, 200, 20_000),
    "seeds_and_items": (seeds_and_items, 2000, 280_000),
    "bradley_terry": (contests, 200, 1_000_000),
    "rules": (rules, 200, 1_000_000),
    "anytime": (anytime, 200, 1_000_000),
    "sqlite": (in_sqlite, 200, 1_000_000),
}


def study_of(folder, content, table):
    locked(folder, content)
    if "table" in content["data"]:
        with contextlib.closing(sqlite3.connect(folder / "data.db")) as database, database:
            database.execute(f"create table rows ({', '.join(table.columns)})")
            database.executemany("insert into rows values (?, ?, ?, ?)", table.iter_rows())
    else:
        table.write_csv(folder / "data.csv")
    return planlock.Study(folder / "study.yaml")


def seconds(call):
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def show(name, size, command, call):
    print(f"{name:18}{size:>10,}   command {command:5.2f} s   Python {call:5.2f} s", flush=True)


def runs(scratch, name):
    make, *sizes = RUNS[name]
    study_of(scratch / "first", *make(sizes[0])).run()
    for size in sizes:
        content, table = make(size)
        study_of(scratch / f"command-{size}", content, table)
        command = stopwatch([*PLANLOCK, "run", "--json"], scratch / f"command-{size}")[0]
        show(name, size, command, seconds(study_of(scratch / f"python-{size}", content, table).run))


def manuscript(results):
    """100 pages of 500 words, with five results on each."""
    stated = [f"t(49) = {each.statistic.value:.2f}, p = {each.p:.5f}" for each in results.comparisons]
    filler = "The participants then rated each of the items once more. " * 10
    return "\n\n".join(f"{filler}So {stated[place % len(stated)]}." for place in range(500))


def papers(scratch):
    """Sizes are comparisons."""
    for size in 5, 2000:
        study = study_of(folder := scratch / str(size), *many_outcomes(size))
        (paper := folder / "paper.md").write_text(manuscript(study.run()))
        for name, arguments, call in [
            ("report", ["report"], lambda study=study: study.report(force=True)),
            ("verify", ["verify"], study.verify),
            (
                "verify --paper",
                ["verify", "--paper", paper],
                lambda study=study, paper=paper: study.verify(paper=[paper]),
            ),
        ]:
            command = stopwatch([*PLANLOCK, *arguments], folder)[0]
            call()
            show(name, size, command, seconds(call))


warnings.simplefilter("ignore")
for feature in sys.argv[1:] or [*RUNS, "papers"]:
    with tempfile.TemporaryDirectory() as temporary:
        if feature == "papers":
            papers(Path(temporary).resolve())
        else:
            runs(Path(temporary).resolve(), feature)
