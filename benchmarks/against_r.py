"""`planlock run` of a model beside the R script that fits it, as whole commands, on simulated data.

Usage: python benchmarks/against_r.py [WORKLOAD ...]. R needs lmerTest, afex and survival.
"""

import sys

import numpy as np
import polars as pl
from harness import plan, race, stopwatch

RANDOM = np.random.default_rng(11)
READ = "options(contrasts = c('contr.sum', 'contr.poly')); d <- read.csv('data.csv', stringsAsFactors = TRUE); "
LEVELS = pl.Series(["near", "far", "none"])


def crossed(predictors, slopes, *, people=60, words=48, each=48, binary=False):
    """Each person meets `each` of the words."""
    person = np.repeat(np.arange(people), each)
    word = np.concatenate([RANDOM.choice(words, each, replace=False) for _ in range(people)])
    cue, load = RANDOM.integers(2, size=(2, len(person)))
    cell = 2 * cue + load
    own = RANDOM.normal(size=(people, 1)) + RANDOM.normal(0, 0.4, (people, 4))
    of_words = RANDOM.normal(0, 0.6, (words, 1)) + RANDOM.normal(0, 0.3, (words, 4))
    y = own[person, cell] + of_words[word, cell] + 0.3 * cue + RANDOM.normal(size=len(cell))
    y = (y > 0).astype(int) if binary else y.round(4)
    table = pl.DataFrame({"person": person, "word": word, "cue": LEVELS[cue], "load": LEVELS[load], "y": y})
    random = f"({slopes} | person) + ({slopes} | word)"
    columns = {"person": "id", "word": "id", "cue": ["near", "far"], "load": ["near", "far"]}
    test = {"name": "mixed_model", "predictors": predictors, "random": random, "terms": "cue"}
    formula = f"y ~ {predictors} + {random}"
    call = f"lme4::glmer({formula}, d, binomial)" if binary else f"lmerTest::lmer({formula}, d)"
    content = plan(columns | {"y": "binary" if binary else "number"}, {"test": test})
    return content, table, f"summary({call})"


def repeated_measures():
    person, cue, load = (axis.ravel() for axis in np.indices((60, 3, 2)))
    y = RANDOM.normal(size=60)[person] + RANDOM.normal(size=360)
    table = pl.DataFrame({"person": person, "cue": LEVELS[cue], "load": LEVELS[load], "y": y.round(4)})
    columns = {"person": "id", "cue": LEVELS.to_list(), "load": ["near", "far"], "y": "number"}
    content = plan(columns, {"test": {"name": "rm_anova", "within": ["cue", "load"]}}, {"unit": "person"})
    return content, table, "afex::aov_ez('person', 'y', d, within = c('cue', 'load'))"


def cox():
    arm, risk = RANDOM.integers(2, size=20_000), RANDOM.normal(size=20_000).round(2)
    days = np.ceil(RANDOM.weibull(1.2, 20_000) * 700 * np.exp(0.25 * arm - 0.3 * risk))
    table = pl.DataFrame({"arm": LEVELS[arm], "risk": risk, "y": np.minimum(days, 1000), "died": 1 * (days <= 1000)})
    test = {"name": "cox_model", "predictors": "arm + risk", "terms": "arm", "event": "died"}
    content = plan({"arm": ["near", "far"], "risk": "number", "y": "number", "died": "binary"}, {"test": test})
    return content, table, "library(survival); summary(coxph(Surv(y, died) ~ arm + risk, d))"


def mediation():
    dose = RANDOM.normal(size=1000)
    sleep = 0.4 * dose + RANDOM.normal(size=1000)
    table = pl.DataFrame({"dose": dose, "sleep": sleep, "y": 0.4 * sleep + RANDOM.normal(size=1000)})
    test = {"name": "mediation", "treatment": "dose", "mediator": "sleep"}
    script = (
        "m <- cbind(1, as.matrix(d)); product <- function(m) "
        ".lm.fit(m[, 1:2], m[, 3])$coefficients[2] * .lm.fit(m[, 1:3], m[, 4])$coefficients[3]; "
        "quantile(replicate(9999, product(m[sample(1000, replace = TRUE), ])), c(0.025, 0.975))"
    )
    return plan(dict.fromkeys(table.columns, "number"), {"test": test}), table, script


WORKLOADS = {
    "slopes": lambda: crossed("cue", "1 + cue"),
    "maximal": lambda: crossed("cue * load", "1 + cue * load"),
    "binary": lambda: crossed("cue", "1 + cue", binary=True),
    "ratings": lambda: crossed("cue", "1", people=3000, words=1000, each=25),
    "rm-anova": repeated_measures,
    "cox": cox,
    "mediation": mediation,
}


def against_r(name):
    content, table, script = WORKLOADS[name]()
    command = ["Rscript", "-e", f"{READ}invisible(suppressMessages(suppressWarnings({{{script}}})))"]
    race(name, content, table, lambda folder: stopwatch(command, folder)[0])


for workload in sys.argv[1:] or WORKLOADS:
    against_r(workload)
