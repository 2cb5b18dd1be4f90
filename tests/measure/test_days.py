"""Intervals that allow for good and bad days."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import t

from baserate.measure.distributions import student_95
from baserate.measure.slices import METRICS, MetricSettings, measure
from judge.builder import assessed, counts_of
from support import OF_MATRICES

COSTS = {"costs": {"fp": 1, "fn": 5}, "beta": 2}


def noisy(models, days=28, noise=0.5, seed=1, rows=2000, **columns):
    """Prevalence, recall and specificity each have day noise of their own, in log-odds."""
    rng = np.random.default_rng(seed)
    shares = 1 / (1 + np.exp(-rng.normal([-1, 1, 2], noise, (models, days, 3))))
    positives = rng.binomial(rows, shares[..., 0])
    tp, tn = rng.binomial(positives, shares[..., 1]), rng.binomial(rows - positives, shares[..., 2])
    cells = np.stack([tp, rows - positives - tn, positives - tp, tn], axis=2)
    model, number, cell = np.indices(cells.shape).reshape(3, -1)
    classes = {"actual": np.array(list("1010"))[cell], "predicted": np.array(list("1100"))[cell]}
    return pd.DataFrame(
        {"model": model.astype(str), "day": number + 1, **classes, "n": cells.ravel(), **columns}
    )


def test_the_quantile_is_students():
    freedom = np.array([2, 2.5, 6, 27, 1000])
    assert student_95(freedom) == pytest.approx(t.ppf(0.975, freedom), rel=0.01)


@pytest.fixture(scope="module", params=[7, 28, 200])
def periods(request):
    return assessed(noisy(300, request.param), window_days=request.param, **COSTS)


@pytest.fixture(scope="module")
def truth():
    return assessed(noisy(1, 3660, seed=2), window_days=3660, **COSTS)


@pytest.mark.parametrize("name", [name for name, each in METRICS.items() if each.needs in OF_MATRICES])
def test_every_interval_holds_the_long_run_figure(periods, truth, name):
    figures, want = periods.slices[name].take(list(periods.models.values())), truth.figure("0", name).value
    assert 0.89 <= np.mean((figures.low <= want) & (want <= figures.high)) < 1


def test_an_interval_is_never_narrower_than_that_of_independent_rows():
    table = counts_of(noisy(200, noise=0)).slices
    plain, by_day = (measure(table, ["model"], MetricSettings("1"), each)["recall"] for each in (False, True))
    widths = (by_day.high - by_day.low) / (plain.high - plain.low)
    assert widths.min() == pytest.approx(1) and widths.mean() < 1.15


def test_six_days_are_too_few_to_show_how_days_vary():
    log = noisy(1, 6)
    assert assessed(log).figure("0", "recall") == assessed(log.assign(day=1)).figure("0", "recall")


def test_a_class_and_a_segment_value_get_the_same_interval_as_their_model():
    a = assessed(noisy(1, region="east"))
    whole, value = a.slices.values_of("0", "region")[0], a.slices.entry_of(a.models["0"], "1")
    assert a.slices["precision"].at(whole) == pytest.approx(a.slices.of_class("precision").at(value))
    assert a.slices["specificity"].at(whole) == pytest.approx(a.slices.of_class("specificity").at(value))


def test_roc_auc_allows_for_days_too():
    log = noisy(100).assign(score=lambda log: np.where(log["predicted"] == "1", 0.8, 0.2))
    a = assessed(log)
    figures = np.array([a.figure(model, "roc_auc") for model in a.models])
    assert (
        0.88 <= np.mean((figures[:, 1] <= figures[:, 0].mean()) & (figures[:, 0].mean() <= figures[:, 2])) < 1
    )
