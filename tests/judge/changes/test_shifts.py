from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest

from baserate.judge.changes import shift_findings, shifts

START = date(2026, 3, 1)


def on(day):
    return START + timedelta(day - 1)


def classes(days, size=lambda _: 20_000, rate=lambda _: 0.02, fpr=lambda _: 0.002, labelled=999, model="m"):
    rng = np.random.default_rng(1)
    rows = []
    for day in range(1, days + 1):
        positives = rng.binomial(size(day), rate(day))
        negatives = size(day) - positives
        tp, fp = rng.binomial(positives, 0.85), rng.binomial(negatives, fpr(day))
        known = day <= labelled
        for label, support, hits, said in (
            ("1", positives, tp, tp + fp),
            ("0", negatives, negatives - fp, size(day) - tp - fp),
        ):
            rows.append(
                (pd.Timestamp(on(day)), model, label, support * known, hits * known, said * known, said)
            )
    table = pd.DataFrame(rows, columns=["day", "model", "label", "support", "hits", "called", "answers"])
    return table.assign(support_squares=table["support"], answer_squares=table["answers"])


def kinds(table, night, judged=None):
    found = shift_findings.findings(
        "s", shifts.find(table, "1", on(night)), on(night), on(judged or night), []
    )
    return [each.kind for each in found]


@pytest.mark.parametrize(
    "traffic",
    [
        {
            "size": lambda day: 4000 if day % 7 > 4 else 20_000,
            "rate": lambda day: 0.05 if day % 7 > 4 else 0.02,
        },
        {"size": lambda day: round(2000 * 1.01**day)},
    ],
    ids=["weekends", "growing"],
)
def test_an_ordinary_year_has_no_shift(traffic):
    assert shifts.find(classes(365, **traffic), "1", START) == []


def test_a_small_log_seldom_shifts_by_chance():
    assert len(shifts.find(classes(1000, size=lambda _: 100), "1", START)) <= 10


def test_erratic_volume_seldom_warns():
    sizes = np.random.default_rng(2).lognormal(9, 1, 1001).astype(int)
    assert len(shifts.find(classes(1000, size=sizes.__getitem__), "1", START)) <= 5


@pytest.mark.parametrize("size", [6000, 60_000])
def test_a_lasting_change_of_volume_is_news_for_a_week(size):
    found = shifts.find(classes(80, size=lambda day: size if day >= 40 else 20_000), "1", START)
    assert [(each.kind, each.day) for each in found] == [("volume_shift", on(day)) for day in range(40, 47)]


def test_more_flags_warn_before_any_label_has_come():
    table = classes(40, fpr=lambda day: 0.04 if day == 40 else 0.002, labelled=30)
    assert kinds(table, 40, judged=30) == ["prediction_shift"]


def test_prevalence_explains_the_move_in_precision():
    table = classes(40, rate=lambda day: 0.08 if day == 40 else 0.02)
    assert kinds(table, 40) == ["prevalence_shift"]
    (shift,) = [each for each in shifts.find(table, "1", on(40)) if each.kind == "prevalence_shift"]
    by_bayes = [0.85 * share / (0.85 * share + 0.002 * (1 - share)) for share in (0.02, 0.08, 0.08)]
    assert shift.effects["precision"] == pytest.approx(by_bayes, abs=0.01)


def test_lost_traffic_is_one_finding_for_all_models():
    table = pd.concat([classes(40, size=lambda day: 2000 if day == 40 else 20_000, model=m) for m in "abc"])
    assert kinds(table, 40) == ["volume_shift"]


def test_a_first_week_is_not_judged():
    assert shifts.find(classes(7, size=lambda day: 100 if day == 7 else 20_000), "1", START) == []
