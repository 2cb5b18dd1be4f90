from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact, norm

from baserate.judge.changes import weak_spots
from baserate.judge.changes.weak_spots import Cells
from baserate.judge.finding import Finding
from benchmarks import alerts


def cells(rows, segments, miss_weight=1):
    """From (*values, hits, misses)."""
    table = pd.DataFrame(rows, columns=[*(f"value_{i}" for i in range(len(segments))), "hits", "misses"])
    squares = {"hit_squares": table["hits"], "miss_squares": table["misses"] * miss_weight}
    return Cells(table.assign(model="m", label="1", **squares), segments)


def grid(misses):
    return cells(
        [(*each, 1000 - misses(*each), misses(*each)) for each in product("abcd", "wxyz")], ["r", "c"]
    )


def places(*tables):
    return [spot.place for spot in weak_spots.find(tables, 0.005)]


def test_a_weak_pair_is_not_repeated_as_its_two_segments():
    (spot,) = weak_spots.find([grid(lambda r, c: 500 if (r, c) == ("b", "y") else 100)], 0.005)
    assert (spot.place, spot.inside, spot.rest) == ("r b with c y", (500, 1000), (13_500, 15_000))
    assert spot.extra_misses == pytest.approx(400)


def test_a_weak_segment_is_not_repeated_as_its_pairs():
    assert places(grid(lambda r, c: 300 if r == "b" else 100)) == ["r b"]


def test_spots_are_ranked_by_their_extra_misses():
    found = places(grid(lambda r, c: 700 if (r, c) == ("a", "w") else 330 if r == "d" else 100))
    assert found == ["r d", "r a with c w"]


def test_a_separate_segment_that_holds_the_same_misses_is_one_spot():
    shops = cells([("shop", 200, 800), ("other", 13_500, 1500)], ["s"])
    assert places(grid(lambda r, c: 275 if r == "b" else 100), shops) == ["s shop"]


def test_a_missing_value_can_be_the_spot():
    assert places(cells([(None, 50, 50), ("a", 900, 100)], ["r"])) == ["r (missing)"]


def test_a_few_heavy_rows_are_not_sure():
    rows = [("a", 800, 300), ("b", 800, 100)]
    assert places(cells(rows, ["r"])) and not places(cells(rows, ["r"], miss_weight=100))


@pytest.mark.parametrize("table", [[(5, 10), (900, 100)], [(10, 4), (9980, 20)], [(300, 100), (900, 100)]])
def test_strength_is_close_to_fishers_exact_test(table):
    (spot,) = weak_spots.find([cells([("a", *table[0]), ("b", *table[1])], ["r"])], 0.005)
    assert np.sqrt(spot.strength) == pytest.approx(norm.isf(fisher_exact(table, "less").pvalue), rel=0.05)


def test_a_planted_pair_ranks_first_and_none_is_made_up():
    assert alerts.spots_found(3000, 0.4, trials=100)[0] >= 0.95
    assert alerts.spots_found(3000, 0.8, trials=100)[1] <= 0.05


def test_a_spot_that_an_alert_names_is_not_said_twice():
    spots = weak_spots.find([grid(lambda r, c: 300 if r == "b" else 100)], 0.005)
    alert = Finding(
        kind="regression",
        level="alert",
        source="s",
        headline="",
        model="m",
        class_="1",
        segment="r",
        value="b",
    )
    assert [each.level for each in weak_spots.findings("s", spots, [])] == ["note"]
    assert weak_spots.findings("s", spots, [alert]) == []
