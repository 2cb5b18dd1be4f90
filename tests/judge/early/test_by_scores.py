"""Estimates from the scores alone."""

import numpy as np
import pandas as pd
import pytest
from sklearn.isotonic import IsotonicRegression

from judge.builder import assessed
from support import day


def scored(days=90, rows=1500, prevalence=lambda day: 0.2, seed=0):
    """Scores that rank well, and are far from calibrated."""
    rng = np.random.default_rng(seed)
    number = np.repeat(np.arange(1, days + 1), rows)
    truth = rng.random(len(number)) < prevalence(number)
    score = np.round(1 / (1 + np.exp(-3 * (2 * truth + rng.normal(size=len(number)) - 1.3))), 2)
    labels = {"actual": truth, "predicted": score >= 0.5}
    log = pd.DataFrame(
        {"day": number, "score": score, **{key: np.where(each, "1", "0") for key, each in labels.items()}}
    )
    return log.value_counts().rename("n").reset_index()


def outlook(log, delay=20, **source):
    so_far = log.assign(actual=log["actual"].mask(log["day"] > log["day"].max() - delay))
    return assessed(so_far, delay=delay, source={"has_scores": True} | source).outlooks["m"]


LOG = scored()


def test_it_is_scikit_learns_isotonic_calibration():
    learn, last = LOG[LOG["day"].between(43, 70)], LOG[LOG["day"] == 90]
    fit = IsotonicRegression(out_of_bounds="clip").fit(learn["score"], learn["actual"] == "1", learn["n"])
    positives, is_flagged = fit.predict(last["score"]) * last["n"], last["predicted"] == "1"
    found = {name: each[0].daily[day(90)].value for name, each in outlook(LOG).forecasts.items()}
    assert found["recall"] == pytest.approx(positives[is_flagged].sum() / positives.sum())
    assert found["precision"] == pytest.approx(positives[is_flagged].sum() / last["n"][is_flagged].sum())


def test_it_follows_a_moved_threshold_and_its_intervals_hold():
    log = LOG.assign(predicted=LOG["predicted"].mask((LOG["day"] > 75) & (LOG["score"] < 0.9), "0"))
    cases = log[log["actual"] == "1"]
    real = (cases["n"] * (cases["predicted"] == "1")).groupby(cases["day"]).sum() / cases.groupby("day")[
        "n"
    ].sum()
    [recall] = outlook(log).forecasts["recall"]
    assert (recall.method, recall.record.is_held_out, len(recall.daily)) == ("scores", False, 20)
    assert sum(recall.daily[day(n)].low < real[n] < recall.daily[day(n)].high for n in range(71, 91)) >= 17
    assert recall.daily[day(90)].high < 0.6 < recall.daily[day(71)].low


def test_its_errors_widen_its_intervals_and_then_withhold_it():
    def swinging(size):
        return outlook(scored(prevalence=lambda day: 0.2 * np.exp(size * np.sin(day))))

    steady, moving = (each.forecasts["precision"][0].daily[day(90)] for each in (outlook(LOG), swinging(0.4)))
    assert moving.high - moving.low > 1.5 * (steady.high - steady.low)
    # Recall does not move with prevalence, but its estimate does.
    [reason] = swinging(1).withheld["recall"]
    assert "on the last 28 matured days, and assuming no change by" in reason


def test_a_new_version_must_first_be_checked():
    def with_new_version(since):
        return outlook(LOG.assign(version=np.where(LOG["day"] >= since, "v2", "v1")))

    assert "Version v2 is too new" in with_new_version(85).withheld["recall"][0]
    assert with_new_version(55).forecasts["recall"][0].record.days == 16


def test_after_a_rollback_the_other_versions_days_are_left_out():
    log = LOG.assign(version=np.where(LOG["day"].between(60, 80), "v2", "v1"))
    assert outlook(log).forecasts["recall"][0].days == (day(81), day(90))


def test_scores_that_have_collapsed_give_none():
    is_dark = LOG["day"] > 80
    log = LOG.assign(score=LOG["score"].mask(is_dark, 0), predicted=LOG["predicted"].mask(is_dark, "0"))
    assert outlook(log).forecasts["accuracy"][0].days[1] == day(80)


def test_an_unknown_answer_is_wrong():
    log = LOG.assign(predicted=LOG["predicted"].mask((LOG["day"] == 90) & (LOG["score"] < 0.05), "error"))
    last = log[log["day"] == 90]
    real = np.average(last["actual"] == last["predicted"], weights=last["n"])
    found = outlook(log, unknown_answers=frozenset(["error"])).forecasts["accuracy"][0].daily[day(90)]
    assert found.low < real < found.high < 0.6


def test_a_biased_sample_gives_none():
    log = LOG.assign(actual=LOG["actual"].mask((LOG["predicted"] == "0") & (LOG["score"] < 0.3)))
    assert "not a fair sample" in outlook(log).withheld["recall"][0]
