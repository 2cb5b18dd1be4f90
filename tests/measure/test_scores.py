import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn import metrics as sk

import baserate
from baserate.measure.metrics.scores import histograms
from baserate.measure.slices import METRICS
from support import cells_of, day, slice_of

SHAPES = {
    "crowded near 0": lambda z: expit(z - 12),
    "crowded near 1": lambda z: expit(z + 9),
    "logits": lambda z: 3 * z - 1,
    "deciles": lambda z: pd.qcut(z, 10, labels=False) + 1.0,
    "probabilities": lambda z: expit(2 * z - 4),
}


def scored(size=30_000, seed=0, separation=2.0, prevalence=0.05):
    rng = np.random.default_rng(seed)
    y = rng.random(size) < prevalence
    return y.astype(int), rng.normal(size=size) + separation * y


def figures(report):
    return {name: figure["value"] for name, figure in slice_of(report)["metrics"].items()}


@pytest.mark.parametrize("shape", SHAPES)
def test_areas_are_close_to_scikit_learn(shape):
    y, z = scored()
    s = SHAPES[shape](z)
    got = figures(baserate.evaluate(pd.DataFrame({"y": y, "s": s}), actual="y", score="s", threshold=0.5))
    assert got["roc_auc"] == pytest.approx(sk.roc_auc_score(y, s), abs=0.001)
    assert got["average_precision"] == pytest.approx(sk.average_precision_score(y, s), abs=0.005)
    if s.min() >= 0 and s.max() <= 1:
        assert got["brier"] == pytest.approx(sk.brier_score_loss(y, s))
        gaps = pd.Series(s - y).groupby(np.minimum(s * 10, 9).astype(int)).sum()
        assert got["ece"] == pytest.approx(gaps.abs().sum() / len(y))
    else:
        assert got["brier"] is got["ece"] is None


@pytest.mark.parametrize("name", ["roc_auc", "average_precision", "brier"])
def test_score_intervals_cover_the_truth(name):
    def estimate(size, repeats):
        y, z = scored(size * repeats, seed=size, prevalence=0.1)
        s = expit(2 * z - 4).round(3)
        sums = {"weight": 1, "weight_squares": 1, "score_sum": s, "score_squares": s * s}
        rows = pd.DataFrame({"draw": np.arange(len(y)) // size, "actual": y.astype(str), "edge": s, **sums})
        return METRICS[name].formula(histograms(rows, ["draw"], "1")[1])

    truth, found = estimate(1_000_000, 1).value[0], estimate(1000, 400)
    assert 0.9 <= np.mean((found.low <= truth) & (truth <= found.high)) <= 0.995


@pytest.mark.parametrize(
    ("threshold", "cells"), [(0.5, (3, 2, 1, 4)), (0.75, (2, 0, 2, 6)), (0.25, (4, 4, 0, 2))]
)
def test_the_fruit_trade_off(threshold, cells):
    fruit = pd.DataFrame(
        {"y": ["apple"] * 4 + ["orange"] * 6, "s": [0.9, 0.8, 0.6, 0.3, 0.7, 0.55, 0.45, 0.35, 0.2, 0.1]}
    )
    assert cells_of(baserate.evaluate(fruit, actual="y", score="s", threshold=threshold)) == cells


def test_at_every_threshold_the_store_equals_a_direct_count(project):
    y, z = scored(3000)
    s = np.concatenate([expit(6 * z[:1000]), (z[1000:2000] * 300).round(1), expit(z[2000:]).round(2)])
    project.log(
        "logs/a.csv", [{"at": day(1 + i % 3), "y": y[i], "s": repr(float(s[i]))} for i in range(len(y))]
    )
    project.configure(columns={"time": "at", "actual": "y", "score": "s"}, threshold=0.5)
    project.run(3)
    stored = project.sql(
        "select threshold, sum(tp), sum(fp), sum(fn), sum(tn) from pay_thresholds group by 1"
    )
    assert len(stored) > 500
    for threshold, *cells in stored:
        flagged = s >= threshold
        assert cells == [
            sum(flagged & (y == 1)),
            sum(flagged & (y == 0)),
            sum(~flagged & (y == 1)),
            sum(~flagged & (y == 0)),
        ]


def test_weights_give_scikit_learns_weighted_figures_and_wider_intervals():
    y, z = scored(4000, prevalence=0.4)
    log = pd.DataFrame({"y": y, "s": expit(2 * z - 3), "w": np.where(y, 1, 50.5)})
    report = baserate.evaluate(log, actual="y", score="s", weight="w")
    got, flagged = figures(report), log.s >= 0.5
    assert slice_of(report)["n"] == 4000
    assert got["precision"] == pytest.approx(sk.precision_score(y, flagged, sample_weight=log.w))
    assert got["mcc"] == pytest.approx(sk.matthews_corrcoef(y, flagged, sample_weight=log.w))
    assert got["roc_auc"] == pytest.approx(sk.roc_auc_score(y, log.s, sample_weight=log.w), abs=0.001)
    as_if_all_seen = baserate.evaluate(log.assign(w=log.w.astype(int)), actual="y", score="s", count="w")
    widths = [
        (m := slice_of(each)["metrics"]["precision"])["high"] - m["low"] for each in (report, as_if_all_seen)
    ]
    assert widths[0] > 2 * widths[1]


def test_a_score_with_many_classes_is_one_against_the_rest():
    log = pd.DataFrame({"y": list("aabbcc"), "s": [0.9, 0.2, 0.8, 0.1, 0.1, 0.3]})
    with pytest.raises(baserate.BaserateError, match="positive"):
        baserate.evaluate(log, actual="y", score="s")
    report = baserate.evaluate(log, actual="y", score="s", positive="a")
    assert cells_of(report) == (1, 1, 1, 3)
    assert figures(report)["accuracy"] == pytest.approx(4 / 6)


def test_scores_outside_0_to_1_need_a_threshold():
    with pytest.raises(baserate.BaserateError, match="default threshold"):
        baserate.evaluate(pd.DataFrame({"y": [0, 1], "s": [300, 700]}), actual="y", score="s")
