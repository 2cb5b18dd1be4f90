"""`early_regression` and `labels_late`."""

import re

import numpy as np
import pytest

from judge.builder import assessed, each_night, followed, found, matrix, news
from judge.early.feeds import late_log, weekly
from support import day


def misses_triple(first, last=999):
    return lambda number: (240, 60, 180 if first <= number <= last else 60, 1340)


def story(log, kinds=("early_regression", "regression"), delay=30, **options):
    return [
        (night, kind, status)
        for night, kind, _, status in news(each_night(log, delay=delay, **options))
        if kind in kinds
    ]


def test_a_fall_is_told_four_weeks_early_and_then_gives_way_to_the_regression():
    log = late_log(150, misses_triple(61))
    assert story(log) == [(63, "early_regression", "new"), (91, "regression", "new")]
    nights = followed(each_night(log, delay=30))
    early = {night: next(f for f in nights[night] if f.kind == "early_regression") for night in (90, 91)}
    assert (early[90].is_actionable, early[90].since, early[90].class_) == (True, day(61), "1")
    assert early[91].level == "note" and "superseded_by" in early[91].details


def test_its_counts_are_of_labels_of_one_age():
    log = late_log(70, misses_triple(61))
    [finding] = found(assessed(log, delay=30), "early_regression")
    young = log[log["day"].between(61, 68) & (log["label_age"] <= 2)]
    hits = young["n"][young["predicted"] == "1"].sum()
    assert (finding.details["label_age"], finding.details["after"]) == (
        2,
        {"hits": hits, "support": young["n"].sum()},
    )


def test_it_opens_and_closes_before_any_day_is_mature():
    [opened, closed] = story(late_log(55, misses_triple(31, 38)), delay=60)
    assert (opened[2], closed[2]) == ("new", "resolved") and 33 <= opened[0] <= 35 < closed[0] <= 46


def test_an_accepted_change_ends_it():
    log = late_log(70, misses_triple(61))
    assert not found(assessed(log, delay=30, accept_changes=[{"since": day(61)}]), "early_regression")


@pytest.mark.parametrize(
    "feed", [{}, {"noise": 0.3}, {"comes_on": weekly, "longest": 23}], ids=["steady", "noisy", "weekly"]
)
def test_early_labels_alone_raise_nothing(feed):
    assert story(late_log(110, **feed), ("early_regression", "labels_late")) == []


def test_too_short_a_delay_is_named_with_one_that_does():
    log = late_log(150, longest=60)
    [finding] = found(assessed(log, delay=7), "labels_late")
    # Of the misses, a share of exp(-(d + 1) / 12) is still to come at the age d.
    enough = finding.details["label_delay_days"]
    assert 30 <= enough <= 37 and f"to {enough}." in finding.next_step
    shown = [float(each) for each in re.findall(r"([\d.]+)%", finding.evidence)]
    still_to_come = 240 * np.exp(-8 / 2), 60 * np.exp(-8 / 12)
    early = (240 - still_to_come[0]) / (300 - sum(still_to_come))
    assert shown == pytest.approx([sum(still_to_come) / 3, 100 * early, 80], abs=1)
    assert not found(assessed(log, delay=enough), "labels_late")


def test_late_labels_that_distort_nothing_are_no_finding():
    assert not found(
        assessed(late_log(90, lags=dict.fromkeys(["tp", "fp", "fn", "tn"], 8)), delay=3), "labels_late"
    )


def test_with_no_delay_set_a_short_history_gives_a_lower_bound():
    [finding] = found(assessed(late_log(20)), "labels_late")
    assert "at least" in finding.next_step


def test_a_whole_model_that_goes_dark_stays_open_until_its_labels_come():
    log = [
        each for n in range(1, 131) for each in matrix(n, (90, 10, 10, 900) if n < 60 else (0, 0, 100, 910))
    ]
    told = story(log, ("prediction_shift", "regression"), delay=60)
    assert told == [(60, "prediction_shift", "new"), (120, "regression", "new")]
    assert found(assessed(log, 100, delay=60), "prediction_shift")[0].since == day(60)  # on a first run too


def test_an_outage_is_no_recovery():
    def comes_on(came):
        return np.where((came >= 70) & (came < 80), 80, came)

    assert story(late_log(88, misses_triple(61), comes_on=comes_on)) == [(63, "early_regression", "new")]


def test_labels_that_all_come_after_the_delay_are_late():
    log = late_log(60, lags=dict.fromkeys(["tp", "fp", "fn", "tn"], lambda rows: np.full(rows, 14)))
    [finding] = found(assessed(log, delay=7), "labels_late")
    assert finding.details["label_delay_days"] == 14 and finding.evidence.startswith("Nearly all")


def test_old_labels_that_were_loaded_at_once_are_not_late():
    assert not found(
        assessed(late_log(100, comes_on=lambda came: np.maximum(came, 60)), delay=30), "labels_late"
    )
