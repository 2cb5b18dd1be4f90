"""Intervals under a `weight` column, whichever way the log was sampled."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from baserate.measure.intervals import effective_sizes, wilson
from baserate.measure.slices import MetricSettings, measure

POPULATION = np.array([0.03 * 0.8, 0.97 * 0.012, 0.03 * 0.2, 0.97 * 0.988])  # tp, fp, fn, tn
DESIGNS = {
    "by prediction": (1, 1, 20, 20),
    "by prediction, far apart": (1, 1, 50, 50),
    "by true class": (1, 50, 1, 50),
    "equal": (7.5, 7.5, 7.5, 7.5),
}


def weighted(samples, weights):
    n = np.asarray(samples, float).ravel()
    each = np.tile(weights, len(samples))
    table = pd.DataFrame(
        {
            "slice": np.repeat(np.arange(len(samples)), 4),
            "actual": ["1", "0", "1", "0"] * len(samples),
            "predicted": ["1", "1", "0", "0"] * len(samples),
            "n": n,
            "weight": n * each,
            "weight_squares": n * each**2,
        }
    )
    return measure(table[n > 0], ["slice"], MetricSettings("1"))


@pytest.mark.parametrize("rows", [500, 2000])
@pytest.mark.parametrize("weights", DESIGNS.values(), ids=DESIGNS)
def test_intervals_hold_the_truth_and_are_no_wider_than_they_must_be(weights, rows):
    kept = POPULATION / weights
    found = weighted(np.random.default_rng(rows).multinomial(rows, kept / kept.sum(), 2000), weights)
    truth = weighted([POPULATION], (1, 1, 1, 1))
    for name in ("recall", "precision", "f1", "specificity", "accuracy", "prevalence"):
        each, true = found[name], truth[name].value[0]
        assert 0.92 <= np.mean((each.low <= true) & (true <= each.high)) <= 0.995, name


@pytest.mark.parametrize("expected_misses", [0.15, 0.5, 0.95, 1.5])
def test_recalls_interval_holds_where_the_sample_has_hardly_a_miss(expected_misses):
    weights = (1, 1, 50 / expected_misses, 50 / expected_misses)
    recall = weighted(np.random.default_rng(0).poisson([200, 60, expected_misses, 300], (4000, 4)), weights)[
        "recall"
    ]
    assert np.mean((recall.low <= 0.8) & (recall.high >= 0.8)) >= 0.93


def test_equal_weights_give_wilsons_interval():
    recall = weighted([(81, 3, 182, 900)], DESIGNS["equal"])["recall"].at(0)
    assert recall[1:] == pytest.approx(tuple(binomtest(81, 263).proportion_ci(method="wilson")))


def test_no_miss_in_a_thin_sample_of_passed_rows_is_no_proof_of_recall():
    thin, whole = (
        weighted([(100, 40, 0, 300)], DESIGNS[name]) for name in ("by prediction", "by true class")
    )
    assert thin["recall"].low[0] < 0.6 and whole["recall"].low[0] > 0.96


def test_effective_sizes_give_back_the_interval():
    found = weighted([(100, 40, 3, 300), (5, 9, 40, 800), (30, 2, 0, 50)], DESIGNS["by prediction"])
    cells, recall = found.matrices.binary, found["recall"]
    below, above = effective_sizes(cells.tp, cells.fn)
    assert wilson(recall.value, below)[0] == pytest.approx(recall.low)
    assert wilson(recall.value, above)[1] == pytest.approx(recall.high)
