"""Estimates from the labels so far, against what the labels go on to show."""

import numpy as np
import pandas as pd
import pytest

from baserate.judge.caveats import caveats
from baserate.measure.forecast.chain_ladder import Triangle
from judge.builder import assessed
from judge.early.feeds import CELLS, late_log, on_weekdays, truth, weekly
from support import day


def falls(number):
    return 240, 60, 60 if number <= 85 else 180, 1340


def at_the_end(rows):
    return np.full(rows, 30)


FEEDS = {
    "chargebacks": {},
    "misses triple": {"sizes": falls},
    "a few cases a day": {"sizes": lambda number: (8, 3, 3, 1000)},
    "none at weekends": {"comes_on": on_weekdays, "longest": 27},
    "an outage": {"comes_on": lambda came: np.where((came >= 75) & (came < 92), 92, came), "longest": 12},
    "old labels loaded at once": {"comes_on": lambda came: np.maximum(came, 50)},
    "every row gets a label": {"sizes": falls, "lags": {"tp": 2, "fp": 6, "fn": 12, "tn": 8}},
    "negatives only at the end": {"lags": {"tp": 5, "fn": 12, "fp": at_the_end, "tn": at_the_end}},
    "whole days at once": {
        "lags": dict.fromkeys(CELLS, lambda rows: np.zeros(rows, int)),
        "comes_on": weekly,
    },
}


def number(when):
    return (when - day(0)).days


def outlook(log, delay=30, **options):
    return assessed(log, delay=delay, **options).outlooks["m"]


def test_the_published_development_factors():
    # The RAA triangle, and the volume-weighted factors that Mack (1994) gives for it.
    paid = [
        [5012, 8269, 10907, 11805, 13539, 16181, 18009, 18608, 18662, 18834],
        [106, 4285, 5396, 10666, 13782, 15599, 15496, 16169, 16704],
        [3410, 8992, 13873, 16141, 18735, 22214, 22863, 23466],
        [5655, 11555, 15766, 21266, 23425, 26083, 27067],
        [1092, 9565, 15836, 22169, 25955, 26180],
        [1513, 6445, 11702, 12935, 15852],
        [557, 4020, 10946, 12314],
        [1351, 6947, 13112],
        [3133, 5395],
        [2063],
    ]
    arrived = np.zeros((10, 10, 3, 3))
    arrived[..., 0, 0] = [np.pad(each, (0, 10 - len(each)), "edge") for each in paid]
    complete = Triangle(arrived, np.zeros((10, 3)), np.ones(3), None, np.zeros(10, bool)).completion(
        np.array([9])
    )[0, :, 0, 0]
    factors = [2.999, 1.624, 1.271, 1.172, 1.113, 1.042, 1.033, 1.017, 1.009]
    assert complete[1:] / complete[:-1] == pytest.approx(factors, abs=5e-4)
    assert sum(each[-1] / complete[len(each) - 1] - each[-1] for each in paid) == pytest.approx(52135, abs=1)


@pytest.mark.parametrize("feed", FEEDS.values(), ids=FEEDS)
def test_the_intervals_hold_what_the_labels_go_on_to_show(feed):
    held = []
    for seed in range(2):
        log = late_log(95 + seed, seed=seed, **feed)
        found = outlook(log).forecasts
        for metric in ("recall", "precision"):
            [forecast] = found[metric]
            assert forecast.method == "arrival" and len(forecast.daily) > 20
            real = truth(log, *map(number, forecast.days))[metric]
            assert forecast.overall.value == pytest.approx(real, abs=0.04 if log["n"].sum() < 1e5 else 0.01)
            for when, figure in list(forecast.daily.items())[-10:]:
                held.append(
                    figure.low - 1e-9 <= truth(log, number(when), number(when))[metric] <= figure.high + 1e-9
                )
    assert np.mean(held) >= 0.85


def test_no_label_from_after_the_night_is_used():
    log = late_log(90, falls)
    is_later = log["day"] + log["label_age"] > 90
    so_far = log.assign(actual=log["actual"].mask(is_later, "0"), label_age=log["label_age"].mask(is_later))
    assert outlook(so_far) == outlook(log)


def test_a_feed_that_is_a_few_days_behind_leaves_those_days_out():
    log = late_log(90)
    [precision] = outlook(log, label_feed=[day(each) for each in range(1, 88)]).forecasts["precision"]
    assert precision.days[1] <= day(87) and min(each.value for each in precision.daily.values()) > 0.7


def test_weights_count():
    log = late_log(90)
    heavy = log.assign(weight=np.where(log["predicted"] == "0", 10, 1))
    [recall] = outlook(heavy).forecasts["recall"]
    real = truth(heavy.assign(n=heavy["n"] * heavy["weight"]), *map(number, recall.days))["recall"]
    assert recall.overall.low < real < recall.overall.high and real < 0.35


def test_many_classes_get_an_accuracy():
    log = late_log(90, falls, lags={"tp": 2, "fp": 9, "fn": 9, "tn": 2})
    three = pd.concat([log, log.replace({"actual": {"1": "2"}, "predicted": {"1": "2"}})])
    [(metric, [found])] = outlook(three, source={"positive": None}).forecasts.items()
    real = truth(log, *map(number, found.days))["accuracy"]
    assert (metric, found.overall.value) == ("accuracy", pytest.approx(real, abs=0.004))


def test_a_short_history_is_held_out_and_says_so():
    record = outlook(late_log(40)).forecasts["recall"][0].record
    assert str(record).endswith("points on 10 matured days, held out with no delay")


@pytest.mark.parametrize(
    ("log", "options", "reason"),
    [
        (late_log(37), {}, "8 matured days, and it has 7"),
        (late_log(90), {"label_feed": [day(each) for each in range(1, 80)]}, "No label has come since"),
        (late_log(90, lags=dict.fromkeys(["tp", "fn"], 0)), {}, "has its row's date"),
        (late_log(90, lags={"tp": 2, "fn": 40}, longest=80), {}, "`label_delay_days` is too short"),
        (late_log(90).drop(columns="label_age"), {}, "needs a score, or `labels.time`"),
    ],
    ids=["young", "stalled", "backdated", "late", "no times"],
)
def test_it_is_withheld_with_the_reason(log, options, reason):
    found = outlook(log, **options)
    assert not found.forecasts and reason in found.withheld["recall"][0]


def test_an_estimate_well_below_the_window_forbids_all_is_well():
    for misses, want in ((180, ["Estimate is lower"]), (60, [])):
        log = pd.concat(
            [late_log(65), late_log(90, lambda _, n=misses: (240, 60, n, 1340)).query("day > 65")]
        )
        assert [each.title for each in caveats(assessed(log, delay=30), [])] == want
