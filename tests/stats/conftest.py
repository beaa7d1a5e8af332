"""Helpers for the statistics. All data in this folder are made up."""

import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from support import analyse, plan_of

TRIAL_COLUMNS = {"site": "id", "arm": ["a", "b"], "dose": ["low", "mid", "high"], "hit": "binary"}


def reference(name):
    """The lists that tests/r/NAME.R wrote, by name, with None for an infinite number. `make references` reruns it."""
    return json.loads((Path(__file__).parents[1] / "r" / f"{name}.json").read_text(encoding="utf-8"))


def as_list(values):
    values = np.asarray(values)
    return (values.astype(int) if values.dtype == bool else values).tolist()


@pytest.fixture(scope="session")
def run_all():
    """The comparisons of a test on groups a, b, ... Rows at the same position are one unit where `paired`."""

    def run_all(test, *groups, kind="number", paired=False, more=None, order=None, top=None, **hypothesis):
        names, more = list("abcdef"[: len(groups)]), more or {}
        y = [value for group in groups for value in np.asarray(group, dtype=object).tolist()]
        frame = {
            "y": y,
            "g": [name for name, group in zip(names, groups, strict=True) for _ in group],
            "unit": [f"{'' if paired else at}u{i:05}" for at, group in enumerate(groups) for i in range(len(group))],
            **{name: as_list(values) for name, values in more.items()},
        }
        if order is not None:
            frame = {name: [values[row] for row in order] for name, values in frame.items()}
        columns = {"y": kind, "unit": "id"} | dict.fromkeys(more, "number")
        columns |= {name: "binary" for name, values in more.items() if np.asarray(values).dtype == bool}
        if "truth" in more:
            columns["truth"] = "binary" if set(more["truth"]) <= {0, 1} else kind
        if len(groups) > 1:
            columns["g"], hypothesis["by"] = names, "g"
        plan = plan_of(columns, {"test": test, **hypothesis}, data={"unit": "unit"}, **top or {})
        return analyse(plan, frame).comparisons

    return run_all


@pytest.fixture(scope="session")
def run(run_all):
    """As `run_all`, for a single comparison."""

    def run(*arguments, **options):
        [found] = run_all(*arguments, **options)
        return found

    return run


@pytest.fixture(scope="session")
def trial():
    """66 rows from ten sites of unequal size. Sites differ in `y` and in its slope on `x`, and not in `flat`."""
    return pl.read_csv(Path(__file__).with_name("made_up_trial.csv"))


@pytest.fixture(scope="session")
def fit(trial):
    """The comparisons of a test on the trial, by term."""

    def fit(test, frame=trial, top=None, columns=None, **hypothesis):
        columns = dict.fromkeys(frame.columns, "number") | TRIAL_COLUMNS | (columns or {})
        plan = plan_of(columns, {"test": test, **hypothesis}, **top or {})
        return {found.term: found for found in analyse(plan, frame).comparisons}

    return fit


def _numbers(found, field):
    match field:
        case "estimate" | "effect" | "statistic":
            return [getattr(found, field).value]
        case "ci" | "effect_ci":
            return (found.estimate if field == "ci" else found.effect).ci
        case "se":
            return [found.estimate.se]
        case "df":
            return found.statistic.df
        case "p" | "p_floor" | "p_adjusted":
            return [getattr(found, field)]
    return np.ravel(found.details[field]).tolist()


@pytest.fixture(scope="session")
def holds():
    """Asserts the named fields (or details) of a comparison, end to end. A tiny p is held to its own digits."""

    def holds(found, fields, expected, rel=1e-6):
        assert found.verdict != "not_computed", found.reason
        numbers = [number for field in fields.split() for number in _numbers(found, field)]
        assert numbers == [
            None if value is None else pytest.approx(value, rel=rel, abs=0 if value else 1e-12) for value in expected
        ]

    return holds
