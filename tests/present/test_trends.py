"""Trends: how days are pooled, and the chart under each kind of finding."""

from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import precision_score, recall_score, roc_auc_score

from baserate.present.assemble import build_section
from baserate.present.assemble.trends.pooling import calendar
from baserate.present.report import Report
from judge.builder import assessed, found, matrix
from judge.early.feeds import late_log
from support import BLIND, SOUND, day


def days(first, last, cells, **columns):
    return [entry for number in range(first, last + 1) for entry in matrix(number, cells, **columns)]


def evidence_for(kind, log, **options):
    a = assessed(log, **options)
    section = build_section(a, found(a))
    finding = next(each for each in section.findings if each.kind == kind and each.is_actionable)
    assert finding.id in Report(a.window.date, [section]).to_html()
    return section.figures.evidence[finding.id]


def ends(trend):
    return tuple(trend.figures.value[[0, -1]])


@given(st.integers(1, 2000), st.integers(12, 366), st.floats(0.01, 100), st.none() | st.integers(-5, 2000))
def test_spans_cover_every_day_once_and_never_straddle_a_change(length, most, cases, cut):
    spans = calendar(day(0), day(length - 1), most, cases, None if cut is None else day(cut))
    assert (sum(spans.lengths), spans.last) == (length, day(length - 1)) and min(spans.lengths) > 0
    assert cut in spans.starts or cut is None or not 0 < cut < length
    assert len(spans.lengths) <= most + 1 or spans.unit == "month"


@pytest.mark.parametrize(
    ("length", "cases", "unit"),
    [
        (28, 10, "day"),
        (28, 3, "week"),
        (14, 3, "day"),
        (28, 0.2, "week"),
        (200, 1, "month"),
        (400, 99, "week"),
    ],
)
def test_days_are_pooled_when_they_are_thin_or_many(length, cases, unit):
    assert calendar(day(1), day(length), 366, cases).unit == unit


def test_a_pooled_figure_is_that_of_its_rows():
    rng = np.random.default_rng(3)
    truth = rng.random(3000) < 0.04
    score = (rng.random(3000) * 0.7 + 0.3 * truth).round(2)
    log = pd.DataFrame({"day": rng.integers(1, 29, 3000), "score": score, "weight": rng.integers(1, 4, 3000)})
    log = log.assign(actual=np.where(truth, "1", "0"), predicted=np.where(score > 0.6, "1", "0"))
    a = assessed(log)
    trends = build_section(a, found(a)).figures.models[0].detail.trends
    assert trends["recall"].calendar.lengths == (7, 7, 7, 7)
    for week, own in log.groupby((log["day"] - 1) // 7):
        classes, weights = (own["actual"] == "1", own["predicted"] == "1"), {"sample_weight": own["weight"]}
        want = {
            "recall": recall_score(*classes, **weights),
            "precision": precision_score(*classes, **weights),
            "roc_auc": roc_auc_score(classes[0], own["score"], **weights),
        }
        assert {name: trends[name].figures.value[week] for name in want} == pytest.approx(want)
        assert trends["recall"].counts.wholes[week] == own["weight"][classes[0]].sum()


def test_a_regression_shows_its_own_slice_from_before_it_began():
    log = (
        days(1, 90, SOUND, shop="a") + days(1, 50, SOUND, shop="b") + days(51, 90, (30, 4, 20, 446), shop="b")
    )
    evidence = evidence_for("regression", log + days(1, 90, SOUND, shop="c"))
    [trend] = evidence.trends
    assert evidence.title == "Recall of “1” in shop b" and ends(trend) == (0.8, 0.6)
    assert (evidence.baseline, evidence.began) == (("Before", 0.8), (day(51), "Began"))
    assert trend.calendar.first == day(51) - timedelta(28)


def test_more_false_alarms_show_as_their_rate():
    evidence = evidence_for("regression", days(1, 30, (40, 9, 10, 441)) + days(31, 33, (40, 90, 10, 360)))
    assert evidence.title == "False-positive rate" and ends(evidence.trends[0]) == (0.02, 0.2)
    assert evidence.baseline.value == pytest.approx(0.02)


def test_a_blind_value_is_held_against_the_others():
    evidence = evidence_for(
        "hidden_class", days(1, 3, (400, 4, 100, 4460), shop="a") + days(1, 3, BLIND, shop=None)
    )
    assert ends(evidence.trends[0]) == (0, 0) and evidence.baseline == ("Elsewhere", 0.8)


def test_a_class_goal_shows_that_class():
    log = days(1, 2, (30, 10, 10, 50), labels=("a", "b")) + days(1, 2, (60, 0, 0, 0), labels=("c", "a"))
    evidence = evidence_for(
        "goal_missed", log, class_goals={"a": {"precision": 0.9}}, source={"positive": None}
    )
    assert evidence.title == "Precision of “a”" and ends(evidence.trends[0]) == (0.75, 0.75)
    assert evidence.baseline == ("Goal", 0.9)


@pytest.mark.parametrize(("metric", "rates"), [("recall", [0.4, 0.8]), ("selection_rate", [0.048, 0.088])])
def test_a_gap_shows_both_groups(metric, rates):
    log = days(1, 5, SOUND, sex="f") + days(1, 5, (20, 4, 30, 446), sex="m")
    evidence = evidence_for("group_gap", log, max_gap={"sex": {metric: 0.01}})
    assert [(each.title, each.figures.value[0]) for each in evidence.trends] == list(
        zip("mf", rates, strict=True)
    )


def test_a_shift_needs_no_labels():
    unlabelled = [{"day": 41, "actual": None, "predicted": said, "n": 250} for said in "01"]
    evidence = evidence_for("prediction_shift", days(1, 40, SOUND) + unlabelled, delay=1)
    assert ends(evidence.trends[0]) == (0.088, 0.5) and evidence.began.day == day(41)


def test_a_silent_source_falls_to_no_rows():
    evidence = evidence_for("no_data", days(1, 20, SOUND), night=22)
    assert evidence.trends[0].figures.value[-3:].tolist() == [500, 0, 0] and evidence.baseline == (
        "Before",
        500,
    )


def test_a_single_day_gets_bars():
    a = assessed(matrix(1, BLIND))
    page = Report(day(1), [build_section(a, found(a))]).to_html()
    lead = page[page.index("<header") : page.index("</header>")]
    assert "<svg" not in lead and 'style="width:96.0%"' in lead


def test_decayed_ranking_shows_the_daily_area():
    rng, parts = np.random.default_rng(1), []
    for number in range(1, 61):
        truth = rng.random(600) < 0.3
        score = (1 / (1 + np.exp(1 - rng.normal(size=600) - truth * (2.5 if number < 46 else 1)))).round(2)
        parts.append(pd.DataFrame({"day": number, "actual": truth.astype(int).astype(str), "score": score}))
    log = pd.concat(parts, ignore_index=True)
    log["predicted"] = np.where(rng.random(len(log)) < 0.9, log["actual"], "0")
    evidence = evidence_for("score_regression", log)
    want = [roc_auc_score(part["actual"], part["score"]) for part in parts[-15:]]
    assert evidence.title == "ROC AUC" and evidence.trends[0].figures.value[-15:] == pytest.approx(want)
    assert evidence.baseline.value > 0.9 and evidence.began.day == day(46)


def test_early_labels_are_drawn_at_one_age():
    log = late_log(70, lambda number: (240, 60, 180 if number > 60 else 60, 1340))
    evidence = evidence_for(
        "early_regression", log.assign(fn_cost=1.0), delay=30, costs={"fp": 1, "fn": "amount"}
    )
    young = log[(log["day"] == 68) & (log["label_age"] <= 2)]
    [trend] = evidence.trends
    assert (trend.calendar.last, evidence.began.day) == (day(68), day(61))
    assert trend.figures.value[-1] == young["n"][young["predicted"] == "1"].sum() / young["n"].sum()


def test_a_moved_threshold_shows_the_decisions_that_the_old_one_would_not_have_made():
    log = pd.DataFrame([{"day": n, "score": i / 100, "n": 10} for n in range(1, 21) for i in range(100)])
    is_flagged = log["score"] >= np.where(log["day"] < 20, 0.5, 0.3)
    log = log.assign(actual=None, predicted=np.where(is_flagged, "1", "0"))
    evidence = evidence_for("prediction_shift", log)
    assert evidence.title == "Decisions against 0.5" and ends(evidence.trends[0]) == (0, 0.2)
