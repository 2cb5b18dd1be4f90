"""A score for each class, with the other features."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference

import baserate
from support import day, of_kind, slice_of
from tasks import drawn
from tasks.drawn import values


def configure(project, names, columns=None, **source):
    scores = {name: name for name in names}
    project.configure(
        columns={"time": "at", "actual": "y", "class_scores": scores, **(columns or {})}, **source
    )


def evaluate(log, **options):
    scores = {name: name for name in log if name[0] == "c"}
    return baserate.evaluate(log, actual="y", **{"class_score": scores} | options)


def test_a_class_that_is_added_later_or_absent_for_a_day(project):
    logs = [drawn.class_scores(0, classes=3), drawn.class_scores(1), drawn.class_scores(2, classes=3)]
    for number, log in enumerate(logs, 1):
        project.log(f"logs/{number}.csv", log.assign(at=day(number)).to_dict("records"))
        configure(project, ["c0", "c1", "c2", *(["c3"] if number > 1 else [])], top_k=2)
        report = project.run(number)
    every = pd.concat(logs).fillna(0)
    scores = every[["c0", "c1", "c2", "c3"]]
    found = slice_of(report)
    assert values(found)["log_loss"] == pytest.approx(reference.log_loss(every.y, scores))
    assert values(found)["top_k_accuracy"] == pytest.approx(reference.top_k_accuracy_score(every.y, scores))
    auc = reference.roc_auc_score(logs[1].y == "c3", logs[1].c3)
    assert found["classes"][3]["roc_auc"]["value"] == pytest.approx(auc, abs=0.001)
    first = "select log_loss from daily_metrics where segment is null order by day limit 1"
    assert project.sql(first) == [(pytest.approx(reference.log_loss(logs[0].y, logs[0].iloc[:, :3])),)]
    at_half = "select sum(tp) from pay_thresholds where target = 'c0' and threshold >= 0.5 group by threshold"
    assert max(project.sql(at_half)) == (((every.y == "c0") & (every.c0 >= 0.5)).sum(),)


def test_a_class_that_never_wins_gets_a_threshold_of_its_own():
    log = drawn.class_scores(3, rows=3000)
    log["c2"] /= 30
    report = evaluate(log)
    [finding] = [each for each in report.actionable if each.class_ == "c2"]
    [own] = [each for each in slice_of(report)["classes"] if each["label"] == "c2"]
    assert f"“c2” just when its score is {own['recommended_threshold']:g} or more" in finding.next_step
    assert (
        reference.f1_score(log.y == "c2", log.c2 >= own["recommended_threshold"]) > own["f1"]["value"] + 0.3
    )
    assert slice_of(report)["metrics"]["log_loss"]["reason"].endswith("add up to 1")


def test_a_logged_prediction_goes_before_the_highest_score():
    log = drawn.class_scores(0)
    found = values(slice_of(evaluate(log.assign(p=log.y), predicted="p")))
    assert (
        found["accuracy"] == 1 and found["roc_auc_macro"] == values(slice_of(evaluate(log)))["roc_auc_macro"]
    )


def test_a_true_class_without_a_score_is_a_miss_and_is_named():
    log = drawn.class_scores(0).assign(y=lambda log: log.y.mask(log.index < 60, "other"))
    report = evaluate(log, top_k=3)
    assert values(slice_of(report))["top_k_accuracy"] <= 0.9
    assert "“other”" in of_kind(report, "skipped_input")[0].message


def test_an_audit_by_prediction_is_corrected_in_the_scores_too():
    log = drawn.class_scores(4, rows=20_000)
    is_audited = (log.iloc[:, :4].idxmax(axis=1) == "c0") | (np.arange(len(log)) % 5 == 0)
    whole = values(slice_of(evaluate(log, top_k=2)))
    found = values(slice_of(evaluate(log.assign(y=log.y.where(is_audited)), top_k=2, sampled_by="predicted")))
    for name in ("roc_auc_macro", "average_precision_macro", "top_k_accuracy", "log_loss"):
        assert found[name] == pytest.approx(whole[name], abs=0.015)


def test_a_goal_on_log_loss_may_be_over_one():
    [missed] = of_kind(evaluate(drawn.class_scores(0, classes=12), goal={"log_loss": 1.1}), "goal_missed")
    assert missed.details["value"] > 1.1


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"top_k": 4}, "all 4 classes"),
        ({"threshold": 0.3}, "the highest wins"),
        ({"score": "c0"}, "Keep one of the two"),
        ({"class_score": {"c0": "c0"}}, "use `score`"),
        ({"class_score": {"a": "c0", "b": "c1"}}, "Name each class as the labels do"),
        ({"class_score": {"c0": "c0", "c1": "cl"}}, 'no column "cl"'),
        ({"label_map": {"c1": "c0"}}, "are one class"),
        ({"goal": {"top_k_accuracy": 0.9}}, "needs `top_k`"),
    ],
)
def test_settings_that_cannot_work_are_refused(options, says):
    with pytest.raises(baserate.BaserateError, match=says):
        evaluate(drawn.class_scores(0), **options)
