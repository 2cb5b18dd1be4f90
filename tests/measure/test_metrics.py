import math
import warnings

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk

from baserate.config.objectives import Costs
from baserate.measure import distributions
from baserate.measure.slices import METRICS, MetricSettings
from support import OF_MATRICES, measured

SETTINGS = MetricSettings("1", 2, Costs(fp=1, fn=7))


def _binary(function, label=True, **options):
    return lambda y, p: function(y == "1", p == "1", pos_label=label, zero_division=np.nan, **options)


def _averaged(function, average):
    return lambda y, p: function(y, p, average=average, zero_division=np.nan)


def _weighted_precision(y, p):
    each, support = (sk.precision_recall_fscore_support(y, p, zero_division=np.nan)[i] for i in (0, 3))
    defined = ~np.isnan(each)
    return np.average(each[defined], weights=support[defined]) if support[defined].sum() else np.nan


_recall, _specificity = _binary(sk.recall_score), _binary(sk.recall_score, False)
REFERENCES = {
    "accuracy": sk.accuracy_score,
    "baseline_accuracy": lambda y, p: max(sk.accuracy_score(y, [label] * len(y)) for label in set(y)),
    "balanced_accuracy": lambda y, p: sk.balanced_accuracy_score(y, p) if len(set(y)) > 1 else np.nan,
    "prevalence": lambda y, p: np.mean(y == "1"),
    "precision": _binary(sk.precision_score),
    "npv": _binary(sk.precision_score, False),
    "recall": _recall,
    "specificity": _specificity,
    "fnr": lambda y, p: 1 - _recall(y, p),
    "fpr": lambda y, p: 1 - _specificity(y, p),
    "f1": _binary(sk.f1_score),
    "f_beta": _binary(sk.fbeta_score, beta=2),
    "sens_spec_hmean": lambda y, p: stats.hmean([_recall(y, p), _specificity(y, p)]),
    # scikit-learn answers 0 where MCC is undefined.
    "mcc": lambda y, p: sk.matthews_corrcoef(y, p) if min(len(set(y)), len(set(p))) > 1 else np.nan,
    "kappa": sk.cohen_kappa_score,
    "precision_macro": _averaged(sk.precision_score, "macro"),
    "recall_macro": _averaged(sk.recall_score, "macro"),
    "f1_macro": _averaged(sk.f1_score, "macro"),
    "precision_weighted": _weighted_precision,
    "recall_weighted": _averaged(sk.recall_score, "weighted"),
    "f1_weighted": _averaged(sk.f1_score, "weighted"),
    "cost": lambda y, p: np.mean((p == "1") * (y != "1") + 7 * (y == "1") * (p != "1")),
}
COUNTED = [name for name, metric in METRICS.items() if metric.needs in OF_MATRICES]


@pytest.fixture(scope="module")
def matrices():
    """Two to five classes, with many empty cells so that undefined figures are common."""
    rng = np.random.default_rng(1)
    found = []
    while len(found) < 60:
        labels = [str(i) for i in range(rng.integers(2, 6))]
        matrix = {(y, p): int(rng.integers(1, 30) * (rng.random() < 0.5)) for y in labels for p in labels}
        found += [matrix] if any(matrix.values()) else []
    return found


@pytest.mark.parametrize("name", COUNTED)
def test_every_metric_equals_scikit_learn(name, matrices):
    estimate = measured(matrices, SETTINGS)[name]
    for i, matrix in enumerate(matrices):
        y, p = np.repeat(np.array(list(matrix)), list(matrix.values()), axis=0).T
        with warnings.catch_warnings(action="ignore"):
            assert estimate.value[i] == pytest.approx(REFERENCES[name](y, p), nan_ok=True, abs=1e-12), matrix
        assert math.isnan(estimate.value[i]) or estimate.low[i] <= estimate.value[i] <= estimate.high[i]


@pytest.mark.parametrize(
    ("cells", "figures"),
    [
        ((3, 2, 1, 4), (0.70, 0.708, 0.60, 0.75)),
        ((0, 0, 10, 990), (0.99, 0.5, math.nan, 0)),
        ((38, 6, 12, 44), (0.82, 0.82, 0.864, 0.76)),
        ((0, 0, 5, 95), (0.95, 0.5, math.nan, 0)),
    ],
)
def test_worked_examples(cells, figures):
    found = measured([cells])
    got = [found[name].value[0] for name in ("accuracy", "balanced_accuracy", "precision", "recall")]
    assert got == pytest.approx(figures, abs=0.0005, nan_ok=True)


@pytest.mark.parametrize("name", COUNTED)
def test_trillions_of_rows_change_no_figure(name):
    value = measured([(38, 6, 12, 44), [n * 10**11 for n in (38, 6, 12, 44)]], SETTINGS)[name].value
    assert value[1] == pytest.approx(value[0], rel=1e-12)


def test_a_proportion_has_wilsons_interval():
    recall = measured([(7, 1, 3, 9)])["recall"]
    want = stats.binomtest(7, 10).proportion_ci(method="wilson")
    assert (recall.low[0], recall.high[0]) == pytest.approx((want.low, want.high))


def _coverage(name, chances, positives):
    labels = [(str(y), str(p)) for y in range(len(chances)) for p in range(len(chances))]
    shares = np.ravel(chances) / np.sum(chances)
    rows = round(positives / (np.sum(chances[1]) / np.sum(chances)))
    draws = np.random.default_rng(2).multinomial(rows, shares, 1500)
    truth = measured([dict(zip(labels, shares * 1e12, strict=True))], SETTINGS)[name].value[0]
    found = measured([dict(zip(labels, draw, strict=True)) for draw in draws], SETTINGS)[name]
    defined = ~np.isnan(found.value)
    return np.mean((found.low[defined] <= truth) & (truth <= found.high[defined]))


@pytest.mark.parametrize("name", COUNTED)
@pytest.mark.parametrize(
    "chances", [[[93, 2], [1, 4]], [[60, 3, 2], [1, 8, 1], [4, 1, 20]]], ids=["two", "three"]
)
def test_intervals_cover_the_truth(name, chances):
    assert _coverage(name, chances, positives=5) >= 0.84
    assert 0.93 <= _coverage(name, chances, positives=5000) <= 0.97


def test_the_shortcut_for_binomial_tails_changes_no_answer():
    rng = np.random.default_rng(3)
    n = rng.integers(1, 400, 5000).astype(float)
    k, p, alpha = np.floor(n * rng.random(5000)), rng.random(5000) / 2, 0.05 / rng.integers(1, 100, 5000)
    assert (distributions.binomial_is_low(k, n, p, alpha) == (stats.binom.cdf(k, n, p) < alpha)).all()
