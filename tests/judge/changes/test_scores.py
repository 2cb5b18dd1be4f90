"""Changes in the scores: decay, and a threshold that moves."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from baserate.measure.metrics.scores import histograms
from baserate.measure.score_days import calibration_slope
from judge.builder import assessed, counts_of, each_night, found, news
from support import day


def scored(days, rows=1000, seed=1, cut=lambda log: 0.5, change=lambda log: log["score"], since=9999):
    """A calibrated model with an ROC AUC of about 0.85. From day `since` on, `change` gives its scores."""
    rng = np.random.default_rng(seed)
    log = pd.DataFrame({"day": np.repeat(np.arange(1, days + 1), rows), "x": rng.normal(-1, 2, days * rows)})
    log = log.assign(score=1 / (1 + np.exp(-log["x"])), luck=rng.random(len(log)))
    log = log.assign(actual=rng.random(len(log)) < log["score"], predicted=log["score"] >= cut(log))
    log["score"] = np.floor(100 * log["score"].mask(log["day"] >= since, change(log))) / 100
    counted = log.value_counts(["day", "actual", "predicted", "score"]).rename("n").reset_index()
    return counted.astype({"actual": int, "predicted": int}).astype({"actual": str, "predicted": str})


def scaled(slope, shift=0):
    return lambda log: 1 / (1 + np.exp(-slope * log["x"] - shift))


def shuffled_on_each_side(log):
    return log["luck"] / 2 + 0.5 * log["predicted"]


def changes(log, kind, **options):
    return [(night, status) for night, each, _, status in news(each_night(log, **options)) if each == kind]


@pytest.mark.parametrize("slope", [0.4, 1, 2.5])
def test_the_calibration_slope_is_scikit_learns(slope):
    log = scored(1, 50_000, change=scaled(slope), since=1).query("0 < score")
    x = np.log(log[["score"]] / (1 - log[["score"]]))
    want = LogisticRegression(C=np.inf).fit(x, log["actual"], sample_weight=log["n"]).coef_[0, 0]
    assert calibration_slope(histograms(counts_of(log).scores, ["model"], "1")[1])[0][0] == pytest.approx(
        want, rel=0.03
    )


@pytest.mark.parametrize(
    ("change", "metric", "words"),
    [
        (shuffled_on_each_side, "roc_auc", "rank “1” cases worse"),
        (scaled(0.4), "ece", "underconfident"),
        (scaled(2.5), "ece", "overconfident"),
        (scaled(1, 1.5), "ece", "overstate the chance of “1”"),
    ],
)
def test_scores_decay_while_the_decisions_look_the_same(change, metric, words):
    nights = each_night(scored(70, change=change, since=41))
    assert not found(nights[40], "score_regression") and not found(nights[70], "regression")
    for night in (48, 70):
        (finding,) = [each for each in found(nights[night], "score_regression") if each.metric == metric]
        assert words in finding.headline and abs((finding.since - day(41)).days) <= 2


@pytest.mark.parametrize("rows", [60, 1000])
def test_steady_scores_raise_nothing_in_a_year(rows):
    assert changes(scored(365, rows), "score_regression") == []


def test_a_model_that_is_recalibrated_has_not_decayed():
    log = scored(70, change=lambda log: log["score"].mask(log["day"] < 41, scaled(2.5)(log)), since=1)
    assert changes(log, "score_regression") == []


def test_decay_ends_when_the_scores_are_back_or_it_is_accepted():
    log = scored(80, change=lambda log: log["score"].mask(log["day"] < 60, scaled(0.4)(log)), since=41)
    (_, (closed, _)) = changes(log, "score_regression")
    assert 60 < closed <= 70
    assert changes(log, "score_regression", accept_changes=[{"since": day(55)}])[1] == (55, "resolved")


def test_a_regression_absorbs_the_decay_that_came_with_it():
    log = scored(60)
    log.loc[(log["day"] > 40) & (log["actual"] == "1") & (log["score"] > 0.7), ["predicted", "score"]] = (
        "0",
        0.1,
    )
    a = assessed(log)
    assert found(a, "regression") and {each.level for each in found(a, "score_regression")} == {"note"}


def moved(to, first=20, last=9999):
    return lambda log: np.where(log["day"].between(first, last), to, 0.5)


def threshold_news(log, **options):
    return changes(log, "prediction_shift", min_drop=0.9, **options)


@pytest.mark.parametrize("to", [0.3, 0.55, 0.7])
def test_a_moved_threshold_is_found_on_its_first_night_without_labels(to):
    log = scored(20, cut=moved(to)).assign(actual=None)
    (finding,) = [each for each in found(assessed(log, delay=60), "prediction_shift") if each.is_actionable]
    assert (finding.headline, finding.since) == (f"m's threshold moved from 0.5 to {to}.", day(20))


def test_it_stays_open_until_it_moves_back_and_that_is_no_new_move():
    assert threshold_news(scored(70, cut=moved(0.6, last=40))) == [(20, "new"), (41, "resolved")]


def test_a_move_that_lasts_closes_after_five_weeks_or_when_it_is_accepted():
    log = scored(70, cut=moved(0.6))
    assert threshold_news(log) == [(20, "new"), (55, "resolved")]
    assert threshold_news(log, accept_changes=[{"since": day(25)}]) == [(20, "new"), (25, "resolved")]
    assert threshold_news(log, source={"threshold": 0.6}) == []


def test_a_switch_in_the_middle_of_a_day_is_found_that_night():
    log = scored(22, cut=lambda log: np.where(log["day"] + log["luck"] > 20.5, 0.7, 0.5))
    first, later = (found(assessed(log, night, min_drop=0.9), "prediction_shift")[0] for night in (20, 22))
    assert first.headline == "m's decisions no longer follow its threshold of 0.5."
    assert (later.headline, later.id) == ("m's threshold moved from 0.5 to 0.7.", first.id)


@pytest.mark.parametrize("rows", [40, 3000])
@pytest.mark.parametrize(
    "cut",
    [
        lambda log: 0.4567,
        lambda log: np.where(log["luck"] < 0.3, 0.3, 0.6),
        lambda log: np.where(log["luck"] < 0.003, 0, 0.5),
        lambda log: log.groupby("day")["score"].transform("quantile", 0.8),
    ],
    ids=["within a bin", "by segment", "a few overrides", "a daily quota"],
)
def test_decisions_that_no_new_cut_explains_are_quiet(cut, rows):
    cuts = assessed(scored(120, rows, cut=cut)).history.cuts["m"]
    assert cuts.moves == []


def test_a_threshold_can_move_to_zero():
    log = scored(20, cut=moved(0.7))
    log["score"] = (log["score"] - 0.7).round(2)
    (finding,) = [
        each for each in found(assessed(log, min_drop=0.9), "prediction_shift") if each.is_actionable
    ]
    assert finding.headline == "m's threshold moved from -0.2 to 0."
