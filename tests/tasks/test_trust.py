"""Faults that must not end in "All is well", for models with class scores, a confidence or tags."""

import re

import numpy as np
import pandas as pd
import pytest

import baserate
from baserate.judge.changes import lasting, sudden
from support import day, of_kind, slice_of
from tasks.drawn import values

pytestmark = pytest.mark.slow

CLASSES = ["a", "b", "c", "d"]
SCORES = {name: name for name in CLASSES}


def router(rows=20_000, classes=CLASSES):
    rng = np.random.default_rng(0)
    truth = rng.integers(len(classes), size=rows)
    odds = np.exp(rng.normal(size=(rows, len(classes))) + 2 * np.eye(len(classes))[truth])
    log = pd.DataFrame(odds / odds.sum(1, keepdims=True), columns=classes)
    return log.assign(y=np.array(classes)[truth], said=log.idxmax(axis=1), top=log.max(axis=1))


def reviewed(log, unsure):
    return log.assign(y=log.y.where(np.random.default_rng(1).random(len(log)) < np.where(unsure, 0.9, 0.1)))


@pytest.mark.parametrize("sampled_by", [[], ["predicted"]])
@pytest.mark.parametrize("columns", [{"class_score": SCORES}, {"predicted": "said", "confidence": "top"}])
def test_labels_that_follow_the_answers_score_are_noticed(columns, sampled_by):
    log = router()
    options = {"actual": "y", "sampled_by": sampled_by, **columns}
    [found] = of_kind(baserate.evaluate(reviewed(log, log.top < 0.5), **options), "biased_labels")
    assert found.details["sampled_by"] == ["predicted", "score"]
    assert ("`confidence`" in found.next_step) == ("class_score" in columns)
    assert not of_kind(baserate.evaluate(reviewed(log, log.index < 0), **options), "biased_labels")


def test_following_that_advice_gives_the_true_accuracy():
    log = router()
    options = {"class_score": SCORES, "confidence": "top", "sampled_by": ["predicted", "score"]}
    report = baserate.evaluate(reviewed(log, log.top < 0.5), actual="y", **options)
    assert not of_kind(report, "biased_labels")
    assert values(slice_of(report))["accuracy"] == pytest.approx((log.y == log.said).mean(), abs=0.015)


def test_swapped_columns_of_class_scores():
    options = {"actual": "y", "predicted": "said"}
    swapped = baserate.evaluate(router(2000), class_score=SCORES | {"a": "b", "b": "a"}, **options)
    [found] = of_kind(swapped, "inverted_scores")
    assert "“a” and “b”" in found.headline
    assert not of_kind(baserate.evaluate(router(2000), class_score=SCORES, **options), "inverted_scores")


def test_unreadable_class_scores_are_counted():
    log = router(2000)
    log["b"] = log.b.astype(str).mask(log.index < 200, "#DIV/0!")
    [found] = of_kind(baserate.evaluate(log, actual="y", class_score=SCORES), "skipped_input")
    assert "200 for “b”" in found.headline


def test_a_goal_on_the_positive_class_guides_its_class_score():
    log = router(classes=["a", "b"])
    options = {"actual": "y", "positive": "a", "goal": {"recall": 0.97}}
    steps = [
        of_kind(baserate.evaluate(log, **options, **scores), "goal_missed")[0].next_step
        for scores in ({"score": "a"}, {"class_score": {"a": "a", "b": "b"}})
    ]
    first, second = (re.findall(r"0\.\d+", step)[-1] for step in steps)
    assert first == second
    assert "meets the goal" in steps[1]


def test_a_winner_that_answers_fewer_rows_is_said_to():
    log = router(4000)
    shy = log.assign(model="shy", said=log.said.where(log.top > 0.7, "human"))
    both = pd.concat([log.assign(model="bold"), shy])
    report = baserate.evaluate(both, actual="y", predicted="said", model="model", abstain="human")
    [found] = of_kind(report, "model_comparison")
    assert found.headline == "shy is better than bold on the rows that each answered."
    assert f"it answers {(log.top > 0.7).mean():.0%} of its rows, against 100%" in found.evidence


@pytest.mark.parametrize("answered_days", [0, 2])
def test_a_tag_that_has_no_answers_is_a_warning_until_they_come(project, answered_days):
    targets = {tag: {"actual": tag, "score": f"p_{tag}"} for tag in ("hate", "spam")}
    project.configure(columns={"time": "at"}, targets=targets)
    statuses = []
    for number in range(1, 6):
        is_down = answered_days < number < 5
        rows = [{"hate": y, "spam": y, "p_hate": "" if is_down else y, "p_spam": y} for y in (0, 1) * 50]
        project.log(f"logs/{number}.csv", [row | {"at": day(number)} for row in rows])
        statuses += [(each.target, each.status) for each in of_kind(project.run(number), "no_data")]
    ongoing = [("hate", "ongoing")] * (3 - answered_days)
    assert statuses == [("hate", "new"), *ongoing, ("hate", "resolved")]


def test_a_week_s_drop_is_caught_with_a_tiny_share_of_the_level():
    rng, support = np.random.default_rng(0), np.full((1, 180), 150.0)
    hits = rng.binomial(150, np.where(np.arange(180) < 173, 0.74, 0.6))[None].astype(float)
    share, zeros = np.full(hits.shape, 1 / 500), np.zeros(hits.shape)
    assert not lasting.significant_widths(hits, support, share, np.zeros(1)).any()
    assert sudden.significant_widths(hits, support, share, zeros, np.zeros(1), shortest=7)[0, -1] == 7


def test_columns_that_were_swapped_a_week_ago():
    log = router(5600).assign(at=lambda log: [day(1 + i // 200) for i in log.index])
    late = log.index >= 21 * 200
    log.loc[late, ["a", "b"]] = log.loc[late, ["b", "a"]].to_numpy()
    report = baserate.evaluate(log, actual="y", predicted="said", time="at", class_score=SCORES)
    [found] = of_kind(report, "inverted_scores")
    assert found.evidence.startswith("In the last week")
