from itertools import product

import numpy as np
import pytest
from scipy.stats import fisher_exact, norm

from benchmarks import alerts
from judge.builder import assessed, found, matrix


def cases(hits, misses, **columns):
    return matrix(1, (hits, 0, misses, 0), **columns)


def grid(misses, **columns):
    cells = product("abcd", "wxyz")
    return [
        entry for r, c in cells for entry in cases(1000 - misses(r, c), misses(r, c), r=r, c=c, **columns)
    ]


def places(log, **options):
    return [spot.place for spot in assessed(log, **options).weak_spots]


def test_a_weak_pair_is_not_repeated_as_its_two_segments():
    (spot,) = assessed(grid(lambda r, c: 500 if (r, c) == ("b", "y") else 100)).weak_spots
    assert (spot.place, spot.inside, spot.rest) == ("r b with c y", (500, 1000), (13_500, 15_000))
    assert spot.extra_misses == pytest.approx(400)


def test_a_weak_segment_is_not_repeated_as_its_pairs():
    assert places(grid(lambda r, c: 300 if r == "b" else 100)) == ["r b"]


def test_spots_are_ranked_by_their_extra_misses():
    log = grid(lambda r, c: 700 if (r, c) == ("a", "w") else 330 if r == "d" else 100)
    assert places(log) == ["r d", "r a with c w"]


def test_a_separate_segment_that_holds_the_same_misses_is_one_spot():
    shop = [entry for c in "wxyz" for entry in cases(50, 200, r="b", c=c, s="shop")]
    assert places(grid(lambda r, c: 100, s="other") + shop, separate=["s"]) == ["s shop"]


def test_a_missing_value_can_be_the_spot():
    assert places(cases(50, 50, r=None) + cases(900, 100, r="a")) == ["r (missing)"]


def test_a_few_heavy_rows_are_not_significant():
    def log(weight):
        misses = cases(0, 300 / weight, r="a", weight=weight) + cases(0, 100 / weight, r="b", weight=weight)
        return cases(800, 0, r="a", weight=1) + cases(800, 0, r="b", weight=1) + misses

    assert places(log(1)) == ["r a"] and places(log(100)) == []


@pytest.mark.parametrize("table", [[(5, 10), (900, 100)], [(10, 4), (9980, 20)], [(300, 100), (900, 100)]])
def test_the_statistic_is_close_to_fishers_exact_test(table):
    (spot,) = assessed(cases(*table[0], r="a") + cases(*table[1], r="b")).weak_spots
    assert np.sqrt(spot.deviance) == pytest.approx(norm.isf(fisher_exact(table, "less").pvalue), rel=0.05)


def test_a_planted_pair_ranks_first_and_none_is_made_up():
    assert alerts.spots_found(3000, 0.4, trials=100)[0] >= 0.95
    assert alerts.spots_found(3000, 0.8, trials=100)[1] <= 0.05


@pytest.mark.parametrize(("hits", "kinds"), [(70, ["weak_spot"]), (0, ["hidden_class"])])
def test_a_spot_that_an_alert_names_is_not_said_twice(hits, kinds):
    log = matrix(1, (1900, 20, 100, 9000), r="a") + matrix(1, (hits, 2, 100 - hits, 220), r="b")
    a = assessed(log)
    assert [spot.place for spot in a.weak_spots] == ["r b"]
    assert [finding.kind for finding in found(a)] == kinds


def test_a_spot_says_when_its_figures_leave_out_a_weaker_ones_rows():
    misses = {"ax": 900, "ay": 900, "az": 900, "bx": 200, "cx": 200}
    log = [
        entry
        for shop in "abc"
        for till in "xyz"
        for n in [misses.get(shop + till, 20)]
        for entry in matrix(1, (2000 - n, 0, n, 2000), shop=shop, till=till)
    ]
    spots = {spot.where: spot for spot in assessed(log).weak_spots}
    first, second = spots[("shop", "a"),], spots[("till", "x"),]
    assert (first.is_remainder, second.is_remainder, second.inside.support) == (False, True, 4000)
