"""`planlock run` beside the script that a user would write with the fastest peer, as whole commands, on simulated data.

Usage: python benchmarks/against_peers.py [WORKLOAD ...]. The scripts need pandas, scikit-learn, pingouin, deepsig and
tea-tasting. A slow script makes only a part of its 9,999 draws, and that part's time is scaled up.
"""

import statistics
import sys

import numpy as np
import polars as pl
from harness import plan, race, stopwatch

DRAWS, RANDOM = 9999, np.random.default_rng(5)
SCRIPT = """\
import time, numpy as np, pandas as pd
from scipy import stats
{imports}
data, draws, random = pd.read_csv("data.csv"), {draws}, np.random.default_rng(0)
def both_tests(gaps):
    size = max(1, 100_000 // len(gaps))
    stats.bootstrap([gaps], np.mean, n_resamples=draws, batch=size, method="percentile", rng=random)
    for _ in range(0, draws, size):
        (random.integers(0, 2, (size, len(gaps)), dtype=np.int8) * 2 - 1) @ gaps
{prepare}
started = time.perf_counter()
{work}
print(time.perf_counter() - started)
"""
WIDE = 'wide = data.pivot(index=["task", "item"], columns="model", values="y").astype(float)'
COLUMNS = {"task": ["t1"], "item": "id", "model": ["a", "b"], "y": "number"}
PAIRED = {"by": "model", "unit": ["task", "item"], "compare": "all_pairs", "for_each": "task"}


def scores(items, models="ab", tasks=1, binary=False):
    task, model, item = (axis.ravel() for axis in np.indices((tasks, len(models), items)))
    y = RANDOM.normal(size=(tasks, items))[task, item] + RANDOM.normal(size=len(item))
    names = {"task": "t" + pl.Series(task + 1).cast(pl.String), "item": item, "model": pl.Series(list(models))[model]}
    return pl.DataFrame(names | {"y": (y > -0.7).astype(int) if binary else y.round(5)})


def resampled(items, draws, models="ab", tasks=1, binary=True):
    columns = COLUMNS | {"task": f"t1..t{tasks}", "model": list(models), "y": "binary" if binary else "number"}
    work = 'for _, t in wide.groupby("task"):\n    for a, b in combinations(t, 2): both_tests((t[a] - t[b]).values)'
    content = plan(columns, {"test": "paired_permutation", **PAIRED}, resampling={"draws": DRAWS})
    return content, scores(items, models, tasks, binary), ("from itertools import combinations", draws, WIDE, work)


def metric(name, call, classes):
    truth, table = np.tile(RANDOM.integers(classes, size=10_000), 2), scores(10_000)
    guess = np.where(table["y"] > -1, truth, RANDOM.integers(classes, size=20_000))
    table = table.with_columns(truth=truth, y=table["y"] + truth if name == "auc" else guess)
    kinds = {"truth": "binary"} if name == "auc" else {"truth": "0..9", "y": "0..9"}
    work = (
        f"gap = lambda truth, a, b: {call.format('a')} - {call.format('b')}\n"
        "stats.bootstrap([data.truth[:10_000].values, wide.a.values, wide.b.values], gap, paired=True, "
        "vectorized=False,"
        " n_resamples=draws, batch=25, method='percentile')"
    )
    content = plan(
        COLUMNS | kinds, {"test": {"name": "paired_bootstrap", "statistic": name, "truth": "truth"}, **PAIRED}
    )
    return content, table, ("from sklearn import metrics", 400, WIDE, work)


def two_groups(rows, hypothesis, imports, draws, work):
    split = 'a, b = (data.y[data.model == name].values for name in "ab")'
    content = plan({"model": ["a", "b"], "y": "number"}, {"by": "model", **hypothesis})
    return content, scores(rows // 2).select("model", "y"), (imports, draws, split, work)


def small():
    work = 'multipletests([stats.ttest_rel(wide[a], wide[b]).pvalue for a, b in ("ab", "ac", "bc")], method="holm")'
    content = plan(COLUMNS | {"model": list("abc")}, {"test": "paired_t", **PAIRED})
    return content, scores(30, "abc"), ("from statsmodels.stats.multitest import multipletests", DRAWS, WIDE, work)


def many_t():
    table = pl.DataFrame(RANDOM.normal(size=(50, 2000)).round(5), schema=[f"y{k}" for k in range(2000)])
    content = plan({"y0..y1999": "number"}, {"test": "one_sample_t", "outcome": "y0..y1999"}, primary_outcome="y0")
    work = (
        'for name in data: pingouin.compute_esci(pingouin.ttest(data[name], 0)["cohen_d"].iloc[0], 50, 1, paired=True)'
    )
    return content, table, ("import pingouin", DRAWS, "", work)


WORKLOADS = {
    "small": small,
    "binary-14k": lambda: resampled(14_000, DRAWS),
    "binary-1m": lambda: resampled(1_000_000, 150),
    "continuous-100k": lambda: resampled(100_000, 1500, binary=False),
    "leaderboard": lambda: resampled(250, DRAWS, "abcd", 57),
    "macro-f1": lambda: metric("macro_f1", "metrics.f1_score(truth, {}, average='macro')", 10),
    "auc": lambda: metric("auc", "metrics.roc_auc_score(truth, {})", 2),
    "aso": lambda: two_groups(
        2000,
        {"test": "aso", "alternative": "greater"},
        "import deepsig",
        150,
        "deepsig.aso(a, b, num_bootstrap_iterations=draws, show_progress=False)",
    ),
    "many-t": many_t,
    "big-csv": lambda: two_groups(10_000_000, {"test": "welch_t"}, "", DRAWS, "stats.ttest_ind(a, b, equal_var=False)"),
}


def lift():
    habit = RANDOM.lognormal(size=2_000_000)
    table = pl.DataFrame(
        {
            "model": pl.Series(["a", "b"])[RANDOM.integers(2, size=len(habit))],
            "y": (habit * RANDOM.exponential(size=len(habit))).round(2),
            "earlier": (habit * RANDOM.exponential(size=len(habit))).round(2),
            "visits": RANDOM.poisson(habit) + 1,
        }
    )
    columns = {"model": ["a", "b"], "y": "number", "earlier": "number", "visits": "number"}
    content = plan(columns, {"test": {"name": "lift", "per": "visits", "covariate": "earlier"}, "by": "model"})
    script = (
        "import polars, tea_tasting as tea\n"
        "spend = tea.RatioOfMeans('y', 'visits', numer_covariate='earlier')\n"
        "tea.Experiment(spend=spend, variant='model').analyze(polars.read_csv('data.csv'))"
    )
    race("lift", content, table, lambda folder: stopwatch([sys.executable, "-c", script], folder)[0])


def against_script(name):
    content, table, (imports, draws, prepare, work) = WORKLOADS[name]()
    script = SCRIPT.format(imports=imports, draws=draws, prepare=prepare, work=work)

    def peer(folder):
        seconds, _, output = stopwatch([sys.executable, "-c", script], folder)
        return seconds + float(output) * (DRAWS / draws - 1)

    return race(name, content, table, peer)


wanted = sys.argv[1:] or [*WORKLOADS, "lift"]
if ratios := [against_script(name) for name in wanted if name != "lift"]:
    print(f"geometric mean {statistics.geometric_mean(ratios):.1f}x")
if "lift" in wanted:
    lift()
