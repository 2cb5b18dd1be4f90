import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from baserate.judge.changes import comparison, difference, gaps
from baserate.judge.changes.comparison import Referee
from baserate.measure.slices import Scheme, measure

SCHEME = Scheme("1")
KINDS = [("1", "1"), ("0", "1"), ("1", "0"), ("0", "0")]
SKLEARN = {
    "accuracy": metrics.accuracy_score,
    "balanced_accuracy": metrics.balanced_accuracy_score,
    "f1": lambda y, p: metrics.f1_score(y, p, pos_label="1"),
    "precision": lambda y, p: metrics.precision_score(y, p, pos_label="1"),
    "mcc": metrics.matthews_corrcoef,
}


def weighed(table):
    return table.assign(weight=table["n"].astype(float), weight_squares=table["n"].astype(float))


def cells(*slices):
    """From (model, day, region, (tp, fp, fn, tn)), with the whole model's rows added."""
    rows = [
        (model, pd.Timestamp(2026, 3, day), *place, *kind, n)
        for model, day, region, matrix in slices
        for place in (("region", region), (None, None))
        for kind, n in zip(KINDS, matrix, strict=True)
    ]
    return weighed(
        pd.DataFrame(rows, columns=["model", "day", "segment", "value", "actual", "predicted", "n"])
    )


def answers(rng, size, classes=2):
    """Two models that mostly err on the same rows, the second a little more often."""
    actual = rng.choice(classes, size, p=[0.8, 0.2] if classes == 2 else None)
    hard = rng.random(size)
    first, second = (
        np.where(hard + rng.normal(0, 0.05, size) < t, actual, (actual + 1) % classes) for t in (0.85, 0.83)
    )
    return pd.DataFrame({"actual": actual, "first": first, "predicted": second}).astype(str)


def joint(rows):
    return weighed(rows.value_counts().rename("n").reset_index())


def compared(*slices, lead="balanced_accuracy"):
    (found,) = comparison.by_rows(Referee(lead, SCHEME), cells(*slices), ["a", "b"], dated=True)
    return found


def test_an_unpaired_difference_is_newcombes():
    """Newcombe (1998) compares 56 of 70 with 48 of 80."""
    lead = compared(("a", 1, "x", (48, 0, 32, 50)), ("b", 1, "x", (56, 0, 14, 50)), lead="recall").lead
    assert (lead.value, lead.low, lead.high) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)


@pytest.mark.parametrize("metric", SKLEARN)
def test_paired_figures_are_scikit_learns(metric):
    rows = answers(np.random.default_rng(1), 2000)
    found = difference.paired(joint(rows), metric, SCHEME)
    want = [SKLEARN[metric](rows["actual"], rows[name]) for name in ("first", "predicted")]
    assert [found.first, found.second] == pytest.approx(want)


@pytest.mark.parametrize(
    ("metric", "classes"), [("f1", 2), ("mcc", 3), ("balanced_accuracy", 2), ("balanced_accuracy", 25)]
)
def test_a_paired_interval_is_as_wide_as_the_difference_varies(metric, classes):
    rng = np.random.default_rng(2)
    table = joint(answers(rng, 5000, classes))
    found = difference.paired(table, metric, SCHEME)
    redrawn = [weighed(table.assign(n=n)).query("n > 0") for n in rng.poisson(table["n"], (150, len(table)))]
    spread = np.std([difference.paired(each, metric, SCHEME).value for each in redrawn])
    assert (found.high - found.low) / 2 == pytest.approx(1.96 * spread, rel=0.15)


@pytest.mark.parametrize(
    ("wins", "verdict"), [(0, "too close to call"), (4, "too close to call"), (8, "better")]
)
def test_pairing_counts_only_the_disagreements(wins, verdict):
    """McNemar's exact p is 0.125 for 4 to 0, and 0.008 for 8 to 0."""
    rows = [("1", "1", "1", 400), ("0", "0", "0", 400), ("1", "0", "0", 200), ("1", "0", "1", wins)]
    table = weighed(pd.DataFrame(rows, columns=["actual", "first", "predicted", "n"])).query("n > 0")
    (found,) = comparison.by_columns(Referee("accuracy", SCHEME), "a", table.assign(model="b"), cells())
    assert (found.verdict, found.only_right) == (verdict, (0, wins))


def test_only_the_days_that_both_ran_count():
    found = compared(
        ("a", 1, "x", (0, 0, 500, 500)), ("a", 2, "x", (450, 50, 50, 450)), ("b", 2, "x", (451, 50, 49, 450))
    )
    assert (found.verdict, found.rows) == ("too close to call", (1000, 1000))


def test_lower_is_better_for_an_error_rate():
    assert (
        compared(("a", 1, "x", (9, 90, 1, 900)), ("b", 1, "x", (9, 10, 1, 980)), lead="fpr").verdict
        == "better"
    )


def test_the_more_accurate_model_can_be_the_worse():
    found = compared(("a", 1, "x", (90, 300, 10, 9600)), ("b", 1, "x", (10, 0, 90, 9900)))
    assert found.headline == "b is worse than a."
    assert "Accuracy alone would pick b (99.1% against 96.9%)" in found.evidence


def test_the_winner_can_lose_in_every_segment():
    easy, hard = [(95, 5, 5, 95), (900, 100, 100, 900)], [(700, 300, 300, 700), (60, 40, 40, 60)]
    found = compared(
        *((m, 1, r, each[i]) for i, m in enumerate("ab") for r, each in (("easy", easy), ("hard", hard)))
    )
    assert (found.verdict, found.reversed_in) == ("better", "region")


def test_a_metric_that_needs_scores_gives_way_to_balanced_accuracy():
    found = compared(("a", 1, "x", (9, 1, 1, 9)), ("b", 1, "x", (9, 1, 1, 9)), lead="roc_auc")
    assert found.lead.metric == "balanced_accuracy"


def gaps_of(table):
    slices = measure(table, ["model", "segment", "value"], SCHEME)
    return gaps.find(slices, slices.keys["segment"].notna().to_numpy())


def test_gaps_between_groups():
    table = cells(
        ("m", 1, "a", (56, 10, 14, 90)), ("m", 1, "b", (48, 12, 32, 88)), ("m", 1, "tiny", (0, 2, 2, 0))
    )
    recall, fpr, selection = gaps_of(table)
    assert (recall.lowest.value, recall.highest.value, recall.too_small) == ("b", "a", 1)
    assert (recall.spread, recall.low, recall.high) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)
    assert recall.is_sure and not fpr.is_sure
    assert (fpr.spread, selection.spread) == pytest.approx((0.02, 66 / 170 - 60 / 180))


def test_many_equal_groups_seldom_show_a_sure_gap():
    rng = np.random.default_rng(3)
    table = cells(
        *(
            (f"m{m}", 1, f"r{r}", rng.multinomial(400, [0.2, 0.1, 0.1, 0.6]))
            for m in range(60)
            for r in range(12)
        )
    )
    assert np.mean([gap.is_sure for gap in gaps_of(table)]) <= 0.05
