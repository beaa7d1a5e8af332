"""What fingerprints and hashes rest on, against the plain way of getting the same."""

import numpy as np
import polars as pl
import pytest
import rfc8785
from hypothesis import given, settings
from hypothesis import strategies as st

from planlock.core.digest import canonical_json
from planlock.data import sorting

SCALARS = (
    st.none() | st.booleans() | st.integers(-(2**53) + 1, 2**53 - 1) | st.floats(allow_nan=False, allow_infinity=False)
)
TEXTS = st.text() | st.text('"\\1.0e-\uffff\U0001f600')
JSON = st.recursive(SCALARS | TEXTS, lambda inner: st.lists(inner) | st.dictionaries(TEXTS, inner), max_leaves=12)


@settings(max_examples=400, derandomize=True, deadline=None)
@given(JSON)
def test_the_hashed_form_is_rfc_8785(value):
    assert canonical_json(value) == rfc8785.dumps(value)


@pytest.mark.parametrize(
    "order", ["arm score", "arm site rounded", "arm rounded count word", "arm word score", "arm gap"]
)
def test_a_large_table_sorts_as_a_small_one_does(order, monkeypatch):
    random, rows = np.random.default_rng(3), 3000
    monkeypatch.setattr(sorting, "LARGE", 1000)
    monkeypatch.setattr(sorting, "SAMPLED", 1000)
    columns = {
        "arm": pl.Series(random.choice(["z", "a"], rows), dtype=pl.Enum(["z", "unused", "a"])),
        "site": pl.Series(random.choice(["y", "x"], rows), dtype=pl.Enum(["y", "x"])),
        "score": random.normal(size=rows),
        "rounded": random.normal(size=rows).round(1),  # with -0.0
        "count": random.integers(0, 2, rows, dtype=np.int8),
        "word": random.choice(["é", "B", "a", "10", "9"], rows),
        "gap": pl.Series(random.choice([1.0, 2.0, np.nan], rows), nan_to_null=True),
    }
    table = pl.DataFrame(columns).select(order.split())
    assert sorting.sorted_by_all(table, order.split()).equals(table.sort(order.split()))
