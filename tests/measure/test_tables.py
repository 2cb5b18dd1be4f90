import numpy as np
import pandas as pd
import pytest

from baserate.measure import tables


@pytest.mark.parametrize("dtype", ["str", "category"])
@pytest.mark.parametrize("nulls_last", [False, True])
def test_groups_equal_pandas_even_when_their_codes_would_overflow(dtype, nulls_last):
    rng = np.random.default_rng(1)
    keys = pd.DataFrame(rng.integers(0, 3000, (3000, 7)), columns=list("abcdefg")).astype("str")
    keys = keys.mask(rng.random(keys.shape) < 0.2).astype(dtype)
    table = pd.concat([keys, keys[:1000]], ignore_index=True).assign(n=rng.random(4000))
    groups = tables.Groups.of(table, list(keys), nulls_last)
    want = table.groupby(list(keys), dropna=False, as_index=False)["n"].sum()
    want = want.sort_values(list(keys), na_position="last" if nulls_last else "first")
    assert groups.sum(table["n"]) == pytest.approx(want["n"].to_numpy())
    assert (groups.number[groups.member] == np.arange(len(want))).all()


def test_keys_are_plain_values():
    table = pd.DataFrame({"day": pd.to_datetime(["2026-01-02"] * 2), "value": pd.Categorical(["NA", None])})
    keys, rows = tables.distinct(table, ["day", "value"])
    day = pd.Timestamp("2026-01-02").date()
    assert (keys.to_numpy().tolist(), rows.tolist()) == ([[day, None], [day, "NA"]], [1, 0])
